"""A plan's ticks in words: durations in hours and minutes, and times on the wall clock if there is an `x-start`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import unit_in_milliseconds
from ofplang.schedule.documents.clock import Clock as WallClock
from ofplang.schedule.documents.clock import clock_of, occurs_twice
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.times import moment
from ofplang.schedule.phrases import printable

# Not `strftime`, which follows the locale: the page's script writes the same words.
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MILLISECONDS = {"h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_DAY = 86_400_000
_DECIMAL = tuple(digit * 10**power for power in range(19) for digit in (1, 2, 5))
_SEXAGESIMAL = (1, 2, 5, 10, 15, 30)
_ROUND = {
    "ms": _DECIMAL[:9],
    "s": _SEXAGESIMAL,
    "m": _SEXAGESIMAL,
    "h": (1, 2, 3, 6, 12, *(24 * days for days in _DECIMAL)),
}


class Clock(NamedTuple):
    """`parts` gives the ticks in each part of a time, largest first, and the part's suffix."""

    unit: str | None
    parts: tuple[tuple[int, str], ...]
    wall: WallClock | None = None

    @classmethod
    def of_document(cls, document: Mapping[str, Any]) -> Clock:
        """Of a plan, or of a document that has been read."""
        unit = (document.get("time") or {}).get("unit")
        return cls.of(unit and printable(unit), clock_of(document))

    @classmethod
    def of(cls, unit: str | None, wall: WallClock | None = None) -> Clock:
        """A unit that is not a known length of time is counted as it stands."""
        tick = unit_in_milliseconds(unit or "")
        if tick is None:
            return cls(unit, ((1, ""),))
        parts = tuple((length // tick, suffix) for suffix, length in _MILLISECONDS.items() if length >= tick)
        return cls(unit, parts or ((1, "d" if tick == _DAY else "w"),), wall)

    @property
    def caption(self) -> str:
        """What bare numbers count. Empty where times carry their own suffixes."""
        return "" if self.parts[0][1] else self.unit or ""

    def text(self, ticks: int) -> str:
        """A duration, as in `1h 5m`, or `2h 0m 30s`."""
        if ticks < 0:
            return f"-{self.text(-ticks)}"
        words: list[str] = []
        for size, suffix in self.parts:
            if ticks and (words or ticks >= size):
                words.append(f"{ticks // size}{suffix}")
            ticks %= size
        return " ".join(words) or "0"

    def at(self, time: int) -> str:
        """A time, as in `Mon 4 Jan 17:30`, or else how long after 0 it is."""
        shown = self._shown(time)
        return f"{day_text(shown)} {time_of_day_text(shown)}" if shown else self.text(time)

    def at_near(self, time: int, known: int) -> str:
        """As `at`, but with no day if that is the day of the time `known`."""
        shown, other = self._shown(time), self._shown(known)
        return time_of_day_text(shown) if shown and other and shown.date() == other.date() else self.at(time)

    def stamp(self, time: int) -> str:
        """As `at`, but for programs and spreadsheets: `2027-01-04 17:30`."""
        return self.wall.text(time) if self.wall and self._shown(time) else self.text(time)

    def span(self, start: int, end: int) -> str:
        """As in `Mon 4 Jan 17:30 to 17:35 (5m)`."""
        if start == end:
            return f"at {self.at(start)}"
        return f"{self.at(start)} to {self.at_near(end, start)} ({self.text(end - start)})"

    def extent(self, end: int | None) -> str:
        """From time 0 to `end` if that is known, with the year and the zone. Empty with no wall clock."""
        if self.wall is None:
            return ""
        zero = self.wall.at(0)
        start = f"{day_text(zero)} {zero.year} {time_of_day_text(zero)}"
        return f"from {start} ({self.wall.zone})" if end is None else f"{start} to {self.at(end)} ({self.wall.zone})"

    def read(self, written: int | str) -> int:
        """A time as a document would write it, or its number as text. Raises `UsageError`."""
        time = int(written) if isinstance(written, str) and re.fullmatch("-?[0-9]{1,30}", written) else written
        for fault in moment(self.unit or "", self.wall, self.wall is not None, MAX_PLANNED_TIME)(time):
            if fault.long_form is None:
                raise UsageError(fault.message)
            time = fault.long_form
        return int(time)

    def _shown(self, time: int) -> datetime | None:
        return self.wall.at(time) if self.wall and 0 <= time <= self.wall.last_time else None

    def round_steps(self) -> list[int]:
        """The distances between an axis's marks that read well, shortest first."""
        return [size * count for size, suffix in reversed(self.parts) for count in _ROUND.get(suffix, _DECIMAL)]


def day_text(shown: datetime) -> str:
    return f"{_WEEKDAYS[shown.weekday()]} {shown.day} {_MONTHS[shown.month - 1]}"


def time_of_day_text(shown: datetime) -> str:
    """With seconds if there are any, and with the zone's short name if the clocks show that time twice."""
    text = shown.time().isoformat("milliseconds" if shown.microsecond else "seconds" if shown.second else "minutes")
    return f"{text} {shown.tzname()}" if occurs_twice(shown) else text
