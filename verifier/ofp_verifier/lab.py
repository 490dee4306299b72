"""The environment, arranged for look-up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ofp_verifier.question import Data

ECHO = ("devices", "input_spots", "output_spots", "consumption", "device_access")
"""The keys with which a step repeats its mode."""


class Mode(NamedTuple):
    """What a step uses. One that is read from an echo has no duration."""

    devices: Sequence[str]
    input_spots: Mapping[str, str]
    output_spots: Mapping[str, str]
    consumption: Mapping[str, int]
    device_access: bool
    duration: int | None = None
    max_wait: int | None = None

    @property
    def spots(self) -> set[str]:
        return {*self.input_spots.values(), *self.output_spots.values()}


def read_mode(entry: Data, max_wait: int | None = None) -> Mode:
    """Reads a mode of the environment, or a step's echo of one."""
    return Mode(
        entry.get("devices", []),
        entry.get("input_spots", {}),
        entry.get("output_spots", {}),
        entry.get("consumption", {}),
        entry.get("device_access", True),
        entry.get("duration"),
        entry.get("x-max-wait", max_wait),
    )


def device_of(spot: str) -> str:
    return spot.partition(".")[0]


def _by_machine(machines: Iterable[Data], key: str) -> dict[str, Any]:
    return {machine["id"]: machine[key] for machine in machines if machine.get(key)}


class Lab:
    def __init__(self, environment: Data) -> None:
        self.unit: str = environment["time"]["unit"]
        self.modes: dict[str, dict[str, Mode]] = {
            name: {
                mode.get("id", str(position)): read_mode(mode, process.get("x-max-wait"))
                for position, mode in enumerate(process["modes"])
            }
            for name, process in environment["processes"].items()
        }
        self._processes: Data = environment["processes"]
        self.routes: dict[tuple[str, str, str | None], int] = {
            (row["from"], row["to"], row["transporter"]): row["duration"] for row in environment.get("transports", ())
        }
        """Durations by (origin, destination, transporter)."""
        self.refills: dict[tuple[str, str], int] = {
            (row["device"], row["replenisher"]): row["duration"] for row in environment.get("replenishments", ())
        }
        """Durations by (device, replenisher)."""
        self.capacities: dict[str, dict[str, int]] = {
            device["id"]: {name: resource["capacity"] for name, resource in device.get("resources", {}).items()}
            for device in environment["devices"]
        }
        """By device, then by resource."""
        self.recoveries: dict[str, int] = {
            device["id"]: device.get("x-recovery", 0) for device in environment["devices"]
        }
        devices, transporters = environment["devices"], environment.get("transporters", ())
        self.parking = {device["id"] for device in devices if device.get("x-parking")}
        self.changeovers: dict[str, list[Data]] = _by_machine(devices, "x-changeovers")
        self.travel: dict[str, dict[tuple[str, str], int]] = {
            arm: {(row["from"], row["to"]): row["duration"] for row in rows}
            for arm, rows in _by_machine(transporters, "x-travel").items()
        }
        """Each transporter's empty times, by the two devices."""
        machines = [*devices, *transporters, *environment.get("replenishers", ())]
        self.hours: dict[str, list[str]] = _by_machine(machines, "x-hours")
        self.zone: str | None = environment.get("x-zone")
        self._terms: dict[str, dict[str, Data]] = {}
        self._next_to: dict[str, set[str]] = defaultdict(set)
        self._within: dict[tuple[str, int], set[str]] = {}

    def terms_of(self, step: Data) -> Data:
        """The keys of a step's mode, and those of its process that the mode lacks. Empty if the mode is unknown."""
        name = step["process"]
        if name not in self._terms:
            process = dict(self._processes.get(name, {}))
            modes = enumerate(process.pop("modes", ()))
            self._terms[name] = {mode.get("id", str(position)): process | mode for position, mode in modes}
        return self._terms[name].get(step["mode"], {})

    def setup_time(self, machine: str, since: str | None, until: str) -> int:
        """How long a device takes from one state to another, or an empty transporter from one device to another."""
        if since == until:
            return 0
        if machine in self.travel:
            return self.travel[machine].get((since, until), 0) if since else 0
        matching = [
            (("from" in row) + ("to" in row), row["duration"])
            for row in self.changeovers[machine]
            if row.get("from", since) == since and row.get("to", until) == until
        ]
        _, duration = max(matching, default=(0, 0))
        return int(duration)

    def within(self, origin: str, moves: int) -> set[str]:
        """The spots that an Object can reach from `origin` in at most so many moves."""
        if not self._next_to:
            for spot, destination, _ in self.routes:
                self._next_to[spot].add(destination)
        if (origin, moves) not in self._within:
            reached, newest = {origin}, {origin}
            for _ in range(min(moves, len(self._next_to))):
                newest = set().union(*(self._next_to.get(spot, ()) for spot in newest)) - reached
                reached |= newest
            self._within[origin, moves] = reached
        return self._within[origin, moves]
