"""What each constructor, improver, bound and reduction achieves, with counted effort and no clock.

The figures are measurements, not truths. Tighten one when a change beats it.
"""

import math
from statistics import mean

import pytest

from ofplang.schedule import installed_planners
from ofplang.schedule.analysis.bounds import lower_bound, thorough_bound
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.strands import like_strands
from tests.quality.cases import trial_of

GREEDY_AND_BOUND = {
    "pcr:24": (11763, 10138),
    "elisa:24": (18242, 14870),
    "growth:16": (17071, 16960),
    "screen:24": (6997, 6927),
    "libprep:6": (120307, 88487),
    "rnaseq:10": (892860, 724200),
    "mixed:24": (134614, 96002),
    "pcr+waits:24": (11763, 10138),
    "growth+waits:16": (27965, 16960),
    "mixed+waits:24": (146606, 96002),
    "elisa+breaks:24": (19524, 14870),
    "job shop": (1258031, 697020),
}
EFFORT = {"local": 0.2, "cpsat-windows": 0.5}


def planner_named(name):
    owners = [found.planner for found in installed_planners().planners.values()]
    return next(planner for owner in owners for planner in (owner, *owner.partners) if planner.name == name)


@pytest.mark.parametrize("case", GREEDY_AND_BOUND)
def test_the_greedy_plan_and_the_bound_are_as_close_as_ever(case):
    trial, (greedy, bound) = trial_of(case), GREEDY_AND_BOUND[case]
    assert bound <= lower_bound(trial.problem)[0] <= trial.values(trial.solve("greedy").schedule)[0] <= greedy


@pytest.mark.parametrize(
    ("case", "bound"),
    [
        ("pcr:24", 10546),
        ("elisa:24", 16950),
        ("growth:32", 30041),
        ("libprep:6", 95600),
        ("rnaseq:10", 798000),
        ("mixed:24", 99500),
    ],
)
def test_the_thorough_bound_is_as_high_as_ever(case, bound):
    trial = trial_of(case)
    assert bound <= thorough_bound(trial.problem)[0] <= trial.values(trial.solve("greedy").schedule)[0]


@pytest.mark.parametrize(
    ("improver", "case", "gain"),
    [
        ("local", "job shop", 0.29),
        ("local", "mixed:24", 0.09),
        ("local", "pcr:24", 0.09),
        ("local", "libprep:6", 0.12),
        ("local", "growth+waits:16", 0.38),
        ("local", "mixed+waits:24", 0.09),
        ("local", "libprep+waits:6", 0.02),
        ("local", "elisa+waits+breaks:24", 0.03),
        ("cpsat-windows", "pcr:24", 0.015),
        ("cpsat-windows", "elisa:24", 0.008),
        ("cpsat-windows", "libprep:6", 0.005),
        ("cpsat-windows", "growth+waits:16", 0.01),
    ],
)
def test_an_improver_takes_its_share_off_the_greedy_plan(improver, case, gain):
    trial, planner = trial_of(case), planner_named(improver)
    start = trial.solve("greedy").schedule
    budget = {"effort": EFFORT[improver], "deadline": math.inf}
    found = [trial.solve(planner, start=start, seed=seed, **budget).schedule for seed in range(3)]
    assert 1 - mean(trial.values(schedule)[0] for schedule in found) / trial.values(start)[0] >= gain


@pytest.mark.parametrize(
    ("case", "pools", "like"),
    [
        ("pcr:24", [4, 24], [24]),
        ("elisa:24", [2, 2, 12, 24], [24]),
        ("growth:16", [2, 4, 16, 16], [16]),
        ("libprep:6", [2, 2, 3, 4, 6], [6]),
    ],
)
def test_like_resources_and_plates_are_found(case, pools, like):
    pooled = pool(trial_of(case).problem)
    assert sorted(map(len, (*pooled.spot_pools.values(), *pooled.arm_pools.values()))) == pools
    assert [len(strands) for strands in like_strands(pooled)] == like


@pytest.mark.parametrize(
    ("case", "variables", "work"),
    [("pcr:6", 128, 0.25), ("growth:12", 470, 0.03), ("libprep:2", 299, 0.02), ("mixed:5", 91, 0.03)],
)
def test_cpsat_proves_with_a_small_model_and_little_work(case, variables, work):
    trial = trial_of(case)
    result = trial.solve("cpsat", start=trial.solve("greedy").schedule, effort=10, deadline=math.inf)
    assert result.outcome == "optimal"
    assert result.statistics["variables"] <= variables
    assert result.statistics["deterministic_time"] <= work


@pytest.mark.parametrize(("case", "columns", "rows"), [("pcr:3", 168, 355), ("mixed:3", 80, 107)])
def test_the_mip_proves_with_a_small_model(case, columns, rows):
    trial = trial_of(case)
    result = trial.solve("mip", start=trial.solve("greedy").schedule, deadline=math.inf)
    assert result.outcome == "optimal"
    assert result.statistics["variables"] <= columns
    assert result.statistics["constraints"] <= rows
