"""Recoveries in awkward places, on the virtual clock."""

import math

from ofplang.schedule.live.replanning.proposals import Reload, Submit
from ofplang.schedule.live.replanning.revising import Redo, Skip
from tests.live import lab
from tests.live.rehearsal import Rehearsal
from tests.lowering.test_recovery import stamping

READ = "job1/Each.0.Read"
ONE_READER = lab.environment(readers=["reader1"])


def after_a_failure(work, *arguments, **files):
    rehearsal = Rehearsal(*arguments, **files)
    rehearsal.failing.add(work)
    return rehearsal.go(lambda: rehearsal.state.failures)


def test_a_plate_in_a_gap_is_read_even_if_it_then_has_nowhere_to_go():
    """The failed plate is put in the other's own bay, and each will then want the other's place."""
    environment = lab.environment(readers=["reader1"])
    environment["processes"]["read"]["modes"][0]["duration"] = 150
    rehearsal = after_a_failure(READ, lab.document(**lab.interface(0, 1)), environment)
    assert "job1/Each.1.Stop" in rehearsal.completed()
    assert rehearsal.command("move", plate="job1/plates[0]", spot="hotel.s1").ok
    assert "job1/Each.1.Read" in rehearsal.go().completed()
    assert {event.data["object"] for event in rehearsal.kinds("limit_missed")} == {"plates[0]"}


def test_a_computation_that_has_gone_on_without_a_removed_plate_is_sound_history():
    document, files = stamping()
    rehearsal = after_a_failure("job1/ReadA", document, **files)
    assert rehearsal.command("remove", plate="job1/a").ok
    assert rehearsal.go().state.finished
    assert ("job1/Total" in rehearsal.completed(), rehearsal.kinds("no_plan")) == (True, [])
    rehearsal.verified_export()


def test_removing_one_plate_of_a_failed_step_frees_no_spot_that_the_other_may_be_on():
    document, files = stamping()
    files["environment"]["processes"]["stamp"]["modes"][0]["output_spots"] = {
        "plate": "incubator.s1",
        "source": "incubator.s2",
    }
    within = {"transporter": "arm", "from": "incubator", "to": "incubator", "duration": 5}
    files["environment"]["x-routes"].append(within)
    for removed, still_taken in (("a", {"incubator.s1"}), ("source", {"incubator.s0"})):
        rehearsal = after_a_failure("job1/StampA", document, **files)
        assert rehearsal.command("remove", plate=f"job1/{removed}").ok
        assert not rehearsal.command("move", plate="job1/b", spot="incubator.s1").ok
        rehearsal.run.holds = 1
        assert rehearsal.propose(Skip("job1/StampA"))
        assert {spot for spot in rehearsal.state.spots if spot.startswith("incubator")} == still_taken


def test_a_job_whose_loading_is_overdue_is_not_retired():
    first = {"interface": {"inputs": {"plates": ["hotel.s0"]}, "outputs": {"plates": ["hotel.s1"]}}}
    rehearsal = Rehearsal(lab.document(jobs=[{"id": "a", **first}, {"id": "b", "release": 15, **lab.interface(0)}]))
    rehearsal.stretch["b/load-inputs"] = math.inf
    rehearsal.go_until_running("b/load-inputs")
    assert not rehearsal.command("move", plate="b/plates[0]", spot="hotel.s5").ok
    assert rehearsal.command("remove", plate="b/plates[0]").ok
    assert [item["work"] for item in rehearsal.go().status()["to_do"]] == ["b/load-inputs"]
    assert rehearsal.command("done", work="b/load-inputs").ok
    assert rehearsal.go().state.finished


def test_a_limit_is_judged_anew_once_its_first_step_has_been_redone():
    rehearsal = after_a_failure(READ, lab.document(**lab.interface(0)), ONE_READER).go()
    assert len(rehearsal.status()["limits_missed"]) == 1
    rehearsal.command("pause")
    assert rehearsal.command("retry", work=READ).ok
    assert not rehearsal.propose(Skip(READ, 1))
    assert rehearsal.propose(Redo("job1/Each.0.Stop"))
    assert rehearsal.status()["phase"] == "paused" and not rehearsal.state.stalled
    rehearsal.command("resume")
    assert rehearsal.go().status()["limits_missed"] == []


def test_a_retry_in_another_mode_keeps_to_that_modes_number():
    environment = lab.environment()
    environment["processes"]["read"]["modes"][0]["x-retries"] = 3
    environment["processes"]["read"]["modes"].append(
        environment["processes"]["read"]["modes"][0] | {"id": "quick", "x-retries": 0}
    )
    del environment["processes"]["read"]["modes"][1]
    rehearsal = Rehearsal(lab.plates(1), environment).go_until_running(READ)
    assert rehearsal.state.attempts[READ].retries == 3
    del environment["processes"]["read"]["modes"][0]
    assert rehearsal.propose(Reload(environment))
    rehearsal.end(READ, ok=False)
    rehearsal.go_until_running(READ).end(READ, ok=False)
    assert list(rehearsal.state.failures) == [READ]


def test_a_job_is_not_retired_in_the_tick_of_its_last_draw():
    wash = lab.workflow({"Wash": "wash"})
    document = {"interface": {"inputs": {"plates": ["hotel.s0"]}, "outputs": {"plates": ["washer.stage"]}}}
    rehearsal = Rehearsal(lab.plates(1, **document), workflow=wash).go_until_running("job1/Each.0.Wash")
    rehearsal.end("job1/Each.0.Wash")
    rehearsal.go()
    assert rehearsal.propose(Submit("next", lab.workflow({"Read": "read"}), lab.interface(1), None))
    assert not rehearsal.kinds("retired")


def test_a_deadline_that_passes_while_the_run_is_paused_is_told_of():
    rehearsal = Rehearsal(lab.plates(1, **{"x-deadline": 1000}))
    rehearsal.command("pause")
    assert [(event.data["kind"], int(event.time)) for event in rehearsal.go().kinds("limit_missed")] == [
        ("deadline", 1000)
    ]


def test_nobody_is_asked_to_clear_a_spot_while_a_plate_of_a_job_is_on_it():
    document = lab.plates(1, occupied=[{"spot": "reader1.stage", "since": 2000}])
    rehearsal = Rehearsal(document, ONE_READER).go_until_running(READ).claim()
    assert rehearsal.status()["to_do"] == []
    assert not rehearsal.command("clear", spot="reader1.stage").ok
    assert rehearsal.go().command("clear", spot="reader1.stage").ok


def test_two_plates_that_need_each_others_spot_go_on_once_one_is_moved():
    rehearsal = Rehearsal(lab.plates(2), ONE_READER)
    rehearsal.failing.add("job1/Each.1.Add")
    rehearsal.go_until_running("job1/Each.0.Wash").command("down", machine="arm")
    assert rehearsal.go().propose(Skip("job1/Each.1.Add")) and rehearsal.propose(Skip("job1/Each.1.Incubate"))
    rehearsal.command("up", machine="arm")
    assert "objects_deadlocked" in rehearsal.go().status()["to_do"][0]["text"]
    assert rehearsal.command("move", plate="job1/plates[1]", spot="hotel.s5").ok
    assert rehearsal.go().state.finished
