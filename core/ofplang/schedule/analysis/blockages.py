"""What blocks what, when the Objects cannot all get to the end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.findings import Culprit, Finding, activity_name, holding, object_name
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.untimed import UntimedState
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import FOREVER, UNPLANNED, ActivityId, Kind, MoveId, Problem, SpotId
from ofplang.schedule.phrases import listed

_CODE = "objects_deadlocked"
_MOST_SAID = 3


def held_spots_needed(problem: Problem) -> list[Finding]:
    """Work whose every mode needs a spot that is held for good. This takes no search, so it works at any size."""
    since = {index: start for index, spot in enumerate(problem.spots) for start, end in spot.busy if end == FOREVER}
    if not since:
        return []
    ever, already = set(since), {spot for spot, start in since.items() if start <= problem.now}
    blocked: dict[tuple[SpotId, ...], list[ActivityId]] = defaultdict(list)
    for index, (activity, viable) in enumerate(zip(problem.activities, viable_modes(problem), strict=True)):
        held = ever if activity.kind is Kind.DELIVERY else already
        needs = [held.intersection(activity.modes[mode].inputs + activity.modes[mode].outputs) for mode in viable]
        if needs and all(needs) and activity.kind is not Kind.ARRIVAL:
            blocked[tuple(sorted({spot for spots in needs for spot in spots}))].append(index)
    return [_only_place(problem, spots, work) for spots, work in list(blocked.items())[:_MOST_SAID]]


def crowded_start(pooled: Pooled, state: UntimedState, arrival: ActivityId) -> Finding:
    """An Object is said to be where something else is."""
    problem = pooled.original
    spot = problem.activities[arrival].modes[0].outputs[0]
    others = listed(_holders(pooled, state, pooled.first_spot.get(spot, spot)))
    message = (
        f"{object_name(problem, problem.moves_out[arrival][0])} starts on {problem.spots[spot].name}, "
        f"which already holds {others}: move one of them"
    )
    return Finding(_CODE, message, culprit=Culprit("spot", problem.spots[spot].name))


def entry_clash(problem: Problem) -> Finding | None:
    """An Object appears on a spot that the one before it cannot have left."""
    arrivals = [index for index, activity in enumerate(problem.activities) if activity.kind is Kind.ARRIVAL]
    last: dict[SpotId, tuple[MoveId, int]] = {}
    for index in sorted(arrivals, key=lambda index: problem.activities[index].earliest):
        arrival, (move,) = problem.activities[index], problem.moves_out[index]
        (spot,) = arrival.modes[0].outputs
        if spot in last and (gone := last[spot][1]) > arrival.earliest:
            message = (
                f"{object_name(problem, move)} appears on {problem.spots[spot].name} at {arrival.earliest}, and "
                f"{object_name(problem, last[spot][0])} cannot be off it before {gone}: "
                "release it later, or load it on another spot"
            )
            return Finding("infeasible", message, culprit=Culprit("job", problem.jobs[arrival.job].name))
        last[spot] = move, arrival.earliest + arrival.modes[0].duration + windows(problem).travels[move]
    return None


def dead_end(pooled: Pooled, state: UntimedState) -> Finding:
    """Who waits for what, at the end of the order that got furthest. Those who wait for one place are one clause."""
    waiting: dict[tuple[SpotId, ...], list[str]] = defaultdict(list)
    # Objects in nobody's way only queue behind the trouble.
    for _, name, wanted in sorted(_waits(state), key=lambda wait: not wait[0]):
        if full := tuple(spot for spot in sorted(wanted) if state.room[spot] <= 0 or spot in state.held):
            waiting[full].append(name)
    if not waiting:
        return Finding(_CODE, "some Object has no route onward from any spot that it can get to: add routes")
    said = list(waiting.items())[:_MOST_SAID]
    clauses = [
        f"{listed(names, most=2)} {'waits' if len(names) == 1 else 'wait'} for {_taken(pooled, state, spots)}"
        for spots, names in said
    ]
    device = _parking_device(pooled, state)
    parking = f"give {device} `x-parking: true`" if device else "add a device with `x-parking: true`, and routes to it"
    advice = f"{parking}, so that an Object can wait there, or plan fewer Objects at once"
    if any(_is_delivered(state, move) for spots, _ in said for move in _objects_on(state, spots[0])):
        advice = "bind the outputs to spots that no step needs"
    return Finding(_CODE, f"every order gets stuck; at best, {'; '.join(clauses)}: {advice}")


def _parking_device(pooled: Pooled, state: UntimedState) -> str | None:
    """One with a free spot that could take a waiting Object out of the way. One that no step uses is best."""
    problem, first = pooled.original, pooled.first_spot.get
    modes = [mode for modes in {id(a.modes): a.modes for a in problem.activities}.values() for mode in modes]
    used = {machine for mode in modes for machine in mode.machines}
    parking = {mode.inputs[0] for mode in modes if mode.parks}
    ways = [(spot, state.wanted(move)) for move, spot in state.in_the_way.items() if state.places[move] > 0]

    def could_help(spot: SpotId) -> bool:
        return any(
            (origin, spot) in problem.routes
            and spot not in wanted
            and any((spot, to) in problem.routes for to in wanted)
            for origin, wanted in ways
        )

    free = (spot for spot in range(len(problem.spots)) if state.room[first(spot, spot)] > 0 and spot not in state.held)
    devices = [problem.spots[spot].device for spot in free if spot not in parking and could_help(spot)]
    return problem.machines[min(devices, key=used.__contains__)].name if devices else None


def _only_place(problem: Problem, spots: tuple[SpotId, ...], work: list[ActivityId]) -> Finding:
    def name(index: ActivityId) -> str:
        is_step = problem.activities[index].kind is Kind.STEP
        return activity_name(problem, index) if is_step else object_name(problem, problem.moves_in[index][0])

    place, them = ("is the only place", "it") if len(spots) == 1 else ("they are the only places", "one")
    message = (
        f"{listed(holding(problem.spots[spot]) for spot in spots)}, and {place} for "
        f"{listed(map(name, work), most=2)}: clear {them}, or take that work out"
    )
    return Finding(_CODE, message, culprit=Culprit("spot", problem.spots[spots[0]].name))


def _waits(state: UntimedState) -> Iterator[tuple[bool, str, set[SpotId]]]:
    """Whether it is in anyone's way, its name, and the spots that it could go on to."""
    problem = state.problem
    for index, activity in enumerate(problem.activities):
        choices = state.viable[index] if state.modes[index] == UNPLANNED else (state.modes[index],)
        modes = [activity.modes[choice] for choice in choices]
        for port, move in enumerate(problem.moves_in[index]):
            if state.places[move] > 0:
                wanted = {mode.inputs[port] for mode in modes} - {state.spot_of(move)}
                yield move in state.in_the_way, object_name(problem, move), wanted
        if not state.done[index] and not state.missing[index]:
            wanted = {spot for mode in modes for spot in mode.outputs if spot not in mode.inputs}
            yield bool(problem.moves_in[index]), activity_name(problem, index), wanted


def _taken(pooled: Pooled, state: UntimedState, spots: tuple[SpotId, ...]) -> str:
    members = [member for spot in spots for member in pooled.spot_pools.get(spot, (spot,))]
    names = listed(pooled.original.spots[member].name for member in members)
    holders = listed(name for spot in spots[:_MOST_SAID] for name in _holders(pooled, state, spot))
    return f"{names}, which holds {holders}" if len(members) == 1 else f"one of {names}, which hold {holders}"


def _holders(pooled: Pooled, state: UntimedState, spot: SpotId) -> list[str]:
    members = [pooled.original.spots[member] for member in pooled.spot_pools.get(spot, (spot,))]
    return [member.held_by for member in members if member.held_by] + [
        "the finished " * _is_delivered(state, move) + object_name(state.problem, move)
        for move in _objects_on(state, spot)
    ]


def _objects_on(state: UntimedState, spot: SpotId) -> list[MoveId]:
    return [move for move, place in enumerate(state.places) if place and state.spot_of(move) == spot]


def _is_delivered(state: UntimedState, move: MoveId) -> bool:
    return state.places[move] < 0 and state.problem.activities[state.problem.moves[move].target].kind is Kind.DELIVERY
