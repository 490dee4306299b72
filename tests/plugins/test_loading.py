"""A plugin that cannot be loaded is reported, and the others go on working."""

import json

import pytest

from ofplang.schedule import installed_planners, register_planner

ANNOUNCING = """
from ofplang.schedule.contract import Planner, Role, hookimpl

@hookimpl
def ofp_schedule_planners():
    yield Planner(name={name!r}, summary="", role=Role.EXACT, features=set(), stages=set(), load=None, {more})
"""
PLAN = "schedule workflow.yaml --env env.yaml --document document.yaml --planner "


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_solver", "No module named 'no_such_solver'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit('no licence')", "no licence"),
        ("def ofp_schedule_planners(): ...", "announces no planner"),
        (ANNOUNCING.format(name="acme", more="").replace("planners()", "planner()"), "unknown hook"),
        (ANNOUNCING.format(name="acme", more="contract_version=0"), "written for contract 0"),
        (ANNOUNCING.partition("yield")[0] + "yield 'acme'", "is not a Planner"),
    ],
    ids=["import", "syntax", "exit", "unmarked", "misspelt", "contract", "no planner"],
)
def test_the_failure_is_listed_with_its_package_and_reason(install, ofp, source, reason):
    install(source)
    (failure,) = json.loads(ofp("planners --format json").out)["failures"]
    assert (failure["entry_point"], failure["package"]) == ("acme", "acme-plugin")
    assert reason in failure["reason"]
    asked = ofp(PLAN + "acme")
    assert asked.status == 2 and "acme failed to load" in asked.err and reason in asked.err
    assert ofp(PLAN + "cpsat").status == 0


def test_neither_of_two_planners_of_one_name_is_used(install, ofp):
    install(ANNOUNCING.format(name="mip", more=""))
    asked = ofp(PLAN + "mip")
    assert (asked.status, asked.out) == (2, "")
    assert all(words in asked.err for words in ("two planners are named 'mip'", "acme-plugin", "ofplang-schedule"))
    assert ofp(PLAN + "cpsat").status == 0


def test_a_name_that_is_taken_cannot_be_registered(ofp):
    with pytest.raises(ValueError, match="two planners are named 'greedy'"):
        register_planner(installed_planners().find("greedy"))
    assert ofp(PLAN + "greedy").status == 0
