"""Whether the Objects can all still finish, whatever is decided. It is the banker's algorithm, on places."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ofplang.schedule.lowering.contingency.places import Place, Places
from ofplang.schedule.lowering.contingency.stops import NOWHERE, Stop


class Position(NamedTuple):
    place: Place
    ahead: tuple[Stop, ...]
    """The next stop under each outcome. With none, the Object stays for good."""


class Crowd:
    """The Objects in the laboratory, with the clock taken away.

    They are safe if, one after another, an Object on each full place can get to its end, or to places that it does not
    fill, under every outcome. Then no place is full, and each Object can finish alone.
    """

    def __init__(self, places: Places, room: Sequence[int]) -> None:
        self._places, self._room = places, list(room)
        self.positions: dict[Hashable, Position] = {}
        self._movable: list[dict[Hashable, None]] = [{} for _ in room]
        self._full: set[Place] = set()
        self._finishing: dict[frozenset[Place], set[tuple[Place, Stop]]] = {}
        """For some full places, from where an Object is known to get to its end without them."""

    def put(self, name: Hashable, position: Position | None) -> None:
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
        is_safe = not any(self._movable[place] for place in full) and self._all_finish_without(full)
        for place, change in changes:
            self._add_room(place, -change)
        return is_safe

    def _add_room(self, place: Place, change: int) -> None:
        self._room[place] += change
        (self._full.add if self._room[place] <= 0 else self._full.discard)(place)

    def _make_room(self, place: Place, changes: list[tuple[Place, int]]) -> bool:
        for name in self._movable[place]:
            refuges = self._refuges(self.positions[name], frozenset(self._full & self._places.wanted) - {place}, True)
            if refuges is not None:
                # A place is cleared once, as a refuge is never filled.
                made = [(place, 1 - self._room[place]), *((refuge, -1) for refuge in refuges)]
                for one, change in made:
                    self._add_room(one, change)
                changes += made
                return True
        return False

    def _all_finish_without(self, closed: set[Place]) -> bool:
        """Those are full of Objects that stay for good."""
        blocked = frozenset(closed)
        movable = (position for position in self.positions.values() if position.ahead) if closed else ()
        return all(self._refuges(position, blocked, False) is not None for position in movable)

    def _refuges(self, start: Position, blocked: frozenset[Place], may_rest: bool) -> set[Place] | None:
        """Where the Object stops under one outcome or another, if it can get out of the way under all."""
        finishing = self._finishing.setdefault(blocked, set())
        refuges: set[Place] = set()
        todo = [(start.place, stop) for stop in start.ahead]
        seen = set(todo)
        for place, stop in todo:
            if (place, stop) in finishing:
                continue
            outs = list(self._outs(place, stop, blocked))
            if NOWHERE in outs:
                continue
            roomy = (one for one in [*outs, *self._parking(place, stop)] if self._is_roomy(one, start.place))
            if may_rest and (refuge := next(roomy, None)) is not None:
                refuges.add(refuge)
            elif outs:
                out = place if place in outs else outs[0]
                todo += (new := [(out, later) for later in stop.onward if (out, later) not in seen])
                seen.update(new)
            else:
                return None
        if not refuges:
            finishing |= seen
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

    def _is_roomy(self, place: Place, left: Place) -> bool:
        return place != left and self._room[place] > (place in self._places.wanted)
