"""Charts and reports of a plan with an `x-start`, and charts of a part of a plan."""

import pytest

from ofplang.schedule.cli import main
from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import dump
from ofplang.schedule.views import render_report, render_svg, summarize
from ofplang.schedule.views.chart.layout import lay_out
from ofplang.schedule.views.timeline import read_timeline
from tests.views.plans import plan, step, workcell
from tests.views.test_chart import bars, chart, texts
from tests.views.test_report import timetable


def starting(start, *activities, zone="Europe/Berlin", unit="minute", **extra):
    return plan(*activities, unit=unit, x_start=start, x_zone=zone, **extra)


def marks(document, step):
    return [(mark.time, mark.label) for mark in chart(document).axis.marks(step)]


def test_an_hour_comes_twice_when_the_clocks_go_back():
    document = starting("2027-10-30 23:30", step("A", 0, 180), step("B", 240, 270))
    assert marks(document, 60) == [(30, "Sun 31 Oct"), (90, "01:00"), (150, "02:00"), (210, "02:00"), (270, "03:00")]
    assert [(flag.time, flag.label) for flag in chart(document).flags] == [(210, "clocks go back 1h")]
    svg = render_svg(document)
    assert "Sat 30 Oct 23:30 to Sun 31 Oct 02:30 CEST (3h)" in svg
    assert "Sun 31 Oct 02:30 CET to 03:00 (30m)" in svg
    assert [(row["starts_at"], row["ends_at"]) for row in timetable(document)] == [
        ("2027-10-30 23:30", "2027-10-31 02:30+02:00"),
        ("2027-10-31 02:30+01:00", "2027-10-31 03:00"),
    ]


def test_a_day_is_short_when_the_clocks_go_forward():
    hours = {"hours": {"tech": ["Mon-Sun 08:00-17:00"]}}
    document = starting("2027-03-27 08:00", step("A", 0, 2400), meta=hours)
    assert marks(document, 1440) == [(960, "Sun 28 Mar"), (2340, "Mon 29 Mar")]
    assert bars(document, "device", "tech") == [(540, 1380, "closed"), (1920, 2400, "closed")]


def test_marks_fall_on_round_clock_times_even_between_two_ticks():
    document = starting("2027-01-04 22:30", step("A", 0, 3), unit="hour", zone="Asia/Kolkata")
    assert marks(document, 1) == [(0.5, "23:00"), (1.5, "Tue 5 Jan"), (2.5, "01:00")]


def test_a_time_beyond_the_calendar_is_counted_from_the_start():
    document = starting("2027-01-04 08:00", step("A", 0, 6 * 10**11), meta={"hours": {"a": ["Mon 08:00-09:00"]}})
    assert "Mon 4 Jan 2027 08:00 to 10000000000h" in render_report(document)
    assert {"0", "works Mon 08:00-09:00"} <= set(texts(render_svg(document)))


def test_short_forms_are_read():
    summary = summarize(workcell(now="2h", jobs=[{"id": "urgent", "x-due": "2027-01-04 12:10"}, {"id": "bulk"}]))
    assert (summary["start"], summary["zone"]) == ("2027-01-04 08:00", "Europe/Berlin")
    assert (summary["now"], summary["jobs"][0]["due"]) == (120, 250)


def test_a_short_form_needs_a_unit_but_not_well_formed_names():
    assert summarize(plan(step("not a name", 0, 1), now="2h"))["now"] == 7200
    with pytest.raises(Refused, match="time_unit_not_stated"):
        summarize({"now": "2h", "activities": []})


def test_a_part_of_a_plan_has_only_the_rows_that_are_used_in_it():
    lines = lay_out(read_timeline(workcell()), ["device"], 300, 400).views["device"].lines
    assert [line.title for line in lines] == ["Instruments", "reader", "Parking", "hotel"]


@pytest.mark.parametrize("times", [("300", "400"), ("5h", "6h40m"), ("2027-01-04 13:00", "2027-01-04 14:40")])
def test_a_part_is_named_as_a_document_names_times(tmp_path, capsys, times):
    (tmp_path / "plan.yaml").write_text(dump(workcell(), "yaml"))
    assert main(["visualize", str(tmp_path / "plan.yaml"), "--from", times[0], "--to", times[1]]) == 0
    svg = capsys.readouterr().out
    assert svg == render_svg(workcell(), start=300, end=400)
    assert {"13:00", "14:40", "← urgent due Mon 4 Jan 12:00, 30m late"} <= set(texts(svg))


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"start": "noon"}, "expected a duration"),
        ({"start": "2027-01-03 08:00"}, "before x-start"),
        ({"start": "3d"}, "would start at Thu 7 Jan 08:00 and end at Tue 5 Jan 09:00"),
    ],
)
def test_a_part_that_makes_no_sense_is_refused(part, message):
    with pytest.raises(UsageError, match=message):
        render_svg(workcell(), **part)
