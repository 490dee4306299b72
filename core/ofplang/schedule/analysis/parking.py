"""Taking back the parkings that a schedule can do without."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.model import STAY_PUT, ActivityId, MoveId, Problem, Schedule

_EFFORT, _LEAST_TRIES = 50_000, 2
"""How many events may be timed in all, and how often even the largest schedule may be."""


def parked(problem: Problem, schedule: Schedule) -> list[MoveId]:
    """The moves that take an Object on from a relay that it need not have parked at, but has."""
    return [i for i, move in enumerate(problem.moves) if move.unparks and schedule.routes[i] != STAY_PUT]


def without_needless_parking(problem: Problem, schedule: Schedule) -> Schedule:
    """Each parked Object goes straight to its target instead, if the schedule is no worse in the same order of work."""
    tries_left = max(_LEAST_TRIES, _EFFORT // (1 + len(problem.activities) + len(problem.moves)))
    for move in parked(problem, schedule):
        for direct in _going_straight(problem, schedule, move):
            if not tries_left:
                return schedule
            tries_left -= 1
            if (timed := retime(problem, direct)) and worth(problem, timed) < worth(problem, schedule):
                schedule = timed
                break
    return schedule


def straight_mode(problem: Problem, relay: ActivityId, target_mode: int) -> int | None:
    """The relay's mode in which the Object does not park, but is where the target needs it."""
    move = problem.moves[problem.moves_out[relay][0]]
    spots = (problem.activities[move.target].modes[target_mode].inputs[move.target_port],)
    modes = enumerate(problem.activities[relay].modes)
    return next((place for place, mode in modes if mode.inputs == spots and not mode.parks), None)


def _going_straight(problem: Problem, schedule: Schedule, second: MoveId) -> Iterator[Schedule]:
    """In the place of the second leg, or of the first. The times only tell the order."""
    relay = problem.moves[second].source
    (first,) = problem.moves_in[relay]
    mode = straight_mode(problem, relay, schedule.modes[problem.moves[second].target])
    if mode is None:
        return
    routes = problem.routes_for(problem.moves[first], schedule.modes[problem.moves[first].source], mode)
    for leg in (second, first) if routes else ():
        route = next((one for one in routes if one.transporter == schedule.routes[leg].transporter), routes[0])
        modes, starts = list(schedule.modes), list(schedule.starts)
        ways, departures = list(schedule.routes), list(schedule.departures)
        modes[relay], ways[first], ways[second], departures[first] = mode, route, STAY_PUT, schedule.departures[leg]
        starts[relay] = departures[second] = schedule.departures[leg] + route.duration
        yield replace(
            schedule, modes=tuple(modes), starts=tuple(starts), routes=tuple(ways), departures=tuple(departures)
        )
