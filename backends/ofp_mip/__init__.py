"""The `mip` planner: one mixed-integer formulation of the whole Problem, for HiGHS or SCIP."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ofplang.schedule.contract import Feature, Options, Planner, Role, Setting, Solve, hookimpl
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.model import Problem, Stage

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
    from ofp_mip.search import solve

    return solve


def _export(problem: Problem, options: Options) -> Iterable[Diagnostic]:
    if options.settings["export"] is None:
        return ()
    from ofp_mip.export import export

    return export(problem, options)


def _solver(text: str) -> str:
    if text not in ("highs", "scip"):
        raise ValueError("choose highs or scip")
    return text


def _model_file(text: str) -> Path:
    path = Path(text)
    if path.suffix not in (".mps", ".lp"):
        raise ValueError("the file's name must end in .mps or .lp")
    return path


@hookimpl
def ofp_schedule_planners() -> Iterable[Planner]:
    yield Planner(
        name="mip",
        summary="proves small plans optimal by mixed-integer programming",
        role=Role.EXACT,
        features=_FEATURES,
        stages=_STAGES,
        reads_repeats=True,
        load=_load,
        preview=_export,
        settings=(
            Setting("solver", _solver, "scip", "scip or highs"),
            Setting("export", _model_file, None, "also write the model to this .mps or .lp file"),
        ),
    )
