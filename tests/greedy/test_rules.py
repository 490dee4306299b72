"""The constructors and the timing of an order, under setups, batches, parking and spreads."""

from dataclasses import replace

import pytest

from ofp_greedy.restrictions.batches import in_batches
from ofp_greedy.restrictions.parking import without_parking
from ofplang.schedule.analysis.parking import parked, without_needless_parking
from ofplang.schedule.analysis.setups import batches_in
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.network import solution_of
from ofplang.schedule.testing import Trial
from tests.analysis.labs import ASSAY, changed, jobs, on, plates, resting, with_keys
from tests.analysis.test_proofs import swap

SPIN = {"spin": on("spinner.*", 100) | {"x-batch": 2}}
TRAVEL = {"x-travel": [{"between": ["hotel", "washer", "reader"], "duration": 5}]}


def built(scenario):
    trial = Trial(scenario)
    return trial, trial.solve("greedy").schedule


def test_an_arm_travels_back_for_the_next_plate_but_not_before_its_first_move():
    """Each plate goes there and back in 2 + 20 + 2, and the arm is then where the next one is."""
    assert (
        with_keys(plates(2, {"read": ASSAY["read"], "wash": ASSAY["wash"]}, "read"), arm0=TRAVEL)
        .plan("greedy")
        .makespan
        == 48
    )
    report = with_keys(plates(2, ASSAY), arm0=TRAVEL).plan("greedy")
    assert {setup["end"] - setup["start"] for setup in report.plan["x-setups"]} == {5}


@pytest.mark.parametrize("planner", ["greedy", "local"])
def test_travel_waits_for_the_end_of_the_arms_downtime(planner):
    """The arm is left at the washer, and is down until 22 before it can go back for the second plate."""
    scenario = with_keys(
        plates(2, {"wash": resting("washer.*", 100)}, bays={"washer": 2}),
        arm0={"x-travel": [{"between": ["hotel", "washer"], "duration": 5}]},
    )
    report = changed(scenario, {"x-downtime": [{"machine": "arm0", "start": 4, "end": 22}]}).plan(planner)
    assert [(setup["start"], setup["end"]) for setup in report.plan["x-setups"][:1]] == [(22, 27)]


def test_a_changeover_comes_before_the_move_in_if_the_plate_may_not_wait():
    processes = {name: on("block", 10) | {"x-state": name, "x-max-wait": 0} for name in ("hot", "cold")}
    scenario = with_keys(
        jobs({"a": "hot", "b": "cold"}, processes),
        block={"x-changeovers": [{"from": "hot", "to": "cold", "duration": 30}]},
    )
    report = scenario.plan("greedy")
    assert ([(setup["start"], setup["end"]) for setup in report.plan["x-setups"]], report.makespan) == ([(14, 44)], 58)


def test_plates_share_runs_and_the_odd_one_goes_alone():
    """Two runs of 4 + 100 + 4, and one of 2 + 100 + 2."""
    assert plates(5, SPIN, bays={"spinner": 2}).plan("greedy").makespan == 320


def test_a_batch_stays_together_when_it_is_timed_anew():
    trial, schedule = built(plates(2, SPIN, bays={"spinner": 2}))
    ((first, second),) = batches_in(solution_of(trial.problem, schedule))
    timed = retime(trial.problem, schedule, {first: 50})
    assert (timed.starts[first], timed.starts[second], trial.violations(timed)) == (50, 50, [])


def test_steps_that_wait_for_each_other_are_no_batch():
    problem = Trial(plates(1, SPIN, "spin spin", bays={"spinner": 2})).problem
    assert in_batches(problem, [(1, 2)]) is None


def test_plates_trade_places_by_way_of_a_parking_spot():
    trial, schedule = built(with_keys(swap(), hotel={"x-parking": True}))
    assert len(parked(trial.problem, schedule)) == 1


def test_a_schedule_without_parking_is_one_of_the_whole_problem():
    trial, schedule = built(with_keys(plates(3, ASSAY, bays={"shelf": 1}), shelf={"x-parking": True}))
    direct = without_parking(trial.problem)
    assert len(direct.problem.moves) * 2 == len(trial.problem.moves)
    assert direct.expand(direct.shrink(schedule)) == schedule


def test_a_parking_that_gains_nothing_is_taken_back():
    trial, schedule = built(with_keys(plates(1, ASSAY, bays={"shelf": 1}), shelf={"x-parking": True}))
    problem, (_, second, *_) = trial.problem, range(len(trial.problem.moves))
    relay, route = problem.moves[second].source, schedule.routes[0]
    modes = (*schedule.modes[:relay], len(problem.activities[relay].modes) - 1, *schedule.modes[relay + 1 :])
    detour = retime(problem, replace(schedule, modes=modes, routes=(route, route, *schedule.routes[2:])))
    assert (parked(problem, detour), trial.violations(detour)) == ([second], [])
    assert without_needless_parking(problem, detour) == schedule


@pytest.mark.parametrize("planner", ["greedy", "local"])
def test_no_plate_waits_longer_than_another_under_a_spread_of_nothing(planner):
    gaps = {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "spread": 0}]}
    steps = [a for a in plates(4, ASSAY, document=gaps).plan(planner).plan["activities"] if a["kind"] == "processing"]
    times = {(a["node"][1], a["process"]): a for a in steps}
    assert {times[plate, "read"]["start"] - times[plate, "wash"]["end"] for plate in range(4)} == {2}


def test_a_device_is_set_up_while_its_first_plate_is_still_elsewhere():
    """The plate is washed by 12, and the block is ready at 20. To bring it at once would put that off until 34."""
    processes = {"wash": ASSAY["wash"], "melt": on("block", 10) | {"x-state": "hot"}}
    scenario = with_keys(plates(1, processes), block={"x-changeovers": [{"duration": 20}]})
    assert scenario.plan("greedy").makespan == 20 + 2 + 10 + 2


@pytest.mark.parametrize(("shelves", "changeovers"), [(4, 1), (2, 3)])
def test_as_many_plates_as_can_park_share_a_changeover(shelves, changeovers):
    processes = {name: on("block", 10) | {"x-state": name} for name in ("hot", "cold")}
    keys = {"block": {"x-changeovers": [{"from": "hot", "duration": 200}, {"from": "cold", "duration": 200}]}}
    scenario = with_keys(plates(4, processes, bays={"shelf": shelves}), shelf={"x-parking": True}, **keys)
    assert len(scenario.plan("greedy").plan["x-setups"]) == changeovers


def test_a_rest_cannot_keep_its_device_in_a_state():
    scenario = plates(1, {"chill": resting("block", 10) | {"x-state": "cold"}})
    report = with_keys(scenario, block={"x-changeovers": [{"duration": 20}]}).plan("greedy")
    assert [found.code for found in report.diagnostics] == ["state_not_held"]
