"""Campaigns: several plates get their steps in one state, and park until the device has changed over for them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ofp_greedy.restrictions.restriction import Restriction
from ofplang.schedule.analysis.strands import Strand
from ofplang.schedule.model import ActivityId, Kind, MachineId, ObjectId, Problem, Schedule, SpotId, State
from ofplang.schedule.network import network_of

_MOST_PLATES = 100
"""In one campaign. Each looks for gaps among all of the others."""


class Campaigns(NamedTuple):
    parked_on: dict[ActivityId, int]
    """The relays at which a plate waits for a changeover, each with its mode."""
    numbers: dict[ObjectId, int]
    """The campaign that each of those plates is in."""
    saved: int
    """About how much time that saves."""


class _Wait(NamedTuple):
    relay: ActivityId
    saves: int
    """If the changeover that follows is shared."""


def likely_campaigns(problem: Problem, order: Sequence[Strand]) -> Campaigns:
    """A plate parks where it was loaded, or else on a spot that no plate begins or ends on. Those limit a campaign."""
    ends = (a for a in problem.activities if a.kind in (Kind.ARRIVAL, Kind.DELIVERY) and len(a.modes) == 1)
    reserved = {spot for activity in ends for spot in activity.modes[0].inputs + activity.modes[0].outputs}
    reserved.update(index for index, spot in enumerate(problem.spots) if spot.held_by)
    parked_on: dict[ActivityId, int] = {}
    numbers: dict[ObjectId, int] = {}
    taken: set[SpotId] = set()
    number = saved = priority = 0
    for strand in order:
        if not (waits := list(_waits(problem, strand))):
            continue
        job = problem.jobs[problem.activities[strand.activities[0]].job]
        spots = _parking_spots(problem, strand, waits, reserved)
        if taken and (taken.issuperset(spots) or len(taken) == _MOST_PLATES or job.priority != priority):
            number, taken = number + 1, set()
        if (spot := next((spot for spot in spots if spot not in taken), None)) is not None:
            saved += sum(wait.saves for wait in waits) if taken else 0
            taken.add(spot)
            priority = job.priority
            parked_on |= {wait.relay: _parking_modes(problem, wait.relay)[spot] for wait in waits}
            numbers[problem.moves[problem.moves_out[waits[0].relay][0]].object] = number
    return Campaigns(parked_on, numbers, saved)


def parked_for(problem: Problem, campaigns: Campaigns) -> Restriction:
    """Each of their relays keeps only its mode."""
    parked_on, activities = campaigns.parked_on, list(problem.activities)
    shared = {mode: (mode,) for relay, place in parked_on.items() for mode in [activities[relay].modes[place]]}
    for relay, place in parked_on.items():
        activities[relay] = activities[relay]._replace(modes=shared[activities[relay].modes[place]])
    limits = [limit for limit in problem.limits if limit.when is None or limit.when[0] not in parked_on]

    def expand(schedule: Schedule) -> Schedule:
        return replace(schedule, modes=tuple([parked_on.get(a, mode) for a, mode in enumerate(schedule.modes)]))

    return Restriction(replace(problem, activities=tuple(activities), limits=tuple(limits)), expand)


def in_phases(problem: Problem, order: Sequence[Strand], numbers: Mapping[ObjectId, int]) -> list[Strand]:
    """The strands in parts, cut wherever a plate must park. A campaign's first parts all come before its second."""
    phases = [0] * len(problem.activities)
    for index, moves in enumerate(problem.moves_in):
        for before in *(problem.moves[move].source for move in moves), *problem.steps_before[index]:
            phases[index] = max(phases[index], phases[before] + problem.activities[before].modes[0].parks)
    turns: dict[int, int] = {}
    parts: dict[tuple[int, int, int], list[ActivityId]] = defaultdict(list)
    for place, strand in enumerate(order):
        objects = (problem.moves[move].object for move in strand.moves)
        number = next((numbers[one] for one in objects if one in numbers), None)
        turn = place if number is None else turns.setdefault(number, place)
        for activity in strand.activities:
            parts[turn, phases[activity], place].append(activity)
    return [Strand(parts[key], [move for a in parts[key] for move in problem.moves_in[a]]) for key in sorted(parts)]


def _waits(problem: Problem, strand: Strand) -> Iterator[_Wait]:
    """Before each step that needs another state than the strand left its device in, if parking takes less time."""
    left_in: dict[MachineId, State] = {}
    for index in strand.activities:
        mode, moves = problem.activities[index].modes[0], problem.moves_in[index]
        for machine in mode.machines:
            if (setups := problem.machines[machine].setups) is None or mode.state is None:
                continue
            before, left_in[machine] = left_in.get(machine, mode.state), mode.state
            if len(moves) == 1 and problem.moves[moves[0]].unparks:
                detour = network_of(problem).events[len(problem.activities) + moves[0]].choice.longest
                if (saves := setups.times[before][mode.state] + setups.times[mode.state][before] - 2 * detour) > 0:
                    yield _Wait(problem.moves[moves[0]].source, saves)


def _parking_spots(problem: Problem, strand: Strand, waits: Sequence[_Wait], reserved: set[SpotId]) -> list[SpotId]:
    """Those that would do for all of its waits, its own first."""
    arrivals = (problem.activities[index] for index in strand.activities)
    own = [activity.modes[0].outputs[0] for activity in arrivals if activity.kind is Kind.ARRIVAL]
    first, *others = (_parking_modes(problem, wait.relay) for wait in waits)
    spots = (*(spot for spot in own if spot in first), *(spot for spot in first if spot not in reserved))
    return [spot for spot in spots if all(spot in other for other in others)]


def _parking_modes(problem: Problem, relay: ActivityId) -> dict[SpotId, int]:
    return {mode.inputs[0]: place for place, mode in enumerate(problem.activities[relay].modes) if mode.parks}
