"""The laboratory's spots as places: sets of spots that no work and no route can tell apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.lab import Lab

Place = int
Way = tuple[Place, ...]
"""The places that an Object passes through between two others."""


class Places:
    def __init__(self, lab: Lab, processes: Iterable[str], apart: Iterable[str], most_legs: int) -> None:
        """Each of the spots that are `apart` is a place of its own."""
        roles: dict[str, set[Hashable]] = defaultdict(set)
        for process in processes:
            for offer in lab.environment.processes.get(process, ()):
                for side, spots in enumerate((offer.input_spots, offer.output_spots)):
                    for port, spot in spots.items():
                        roles[spot].add((process, side, port))
        for spot in apart:
            roles[spot].add(spot)
        numbers: dict[Hashable, Place] = {}
        likenesses = zip(lab.spot_names, _neighbours(lab), strict=True)
        keys = ((device_of(spot), frozenset(roles.get(spot, ())), neighbours) for spot, neighbours in likenesses)
        self.of_spot = [numbers.setdefault(key, len(numbers)) for key in keys]
        self.by_name = dict(zip(lab.spot_names, self.of_spot, strict=True))
        self.capacities = list(Counter(self.of_spot).values())
        self.wanted = {self.by_name[spot] for spot in roles}
        """Where an Object can be in another's way. It grows by what `ways` finds."""
        self.parking = sorted({self.by_name[spot] for spot in lab.parking_spots})
        self._most_legs = most_legs
        self._onward: list[set[Place]] = [set() for _ in numbers]
        for origin, destination in lab.routes:
            self._onward[self.of_spot[origin]].add(self.of_spot[destination])
        self.ways = cache(self._ways)

    def has_route(self, origin: Place, destination: Place) -> bool:
        return destination in self._onward[origin]

    def _ways(self, origin: Place, destination: Place) -> list[Way]:
        """Those of the fewest legs, with one for each place that the last leg can start from."""
        if origin == destination:
            return [()]
        layer: dict[Place, Way] = {origin: ()}
        seen = {origin}
        for legs in range(1, max(2, self._most_legs) + 1):
            ends = (place for place in layer if legs <= self._most_legs or place in self.parking)
            if found := [layer[place] for place in ends if destination in self._onward[place]]:
                self.wanted.update(*found)
                return found
            layer = {new: (*way, new) for place, way in layer.items() for new in self._onward[place] - seen}
            seen.update(layer)
            if not layer:
                break
        return []


def _neighbours(lab: Lab) -> list[tuple[frozenset[int], frozenset[int]]]:
    """For each spot, those on other devices that it has a route to, and from."""
    devices = list(map(device_of, lab.spot_names))
    onward: list[list[int]] = [[] for _ in devices]
    backward: list[list[int]] = [[] for _ in devices]
    for origin, destination in lab.routes:
        if devices[origin] != devices[destination]:
            onward[origin].append(destination)
            backward[destination].append(origin)
    return [(frozenset(after), frozenset(before)) for after, before in zip(onward, backward, strict=True)]
