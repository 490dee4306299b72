import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ofplang.schedule.model import FOREVER, Precedence
from ofplang.schedule.network import solution_of
from tests.lowering.building import MANY, Case, at, lab, one_plate, refusal, row, step, two_jobs, two_plates

WASH_TO_DRY = {"from": "Each/*/Wash", "to": "Each/*/Dry"}


def impatient(limit=5, **of_modes):
    environment = lab()
    dry = environment["processes"]["dry"]
    dry["x-max-wait"] = limit
    for mode in dry["modes"]:
        if mode["id"] in of_modes:
            mode["x-max-wait"] = of_modes[mode["id"]]
    return environment


def overruns(problem, schedule):
    found = zip(problem.limits, solution_of(problem, schedule).excesses, strict=False)
    return [(limit, excess) for limit, excess in found if excess]


def excesses(case, **options):
    return [excess for _, excess in overruns(case.problem, case.serial(**options))]


def missed(case, **options):
    return case.render(case.serial(**options)).plan["meta"].get("limits_missed")


@pytest.mark.parametrize(("mode", "pause", "over"), [(0, 5, []), (0, 6, [1]), (1, 8, []), (1, 11, [3])])
def test_a_modes_own_longest_wait_wins(mode, pause, over):
    case = Case(one_plate(), impatient(5, slow=8))
    assert excesses(case, modes={"Dry": mode}, pauses={"Dry": pause}) == over


def test_limits_are_hard_only_on_a_first_plan():
    for document, soft in ((one_plate(), False), (one_plate(now=0), False), (one_plate(now=1), True)):
        case = Case(document, impatient())
        assert {limit.soft for limit in case.problem.limits} == {soft}
        assert case.problem.objective == ("worst_miss", "total_miss") * soft + ("makespan",)
        assert case.plan()["objective"]["kind"] == "makespan"
        assert step(case.plan(), "Dry")["x-max-wait"] == 5


def test_a_plate_that_has_arrived_waits_from_then_unless_it_moves_on():
    status = at(14, Case(one_plate(), impatient()).plan()) | {"now": 21}
    case = Case(status, impatient())
    assert missed(case) == [{"kind": "max_wait", "object": "p", "node": ["Dry"], "limit": 5, "actual": 7}]
    assert missed(case, modes={"Dry": 1}) is None


def test_waits_before_and_after_a_started_step_add_up_and_stay_on_record():
    first = Case(one_plate(), impatient())
    status = at(37, first.plan(first.serial(pauses={"Dry": 3}))) | {"now": 41}
    rendered = Case(status).render()
    assert [warning.message for warning in rendered.warnings] == [
        "the longest wait of 5 at dry is missed: p at Dry (7)"
    ]
    assert missed(Case(at(60, rendered.plan))) == rendered.plan["meta"]["limits_missed"]


def test_padding_cannot_hide_a_wait():
    environment = impatient()
    environment["transports"].remove(row("washer.stage", "dryer.s2"))
    case = Case(one_plate(now=1), environment, max_transport_legs=2)
    relay_pause = case.serial(pauses={2: 9})
    assert [(limit.soft, excess) for limit, excess in overruns(case.problem, relay_pause)] == [(False, 9)]


def test_a_bound_is_stated_only_among_plans_that_miss_as_much():
    case = Case(one_plate(now=1), impatient())
    schedule = case.serial(pauses={"Dry": 6})
    assert case.render(schedule, bound=(1, 1, 40)).plan["meta"]["bound"] == 40
    assert "bound" not in case.render(schedule, bound=(0, 0, 50)).plan["meta"]


def gaps(*entries, **sections):
    return Case(two_plates(**{"x-gaps": list(entries)}, **sections), flow=MANY)


def test_stars_pair_equal_indices():
    case = gaps(WASH_TO_DRY | {"min": 1, "max": 4})
    assert case.problem.precedences == (Precedence(1, 2, 1), Precedence(5, 6, 1))
    assert excesses(case, pauses={"Each/0/Dry": 2, "Each/1/Dry": 5}) == [3]


def test_a_star_with_no_partner_stands_for_every_iteration():
    case = gaps({"from": "Each/0/Wash", "to": "Each/*/Dry"})
    assert case.problem.precedences == (Precedence(1, 2), Precedence(1, 6))


def test_a_gap_may_put_a_later_step_first():
    case = gaps({"from": "Each/1/Dry", "to": "Each/0/Wash"})
    assert [name for kind, name in case.outline() if kind == "step"] == [
        "Each/1/Wash", "Each/1/Dry", "Each/0/Wash", "Each/0/Dry",
    ]  # fmt: skip
    assert step(case.plan(), "Each/0/Wash")["start"] == 38


def test_a_gap_runs_from_a_fixed_time_once_its_first_step_has_started():
    status = at(5, gaps(WASH_TO_DRY).plan()) | {"x-gaps": [WASH_TO_DRY | {"min": 2, "max": 6}]}
    case = Case(status, flow=MANY)
    assert case.problem.activities[1].earliest == 14
    rendered = case.render(case.serial(pauses={"Each/0/Dry": 5, "Each/1/Dry": 6}))
    assert [(miss["object"], miss["actual"]) for miss in rendered.plan["meta"]["limits_missed"]] == [
        ("ps[0]", 7),
        ("ps[1]", 8),
    ]
    (warning,) = rendered.warnings
    assert warning.message.endswith("is missed: ps[0] at Each/0/Dry (7), ps[1] at Each/1/Dry (8)")


@pytest.mark.parametrize(
    ("gap", "limit", "actual"),
    [
        ({"from": "Each/0/Wash", "to": "Each/0/Dry", "max": 1}, 1, 2),
        ({"from": "Each/0/Wash", "to": "Each/0/Dry", "min": 3}, 3, 2),
        ({"from": "Each/1/Wash", "to": "Each/0/Wash"}, 0, -46),
    ],
)
def test_a_gap_that_history_has_broken_is_named(gap, limit, actual):
    case = Case(at(36, gaps().plan()) | {"x-gaps": [gap]}, flow=MANY)
    assert [(miss["limit"], miss["actual"]) for miss in missed(case)] == [(limit, actual)]


def test_a_gap_may_be_for_one_job():
    gap = {"from": "Wash", "to": "Dry", "max": 4}
    assert len(Case(two_jobs(**{"x-gaps": [gap]})).problem.limits) == 2
    assert [limit.until.of for limit in Case(two_jobs(**{"x-gaps": [gap | {"job": "b"}]})).problem.limits] == [6]


@pytest.mark.parametrize(
    ("sections", "code", "words"),
    [
        ({"x-gaps": [WASH_TO_DRY | {"to": "Each/*/Dyr"}]}, "gap_matches_no_step", "did you mean 'Each/*/Dry'"),
        ({"x-gaps": [WASH_TO_DRY | {"from": "Each/2/Wash"}]}, "gap_matches_no_step", "Each/2/Wash matches no step"),
        ({"x-gaps": [WASH_TO_DRY | {"job": "a"}]}, "unknown_job", "no job is named a"),
        ({"x-gaps": [{"from": "Each/*/Dry", "to": "Each/*/Wash"}]}, "limits_conflict", "under the workflow"),
        (
            {"x-gaps": [{"from": "Each/0/Dry", "to": "Each/1/Wash"}, {"from": "Each/1/Dry", "to": "Each/0/Wash"}]},
            "limits_conflict",
            "under the gap from Each/0/Dry to Each/1/Wash",
        ),
        ({"x-deadline": {"a": 5}}, "unknown_job", "no job is named a"),
        ({"x-downtime": [{"machine": "amr", "start": 0}]}, "unknown_machine", "amr"),
    ],
)
def test_limits_that_cannot_be_meant_are_refused(sections, code, words):
    error = refusal(two_plates(**sections), flow=MANY)
    assert (error.code, words in error.message) == (code, True), error


def test_a_deadline_is_for_every_job_or_for_those_named():
    assert excesses(Case(two_jobs(**{"x-deadline": 30}))) == [6, 42]
    late = Case(two_jobs(now=1, **{"x-deadline": {"b": 70}}))
    assert missed(late) == [{"kind": "deadline", "job": "b", "limit": 70, "actual": 73}]


def down(*entries, **sections):
    return Case(one_plate(**{"x-downtime": [{"machine": "washer", **entry} for entry in entries]}) | sections)


def test_downtime_is_merged_with_running_work_and_forgotten_once_past():
    status = at(5, Case(one_plate()).plan())
    case = down({"start": 0, "end": 1}, {"start": 10, "end": 20}, {"start": 20, "end": 25}, {"start": 90}, **status)
    assert case.busy() == {"washer": ((2, 20), (20, 25), (90, FOREVER))}
    assert [machine.name for machine in case.problem.machines if machine.has_downtime] == ["washer"]


def test_repeating_downtime_is_not_written_out():
    case = down({"start": 30, "end": 100, "every": 100}, {"start": 5, "end": 15, "every": 10}, now=1)
    (washer,) = [machine for machine in case.problem.machines if machine.has_downtime]
    assert (washer.repeats, washer.busy) == (((30, 100, 100),), ((5, FOREVER),))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data())
def test_the_misses_that_a_replan_owns_up_to_are_exactly_those_that_the_verifier_finds(data):
    small = st.integers(0, 6)
    environment = impatient(data.draw(small), slow=data.draw(small))
    environment["processes"]["wash"]["x-max-wait"] = data.draw(small)
    limits = {"x-gaps": [WASH_TO_DRY | {"max": data.draw(small)}], "x-deadline": 100}
    document = two_plates(now=1, **limits)
    for _ in range(3):
        case = Case(document, environment, MANY, running_margin=data.draw(small))
        activities = case.problem.activities
        modes = {"Each/1/Dry": 1} if data.draw(st.booleans()) else {}
        pauses = {index: data.draw(small) for index in range(len(activities))}
        plan = case.plan(case.serial(modes, pauses))
        found = case.violations(plan | {"meta": {}})
        assert len(found) == len(plan["meta"].get("limits_missed", ()))
        document = at(plan["now"] + data.draw(st.integers(1, 30)), plan)
