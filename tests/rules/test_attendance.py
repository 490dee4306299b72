"""`x-attended`, from the environment to the chart and the live run."""

from itertools import pairwise

import pytest

from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.views import render_svg
from tests.analysis.labs import changed, later, on, plates, problem_of, said, washes
from tests.live import lab
from tests.live.rehearsal import Rehearsal

PLANNERS = ["greedy", "local", "cpsat", "mip"]
PEOPLE = [{"id": "ana"}, {"id": "ben"}]


def spins(attended, count=3, **more):
    """Alone, the three plates start at 2, 4 and 6, on a centrifuge each."""
    spin = on("left middle right", 50) | ({"x-attended": attended} if attended else {})
    return plates(count, {"spin": spin}, replenishers=PEOPLE, **more)


def attendance(plan):
    return [(entry["start"], entry["x-attendant"]) for entry in plan["activities"] if "x-attendant" in entry]


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(
    ("attended", "makespan"),
    [
        ({"by": ["ana"]}, 2 + 3 * 50 + 2),
        ({"by": "ana", "for": 500}, 2 + 3 * 50 + 2),
        ({"by": ["ana"], "for": 10}, 2 + 2 * 10 + 50 + 2),
        ({"by": ["ana", "ben"]}, 2 + 2 * 50 + 2),
    ],
)
def test_a_person_attends_one_step_at_a_time(planner, attended, makespan):
    assert spins(attended).plan(planner).makespan == makespan


def test_the_plan_says_who_and_for_how_long():
    assert attendance(spins({"by": ["ben"], "for": 10}, 1).plan("cpsat").plan) == [(2, {"id": "ben", "for": 10})]
    assert attendance(spins({"by": ["ben"]}, 1).plan("cpsat").plan) == [(2, {"id": "ben"})]


def test_the_bound_allows_for_it_and_like_devices_are_still_counted():
    problem = problem_of(spins({"by": ["ana"], "for": 10}))
    assert (lower_bound(problem), list(map(len, pool(problem).spot_pools.values()))) == ((74,), [3])


def test_a_person_may_go_off_duty_once_their_part_is_over():
    def makespan(off_from):
        downtime = [{"machine": "ana", "start": off_from, "end": 100}]
        return spins({"by": ["ana"], "for": 10}, 1, document={"x-downtime": downtime}).plan("cpsat").makespan

    assert (makespan(12), makespan(11)) == (54, 152)


def test_a_person_who_attends_cannot_refill_meanwhile():
    scenario = washes(2, capacity=1, level=1)
    scenario.environment["processes"]["wash"]["x-attended"] = {"by": ["operator"]}
    assert scenario.plan("cpsat").makespan == 2 * 14 + 30


@pytest.mark.parametrize("part", [{}, {"for": 30}])
def test_a_replan_keeps_the_person_at_a_running_step_and_the_others_at_theirs(part):
    scenario = spins({"by": ["ana", "ben"]} | part)
    before = attendance(scenario.plan("greedy").plan)
    running = later(scenario, 10)
    assert attendance(running.plan("greedy").plan) == before
    history = [entry for entry in running.document["activities"] if "status" in entry]
    afresh = changed(running, {"activities": history}).plan("cpsat").plan
    assert attendance(afresh)[2][0] == 2 + part.get("for", 50)


def test_a_running_step_must_name_a_person_that_there_is():
    running = later(spins({"by": ["ana"]}), 10)
    (step,) = [
        entry for entry in running.document["activities"] if entry.get("status") == "running" and "node" in entry
    ]
    step["x-attendant"] = {"id": "anna"}
    (error,) = said(running.plan("greedy").diagnostics)
    assert error.startswith("unknown_replenisher") and "did you mean" in error


def test_the_verifier_rejects_plans_that_break_only_this_rule():
    def broken(scenario, plan):
        return {error.code for error in scenario.verify(plan).errors}

    free, attended = spins(None), spins({"by": ["ana"], "for": 10})
    assert broken(attended, free.plan("greedy").plan) == {"attendant"}
    assert broken(free, attended.plan("greedy").plan) == {"attendant"}
    assert broken(spins({"by": ["ben"], "for": 10}), attended.plan("greedy").plan) == {"attendant"}
    assert broken(spins({"by": ["ana"], "for": 11}), attended.plan("greedy").plan) == {"attendant"}
    crowded = free.plan("greedy").plan
    for entry in crowded["activities"]:
        entry |= {"x-attendant": {"id": "ana", "for": 10}} if entry["kind"] == "processing" else {}
    assert broken(attended, crowded) == {"machine_exclusion"}
    downtime = {"x-downtime": [{"machine": "ana", "start": 11, "end": 12}]}
    assert broken(changed(attended, downtime), attended.plan("greedy").plan | downtime) == {"downtime"}


def test_it_is_named_when_it_is_why_there_is_no_plan():
    assert said(changed(spins({"by": ["ana"]}), {"x-deadline": 100}).plan("cpsat").diagnostics) == [
        "limits_conflict: no plan keeps the deadline of 100 while ana must attend steps"
    ]
    (error,) = said(changed(spins({"by": ["ana"]}), {"x-downtime": [{"machine": "ana"}]}).plan("cpsat").diagnostics)
    assert error.startswith("infeasible: ana is out of service")


def test_work_that_nobody_can_attend_is_blocked_and_the_rest_goes_on():
    sections = {"now": 1, "x-keep-going": True, "x-downtime": [{"machine": "ana"}]}
    assert {
        one["cause"] for one in changed(spins({"by": ["ana"]}), sections).plan("greedy").plan["meta"]["blocked"]
    } == {"ana is down"}
    assert "blocked" not in changed(spins({"by": ["ana", "ben"]}), sections).plan("greedy").plan["meta"]


@pytest.mark.parametrize(
    ("attended", "code"),
    [({"by": ["anna"]}, "unknown_replenisher"), ({"by": []}, "wrong_type"), ({"by": "ana", "for": 0}, "nonpositive")],
)
def test_bad_values_are_refused(attended, code):
    (error,) = said(spins(attended).plan("greedy").diagnostics)
    assert error.startswith(code)


def test_the_chart_gives_the_person_a_row():
    chart = render_svg(spins({"by": ["ana"], "for": 10}).plan("greedy").plan)
    assert ">ana<" in chart and "attended by ana until" in chart


@pytest.mark.parametrize("part", [{}, {"for": 50}])
def test_a_live_run_never_asks_two_things_of_a_person_however_late_it_runs(part):
    environment = lab.environment()
    environment["processes"]["read"]["x-attended"] = {"by": ["operator"]} | part
    workflow = lab.workflow({"Read": "read"})
    rehearsal = Rehearsal(lab.plates(3), environment, workflow, drift_seconds=10_000)
    assert "Attend Each/1/Read on reader2.stage (operator)" in str(rehearsal.status()["to_do"])
    rehearsal.stretch["job1/move-Each.0.Read-plate"] = 4
    rehearsal.stretch["job1/Each.1.Read"] = 1.5
    rehearsal.go(replanning=False).verified_export()
    reads = sorted((one.start, one.end) for one in rehearsal.state.attempts.values() if one.key.endswith(".Read"))
    assert len(reads) == 3
    assert all(then[0] >= (first[0] + 50 if part else first[1]) for first, then in pairwise(reads))
