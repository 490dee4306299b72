"""The environment, arranged for look-up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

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
        self.attended: dict[tuple[str, str], Data] = {
            (name, mode.get("id", str(position))): stated
            for name, process in environment["processes"].items()
            for position, mode in enumerate(process["modes"])
            if (stated := mode.get("x-attended", process.get("x-attended")))
        }
        """By process and mode."""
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
        self._next_to: dict[str, set[str]] = defaultdict(set)
        self._within: dict[tuple[str, int], set[str]] = {}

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
