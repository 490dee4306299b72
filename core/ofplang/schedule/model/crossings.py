"""The routes by which each move can be made, for each pair of modes at its ends."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.lab import Route, SpotId
from ofplang.schedule.model.problem import Problem
from ofplang.schedule.model.work import Move


class Crossing(NamedTuple):
    """A move under one pair of modes."""

    origin: SpotId
    destination: SpotId
    routes: tuple[Route, ...]


Crossings = dict[tuple[int, int], Crossing]
"""By source mode and target mode. A pair without a route is left out."""


def shape_of(problem: Problem, move: Move) -> tuple[object, ...]:
    """Equal for moves that have the same crossings."""
    source, target = problem.activities[move.source], problem.activities[move.target]
    return id(source.modes), move.source_port, id(target.modes), move.target_port, move.pairs


@once_per_problem
def crossings(problem: Problem) -> list[Crossings]:
    """Each move's crossings. Moves of one shape share one table."""
    tables: dict[tuple[object, ...], Crossings] = {}
    found = []
    for move in problem.moves:
        if (table := tables.get(shape := shape_of(problem, move))) is None:
            table = tables[shape] = {
                (m, n): Crossing(*problem.spots_of(move, m, n), routes)
                for m in range(len(problem.activities[move.source].modes))
                for n in range(len(problem.activities[move.target].modes))
                if (routes := problem.routes_for(move, m, n))
            }
        found.append(table)
    return found
