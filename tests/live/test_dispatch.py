"""What is released when, and which plans may take over."""

import math
import pickle

import pytest

from ofplang.schedule.live.dispatch.gates import down_until
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.run import State
from tests.live import lab
from tests.live.rehearsal import Rehearsal

FIRST_MOVE, FIRST_STEP = "job1/move-Each.0.Add-plate", "job1/Each.0.Add"
PATIENT = {"x-timeout": 10**6}


def starts(rehearsal):
    return {event.data["work"]: event.time for event in rehearsal.kinds("started")}


def test_an_undisturbed_run_follows_its_plan_exactly():
    rehearsal = Rehearsal()
    planned = {key: task.entry["start"] for key, task in rehearsal.run.plan.tasks.items()}
    assert starts(rehearsal.go()) == planned
    assert rehearsal.state.finished
    assert len(rehearsal.kinds("planned")) == 2  # the first, and the one that closes the record


def test_nothing_starts_before_its_planned_time():
    rehearsal = Rehearsal()
    rehearsal.stretch = dict.fromkeys(rehearsal.run.plan.tasks, 0.1)
    planned = {key: task.entry["start"] for key, task in rehearsal.run.plan.tasks.items()}
    assert starts(rehearsal.go(replanning=False)) == planned
    assert "ended early" in rehearsal.run.wish


@pytest.mark.parametrize("late", [FIRST_MOVE, "job1/Each.1.Wash", "job1/Each.0.Stop"])
def test_late_work_holds_back_what_follows_it_even_with_no_replan(late):
    rehearsal = Rehearsal(environment=lab.environment() | PATIENT)
    rehearsal.stretch[late] = 50
    rehearsal.go(replanning=False)
    assert starts(rehearsal).keys() == rehearsal.run.plan.tasks.keys()
    stop, read = (rehearsal.state.attempts[f"job1/Each.0.{name}"] for name in ("Stop", "Read"))
    assert read.start >= stop.end + 15
    assert rehearsal.run.wish == f"{late} is running late"


def test_a_step_waits_for_the_data_that_it_reads():
    workflow, environment = lab.workflow({"Read": "read"}), lab.environment() | PATIENT
    number = {"value": {"type": "Float", "phase": "data"}}
    workflow["processes"]["read"]["outputs"] |= number
    workflow["processes"]["fit"] = {"kind": "atomic", "inputs": number, "outputs": {}}
    fit = {"id": "Fit", "process": "fit", "bind": {"value": {"from": "Read.value"}}}
    workflow["processes"]["assay"]["body"]["nodes"].append(fit)
    environment["processes"]["fit"] = {"modes": [{"duration": 5}]}
    rehearsal = Rehearsal(lab.interface(0) | {"activities": []}, environment, workflow)
    rehearsal.stretch["job1/Each.0.Read"] = 10
    assert starts(rehearsal.go(replanning=False))["job1/Each.0.Fit"] == 10 + 600


def test_a_plate_goes_by_several_legs_in_their_order():
    environment = lab.environment(readers=["reader1"])
    environment["x-routes"] = [
        {"transporter": "arm", "between": ["hotel", "dispenser", "incubator", "washer"], "duration": 10},
        {"transporter": "arm", "between": ["incubator", "reader1"], "duration": 10},
    ]
    rehearsal = Rehearsal(lab.document(**lab.interface(0, 1)), environment, max_transport_legs=2)
    rehearsal.stretch["job1/move-Each.0.Read-plate"] = 9
    assert "job1/move-Each.0.Read-plate-2" in starts(rehearsal.go())
    assert rehearsal.state.finished
    rehearsal.verified_export()


def test_late_work_does_not_run_into_downtime():
    rehearsal = Rehearsal(lab.document(**{"x-downtime": [{"machine": "dispenser", "start": 30, "end": 500}]}))
    assert rehearsal.run.plan.tasks[FIRST_MOVE].entry["start"] < 30
    rehearsal.stretch[FIRST_MOVE] = 1.5
    rehearsal.go(replanning=False)
    assert starts(rehearsal)[FIRST_STEP] >= 500


@pytest.mark.parametrize(
    ("start", "end", "until"),
    [(0, 10, None), (0, 11, 20), (19, 25, 20), (20, 110, None), (20, 111, 120), (1015, 1015, 1020), (110, 110, None)],
)
def test_downtime_that_repeats(start, end, until):
    assert down_until({"start": 10, "end": 20, "every": 100}, start, end) == until


def test_a_busy_lab_takes_up_a_plan_that_agrees_with_what_has_started():
    rehearsal = Rehearsal()
    offer = rehearsal.ask_for_plan()
    rehearsal.go_until_running("job1/Each.1.Add")
    assert offer()
    assert rehearsal.go().state.finished


def test_a_plan_is_dropped_if_work_has_started_that_it_has_differently():
    rehearsal = Rehearsal()
    reader = rehearsal.run.plan.tasks["job1/Each.0.Read"].entry["devices"][0]
    rehearsal.go_until_running("job1/Each.0.Stop", replanning=False)
    rehearsal.command("down", machine=reader, until=int(rehearsal.run.now) + 45)
    offer, plan = rehearsal.ask_for_plan(), rehearsal.state.plan_seq
    rehearsal.stretch["job1/Each.0.Stop"] = 3
    rehearsal.go_until_running("job1/Each.0.Read", replanning=False)
    assert not offer()
    assert rehearsal.state.plan_seq == plan
    assert "started meanwhile" in rehearsal.kinds("overtaken")[0].data["reason"]


def test_a_plan_is_dropped_after_a_failure_that_it_did_not_know_of():
    rehearsal = Rehearsal(lab.two_jobs())
    offer = rehearsal.ask_for_plan()
    rehearsal.end(min(rehearsal.state.running), ok=False)
    assert not offer()


def test_what_a_withdrawn_job_left_blocks_its_spot_until_a_person_has_cleared_it():
    rehearsal = Rehearsal(lab.two_jobs())
    washes = [key for key in rehearsal.run.plan.tasks if key.endswith("Wash")]
    job = washes[0][0]
    rehearsal.failing.add(washes[0])
    assert rehearsal.go().state.stalled
    assert f"washer.stage holds plates[0] of job {job}" in rehearsal.kinds("stalled")[0].data["reasons"][-1]
    statuses = {entry["status"] for entry in rehearsal.verified_export()["activities"]}
    assert statuses == {"completed", "failed", "cancelled"}
    assert "`move` or `remove` that plate" in rehearsal.command("clear", spot="washer.stage").message
    assert rehearsal.command("withdraw", job=job).ok
    assert not rehearsal.go().state.finished
    assert not starts(rehearsal).keys() & washes[1:]
    for held in rehearsal.state.terms["occupied"]:
        assert rehearsal.command("clear", spot=held["spot"]).ok
    assert rehearsal.go().state.finished
    assert rehearsal.verified_export()["inventories"]["at"] > 0


def test_the_plate_that_a_withdrawn_jobs_running_step_leaves_keeps_its_spot():
    environment = lab.environment(readers=["reader1"])
    document = lab.two_jobs(**{"x-gaps": []})
    document["jobs"][1]["release"] = 400
    rehearsal = Rehearsal(document, environment, lab.workflow({"Incubate": "incubate", "Read": "read"}))
    rehearsal.go_until_running("a/Each.0.Read").command("withdraw", job="a")
    assert "b/move-Each.0.Incubate-plate" not in starts(rehearsal.go())
    rehearsal.command("clear", spot="reader1.stage")
    assert rehearsal.go().state.finished


def test_a_failed_attempt_has_spent_what_it_drew():
    """Two washes fit in a full tank, so the second plate now needs a refill."""
    rehearsal = Rehearsal(lab.document(**lab.interface(0, 1), objective={"kind": ["replenishment_count", "makespan"]}))
    rehearsal.failing.add("job1/Each.0.Wash")
    assert rehearsal.go().state.stalled
    rehearsal.verified_export()
    assert rehearsal.command("retry", work="job1/Each.0.Wash").ok
    assert rehearsal.go().state.finished
    assert rehearsal.state.attempts["job1/Each.0.Wash"].number == 2
    assert [entry["kind"] for entry in rehearsal.verified_export()["activities"]].count("replenishment") == 1


def test_inputs_on_a_spot_that_other_work_needs_first_wait_for_a_person():
    first = {"interface": {"inputs": {"plates": ["hotel.s0"]}, "outputs": {"plates": ["hotel.s1"]}}}
    rehearsal = Rehearsal(lab.document(jobs=[{"id": "a", **first}, {"id": "b", "release": 15, **lab.interface(0)}]))
    rehearsal.stretch["a/move-Each.0.Add-plate"] = 20
    rehearsal.go_until_running("b/load-inputs")
    assert rehearsal.run.now >= 200
    assert not rehearsal.kinds("no_plan")
    rehearsal.stretch["b/load-inputs"] = math.inf
    assert "a/deliver-plates.0" in rehearsal.go().completed()
    assert "b/move-Each.0.Add-plate" not in starts(rehearsal)
    assert rehearsal.command("done", work="b/load-inputs").ok
    assert rehearsal.go().state.finished
    rehearsal.verified_export()


def test_a_step_that_takes_no_plate_waits_for_its_job_to_be_loaded():
    workflow, environment = lab.workflow(), lab.environment()
    workflow["processes"]["prepare"] = {"kind": "atomic", "inputs": {}, "outputs": {}}
    workflow["processes"]["assay"]["body"]["nodes"].append({"id": "Prepare", "process": "prepare"})
    environment["processes"]["prepare"] = {"modes": [{"duration": 5}]}
    first = {"interface": {"inputs": {"plates": ["hotel.s0"]}, "outputs": {"plates": ["hotel.s1"]}}}
    document = lab.document(jobs=[{"id": "a", **first}, {"id": "b", "release": 15, **lab.interface(0)}])
    rehearsal = Rehearsal(document, environment | PATIENT, workflow)
    rehearsal.stretch["a/move-Each.0.Add-plate"] = 20
    assert rehearsal.go().state.finished
    assert starts(rehearsal)["b/Each.0.Prepare"] >= starts(rehearsal)["b/load-inputs"] >= 200
    assert not rehearsal.kinds("no_plan")


def test_a_job_cannot_arrive_on_a_spot_that_is_taken():
    rehearsal = Rehearsal()
    assert not rehearsal.ask_for_plan(Submit("late", lab.workflow(), lab.interface(2), None))()
    assert rehearsal.state.jobs == ["job1"]


def test_a_limit_that_is_missed_by_less_than_the_drift_is_told_of_at_once():
    rehearsal = Rehearsal(lab.document(**lab.interface(0)), lab.environment() | PATIENT, drift_seconds=10_000)
    rehearsal.go_until_running("job1/Each.0.Incubate")
    rehearsal.command("pause")
    rehearsal.go(replanning=False)
    rehearsal.run.now = rehearsal.state.attempts["job1/Each.0.Incubate"].end + 150
    assert rehearsal.kinds("limit_missed")
    rehearsal.command("resume")
    rehearsal.run.take_wish()
    rehearsal.stretch["job1/move-Each.0.Read-plate"] = 30
    rehearsal.go_until_running("job1/Each.0.Read")
    misses = [(event.data["kind"], event.data["actual"]) for event in rehearsal.kinds("limit_missed")]
    assert sorted(misses) == [("gap", 201), ("max_wait", 101)]
    assert [miss.partition(" by ")[2] for miss in rehearsal.go().status()["limits_missed"]] == ["50s", "1m 40s"]


def test_apply_leaves_the_state_that_it_is_given_as_it_was():
    rehearsal = Rehearsal(lab.two_jobs())
    rehearsal.failing.add("a/Each.1.Wash")
    rehearsal.command("down", machine="reader1")
    rehearsal.go().command("withdraw", job="a")
    rehearsal.command("up", machine="reader1")
    state = State()
    for event in rehearsal.go().events:
        copy = pickle.loads(pickle.dumps((state, event)))
        after = apply(state, event)
        assert (state, event) == copy
        state = after
    assert state == rehearsal.state
