"""Writing the model for other solvers."""

from __future__ import annotations

import math
from typing import NamedTuple

from ofp_mip.budget import Budget, Stopped, TooLarge
from ofp_mip.costs import Goal
from ofp_mip.formulation import formulate
from ofp_mip.matrix import ZERO, Impossible, Linear, Matrix
from ofp_mip.scale import Scale
from ofp_mip.solvers import load
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.objective import stage_values
from ofplang.schedule.analysis.paths import last_end
from ofplang.schedule.analysis.reduction import Reduction, count_repeats, written_out
from ofplang.schedule.contract import Options
from ofplang.schedule.diagnostics import Diagnostic, UsageError, warning
from ofplang.schedule.model import Problem, Schedule

_LARGEST_EXACT = 2**53
"""Solvers read floating-point numbers."""


class WholeModel(NamedTuple):
    matrix: Matrix
    stages: int
    """How many of them its objective has."""


def export(problem: Problem, options: Options) -> list[Diagnostic]:
    """Raises `UsageError` if the file cannot be written."""
    path = options.settings["export"]
    try:
        matrix, stages = whole_model(problem, options)
    except TooLarge as fault:
        why = f"the model is too large: {fault}"
    except Stopped:
        why = "planning was stopped before the model was built"
    except Impossible:
        why = "the time windows alone show that no plan keeps every limit and promise"
    else:
        try:
            # The solvers do not say why they cannot open a file.
            path.write_bytes(b"")
        except OSError as fault:
            raise UsageError(f"cannot write {path}: {fault.strerror}") from None
        load(options.settings["solver"], matrix).write(path)
        if stages == len(problem.objective):
            return []
        left_out = f"{path} minimises only the first {stages} of the {len(problem.objective)} stages"
        return [warning("model_imprecise", f"{left_out}, as weights for them all would be too large for a solver")]
    return [warning("model_not_exported", f"{path} was not written: {why}")]


def whole_model(problem: Problem, options: Options) -> WholeModel:
    """One model for all stages, in the plan's own times."""
    reduction = Reduction(problem)
    network, start = reduction.network(options.start, _stages_capped(problem, options.start))
    budget, until = Budget(network, options, math.inf), last_end(network, start)
    budget.allow(count_repeats(network, until))
    matrix, _, goals = formulate(written_out(network, until), Scale(0, 1), start, reduction.sequence(start), budget)
    while len(goals) > 1 and matrix.most(_weighted(matrix, goals)) > _LARGEST_EXACT:
        goals.pop()
    matrix.objective = _weighted(matrix, goals)
    return WholeModel(matrix, len(goals))


def _weighted(matrix: Matrix, goals: list[Goal]) -> Linear:
    """Each stage outweighs all that the later ones can gain."""
    objective = ZERO
    for goal in reversed(goals):
        objective += goal.column * (matrix.most(objective) - matrix.least(objective) + 1)
    return objective


def _stages_capped(problem: Problem, start: Schedule | None) -> int:
    """The start caps a stage only if it cannot be beaten in those before."""
    values = stage_values(problem, start) if start else ()
    beatable = (stage for stage, value in enumerate(values, 1) if value > lower_bound(problem)[stage - 1])
    return next(beatable, len(values))
