"""The suite fails a planner for each kind of fault, including those that the pipeline would hide."""

import itertools
from dataclasses import replace

import pytest

from ofplang.schedule import installed_planners
from ofplang.schedule.contract import Feature, Outcome, Result, Role
from ofplang.schedule.testing import PlannerSuite
from tests.plugins.conftest import fresh_registry  # noqa: F401
from tests.plugins.fakes import delayed, greedy_schedule, register

calls = itertools.count()


def suite(examples=50):
    return type("Suite", (PlannerSuite,), {"planner": "fake", "examples": examples, "tiny": True})()


def cpsat(problem, options):
    settings = {"pools": "on", "symmetry": "on"}
    return installed_planners().find("cpsat").load()(problem, replace(options, settings=settings))


def slow(problem, delay=100):
    return Result(Outcome.FEASIBLE, delayed(problem, delay)) if greedy_schedule(problem) else Result(Outcome.UNKNOWN)


@pytest.mark.parametrize(
    ("solve", "feature", "complaint"),
    [
        (lambda p, o: cpsat(replace(p, limits=()), o), Feature.MAX_WAIT, "breaks a rule|said to be optimal"),
        (lambda p, o: Result(Outcome.INFEASIBLE), None, "said to be infeasible"),
        (lambda p, o: Result(Outcome.OPTIMAL, delayed(p)), None, "is said to be optimal"),
        (lambda p, o: replace(cpsat(p, o), bound=(10_000,)), None, "the bound is"),
        (lambda p, o: Result(Outcome.UNKNOWN), None, "it is exact, but ended unknown"),
        (lambda p, o: slow(p) if o.start else cpsat(p, o), None, "turned a start of"),
    ],
    ids=["ignores a feature", "false infeasible", "false optimum", "false bound", "no proof", "worse than the start"],
)
def test_a_false_answer_fails(solve, feature, complaint):
    register(solve)
    with pytest.raises(AssertionError, match=complaint):
        suite().test_schedules_are_valid_and_claims_are_true(feature)


def test_a_fault_that_the_pipeline_survives_fails():
    register(lambda problem, options: 1 / 0, role=Role.CONSTRUCTOR)
    with pytest.raises(AssertionError, match="planner_failed"):
        suite().test_the_pipeline_finds_no_fault_and_gets_plans()


def test_finding_nothing_ever_fails():
    register(lambda problem, options: Result(Outcome.UNKNOWN), role=Role.CONSTRUCTOR)
    with pytest.raises(AssertionError, match="no plan for any scenario"):
        suite(10).test_the_pipeline_finds_no_fault_and_gets_plans()


def test_ignoring_the_seed_fails():
    register(lambda problem, options: slow(problem, next(calls)), role=Role.CONSTRUCTOR, features={Feature.MOVES})
    with pytest.raises(AssertionError, match="different schedules"):
        suite().test_a_seed_makes_it_repeatable()


def test_taking_a_stop_for_a_proof_fails():
    register(lambda p, o: Result(Outcome.INFEASIBLE) if o.should_stop() else cpsat(p, o))
    with pytest.raises(AssertionError, match="said to be infeasible"):
        suite().test_it_claims_nothing_false_when_stopped_at_once()
