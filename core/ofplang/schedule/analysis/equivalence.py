"""Which bays, devices and arms the work cannot tell apart. The Network says, so no rule can be overlooked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from ofplang.schedule.model import FOREVER, Activity, Kind, MachineId, Mode, Problem, SpotId
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.crossings import shape_of
from ofplang.schedule.network import Choice, Option, Resource, ResourceId, event_at, network_of
from ofplang.schedule.network.compiler import mode_option, spot_resource


class Like(NamedTuple):
    """A class of like resources. One that is not `poolable` could give a false optimum if it were counted."""

    members: tuple[int, ...]
    poolable: bool


class Equivalences(NamedTuple):
    spots: list[Like]
    """Bays of one device, or the spots of like one-spot devices."""
    arms: list[Like]
    implied: frozenset[MachineId]
    trips: frozenset[tuple[SpotId, SpotId]]
    """The pairs of different spots, with a route, that some move may join."""


@once_per_problem
def equivalences(problem: Problem) -> Equivalences:
    trips, implied = _trips(problem), implied_devices(problem)
    instant = {spot for trip in trips if problem.routes[trip][0].duration == 0 for spot in trip}
    # Changing member takes time that does not count as waiting, so under a longest wait it can beat staying put.
    changes_matter = _limits_a_move(problem)
    # Nor could a pool tell parking on another member from staying put.
    shared = {id(activity.modes): activity.modes for activity in problem.activities}
    parking = {mode.inputs[0] for modes in shared.values() for mode in modes if mode.parks}
    spots = [
        Like(like, instant.isdisjoint(like) and not ((changes_matter or like[0] in parking) and _joined(like, trips)))
        for like in _split_by_routes(problem, trips, _alike_in_modes(problem, implied))
    ]
    return Equivalences(spots, _like_arms(problem, trips), implied, trips)


@once_per_problem
def implied_devices(problem: Problem) -> frozenset[MachineId]:
    """Devices that need no constraint of their own: every use of one holds its only spot, and brings no other use."""
    activities = zip(problem.activities, network_of(problem).events, strict=False)
    shared = {event.choice: activity.modes for activity, event in activities}
    options = [pair for choice, modes in shared.items() for pair in zip(modes, choice.options, strict=True)]
    used = {spot for mode, _ in options for spot in mode.inputs + mode.outputs}
    bays = Counter(problem.spots[spot].device for spot in used)
    only_spot = {problem.spots[spot].device: spot for spot in used if bays[problem.spots[spot].device] == 1}
    needed = {stock.device for stock in problem.stocks}
    needed.update(index for index, machine in enumerate(problem.machines) if machine.setups)
    for mode, option in options:
        for machine in mode.machines:
            if only_spot.get(machine) not in mode.inputs + mode.outputs or _brings_a_use(
                problem, mode, option, machine
            ):
                needed.add(machine)
    taken_until = {
        a.modes[0].outputs[0]: a.earliest + a.modes[0].duration for a in problem.activities if is_resting(problem, a)
    }
    for device, spot in only_spot.items():
        busy, repeats = problem.machines[device].busy, problem.machines[device].repeats
        held = [end for start, end in problem.spots[spot].busy if start <= problem.now]
        if repeats or (busy and busy[-1][1] > max([taken_until.get(spot, problem.now), *held])):
            needed.add(device)
    return frozenset(only_spot.keys() - needed)


def like_devices(problem: Problem) -> list[tuple[MachineId, ...]]:
    """Devices that offer the same modes and routes, bay for bay, whether or not they could be pooled."""
    seen: Counter[MachineId] = Counter()
    bays = []
    for spot in problem.spots:
        bays.append((spot.device, seen[spot.device]))
        seen[spot.device] += 1
    roles: dict[MachineId, set[Hashable]] = defaultdict(set)
    for key, modes in {id(a.modes): a.modes for a in problem.activities}.items():
        for mode in modes:
            spots = [bays[spot] for spot in mode.inputs + mode.outputs]
            for device in {*mode.machines, *(device for device, _ in spots)}:
                own = tuple(bay if owner == device else (owner, bay) for owner, bay in spots)
                amounts = tuple(amount for _, amount in mode.draws)
                roles[device].add((key, mode.duration, frozenset(mode.machines) - {device}, own, amounts))
    classes = _classes(sorted(roles), lambda device: frozenset(roles[device]))
    kin = {device: like for like in classes for device in like}
    ways: dict[MachineId, set[Hashable]] = defaultdict(set)
    for trip in equivalences(problem).trips:
        for end, (here, there) in enumerate((trip, trip[::-1])):
            if bays[there][0] not in kin.get(bays[here][0], ()):
                ways[bays[here][0]].add((end, bays[here][1], there, problem.routes[trip]))
    return [part for like in classes for part in _classes(like, lambda device: frozenset(ways[device]))]


def mode_tags(problem: Problem) -> dict[Choice, list[frozenset[int]]]:
    """The sets of modes that maximum lags single out."""
    network = network_of(problem)
    tags: dict[Choice, dict[frozenset[int], None]] = defaultdict(dict)
    for lag in network.max_lags:
        if lag.when:
            tags[network.events[lag.when.event].choice][lag.when.options] = None
    return {choice: list(sets) for choice, sets in tags.items()}


def is_resting(problem: Problem, activity: Activity) -> bool:
    """Whether it is an Object that is on its spot already. Like members can be handed out around those."""
    return activity.kind is Kind.ARRIVAL and activity.earliest <= problem.now


def _trips(problem: Problem) -> frozenset[tuple[SpotId, SpotId]]:
    trips = set()
    for move in {shape_of(problem, move): move for move in problem.moves}.values():
        sources = problem.activities[move.source].modes
        origins = {mode.outputs[move.source_port] for mode in sources if mode.parks or not move.unparks}
        destinations = {mode.inputs[move.target_port] for mode in problem.activities[move.target].modes}
        trips.update([(p, q) for p in origins for q in destinations if p != q and (p, q) in problem.routes])
    return frozenset(trips)


def _limits_a_move(problem: Problem) -> bool:
    network = network_of(problem)
    moves = range(len(problem.activities), network.completions.start)
    points = (point for lag in network.max_lags for point in (lag.since, lag.until) if point is not None)
    return any(event_at(point) in moves for point in points)


def _brings_a_use(problem: Problem, mode: Mode, option: Option, machine: MachineId) -> bool:
    if len(option.uses) == len(mode.machines):
        return False
    without = mode._replace(machines=tuple([other for other in mode.machines if other != machine]))
    return len(option.uses) > len(mode_option(problem, without).uses) + 1


def _alike_in_modes(problem: Problem, implied: frozenset[MachineId]) -> list[tuple[SpotId, ...]]:
    """Spots are alike if putting one for the other turns every activity's options into themselves."""
    network, tags, first_spot = network_of(problem), mode_tags(problem), spot_resource(problem, 0)
    resting = Counter(a.modes[0].outputs[0] for a in problem.activities if is_resting(problem, a))
    # Counting would hide two things that claim one member.
    roles: dict[SpotId, set[Hashable]] = {
        s: {s} if n + len(problem.spots[s].busy) > 1 else set() for s, n in resting.items()
    }
    activities = zip(problem.activities, network.events, strict=False)
    shared = {event.choice: activity.modes for activity, event in activities if not is_resting(problem, activity)}
    for choice, modes in shared.items():
        for index, option in enumerate(choice.options):
            marks = modes[index].parks, *(index in tag for tag in tags.get(choice, ()))
            for resource, _, _ in option.occupies:
                role = resource if len(choice.options) == 1 else _without(option, resource, implied)
                roles.setdefault(resource - first_spot, set()).add((choice, marks, role))
    for move in problem.moves:
        if move.pairs is not None:
            for mode in problem.activities[move.source].modes + problem.activities[move.target].modes:
                for spot in mode.inputs + mode.outputs:
                    roles[spot].add(spot)

    travel = [machine.setups.times for machine in problem.machines if machine.setups and machine.setups.is_attached]

    def character(spot: SpotId) -> Hashable:
        device, calendar = problem.spots[spot].device, _calendar(network.resources[first_spot + spot], problem.now)
        distances = [(times[device], *(row[device] for row in times)) for times in travel]
        return None if device in implied else device, calendar, frozenset(roles[spot]), *distances

    return _classes(sorted(roles), character)


def _without(option: Option, resource: ResourceId, implied: frozenset[MachineId]) -> Hashable:
    uses = frozenset([use for use in option.uses if use.resource not in implied])
    occupies = frozenset([one._replace(resource=-1) if one.resource == resource else one for one in option.occupies])
    return option.duration, uses, occupies, option.draws, option.states, option.batch


def _split_by_routes(
    problem: Problem, trips: frozenset[tuple[SpotId, SpotId]], classes: list[tuple[SpotId, ...]]
) -> list[tuple[SpotId, ...]]:
    """Routes within a class do not matter: staying put is never worse than changing member."""
    members = {spot for like in classes for spot in like}
    ways: dict[SpotId, list[tuple[tuple[bool, SpotId], object, bool]]] = defaultdict(list)
    for trip, routes in problem.routes.items():
        for is_back in False, True:
            if trip[is_back] in members:
                ways[trip[is_back]].append(((is_back, trip[not is_back]), routes, trip in trips))

    def split(like: tuple[SpotId, ...]) -> list[tuple[SpotId, ...]]:
        """What any member is asked to do, all must be able to."""
        inside = set(like)
        asked = {way for spot in like for way, _, is_used in ways[spot] if is_used and way[1] not in inside}
        return _classes(like, lambda spot: frozenset([(way, routes) for way, routes, _ in ways[spot] if way in asked]))

    settled = []
    while classes:
        parts = split(like := classes.pop())
        if parts == [like]:
            settled.append(like)
        else:
            classes += parts
    return sorted(settled)


def _joined(like: tuple[SpotId, ...], trips: frozenset[tuple[SpotId, SpotId]]) -> bool:
    inside = set(like)
    return any(p in inside and q in inside for p, q in trips)


def _like_arms(problem: Problem, trips: frozenset[tuple[SpotId, SpotId]]) -> list[Like]:
    reach: dict[MachineId, set[tuple[int, int]]] = defaultdict(set)
    for index, routes in enumerate({problem.routes[trip] for trip in trips}):
        for arm, duration in routes:
            if arm is not None:
                reach[arm].add((index, duration))
    resources = network_of(problem).resources
    # Where each arm was left tells those that must travel apart.
    arms = sorted(arm for arm in reach if not resources[arm].setups)
    classes = _classes(arms, lambda arm: (frozenset(reach[arm]), _calendar(resources[arm], problem.now)))
    return [
        Like(like, not resources[like[0]].repeats and all(duration for _, duration in reach[like[0]]))
        for like in classes
    ]


def _calendar(resource: Resource, now: int) -> Hashable:
    """Without the work under way."""
    return resource.repeats, *(span for span in resource.busy if span[0] > now or span[1] == FOREVER)


def _classes(members: Iterable[int], character: Callable[[int], Hashable]) -> list[tuple[int, ...]]:
    found: dict[Hashable, list[int]] = defaultdict(list)
    for member in members:
        found[character(member)].append(member)
    return [tuple(like) for like in found.values() if len(like) > 1]
