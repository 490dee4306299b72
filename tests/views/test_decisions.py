"""Decisions and assumed work, in our plans and in those of a tool that writes no `x-` keys."""

import csv
from copy import deepcopy

import pytest

from ofplang.schedule import views
from tests.lowering.gated import branch, find, followed, loop, moved_early, planned


@pytest.fixture(scope="module")
def ours():
    return planned(branch())


def plain(plan):
    return plan | {"activities": [{k: v for k, v in one.items() if k[:2] != "x-"} for one in plan["activities"]]}


def drawn(plan, view, *looks):
    data = views.chart_data(plan)
    bars = (bar for row in data["views"][view]["rows"] for bar in row["bars"])
    return sorted({(*bar[:2], data["tips"][bar[6]].splitlines()[0]) for bar in bars if bar[4] in looks})


@pytest.mark.parametrize("view", views.VIEWS)
@pytest.mark.parametrize("written", [dict, plain])
def test_every_view_shows_the_assumed_work_and_where_the_decision_falls(ours, written, view):
    assert drawn(written(ours), view, "assumed", "assumed_move") == [
        (7, 9, "reader.s1 → washer.s1"),
        (9, 14, "wash · Wash"),
        (14, 16, "washer.s1 → dryer.s1"),
    ]
    assert drawn(written(ours), view, "decision") == [(7, 7, "decision · Wash")]


def test_the_picture_says_so_in_its_heading_its_key_and_its_tooltips(ours):
    svg = views.render_svg(ours, theme="dark")
    assert "makespan 23s on assumed outcomes" in svg
    assert ">assumed</text>" in svg
    assert "at 7s, from Read.go\nassumed: it takes then" in svg
    assert '"own"' not in svg


def test_a_plate_is_followed_through_another_tools_gate_and_waits_there():
    summary = views.summarize(moved_early())
    assert summary["plates"] == 1
    assert [(wait["spot"], wait["waited"]) for wait in summary["waits"]] == [("washer.s1", 7)]
    assert (16, 18, "washer.s1 → dryer.s1") in drawn(moved_early(), "lane", "assumed_move")


def test_the_report_lists_the_decisions_and_says_what_the_finish_rests_on():
    plan = planned(loop())
    text = views.render_report(plan)
    assert "Assumed     the finish rests on 1 assumed outcome, of Loop\n" in text
    assert "Decisions to come\n  at 16s  Loop  ends after 1 round (assumed)\n" in text
    decision = {"time": 16, "job": None, "node": "Loop", "outcome": "ends after 1 round", "assumed": True}
    assert views.summarize(plan)["decisions"] == [decision | {"step": "Loop/0/Judge", "port": "go"}]


def test_the_timetable_has_one_row_for_a_move_through_a_gate(ours):
    rows = csv.DictReader(views.render_report(ours, format="csv").splitlines())
    assert [(row["kind"], row["step"], row["assumed"], row["outcome"]) for row in rows][2:7] == [
        ("decision", "Wash", "yes", "takes then"),
        ("transport", "Read.p -> Wash.p", "yes", ""),
        ("processing", "Wash", "yes", ""),
        ("transport", "Wash.p -> Dry.p", "yes", ""),
        ("processing", "Dry", "", ""),
    ]


def test_what_has_begun_is_not_assumed(ours):
    status = followed(ours, 15)
    assert "assumed" not in views.render_svg(status) + views.render_report(status)


def test_a_condition_that_comes_out_of_a_gate_is_named_by_its_region(ours):
    plan = deepcopy(ours)
    find(plan, "decision Wash")["condition"] = {"node": ["Loop", "@out", "exhausted"], "port": "out"}
    assert "from Loop.exhausted" in views.render_svg(plan)
