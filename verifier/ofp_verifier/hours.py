"""Working hours, which follow the wall clock of a time zone."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta, timezone
from itertools import count, product
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ofp_verifier.units import milliseconds_in

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)


class _Shift(NamedTuple):
    """It opens on each of its weekdays. Both times count on the wall clock, from the midnight that begins that day."""

    weekdays: set[int]
    opens: timedelta
    closes: timedelta


class WorkingHours:
    """One machine's `x-hours`. With no zone, they are on the computer's clock."""

    def __init__(self, hours: Sequence[str], start: str, zone: str | None, unit: str) -> None:
        self._shifts = [_read_shift(text) for text in hours]
        self._zone = ZoneInfo(zone) if zone else None
        self._tick = timedelta(milliseconds=milliseconds_in(unit) or 1000)
        written = datetime.fromisoformat(start)
        self._zero = written.replace(tzinfo=written.tzinfo or self._zone).astimezone(timezone.utc)
        self._open_on: dict[date, list[tuple[datetime, datetime]]] = {}

    def down_during(self, start: int, end: int) -> tuple[int, float] | None:
        try:
            return self._closed_during(self._zero + start * self._tick, self._zero + end * self._tick)
        except OverflowError:  # the calendar ends with the year 9999
            return start, math.inf

    def _closed_during(self, start: datetime, end: datetime) -> tuple[int, float] | None:
        closed = start - 2 * _DAY
        for opens, closes in self._open_from(start.date() - _DAY):
            if closed >= end:
                break
            if opens > max(start, closed):
                return (closed - self._zero) // self._tick, math.ceil((opens - self._zero) / self._tick)
            closed = max(closed, closes)
        return None

    def _open_from(self, first: date) -> Iterator[tuple[datetime, datetime]]:
        for day in (first + days * _DAY for days in count()):
            if day not in self._open_on:
                self._open_on[day] = sorted(self._open_within(day))
            yield from self._open_on[day]

    def _open_within(self, day: date) -> Iterator[tuple[datetime, datetime]]:
        """When, in a day of UTC, the wall clock is within a shift: twice if that hour repeats."""
        midnight = datetime.combine(day, time(), timezone.utc)
        near = [midnight + days * _DAY for days in range(-2, 2)]
        for since, until in self._steady_periods(midnight, midnight + _DAY):
            offset = self._offset(since)
            for begins, shift in product(near, self._shifts):
                opens, closes = max(since, begins + shift.opens - offset), min(until, begins + shift.closes - offset)
                if begins.weekday() in shift.weekdays and opens < closes:
                    yield opens, closes

    def _steady_periods(self, since: datetime, until: datetime) -> list[tuple[datetime, datetime]]:
        """A day, cut where the clocks change."""
        last = self._offset(until)
        if self._offset(since) == last:
            return [(since, until)]
        minutes = range((until - since) // _MINUTE)
        change = since + _MINUTE * bisect_left(minutes, True, key=lambda n: self._offset(since + n * _MINUTE) == last)
        return [(since, change), (change, until)]

    def _offset(self, moment: datetime) -> timedelta:
        return moment.astimezone(self._zone).utcoffset() or timedelta()


def _read_shift(text: str) -> _Shift:
    """`Mon-Fri 08:00-17:00`. One that closes no later than it opens goes on past midnight."""
    days, times = text.lower().split()
    opens, closes = map(_since_midnight, times.split("-"))
    ends = [_DAYS.index(name) for name in days.split("-")]
    weekdays = {(ends[0] + later) % 7 for later in range((ends[-1] - ends[0]) % 7 + 1)}
    return _Shift(weekdays, opens, closes if closes > opens else closes + _DAY)


def _since_midnight(text: str) -> timedelta:
    hours, minutes = text.split(":")
    return timedelta(hours=int(hours), minutes=int(minutes))
