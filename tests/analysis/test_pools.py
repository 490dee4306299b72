"""What is pooled, what must not be, and how members are handed out."""

from dataclasses import replace

import pytest

from ofplang.schedule.analysis.pools import PoolOverfull, pool
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.testing import Trial
from tests.analysis.labs import ASSAY, either, jobs, later, on, plates, problem_of, resting, stays_on

BAKE = {"bake": resting("oven.*", 50)}
READ = {"read": on("reader1 reader2", 20)}


def pools(scenario):
    problem = problem_of(scenario)
    pooled = pool(problem)
    spots = [[problem.spots[member].name for member in members] for members in pooled.spot_pools.values()]
    return spots + [[problem.machines[member].name for member in members] for members in pooled.arm_pools.values()]


def like_steps(scenario):
    pooled = pool(problem_of(scenario))
    return [len(like) for like in like_strands(pooled)]


def slow_row(spot):
    return [{"transporter": "arm0", "from": "hotel.s0", "to": spot, "duration": 3}]


def test_like_bays_devices_and_arms_are_pooled():
    scenario = plates(3, BAKE | READ, bays={"oven": 2}, arms=2)
    assert pools(scenario) == [["oven.s0", "oven.s1"], ["reader1.s0", "reader2.s0"], ["arm0", "arm1"]]


def test_a_pooled_step_has_one_mode_and_room_for_all():
    pooled = pool(problem_of(plates(4, BAKE, bays={"oven": 3})))
    assert {len(activity.modes) for activity in pooled.problem.activities} == {1}
    assert [pooled.spot_capacity[first] for first in pooled.spot_pools] == [3]


def test_a_bay_with_a_route_of_its_own_is_left_out():
    assert pools(plates(3, BAKE, bays={"oven": 3}, transports=slow_row("oven.s0"))) == [["oven.s1", "oven.s2"]]


@pytest.mark.parametrize(
    "scenario",
    [
        pytest.param(plates(3, {"read": either(on("reader1", 20), on("reader2", 21))}), id="unequal durations"),
        pytest.param(plates(3, READ | {"scan": on("reader1", 5)}), id="work that only one can do"),
        pytest.param(plates(3, READ, move=0), id="moves of no length"),
        pytest.param(plates(3, ASSAY, arms=2, move=0), id="arms that take no time"),
        pytest.param(
            plates(3, READ, document={"x-downtime": [{"machine": "reader1", "start": 5, "end": 9}]}), id="downtime"
        ),
        pytest.param(
            plates(3, ASSAY, arms=2, document={"x-downtime": [{"machine": "arm1", "start": 5, "end": 9}]}),
            id="an arm's downtime",
        ),
        pytest.param(
            plates(3, BAKE, bays={"oven": 2}, document={"occupied": [{"spot": "oven.s1", "since": 70}]}),
            id="a hold to come",
        ),
        pytest.param(
            plates(
                3,
                {"read": either(*(on(r, 20, consumption={f"{r}.buffer": 1}) for r in ("reader1", "reader2")))},
                stocks={"reader1": 5, "reader2": 5},
                document={"inventories": {"levels": {"reader1": {"buffer": 5}, "reader2": {"buffer": 5}}}},
            ),
            id="stocks",
        ),
        pytest.param(
            plates(3, {"read": READ["read"] | {"x-max-wait": 1}}, "read read"), id="a longest wait between members"
        ),
    ],
)
def test_what_the_work_can_tell_apart_is_not_pooled(scenario):
    assert pools(scenario) == []


def test_a_spot_with_more_busy_spans_than_room_is_still_contended():
    """As when running work is still on a spot that `occupied` takes later."""
    problem = problem_of(plates(1, ASSAY))
    reader = [spot.name for spot in problem.spots].index("reader.s0")
    spots = list(problem.spots)
    spots[reader] = spots[reader]._replace(busy=((5, 15), (30, 40)))
    assert (pool(problem).contended[reader], pool(replace(problem, spots=tuple(spots))).contended[reader]) == (
        False,
        True,
    )


def test_members_are_handed_out_around_a_resting_plate():
    """At 3 the first plate is baking until 52, so the second takes the other bay and the third waits for the first.

    The second stays until 68, as the first keeps the washer until 66.
    """
    downtime = {"x-downtime": [{"machine": "arm0", "start": 2, "end": 10}]}
    trial = Trial(later(plates(3, BAKE | {"wash": on("washer", 10)}, bays={"oven": 2}, document=downtime), 3))
    first, second, third = stays_on(trial.problem, trial.solve("greedy").schedule, "oven")
    assert pool(trial.problem).spot_pools
    assert [stay[:2] for stay in (first, second, third)] == [(3, 54), (10, 68), (54, 108)]
    assert first[2] == third[2] != second[2]


def test_spreading_keeps_the_members_of_an_earlier_schedule():
    trial = Trial(plates(2, BAKE, bays={"oven": 3}))
    pooled, schedule = pool(trial.problem), trial.solve("greedy").schedule
    choices = zip(trial.problem.activities, schedule.modes, strict=True)
    mirrored = replace(schedule, modes=tuple(len(activity.modes) - 1 - mode for activity, mode in choices))
    assert mirrored != schedule
    assert pooled.spread(pooled.shrink(mirrored), mirrored) == mirrored


def test_more_uses_than_members_cannot_be_spread():
    trial = Trial(plates(3, BAKE, bays={"oven": 2}))
    pooled = pool(trial.problem)
    shrunk = pooled.shrink(trial.solve("greedy").schedule)
    entering = [trial.problem.activities[move.source].untouched for move in trial.problem.moves]
    at_once = tuple(0 if enters else time for enters, time in zip(entering, shrunk.departures, strict=True))
    with pytest.raises(PoolOverfull):
        pooled.spread(replace(shrunk, departures=at_once))


def test_plates_and_jobs_are_alike_only_on_equal_terms():
    same = dict.fromkeys("abc", "wash read")
    assert like_steps(plates(3, ASSAY)) == [3]
    assert like_steps(plates(3, ASSAY, transports=slow_row("washer.s0"))) == [2]
    assert like_steps(jobs(same, ASSAY)) == [3]
    assert like_steps(jobs(same, ASSAY, terms={"a": {"release": 5}})) == [2]
    assert like_steps(jobs(same, ASSAY, terms={"a": {"bound": 90}})) == [2]
    assert like_steps(jobs(same, ASSAY, document={"x-deadline": {"b": 90}})) == [2]
    assert like_steps(jobs(same, ASSAY, each=2)) == [2, 2, 2]
