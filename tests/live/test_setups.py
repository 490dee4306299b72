"""Changeovers and an arm's empty travel."""

import math

import pytest

from ofplang.schedule.live.dispatch.gates import obstacle
from ofplang.schedule.live.replanning.proposals import Reload, Submit
from ofplang.schedule.live.service.reports import Claim, claim
from tests.live import lab, workcell
from tests.live.rehearsal import Rehearsal

TO_SAMPLE, TO_ACID, TRAVEL = "lab/changeover-dispenser-1", "lab/changeover-dispenser-2", "lab/travel-arm-1"


def rehearse(document=None, environment=None):
    return Rehearsal(document or workcell.plates(2), environment or workcell.environment(), workcell.workflow())


def changeovers(rehearsal):
    entries = (event.data["entry"] for event in rehearsal.kinds("started"))
    return [(entry.get("from"), entry["to"]) for entry in entries if entry["kind"] == "changeover"]


def machine(rehearsal, name):
    return next(one for one in rehearsal.status()["machines"] if one["id"] == name)


def test_a_run_on_time_makes_the_setups_of_its_first_plan():
    rehearsal = rehearse()
    planned = rehearsal.run.plan.document["x-setups"]
    assert {setup["kind"] for setup in planned} == {"changeover", "travel"}
    assert rehearsal.go().state.finished
    assert rehearsal.verified_export()["x-setups"] == [setup | {"status": "completed"} for setup in planned]


def test_a_stated_state_saves_the_first_changeover():
    assert changeovers(rehearse(workcell.plates(1, **{"x-states": {"dispenser": "sample"}})).go()) == [
        ("sample", "acid")
    ]


def test_work_waits_for_a_setup_that_runs_late():
    rehearsal = rehearse()
    rehearsal.stretch |= {TO_ACID: 2, TRAVEL: 5}
    attempts = rehearsal.go(replanning=False).state.attempts
    tasks = rehearsal.run.plan.tasks
    for setup in (TO_ACID, TRAVEL):
        assert attempts[tasks[setup].serves].start >= attempts[setup].end > tasks[setup].entry["end"]


def test_the_gates_hold_to_the_facts_whatever_a_plan_says():
    rehearsal = rehearse().go_until_running("job1/Each.0.Spin")
    state, tasks = rehearsal.state, rehearsal.run.plan.tasks

    def reason(key, **changes):
        task = tasks[key]._replace(entry=tasks[key].entry | changes)
        return obstacle(
            [task], rehearsal.run.plan, state._replace(machines=type(state.machines)()), rehearsal.run.now
        ).reason

    assert reason("job1/Each.0.Stop", input_spots={}, output_spots={}) == "dispenser has not been changed over to acid"
    assert reason(TO_ACID, **{"from": "water"}) == "dispenser is not as the plan expects"
    away = state._replace(machine_states=state.machine_states.set("arm", "hotel"))
    move = tasks["job1/move-Each.0.Wash-plate"]
    assert (
        obstacle([move], rehearsal.run.plan, away._replace(machines=type(state.machines)()), 0).reason
        == "arm has not got to centrifuge"
    )


def test_a_failed_changeover_leaves_the_state_unknown_and_the_device_out_of_service_until_it_is_retried():
    rehearsal = rehearse(workcell.plates(1))
    rehearsal.failing.add(TO_ACID)
    assert rehearsal.go().state.stalled
    assert (machine(rehearsal, "dispenser")["state"], machine(rehearsal, "dispenser")["set_up_for"]) == ("down", None)
    assert rehearsal.status()["to_do"][0]["text"] == "Could not change dispenser over from sample to acid"
    assert TO_ACID in rehearsal.command("up", machine="dispenser").message
    rehearsal.verified_export()

    assert rehearsal.command("retry", work=TO_ACID).ok
    assert "already" in rehearsal.command("retry", work=TO_ACID).message
    assert rehearsal.go().state.finished
    assert changeovers(rehearsal) == [(None, "sample"), ("sample", "acid"), (None, "acid")]
    assert [setup["status"] for setup in rehearsal.verified_export()["x-setups"]].count("failed") == 1


def test_a_person_is_told_when_no_changeover_leads_out_of_the_unknown_state():
    environment = workcell.environment()
    environment["devices"][1]["x-changeovers"] = [{"from": "sample", "to": "acid", "duration": 9}]
    rehearsal = rehearse(workcell.plates(1), environment)
    rehearsal.failing.add("lab/changeover-dispenser-1")
    assert "bring it to acid yourself" in rehearsal.go().status()["to_do"][0]["detail"]


def test_an_arm_whose_travel_is_silent_or_has_failed_makes_no_move():
    rehearsal = rehearse()
    rehearsal.stretch[TRAVEL] = math.inf
    assert rehearsal.go().state.overdue == {TRAVEL}
    assert rehearsal.command("fail", work=TRAVEL).ok
    started = len(rehearsal.go().kinds("started"))
    assert rehearsal.state.stalled
    assert not any(
        "transporter" in event.data["entry"]
        for event in rehearsal.kinds("started")
        if event.seq > rehearsal.state.attempts[TRAVEL].start_seq
    )
    rehearsal.command("retry", work=TRAVEL)
    assert rehearsal.go().state.finished
    assert len(rehearsal.kinds("started")) > started


def test_states_outlive_the_jobs_that_left_them_and_a_reload():
    rehearsal = rehearse(workcell.two_jobs()).go()
    assert rehearsal.command("withdraw", job="b").ok
    slower = workcell.environment()
    slower["devices"][1]["x-changeovers"][1]["duration"] = 70
    assert rehearsal.go().propose(Reload(slower))
    assert rehearsal.kinds("reloaded")[0].data["changes"] == ["changed device dispenser"]
    assert rehearsal.propose(Submit("c", lab.workflow({"Add": "dispense"}), lab.interface(5), None))
    assert rehearsal.state.jobs == ["c"]
    (changeover,) = [setup for setup in rehearsal.run.plan.document["x-setups"] if setup["kind"] == "changeover"]
    assert (changeover["from"], changeover["end"] - changeover["start"]) == ("acid", 70)
    assert machine(rehearsal, "arm")["set_up_for"] == "hotel"
    assert rehearsal.go().state.finished
    assert len(rehearsal.verified_export()["x-setups"]) == sum(
        "machine" in one.data["entry"] for one in rehearsal.kinds("started")
    )


def test_no_setup_begins_for_a_job_that_has_been_withdrawn():
    rehearsal = rehearse(workcell.two_jobs()).go_until_running("a/Each.0.Spin")
    for job in ("a", "b"):
        rehearsal.command("withdraw", job=job)
    assert changeovers(rehearsal.go(replanning=False)) == [(None, "sample")]


@pytest.mark.parametrize("last", [TRAVEL, TO_ACID])
def test_a_plan_from_a_tick_in_which_several_pieces_of_work_have_come_and_gone_does_not_stall_the_run(last):
    """A record's whole numbers do not say which of them was the last."""
    rehearsal = rehearse()
    rehearsal.stretch |= dict.fromkeys(rehearsal.run.plan.tasks, 0)
    rehearsal.command("pause")
    rehearsal.go(replanning=False).run.now = 5000
    rehearsal.command("resume")
    rehearsal.go_until_running(last, replanning=False).command("pause")
    assert rehearsal.go().state.attempts[last].end == rehearsal.run.plan.document["now"] == 5000
    rehearsal.command("resume")
    assert rehearsal.go().state.finished


def test_a_driver_that_comes_late_can_still_claim_its_changeover():
    rehearsal = rehearse()
    rehearsal.stretch[TO_SAMPLE] = math.inf
    assert rehearsal.go().state.overdue == {TO_SAMPLE}
    assert claim(rehearsal.run, Claim(["dispenser"], None), "test").key == TO_SAMPLE
