"""What the chart and the report say of a run that is late, held up or partly withdrawn."""

import pytest

from ofplang.schedule.documents import Downtime
from ofplang.schedule.live.replanning.exporting import recent_record
from ofplang.schedule.views import VIEWS, chart_data, render_report, render_svg, summarize
from ofplang.schedule.views.downtime import falls_in
from tests.live import lab
from tests.live.culture import Culture
from tests.live.rehearsal import Rehearsal
from tests.views.plans import assay, move, one_plate, plan, step
from tests.views.test_chart import bars, chart, rows
from tests.views.test_gaps import OURS, missed

DONE, RUNNING, FAILED = ({"status": status} for status in ("completed", "running", "failed"))
BLOCKED = {"status": "cancelled", "x-blocked": True, "start": 700, "end": 700}


def status(*marks, now, heat=None, **extra):
    """The first of one plate's five activities get the marks, and the last mark goes on to the end."""
    marks = [*marks, *marks[-1:] * 5]
    entries = [entry | mark for entry, mark in zip(one_plate(**heat or {}), marks, strict=False) if mark is not None]
    return plan(*entries, now=now, **{"meta": OURS} | extra)


def on_the_dashboard(rehearsal):
    return recent_record(rehearsal.state, rehearsal.run.plan, int(rehearsal.run.now), rehearsal.archive)


@pytest.mark.parametrize("rest", [{}, None, BLOCKED], ids=["pending", "unlisted", "blocked"])
def test_limits_run_out_whatever_the_status_says_of_the_later_work(rest):
    """The plate was heated until 630, and is still in the oven at 2000."""
    limits = {"x_gaps": [{"from": "Heat", "to": "Read", "max": 400}], "x_deadline": 1500, "x_keep_going": True}
    document = status(DONE, DONE, rest, now=2000, heat={"x_max_wait": 500}, **limits)
    to_read, to_finish = (10, 70) if rest == {} else (0, 0)
    assert sorted(missed(document)) == [
        ("deadline", None, 1500, 2000 + to_finish),
        ("gap", "Read", 400, 1370 + to_read),
        ("max_wait", "Heat", 500, 20 + 1370),
    ]
    assert "within limits" not in render_svg(document)
    assert "the run cannot finish before 3" in render_report(document)
    assert (630, 2000, "long_wait_after") in bars(document, "device", "oven")


@pytest.mark.parametrize(
    ("gap", "actual"),
    [({"from": "Heat", "since": "start", "max": 500}, 570), ({"max": 500}, 600)],
    ids=["from a running step", "from time 0"],
)
def test_a_gap_can_run_out_before_any_step_has_ended(gap, actual):
    assert missed(status(DONE, RUNNING, None, now=600, x_gaps=[{"to": "Read"} | gap])) == [("gap", "Read", 500, actual)]


def test_a_spread_grows_with_a_plate_that_has_not_come():
    """The first plate was read 80 after its rest. The second has rested since 2560."""
    history = [entry | DONE for entry in assay(2)["activities"] if entry["end"] <= 2560]
    gaps = [{"from": "Each/*/Rest", "to": "Each/*/Read", "spread": 100}]
    assert missed(plan(*history, now=3000, x_gaps=gaps)) == [("spread", "Each/*/Read", 100, 360)]


def test_history_can_break_a_minimum_but_work_to_come_waits_for_it():
    gaps = [{"from": "Heat", "to": "Read", "min": 400}]
    assert missed(status(DONE, now=1000, x_gaps=gaps)) == [("gap", "Read", 400, 310)]
    assert missed(status(DONE, DONE, {}, now=700, x_gaps=gaps)) == []
    assert missed(status(DONE, DONE, {}, now=700, x_gaps=gaps, outcome="feasible")) == [("gap", "Read", 400, 310)]


def test_a_miss_is_as_large_as_it_has_become_and_is_no_longer_a_risk():
    limit = {"kind": "max_wait", "object": "sample", "node": ["Heat"], "limit": 60}
    meta = {"limits_missed": [limit | {"actual": 61}], "limits_at_risk": [limit | {"runs_out": 670}]}
    document = status(DONE, DONE, BLOCKED, now=900, heat={"x_max_wait": 60}, meta=meta, x_keep_going=True)
    assert (missed(document), summarize(document)["limits_at_risk"]) == ([("max_wait", "Heat", 60, 290)], [])


@pytest.mark.parametrize(
    ("limit", "is_listed", "is_missed"), [(318, False, False), (318, True, True), (317, False, True)]
)
def test_rounding_alone_misses_no_limit_on_a_live_chart(limit, is_listed, is_missed):
    listed = [{"kind": "max_wait", "object": "sample", "node": ["Heat"], "limit": limit, "actual": 320}] * is_listed
    meta = {"times_rounded": True, "limits_missed": listed}
    document = status(DONE, now=1000, heat={"x_max_wait": limit}, meta=meta)
    assert (bool(missed(document)), "wait over its limit" in render_svg(document)) == (is_missed, is_missed)


@pytest.mark.parametrize(
    ("marks", "more", "cause"),
    [
        ((DONE, FAILED, BLOCKED), {}, "Heat has failed"),
        ((DONE, FAILED, {"status": "cancelled"}), {"x_keep_going": False}, "Heat has failed"),
        ((DONE, RUNNING | {"x-overdue": True}, BLOCKED), {}, "Heat is overdue"),
        ((DONE, DONE, BLOCKED | {"x-cause": "reader is down"}), {}, "reader is down"),
        ((DONE, DONE, DONE, {"status": "cancelled"}), {}, "Read is cancelled"),
        ((DONE, DONE, None), {}, "the status does not list all the work"),
        ((DONE, RUNNING, {}), {}, "Heat has not ended on time"),
        ((DONE, {}), {}, "Heat has not started on time"),
        ((DONE, DONE, {}), {"x_downtime": [{"machine": "reader", "start": 950}]}, "reader is down when Read needs it"),
        ((DONE,), {"interface": {"inputs": {"sample": "hotel.s1", "more": ["hotel.s2"]}}}, "the status does not list"),
    ],
)
def test_no_end_is_stated_for_a_run_that_is_held_up(marks, more, cause):
    document = status(*marks, now=700, **{"x_keep_going": True, "x_start": "2027-01-04 08:00", "x_zone": "UTC"} | more)
    summary, screen, headline = summarize(document), render_report(document), chart(document).summary
    assert (summary["finish"], summary["jobs"][0]["finish"]) == (None, None)
    assert summary["held_up_by"][0].startswith(cause)
    assert screen.startswith(f"Finish      not known, as {cause}") and f"finish not known, as {cause}" in headline
    assert "from Mon 4 Jan 2027 08:00 (UTC)" in screen and "makespan" not in (screen + headline).lower()


def test_a_run_that_keeps_its_times_has_an_end_and_so_has_one_whose_plate_was_removed():
    assert summarize(status(DONE, RUNNING, {}, now=600))["finish"] == 1000
    removed = {"x_keep_going": True, "x_removed": [{"object": "sample"}]}
    assert summarize(status(DONE, FAILED, BLOCKED, now=700, **removed))["finish"] == 630


def test_a_failure_leaves_the_other_jobs_with_no_finish_until_there_is_a_new_plan():
    rehearsal = Rehearsal(lab.two_jobs())
    rehearsal.failing.add("a/Each.0.Wash")
    jobs = summarize(on_the_dashboard(rehearsal.go(lambda: rehearsal.state.failures)))["jobs"]
    assert [(job["finish"], job["held_up_by"]) for job in jobs] == [
        (None, "Each/0/Wash of job a has failed"),
        (None, "the plan is older than the trouble with Each/0/Wash of job a"),
    ]


def test_downtime_that_repeats_is_met_just_when_its_spans_are():
    down = Downtime("arm", 5, 8, 10, ())
    for start in range(40):
        for end in range(start, 40):
            assert falls_in(down, start, end) == any(time % 10 in (5, 6, 7) for time in range(start, end))


def test_work_that_is_late_to_start_is_drawn_so():
    assert (940, 990, "behind") in bars(status(DONE, DONE, {}, now=2000), "device", "reader")


def test_overdue_work_is_drawn_up_to_now_and_not_to_a_guessed_end():
    document = status(DONE, RUNNING | {"x-overdue": True, "end": 990}, BLOCKED, now=700)
    assert (30, 700, "running") in bars(document, "device", "oven")


def test_the_chart_of_a_live_run_has_the_decisions_that_are_still_to_come():
    run = Culture(1)
    ahead = [[one["node"] for one in summarize(on_the_dashboard(run))["decisions"]]]
    run.go(lambda: "job1/Each.0.Days.0.Image" in run.completed())
    ahead.append([one["node"] for one in summarize(on_the_dashboard(run))["decisions"]])
    assert ahead == [["Each/0/Days", "Each/0/Passage"], ["Each/0/Passage"]]


def test_a_device_is_not_idle_while_plates_rest_in_it():
    """The oven works for 620 of the first 630, and has the plate from then until 6300."""
    document = status(DONE, DONE, None, now=6300, heat={"device_access": False})
    (oven,) = (machine for machine in summarize(document)["machines"] if machine["id"] == "oven")
    assert (oven["busy"], oven["holding"]) == (10, 6300)
    late = plan(*one_plate()[2:], step("Heat", 0, 10, "oven.rack"))
    assert [row.note for row in rows(late, "device") if row.title == "oven"] == ["2% · 94%"]


def test_a_plate_that_is_loaded_or_delivered_in_an_instrument_shows_there():
    document = plan(
        step("Warm", 0, 10, "oven.rack"),
        move("tube", "Read.plate", 500, 510, "oven.shelf", "reader.stage"),
        step("Read", 510, 600, "reader.stage"),
        move("Read.plate", "tube", 600, 610, "reader.stage", "oven.shelf"),
        step("Fit", 600, 900),
    )
    (shelf,) = (row for row in rows(document, "device") if row.label == "shelf")
    assert [placed.bar[:2] for placed in shelf.bars if placed.bar.look == "stored"] == [(0, 500), (610, 900)]


def test_a_wait_before_a_step_is_told_from_one_after_it_alike_in_the_chart_and_the_report():
    document = plan(*one_plate())
    (wait,) = summarize(document)["waits"]
    for view in VIEWS:
        drawn = (placed.bar for row in rows(document, view) for placed in row.bars)
        lengths = {bar.look: bar.end - bar.start for bar in drawn if "wait" in bar.look}
        assert lengths == {"wait_before": wait["before"], "wait_after": wait["after"]}
    assert (wait["before"], wait["after"], wait["waited"]) == (20, 300, 320)


@pytest.mark.parametrize("gone", ["a", "b"])
def test_a_withdrawn_job_keeps_its_name_and_its_colour(gone):
    rehearsal = Rehearsal(lab.two_jobs())
    before = chart(on_the_dashboard(rehearsal.go(lambda: rehearsal.run.now > 150)))
    rehearsal.command("withdraw", job=gone)
    document = on_the_dashboard(rehearsal.go(lambda: rehearsal.run.now > 400))
    after = chart(document)
    colours = {swatch.name.replace(gone, f"{gone} (withdrawn)"): swatch.colour for swatch in before.legend}
    assert {swatch.name: swatch.colour for swatch in after.legend} == colours
    for bar in (placed.bar for row in rows(document, "device") for placed in row.bars if placed.bar.plates):
        assert bar.plates[0].title in bar.tip
        assert all(f"{bar.plates[0].job}:" in label for label in bar.labels if bar.is_step)
    assert {hold.plate.job for hold in after.timeline.holds} == {gone}
    data = chart_data(document)
    titles = {"a/plates[0]": "a: plates[0]", "a/plates[1]": "a: plates[1]", "b/plates[0]": "b: plates[0]"}
    assert dict(zip(data["plate_ids"], data["plates"], strict=True)) == titles
    assert {row.title for row in rows(document, "lane")} >= set(titles.values())


def test_the_plates_of_an_unnamed_job_have_the_ids_that_commands_take():
    rehearsal = Rehearsal()
    assert chart_data(on_the_dashboard(rehearsal))["plate_ids"] == [
        one["plate"] for one in rehearsal.status()["plates"]
    ]
