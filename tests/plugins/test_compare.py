import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from ofplang.schedule.contract import Outcome, Result, Role
from tests.api import lab
from tests.cli.test_command_line_page import table
from tests.plugins.fakes import case, delayed, greedy_schedule, register

COMPARE = "compare workflow.yaml --env env.yaml --document document.yaml --workers 1 "


@pytest.fixture
def without_a_start(monkeypatch):
    """With no assistant's plan to hold a claim against, only another planner's run can show it false."""
    monkeypatch.setattr("ofplang.schedule.planning.calling.Caller.assistants", lambda self, role: [])


def test_every_installed_planner_runs_by_default(ofp):
    ran = ofp(COMPARE + "--format json")
    answer = json.loads(ran.out)
    assert (ran.status, answer["stages"], answer["contradictions"]) == (0, ["makespan"], [])
    rows = {row["planner"]: (row["outcome"], row["objective"], row["bound"]) for row in answer["planners"]}
    assert rows == dict.fromkeys(["cpsat", "greedy", "local", "mip"], ("optimal", [lab.ONE_PLATE], [lab.ONE_PLATE]))


def test_a_worse_plan_that_claims_nothing_is_no_contradiction(ofp):
    register(lambda problem, options: Result(Outcome.FEASIBLE, delayed(problem)), role=Role.CONSTRUCTOR)
    ran = ofp(COMPARE + "--planners fake,cpsat")
    assert ran.status == 0
    assert [line.split()[0] for line in ran.out.splitlines()] == ["planner", "fake", "cpsat"]


def test_a_false_optimum_is_a_contradiction(ofp, without_a_start, monkeypatch):
    monkeypatch.setattr("ofplang.schedule.planning.pipeline.settle", lambda problem, schedule: schedule)
    register(lambda problem, options: Result(Outcome.OPTIMAL, delayed(problem)))
    ran = ofp(COMPARE + "--planners fake,greedy")
    assert (ran.status, ran.err) == (1, "ofp-schedule: fake says that no plan is better than 136, but greedy has 36\n")


def test_a_false_proof_that_there_is_no_plan_is_a_contradiction(ofp, without_a_start):
    register(lambda problem, options: Result(Outcome.INFEASIBLE))
    ran = ofp(COMPARE + "--planners fake,greedy --format json")
    assert ran.status == 1
    assert json.loads(ran.out)["contradictions"] == ["fake says that there is no plan, but greedy has one"]


def test_a_planner_that_fails_is_a_contradiction(ofp, tmp_path):
    workflow, environment, document = case()
    lab.save(tmp_path, workflow=workflow, env=environment, document=document)
    register(lambda problem, options: 1 / 0)
    ran = ofp(COMPARE + "--planners fake")
    assert (ran.status, ran.err) == (1, "ofp-schedule: planner fake raised ZeroDivisionError: division by zero\n")


def test_a_plan_that_misses_a_limit_contradicts_no_bound(ofp, tmp_path):
    """The plate must leave the hotel at once, and the reader is down until 100. Only after a slow wash may it wait."""
    environment = lab.environment()
    (wash,) = environment["processes"]["wash"]["modes"]
    environment["processes"]["wash"]["modes"] = [wash | {"x-max-wait": 0}, wash | {"id": "slow", "duration": 200}]
    down = [{"machine": "reader", "end": 100}, {"machine": "hotel", "start": 5}]
    lab.save(tmp_path, env=environment, document=lab.document() | {"now": 1, "x-downtime": down})

    def careless(problem, options):
        return Result(Outcome.FEASIBLE, greedy_schedule(replace(problem, limits=())))

    register(careless, role=Role.CONSTRUCTOR)
    ran = ofp(COMPARE + "--planners fake,cpsat --format json")
    fake, cpsat = json.loads(ran.out)["planners"]
    assert ran.status == 0 and "limit_missed" in ran.err
    assert fake["objective"] < cpsat["bound"]


def test_planners_that_agree_on_no_plan_say_why_once(ofp, tmp_path):
    lab.save(tmp_path, document=lab.document() | {"x-deadline": 5})
    ran = ofp(COMPARE + "--planners greedy,cpsat")
    assert (ran.status, ran.err.count("limits_conflict"), ran.out.count("infeasible")) == (1, 1, 2)


@pytest.mark.parametrize("planners", ["greedy,nobody", "greedy,mip:solver=none", "mip:solver", "greedy,"])
def test_a_bad_list_of_planners_is_refused_before_any_runs(ofp, planners):
    assert ofp(f"{COMPARE}--planners {planners}")[:2] == (2, "")


def test_the_manual_shows_what_it_prints(ofp):
    section = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text().split("\n## compare\n")[1]
    ran = ofp(re.search(r"^ofp-schedule (.*)", section, re.MULTILINE)[1])
    assert re.sub(r"\d+\.\d\d\n", "0.01\n", ran.out) in section
    assert "\n".join(table("compare").splitlines()[-5:]) in section
