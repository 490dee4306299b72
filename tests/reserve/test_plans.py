"""`x-overrun`, from the file to the plan and its report."""

from pathlib import Path

import pytest

from ofplang.schedule import schedule, validate_environment, verify
from ofplang.schedule.documents import load, read_environment
from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.views import render_report
from tests.live import lab

LYSIS = Path(__file__).parents[2] / "examples" / "lysis"


def lysis(overrun="10%", planner="greedy", **gap):
    environment, document = load(LYSIS / "env.yaml").data, load(LYSIS / "document.yaml").data
    environment |= {} if overrun is None else {"x-overrun": overrun}
    document["x-gaps"][0] |= gap
    report = schedule(
        LYSIS / "workflow.yaml", environment, document_path=document, planner=planner, max_time_seconds=20
    )
    assert verify(report.plan, LYSIS / "workflow.yaml", environment, document_path=document).ok
    return report


def codes(report):
    return {found.code for found in report.diagnostics} - {"plan_constructed"}


@pytest.mark.parametrize("planner", ["greedy", "cpsat", "mip"])
def test_the_lysis_assay_is_protected_for_under_two_percent(planner):
    report = lysis(planner=planner)
    assert (codes(report), report.outcome) == (set(), "feasible")
    assert report.plan["meta"]["bound"] == lysis(None).makespan < report.makespan < 1.02 * lysis(None).makespan


def test_no_overrun_is_no_reserve():
    assert lysis(0).plan["activities"] == lysis("0%").plan["activities"] == lysis(None).plan["activities"]


@pytest.mark.parametrize(
    ("overrun", "takes", "words"),
    [("10%", {"share": 0.71, "percent": 7.1}, "an overrun of 7.1%"), ("3s", {"share": 0.5}, "50% of each overrun")],
)
def test_a_limit_that_is_too_tight_is_named_with_what_it_can_take(overrun, takes, words):
    """A rest of 540 and two moves of 42 in all leave 3 of the 585."""
    report = lysis(overrun, max=585)
    gap = {"kind": "gap", "limit": 585} | takes
    expected = [gap | {"object": f"plates[{plate}]", "node": ["Each", plate, "Read"]} for plate in range(12)]
    assert sorted(report.plan["meta"]["limits_unprotected"], key=lambda one: one["node"]) == expected
    (warning,) = (found for found in report.diagnostics if found.code == "limit_unprotected")
    assert warning.message.endswith(f"it can take {words}")
    assert f"gap of 9m 45s  it can take {words}" in render_report(report.plan)


def test_a_step_that_may_overrun_by_more_than_its_longest_wait_is_protected():
    environment = lab.environment() | {"x-overrun": "50%"}
    environment["processes"]["read"]["x-max-wait"] = 5
    report = schedule(lab.workflow(), environment, document_path=lab.plates(6), planner="greedy")
    assert report.ok and codes(report) == set()


def test_a_deadline_that_lateness_may_break_is_kept_on_time_and_named():
    environment, document = lab.environment() | {"x-overrun": "10%"}, lab.plates(1, **{"x-deadline": 410})
    report = schedule(lab.workflow(), environment, document_path=document, planner="greedy")
    assert report.makespan == 400
    assert report.plan["meta"]["limits_unprotected"] == [{"kind": "deadline", "limit": 410, "share": 0.5, "percent": 5}]


def test_each_piece_of_work_goes_by_the_nearest_overrun():
    environment = lab.environment()
    environment["transporters"][0]["x-overrun"] = "4s"
    environment["processes"]["incubate"]["x-overrun"] = "50%"
    environment["processes"]["read"]["x-overrun"] = "2.5 %"
    environment["processes"]["read"]["modes"][1]["x-overrun"] = 0
    plan = schedule(lab.workflow(), environment, document_path=lab.plates(8), planner="greedy").plan
    overruns = Overruns(read_environment(environment), LIVE_DEFAULT)
    found = {
        (entry.get("devices") or [entry["kind"]])[0]: overruns.of(entry).of(entry["end"] - entry["start"])
        for entry in plan["activities"]
    }
    assert found.pop("reader2", 0) == 0
    assert found == {"transport": 4, "dispenser": 2, "incubator": 0, "washer": 4, "reader1": 1.5, "replenishment": 3}


@pytest.mark.parametrize(
    ("written", "code"),
    [
        (0.1, "wrong_type"),
        ("-5%", "wrong_type"),
        ("10,5%", "wrong_type"),
        ("ten", "wrong_type"),
        (None, "wrong_type"),
        (-1, "negative_value"),
        ("1001%", "value_too_large"),
    ],
)
def test_a_bad_overrun_is_refused(written, code):
    (fault,) = validate_environment(lab.environment() | {"x-overrun": written}).errors
    assert (fault.code, fault.path) == (code, "x-overrun")
    assert code != "wrong_type" or "a percentage such as 10%" in fault.message
