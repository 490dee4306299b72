"""Once its shortest stretch is given, a spread is just a minimum and a maximum for each stretch.

Searches that know only those settle that length first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ofplang.schedule.model import Limit, LimitKind, MinGap, Problem, Schedule
from ofplang.schedule.network import solution_of


def with_spreads_from(problem: Problem, shortest: Sequence[int]) -> Problem:
    """The Problem with no spreads, whose stretches are no shorter than given, and longer by at most the spread."""
    if not problem.spreads:
        return problem
    min_gaps, limits = list(problem.min_gaps), list(problem.limits)
    for spread, least in zip(problem.spreads, shortest, strict=True):
        for since, until, offset in spread.stretches:
            min_gaps.append(MinGap(since, until, offset + least))
            most = offset + least + spread.most
            limits.append(Limit(LimitKind.GAP, since, until, most, spread.label, soft=spread.soft))
    return replace(problem, spreads=(), min_gaps=tuple(min_gaps), limits=tuple(limits))


def shortest_in(problem: Problem, schedule: Schedule) -> list[int]:
    """Lengths that the schedule suits, and that leave its stretches as much room to shrink as to grow."""
    if not problem.spreads:
        return []
    solution = solution_of(problem, schedule)
    spreads = ((solution.values_of(spread), spread.most) for spread in solution.network.spreads)
    return [min(*values, (min(values) + max(values) - most) // 2) for values, most in spreads]
