"""The report on a screen, as JSON and as a timetable."""

import csv
import io
import json

import pytest

from ofplang.schedule.views import render_report, render_svg, summarize
from tests.views.plans import assay, one_plate, plan, refill, step, troubled


def timetable(document):
    return list(csv.DictReader(io.StringIO(render_report(document, format="csv"))))


def test_the_screen_of_a_run_in_trouble():
    document = troubled() | {"x-gaps": [{"from": "Heat", "to": "Read", "min": 60, "max": 600}]}
    assert render_report(document) == EXPECTED


EXPECTED = """\
Finish      not known, as Shake of job bad has failed
Meanwhile   the work that can go on ends at 16m 40s
Work        2 plates, 5 steps, 5 moves, 2 refills
Now         11m 40s, 1 of 5 steps done, 1 running
Bottleneck  oven, in use 62% of the time

Failed
  at 8m 20s  bad  Shake on shaker.stage

Limits missed
  good: sample waits 5m 20s at Heat; the limit is 1m
  good finishes at 16m 40s; its deadline is 15m

Jobs
  good  finishes at 16m 40s  deadline 15m, MISSED by 1m 40s  promised 15m 50s
  bad   stopped

Machine use
  oven      ############........   62%  holds plates 94% of the time
  shaker    ##########..........   49%  holds plates 99% of the time
  operator  ####................   20%
  washer    ####................   20%
  reader    #...................    7%
  arm       #...................    4%
  hotel     #...................    3%

Refills to do
  at 13m 20s  washer  buffer +40  operator, for 1m 40s

Longest waits on instruments
  5m 20s  good: sample  on oven.rack  20s before and 5m after Heat  OVER limit 1m

Gaps and spreads
  Read  starts at least 1m and at most 10m after Heat  4m 50s to spare

Limits
  operator  down from 4m 10s to 5m 50s, every 6m 40s
  peeler    out of service from 8m 20s
  heat      plates may wait 1m; the longest wait is 5m 20s
"""


@pytest.mark.parametrize("status", ["pending", "completed"])
def test_a_stopped_jobs_plate_must_be_cleared_from_a_spot_that_work_still_needs(status):
    document = troubled()
    document["activities"].append(step("Mix", 680, 690, "shaker.stage", job="good", status=status))
    task = "Spots to clear by hand\n  between 8m 20s and 11m 20s  shaker.stage  bad: tube\n"
    assert (task in render_report(document)) == (status == "pending")
    assert ("1 spot to clear" in render_svg(document)) == (status == "pending")


def test_the_gap_is_given_only_for_a_plan_with_a_bound():
    solved = {"outcome": "feasible", "objective": {"kind": "makespan", "value": 1000}}
    assert render_report(plan(*one_plate(), **solved)).startswith("Makespan    16m 40s (feasible)\nWork")
    assert render_report(plan(*one_plate(), **solved, meta={"bound": 900})).startswith(
        "Makespan    16m 40s (feasible, gap 10.0%)\nObjective   makespan 16m 40s; its lower bound is 15m\n"
    )


def test_a_large_plan_still_takes_one_screen_and_json_has_the_rest():
    jobs = [{"id": f"j{index}"} for index in range(60)]
    steps = [step("Work", index, index + 5, devices=[f"d{index}"], job=job["id"]) for index, job in enumerate(jobs)]
    document = plan(*steps, *(refill(time, time + 1) for time in range(60)), jobs=jobs)
    lines = render_report(document).splitlines()
    assert len(lines) <= 45
    assert sum("more (--format json lists all)" in line for line in lines) == 3
    assert lines[lines.index("Jobs") + 1].split() == ["j59", "finishes", "at", "1m", "4s"]
    whole = json.loads(render_report(document, format="json"))
    assert whole == summarize(document)
    assert (len(whole["jobs"]), len(whole["machines"]), len(whole["refills"])) == (60, 62, 60)


def test_a_document_with_no_work_is_reported_as_such():
    assert render_report({"activities": []}) == "Makespan    0\nWork        none\n"


def test_control_characters_never_reach_the_terminal():
    name = "a\x1b]0;title\x07\r\n\x9b2J\u202e"
    activities = [entry | {"x-object": name} if "arc" in entry else entry for entry in one_plate()]
    screen = render_report(plan(*activities, unit=name))
    assert screen.replace("\n", "").isprintable()
    assert r"a\x1b]0;title\x07  \x9b2J\u202e" in screen


def test_the_timetable_has_a_row_for_each_activity_in_order_of_time():
    document = assay(8)
    rows = timetable(document)
    assert [int(row["start"]) for row in rows] == sorted(entry["start"] for entry in document["activities"])
    assert render_report(document, format="csv").splitlines()[2] == (
        '20,140,120,"second","20s","processing","pending","","plates[0]","Each/0/Fill","fill","m",'
        '"dispenser","dispenser.stage","dispenser.stage","","","2m 20s","","",""'
    )
    assert (rows[1]["machine"], rows[0]["machine"], rows[0]["to"]) == ("dispenser", "arm", "dispenser.stage")


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", '=A("x"),=B'])
def test_a_formula_is_text_in_a_spreadsheet(formula):
    (row,) = timetable(plan(step("A", 0, 1, process=formula, mode=formula), unit=formula))
    assert {row["process"], row["mode"], row["unit"]} == {"'" + formula.replace("\t", " ").replace("\r", " ")}
