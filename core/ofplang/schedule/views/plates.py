"""Follows each plate through a plan: by `x-object` where moves carry it, and otherwise by port name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.views.activities import ArcEnd, PlanActivity, PlanMove, PlanStep
from ofplang.schedule.views.words import naturally, plate_title

JobPort = tuple[str | None, ArcEnd]


class Stop(NamedTuple):
    """One activity on a plate's path, with where it finds the plate and where it leaves it, if anywhere."""

    activity: PlanStep | PlanMove
    arrives: str | None
    leaves: str | None

    @property
    def is_last(self) -> bool:
        """Whether it delivers the plate, or uses it up."""
        return not self.activity.target.node if isinstance(self.activity, PlanMove) else self.leaves is None


@dataclass(eq=False)
class Plate:
    job: str | None
    name: str
    path: list[Stop] = field(default_factory=list)
    barcode: str | None = None

    @property
    def label(self) -> str:
        """Its title, where its job goes without saying."""
        return plate_title(None, self.name, self.barcode)

    @property
    def title(self) -> str:
        return plate_title(self.job, self.name, self.barcode)

    @property
    def id(self) -> str:
        """Its name in the commands of a live run."""
        return f"{self.job or LONE_JOB}/{self.name}"

    @property
    def real_stops(self) -> list[Stop]:
        """Its path, without relays and cancelled work."""
        return [stop for stop in self.path if not stop.activity.cancelled and stop.activity.kind != "relay"]

    @property
    def is_halted(self) -> bool:
        return any(stop.activity.status in ("failed", "cancelled") for stop in self.path)

    @property
    def numbers(self) -> list[str]:
        """The element and iteration indices in its name."""
        return re.findall(r"(?<=[\[/])[0-9]+(?=[\]/.])", self.name)


@dataclass(eq=False)
class _Stretch:
    """A plate's way along one arc or through one step. `name` is the plate's if its path begins here."""

    stops: list[Stop]
    name: str
    stated_name: str | None = None
    next: _Stretch | None = None


def follow_plates(activities: list[PlanActivity], roster: list[str]) -> list[Plate]:
    """Every plate, by job and then by number, so that one made for `plates[3]` comes next to it."""
    stretches = _link(activities)
    followers = {stretch.next for stretch in stretches}
    plates: dict[tuple[str | None, str], Plate] = {}
    for head in (stretch for stretch in stretches if stretch not in followers):
        chain = list(_chain(head))
        job = head.stops[0].activity.job
        name = next((stretch.stated_name for stretch in chain if stretch.stated_name), head.name)
        plate = plates.setdefault((job, name), Plate(job, name))
        plate.path += (stop for stretch in chain for stop in stretch.stops)
    for plate in plates.values():
        plate.path.sort(key=lambda stop: stop.activity.start)
    rank: dict[str | None, int] = {job: index for index, job in enumerate(roster)}
    return sorted(plates.values(), key=lambda plate: (rank.get(plate.job, 0), *_order(plate)))


def _order(plate: Plate) -> tuple[bool, list[str], bool, list[str]]:
    numbers = plate.numbers
    return not numbers, naturally(" ".join(numbers)), "." in plate.name, naturally(plate.name)


def _chain(stretch: _Stretch | None) -> Iterator[_Stretch]:
    while stretch:
        yield stretch
        stretch = stretch.next


def _link(activities: list[PlanActivity]) -> list[_Stretch]:
    arcs: dict[tuple[str | None, ArcEnd, ArcEnd], list[PlanMove]] = {}
    for move in activities:
        if isinstance(move, PlanMove):
            arcs.setdefault((move.job, move.source, move.target), []).append(move)
    trips = {arc: _trip(legs) for arc, legs in arcs.items()}
    leaving = {(job, source): trip for (job, source, _), trip in trips.items()}
    arriving = {(job, target): trip for (job, _, target), trip in trips.items()}
    visits = [visit for step in activities if isinstance(step, PlanStep) for visit in _visits(step, arriving, leaving)]
    return [*trips.values(), *visits]


def _trip(legs: list[PlanMove]) -> _Stretch:
    legs.sort(key=lambda leg: leg.seq)
    stops = [Stop(leg, leg.origin, leg.destination) for leg in legs]
    return _Stretch(stops, str(legs[0].source), next((leg.plate_name for leg in legs if leg.plate_name), None))


def _visits(step: PlanStep, arriving: dict[JobPort, _Stretch], leaving: dict[JobPort, _Stretch]) -> Iterator[_Stretch]:
    """One stretch for each plate of the step, joined to its trips. A trip joins one step, so no chain can loop back."""
    trips_in = {port: arriving.pop((step.job, ArcEnd(step.node, port)), None) for port in step.inputs}
    trips_out = {port: leaving.pop((step.job, ArcEnd(step.node, port)), None) for port in step.outputs}
    exits = _exits(step, trips_in, trips_out)
    for port, trip in trips_in.items():
        out = exits.get(port, "")
        stop = Stop(step, step.inputs[port], step.outputs.get(out))
        visit = _Stretch([stop], f"{step.node}.{port}", next=trips_out.pop(out, None))
        if trip:
            trip.next = visit
        yield visit
    for port, trip in trips_out.items():
        yield _Stretch([Stop(step, None, step.outputs[port])], f"{step.node}.{port}", next=trip)


def _exits(
    step: PlanStep, trips_in: dict[str, _Stretch | None], trips_out: dict[str, _Stretch | None]
) -> dict[str, str]:
    """The output by which each input leaves: the one with its plate's name, else its port's name, else its spot."""
    names_in, names_out = (
        {port: trip.stated_name for port, trip in trips.items() if trip and trip.stated_name}
        for trips in (trips_in, trips_out)
    )
    ports_in, ports_out = ({port: port for port in ports} for ports in (step.inputs, step.outputs))
    exits: dict[str, str] = {}
    for keys_in, keys_out in ((names_in, names_out), (ports_in, ports_out), (step.inputs, step.outputs)):
        taken = set(exits.values())
        free = {key: port for port, key in keys_out.items() if port not in taken}
        for port, key in keys_in.items():
            out = free.get(key, "")
            differ = port in names_in and out in names_out and names_in[port] != names_out[out]
            if out and port not in exits and not differ:
                exits[port] = free.pop(key)
    return exits
