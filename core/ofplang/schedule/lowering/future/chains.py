"""The legs and relays by which an Object can get from one port to another in the fewest moves, or by parking."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ofplang.schedule.lowering.future.capabilities import Capabilities, Modes
from ofplang.schedule.lowering.future.parking import ParkingSpots, SpotIds
from ofplang.schedule.lowering.future.shortcuts import shortcuts
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import Mode, SpotId

Pairs = frozenset[tuple[int, int]]


class Relay(NamedTuple):
    modes: Modes
    arrived: frozenset[int]
    """The modes in which the Object is already where it is going, so that the legs after it are padding."""


class Chain(NamedTuple):
    """There is one more leg than relays. Each leg has the pairs of modes that it allows, unless any route will do."""

    relays: tuple[Relay, ...]
    pairs: tuple[Pairs | None, ...]
    unparks: bool = False
    """Whether its one relay is there only for parking."""


DIRECT = Chain((), (None,))


class _State(NamedTuple):
    """An Object on its way: its spot, and the destinations that it is still on a shortest way to, if any."""

    spot: SpotId
    bound_for: frozenset[SpotId]
    parks: bool = False
    """If so, it is bound for destinations that are one move away."""


class _Approach:
    """The shortest ways to some doors: the spots that are one move from a destination.

    The bays of a hotel have the same doors, and so share one search.
    """

    def __init__(self, doors: frozenset[SpotId], backward: Mapping[SpotId, list[SpotId]]) -> None:
        self.moves = dict.fromkeys(doors, 1)
        """The fewest moves to the destination, from each other spot that can get there."""
        self.closer: dict[SpotId, list[SpotId]] = {}
        """Where the first of those moves can lead, from a spot that is not a door."""
        queue = sorted(doors)
        for spot in queue:
            for earlier in backward.get(spot, ()):
                if earlier not in self.moves:
                    self.moves[earlier] = self.moves[spot] + 1
                    queue.append(earlier)
                if self.moves[earlier] == self.moves[spot] + 1:
                    self.closer.setdefault(earlier, []).append(spot)


class Chains:
    """Finds chains of at most `most_legs` legs, or of two if they park, once for each pair of ports."""

    def __init__(self, lab: Lab, capabilities: Capabilities, most_legs: int) -> None:
        self._lab = lab
        self._routes = lab.routes
        self._shared = capabilities.shared
        self._most_legs = most_legs
        self._found: dict[tuple[int, int, int, int, bool, SpotIds], Chain | None] = {}
        self._parking_chains: dict[tuple[tuple[SpotId, ...], SpotIds], Chain] = {}
        self._approaches: dict[frozenset[SpotId], _Approach] = {}
        self._approach_to: dict[SpotId, _Approach] = {}

    def between(
        self,
        source: Modes,
        source_port: int,
        target: Modes,
        target_port: int,
        *,
        may_park: bool = False,
        gate_spots: SpotIds = frozenset(),
    ) -> Chain | None:
        """None if no mode of the source reaches any mode of the target. Both tuples must be shared ones."""
        key = id(source), source_port, id(target), target_port, may_park, gate_spots
        if key not in self._found:
            origins = [mode.outputs[source_port] for mode in source]
            destinations = [mode.inputs[target_port] for mode in target]
            parking = self._parking_spots.between(origins, destinations) if may_park else frozenset()
            if gate_spots:
                parking |= shortcuts(origins, destinations, gate_spots, self._lab)
            self._found[key] = self._chain(origins, destinations, parking)
        return self._found[key]

    def staying(self, source: Modes, source_port: int) -> Chain:
        """To a relay on the spot where the source leaves the Object, and no further."""
        places = {spot: place for place, spot in enumerate(dict.fromkeys(m.outputs[source_port] for m in source))}
        relay = Relay(self._shared(tuple(_relay_mode(spot, False) for spot in places)), frozenset())
        pairs = frozenset((index, places[mode.outputs[source_port]]) for index, mode in enumerate(source))
        return Chain((relay,), (pairs if len(places) > 1 else None,))

    def fewest_legs(self, origins: Iterable[SpotId], destinations: Iterable[SpotId]) -> int | None:
        """However many legs are allowed."""
        return min(self._lengths(set(origins), set(destinations)), default=None)

    def next_to(self, spot: SpotId) -> Sequence[SpotId]:
        return self._onward.get(spot, ())

    def _chain(self, origins: list[SpotId], destinations: list[SpotId], parking: SpotIds) -> Chain | None:
        legs = self._legs_needed(set(origins), set(destinations))
        if legs > 1:
            return self._relayed(origins, destinations, legs, parking)
        if parking:
            return self._by_way_of_parking(tuple(destinations), parking)
        return DIRECT if legs else None

    def _legs_needed(self, starts: set[SpotId], ends: set[SpotId]) -> int:
        """By the longest of the shortest ways that are allowed, or 0 if there is none. Staying put is one leg."""
        direct = (self._has_route(start, end) for start in starts for end in ends)
        if self._most_legs == 1:
            return int(any(direct))
        if all(direct):
            return 1
        return max((max(1, length) for length in self._lengths(starts, ends) if length <= self._most_legs), default=0)

    def _by_way_of_parking(self, destinations: tuple[SpotId, ...], parking: SpotIds) -> Chain:
        """At the relay the Object has either arrived or is parked."""
        if (destinations, parking) not in self._parking_chains:
            arrived = [_relay_mode(spot, False) for spot in dict.fromkeys(destinations)]
            parked = [_relay_mode(spot, True) for spot in sorted(parking)]
            relay = Relay(self._shared((*arrived, *parked)), frozenset(range(len(arrived))))
            self._parking_chains[destinations, parking] = Chain((relay,), (None, None), unparks=True)
        return self._parking_chains[destinations, parking]

    def _relayed(self, origins: list[SpotId], destinations: list[SpotId], legs: int, parking: SpotIds) -> Chain:
        layer = [
            _State(spot, frozenset(end for end in destinations if any(n <= legs for n in self._lengths({spot}, {end}))))
            for spot in origins
        ]
        # At the start, being bound for nothing means that nothing is in reach.
        onward = [self._after(state) if state.bound_for else [] for state in layer]
        if parking:
            for states, parked in zip(onward, self._parked(origins, destinations, parking), strict=True):
                states += parked
        relays, pairs = [], []
        for _ in range(legs - 1):
            distinct = dict.fromkeys(state for states in onward for state in states)
            ids = {state: index for index, state in enumerate(sorted(distinct, key=lambda state: state.parks))}
            allowed = {(index, ids[state]) for index, states in enumerate(onward) for state in states}
            pairs.append(self._if_needed(allowed, layer, [state.spot for state in ids]))
            layer = list(ids)
            modes = self._shared(tuple(_relay_mode(state.spot, state.parks) for state in layer))
            relays.append(Relay(modes, frozenset(index for state, index in ids.items() if not state.bound_for)))
            onward = [self._after(state) for state in layer]
        reached = [{state.spot for state in states} for states in onward]
        allowed = {(i, j) for i, spots in enumerate(reached) for j, end in enumerate(destinations) if end in spots}
        return Chain(tuple(relays), (*pairs, self._if_needed(allowed, layer, destinations)))

    def _parked(self, origins: list[SpotId], destinations: list[SpotId], parking: SpotIds) -> Iterator[list[_State]]:
        """For each origin, where it may park. Where two legs are the shortest way, the chain has them already."""

        @cache
        def parked_for(ends: frozenset[SpotId]) -> list[_State]:
            onward = ((spot, ends.intersection(self.next_to(spot))) for spot in sorted(parking))
            return [_State(spot, bound_for, parks=True) for spot, bound_for in onward if bound_for]

        for origin in origins:
            ends = frozenset(end for end in destinations if 2 not in self._lengths({origin}, {end}))
            yield [state for state in parked_for(ends) if (origin, state.spot) in self._routes]

    def _after(self, state: _State) -> list[_State]:
        """What one more leg can lead to."""
        here, bound_for, _ = state
        found = [_State(here, frozenset())] if here in bound_for or not bound_for else []
        further: dict[SpotId, list[SpotId]] = {}
        for end in sorted(bound_for - {here}):
            if (here, end) in self._routes:
                found.append(_State(end, frozenset()))
            for spot in self._approach(end).closer.get(here, ()):
                further.setdefault(spot, []).append(end)
        return found + [_State(spot, frozenset(ends)) for spot, ends in further.items()]

    def _if_needed(self, allowed: set[tuple[int, int]], layer: list[_State], spots: list[SpotId]) -> Pairs | None:
        routed = sum(self._has_route(state.spot, spot) for state in layer for spot in spots)
        return frozenset(allowed) if len(allowed) < routed else None

    def _has_route(self, origin: SpotId, destination: SpotId) -> bool:
        return origin == destination or (origin, destination) in self._routes

    def _lengths(self, origins: set[SpotId], destinations: set[SpotId]) -> Iterator[int]:
        """The fewest moves between each pair of spots that are connected."""
        for end in destinations:
            moves = self._approach(end).moves
            yield from (0 if origin == end else moves[origin] for origin in origins if origin == end or origin in moves)

    def _approach(self, destination: SpotId) -> _Approach:
        if destination not in self._approach_to:
            doors = frozenset(self._backward.get(destination, ()))
            if doors not in self._approaches:
                self._approaches[doors] = _Approach(doors, self._backward)
            self._approach_to[destination] = self._approaches[doors]
        return self._approach_to[destination]

    @cached_property
    def _parking_spots(self) -> ParkingSpots:
        return ParkingSpots(self._lab)

    @cached_property
    def _onward(self) -> dict[SpotId, list[SpotId]]:
        return _grouped(self._routes)

    @cached_property
    def _backward(self) -> dict[SpotId, list[SpotId]]:
        return _grouped((destination, origin) for origin, destination in self._routes)


@cache
def _relay_mode(spot: SpotId, parks: bool) -> Mode:
    return Mode(0, (), (spot,), (spot,), parks=parks)


def _grouped(pairs: Iterable[tuple[SpotId, SpotId]]) -> dict[SpotId, list[SpotId]]:
    groups: dict[SpotId, list[SpotId]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups
