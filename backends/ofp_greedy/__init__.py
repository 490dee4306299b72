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
        Feature.PARKING,
        Feature.CHANGEOVERS,
        Feature.EMPTY_TRAVEL,
        Feature.BATCHES,
        Feature.PRIORITIES,
        Feature.GAP_EDGES,
        Feature.SPREADS,
        Feature.GATES,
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
        Stage.LATENESS,
        Stage.URGENT_COMPLETION_SUM,
        Stage.PARKINGS,
    }
)


def _load_greedy() -> Solve:
    from ofp_greedy.greedy import solve

    return solve


def _load_beam() -> Solve:
    from ofp_greedy.beam.planner import solve

    return solve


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
    local = replace(
        greedy,
        name="local",
        summary="improves the greedy plan by a beam search for as long as it gains, with no solver",
        role=Role.IMPROVER,
        load=_load_beam,
        share=0.9,
    )
    return greedy, local
