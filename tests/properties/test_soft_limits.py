"""Replans in which limits must be missed: shifting, the misses that are called unavoidable, and the optimum."""

from dataclasses import replace

from hypothesis import assume, given
from hypothesis import strategies as st

from ofplang.schedule import installed_planners
from ofplang.schedule.analysis.shifting import shift
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Feature, Options
from ofplang.schedule.lowering.limits.unavoidable import unavoidable_misses
from ofplang.schedule.model import Stage
from ofplang.schedule.planning.promises import with_promises
from ofplang.schedule.planning.repeats import call_planner
from ofplang.schedule.testing import Trial, scenarios
from tests.profiles import examples
from tests.properties import brute_force
from tests.properties.test_across_planners import exact_planners


def limited(tiny=False):
    kinds = Feature.MAX_WAIT, Feature.GAPS, Feature.DEADLINES
    return st.one_of([scenarios(focus=kind, tiny=tiny) for kind in kinds])


def on_a_replan(scenario, shorter):
    """With soft limits, each shorter by so much, so that many are missed."""
    trial = Trial(replace(scenario, document=scenario.document | {"now": scenario.document.get("now") or 1}))
    limits = tuple(limit._replace(most=limit.most - shorter * limit.soft) for limit in trial.problem.limits)
    assume(any(limit.soft for limit in limits))
    trial.problem = with_promises(replace(trial.problem, limits=limits), ())
    return trial


def with_hard_limits(problem, *more):
    hard = [limit for limit in problem.limits if not limit.soft]
    return replace(problem, limits=(*hard, *more), objective=(Stage.MAKESPAN,))


def best_schedule(problem):
    return call_planner(installed_planners().find("cpsat"), problem, Options(seed=0)).schedule


@examples(20)
@given(limited(), st.sampled_from([0, 3, 10]))
def test_shifting_gives_an_order_its_least_worst_miss(scenario, shorter):
    """So an optimal order that is timed with no care for its limits gets the optimum back."""
    trial = on_a_replan(scenario, shorter)
    best = best_schedule(trial.problem)
    assume(best)
    shifted = shift(trial.problem, retime(with_hard_limits(trial.problem), best), lambda: False)
    assert trial.violations(shifted) == []
    assert trial.values(shifted)[0] == trial.values(best)[0]


@examples(20)
@given(limited(), st.sampled_from([3, 10, 100]), st.randoms(use_true_random=True))
def test_no_schedule_avoids_a_miss_that_is_called_unavoidable(scenario, shorter, random):
    """A limit that applies in some modes stands or falls with those of the other modes."""
    problem = on_a_replan(scenario, shorter).problem
    missed = [(limit, miss) for limit, miss in zip(problem.limits, unavoidable_misses(problem), strict=True) if miss]
    assume(missed)
    limit, miss = random.choice(missed)
    in_each_mode = [other for other in problem.limits if other.soft and other.when and other.until == limit.until]
    lesser = [one._replace(most=one.most + miss - 1, soft=False) for one in (in_each_mode if limit.when else [limit])]
    assert best_schedule(with_hard_limits(problem, *lesser)) is None


@examples(10)
@given(limited(tiny=True), st.sampled_from([3, 10]))
def test_exact_planners_agree_with_brute_force_where_limits_must_be_missed(scenario, shorter):
    trial = on_a_replan(scenario, shorter)
    try:
        best, _ = brute_force.best_schedule(trial.problem)
    except brute_force.TooLarge:
        assume(False)
    assume(best and best[0])
    for planner in exact_planners(trial):
        assert trial.values(trial.solve(*planner).schedule) == best, planner
