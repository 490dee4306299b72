"""`x-hours`, from the environment to the plan."""

import random
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from ofplang.schedule.documents import clock_of
from tests.analysis.labs import changed, later, on, plates, problem_of, resting, said, with_keys

PLANNERS = ["greedy", "local", "cpsat", "mip"]
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
HOUR, DAY, WEEK = 60, 24 * 60, 7 * 24 * 60
OFFICE = ["Mon-Fri 08:00-17:00"]


def working(scenario, start, zone="Europe/Berlin", unit="minute", **hours):
    devices = [
        device | {"x-hours": hours[device["id"]]} if device["id"] in hours else device
        for device in scenario.environment["devices"]
    ]
    lab = scenario.environment | {"time": {"unit": unit}, "x-zone": zone, "devices": devices}
    return changed(replace(scenario, environment=lab), {"x-start": start} if start else {})


def starts(report):
    clock = clock_of(report.plan)
    return [clock.text(entry["start"]) for entry in report.plan["activities"] if entry["kind"] == "processing"]


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize(
    ("friday", "monday", "hours_later"),
    [("2027-01-08", "2027-01-11", 64), ("2027-03-26", "2027-03-29", 63), ("2027-10-29", "2027-11-01", 65)],
)
def test_work_waits_for_monday_morning_whatever_the_clocks_do(planner, friday, monday, hours_later):
    """Each move takes 2, and needs the bench too."""
    report = working(plates(1, {"pick": on("bench", 90)}), f"{friday} 16:00", bench=OFFICE).plan(planner)
    assert (starts(report), report.makespan) == ([f"{monday} 08:00"], hours_later * HOUR + 92)


def test_shifts_that_touch_are_one_also_over_midnight_and_the_end_of_the_week():
    hours = ["Sun 22:00-06:00", "Mon 06:00-09:00"]
    report = working(plates(1, {"pick": on("bench", "10h")}), "2027-01-05 08:00", "UTC", bench=hours).plan("cpsat")
    assert starts(report) == ["2027-01-10 22:02"]


def test_a_plate_may_rest_on_a_device_out_of_hours():
    scenario = working(plates(1, {"grow": resting("bench", "1d")}), "2027-01-04 08:00", bench=OFFICE)
    assert scenario.plan("cpsat").makespan == DAY + 4


def test_a_replan_keeps_the_hours_and_the_zone():
    scenario = later(working(plates(2, {"pick": on("bench", "8h")}), "2027-01-04 08:00", bench=OFFICE), 100)
    report = scenario.plan("cpsat")
    assert (starts(report), report.plan["x-zone"]) == (["2027-01-04 08:02", "2027-01-05 08:00"], "Europe/Berlin")


def test_after_a_year_a_machine_works_only_when_it_would_in_both_summer_and_winter():
    steps = {"store": resting("freezer", "546d"), "pick": on("bench", 30)}
    assert starts(working(plates(1, steps), "2027-01-04 06:00", bench=OFFICE).plan("greedy"))[1] == "2028-07-03 09:02"


def test_hours_that_leave_nothing_out_cost_nothing():
    scenario = working(plates(1, {"pick": on("bench", 9)}), "2027-01-04 08:00", bench=["Mon-Sun 00:00-24:00"])
    assert not any(machine.is_ever_down for machine in problem_of(scenario).machines)


@pytest.mark.parametrize("seed", range(25))
def test_a_machine_is_down_just_when_the_wall_clock_is_outside_its_hours(seed):
    """Half hours, so that shifts begin and end inside the hour that is skipped or repeated."""
    draw = random.Random(seed)
    zone = draw.choice(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kolkata"])
    start = datetime(2027, draw.choice([3, 10]), draw.randint(1, 20), draw.randint(5, 20), tzinfo=ZoneInfo(zone))
    edges = [0, 2, 4, 5, 6, 16, 35, 46, 47]
    shifts = [(draw.randrange(7), draw.randrange(7), *draw.sample(edges, 2)) for _ in range(draw.randint(1, 3))]
    hours = [f"{DAYS[a]}-{DAYS[b]} {c // 2}:{c % 2 * 3}0-{d // 2}:{d % 2 * 3}0" for a, b, c, d in shifts]
    halves = {
        ((first + day) * 48 + opens + half) % (7 * 48)
        for first, last, opens, closes in shifts
        for day in range((last - first) % 7 + 1)
        for half in range((closes - opens) % 48)
    }
    scenario = working(plates(1, {"pick": on("bench", 1)}), str(start), zone, bench=hours)
    (bench,) = [machine for machine in problem_of(scenario).machines if machine.name == "bench"]

    def is_open(time):
        wall = (start.astimezone(timezone.utc) + timedelta(minutes=time)).astimezone(start.tzinfo)
        return wall.weekday() * 48 + wall.hour * 2 + wall.minute // 30 in halves

    def down(since, until):
        spans = [*bench.busy, *(span for repeat in bench.repeats for span in repeat.spans_between(since, until))]
        return {time for a, b in spans for time in range(max(a, since), min(b, until), 30)}

    for since, is_exact in (0, True), (50 * WEEK, False), (104 * WEEK, False):
        closed = {time for time in range(since, since + 7 * WEEK, 30) if not is_open(time)}
        found = down(since, since + 7 * WEEK)
        assert found == closed if is_exact else found >= closed


def test_hours_need_a_start():
    report = working(plates(1, {"pick": on("bench", 9)}), None, bench=OFFICE).plan("greedy")
    (found,) = [found for found in report.diagnostics if found.is_error]
    assert (found.code, found.path) == ("start_not_stated", "devices[0].x-hours")


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin"])
@pytest.mark.parametrize("planner", ["greedy", "cpsat"])
def test_a_step_that_fits_no_shift_is_named(planner, zone):
    report = working(plates(2, {"pick": on("bench", 541)}), "2027-01-04 08:00", zone, bench=OFFICE).plan(planner)
    (found,) = [found for found in report.diagnostics if found.is_error]
    assert found.path == "devices[0].x-hours"
    assert "bench is needed for 541 by Each/0/Pick and Each/1/Pick, but its working hours never" in found.message


def test_a_shift_within_one_time_unit_is_none():
    scenario = working(plates(1, {"pick": on("bench", 1)}), "2027-01-04 08:00", "UTC", "day", bench=OFFICE)
    assert "never go on for more than 0" in said(scenario.plan("greedy").diagnostics)[0]


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin"])
@pytest.mark.parametrize("planner", ["greedy", "cpsat"])
def test_a_gap_that_the_hours_break_names_them(planner, zone):
    steps = plates(1, {"seed": on("bench", 10), "grow": resting("oven", "12h"), "pick": on("bench", 10)})
    gap = {"x-gaps": [{"from": "Each/*/Seed", "to": "Each/*/Pick", "max": "13h"}]}
    report = working(changed(steps, gap), "2027-01-04 08:00", zone, bench=OFFICE).plan(planner)
    assert said(report.diagnostics)[0].endswith("while bench has its working hours")


def test_machines_that_never_work_together_are_named():
    scenario = plates(1, {"pick": on("bench", 10)})
    hours = {"bench": OFFICE, "hotel": ["Sat 08:00-17:00"]}
    (found,) = [one for one in working(scenario, "2027-01-04 08:00", **hours).plan("cpsat").diagnostics if one.is_error]
    assert found.message == "no plan exists while bench has its working hours and hotel has its working hours"
    assert found.path == "devices[0].x-hours"


def test_a_changeover_that_fits_no_shift_is_named():
    scenario = with_keys(
        plates(1, {"melt": on("block", 5) | {"x-state": "hot"}}), block={"x-changeovers": [{"duration": "10h"}]}
    )
    (message,) = said(working(scenario, "2027-01-04 08:00", block=OFFICE).plan("greedy").diagnostics)
    assert message.startswith("infeasible: block must change over for 600 or more before Each/0/Melt, but its working")
