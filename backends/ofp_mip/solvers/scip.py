"""SCIP, through PySCIPOpt."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyscipopt
from pyscipopt.scip import PY_SCIP_EVENTTYPE, PY_SCIP_PARAMSETTING, Expr, ExprCons, Term

from ofp_mip.matrix import Matrix
from ofp_mip.solvers.interface import OnSolution, SolverInput, SolverResult

_PROGRESS = PY_SCIP_EVENTTYPE.PRESOLVEROUND, PY_SCIP_EVENTTYPE.LPEVENT, PY_SCIP_EVENTTYPE.NODESOLVED


class Scip:
    def __init__(self, matrix: Matrix) -> None:
        self.model = model = pyscipopt.Model()
        model.hideOutput()
        self.columns = []
        for name, least, most, integral in zip(matrix.names, matrix.lower, matrix.upper, matrix.integral, strict=True):
            self.columns.append(model.addVar(name, _variable_type(integral, least, most), least, most))
        terms = [Term(column) for column in self.columns]

        def expression(factors: dict[int, int]) -> Any:
            return Expr({terms[column]: factor for column, factor in factors.items()})

        for row in matrix.rows:
            model.addCons(ExprCons(expression(row.terms), row.most if row.is_equation else None, row.most))
        model.setObjective(expression(matrix.objective.terms) + matrix.objective.constant)

    def solve(self, given: SolverInput, on_solution: OnSolution, should_stop: Callable[[], bool]) -> SolverResult:
        model = self.model
        # Cuts cost more than they gain on rows with a big M.
        model.setSeparating(PY_SCIP_PARAMSETTING.OFF)
        model.setParams(
            {
                "limits/time": min(given.seconds_left(), model.infinity()),
                "limits/primal": given.target + 0.01,
                "randomization/randomseedshift": given.seed,
                "numerics/feastol": given.tolerance,
                "misc/catchctrlc": False,
            }
        )
        if given.has_hints:
            solution = model.createSol()
            for column, value in zip(self.columns, given.matrix.hints, strict=True):
                model.setSolVal(solution, column, value)
            model.addSol(solution)

        def report(*_: object) -> None:
            best = model.getBestSol()
            on_solution([model.getSolVal(best, column) for column in self.columns])

        def stop_if_asked(*_: object) -> None:
            if should_stop():
                model.interruptSolve()

        model.attachEventHandlerCallback(report, [PY_SCIP_EVENTTYPE.BESTSOLFOUND], "solutions")
        model.attachEventHandlerCallback(stop_if_asked, _PROGRESS, "stopping")
        model.optimizeNogil()
        if model.getNSols():
            report()
        bound = model.getDualbound()
        if model.isInfinity(abs(bound)):
            bound = math.copysign(math.inf, bound)
        return SolverResult(bound=bound, nodes=model.getNTotalNodes())

    def write(self, path: Path) -> None:
        self.model.writeProblem(str(path), verbose=False)


def _variable_type(integral: bool, least: float, most: float) -> str:
    if not integral:
        return "CONTINUOUS"
    return "BINARY" if (least, most) == (0, 1) else "INTEGER"
