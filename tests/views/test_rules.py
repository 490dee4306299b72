"""The rules of a workcell in charts and reports: setups, batches, parking, hours and due times."""

import pytest

from ofplang.schedule.views import VIEWS, render_html, render_report, render_svg, summarize
from tests.views.plans import workcell
from tests.views.test_chart import bars, chart, rows, texts
from tests.views.test_report import timetable


def tips(document, view, look):
    return [placed.bar.tip for row in rows(document, view) for placed in row.bars if placed.bar.look == look]


def test_the_screen_of_a_workcell():
    """The reader is held for 770 of reading, 360 of changeovers and 40 of moves, out of 1200."""
    assert render_report(workcell()) == EXPECTED


EXPECTED = """\
Makespan    20h
Dates       Mon 4 Jan 2027 08:00 to Tue 5 Jan 04:00 (Europe/Berlin)
Work        2 plates, 4 steps, 7 moves, 2 changeovers
Bottleneck  reader, in use 98% of the time
Late        urgent (30m late)
Parked      bulk: rack on hotel.s2 for 7h 40m

Jobs
  urgent (priority 1)  finishes at Mon 4 Jan 12:30  due Mon 4 Jan 12:00, 30m LATE
  bulk                 finishes at Tue 5 Jan 04:00  due Tue 5 Jan 09:00, 5h to spare

Machine use
  reader      ####################   98%  with 6h of changeovers
  centrifuge  ##..................    8%  with 1 batch
  arm         #...................    7%  with 10m of empty travel
  inbox       #...................    3%  holds plates 81% of the time
  hotel       ....................    2%  holds plates 40% of the time
  tech        ....................    1%

Longest waits on instruments
  20m  urgent: tube  on centrifuge.b1  before Spin
  10m  bulk: rack    on centrifuge.b2  after Spin

Limits
  tech  works Mon-Fri 08:00-17:00
"""


@pytest.mark.parametrize("view", VIEWS)
def test_every_rule_shows_in_every_view(view):
    assert tips(workcell(), view, "changeover") == [
        "changeover of reader\nfrom an unknown state to blue\nMon 4 Jan 08:20 to 09:20 (1h)",
        "changeover of reader\nfrom blue to red\nMon 4 Jan 12:30 to 17:30 (5h)",
    ]
    assert tips(workcell(), view, "travel") == [
        "empty travel of arm\nfrom centrifuge to inbox\nMon 4 Jan 08:10 to 08:20 (10m)"
    ]
    assert tips(workcell(), view, "parked") == ["parked on hotel.s2\nbulk: rack\nMon 4 Jan 09:50 to 17:30 (7h 40m)"]
    assert bars(workcell(), view, "tech")[-1] == (540, 1440, "closed")
    words = {"urgent (priority 1)", "urgent due Mon 4 Jan 12:00, 30m late", "1 job late"}
    words |= {"bulk due Tue 5 Jan 09:00, 5h to spare", "Deadlines and due times"}
    assert words <= set(texts(render_svg(workcell(), view=view)))


def test_a_batch_is_one_run_that_names_its_plates():
    run = "spin · a batch of 2\nurgent: tube and bulk: rack\nMon 4 Jan 08:30 to 09:30 (1h)"
    batches, *_ = rows(workcell(), "device")
    assert (batches.title, batches.label) == ("centrifuge", "batches")
    assert [(placed.bar.labels[0], placed.bar.tip[: len(run)]) for placed in batches.bars] == [
        ("urgent + bulk · spin", run)
    ]
    assert bars(workcell(), "device", "tech")[:-1] == [(30, 40, "pending")]
    assert "in a batch with bulk: rack" in tips(workcell(), "lane", "pending")[0]
    alike = workcell(jobs=[{"id": job, "fingerprint": "same"} for job in ("urgent", "bulk")])
    assert [(row.title, row.note) for row in rows(alike, "workflow")[:2]] == [("Spin", "1"), ("Read", "2")]


def test_use_counts_setups_and_counts_a_batch_once():
    busy = {machine["id"]: (machine["role"], machine["busy"]) for machine in summarize(workcell())["machines"]}
    assert (busy["centrifuge"], busy["arm"], busy["tech"]) == (("device", 100), ("arm", 80), ("replenisher", 10))


def test_a_parked_plate_does_not_wait_on_an_instrument_but_one_at_another_relay_does():
    document = workcell()
    summary = summarize(document)
    assert summary["parked"] == [{"job": "bulk", "plate": "rack", "spot": "hotel.s2", "start": 110, "end": 570}]
    assert [wait["waited"] for wait in summary["waits"]] == [20, 10]
    assert "Parking" in texts(render_svg(document))
    for entry in document["activities"]:
        entry.pop("x-parked", None)
    assert [wait["waited"] for wait in summarize(document)["waits"]] == [460, 20, 10]


def test_the_timetable_lists_setups_batches_and_parking_in_clock_time():
    table = timetable(workcell())
    setups = [[row[key] for key in ("kind", "machine", "from", "to", "starts_at")] for row in table if not row["job"]]
    assert setups == [
        ["travel", "arm", "centrifuge", "inbox", "2027-01-04 08:10"],
        ["changeover", "reader", "", "blue", "2027-01-04 08:20"],
        ["changeover", "reader", "blue", "red", "2027-01-04 12:30"],
    ]
    assert [row["plate"] for row in table if row["batch"] == "1"] == ["tube", "rack"]
    assert [row["to"] for row in table if row["parked"]] == ["hotel.s2"]


def test_a_failed_changeover_is_a_failure_of_no_job():
    failed = {"kind": "changeover", "machine": "reader", "to": "red", "start": 0, "end": 5, "status": "failed"}
    document = workcell(x_setups=[failed], now=5)
    assert "at Mon 4 Jan 08:05  changeover of reader from an unknown state to red" in render_report(document)
    assert [job["state"] for job in summarize(document)["jobs"]] == ["planned", "planned"]
    assert (0, 5, "failed") in bars(document, "device", "reader")


@pytest.mark.parametrize(("now", "late_by"), [(240, 0), (250, 10)])
def test_a_job_with_no_finish_is_late_once_its_due_time_has_passed(now, late_by):
    document = workcell(now=now)
    document["activities"] = [entry | {"status": "completed"} for entry in document["activities"] if entry["end"] < 99]
    assert [job["late_by"] for job in summarize(document)["jobs"]] == [late_by, 0]
    assert ("urgent (at least 10m late)" in render_report(document)) == bool(late_by)


def test_a_late_job_misses_no_limit():
    assert (summarize(workcell())["limits_missed"], chart(workcell()).alert) == ([], "1 job late")


@pytest.mark.parametrize("hours", [{"tech": ["whenever"]}, {"tech": []}, {"tech": 8}, ["tech"]])
def test_hours_of_another_shape_are_passed_over(hours):
    assert tips(workcell(meta={"hours": hours}), "device", "closed") == []


def test_markup_in_a_plates_name_stays_text_in_its_batch():
    document = workcell()
    for entry in document["activities"]:
        entry |= {"x-object": "</script><b>"} if entry["kind"] == "transport" else {}
    assert "<b>" not in render_svg(document) + render_html(document)
    assert "bulk: </script><b>" in tips(document, "device", "pending")[0]
