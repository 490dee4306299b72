"""When each machine cannot be used."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate
from typing import Protocol

from ofp_verifier.lab import Lab
from ofp_verifier.question import Data


class Calendar(Protocol):
    def down_during(self, start: int, end: int) -> tuple[int, float] | None:
        """A period in which the machine cannot be used, and which the given one does more than touch."""


def read_calendars(lab: Lab, document: Data, plan: Data) -> dict[str, list[Calendar]]:
    entries: dict[str, list[Data]] = defaultdict(list)
    for entry in document.get("x-downtime", ()):
        entries[entry["machine"]].append(entry)
    calendars: dict[str, list[Calendar]] = {machine: [Downtime(periods)] for machine, periods in entries.items()}
    if lab.hours and "x-start" in document:
        from ofp_verifier.hours import WorkingHours  # only a laboratory with working hours pays for the time zones

        zone = lab.zone or document.get("x-zone") or plan.get("x-zone")
        for machine, hours in lab.hours.items():
            calendars.setdefault(machine, []).append(WorkingHours(hours, document["x-start"], zone, lab.unit))
    return calendars


class Downtime:
    """One machine's entries of `x-downtime`."""

    def __init__(self, entries: list[Data]) -> None:
        periods = [(entry.get("start", 0), entry.get("end", math.inf), entry.get("every")) for entry in entries]
        self.shifts = [period for period in periods if period[2]]
        once: list[tuple[int, float]] = sorted((start, end) for start, end, every in periods if not every)
        self.starts = [start for start, _ in once]
        self.longest = list(accumulate(((end, start) for start, end in once), max))
        """Of the periods up to each, the (end, start) of the one that ends last."""

    def down_during(self, start: int, end: int) -> tuple[int, float] | None:
        begun = bisect_left(self.starts, end)
        if begun and self.longest[begun - 1][0] > start:
            return self.longest[begun - 1][::-1]
        for first_start, first_end, every in self.shifts:
            delay = (end - 1 - first_start) // every * every
            if delay >= 0 and first_end + delay > start:
                return first_start + delay, first_end + delay
        return None
