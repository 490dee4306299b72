"""Deadlock avoidance for forward dispatch."""

from __future__ import annotations

from collections.abc import Sequence

from ofp_greedy.dispatch.itineraries import WHERE_IT_IS, Itinerary, Leg
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.model import FOREVER, SpotId


class Traffic:
    """A state is safe if the Objects on full spots can, one after another, get to a spot that is not full or to
    their end. Then nothing is full, and each can finish alone.
    """

    def __init__(self, pooled: Pooled, itineraries: Sequence[Itinerary]) -> None:
        held = (sum(end == FOREVER for _, end in spot.busy) for spot in pooled.problem.spots)
        self.room = [capacity - taken for capacity, taken in zip(pooled.spot_capacity, held, strict=True)]
        self.stops = [[_stops(leg) for leg in legs] for _, legs in itineraries]
        self.where: dict[int, tuple[SpotId, int]] = {}
        """For each strand that is in the way: its spot, and its next leg."""
        for strand, (spot, _) in enumerate(itineraries):
            self.move(strand, spot, 0)

    def move(self, strand: int, spot: SpotId | None, following: int) -> None:
        if (before := self.where.pop(strand, None)) is not None:
            self.room[before[0]] += 1
            spot = before[0] if spot == WHERE_IT_IS else spot
        if spot is not None:
            self.room[spot] -= 1
            self.where[strand] = spot, following

    def allows(self, strand: int, spot: SpotId | None, following: int) -> bool:
        before = self.where.get(strand)
        if spot is None or (before and spot in (before[0], WHERE_IT_IS)) or self.room[spot] > len(self.where) + 1:
            return True
        if self.room[spot] <= 0:
            return False
        self.move(strand, spot, following)
        safe = self._is_safe(strand)
        self.move(strand, *(before or (None, 0)))
        return safe

    def _is_safe(self, mover: int) -> bool:
        room = self.room
        changed: list[tuple[SpotId, int]] = []
        stuck = [(strand, *place) for strand, place in self.where.items() if room[place[0]] <= 0]
        stuck.sort(key=lambda entry: (entry[0] != mover, entry[0]))
        while stuck:
            left = [entry for entry in stuck if room[entry[1]] <= 0 and not self._clear_away(*entry, changed)]
            if len(left) == len(stuck):
                break
            stuck = left
        for spot, change in changed:
            room[spot] -= change
        return not stuck

    def _clear_away(self, strand: int, spot: SpotId, leg: int, changed: list[tuple[SpotId, int]]) -> bool:
        room, stops = self.room, self.stops[strand]
        room[spot] += 1
        for index in range(leg, len(stops)):
            if (choices := stops[index]) is None:
                break
            if choices:
                refuge = max(choices, key=room.__getitem__) if len(choices) > 1 else choices[0]
                if room[refuge] <= 0:
                    room[spot] -= 1
                    return False
                if room[refuge] > 1:
                    room[refuge] -= 1
                    changed.append((refuge, -1))
                    break
        changed.append((spot, 1))
        return True


def _stops(leg: Leg) -> list[SpotId] | None:
    """The spots that a leg may end on: none if it need not move, and None if it can end in nobody's way."""
    spots = {spot for spot in leg.spots.values() if spot is not None}
    if None in leg.spots.values():
        return None
    return [] if WHERE_IT_IS in spots else sorted(spots, reverse=True)
