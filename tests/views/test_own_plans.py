"""The views agree with the planner about the plans that it writes."""

import json
from pathlib import Path

import pytest

from ofplang.schedule import schedule
from ofplang.schedule.cli import main
from ofplang.schedule.views import notebook_html, render_report, render_svg, summarize

PLATE = {"type": "Plate", "phase": "data"}
WORKFLOW = {
    "spec_version": "0.5",
    "types": {"Plate": {"domain": "object"}},
    "entry": "main",
    "processes": {
        "heat": {
            "kind": "atomic",
            "inputs": {"cold": PLATE},
            "outputs": {"hot": PLATE},
            "objects": {"map": {"outputs.hot": "inputs.cold"}},
        },
        "main": {
            "kind": "composite",
            "inputs": {"sample": PLATE},
            "outputs": {"done": PLATE},
            "body": {
                "nodes": [{"id": "Heat", "process": "heat", "state": {"cold": {"from": "inputs.sample"}}}],
                "returns": {"done": {"from": "Heat.hot"}},
            },
        },
    },
}
MODE = {
    "devices": ["oven"],
    "duration": 600,
    "input_spots": {"cold": "oven.front"},
    "output_spots": {"hot": "oven.back"},
}
LAB = {
    "time": {"unit": "second"},
    "devices": [{"id": "hotel", "spots": ["s1"]}, {"id": "oven", "spots": ["front", "back"]}],
    "transporters": [{"id": "arm"}],
    "x-routes": [{"transporter": "arm", "between": ["hotel", "oven"], "duration": 20}],
    "processes": {"heat": {"x-max-wait": 60, "modes": [MODE]}},
}
DOCUMENT = {"interface": {"inputs": {"sample": "hotel.s1"}, "outputs": {"done": "hotel.s1"}}, "activities": []}


@pytest.fixture
def report():
    return schedule(WORKFLOW, LAB, document_path=DOCUMENT | {"x-deadline": 700}, planner="greedy")


def test_one_plate_is_followed_though_it_changes_both_port_and_spot(report):
    summary = summarize(report.plan)
    assert (summary["plates"], summary["makespan"], summary["gap"], summary["limits_missed"]) == (1, 640, 0, [])
    assert "waits within limits" in render_svg(report.plan)


def test_a_report_shows_its_chart_in_a_notebook(report):
    assert (report._repr_html_(), report._repr_svg_()) == (notebook_html(report.plan), render_svg(report.plan))


def test_the_misses_of_a_replan_are_each_reported_once(report):
    history = [entry | {"status": "completed"} for entry in report.plan["activities"] if entry["end"] <= 620]
    late = schedule(WORKFLOW, LAB, document_path=report.plan | {"activities": history, "now": 920}, planner="greedy")
    lines = render_report(late.plan).split("Limits missed\n")[1].split("\n\n")[0].splitlines()
    assert lines == [
        "  sample waits 5m at Heat; the limit is 1m",
        "  the run finishes at 15m 40s; its deadline is 11m 40s",
    ]


def test_a_late_job_is_named_alike_by_the_plan_the_closing_line_and_the_report(tmp_path, monkeypatch, capsys):
    """With the arm's 40 s of moves and the oven's minute of warming up, the plate is back 20 s after it is due."""
    monkeypatch.chdir(tmp_path)
    oven = LAB["devices"][1] | {"x-changeovers": [{"duration": "1m"}]}
    lab = LAB | {"devices": [LAB["devices"][0], oven], "processes": {"heat": {"x-state": "hot", "modes": [MODE]}}}
    job = {"id": "urgent", "interface": DOCUMENT["interface"], "x-due": "2027-01-04 08:11:20"}
    document = {"x-start": "2027-01-04 08:00", "x-zone": "Asia/Tokyo", "jobs": [job], "activities": []}
    for name, content in (("workflow", WORKFLOW), ("env", lab), ("document", document)):
        Path(f"{name}.json").write_text(json.dumps(content))
    command = "schedule urgent=workflow.json --env env.json --document document.json --planner greedy -o plan.yaml"
    assert main(command.split()) == 0
    assert "; ends Mon 4 Jan 08:11:40; late: urgent by 20s; wrote plan.yaml" in capsys.readouterr().err
    screen = render_report("plan.yaml")
    assert "urgent  finishes at Mon 4 Jan 08:11:40  due Mon 4 Jan 08:11:20, 20s LATE" in screen
    assert "with 1m of changeovers" in screen
