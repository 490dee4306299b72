"""Working hours, due times, gap edges and spreads."""

import subprocess
import sys

import pytest

from tests.verifier.plans import Run, interface, machine, move, one_plate, step, two_jobs, work


def with_hours(start, *hours, delay=0):
    """The reader is in use from 12 to 21 minutes after `start`, and the delay."""
    run = one_plate()
    run.environment |= {"time": {"unit": "minute"}, "x-zone": "Europe/Berlin"}
    machine(run, "reader")["x-hours"] = list(hours)
    run.state("x-start", start)
    run.delay(delay, *run.activities)
    return run


@pytest.mark.parametrize(
    ("start", "hours", "is_kept"),
    [
        ("2027-01-04 07:48", ["Mon-Fri 08:00-17:00"], True),
        ("2027-01-04 07:47", ["Mon-Fri 08:00-17:00"], False),
        ("2027-01-08 16:39", ["Mon-Fri 08:00-17:00"], True),
        ("2027-01-08 16:40", ["Mon-Fri 08:00-17:00"], False),
        ("2027-01-09 12:00", ["Mon-Fri 08:00-17:00"], False),
        ("2027-01-10 12:00", ["Sat-Mon 08:00-17:00"], True),
        ("2027-01-05 05:00", ["Mon 22:00-06:00"], True),
        ("2027-01-04 05:00", ["Mon 22:00-06:00"], False),
        ("2027-01-04 23:45", ["Mon 08:00-24:00", "Tue 00:00-08:00"], True),
        ("2027-03-28 01:48", ["Sun 02:30-04:00"], True),
        ("2027-10-31 02:00+01:00", ["Sun 01:00-02:30"], True),
        ("2027-10-31 02:00+01:00", ["Sun 02:30-04:00"], False),
        ("2027-10-31 02:10+02:00", ["Sat-Sun 02:20-02:10"], True),
        ("2027-01-04 11:45", ["Mon 08:00-12:00", "Mon 12:01-17:00"], False),
    ],
)
def test_work_keeps_within_working_hours(start, hours, is_kept):
    assert with_hours(start, *hours).broken() == (set() if is_kept else {"working_hours"})


@pytest.mark.parametrize(("start", "hours"), [("2027-10-30 08:00", 25), ("2027-03-27 08:00", 23)])
def test_working_hours_follow_a_change_of_the_clocks(start, hours):
    assert with_hours(start, "Mon-Sun 08:00-17:00", delay=hours * 60 - 12).broken() == set()
    assert with_hours(start, "Mon-Sun 08:00-17:00", delay=hours * 60 - 13).broken() == {"working_hours"}


def test_work_beyond_the_calendar_is_outside_working_hours():
    assert with_hours("2027-01-04 08:00", "Mon-Sun 08:00-17:00", delay=10**12).broken() == {"working_hours"}


def test_a_plan_records_its_zone():
    run = with_hours("2027-01-04 08:00", "Mon-Fri 08:00-17:00")
    run.sign()
    assert run.broken() == {"echo"}
    run.plan["x-zone"] = "Europe/Berlin"
    assert run.broken() == set()


def test_time_zones_are_not_imported_until_they_are_needed():
    check = "import sys, ofp_verifier; sys.exit('zoneinfo' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


LATE = {"job": "b", "due": 20, "end": 28, "by": 8}


@pytest.mark.parametrize(
    ("listed", "broken"),
    [
        ([LATE], set()),
        ([], {"late"}),
        ([LATE | {"by": 7}], {"late"}),
        ([LATE, {"job": "a", "due": 14, "end": 14, "by": 0}], {"late"}),
        ([LATE, LATE | {"job": "c"}], {"late"}),
    ],
)
def test_a_job_may_be_late_if_the_plan_says_by_how_much(listed, broken):
    run = two_jobs()
    run.set_terms("a", **{"x-due": 14})
    run.set_terms("b", **{"x-due": 20})
    assert run.broken() == set(), "another tool knows of no due times"
    run.sign()
    run.plan["meta"] = {"late": listed}
    assert run.broken() == broken


def test_an_urgent_job_may_break_a_promise_and_the_plan_repeats_its_priority():
    run = two_jobs()
    run.sign()
    run.set_terms("a", **{"x-priority": 1})
    run.document["jobs"][1]["bound"] = 14
    assert run.broken() == set()
    del run.plan["jobs"][0]["x-priority"]
    assert run.broken() == {"echo"}


@pytest.mark.parametrize(
    ("ends", "length"),
    [
        ({"from": "Heat", "since": "start"}, 12),
        ({"from": "Heat", "until": "end"}, 7),
        ({"from": "Heat", "since": "start", "until": "end"}, 17),
        ({}, 14),
        ({"until": "end"}, 19),
    ],
)
def test_a_gap_counts_between_its_edges_or_from_zero(ends, length):
    run = one_plate()
    for limits, broken in [
        ({"min": length, "max": length}, set()),
        ({"min": length + 1}, {"gap"}),
        ({"max": length - 1}, {"gap"}),
    ]:
        run.state("x-gaps", [{"to": "Read", **ends, **limits}])
        assert run.broken() == broken


def two_plates(gap):
    """The plates are heated from 2 and from 4, for 10, and each is followed by a thought: at 12 and at 20."""
    names = [(f"Each/{plate}/Heat", f"Each/{plate}/Think") for plate in range(2)]
    activities = {}
    for plate, ((heat, think), bay, spot) in enumerate(
        zip(names, ("left", "right"), ("rack.a", "rack.b"), strict=True)
    ):
        start = 2 + 2 * plate
        activities[f"fetch{plate}"] = move(plate, heat, spot, f"oven.{bay}", start - 2, start)
        activities[f"heat{plate}"] = step(heat, start, start + 10, bay)
        activities[f"store{plate}"] = move(heat, plate, f"oven.{bay}", spot, start + 10, start + 12)
        activities[f"think{plate}"] = step(think, 12 + 8 * plate, 13 + 8 * plate)
    terms = {"interface": interface(["rack.a", "rack.b"]), "x-gaps": [gap]}
    return Run({None: work(*(heat for heat, _ in names), data=names)}, terms, **activities)


@pytest.mark.parametrize(("ends", "actual"), [({"from": "Each/*/Heat"}, 6), ({}, 8)])
def test_the_pairs_of_a_gap_differ_by_at_most_its_spread(ends, actual):
    gap = {"to": "Each/*/Think", **ends}
    assert two_plates(gap | {"spread": actual}).broken() == set()
    run = two_plates(gap | {"spread": actual - 1})
    run.plan["meta"] = {"limits_missed": [{"kind": "spread", "limit": actual - 1, "actual": actual}]}
    assert run.broken() == {"spread"}
    run.report(2, completed="fetch0")
    assert run.broken() == set()
    del run.plan["meta"]
    assert run.broken() == {"spread"}


def test_a_spread_does_not_compare_jobs():
    run = two_jobs()
    run.state("x-gaps", [{"to": "Heat", "spread": 0}])
    assert run.broken() == set()
