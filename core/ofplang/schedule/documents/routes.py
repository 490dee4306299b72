"""Routes and empty travel, pair by pair, from `x-routes`, `x-rail` and `x-travel`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import Any, NamedTuple

from ofplang.schedule.documents.environment import RouteKey
from ofplang.schedule.documents.limits import MAX_ROUTES
from ofplang.schedule.documents.plain import Data
from ofplang.schedule.documents.schema import Fault
from ofplang.schedule.documents.source import Path, dotted

_NO_ROUTE = "this row opens no route; for moves within one device, name it in both 'from' and 'to'"
_NO_TRAVEL = "this row joins no two devices; an arm takes no time to stay at a device"


class Row(NamedTuple):
    """Ways that take the same time, and the place in the file that says so."""

    ways: dict[RouteKey, None]
    duration: int
    path: Path


class RouteExpander:
    """Expands an environment that has passed its schema. What only expanding shows is left in `faults`."""

    def __init__(self, lab: Data, bays: Mapping[str, Sequence[str]]) -> None:
        self.lab = lab
        self.bays = bays
        self.faults: list[Fault] = []
        self.route_rows: list[Row] = []
        """Those of `x-routes` and of each rail, with just the ways that they time, after a call of `transports`."""
        self.travel_rows: list[Row] = []
        """Those of `x-travel`, likewise, after a call of `travel`."""
        self.ties: list[tuple[Path, Path]] = []
        """Rows that must take the same time, as they overlap and neither wins."""
        self._arms: list[tuple[Data, Path]] = [
            (arm, ("transporters", index)) for index, arm in enumerate(lab.get("transporters", ()))
        ]
        self._is_too_large = self._exceeds_limit(self._route_counts()) or self._exceeds_limit(self._travel_counts())

    def travel(self) -> dict[str, dict[tuple[str, str], int]]:
        """For each arm that needs any, its empty time between two devices. `x-travel` wins over `x-rail`."""
        travel = {}
        for arm, path in () if self._is_too_large else self._arms:
            times = _distances(arm)
            rows = [
                Row(dict.fromkeys(_ways(row, [arm["id"]], {})), row["duration"], (*path, "x-travel", index))
                for index, row in enumerate(arm.get("x-travel", ()))
            ]
            self.faults += [Fault("malformed_route", _NO_TRAVEL, row.path) for row in rows if not row.ways]
            for row in self._without_overlaps(rows, set()):
                self.travel_rows.append(row)
                times |= {(way.origin, way.destination): row.duration for way in row.ways}
            if any(times.values()):
                travel[arm["id"]] = {pair: time for pair, time in times.items() if time}
        return travel

    def transports(self, travelling: Collection[str]) -> list[Data]:
        """The stated rows, then the other ways that `x-routes` opens, then those of each rail."""
        stated: list[Data] = self.lab.get("transports", [])
        if self._is_too_large or not (self.lab.get("x-routes") or any("x-rail" in arm for arm, _ in self._arms)):
            rows = []
        else:
            rows = self._further_rows({RouteKey(row["transporter"], row["from"], row["to"]) for row in stated})
        self.route_rows = rows
        self._check_moves_take_time(stated, rows, travelling)
        return stated + [
            {"transporter": way.transporter, "from": way.origin, "to": way.destination, "duration": row.duration}
            for row in rows
            for way in row.ways
        ]

    def _further_rows(self, taken: set[RouteKey]) -> list[Row]:
        rows = [
            Row(dict.fromkeys(_ways(row, _listed(row["transporter"]), self.bays)), row["duration"], ("x-routes", index))
            for index, row in enumerate(self.lab.get("x-routes", ()))
        ]
        self.faults += [Fault("malformed_route", _NO_ROUTE, row.path) for row in rows if not row.ways]
        rows = self._without_overlaps(rows, taken)
        taken = taken.union(*(row.ways for row in rows))
        for arm, path in self._arms:
            for (origin, destination), distance in _distances(arm).items():
                ways = (RouteKey(arm["id"], *spots) for spots in product(self.bays[origin], self.bays[destination]))
                duration = arm["x-rail"]["handling"] + distance
                rows.append(Row({way: None for way in ways if way not in taken}, duration, (*path, "x-rail")))
        return rows

    def _without_overlaps(self, rows: list[Row], taken: set[RouteKey]) -> list[Row]:
        """Each row with just the ways that it times. One that lies wholly within another is its exception, and wins."""
        owners: dict[RouteKey, int] = {}
        overlaps: dict[tuple[int, int], RouteKey] = {}
        for index in sorted(range(len(rows)), key=lambda index: len(rows[index].ways)):
            for way in rows[index].ways:
                owner = index if way in taken else owners.setdefault(way, index)
                if owner != index:
                    overlaps.setdefault((owner, index), way)
        for (owner, other), way in overlaps.items():
            if rows[owner].ways.keys() < rows[other].ways.keys():
                continue
            if rows[owner].duration == rows[other].duration:
                self.ties.append((rows[owner].path, rows[other].path))
            else:
                self.faults.append(_rows_disagree(rows[min(owner, other)], rows[max(owner, other)], way))
        return [
            row._replace(ways={way: None for way in row.ways if owners.get(way) == index})
            for index, row in enumerate(rows)
        ]

    def _check_moves_take_time(self, stated: list[Data], rows: list[Row], travelling: Collection[str]) -> None:
        """Moves of no length could share a moment, and then nothing would say where the arm is after them."""
        instant: dict[Path, str | None] = {
            ("transports", index): row["transporter"]
            for index, row in enumerate(stated if travelling else ())
            if row["duration"] == 0 and row["from"] != row["to"] and row["transporter"] in travelling
        }
        for row in rows:
            for way in row.ways if row.duration == 0 else ():
                if way.transporter in travelling:
                    instant[row.path] = way.transporter
        for path, arm in instant.items():
            message = f"{arm} takes time to travel empty, so each of its moves must take 1 or more"
            key = "handling" if path[-1] == "x-rail" else "duration"
            self.faults.append(Fault("nonpositive_duration", message, (*path, key)))

    def _route_counts(self) -> Iterator[tuple[int, Path]]:
        for index, row in enumerate(self.lab.get("x-routes", ())):
            yield len(_listed(row["transporter"])) * _pair_count(row, self.bays), ("x-routes", index)
        for arm, path in self._arms:
            yield _pair_count({"between": list(_positions(arm))}, self.bays), (*path, "x-rail")

    def _travel_counts(self) -> Iterator[tuple[int, Path]]:
        for arm, path in self._arms:
            yield _pair_count({"between": list(_positions(arm))}, {}), (*path, "x-rail")
            for index, row in enumerate(arm.get("x-travel", ())):
                yield _pair_count(row, {}), (*path, "x-travel", index)

    def _exceeds_limit(self, counts: Iterable[tuple[int, Path]]) -> bool:
        total = 0
        for count, path in counts:
            total += count
            if total > MAX_ROUTES:
                message = f"this makes more than {MAX_ROUTES:,} routes; keep those that the work needs"
                self.faults.append(Fault("expansion_too_large", message, path))
                return True
        return False


def _positions(arm: Data) -> Mapping[str, int]:
    return arm["x-rail"]["positions"] if "x-rail" in arm else {}


def _distances(arm: Data) -> dict[tuple[str, str], int]:
    positions = _positions(arm)
    return {(one, other): abs(positions[one] - positions[other]) for one, other in permutations(positions, 2)}


def _listed(value: Any) -> list[Any]:
    return list(dict.fromkeys(value)) if type(value) is list else [value]


def _ends(row: Data) -> list[list[str]]:
    ends = (row.get("between", row.get(key)) for key in ("from", "to"))
    return [list(dict.fromkeys(place.removesuffix(".*") for place in _listed(places))) for places in ends]


def _ways(row: Data, transporters: list[str | None], bays: Mapping[str, Sequence[str]]) -> Iterator[RouteKey]:
    """A place that is in `bays` stands for its spots, and any other for itself."""
    for transporter, (start, end) in product(transporters, product(*_ends(row))):
        if "between" not in row or start != end:
            for origin, destination in product(bays.get(start, [start]), bays.get(end, [end])):
                if origin != destination:
                    yield RouteKey(transporter, origin, destination)


def _pair_count(row: Data, bays: Mapping[str, Sequence[str]]) -> int:
    origins, destinations = ([len(bays.get(place, [place])) for place in places] for places in _ends(row))
    within_a_place = sum(size * size for size in origins) if "between" in row else 0
    return sum(origins) * sum(destinations) - within_a_place


def _rows_disagree(first: Row, second: Row, way: RouteKey) -> Fault:
    message = (
        f"{way.origin} to {way.destination} takes {second.duration} here and {first.duration} in "
        f"{dotted(first.path)}; add a row for just the moves that both cover, or keep the rows apart"
    )
    return Fault("duplicate_transport_entry", message, second.path)
