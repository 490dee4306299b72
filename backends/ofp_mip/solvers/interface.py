"""What the search needs of a solver."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ofp_mip.matrix import Matrix

ColumnValues = Sequence[float]
"""One for each column."""
OnSolution = Callable[[ColumnValues], None]


class SolverInput(NamedTuple):
    """Plain data, so that it can be sent to another process."""

    solver: str
    matrix: Matrix
    deadline: float
    seed: int
    has_hints: bool
    target: int
    """A solution that is this good ends the search."""
    tolerance: float
    """How far from whole a whole column may be."""

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())


class SolverResult(NamedTuple):
    bound: float
    """Infinite if there is no solution, and minus infinity if nothing is known."""
    nodes: int


class Solver(Protocol):
    def solve(self, given: SolverInput, on_solution: OnSolution, should_stop: Callable[[], bool]) -> SolverResult:
        """Search on one thread, without holding the interpreter's lock."""

    def write(self, path: Path) -> None:
        """In the format that the file's suffix names."""
