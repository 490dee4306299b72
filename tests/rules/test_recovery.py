"""`x-recovery`, from the environment to the chart and the live run."""

from dataclasses import replace

import pytest

from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.views import render_svg, summarize
from tests.analysis.labs import changed, jobs, later, on, plates, problem_of, resting, said
from tests.live import lab
from tests.live.rehearsal import Rehearsal

SEAL = {"seal": on("sealer", 10)}
PLANNERS = ["greedy", "local", "cpsat", "mip"]


def recovering(scenario, **recoveries):
    devices = [
        device | {"x-recovery": recoveries[device["id"]]} if device["id"] in recoveries else device
        for device in scenario.environment["devices"]
    ]
    return replace(scenario, environment=scenario.environment | {"devices": devices})


def starts(plan):
    return [entry["start"] for entry in plan["activities"] if entry["kind"] == "processing"]


@pytest.mark.parametrize("planner", PLANNERS)
def test_steps_are_kept_apart_while_plates_are_moved_and_the_last_recovery_does_not_count(planner):
    report = recovering(plates(3, SEAL), sealer=30).plan(planner)
    assert (starts(report.plan), report.makespan) == ([2, 42, 82], 94)


def test_the_bound_allows_for_it():
    assert lower_bound(problem_of(recovering(plates(3, SEAL), sealer=30))) == (94,)


def test_a_rest_needs_no_recovery():
    assert recovering(plates(2, {"seal": resting("sealer", 10)}), sealer=30).plan("cpsat").makespan == 28


def test_like_devices_each_recover_by_themselves():
    """The third plate waits for the left one until 42."""
    scenario = recovering(plates(3, {"seal": on("left right", 10)}), left=30, right=30)
    assert not pool(problem_of(scenario)).spot_pools
    assert scenario.plan("cpsat").makespan == 54


def test_a_replan_counts_from_history():
    assert starts(later(recovering(plates(2, SEAL), sealer=30), 20).plan("cpsat").plan) == [2, 42]


def test_a_plan_remembers_the_recovery_from_a_withdrawn_job():
    both = later(recovering(jobs({"a": "seal", "b": "seal"}, SEAL), sealer=30), 15)
    rest = replace(both, workflows={"b": both.workflows["b"]})
    leaving = replace(rest, settings=rest.settings._replace(withdraw=("a",)))
    plan = leaving.plan("cpsat").plan
    assert (starts(plan), plan["x-recovering"]) == ([42], {"sealer": 42})
    assert starts(replace(rest, document=plan).plan("cpsat").plan) == [42]
    (error,) = leaving.verify({key: value for key, value in plan.items() if key != "x-recovering"}).errors
    assert "x-recovering lacks 42 for sealer" in error.message


def test_a_failed_step_that_is_taken_out_to_be_tried_again_leaves_its_recovery():
    status = changed(later(recovering(plates(1, SEAL), sealer=30), 8), {"x-keep-going": True})
    (step,) = [entry for entry in status.document["activities"] if entry.get("status") == "running"]
    step |= {"status": "failed", "end": 8}
    plan = status.plan("greedy").plan
    plan["activities"] = [entry for entry in plan["activities"] if entry.get("status") != "failed"]
    assert starts(replace(status, document=plan).plan("greedy").plan) == [38]


def test_the_verifier_rejects_a_plan_that_breaks_only_this_rule():
    scenario = plates(2, SEAL)
    plan = scenario.plan("greedy").plan
    assert recovering(scenario, sealer=4).verify(plan).ok
    (error,) = recovering(scenario, sealer=5).verify(plan).errors
    assert "device_recovery" in str(error) and "has not recovered until 17" in error.message


def test_it_is_named_when_it_is_why_there_is_no_plan():
    report = changed(recovering(plates(2, SEAL), sealer=30), {"x-deadline": 50}).plan("cpsat")
    assert said(report.diagnostics) == [
        "limits_conflict: no plan keeps the deadline of 50 while sealer has its recovery"
    ]


def test_so_is_a_recovery_that_only_the_document_states():
    (error,) = said(
        changed(plates(1, SEAL), {"x-deadline": 50, "x-recovering": {"sealer": 45}}).plan("cpsat").diagnostics
    )
    assert error.endswith("while sealer has its recovery")


def test_a_device_that_spends_its_time_recovering_is_the_bottleneck():
    scenario = recovering(plates(3, SEAL | {"read": on("reader", 40)}), sealer=200)
    assert summarize(scenario.plan("greedy").plan)["bottleneck"] == "sealer"


def test_bad_values_are_located():
    assert said(recovering(plates(1, SEAL), sealer=-1).plan("greedy").diagnostics)[0].startswith("negative_value")
    (error,) = said(changed(plates(1, SEAL), {"x-recovering": {"seeler": 5}}).plan("greedy").diagnostics)
    assert error.startswith("unknown_device") and "sealer" in error


def test_the_chart_shades_it():
    assert "sealer recovers from Each/0/Seal" in render_svg(recovering(plates(2, SEAL), sealer=30).plan("greedy").plan)


@pytest.mark.parametrize("replanning", [False, True])
def test_a_live_run_counts_from_the_real_end_even_of_a_job_that_has_gone(replanning):
    environment = lab.environment(readers=["reader1"])
    environment["devices"][-1]["x-recovery"] = 500
    rehearsal = Rehearsal(lab.two_jobs(**{"x-gaps": []}), environment, lab.workflow({"Read": "read"}))
    rehearsal.stretch |= dict.fromkeys(("a/Each.0.Read", "a/Each.1.Read", "b/Each.0.Read"), 1.31)
    while rehearsal.step(replanning):
        rehearsal.run.retire_finished_jobs()
        if replanning and rehearsal.state.plan_basis < rehearsal.state.last_report:
            rehearsal.ask_for_plan()()
    times = [event.time for event in rehearsal.kinds("started", "completed") if event.data["work"].endswith(".Read")]
    assert len(times) == 6
    assert min(times[2] - times[1], times[4] - times[3]) >= 500 - 1e-9
