"""Priorities and due times. Every read keeps the one reader for 24, and every scan for 10."""

import pytest

from ofplang.schedule import schedule_jobs
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.strands import like_strands
from tests.analysis.labs import jobs, later, plates, problem_of, round_trips, with_keys
from tests.planning.test_promises import READ, ends, relaxed

PLANNERS = ["greedy", "local", "cpsat", "mip"]
URGENT = {"x-priority": 1}


@pytest.mark.parametrize("planner", PLANNERS)
def test_an_urgent_job_goes_first_although_the_sum_is_worse(planner):
    report = jobs({"a": "scan", "b": "read"}, READ, terms={"b": URGENT}).plan(planner)
    assert (ends(report), report.plan["objective"]["value"]) == ({"a": 34, "b": 24}, [58, 34])


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_due_time_comes_before_the_objective(planner):
    assert ends(jobs({"a": "scan", "b": "read"}, READ, terms={"b": {"x-due": 30}}).plan(planner)) == {"a": 34, "b": 24}


@pytest.mark.parametrize("planner", PLANNERS)
def test_it_outranks_the_promise_of_a_lower_job(planner):
    report = jobs({"a": "read", "b": "read"}, READ, terms={"a": {"bound": 24}, "b": URGENT}).plan(planner)
    assert (ends(report), relaxed(report)) == ({"a": 48, "b": 24}, ["a"])


@pytest.mark.parametrize("planner", ["cpsat", "mip"])
def test_a_lower_promise_that_costs_the_urgent_job_nothing_is_kept(planner):
    terms = {"a": {"bound": 48}, "b": URGENT}
    report = jobs({"a": "read", "b": "read", "c": "scan"}, READ, terms=terms).plan(planner)
    assert (ends(report), relaxed(report), report.outcome) == ({"a": 48, "b": 24, "c": 58}, [], "optimal")


@pytest.mark.parametrize("planner", ["cpsat", "mip"])
def test_a_promise_outranks_the_stages_of_its_own_priority(planner):
    terms = {"a": URGENT | {"bound": 24}, "b": URGENT | {"x-due": 10}}
    report = jobs({"a": "read", "b": "scan", "c": "scan"}, READ, terms=terms).plan(planner)
    assert ends(report) == {"a": 24, "b": 34, "c": 44}


def test_each_stage_has_a_bound_of_its_own():
    """Lateness is 24 - 20. The two urgent jobs queue for 24 + 48, and all three for 24 + 48 + 72."""
    terms = {"a": URGENT | {"x-due": 20}, "b": URGENT}
    assert lower_bound(problem_of(jobs(dict.fromkeys("abc", "read"), READ, terms=terms))) == (4, 72, 144, 72)


def test_jobs_of_different_priorities_are_not_alike():
    problem = problem_of(jobs(dict.fromkeys("abc", "read"), READ, terms={"c": URGENT}))
    assert [len(like) for like in like_strands(pool(problem))] == [2]


@pytest.mark.parametrize("parks", [False, True])
def test_an_urgent_job_that_arrives_goes_first_even_with_no_time_to_search(parks):
    """Job a's first plate is being read until 22, and off the reader at 24. The urgent one is next."""

    def lab(steps):
        return with_keys(jobs(steps, READ, each=3, bays={"hotel": 6}), hotel={"x-parking": parks})

    document = later(lab({"a": "read"}), 10).document
    document["jobs"].append({"id": "b", "release": 10, "interface": round_trips([3])} | URGENT)
    both = lab({"a": "read", "b": "read"})
    report = schedule_jobs(both.jobs, both.environment, document_path=document, planner="greedy", max_time_seconds=0)
    assert ends(report) == {"a": 96, "b": 48}


def test_a_due_time_outside_a_job_is_ignored_with_a_warning():
    report = plates(1, READ, document={"x-due": "30s"}).plan("greedy")
    assert (report.ok, report.diagnostics[0].code) == (True, "misplaced_extension")
