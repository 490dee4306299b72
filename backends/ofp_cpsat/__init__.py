"""The default planner: the Network, solved by OR-Tools' CP-SAT."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ofplang.schedule.contract import Feature, Planner, Role, Setting, Solve, hookimpl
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


def _load() -> Solve:
    from ofp_cpsat.stages import solve

    return solve


def _load_windows() -> Solve:
    from ofp_cpsat.window_search import solve

    return solve


def _load_waiting() -> Solve:
    from ofp_cpsat.reduce_waiting import solve

    return solve


def _switch(text: str) -> str:
    if text not in ("on", "off"):
        raise ValueError("it must be on or off")
    return text


@hookimpl
def ofp_schedule_planners() -> Iterable[Planner]:
    windows = Planner(
        name="cpsat-windows",
        summary="solves one time window after another",
        role=Role.IMPROVER,
        features=_FEATURES,
        stages=_STAGES,
        reads_repeats=True,
        load=_load_windows,
    )
    waiting = replace(windows, name="cpsat-waits", summary="cuts waiting", role=Role.FINISHER, load=_load_waiting)
    yield Planner(
        name="cpsat",
        summary="searches with OR-Tools' CP-SAT, and proves a plan optimal if it has the time",
        role=Role.EXACT,
        features=_FEATURES,
        stages=_STAGES,
        reads_repeats=True,
        load=_load,
        settings=(
            Setting("pools", _switch, "on", "count like bays, arms and devices instead of choosing among them"),
            Setting("symmetry", _switch, "on", "start like plates and jobs in their listed order"),
        ),
        takes_turns=True,
        partners=(windows, waiting),
    )
