"""Sweeps of the small laboratory, where three plates take 84.

With two readers the washer limits them instead. It holds a plate for 14, so they take 36 + 2 * 14 = 64.
"""

import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ofplang.schedule import Cancel, JobInput, UsageError, schedule, schedule_jobs, sweep
from ofplang.schedule.sweeping.planning import lost_row
from ofplang.schedule.sweeping.rows import Row, gain_over
from ofplang.schedule.sweeping.table import Layout, gain_text
from ofplang.schedule.views.timeline import StageValue
from tests.api import lab
from tests.cli.conftest import ofp  # noqa: F401

SWEEP = "sweep workflow.yaml --env env.yaml --document document.yaml --workers 1 "


def swept(vary, document=None, environment=None, workflows=None, **options):
    inputs = workflows or lab.workflow(), environment or lab.environment()
    return sweep(*inputs, document_path=document or lab.document(3), vary=vary, **{"workers": 1} | options)


def verdicts(report):
    return [row.gain and row.gain.verdict for row in report.rows]


def test_each_combination_has_its_row_in_order():
    progress = []
    vary = {"reader": [1, 2], "rack.bays": [3, 4]}
    report = swept(vary, workers=2, on_progress=lambda *counts: progress.append(counts))
    assert [(*row.values.values(), *row.objective[1:], row.gain.proved) for row in report.rows] == [
        (1, 3, 84, 84, None),
        (1, 4, 84, 84, 0),
        (2, 3, 64, 64, 20),
        (2, 4, 64, 64, 20),
    ]
    assert report.complete and progress == [(done, 4) for done in range(5)]


def test_the_bottleneck_counts_a_machine_and_its_copies_as_one():
    one, two = swept({"reader": [1, 2]}).rows
    assert one.bottleneck == ("reader", round(3 * 24 / 84, 4)) and two.bottleneck == ("washer", round(3 * 14 / 64, 4))


def test_bays_are_no_bottleneck_while_one_is_never_needed():
    """Three plates rest in the hotel for most of the plan."""
    environment = lab.environment()
    bay = {"p": "hotel.*"}
    rest = {"devices": ["hotel"], "device_access": False, "duration": 1000, "input_spots": bay, "output_spots": bay}
    environment["processes"]["wash"]["modes"] = [rest]
    full, roomy = swept({"hotel.bays": [3, 4]}, environment=environment, planner="greedy").rows
    assert (full.bottleneck.machine, roomy.bottleneck.machine) == ("hotel", "reader")


def test_the_cost_of_a_reserve_is_no_gain_and_is_said_to_stay():
    """A further bay on the rack changes nothing, but both plans lie above a bound that has no reserve."""
    environment = lab.environment() | {"x-overrun": "50%"}
    document = lab.document(3) | {"x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": 5}]}
    report = swept({"rack.bays": [3, 4]}, document, environment, planner="greedy")
    assert all(row.objective.value > row.objective.bound == 84 for row in report.rows)
    assert verdicts(report) == ["baseline", "undecided"] and "the reserve's cost stays" in report.as_text()


def test_a_limit_that_is_not_protected_is_in_the_table_and_in_the_plot():
    document, environment = lab.document(1) | {"x-deadline": 40}, lab.environment() | {"x-overrun": "50%"}
    report = swept({"read.duration": [5, 20]}, document, environment)
    assert [bool(row.warnings) for row in report.rows] == [False, True]
    assert all("20s: the deadline of 40 is not protected" in shown for shown in (report.as_text(), report.as_svg()))


def test_rows_are_compared_only_with_the_same_plates_and_never_with_a_refused_one():
    report = swept({"plates": [1, 4], "hotel.bays": [3, 4], "rack.bays": [4], "reader": [1, 2]})
    assert verdicts(report) == ["baseline", *["no_gain"] * 3, None, None, "baseline", "gain"]
    assert [row.time_per_plate for row in report.rows[::2]] == [36, 36, None, 27]
    assert "plates=4, hotel.bays=3, rack.bays=4, reader=1: refused: hotel has too few free" in report.as_text()


def test_a_change_may_make_a_plan_possible():
    report = swept({"reader": [1, 2]}, lab.document(3) | {"x-deadline": 70})
    assert [row.outcome for row in report.rows] == ["infeasible", "optimal"] and "deadline" in report.rows[0].reason
    assert verdicts(report) == [None, "makes_possible"]


def test_refused_inputs_are_a_row():
    [row] = swept({"reader": [0]}).rows
    assert row.outcome == "refused" and "has no modes for it" in row.reason


def test_a_run_under_way_keeps_its_history():
    status = lab.at(20, schedule(lab.workflow(), lab.environment(), document_path=lab.document(3)).plan)
    rows = swept({"plates": [3, 1], "reader": [1, 2]}, status).rows
    assert rows[0].makespan == 84 and 64 <= rows[1].makespan < 84


def test_a_plate_that_has_begun_cannot_be_left_out():
    status = lab.at(80, schedule(lab.workflow(), lab.environment(), document_path=lab.document(3)).plan)
    assert "so its plate cannot be left out" in swept({"plates": [2]}, status).rows[0].reason


def test_the_promises_of_an_earlier_plan_do_not_bind_the_variants():
    jobs = [JobInput(name, lab.workflow()) for name in "ab"]
    plan = schedule_jobs(jobs, lab.environment(), document_path=lab.roster("a", "b")).plan
    [row] = swept({"a.plates": [2]}, plan, workflows=jobs).rows
    assert (row.outcome, row.objective) == ("optimal", ("completion_time_sum", 36 + 84, 36 + 84))


def test_a_sweep_that_is_stopped_keeps_its_rows_and_says_so():
    cancel = Cancel()
    report = swept({"reader": [1, 2, 3]}, cancel=cancel, on_progress=lambda done, _: done and cancel.set())
    assert len(report.rows) == 1 and not report.complete and report.as_data()["complete"] is False
    assert "partial: the sweep was stopped after 1 of 3" in report.as_text() and "partial" in report.as_svg()


def planned(*stages):
    """Each stage is a value and its bound. The last is the makespan."""
    names = ["lateness", "makespan"][-len(stages) :]
    ranking = tuple(StageValue(name, *stage) for name, stage in zip(names, stages, strict=True))
    return Row(values={}, outcome="feasible", objective=ranking[-1], ranking=ranking)


@pytest.mark.parametrize(
    ("baseline", "row", "text", "proved"),
    [
        (planned((50, 50)), planned((40, 40)), "10s", 10),
        (planned((50, 45)), planned((40, 30)), "5s to 20s", 5),
        (planned((50, 40)), planned((40, 40)), "undecided (0 to 10s)", None),
        (planned((50, 30)), planned((40, 35)), "undecided (-10s to 15s)", None),
        (planned((50, 50)), planned((55, 50)), "none", 0),
        (planned((50, 48)), planned((60, 55)), "loses 5s to 12s", -5),
        (planned((9, 9), (50, 50)), planned((9, 9), (40, 40)), "10s", 10),
        (planned((9, 9), (50, 50)), planned((0, 0), (60, 60)), "9s in lateness", 9),
        (planned((9, 9), (50, 50)), planned((12, 9), (40, 40)), "undecided (-3s to 0 in lateness)", None),
        (planned((9, 9), (50, 50)), planned((40, 40)), "undecided", None),
        (Row(values={}, outcome="unknown"), planned((40, 40)), "undecided", None),
        (lost_row(()), planned((40, 40)), "undecided", None),
        (None, planned((40, 40)), "undecided", None),
    ],
)
def test_only_what_lies_outside_both_gaps_is_a_gain(baseline, row, text, proved):
    gain = gain_over(baseline, row)
    shown = gain_text(Row(values={}, outcome="", objective=row.objective, gain=gain), Layout("second", (), (), (), 1))
    assert (shown, gain.proved) == (text, proved)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({}, "at least one thing"),
        ({"raeder": [1]}, "did you mean 'reader'"),
        ({"read": [1]}, "did you mean 'read.duration'"),
        ({"raed.duration": [1]}, "did you mean 'read.duration'"),
        ({"hotel.bay": [1]}, "did you mean 'hotel.bays'"),
        ({"oven.duration": [1]}, "write MACHINE, DEVICE.bays"),
        ({"reader": "12"}, "a list of one or more values"),
        ({"reader": [1.5]}, "whole number from 0 to 20"),
        ({"plates": [0]}, "whole number from 1 to 10,000"),
        ({"read.duration": ["soon"]}, "read.duration: expected a duration"),
        ({"read.duration": ["0%"]}, "not a percentage above 0"),
        ({"read.duration": range(1, 10**12)}, "1,000 combinations at most"),
        ({"plates": range(1, 41), "hotel.bays": range(1, 41)}, "1,000 combinations at most"),
    ],
)
def test_bad_names_and_values(vary, message):
    with pytest.raises(UsageError, match=message):
        swept(vary)


def test_with_several_jobs_the_plates_need_their_job():
    with pytest.raises(UsageError, match=r"name the job too, as in a\.plates"):
        swept({"plates": [1]}, lab.roster("a", "b"), workflows=[JobInput(name, lab.workflow()) for name in "ab"])


def test_users_text_stays_text():
    name, environment = "=<b>\x1b[31m", lab.environment()
    environment["processes"][name] = environment["processes"]["wash"]
    report = swept({f"{name}.duration": [5]}, environment=environment)
    assert report.as_csv().startswith("\"'=<b>") and "\x1b" not in report.as_text() + report.as_csv()
    assert any("=<b>" in (element.text or "") for element in ElementTree.fromstring(report.as_svg()))


def test_the_command_writes_each_format(ofp, tmp_path):  # noqa: F811
    line = SWEEP + "--vary read.duration=20,50% "
    rows = list(csv.DictReader(io.StringIO(ofp(line + "--format csv").out)))
    assert [(row["read.duration"], row["objective"], row["gain"]) for row in rows] == [
        ("20", "36", ""),
        ("50%", "26", "10"),
    ]
    ran = ofp(line + "-o rows.json --plot rows.svg")
    assert (ran.status, ran.out) == (0, "") and "2 of 2 combinations done" in ran.err
    assert [row["verdict"] for row in json.loads((tmp_path / "rows.json").read_text())["rows"]] == ["baseline", "gain"]
    assert "read.duration=50%" in (tmp_path / "rows.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--vary reader", 2, "such as reader=1,2"),
        ("--vary reader=1 --vary reader=2", 2, "given twice"),
        ("--vary reader=1 --planner none", 2, "none"),
        ("--vary reader=1 -o document.yaml", 2, "would overwrite an input"),
        ("--vary reader=0", 1, "1 of 1 combination done"),
    ],
)
def test_the_commands_refusals(ofp, flags, status, message):  # noqa: F811
    ran = ofp(SWEEP + flags)
    assert ran.status == status and message in ran.err


def test_a_workflow_with_decisions_is_swept_on_its_assumed_outcomes():
    culture = Path(__file__).parents[2] / "examples" / "culture"
    bays = {"plates": ["hotel.s1"]}
    assumed = [{"node": "Each/0/Passage", "arm": "else"}]
    document = {"interface": {"inputs": bays, "outputs": bays}, "x-assume": assumed, "activities": []}
    inputs = culture / "workflow.yaml", culture / "env.yaml"
    report = sweep(*inputs, document_path=document, vary={"plates": [1, 2]}, workers=1, planner="greedy")
    arms = [[entry["arm"] for entry in row.plan["activities"] if entry["kind"] == "decision"] for row in report.rows]
    assert arms == [["exit", "else"], ["exit", "else", "exit", "else"]]
    assert "The times rest on assumed outcomes." in report.as_text()
