"""Missed limits for a planner that counts them. What it proves of their number says nothing of the worst of them."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.analysis.objective import count_miss_stages, stage_values
from ofplang.schedule.contract import Options, Outcome, Planner, Result
from ofplang.schedule.diagnostics import warning
from ofplang.schedule.model import COUNTING_STAGES, Problem, Stage
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.planning.result_checks import result_fault

CODE = "misses_counted"


def with_declared_stages(planner: Planner, problem: Problem) -> Problem:
    """`frozenset(Stage)` declares stages that its author never saw, so it is the older ones that tell."""
    return with_counted_misses(problem) if Stage.LIMITS_MISSED in planner.stages else problem


def with_counted_misses(problem: Problem) -> Problem:
    is_unchanged = not count_miss_stages(problem) or Stage.LIMITS_MISSED in problem.objective
    return problem if is_unchanged else _counting(problem)


def solve_in_declared_stages(planner: Planner, problem: Problem, options: Options) -> Result:
    """The two objectives agree on the schedules that miss nothing, so claims about those carry over."""
    given = with_declared_stages(planner, problem)
    if given is problem:
        return planner.load()(problem, options)
    result = planner.load()(given, replace(options, bound=_carried_over(options.bound, problem, given)))
    if result_fault(problem, result):
        return result
    result = replace(result, bound=_carried_over(tuple(result.bound or ()), given, problem) or None)
    if result.outcome is Outcome.OPTIMAL and result.schedule and stage_values(given, result.schedule)[0]:
        message = (
            f"planner {planner.name} misses as few limits as it can, so a plan with a smaller worst miss may exist"
        )
        return replace(result, outcome=Outcome.FEASIBLE, notes=(*result.notes, warning(CODE, message)))
    return result


@once_per_problem
def _counting(problem: Problem) -> Problem:
    return replace(problem, objective=(*COUNTING_STAGES, *problem.objective[count_miss_stages(problem) :]))


def _carried_over(bound: tuple[int, ...], source: Problem, target: Problem) -> tuple[int, ...]:
    leading = count_miss_stages(source)
    return (0,) * count_miss_stages(target) + bound[leading:] if bound[:leading] == (0,) * leading else ()
