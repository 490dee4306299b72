"""The durations that an environment states, where it states each, and which one a piece of work goes by."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, cast

from ofplang.schedule.documents import Data, Entry, Environment, Path, ProcessMode, RouteKey
from ofplang.schedule.documents.changeovers import ChangeoverTimes
from ofplang.schedule.documents.names import Names
from ofplang.schedule.documents.overruns import LIVE_DEFAULT, Overrun
from ofplang.schedule.documents.routes import RouteExpander, Row
from ofplang.schedule.execution import work
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.graphs import connected
from ofplang.schedule.phrases import listed

TOP: Path = ()
"""The environment itself, as the owner of an `x-overrun`."""


@dataclass(eq=False)
class Stated:
    """One duration, for all the work that it stands for."""

    kind: str
    name: str
    duration: int
    paths: list[Path] = field(default_factory=list)
    """The modes or rows that have it as their `duration`."""
    new_rows: list[tuple[Path, Data]] = field(default_factory=list)
    """A rail has no such rows. These would give its work another duration, each in the list at that path."""
    overruns: dict[Path, Overrun] = field(default_factory=dict)
    """The overrun of its work in a run, by the nearest place that can have an `x-overrun` for it."""


class StatedDurations:
    def __init__(self, environment: Environment) -> None:
        self.environment, self.overruns = environment, Overruns(environment, LIVE_DEFAULT)
        self._lab = environment.source.data
        self._by_work: dict[tuple[str | None, ...], Stated] = {}
        self._changeovers = {device: ChangeoverTimes(rows) for device, rows in environment.changeovers.items()}
        routes = RouteExpander(self._lab, Names(self._lab).bays)
        routes.transports(routes.travel())
        self._add_modes()
        self._add_transports()
        self._add_rows(work.MOVE, [row for row in routes.route_rows if row.path[-1] != "x-rail"], routes.ties)
        self._add_rail_routes([row for row in routes.route_rows if row.path[-1] == "x-rail"], routes)
        self._add_rows(work.TRAVEL, routes.travel_rows, routes.ties)
        self._add_rail_travel()
        self._add_changeovers()
        self._add_refills()
        self.all = list(dict.fromkeys(self._by_work.values()))

    def of(self, entry: Entry) -> Stated | None:
        """None if the environment no longer has that work."""
        kind = entry["kind"]
        if kind == work.STEP:
            return self._by_work.get((kind, entry["process"], entry["mode"], *entry.get("devices", ())))
        if kind == work.MOVE:
            return self._by_work.get((kind, entry.get("transporter"), entry["from_spot"], entry["to_spot"]))
        if kind == work.REFILL:
            return self._by_work.get((kind, entry["replenisher"], entry["device"]))
        machine, since, until = entry["machine"], entry.get("from"), entry["to"]
        if kind == work.CHANGEOVER and machine in self._changeovers:
            ends = self._changeovers[machine].winner(since, until)
            return self._by_work[(kind, machine, *ends)] if ends else None
        return self._by_work.get((kind, machine, since, until))

    def _add_modes(self) -> None:
        """Modes that can share a run can do so only while they are alike, so they are pooled too."""
        for process, modes in self.environment.processes.items():
            pools: dict[str | Path, list[ProcessMode]] = defaultdict(list)
            for mode in filter(lambda mode: mode.device_access, modes):
                group = mode.batch_group if "x-batch-group" in at(self._lab, mode.path) else None
                pools[group or mode.path].append(mode)
            on_devices = Counter(pool[0].devices for pool in pools.values())
            for pool in pools.values():
                first = pool[0]
                name = f"{process} on {listed(first.devices)}" if first.devices else process
                if on_devices[first.devices] > 1:
                    name += f", mode {at(self._lab, first.path).get('id', first.path[-1])}"
                overruns = {mode.path: self.overruns.of_mode(mode) for mode in pool}
                stated = Stated(work.STEP, name, first.duration, list(overruns), overruns=overruns)
                self._by_work |= {(work.STEP, process, mode.id, *mode.devices): stated for mode in pool}

    def _add_transports(self) -> None:
        """Rows that differ only in their bays are pooled."""
        pools: dict[tuple[RouteKey, int], Stated] = {}
        for index, row in enumerate(self._lab.get("transports", ())):
            way = RouteKey(row["transporter"], row["from"], row["to"])
            if way.origin != way.destination:
                key = self._between_devices(way), row["duration"]
                if key not in pools:
                    pools[key] = Stated(work.MOVE, _way_in_words(work.MOVE, key[0]), row["duration"])
                pools[key].paths.append(("transports", index))
                self._time(pools[key], [way])

    def _add_rows(self, kind: str, rows: list[Row], ties: Iterable[tuple[Path, Path]]) -> None:
        """Those of `x-routes` or of `x-travel`. Rows that must take the same time are pooled."""
        places = {row.path: place for place, row in enumerate(rows)}
        tied = [(places[one], places[other]) for one, other in ties if one in places]
        for group in connected(len(rows), tied):
            pool = [rows[place] for place in group]
            ways = [way for row in pool for way in row.ways]
            arms = [way.transporter for way in ways]
            name = _doing(kind, arms) + " " + ", and ".join(_row_in_words(at(self._lab, row.path)) for row in pool)
            self._time(Stated(kind, name, pool[0].duration, [row.path for row in pool]), ways)

    def _add_rail_routes(self, rows: list[Row], routes: RouteExpander) -> None:
        """A new row of `x-routes` could clash with one for some of the same bays. One of `transports` cannot."""
        for row in filter(lambda row: row.ways, rows):
            devices = self._between_devices(next(iter(row.ways)))
            stated = Stated(work.MOVE, _way_in_words(work.MOVE, devices), row.duration)
            if len(row.ways) == len(routes.bays[devices.origin]) * len(routes.bays[devices.destination]):
                stated.new_rows = [(("x-routes",), _as_row(devices))]
            else:
                stated.new_rows = [(("transports",), _as_row(way)) for way in row.ways]
            self._time(stated, row.ways)

    def _add_rail_travel(self) -> None:
        for arm, times in self.environment.travel.items():
            for (origin, destination), duration in times.items():
                way = RouteKey(arm, origin, destination)
                if (work.TRAVEL, *way) not in self._by_work:
                    new_row = (*self.environment.path_of(arm), "x-travel"), {"from": origin, "to": destination}
                    self._time(Stated(work.TRAVEL, _way_in_words(work.TRAVEL, way), duration, [], [new_row]), [way])

    def _add_changeovers(self) -> None:
        """Of rows with the same states, the longest applies."""
        for device, rows in self.environment.changeovers.items():
            for index, (since, until, duration) in enumerate(rows):
                states = (f" from {since}" if since else "") + (f" to {until}" if until else "")
                new = Stated(
                    work.CHANGEOVER, f"changeover of {device}{states}", 0, overruns={TOP: self.overruns.general}
                )
                stated = self._by_work.setdefault((work.CHANGEOVER, device, since, until), new)
                stated.duration = max(stated.duration, duration)
                stated.paths.append((*self.environment.path_of(device), "x-changeovers", index))

    def _add_refills(self) -> None:
        for index, (replenisher, device, duration) in enumerate(self.environment.replenishments):
            name, paths = f"refill of {device} by {replenisher}", [("replenishments", index)]
            stated = Stated(work.REFILL, name, duration, list(paths), overruns={TOP: self.overruns.general})
            self._by_work[work.REFILL, replenisher, device] = stated

    def _time(self, stated: Stated, ways: Iterable[RouteKey]) -> None:
        """Let some moves, or some empty travel, go by a duration."""
        arms = {}
        for way in ways:
            self._by_work[(stated.kind, *way)] = stated
            arms[way.transporter] = self.overruns.of_transporter(way.transporter)
        stated.overruns |= {self.environment.path_of(arm) if arm else TOP: overrun for arm, overrun in arms.items()}

    def _between_devices(self, way: RouteKey) -> RouteKey:
        return RouteKey(way.transporter, self.environment.spots[way.origin], self.environment.spots[way.destination])


def at(lab: Data, path: Path) -> Any:
    """What is written at a place."""
    return reduce(getitem, path, cast(Any, lab))


def _as_row(way: RouteKey) -> Data:
    return {"transporter": way.transporter, "from": way.origin, "to": way.destination}


def _doing(kind: str, arms: Iterable[str | None]) -> str:
    who = listed(arm or "no transporter" for arm in arms)
    return f"empty travel of {who}" if kind == work.TRAVEL else f"move by {who}"


def _way_in_words(kind: str, way: RouteKey) -> str:
    return f"{_doing(kind, [way.transporter])} {_row_in_words(_as_row(way))}"


def _row_in_words(row: Data) -> str:
    ends = [key for key in ("between", "from", "to") if key in row]
    return " ".join(f"{key} {listed(row[key]) if isinstance(row[key], list) else row[key]}" for key in ends)
