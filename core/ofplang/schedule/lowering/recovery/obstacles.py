"""What is out of use until a person acts, and which modes and routes that leaves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Document, ProcessMode
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.log import Log, describe, is_overdue, machines_of
from ofplang.schedule.phrases import listed

Spots = frozenset[str]


class Origin(NamedTuple):
    """The spots that an Object may come from."""

    spots: Spots
    may_park: bool


class Offers(NamedTuple):
    """The modes in which a step can still run, or the cause of there being none."""

    modes: tuple[ProcessMode, ...]
    outputs: Mapping[str, Spots]
    """Where those modes can leave each Object, by port."""
    cause: str = ""


class Obstacles:
    def __init__(self, lab: Lab, document: Document, log: Log, most_legs: int) -> None:
        self.lab, self.now = lab, log.now
        self.machines = dict(_machines_out_of_use(document, log))
        """Each with the cause in words, as `spots` has too."""
        self.spots = {
            entry.spot: f"{entry.spot} is occupied"
            for entry in document.occupied
            if entry.since <= log.now and entry.until is None
        }
        self.refilled = {
            row.device
            for row in lab.environment.replenishments
            if row.replenisher not in self.machines and row.device not in document.no_refills
        }
        self._most_legs = most_legs
        self._onward: dict[str, list[tuple[str, str | None]]] = {}
        for transporter, origin, destination, _ in lab.environment.transports:
            self._onward.setdefault(origin, []).append((destination, transporter))
        self._reach: dict[Origin, Spots] = {}
        self._from_parking: dict[Spots, Spots] = {}
        self._offers: dict[object, Offers] = {}

    def hold(self, spots: Mapping[str, str]) -> bool:
        """Put more spots out of use, and say whether any was new."""
        if spots.keys() <= self.spots.keys():
            return False
        self.spots = {**spots, **self.spots}
        self._reach.clear()
        self._from_parking.clear()
        self._offers.clear()
        return True

    def offers(self, process: str, origins: Sequence[tuple[str, Origin]]) -> Offers:
        """`origins` has each input port with where its Object may come from."""
        key = process, *origins
        if key not in self._offers:
            causes = [(mode, self._against(mode, origins)) for mode in self.lab.environment.processes[process]]
            modes = tuple(mode for mode, cause in causes if not cause)
            ports = modes[0].output_spots if modes else ()
            outputs = {port: frozenset(mode.output_spots[port] for mode in modes) for port in ports}
            self._offers[key] = Offers(modes, outputs, "" if modes else listed(cause for _, cause in causes))
        return self._offers[key]

    def against_move(self, origin: Origin, destination: str) -> str:
        """Why an Object cannot get to a spot. Empty if it can."""
        origins = origin.spots
        if destination in self.spots and origins != {destination}:
            return self.spots[destination]
        if origin not in self._reach:
            reached = frozenset(spot for start in origins for spot in self._within_reach(start))
            self._reach[origin] = reached | self._by_way_of_parking(origins) if origin.may_park else reached
        if destination in self._reach[origin]:
            return ""
        ways = [carrier for spot in origins for to, carrier in self._onward.get(spot, ()) if to == destination]
        machines = [*map(device_of, (destination, *sorted(origins))), *filter(None, ways)]
        if causes := [self.machines[machine] for machine in machines if machine in self.machines]:
            return listed(causes)
        return f"no route is open from {listed(sorted(origins), 'or')} to {destination}"

    def _against(self, mode: ProcessMode, origins: Sequence[tuple[str, Origin]]) -> str:
        causes = [self.machines.get(device) for device in mode.devices if mode.device_access]
        if mode.attended and all(person in self.machines for person in mode.attended.people):
            causes.append(listed(self.machines[person] for person in mode.attended.people))
        causes += [self.against_move(origin, mode.input_spots[port]) for port, origin in origins]
        causes += [self.spots.get(spot) for spot in mode.output_spots.values() if spot not in mode.input_spots.values()]
        return next(filter(None, causes), "")

    def _within_reach(self, origin: str) -> Iterable[str]:
        """A plan takes the fewest moves, so a way round an obstacle counts only if it is no longer."""
        if device_of(origin) in self.machines:
            return ()
        seen, reached, layer, open_layer = {origin}, {origin}, {origin}, {origin}
        for _ in range(min(self._most_legs, len(self._onward))):
            layer = {to for spot in layer for to, _ in self._onward.get(spot, ())} - seen
            open_layer = layer.intersection(to for spot in open_layer for to in self._open_from(spot))
            seen |= layer
            reached |= open_layer
        return reached

    def _by_way_of_parking(self, origins: Spots) -> Spots:
        usable = (origin for origin in origins if device_of(origin) not in self.machines)
        parking = self.lab.parking_spots.intersection(spot for origin in usable for spot in self._open_from(origin))
        if parking not in self._from_parking:
            self._from_parking[parking] = frozenset(to for spot in parking for to in self._open_from(spot))
        return self._from_parking[parking]

    def _open_from(self, spot: str) -> Iterator[str]:
        for to, carrier in self._onward.get(spot, ()):
            if carrier not in self.machines and device_of(to) not in self.machines and to not in self.spots:
                yield to


def _machines_out_of_use(document: Document, log: Log) -> Iterator[tuple[str, str]]:
    for machine, start, end, every, _ in document.downtime:
        if start <= log.now and (end is None or end - start == every):
            yield machine, f"{machine} is down"
    for record in filter(is_overdue, log.records):
        yield from ((machine, f"{describe(record)} is overdue") for machine in machines_of(record))
