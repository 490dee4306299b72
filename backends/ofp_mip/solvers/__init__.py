"""The solvers. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable

from ofp_mip.matrix import Matrix
from ofp_mip.solvers.interface import OnSolution, Solver, SolverInput, SolverResult


def load(solver: str, matrix: Matrix) -> Solver:
    if solver == "highs":
        from ofp_mip.solvers.highs import Highs

        return Highs(matrix)
    from ofp_mip.solvers.scip import Scip

    return Scip(matrix)


def solve_in_this_process(given: SolverInput, on_solution: OnSolution, should_stop: Callable[[], bool]) -> SolverResult:
    return load(given.solver, given.matrix).solve(given, on_solution, should_stop)
