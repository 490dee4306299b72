"""Which limits a replan misses, and by how much."""

import pytest

from ofplang.schedule import installed_planners, read_problem
from ofplang.schedule.contract import Feature
from ofplang.schedule.model import Stage
from ofplang.schedule.testing import Trial
from tests.analysis.labs import ASSAY, changed, jobs, on, plates, resting
from tests.api.lab import at
from tests.plugins import fakes

PLANNERS = "greedy", "local", "cpsat", "mip"
OF_RELEASE_1 = "limits_missed", "time_missed", "completion_time_sum", "makespan", "replenishment_count"


def late_read(delay):
    """Four plates are each read exactly 110 after their wash, and keep the reader busy. The first read ends late."""
    processes = {"wash": on("washer", 10), "rest": resting("oven.*", 50), "read": on("reader", 20)}
    gap = {"from": "Each/*/Wash", "to": "Each/*/Read", "min": 110, "max": 110}
    scenario = plates(4, processes, bays={"oven": 4}, document={"x-gaps": [gap]})
    status = at(125, scenario.plan("cpsat").plan)
    read = next(entry for entry in status["activities"] if entry.get("process") == "read")
    read["end"] += delay
    return changed(scenario, status)


def misses(report):
    missed = report.plan["meta"].get("limits_missed", ())
    return sorted((miss["kind"], miss["actual"] - miss["limit"]) for miss in missed)


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_late_read_costs_each_follower_a_little_and_spoils_none(planner):
    """To miss just one gap, a plate would have to wait until the other two have been read."""
    assert misses(late_read(5).plan(planner)) == [("gap", 5)] * 3


def test_what_history_has_missed_does_not_hide_the_rest():
    """A further gap ran out at 12, and the read that ends it was due at 146. Only its delay since then counts."""
    scenario = late_read(5)
    overdue = {"from": "Each/0/Wash", "to": "Each/1/Read", "max": 0}
    scenario = changed(scenario, {"x-gaps": [*scenario.document["x-gaps"], overdue]})
    trial = Trial(scenario)
    assert trial.values(trial.solve("cpsat").schedule)[0] == 5
    assert misses(scenario.plan("cpsat")) == [("gap", 5)] * 3 + [("gap", 146 + 5 - 12)]


@pytest.mark.parametrize("planner", PLANNERS)
def test_a_plate_waits_out_an_outage_and_no_longer(planner):
    """Six rounds, with no waiting allowed. The plate would set out for its third read at 80, and cannot until 116.

    It must have left its second read by 90, which is 20 late. So its third rest takes the other 16.
    """
    processes = {"rest": resting("oven", 10, **{"x-max-wait": 0}), "read": on("reader", 20, **{"x-max-wait": 0})}
    scenario = plates(1, processes, "rest read " * 6)
    status = at(5, scenario.plan("greedy").plan) | {"x-downtime": [{"machine": "reader", "start": 90, "end": 116}]}
    excesses = [excess for _, excess in misses(changed(scenario, status).plan(planner))]
    assert (max(excesses), sum(excesses)) == (16, 36)


@pytest.mark.parametrize("planner", ["cpsat", "mip"])
def test_a_deadline_gives_way_to_a_wait(planner):
    """Job a is in the washer until 12. Reading b first would end it at 27, in time, and keep a waiting for 15."""
    processes = ASSAY | {"wash": on("washer", 10, **{"x-max-wait": 14})}
    alone = jobs({"a": "wash read"}, processes)
    both = jobs({"a": "wash read", "b": "read"}, processes, terms={"b": {"release": 3}})
    begun = [entry for entry in at(3, alone.plan("greedy").plan)["activities"] if "status" in entry]
    report = changed(both, {"now": 3, "activities": begun, "x-deadline": {"b": 27}}).plan(planner)
    assert misses(report) == [("deadline", 60 - 27)]


def test_a_gap_that_is_shorter_than_its_work_costs_only_what_could_be_spared():
    """The move between the steps misses the gap by 1 for each plate."""
    scenario = plates(2, ASSAY, document={"now": 1, "x-gaps": [{"from": "Each/*/Wash", "to": "Each/*/Read", "max": 1}]})
    trial = Trial(scenario)
    assert trial.values(trial.solve("cpsat").schedule) == (0, 0, 61)
    assert misses(scenario.plan("cpsat")) == [("gap", 1)] * 2


@pytest.mark.parametrize("stages", [OF_RELEASE_1, tuple(Stage)], ids=["listed", "all"])
def test_a_planner_that_counts_misses_is_given_its_stages_and_proves_nothing_of_the_worst(stages):
    given = []

    def solve(problem, options):
        result = installed_planners().find("cpsat").load()(problem, options)
        given.append((problem.objective, result.bound))
        return result

    fakes.register(solve, features=frozenset(Feature), stages=frozenset(map(Stage, stages)))
    report = late_read(5).plan("fake")
    (objective, bound), *_ = given
    assert (objective, bound[0]) == (("limits_missed", "time_missed", "makespan"), 1)
    assert (report.outcome, misses(report)) == ("feasible", [("gap", 5)] * 3)
    assert {found.code for found in report.diagnostics} == {"misses_counted", "limit_missed"}


def test_a_problem_is_read_in_the_stages_of_the_planner_that_is_named():
    scenario = late_read(5)

    def leading_stage(**named):
        inputs = scenario.workflows[None], scenario.environment
        return read_problem(*inputs, document_path=scenario.document, **named).objective[0]

    assert (leading_stage(), leading_stage(planner="cpsat")) == ("limits_missed", "worst_miss")
