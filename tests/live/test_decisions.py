"""Readings decide what a live run does next, and nothing is carried out on an assumption."""

from itertools import pairwise

import pytest

from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.replanning.revising import Redo, Skip
from ofplang.schedule.live.service.reports import report
from ofplang.schedule.live.state.messages import sentence
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.record import status_document
from tests.live import culture, lists
from tests.live.culture import Culture
from tests.live.rehearsal import Rehearsal
from tests.live.served import Served

IMAGE, INSPECT = "job1/Each.0.Days.0.Image", "job1/Each.0.Inspect"
TO_INSPECT, TO_GROW = "job1/move-Each.0.Inspect-plate", "job1/move-Each.0.Days.1.Grow-plate"
TO_SPLIT = "job1/move-Each.0.Passage.Split-plate"


def started(run):
    return [event.data["work"] for event in run.kinds("started")]


def after(work, run):
    """Up to that work's report, and with no new plan yet."""
    return run.go(lambda: work in run.completed())


def finish(run):
    assert run.go().state.finished, run.kinds("no_plan", "stalled")
    return run.verified_export()


def test_a_plate_that_goes_as_assumed_does_not_wait_for_the_new_plan():
    run = after(IMAGE, Culture(1))
    assert TO_INSPECT in started(run)
    assert run.run.quick_wish == f"{IMAGE} gave thin, which decides what follows"
    run.step()
    assert [sentence(event, run.state) for event in run.kinds("decided")] == [
        f"{IMAGE} gave thin = false, so Each/0/Days ends after 1 round, as assumed"
    ]
    assert run.run.wish is None


def test_a_plate_that_goes_otherwise_waits_for_a_quick_plan_even_across_a_restart_and_a_search_follows():
    run = after(IMAGE, Culture(days={0: 2}))
    run.restart()
    run.command("pause")
    run.command("resume")
    run.go(replanning=False)
    assert TO_INSPECT not in started(run)
    assert "job1/Each.1.Days.0.Grow" in run.completed()
    run.verified_export()
    run.run.take_wish()
    run.ask_for_quick_plan()()
    assert run.state.running == {TO_GROW}
    assert run.run.wish == "it improves on the quick plan after a decision"
    finish(run)


def test_a_plan_that_a_further_reading_has_overturned_still_comes_into_force():
    """Otherwise a run whose decisions come faster than its plans would never get one."""
    run = Rehearsal({"jobs": [{"id": "a"}, {"id": "b"}], "activities": []}, lists.environment(), lists.workflow())
    for step, port in ("Pick", "wells"), ("Dose", "volumes"):
        run.command("done", work=f"a/{step}", outputs={port: [1, 2]})
    offer = run.ask_for_quick_plan()
    for step, port in ("Pick", "wells"), ("Dose", "volumes"):
        run.command("done", work=f"b/{step}", outputs={port: []})
    offer()
    assert run.run.quick_wish == "b/Pick gave wells, which decides what follows"
    run.go(replanning=False)
    assert [work for work in started(run) if "Each" in work] == ["a/Each.0", "a/Each.1"]
    assert not run.state.finished
    finish(run)


def test_the_log_and_the_status_say_what_was_decided_and_what_is_assumed():
    run = Culture(1, days={0: 9}, sick=[0])
    assert (run.status()["assumed"], run.status()["decided"]) == (2, [])
    run.go_until_running(last := "job1/Each.0.Days.4.Image")
    assert run.status()["decided"][-1].endswith("Days.3.Image gave thin = true, so Each/0/Days goes on to round 5")
    assert run.command("done", work=last, outputs={"thin": True}).ok
    finish(run)
    assert [sentence(event, run.state).partition(" gave ")[2] for event in run.kinds("decided")][3:] == [
        "thin = true, so Each/0/Days goes on to round 5, which is not as assumed",
        "thin = true, but Each/0/Days ends, as it has had its 5 rounds",
        "healthy = false, so Each/0/Passage takes its else arm, which is not as assumed",
    ]


def test_the_status_says_why_a_plate_waits():
    (move, *_) = after(INSPECT, Culture(1, sick=[0])).status()["next"]
    assert move["work"] == TO_SPLIT
    assert move["blocked"] == f"{INSPECT} has decided otherwise, so a new plan is being made"


def test_a_promise_goes_with_the_assumption_that_it_rested_on():
    document = {"jobs": [{"id": "a", **culture.job(0)}, {"id": "b", **culture.job(1)}], "activities": []}
    run = after("a/Each.0.Days.0.Image", Culture(days={0: 2}, document=document))
    assert ["bound" in job for job in status_document(run.state, run.run.plan, int(run.run.now))["jobs"]] == [
        False,
        True,
    ]


def test_a_redo_takes_a_decision_back_and_the_given_expansion_stays():
    given = {"arms": [{"node": ["Each", 1, "Passage"], "arm": "then"}]}
    run = Culture(sick=[0], document=culture.document(2, expansion=given))
    run.go(lambda: "job1/deliver-plates.0" in run.completed())
    assert run.state.roster[0]["expansion"] == given
    run.sick.clear()
    assert run.propose(Redo(INSPECT))
    run.go_until_running(INSPECT)
    assert TO_SPLIT not in started(run)
    finish(run)
    arms = [event.data["decision"] for event in run.kinds("decided") if event.data["decision"]["work"] == INSPECT]
    assert [arm["outcome"] for arm in arms] == [False, True]


def test_a_reading_that_a_person_gives_for_a_skipped_step_decides():
    run = Culture(1).go_until_running(INSPECT)
    run.end(INSPECT, ok=False)
    assert run.propose(Skip(INSPECT, outputs={"healthy": "no"}))
    finish(run)
    assert TO_SPLIT not in started(run)


def test_a_plate_is_not_moved_by_hand_while_its_next_step_is_not_known():
    run = after(IMAGE, Culture(1, days={0: 2}))
    refusal = run.command("move", plate="job1/plates[0]", spot="hotel.s1")
    assert "has just changed where plates[0] of job job1 goes next" in refusal.message
    run.command("pause")
    run.step()
    assert run.command("move", plate="job1/plates[0]", spot="hotel.s1").ok
    run.command("resume")
    finish(run)


def test_a_withdrawn_job_begins_none_of_the_work_that_its_last_reading_adds():
    document = {"jobs": [{"id": "a", **culture.job(0, 1)}, {"id": "b", **culture.job(2)}], "activities": []}
    run = Culture(3, days={0: 2}, document=document).go_until_running("a/Each.0.Days.0.Image")
    run.command("withdraw", job="a")
    after("a/Each.0.Days.0.Image", run).step()
    assert run.state.leaving == {"a"}
    assert [key for key in run.run.plan.tasks if key.startswith("a/") and key not in run.state.running] == []
    run.go()
    assert run.kinds("no_plan") == []
    run.verified_export("a")


@pytest.mark.parametrize(
    ("volumes", "reason"),
    [([1, 2, 3], "must be equally long, but well has 2, volume has 3"), ([], "well has 2, volume has 0")],
)
def test_a_list_that_does_not_fit_is_refused_and_the_attempt_stays_open(volumes, reason):
    run = Rehearsal({"activities": []}, lists.environment(), lists.workflow())
    report(run.run, "job1/Pick", 1, Report(True, outputs={"wells": [4, 5]}), "test")
    with pytest.raises(BadReport, match=f"cannot go on with volumes from job1/Dose: .*{reason}"):
        report(run.run, "job1/Dose", 1, Report(True, outputs={"volumes": volumes}), "test")
    assert reason in run.command("done", work="job1/Dose", outputs={"volumes": volumes}).message
    assert run.command("done", work="job1/Dose", outputs={"volumes": [7, 8]}).ok
    finish(run)
    assert [event.data["inputs"] for event in run.kinds("started") if "inputs" in event.data] == [
        {"well": 4, "volume": 7},
        {"well": 5, "volume": 8},
    ]


@pytest.mark.parametrize("module", ["workflow.expander", "live.replanning.expanding"])
def test_a_list_that_makes_the_work_too_large_is_refused(module, monkeypatch):
    run = Rehearsal({"activities": []}, lists.environment(), lists.workflow())
    monkeypatch.setattr(f"ofplang.schedule.{module}.MAX_STEPS", 50)
    with pytest.raises(BadReport, match="more than 50 steps"):
        report(run.run, "job1/Pick", 1, Report(True, outputs={"wells": list(range(60))}), "test")


def test_a_served_simulation_follows_the_readings_that_it_is_given(tmp_path, capsys):
    files = {"workflow": culture.workflow(), "environment": culture.environment(2), "document": culture.document(2)}
    served = Served(tmp_path, **files)
    assert served.cli("status") == 0
    assert ", on the assumed outcomes of 4 decisions" in capsys.readouterr().out
    assert served.cli("serve", "--port", 0, "--executor-option", "chances={thinn: 0.5}") == 2
    assert "no step has a reading named 'thinn'" in capsys.readouterr().err
    options = "--executor-option", "values={thin: [true, false]}", "--executor-option", "chances={healthy: 0}"
    assert served.cli("serve", "--port", 0, "--speed", 10**6, "--exit-when-done", *options) == 0
    assert [work.rpartition(".")[2] for work in served.steps_done() if ".1." not in work[:12]] == [
        *["Grow", "Image"] * 2,
        "Inspect",
    ]
    decided = served.events("decided", "planned")
    assert all(later.kind == "planned" for one, later in pairwise(decided) if one.kind == "decided")
    served.verified_export()
    assert served.cli("durations") == 0
    assert "image" in capsys.readouterr().out
