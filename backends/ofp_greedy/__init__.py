"""Planners that need no solver: `greedy` builds a schedule, and `local` improves one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ofplang.schedule.contract import Feature, Planner, Role, Solve, hookimpl
from ofplang.schedule.model import Stage

_FEATURES = frozenset(
    {
        Feature.MOVES,
        Feature.INSTANT_MOVES,
        Feature.RELAYS,
        Feature.BUSY,
        Feature.DOWNTIME,
        Feature.STOCKS,
        Feature.REFILLS,
        Feature.PROMISES,
        Feature.MAX_WAIT,
        Feature.GAPS,
        Feature.DEADLINES,
        Feature.RECOVERY,
        Feature.ATTENDANCE,
    }
)
_STAGES = frozenset(
    {
        Stage.WORST_MISS,
        Stage.TOTAL_MISS,
        Stage.WORST_TARDINESS,
        Stage.TOTAL_TARDINESS,
        Stage.COMPLETION_TIME_SUM,
        Stage.MAKESPAN,
        Stage.REPLENISHMENT_COUNT,
    }
)


def _load_greedy() -> Solve:
    from ofp_greedy.construct import solve

    return solve


def _load_reinsertion() -> Solve:
    from ofp_greedy.local.planners import solve_by_reinsertion

    return solve_by_reinsertion


def _load_reordering() -> Solve:
    from ofp_greedy.local.planners import solve_by_reordering

    return solve_by_reordering


@hookimpl
def ofp_schedule_planners() -> Iterable[Planner]:
    greedy = Planner(
        name="greedy",
        summary="builds a plan at once, without searching",
        role=Role.CONSTRUCTOR,
        features=_FEATURES,
        stages=_STAGES,
        reads_repeats=True,
        load=_load_greedy,
        assists=True,
    )
    reordering = replace(
        greedy, name="local-order", summary="reorders and staggers jobs", role=Role.IMPROVER, load=_load_reordering
    )
    local = replace(
        reordering,
        name="local",
        summary="improves the greedy plan for as long as it gains, with no solver",
        load=_load_reinsertion,
        partners=(reordering,),
    )
    return greedy, local
