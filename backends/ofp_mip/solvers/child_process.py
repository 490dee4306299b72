"""Running a solver in a process of its own. Neither solver can be stopped within a long linear programme."""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import wait

from ofp_mip.solvers import solve_in_this_process
from ofp_mip.solvers.interface import OnSolution, SolverInput, SolverResult
from ofplang.schedule.processes import ChildProcess, ParentProcess, ProcessEnded

_POLL_SECONDS = 0.02
_GRACE_SECONDS = 0.5
"""For a solver that is asked to stop, to report its bound."""


def solve_in_child_process(
    given: SolverInput, on_solution: OnSolution, should_stop: Callable[[], bool]
) -> SolverResult:
    """A solver that does not stop soon after `should_stop()` turns true is killed, and has then proved nothing."""
    child = ChildProcess()
    try:
        solving = child.submit(_solve, given, on_message=on_solution)
        while not solving.done() and not should_stop():
            wait([solving], _POLL_SECONDS)
        child.ask_to_stop()
        wait([solving], _GRACE_SECONDS)
    finally:
        child.kill()
        status = child.wait()
    try:
        return solving.result()
    except ProcessEnded:
        if should_stop():
            return SolverResult(bound=-math.inf, nodes=0)
        raise RuntimeError(f"the process of solver {given.solver} ended with status {status}") from None


def _solve(parent: ParentProcess, given: SolverInput) -> SolverResult:
    return solve_in_this_process(given, parent.send, parent.should_stop)
