"""Whether the Objects can all still finish, whatever is decided. It is the banker's algorithm, on places."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ofplang.schedule.lowering.contingency.places import Place, Places
from ofplang.schedule.lowering.contingency.stops import MOST_AWAITED, NOWHERE, ObjectName, Stop


class Position(NamedTuple):
    place: Place
    ahead: tuple[Stop, ...]
    """The next stop under each outcome. With none, the Object stays for good."""


class _Request(NamedTuple):
    """Why an Object is being moved on."""

    involved: frozenset[ObjectName]
    """It, and those that wait for it."""
    until: float
    """The step that it must get through before it may rest."""
    avoided: frozenset[Place] = frozenset()
    """The places that the others fill until then."""


class Crowd:
    """The Objects in the laboratory, with the clock taken away.

    They are safe if, one after another, an Object on each full place can get to its end, or to places that it does not
    fill, under every outcome. Then no place is full, and each Object can finish alone.
    """

    def __init__(self, places: Places, room: Sequence[int]) -> None:
        self._places, self._room = places, list(room)
        self.positions: dict[ObjectName, Position] = {}
        self._movable: list[dict[ObjectName, None]] = [{} for _ in room]
        self._full: set[Place] = set()
        self._cramped = {place for place, left in enumerate(room) if left <= 1}
        self._known: dict[Hashable, dict[tuple[Place, Stop], set[Place]]] = {}
        """For each state of the places, the refuges that will do from each stop. A long protocol is followed once."""
        self._awaited_left = 0

    def put(self, name: ObjectName, position: Position | None) -> None:
        """None takes it out of the laboratory."""
        if old := self.positions.pop(name, None):
            self._movable[old.place].pop(name, None)
            self._add_room(old.place, 1)
        if position:
            self.positions[name] = position
            self._add_room(position.place, -1)
            if position.ahead:
                self._movable[position.place][name] = None

    def is_safe(self) -> bool:
        changes: list[tuple[Place, int]] = []
        while any(self._make_room(place, changes) for place in sorted(self._full & self._places.wanted)):
            pass
        full = self._full & self._places.wanted
        is_safe = not any(self._movable[place] for place in full) and self._all_finish_without(frozenset(full))
        for place, change in changes:
            self._add_room(place, -change)
        return is_safe

    def _add_room(self, place: Place, change: int) -> None:
        self._room[place] += change
        (self._full.add if self._room[place] <= 0 else self._full.discard)(place)
        (self._cramped.add if self._room[place] <= 1 else self._cramped.discard)(place)

    def _make_room(self, place: Place, changes: list[tuple[Place, int]]) -> bool:
        blocked = frozenset(self._full & self._places.wanted)
        for name in self._movable[place]:
            refuges = self._way_out(name, blocked - {place}, -1)
            if refuges and not self._have_room(refuges):  # then it must finish, and leave the room to the others
                refuges = self._way_out(name, blocked - {place}, math.inf)
            if refuges is not None and self._have_room(refuges):
                # A place is cleared once, as a refuge is never filled.
                made = [(place, 1 - self._room[place]), *((one, -count) for one, count in refuges.items())]
                for one, change in made:
                    self._add_room(one, change)
                changes += made
                return True
        return False

    def _all_finish_without(self, closed: frozenset[Place]) -> bool:
        """Those are full of Objects that stay for good."""
        names = self.positions if closed else ()
        return all(self._way_out(name, closed, math.inf) is not None for name in names)

    def _way_out(self, name: ObjectName, blocked: frozenset[Place], until: float) -> Counter[Place] | None:
        self._awaited_left = MOST_AWAITED
        return self._refuges(name, blocked, _Request(frozenset([name]), until))

    def _refuges(self, name: ObjectName, blocked: frozenset[Place], request: _Request) -> Counter[Place] | None:
        """Where it, and those that it waits for, stop under one outcome or another. None if it may not get away."""
        start, is_alone = self.positions[name], len(request.involved) == 1
        state = blocked, frozenset(self._cramped & self._places.wanted), request.until
        known = self._known.setdefault(state, {}) if is_alone else {}
        refuges, of_others = set[Place](), Counter[Place]()
        todo = [(start.place, stop) for stop in start.ahead]
        seen = set(todo)
        for place, stop in todo:
            if (place, stop) in known:
                refuges |= known[place, stop]
                continue
            is_awaited = 0 <= stop.step <= request.until
            avoided = request.avoided if is_awaited else frozenset()
            outs = list(self._outs(place, stop, blocked | avoided))
            parking = () if is_awaited else self._parking(place, stop)
            if stop.awaits and outs:
                is_alone, others = False, self._awaited(place, stop, blocked, request._replace(avoided=avoided))
                outs = [] if others is None else outs
                of_others |= others or Counter()
            if NOWHERE in outs or (0 <= stop.step == request.until and start.place in outs):
                continue
            rests = () if 0 <= stop.step < request.until else (*outs, *parking)
            if (refuge := next((one for one in rests if one != start.place and self._is_roomy(one)), None)) is not None:
                refuges.add(refuge)
            elif outs:
                out = place if place in outs else outs[0]
                todo += (new := [(out, later) for later in stop.onward if (out, later) not in seen])
                seen.update(new)
            else:
                return None
        if is_alone:
            known |= dict.fromkeys(seen - known.keys(), refuges)
        return Counter(refuges) + of_others

    def _awaited(self, place: Place, stop: Stop, blocked: frozenset[Place], request: _Request) -> Counter[Place] | None:
        """The refuges of the Objects that a stop awaits, if they can get past the one that waits for them."""
        refuges: Counter[Place] = Counter()
        for other in stop.awaits if self._awaited_left > 0 else ():
            name = other.object
            position = self.positions.get(name) if name and name not in request.involved else None
            if not (name and position and any(0 <= ahead.step <= other.step for ahead in position.ahead)):
                continue
            self._awaited_left -= 1
            # An Object may wait at the step for one that joins it there, but not for a decision.
            entries = [one for one in stop.passes or () if one not in blocked and other.step == stop.step]
            for waiting in (place, *entries):
                avoided = frozenset([waiting] if self._room[waiting] <= 1 else [])
                further = _Request(request.involved | {name}, other.step, request.avoided | avoided)
                if (found := self._refuges(name, blocked - {position.place}, further)) is not None:
                    refuges += found
                    break
            else:
                return None
        return refuges

    def _outs(self, place: Place, stop: Stop, blocked: frozenset[Place]) -> Iterator[Place]:
        """Where the Object can be once it has been through a stop."""
        if stop.passes is None:
            yield NOWHERE
        for entry, outs in (stop.passes or {}).items():
            if entry not in blocked and any(map(blocked.isdisjoint, self._places.ways(place, entry))):
                yield from (out for out in outs if out not in blocked)

    def _parking(self, place: Place, stop: Stop) -> Iterator[Place]:
        places = self._places
        for parking in () if place in places.parking else places.parking:
            if places.has_route(place, parking) and any(places.has_route(parking, one) for one in stop.passes or ()):
                yield parking

    def _have_room(self, refuges: Counter[Place]) -> bool:
        return all(self._is_roomy(place, count) for place, count in refuges.items())

    def _is_roomy(self, place: Place, count: int = 1) -> bool:
        """Whether it would not be full with so many more, or be in nobody's way."""
        return self._room[place] >= count + (place in self._places.wanted)
