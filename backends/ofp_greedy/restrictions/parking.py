"""Without parking, an Object's way has half the events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ofp_greedy.restrictions.restriction import Restriction
from ofplang.schedule.analysis.excerpts import with_work
from ofplang.schedule.analysis.parking import straight_mode
from ofplang.schedule.model import STAY_PUT, Move, MoveId, Problem, Schedule
from ofplang.schedule.model.crossings import crossings


def without_parking(problem: Problem, kept: Collection[MoveId] = ()) -> Restriction:
    """An Object may park only before the `kept` moves, or where it has no straight way."""
    dropped = _second_legs(problem).difference(kept)
    if not dropped:
        return Restriction(problem)
    second_legs = {problem.moves[move].source: move for move in dropped}
    activities = [index for index in range(len(problem.activities)) if index not in second_legs]
    firsts = [index for index in range(len(problem.moves)) if index not in dropped]
    move_ids, moves = {}, []
    for new, old in enumerate(firsts):
        move = problem.moves[old]
        last = second_legs.get(move.target, old)
        move_ids[old] = move_ids[last] = new
        moves.append(move._replace(target=problem.moves[last].target, target_port=problem.moves[last].target_port))
    activity_ids = {old: new for new, old in enumerate(activities)}

    def expand(schedule: Schedule) -> Schedule:
        modes, starts = [0] * len(problem.activities), [0] * len(problem.activities)
        for old, new in activity_ids.items():
            modes[old], starts[old] = schedule.modes[new], schedule.starts[new]
        routes = [schedule.routes[move_ids[old]] for old in range(len(problem.moves))]
        departures = [schedule.departures[move_ids[old]] for old in range(len(problem.moves))]
        for relay, move in second_legs.items():
            mode = straight_mode(problem, relay, modes[problem.moves[move].target])
            assert mode is not None
            starts[relay] = departures[move] = departures[move] + routes[move].duration
            modes[relay], routes[move] = mode, STAY_PUT
        return replace(
            schedule, modes=tuple(modes), starts=tuple(starts), routes=tuple(routes), departures=tuple(departures)
        )

    def shrink(schedule: Schedule) -> Schedule:
        return replace(
            schedule,
            modes=tuple([schedule.modes[old] for old in activities]),
            starts=tuple([schedule.starts[old] for old in activities]),
            routes=tuple([schedule.routes[old] for old in firsts]),
            departures=tuple([schedule.departures[old] for old in firsts]),
        )

    direct = with_work(problem, [problem.activities[old] for old in activities], moves, activity_ids, move_ids)
    return Restriction(direct, expand, shrink)


def _second_legs(problem: Problem) -> set[MoveId]:
    """Of the Objects that have a straight way too."""

    def has_straight_way(second: Move) -> bool:
        modes, table = problem.activities[second.source].modes, crossings(problem)[problem.moves_in[second.source][0]]
        return any(not modes[table.target.modes[entered][0]].parks for _, entered in table.by_keys)

    return {index for index, move in enumerate(problem.moves) if move.unparks and has_straight_way(move)}
