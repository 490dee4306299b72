"""A laboratory as its environment file describes it. Spots and stocks go by their full names, `device.name`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents.bay_modes import batch_size
from ofplang.schedule.documents.environment_schema import SIDES
from ofplang.schedule.documents.names import Names, device_of
from ofplang.schedule.documents.overruns import Overrun, read_overrun
from ofplang.schedule.documents.source import Path, Source
from ofplang.schedule.documents.values import as_boolean


class RouteKey(NamedTuple):
    """What tells one row of `transports` from another."""

    transporter: str | None
    origin: str
    destination: str


class Transport(NamedTuple):
    transporter: str | None
    origin: str
    destination: str
    duration: int


class Replenishment(NamedTuple):
    replenisher: str
    device: str
    duration: int


class ChangeoverRow(NamedTuple):
    """`since` and `until` are the file's `from` and `to`. None matches any state."""

    since: str | None
    until: str | None
    duration: int


class Attended(NamedTuple):
    people: tuple[str, ...]
    """Any one of them will do."""
    duration: int | None
    """None for the whole step."""


class ProcessMode(NamedTuple):
    """One way to run a process."""

    id: str
    """As stated, or the mode's position as text."""
    duration: int
    devices: tuple[str, ...]
    device_access: bool
    input_spots: Mapping[str, str]
    output_spots: Mapping[str, str]
    consumption: Mapping[str, int]
    max_wait: int | None
    """The mode's own `x-max-wait`, or else its process's."""
    command: Any
    """Its `x-command`, unchecked, or None."""
    timeout: int | None
    retries: int
    """Its own `x-timeout` and `x-retries`, or else its process's."""
    overrun: Overrun | None
    """Its own `x-overrun`, or else its process's."""
    attended: Attended | None
    state: str | None
    batch: int
    """How many steps may share one run."""
    batch_group: str | None
    """With a `batch` above 1, it is equal for the modes of a process that are one mode apart from their bays."""
    path: Path
    """Where it is written. The modes that one `device.*` stands for share a place."""


class Environment(NamedTuple):
    """A checked environment with its short forms expanded. Everything keeps the order of the file."""

    unit: str
    zone: str | None
    devices: tuple[str, ...]
    transporters: tuple[str, ...]
    replenishers: tuple[str, ...]
    spots: Mapping[str, str]
    """The device of each spot."""
    capacities: Mapping[str, int]
    """The capacity of each stock."""
    recoveries: Mapping[str, int]
    """The `x-recovery` of each device that needs any."""
    parking: tuple[str, ...]
    """The devices on which an Object may wait between two steps."""
    changeovers: Mapping[str, tuple[ChangeoverRow, ...]]
    """The rows of each device that has any."""
    travel: Mapping[str, Mapping[tuple[str, str], int]]
    """For each transporter that needs any, its empty time from one device to another. Other pairs take none."""
    hours: Mapping[str, tuple[str, ...]]
    """The `x-hours` of each machine that has them, as written."""
    overrun: Overrun | None
    """The `x-overrun` at its top."""
    transporter_overruns: Mapping[str, Overrun]
    transports: tuple[Transport, ...]
    """Rows from a spot to itself say nothing, and are left out."""
    replenishments: tuple[Replenishment, ...]
    processes: Mapping[str, tuple[ProcessMode, ...]]
    plain: dict[str, Any]
    """The same as plain data with no short forms, which any ofplang tool accepts. Do not change it."""
    source: Source
    warnings: tuple[Diagnostic, ...]

    @property
    def states_overruns(self) -> bool:
        own = (mode.overrun for modes in self.processes.values() for mode in modes)
        return any(any(overrun) for overrun in (self.overrun, *self.transporter_overruns.values(), *own) if overrun)

    def path_of(self, machine: str) -> Path:
        """Where a machine is written."""
        sections = {"devices": self.devices, "transporters": self.transporters, "replenishers": self.replenishers}
        return next((section, names.index(machine)) for section, names in sections.items() if machine in names)


def build_environment(
    source: Source,
    names: Names,
    transports: list[dict[str, Any]],
    travel: Mapping[str, Mapping[tuple[str, str], int]],
    modes: Mapping[str, list[tuple[dict[str, Any], Path]]],
    warnings: tuple[Diagnostic, ...],
) -> Environment:
    """From a checked file, and its rows and modes with the short forms expanded."""
    lab = source.data
    processes = {
        name: process | {"modes": [_with_true_boolean(mode, key="device_access") for mode, _ in modes[name]]}
        for name, process in lab["processes"].items()
    }
    plain = {"transports" if key == "x-routes" else key: value for key, value in lab.items()} | {"processes": processes}
    if transports or "transports" in plain:
        plain["transports"] = transports
    plain["devices"] = [_with_true_boolean(device, key="x-parking") for device in lab["devices"]]
    if "transporters" in plain:
        plain["transporters"] = [_with_plain_travel(arm, travel.get(arm["id"], {})) for arm in lab["transporters"]]
    machines = [machine for of_a_kind in names.machines.values() for machine in of_a_kind.values()]
    return Environment(
        unit=lab["time"]["unit"],
        zone=lab.get("x-zone"),
        devices=tuple(names.machines["device"]),
        transporters=tuple(names.machines["transporter"]),
        replenishers=tuple(names.machines["replenisher"]),
        spots=names.spots,
        capacities=names.capacities,
        recoveries={device["id"]: device["x-recovery"] for device in lab["devices"] if device.get("x-recovery")},
        parking=tuple(device["id"] for device in plain["devices"] if device.get("x-parking")),
        changeovers={
            device["id"]: tuple(map(_changeover, device["x-changeovers"]))
            for device in lab["devices"]
            if device.get("x-changeovers")
        },
        travel=travel,
        hours={machine["id"]: tuple(machine["x-hours"]) for machine in machines if "x-hours" in machine},
        overrun=read_overrun(lab),
        transporter_overruns={arm["id"]: own for arm in lab.get("transporters", ()) if (own := read_overrun(arm))},
        transports=tuple(
            Transport(row["transporter"], row["from"], row["to"], row["duration"])
            for row in transports
            if row["from"] != row["to"]
        ),
        replenishments=tuple(
            Replenishment(row["replenisher"], row["device"], row["duration"]) for row in lab.get("replenishments", ())
        ),
        processes={
            name: tuple(_mode(mode, index, process, path) for index, (mode, path) in enumerate(modes[name]))
            for name, process in processes.items()
        },
        plain=plain,
        source=source,
        warnings=warnings,
    )


def _with_true_boolean(owner: dict[str, Any], key: str) -> dict[str, Any]:
    return owner | {key: as_boolean(owner[key])} if key in owner else owner


def _with_plain_travel(arm: dict[str, Any], travel: Mapping[tuple[str, str], int]) -> dict[str, Any]:
    rows = [{"from": origin, "to": destination, "duration": time} for (origin, destination), time in travel.items()]
    others = {key: value for key, value in arm.items() if key not in ("x-rail", "x-travel")}
    return others | {"x-travel": rows} if rows else others


def _changeover(row: dict[str, Any]) -> ChangeoverRow:
    return ChangeoverRow(row.get("from"), row.get("to"), row["duration"])


def _mode(mode: dict[str, Any], position: int, process: dict[str, Any], path: Path) -> ProcessMode:
    batch = batch_size(mode, process)
    return ProcessMode(
        mode.get("id") or str(position),
        mode["duration"],
        tuple(mode.get("devices", ())),
        as_boolean(mode.get("device_access")) is not False,
        mode.get("input_spots", {}),
        mode.get("output_spots", {}),
        mode.get("consumption", {}),
        mode.get("x-max-wait", process.get("x-max-wait")),
        mode.get("x-command"),
        mode.get("x-timeout", process.get("x-timeout")),
        mode.get("x-retries", process.get("x-retries", 0)),
        read_overrun(mode, process),
        _attended(mode.get("x-attended", process.get("x-attended")), mode["duration"]),
        mode.get("x-state", process.get("x-state")),
        batch,
        _batch_group(mode, position) if batch > 1 else None,
        path,
    )


def _batch_group(mode: dict[str, Any], position: int) -> str:
    """Modes that differ in more than their bays never share a run, whatever `x-batch-group` says."""
    if "x-batch-group" not in mode:
        return str(position)
    devices = {side: {port: device_of(spot) for port, spot in mode.get(side, {}).items()} for side in SIDES}
    return repr(sorted((mode | devices | {"id": None}).items()))


def _attended(stated: dict[str, Any] | None, duration: int) -> Attended | None:
    if stated is None:
        return None
    people = stated["by"] if isinstance(stated["by"], list) else [stated["by"]]
    return Attended(tuple(dict.fromkeys(people)), stated["for"] if stated.get("for", duration) < duration else None)
