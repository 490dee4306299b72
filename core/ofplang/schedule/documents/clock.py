"""Clock times: from a time of a plan to the wall clock and back, and from working hours to spans of time.

clock = clock_of(plan)                            # None if the plan has no `x-start`
clock.text(34200)                                 # "2027-01-04 17:30"
clock.time_of(datetime.now(timezone.utc))         # how much time has passed
clock.off_hours(["Mon-Fri 08:00-17:00"], 0, end)  # [(32400, 86400), ...]
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ofplang.schedule.documents.schema import BadValue
from ofplang.schedule.documents.shifts import DAY, WEEK, closed_in_a_week
from ofplang.schedule.documents.spelling import closest, shown
from ofplang.schedule.documents.units import unit_length
from ofplang.schedule.documents.values import stated_unit
from ofplang.schedule.model import Repeat, Span
from ofplang.schedule.model.lab import merged

_FORMATS = ("%Y-%m-%d", *map("".join, product(["%Y-%m-%d %H:%M"], ("", ":%S", ":%S.%f"), ("", "%z", " %z"))))
_YEARS = range(1970, 3000)
_A_MONDAY = datetime(2024, 1, 1, tzinfo=timezone.utc)
_LAST_MOMENT = datetime(9999, 1, 1, tzinfo=timezone.utc)


class Period(NamedTuple):
    """A span of time in which the clocks do not change."""

    start: int
    end: int
    offset: timedelta
    """How far they are ahead of UTC."""


class Clock(NamedTuple):
    start: datetime
    """Time 0. It is in UTC, as Python's arithmetic within any other zone ignores a change of the clocks."""
    zone: tzinfo
    unit: timedelta

    @property
    def last_time(self) -> int:
        """The calendar ends in the year 9999."""
        return (_LAST_MOMENT - self.start) // self.unit

    def at(self, time: float) -> datetime:
        """What the wall clock shows at a time, which must not be after `last_time`."""
        return (self.start + time * self.unit).astimezone(self.zone)

    def time_of(self, moment: datetime) -> float:
        """The time of a moment that has a zone."""
        return (moment - self.start) / self.unit

    def text(self, time: float) -> str:
        """As `clock_text`, or just the number if the calendar does not reach it."""
        return clock_text(self.at(time)) if time <= self.last_time else str(time)

    def periods(self, start: int, end: int) -> Iterator[Period]:
        """The span from `start` to `end`, cut wherever the clocks change."""
        day = max(1, DAY // self.unit)
        offset = self._offset(start)
        for today in range(start, end, day):
            times = range(today, min(today + day, end) + 1)
            if self._has_left(offset, times[-1]):
                change = times[bisect_left(times, True, key=partial(self._has_left, offset))]
                yield Period(start, change, offset)
                start, offset = change, self._offset(change)
        if start < end:
            yield Period(start, end, offset)

    def weekly_off_hours(self, hours: Iterable[str], offset: timedelta, since: int) -> list[Repeat]:
        """When a machine is down while the clocks are `offset` ahead of UTC. Each begins a week or two before `since`.

        A time unit that is partly outside the hours counts as outside them.
        """
        week = WEEK // self.unit
        into_week = (self.start - _A_MONDAY + offset) % WEEK
        first_week = (since // week - 1) * week
        return [
            Repeat(first_week + (start - into_week) // self.unit, first_week - (into_week - end) // self.unit, week)
            for start, end in closed_in_a_week(hours)
        ]

    def off_hours(self, hours: Iterable[str], start: int, end: int) -> list[Span]:
        """When the wall clock is outside the `hours` of an `x-hours`, between two times. In order, and apart."""
        hours = list(hours)
        spans = (
            (max(down, period.start), min(up, period.end))
            for period in self.periods(start, min(end, self.last_time))
            for weekly in self.weekly_off_hours(hours, period.offset, period.start)
            for down, up in weekly.spans_between(period.start, period.end - 1)
        )
        return list(merged(spans, start))

    def _offset(self, time: int) -> timedelta:
        return self.at(min(time, self.last_time)).utcoffset() or timedelta()

    def _has_left(self, offset: timedelta, time: int) -> bool:
        return self._offset(time) != offset


def clock_of(document: Mapping[str, Any], unit: str = "") -> Clock | None:
    """The clock of a plan, or of a document that has been read. `unit` is for one that states none.

    None if it has no `x-start`, or none that makes sense.
    """
    start, zone = document.get("x-start"), document.get("x-zone")
    length = unit_length(stated_unit(document) or unit)
    if isinstance(start, str) and isinstance(zone, str) and length:
        with suppress(BadValue):
            return Clock(read_clock_time(start, read_zone(zone)).astimezone(timezone.utc), read_zone(zone), length)
    return None


def clock_text(moment: datetime) -> str:
    """`2027-01-04 08:00`, with seconds if there are any, and with the offset if the clocks show that time twice."""
    precision = "auto" if moment.second or moment.microsecond else "minutes"
    occurs_twice = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return (moment if occurs_twice else moment.replace(tzinfo=None)).isoformat(" ", precision)


def read_clock_time(text: str, zone: tzinfo) -> datetime:
    """A date and time on the wall clock of `zone`, unless it states its own offset. Raises BadValue."""
    written = _parse(text)
    if written.tzinfo:
        return written.astimezone(zone)
    first, second = (written.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.timestamp() < second.timestamp():
        advice = f"write {clock_text(first)} for the first, or {clock_text(second)} for the second"
        raise BadValue("ambiguous_clock_time", f"{text} occurs twice in {zone}, as the clocks go back; {advice}")
    if first.timestamp() > second.timestamp():
        raise BadValue("nonexistent_clock_time", f"{text} never occurs in {zone}, as the clocks go forward over it")
    return first


def read_zone(name: str) -> tzinfo:
    """Raises BadValue."""
    from zoneinfo import ZoneInfo, available_timezones

    # A name that is too long, or is a folder of the database, fails as a file would.
    with suppress(LookupError, ValueError, OSError, TypeError):
        return ZoneInfo(name)
    zones = {spelling: zone for zone in sorted(available_timezones()) for spelling in (zone.split("/")[-1], zone)}
    meant = name if name in zones else closest(name, zones, among=len(zones))
    hint = f"did you mean {shown(zones[meant])}?" if meant else "write one such as Europe/Berlin"
    raise BadValue("unknown_zone", f"there is no time zone {shown(name)}; {hint}")


def local_zone() -> str:
    """The name of this computer's zone. Raises BadValue if it has none."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, OSError):
        if name := get_localzone_name():
            return str(read_zone(name))
    raise BadValue("unknown_zone", "this computer's time zone is not known; add one, such as `x-zone: Europe/Berlin`")


def _parse(text: str) -> datetime:
    for form in _FORMATS:
        with suppress(ValueError):
            written = datetime.strptime(text.strip().replace("T", " "), form)
            if written.year in _YEARS:
                return written
    raise BadValue("malformed_clock_time", f"{shown(text)} is not a date and time such as 2027-01-04 08:00")
