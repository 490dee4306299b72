"""Other durations for a process, a mode or the work of a machine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.sweeping.changes.variant import Variant

Duration = int | str
"""In the laboratory's unit, or a percentage of the present duration, such as `80%`."""


class ProcessDuration(NamedTuple):
    process: str
    positions: tuple[int, ...]
    """Of the modes that are meant. A written mode with `device.*` is several."""

    def apply(self, variant: Variant, duration: Duration) -> None:
        modes = variant.lab["processes"][self.process]["modes"]
        _set((modes[position] for position in self.positions), duration)


class MachineDuration(NamedTuple):
    """Of a device's steps, an arm's moves or a replenisher's refills."""

    machine: str

    def apply(self, variant: Variant, duration: Duration) -> None:
        lab = variant.lab
        _set((mode for mode in variant.modes() if self.machine in mode.get("devices", ())), duration)
        _set((route for route in lab.get("transports", ()) if route["transporter"] == self.machine), duration)
        _set((refill for refill in lab.get("replenishments", ()) if refill["replenisher"] == self.machine), duration)
        for arm in lab.get("transporters", ()):
            # A faster arm also travels faster when empty, but the time of a move says nothing of that.
            if arm["id"] == self.machine and isinstance(duration, str):
                _set(arm.get("x-travel", ()), duration)


def _set(rows: Iterable[Data], duration: Duration) -> None:
    for row in rows:
        if isinstance(duration, int):
            row["duration"] = duration
        elif row["duration"]:
            row["duration"] = max(1, round(row["duration"] * float(duration.removesuffix("%")) / 100))
