"""A laboratory as its environment file describes it. Spots and stocks go by their full names, `device.name`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents.names import Names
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
    attended: Attended | None
    path: Path
    """Where it is written. The modes that one `device.*` stands for share a place."""


class Environment(NamedTuple):
    """A checked environment with its short forms expanded. Everything keeps the order of the file."""

    unit: str
    devices: tuple[str, ...]
    transporters: tuple[str, ...]
    replenishers: tuple[str, ...]
    spots: Mapping[str, str]
    """The device of each spot."""
    capacities: Mapping[str, int]
    """The capacity of each stock."""
    recoveries: Mapping[str, int]
    """The `x-recovery` of each device that needs any."""
    transports: tuple[Transport, ...]
    """Rows from a spot to itself say nothing, and are left out."""
    replenishments: tuple[Replenishment, ...]
    processes: Mapping[str, tuple[ProcessMode, ...]]
    plain: dict[str, Any]
    """The same as plain data with no short forms, which any ofplang tool accepts. Do not change it."""
    source: Source
    warnings: tuple[Diagnostic, ...]


def build_environment(
    source: Source,
    names: Names,
    transports: list[dict[str, Any]],
    modes: Mapping[str, list[tuple[dict[str, Any], Path]]],
    warnings: tuple[Diagnostic, ...],
) -> Environment:
    """From a checked file, and its rows and modes with the short forms expanded."""
    lab = source.data
    processes = {
        name: process | {"modes": [_with_true_booleans(mode) for mode, _ in modes[name]]}
        for name, process in lab["processes"].items()
    }
    plain = {"transports" if key == "x-routes" else key: value for key, value in lab.items()} | {"processes": processes}
    if "transports" in plain:
        plain["transports"] = transports
    return Environment(
        unit=lab["time"]["unit"],
        devices=tuple(names.machines["device"]),
        transporters=tuple(names.machines["transporter"]),
        replenishers=tuple(names.machines["replenisher"]),
        spots=names.spots,
        capacities=names.capacities,
        recoveries={device["id"]: device["x-recovery"] for device in lab["devices"] if device.get("x-recovery")},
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


def _with_true_booleans(mode: dict[str, Any]) -> dict[str, Any]:
    return mode | {"device_access": as_boolean(mode["device_access"])} if "device_access" in mode else mode


def _mode(mode: dict[str, Any], position: int, process: dict[str, Any], path: Path) -> ProcessMode:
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
        _attended(mode.get("x-attended", process.get("x-attended")), mode["duration"]),
        path,
    )


def _attended(stated: dict[str, Any] | None, duration: int) -> Attended | None:
    if stated is None:
        return None
    people = stated["by"] if isinstance(stated["by"], list) else [stated["by"]]
    return Attended(tuple(dict.fromkeys(people)), stated["for"] if stated.get("for", duration) < duration else None)
