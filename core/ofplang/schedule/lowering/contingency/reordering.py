"""From a schedule that some outcome could bring to a deadlock, to one like it that is safe."""

from __future__ import annotations

import math
from functools import partial

from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.settling import settle
from ofplang.schedule.analysis.shifting import shift
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.lowering.contingency.contingency import Contingency
from ofplang.schedule.lowering.contingency.dispatch import SafeDispatch
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import solution_of

_ROUNDS = 3
"""Timing an order may change the order of unrelated moves, which then has to be made safe again."""


def made_safe(contingency: Contingency, schedule: Schedule) -> Schedule | None:
    """Where waiting would cost a limit, ever fewer Objects are let in at once."""
    worth_of = partial(worth, contingency.problem)
    found: list[Schedule] = []
    most_under_way = math.inf
    while most_under_way >= 1:
        safe, peak = _dispatched(contingency, schedule, most_under_way)
        found += safe
        if any(worth_of(one).soft_misses <= worth_of(schedule).soft_misses for one in safe):
            break
        most_under_way = min(most_under_way, peak) * 2 // 3
    return min(found, key=worth_of, default=None)


def _dispatched(contingency: Contingency, schedule: Schedule, most_under_way: float) -> tuple[list[Schedule], int]:
    """Any safe schedules that come of it, and the most Objects that were under way at once."""
    for _ in range(_ROUNDS):
        dispatch = SafeDispatch(contingency, schedule, most_under_way)
        draft = dispatch.run()
        timings = _timings(contingency.problem, draft) if draft else []
        safe = list(filter(contingency.is_safe, timings))
        if safe or not timings:
            break
        schedule = timings[0]
    return safe, dispatch.most_under_way


def _timings(problem: Problem, draft: Schedule) -> list[Schedule]:
    """With the draft's own times as far as they can be kept, and as early as can be."""
    kept = retime(problem, draft, dict(enumerate(solution_of(problem, draft).starts)))
    has_soft_limits = any(limit.soft for limit in problem.limits)
    earliest = shift(problem, draft, lambda: False) if has_soft_limits else retime(problem, draft)
    timings = kept, earliest and settle(problem, earliest)
    return [one for one in timings if one and not worth(problem, one).hard_misses]
