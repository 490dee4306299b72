"""What a run says of itself: when it finishes, what has changed, and what a person must do."""

import math
import re

import pytest

from ofplang.schedule.live.replanning.planning import Search
from ofplang.schedule.live.replanning.proposals import Submit
from ofplang.schedule.live.replanning.worker_calls import preview_of, record_to_draw
from ofplang.schedule.live.service.reports import report_unknown
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.status.history import worded_event
from ofplang.schedule.views.clock import Clock
from tests.live import culture, lab, workcell
from tests.live.rehearsal import Rehearsal

MOVE, ADD, INCUBATE = "job1/move-Each.0.Add-plate", "job1/Each.0.Add", "job1/Each.0.Incubate"
WASH, READ = "job1/Each.0.Wash", "job1/Each.0.Read"
START = {"x-start": "2027-01-04 08:00", "x-zone": "UTC"}


def rehearse(plates=3, **sections):
    return Rehearsal(lab.plates(plates, **START | sections))


def plain(rehearsal):
    return rehearsal.status(rehearsal.plain_wording())


def to_do(rehearsal):
    return [(item["kind"], item.get("work")) for item in rehearsal.status()["to_do"] if item["kind"] != "coming"]


def machine(rehearsal, name):
    return next(one for one in rehearsal.status()["machines"] if one["id"] == name)


def preview(rehearsal, job):
    return preview_of(rehearsal.situation(), Search(5), job)


def test_a_run_that_keeps_to_its_plan_finishes_when_it_said_it_would():
    rehearsal, said = rehearse(), set()
    while rehearsal.step():
        said.add(rehearsal.status()["finish"]["time"])
    assert said == {int(rehearsal.kinds("completed")[-1].time)}


def test_a_paused_run_has_no_finish_time_and_then_none_that_is_past():
    rehearsal = rehearse(1).go_until_running(ADD)
    planned = rehearsal.status()["finish"]["time"]
    rehearsal.command("pause")
    status = rehearsal.go(replanning=False).status()
    assert (status["finish"], status["jobs"][0]["end"]) == ({"time": None, "reason": "the run is paused"}, None)
    rehearsal.run.now += 5000
    rehearsal.command("resume")
    assert rehearsal.status()["finish"]["time"] == planned + 5000  # before any new plan has come
    assert rehearsal.go().status()["finish"]["time"] == planned + 5000


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda run: run.failing.add(WASH), "Wash for plates[0] has failed"),
        (lambda run: run.stretch.update({WASH: math.inf}), "Wash for plates[0] is overdue"),
        (lambda run: run.command("down", machine="washer"), "washer is down"),
    ],
)
def test_a_run_that_is_held_up_says_what_it_waits_for(trouble, reason):
    rehearsal = rehearse(1)
    trouble(rehearsal)
    status = plain(rehearsal.go())
    assert (status["finish"], status["jobs"][0]["end"]) == ({"time": None, "reason": reason}, None)


def test_late_work_moves_the_finish_the_chart_and_a_previews_starting_point_before_any_new_plan():
    rehearsal = rehearse(1, **{"x-deadline": 410}).go_until_running(WASH)
    assert (rehearsal.status()["finish"]["time"], rehearsal.status()["late"]) == (400, [])
    rehearsal.run.now += 60
    finish = rehearsal.status()["finish"]["time"]
    assert finish == max(entry["end"] for entry in record_to_draw(rehearsal.situation())["activities"]) >= 420
    assert plain(rehearsal)["late"] == ["job job1 may miss its deadline of 08:06:50"]
    _, lines = preview(rehearsal, Submit(None, lab.workflow(), lab.interface(5), "+1h"))
    assert not [line for line in lines if "job1" in line] and lines[1].startswith("the end of job job2 would")


def test_there_is_no_finish_time_between_a_change_and_its_plan():
    rehearsal = rehearse()
    rehearsal.command("down", machine="dispenser", duration=1000)
    assert rehearsal.status()["finish"] == {"time": None, "reason": "a new plan is being made"}
    assert rehearsal.propose(None) and rehearsal.status()["finish"]["time"] > 1000


def test_a_device_with_a_plate_in_it_is_not_idle():
    rehearsal = rehearse(1)
    assert machine(rehearsal, "incubator")["state"] == "idle"
    resting = machine(rehearsal.go_until_running(INCUBATE), "incubator")
    assert (resting["state"], resting["resting"]) == ("busy", 1)
    rehearsal.command("pause")
    assert machine(rehearsal.go(), "incubator")["state"] == "loaded"


def test_an_outage_is_answered_with_what_moved_and_why():
    rehearsal = rehearse()
    old = rehearsal.run.plan
    on_reader1 = [f"plates[{one['node'][1]}]" for one in old.document["activities"] if one.get("mode") == "reader1"]
    before = rehearsal.status()["finish"]["time"]
    rehearsal.command("down", machine="reader1", duration="26h")
    rehearsal.command("down", machine="reader2", duration="20m")
    assert rehearsal.propose(None)
    status = plain(rehearsal)
    (change,), later = status["changes"], status["finish"]["time"] - before
    assert change["reason"] == "reader1 is down until Tue 5 Jan 10:00 and reader2 is down until 08:20"
    assert change["effect"][0].startswith(f"the finish moved {Clock.of('second').text(later)} later, to 08:2")
    assert change["effect"][1].endswith("will use reader2 in place of reader1")
    assert sorted(re.findall(r"plates\[\d\]", change["effect"][1])) == on_reader1 != []
    assert sorted(change["plates"]) == [f"job1/plates[{number}]" for number in range(3)]


def test_lateness_is_put_down_to_the_pause_and_not_to_an_outage_within_it():
    def first_line():
        assert rehearsal.propose(None)
        return plain(rehearsal)["changes"][0]["effect"][0]

    rehearsal = rehearse(1)
    rehearsal.command("pause")
    rehearsal.go().run.now += 3600
    rehearsal.command("down", machine="reader2")
    assert first_line() == "the finish, if resumed at once, stayed at 09:06:40"
    rehearsal.run.now += 600
    rehearsal.command("resume")
    assert first_line() == "the finish moved 10m later, to 09:16:40"


def test_late_work_that_would_run_into_downtime_moves_the_finish_past_it():
    document = lab.plates(1, **{"x-downtime": [{"machine": "reader1", "start": 402, "end": 50000}]})
    rehearsal = Rehearsal(document, lab.environment(readers=["reader1"]), drift_seconds=1000)
    rehearsal.stretch[ADD] = 2.2
    said = rehearsal.go_until_running(INCUBATE, replanning=False).status()["finish"]["time"]
    assert said == 50070 and rehearsal.go().status()["finish"]["time"] >= said


def test_a_job_that_is_leaving_holds_up_no_finish():
    rehearsal = Rehearsal(lab.two_jobs()).go_until_running("a/Each.0.Wash")
    rehearsal.command("withdraw", job="a")
    assert rehearsal.propose(None)
    assert rehearsal.kinds("planned")[-1].data["effect"]["finish"]["after"] == rehearsal.status()["finish"]["time"] > 0


def test_a_job_for_a_finished_run_is_not_compared_with_its_last_finish():
    rehearsal = rehearse(1).go()
    rehearsal.run.now = 3600
    assert (
        preview(rehearsal, Submit(None, lab.workflow(), lab.interface(5), None))
        .lines[0]
        .startswith("the finish would be planned for")
    )


def test_routine_plans_do_not_push_an_outage_out_of_view():
    rehearsal = rehearse()
    rehearsal.command("down", machine="reader1")
    rehearsal.stretch = {f"job1/Each.{plate}.{step}": 1.9 for plate in range(3) for step in ("Wash", "Read")}
    changes = rehearsal.go().status()["changes"]
    assert sum(event.data.get("is_routine", False) for event in rehearsal.kinds("planned")) > 2
    assert [(one["is_routine"], one["reason"] == "reader1 is down") for one in changes] == [
        (True, False),
        (False, True),
    ]


def test_plates_that_are_held_up_and_freed_are_named():
    rehearsal = rehearse(1)
    rehearsal.failing.add(WASH)
    held_up = ["the finish was unknown, with work held up", "plates[0] cannot go on"]
    assert plain(rehearsal.go())["changes"][0]["effect"] == held_up
    rehearsal.command("retry", work=WASH)
    assert rehearsal.propose(None)
    assert plain(rehearsal)["changes"][0]["effect"][1:] == ["plates[0] can go on again"]


def test_a_run_done_by_hand_is_led_by_its_to_do_list_alone():
    rehearsal, done = rehearse(2), []
    while not rehearsal.state.finished:
        if asked := to_do(rehearsal):
            done.append(asked[0][1])
            assert rehearsal.command("done", work=done[-1]).ok
        else:
            assert rehearsal.step()
    assert {MOVE, ADD, READ} < set(done) and INCUBATE not in done


def test_a_driver_has_its_work_to_itself_for_a_moment():
    rehearsal = rehearse(1).go_until_running(MOVE).claim()
    assert to_do(rehearsal) == []
    rehearsal.go_until_running("job1/move-Each.0.Incubate-plate")
    assert to_do(rehearsal) == []
    rehearsal.run.now += 10
    (item,) = rehearsal.status()["to_do"]
    assert (item["kind"], item["detail"]) == (
        "confirm",
        "No driver has claimed it. See to the driver, or do it by hand.",
    )


def test_work_is_late_once_it_has_outlasted_its_overrun():
    rehearsal = rehearse(1).go_until_running(WASH).claim()
    rehearsal.run.now += 44
    assert to_do(rehearsal) == []
    rehearsal.run.now += 2
    assert to_do(rehearsal) == [("late", WASH)]


def test_a_driver_that_cannot_tell_how_work_has_ended_is_quoted():
    rehearsal = rehearse(1).go_until_running(WASH).claim()
    report_unknown(rehearsal.run, WASH, 1, "the power went off", "driver")
    assert plain(rehearsal)["to_do"][0]["text"] == "Nobody knows how Wash for plates[0] has ended: the power went off"


def test_the_plate_whose_limit_runs_out_comes_before_work_that_is_due_sooner():
    gap = {"from": "Each/0/Stop", "to": "Each/0/Read", "until": "end", "max": 200}
    rehearsal = rehearse(2, **{"x-gaps": [gap]}).go_until_running(READ)
    rehearsal.go(lambda: len(to_do(rehearsal)) > 1)
    first, second, *_ = plain(rehearsal)["to_do"]
    assert (first["work"], first["due"] > second["due"]) == (READ, True)
    assert first["runs_out"] == rehearsal.state.attempts["job1/Each.0.Stop"].end + 200
    assert first["limit"].startswith("its gap of 3m 20s at Read runs out at 08:")


def test_a_paused_run_asks_to_be_resumed_before_a_limit_runs_out():
    rehearsal = rehearse(1).go_until_running(INCUBATE)
    rehearsal.command("pause")
    item = plain(rehearsal.go(lambda: not rehearsal.state.running))["to_do"][0]
    assert item["kind"] == "paused"
    assert item["limit"] == "plates[0] may miss its longest wait of 1m 40s at Incubate, which runs out at 08:05:40"


def test_an_acknowledged_miss_makes_way_for_the_next():
    def misses():
        return [item["miss"] for item in rehearsal.status()["to_do"] if item["kind"] == "missed"]

    rehearsal = rehearse(1, **{"x-deadline": 1000}).go_until_running(INCUBATE)
    rehearsal.command("pause")
    rehearsal.go(lambda: rehearsal.kinds("limit_missed"))
    (first,) = misses()
    assert not rehearsal.command("acknowledge", misses=["job1/deadline-1000"]).ok
    assert rehearsal.command("acknowledge", misses=[first]).ok and misses() == []
    assert rehearsal.command("acknowledge", misses=[first]).message.startswith("acknowledge changed nothing")
    rehearsal.go().restart()
    assert misses() == ["job1/deadline-1000"]
    assert rehearsal.command("acknowledge").ok and rehearsal.command("resume").ok
    assert rehearsal.go().propose(Submit("b", lab.workflow(), lab.interface(5), None))  # which retires job1
    assert (misses(), len(rehearsal.status()["limits_missed"])) == ([], 2)


def test_a_foreseen_miss_is_still_a_miss_when_its_plate_gets_blocked():
    rehearsal = rehearse(1).go_until_running(INCUBATE)
    rehearsal.command("down", machine="washer", duration="1h")
    assert rehearsal.propose(None) and len(rehearsal.kinds("limit_missed")) == 1
    rehearsal.command("down", machine="washer")
    assert rehearsal.propose(None) and to_do(rehearsal)[0][0] == "at_risk"
    status = plain(rehearsal.go())
    assert status["limits_missed"] == ["plates[0] has run past its longest wait of 1m 40s at Incubate"]
    assert [item["kind"] for item in status["to_do"]] == ["missed", "down", "blocked"]


def test_a_preview_says_what_submitting_then_does():
    figures = re.compile(r"\d+|later|earlier").findall
    rehearsal = rehearse().go_until_running(ADD)
    seq, job = rehearsal.state.seq, Submit(None, lab.workflow(), lab.interface(5, 6), None, priority=1, due="+1m")
    name, lines = preview(rehearsal, job)
    assert (name, rehearsal.state.seq) == ("job2", seq)
    assert any(re.fullmatch(r"the end of job job1 would move .* later, to .*", line) for line in lines)
    assert lines[-1].startswith("job job2 will end")
    assert rehearsal.propose(job._replace(revision=rehearsal.state.revision))
    assert list(map(figures, rehearsal.status()["changes"][0]["effect"])) == list(map(figures, lines[:-1]))


def test_a_job_is_refused_if_the_run_has_changed_since_its_preview():
    rehearsal = rehearse()
    job = Submit(None, lab.workflow(), lab.interface(5), None, revision=rehearsal.state.revision)
    rehearsal.command("down", machine="reader1")
    assert not rehearsal.propose(job) and "changed since the preview" in rehearsal.reasons[0]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("interface:\n  inputs: {plates: 7}\n", "the document:2:"),
        ("a: [", "cannot read the document"),
        (__file__, "mapping"),
    ],
)
def test_a_file_that_is_sent_as_text_is_read_as_text(text, fault):
    name, lines = preview(rehearse(1), Submit(None, lab.workflow(), text, None))
    assert name is None and fault in lines[0]


def test_real_work_with_no_start_is_shown_and_steered_in_clock_times():
    rehearsal = Rehearsal(lab.plates(1), lab.environment(unit="minute"))
    rehearsal.run.now, rehearsal.run.wall = 2, 1_800_000_000 + 140  # so time 0 was at 08:00:20
    rehearsal.run.record(EventKind.SERVED, {"executor": "http", "simulated": False, "speed": 1})
    assert rehearsal.command("down", machine="washer", until="2027-01-15 09:00+00:00").ok
    assert machine(rehearsal, "washer")["until"] == 60
    rehearsal.run.record(EventKind.SERVED, {"executor": "http", "simulated": False, "speed": 2})
    assert rehearsal.status()["start"] is None


def history(rehearsal):
    wording = rehearsal.plain_wording()
    return [worded_event(event, rehearsal.state, wording) for event in rehearsal.events]


def test_plain_words_name_plates_barcodes_and_instruments():
    rehearsal = rehearse(1, **{"x-barcodes": {"plates": ["BC7"]}}).go_until_running(MOVE)
    status = plain(rehearsal)
    assert [one["text"] for one in (*status["running"], *status["next"][:3])] == [
        "move plates[0] (BC7) from hotel s0 to dispenser",
        "Add for plates[0] (BC7) on dispenser",
        "move plates[0] (BC7) from dispenser to incubator s0",
        "Incubate for plates[0] (BC7) on incubator s0",
    ]
    assert history(rehearsal)[-1]["text"] == "the move of plates[0] (BC7) to Add started"
    assert rehearsal.plain_wording().of("Each/3/Passage/Split.daughter of job job1") == "Split.daughter[3] (Passage)"
    untouched = "N/A in job1/x.csv on 2026-01-04 08:00: see http://pc/job1/Each.0.Add, or step 3"
    assert rehearsal.plain_wording().of(untouched) == untouched


def test_the_history_of_a_withdrawn_job_still_names_it():
    rehearsal = Rehearsal(lab.two_jobs()).go_until_running("b/Each.0.Incubate")
    rehearsal.command("withdraw", job="b")
    of_work = [event for event in history(rehearsal.go()) if event["data"].get("work", "lab/")[1] == "/"]
    assert "b" not in rehearsal.state.workflows and {event["data"]["work"][0] for event in of_work} == {"a", "b"}
    assert all(f"of job {event['data']['work'][0]}" in event["text"] for event in of_work)
    assert "Add for plates[0] of job b completed" in [event["text"] for event in of_work]


@pytest.mark.parametrize(
    ("make", "failing", "expected"),
    [
        (lambda: culture.Culture(days={1: 2}), "job1/Each.0.Days.0.Image", "Image (round 2) for plates[1] completed"),
        (
            lambda: Rehearsal(workcell.two_jobs(), workcell.environment(), workcell.workflow()),
            "lab/changeover-dispenser-1",
            "the changeover of dispenser failed",
        ),
    ],
)
def test_no_key_or_path_is_left_in_plain_words(make, failing, expected):
    def texts():
        status = plain(rehearsal)
        rows = (*status["to_do"], *status["running"], *status["next"], *status["changes"], status["finish"])
        yield from (str(row.get(name)) for row in rows for name in ("text", "detail", "title", "reason", "blocked"))

    rehearsal, seen = make(), set()
    rehearsal.failing.add(failing)
    for _ in range(2):
        while rehearsal.step():
            seen.update(texts())
        rehearsal.command("retry", work=failing)
    seen.update(event["text"] for event in history(rehearsal))
    assert rehearsal.state.finished and expected in seen
    assert [text for text in seen if re.search(r"\w/\w|[a-z]\.[a-z]", text)] == []
