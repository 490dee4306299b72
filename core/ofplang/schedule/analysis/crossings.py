"""The ways in which each move can be made, and the modes that leave a way open."""

from __future__ import annotations

from ofplang.schedule.model import Problem
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.crossings import Crossing, crossings

__all__ = ["Crossing", "crossings", "viable_modes"]


@once_per_problem
def viable_modes(problem: Problem) -> list[tuple[int, ...]]:
    """Each activity's modes, less those that no Object could reach or leave. If one has none, there is no schedule."""
    every = {count: tuple(range(count)) for count in {len(activity.modes) for activity in problem.activities}}
    viable = [every[len(activity.modes)] for activity in problem.activities]
    tables = crossings(problem)
    doubtful = {index for index, table in enumerate(tables) if not table.has_every_mode}
    while doubtful:
        move = problem.moves[index := doubtful.pop()]
        sources, targets = set(viable[move.source]), set(viable[move.target])
        pairs = [(m, n) for m, n in tables[index] if m in sources and n in targets]
        for activity, kept in (move.source, {m for m, _ in pairs}), (move.target, {n for _, n in pairs}):
            if len(kept) < len(viable[activity]):
                viable[activity] = tuple(sorted(kept))
                doubtful.update(problem.moves_in[activity], problem.moves_out[activity])
    return viable
