"""Short lab files: `x-routes` becomes rows of `transports`, and a mode with `device.*` a mode for each bay."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from ofplang.schedule.documents.environment import RouteKey
from ofplang.schedule.documents.environment_schema import SIDES
from ofplang.schedule.documents.limits import MAX_MODE_TEXT, MAX_ROUTES
from ofplang.schedule.documents.plain import Data
from ofplang.schedule.documents.schema import Fault
from ofplang.schedule.documents.source import Path
from ofplang.schedule.documents.spelling import shown


class BayChoice(NamedTuple):
    """One bay to choose, and the ports that go on it, each as (side, port)."""

    device: str
    ports: tuple[tuple[str, str], ...]


class ShortFormExpander:
    """Expands an environment that has passed its schema. What only expanding shows is left in `faults`."""

    def __init__(self, bays: Mapping[str, Sequence[str]]) -> None:
        self.bays = bays
        self.faults: list[Fault] = []
        self._mode_text = 0

    def transports(self, lab: Data) -> list[Data]:
        """The stated rows, then a row for each other way that `x-routes` opens."""
        stated: list[Data] = lab.get("transports", [])
        rows: list[Data] = lab.get("x-routes", [])
        if not rows or not self._few_enough_routes(rows):
            return stated
        taken = {RouteKey(row["transporter"], row["from"], row["to"]) for row in stated}
        ways = [dict.fromkeys(self._ways(row)) for row in rows]
        self.faults += [Fault("malformed_route", _NO_WAY, ("x-routes", at)) for at, some in enumerate(ways) if not some]
        owners = self._owners(rows, ways, taken)
        return stated + [
            {"transporter": way.transporter, "from": way.origin, "to": way.destination, "duration": row["duration"]}
            for index, row in enumerate(rows)
            for way in ways[index]
            if owners.get(way) == index
        ]

    def modes(self, process: str, written: list[Data]) -> list[tuple[Data, Path]]:
        """The plain modes of a process, each with the place where it is written."""
        paths: list[Path] = [("processes", process, "modes", index) for index in range(len(written))]
        if not any(spot[-1] == "*" for mode in written for side in SIDES for spot in mode.get(side, {}).values()):
            return list(zip(written, paths, strict=True))
        modes: dict[str, tuple[Data, Path]] = {}
        unnamed: set[tuple[str, ...]] = set()
        for mode, path in zip(written, paths, strict=True):
            chosen = self._choices(mode, path)
            # A position is no longer an id once modes are added, and is not a valid name either.
            devices = tuple(choice.device for choice in chosen)
            name = mode.get("id", f"mode_{path[-1]}" if not chosen or devices in unnamed else None)
            if name is None:
                unnamed.add(devices)
            for plain in self._for_each_bay(mode, name, chosen, path):
                if modes.setdefault(plain["id"], (plain, path))[0] is not plain:
                    message = f"two modes would be called {shown(plain['id'])}; give this one another id"
                    self.faults.append(Fault("duplicate_mode_id", message, path))
                    break
        return list(modes.values())

    def _spots(self, place: str) -> Sequence[str]:
        return self.bays.get(place.removesuffix(".*"), (place,))

    def _few_enough_routes(self, rows: list[Data]) -> bool:
        total = 0
        for index, row in enumerate(rows):
            sizes = [[len(self._spots(place)) for place in places] for places in _ends(row)]
            pairs = sum(sizes[0]) * sum(sizes[1]) - ("between" in row) * sum(size * size for size in sizes[0])
            total += len(_listed(row["transporter"])) * pairs
            if total > MAX_ROUTES:
                message = f"x-routes stands for more than {MAX_ROUTES:,} routes; keep those that the work needs"
                self.faults.append(Fault("expansion_too_large", message, ("x-routes", index)))
                return False
        return True

    def _ways(self, row: Data) -> Iterator[RouteKey]:
        for transporter, origins, destinations in product(_listed(row["transporter"]), *_ends(row)):
            if "between" not in row or origins != destinations:
                for origin, destination in product(self._spots(origins), self._spots(destinations)):
                    if origin != destination:
                        yield RouteKey(transporter, origin, destination)

    def _owners(self, rows: list[Data], ways: list[dict[RouteKey, None]], taken: set[RouteKey]) -> dict[RouteKey, int]:
        """Which row times each way. A row that lies wholly within another is the exception to it, and wins."""
        owners: dict[RouteKey, int] = {}
        disputes: dict[tuple[int, int], RouteKey] = {}
        for index in sorted(range(len(rows)), key=lambda index: len(ways[index])):
            for way in ways[index]:
                owner = index if way in taken else owners.setdefault(way, index)
                if rows[owner]["duration"] != rows[index]["duration"]:
                    disputes.setdefault((owner, index), way)
        for (owner, other), way in disputes.items():
            if not ways[owner].keys() < ways[other].keys():
                self.faults.append(_routes_disagree(rows, min(owner, other), max(owner, other), way))
        return owners

    def _choices(self, mode: Data, path: Path) -> list[BayChoice]:
        """A port keeps its bay. So does the one port that comes out of a device under another name."""
        inputs, outputs = (_open_ports(mode.get(side, {})) for side in SIDES)
        choices = []
        for device in sorted(inputs.keys() | outputs.keys()):
            going_in, coming_out = inputs.get(device, set()), outputs.get(device, set())
            choices += [
                BayChoice(device, tuple((side, port) for side in SIDES)) for port in sorted(going_in & coming_out)
            ]
            lone_in = [(SIDES[0], port) for port in sorted(going_in - coming_out)]
            lone_out = [(SIDES[1], port) for port in sorted(coming_out - going_in)]
            if len(lone_in) == len(lone_out) == 1:
                choices.append(BayChoice(device, (*lone_in, *lone_out)))
            elif lone_in and lone_out:
                message = f"cannot tell which port comes out of which bay of {shown(device)}; name the bays"
                self.faults.append(Fault("ambiguous_bay", message, path))
                return []
            else:
                choices += [BayChoice(device, (port,)) for port in lone_in + lone_out]
        return choices

    def _for_each_bay(self, mode: Data, name: str | None, choices: list[BayChoice], path: Path) -> Iterator[Data]:
        if not choices:
            yield {"id": name, **mode}
        if not choices or not self._few_enough_modes(mode, choices, path):
            return
        found = False
        for spots in product(*(self.bays[choice.device] for choice in choices)):
            plain = {"id": "", **mode, **{side: dict(mode[side]) for side in SIDES if side in mode}}
            plain["id"] = "_".join([*filter(None, [name]), *spots]).replace(".", "_")
            for choice, spot in zip(choices, spots, strict=True):
                for side, port in choice.ports:
                    plain[side][port] = spot
            if all(len(set(plain[side].values())) == len(plain[side]) for side in SIDES if side in plain):
                found = True
                yield plain
        if not found:
            self.faults.append(Fault("too_few_bays", "there are not enough bays to give each port its own", path))

    def _few_enough_modes(self, mode: Data, choices: list[BayChoice], path: Path) -> bool:
        was_within = self._mode_text <= MAX_MODE_TEXT
        self._mode_text += len(repr(mode)) * prod(len(self.bays[choice.device]) for choice in choices)
        if was_within and self._mode_text > MAX_MODE_TEXT:
            message = f"device.* stands for more than {MAX_MODE_TEXT // 10**6} MB of modes; name the bays of some ports"
            self.faults.append(Fault("expansion_too_large", message, path))
        return self._mode_text <= MAX_MODE_TEXT


_NO_WAY = "this row opens no route; for moves within one device, name it in both 'from' and 'to'"


def _listed(value: Any) -> list[Any]:
    return list(dict.fromkeys(value)) if type(value) is list else [value]


def _ends(row: Data) -> list[list[str]]:
    ends = (row.get("between", row.get(key)) for key in ("from", "to"))
    return [list(dict.fromkeys(place.removesuffix(".*") for place in _listed(places))) for places in ends]


def _open_ports(ports: Mapping[str, str]) -> dict[str, set[str]]:
    by_device: dict[str, set[str]] = {}
    for port, spot in ports.items():
        if spot.endswith(".*"):
            by_device.setdefault(spot[:-2], set()).add(port)
    return by_device


def _routes_disagree(rows: list[Data], first: int, second: int, way: RouteKey) -> Fault:
    message = (
        f"{way.origin} to {way.destination} takes {rows[second]['duration']} here and {rows[first]['duration']} in "
        f"x-routes[{first}]; add a row for just the moves that both cover, or keep the rows apart"
    )
    return Fault("duplicate_transport_entry", message, ("x-routes", second))
