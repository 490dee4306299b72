"""The two searches of `local`, as the pipeline calls them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from random import Random

from ofp_greedy.dispatch.dispatcher import ForwardDispatcher, can_dispatch
from ofp_greedy.dispatch.itineraries import itineraries
from ofp_greedy.local.reinsertion import reinsert
from ofp_greedy.local.reordering import Reorderer
from ofp_greedy.ordering.outline import outlines
from ofp_greedy.ordering.priorities import by_priority
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.strands import strands
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.model import Problem, Schedule

_SECONDS_PER_DISPATCH = 70e-6
"""For each activity."""
_MOST_EFFORT = 20
"""Reordering has nothing to show until it has been through all the work."""


def solve_by_reinsertion(problem: Problem, options: Options) -> Result:
    if options.start is None:
        return Result(Outcome.UNKNOWN)
    return _best_of(problem, options, reinsert(problem, options.start, options, Random(options.seed)))


def solve_by_reordering(problem: Problem, options: Options) -> Result:
    pooled = pool(problem)
    timed = (retime(problem, pooled.spread(found, options.start)) for found in _rebuilt(problem, options) if found)
    return _best_of(problem, options, filter(None, timed))


def _rebuilt(problem: Problem, options: Options) -> Iterator[Schedule | None]:
    pooled, chance, effort = pool(problem), Random(options.seed), min(options.effort, _MOST_EFFORT)
    order = by_priority(pooled, strands(pooled.problem))
    if (outline := next(outlines(pooled, order, options.should_stop), None)) is None:
        return
    if can_dispatch(pooled.problem):
        ways = itineraries(pooled, order, outline.visits)
        for turn in range(min(6, int(effort / 4 / _SECONDS_PER_DISPATCH / len(problem.activities)))):
            yield ForwardDispatcher(pooled, ways, chance.uniform(0.7, 2), longest_first=turn % 2 == 1).run(
                options.should_stop
            )
    yield Reorderer(pooled, outline, chance, options.should_stop).run(effort * 3 / 4)


def _best_of(problem: Problem, options: Options, found: Iterable[Schedule]) -> Result:
    best = options.start
    best_worth = worth(problem, best) if best else None
    for schedule in found:
        value = worth(problem, schedule)
        if not value.hard_misses and not any(value.broken_promises) and (best_worth is None or value < best_worth):
            best, best_worth = schedule, value
            if options.on_schedule:
                options.on_schedule(schedule)
    return Result(Outcome.FEASIBLE if best else Outcome.UNKNOWN, best)
