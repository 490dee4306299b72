"""HiGHS, through highspy."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import highspy
import numpy as np

from ofp_mip.matrix import Matrix
from ofp_mip.solvers.interface import OnSolution, SolverInput, SolverResult

_Status = highspy.HighsModelStatus
_BOUNDED = _Status.kOptimal, _Status.kTimeLimit, _Status.kInterrupt, _Status.kObjectiveTarget
_BRANCH_SOONER = {
    "mip_allow_cut_separation_at_nodes": False,
    "mip_find_analytic_centre": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 0,
}
"""With a big M in most rows, the linear relaxation says too little to be worth studying."""


class Highs:
    def __init__(self, matrix: Matrix) -> None:
        self.highs = highspy.Highs()  # type: ignore[no-untyped-call]
        self._set(output_flag=False)
        rows = matrix.rows
        model = highspy.HighsLp()
        model.num_col_ = len(matrix.names)
        model.num_row_ = len(rows)
        model.col_names_ = matrix.names
        model.col_lower_ = np.array(matrix.lower, float)
        model.col_upper_ = np.array(matrix.upper, float)
        kinds = highspy.HighsVarType
        model.integrality_ = [kinds.kInteger if integral else kinds.kContinuous for integral in matrix.integral]
        model.col_cost_ = np.array([matrix.objective.terms.get(column, 0) for column in range(model.num_col_)], float)
        model.offset_ = matrix.objective.constant
        model.row_lower_ = [row.most if row.is_equation else -math.inf for row in rows]
        model.row_upper_ = [row.most for row in rows]
        model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
        model.a_matrix_.start_ = [0, *accumulate(len(row.terms) for row in rows)]
        model.a_matrix_.index_ = [column for row in rows for column in row.terms]
        model.a_matrix_.value_ = [factor for row in rows for factor in row.terms.values()]
        _check(self.highs.passModel(model), "take the model")

    def solve(self, given: SolverInput, on_solution: OnSolution, should_stop: Callable[[], bool]) -> SolverResult:
        highs = self.highs
        self._set(
            **_BRANCH_SOONER,
            time_limit=given.seconds_left(),
            random_seed=given.seed,
            threads=1,
            mip_rel_gap=0.0,
            mip_feasibility_tolerance=given.tolerance,
            objective_target=given.target + 0.01,
        )
        if given.has_hints:
            solution = highspy.HighsSolution()
            solution.col_value = np.array(given.matrix.hints, float)
            _check(highs.setSolution(solution), "take the start")
        highs.cbMipImprovingSolution.subscribe(lambda event: on_solution(event.data_out.mip_solution.tolist()))
        highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(should_stop()))
        highs.run()
        info = highs.getInfo()
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            on_solution(highs.getSolution().col_value)
        return SolverResult(bound=self._bound(), nodes=max(0, info.mip_node_count))

    def write(self, path: Path) -> None:
        _check(self.highs.writeModel(str(path)), "write the model")

    def _bound(self) -> float:
        status = self.highs.getModelStatus()
        if status == _Status.kInfeasible:
            return math.inf
        return self.highs.getInfo().mip_dual_bound if status in _BOUNDED else -math.inf

    def _set(self, **options: Any) -> None:
        for name, value in options.items():
            _check(self.highs.setOptionValue(name, value), f"set {name}")


def _check(status: highspy.HighsStatus, doing: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise RuntimeError(f"HiGHS could not {doing}")
