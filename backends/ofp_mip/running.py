"""Running a solver on a matrix, and believing no more than its arithmetic can show."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from queue import SimpleQueue
from typing import NamedTuple

from ofp_mip.matrix import Matrix
from ofp_mip.solvers import solve_in_this_process
from ofp_mip.solvers.child_process import solve_in_child_process
from ofp_mip.solvers.interface import ColumnValues, OnSolution, SolverInput
from ofplang.schedule.contract import Cancel, Options
from ofplang.schedule.interruptible import next_from

LARGEST_SAFE_FACTOR = 10**6
"""Up to here, a tolerance that the solvers can keep lets a row give way by a tenth of a tick at most."""
MOST_ROWS_IN_THIS_PROCESS = 3_000
"""A model this small stops promptly when asked, and may be solved sooner than a process starts."""


class ProvedBound(NamedTuple):
    least: float | None
    """No solution is below this whole number, which is infinite if there is none. None if the arithmetic is unsafe."""
    nodes: int


def minimise(matrix: Matrix, options: Options, target: int, on_solution: OnSolution) -> ProvedBound:
    """The solver has a thread of its own, so that this one can take signals. Solutions are handed over on this one."""
    options = replace(options, cancel=Cancel(options.cancel))
    largest = matrix.largest_factor()
    given = SolverInput(
        solver=options.settings["solver"],
        matrix=matrix,
        deadline=options.deadline,
        seed=(options.seed or 0) % 2**31,
        has_hints=options.start is not None,
        target=target,
        tolerance=min(1e-6, 0.1 / min(largest, LARGEST_SAFE_FACTOR)),
    )
    solve = solve_in_this_process if len(matrix.rows) <= MOST_ROWS_IN_THIS_PROCESS else solve_in_child_process
    found: SimpleQueue[ColumnValues | None] = SimpleQueue()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(solve, given, found.put, options.should_stop)
        running.add_done_callback(lambda _: found.put(None))
        try:
            while (values := next_from(found)) is not None:
                on_solution(values)
        finally:
            options.cancel.set()
    bound, nodes = running.result()
    if largest > LARGEST_SAFE_FACTOR:
        return ProvedBound(None, nodes)
    return ProvedBound(bound if math.isinf(bound) else math.ceil(bound - 0.1), nodes)
