"""Clock times: from a time of a plan to the wall clock and back, and from working hours to spans of time.

clock = clock_of(plan)                            # None if the plan has no `x-start`
clock.text(34200)                                 # "2027-01-04 17:30"
clock.time_of(datetime.now(timezone.utc))         # how much time has passed
clock.off_hours(["Mon-Fri 08:00-17:00"], 0, end)  # [(32400, 86400), ...]
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import product
from typing import Any, NamedTuple

from ofplang.schedule.documents.schema import BadValue
from ofplang.schedule.documents.shifts import WEEK, closed_in_a_week
from ofplang.schedule.documents.spelling import closest, shown
from ofplang.schedule.documents.units import unit_length
from ofplang.schedule.documents.values import stated_unit
from ofplang.schedule.model import Repeat, Span
from ofplang.schedule.model.lab import merged

_FORMATS = ("%Y-%m-%d", *map("".join, product(["%Y-%m-%d %H:%M"], ("", ":%S", ":%S.%f"), ("", "%z", " %z"))))
_YEARS = range(1970, 3000)
_A_MONDAY = datetime(2024, 1, 1)
_LAST_MOMENT = datetime(9999, 1, 1, tzinfo=timezone.utc)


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

    def off_hours(self, hours: Iterable[str], start: int, end: int) -> list[Span]:
        """When a machine is outside the `hours` of its `x-hours`, between two times, in order.

        A time unit that is partly outside them counts as outside. Where the clocks change, a shift that starts or ends
        at a time that occurs twice does so at the first, and one that is skipped counts as the clocks were before.
        """
        end = min(end, self.last_time)
        if start >= end:
            return []
        closed = closed_in_a_week(hours)
        first_week, last_week = ((self.at(time).replace(tzinfo=None) - _A_MONDAY) // WEEK for time in (start, end))
        mondays = (_A_MONDAY.replace(tzinfo=self.zone) + week * WEEK for week in range(first_week - 1, last_week + 2))
        spans = (self._span(monday + closes, monday + opens) for monday in mondays for closes, opens in closed)
        return list(merged(((max(start, down), min(up, end)) for down, up in spans), start))

    def weekly_off_hours(self, hours: Iterable[str], offsets: Collection[timedelta], since: int) -> list[Repeat]:
        """When a machine may be outside its `hours` from `since` on, if the clocks have any of those UTC offsets."""
        week = WEEK // self.unit
        monday = (self.start - 2 * WEEK).replace(tzinfo=None)
        monday -= (monday - _A_MONDAY) % WEEK
        earliest, latest = (monday.replace(tzinfo=timezone(offset)) for offset in (max(offsets), min(offsets)))
        spans = (self._span(earliest + closes, latest + opens) for closes, opens in closed_in_a_week(hours))
        return [Repeat(*Repeat(*span, week).first_ending_after(since), week) for span in spans]

    def offsets(self, start: int, end: int) -> set[timedelta]:
        """The UTC offsets that the clocks have between two times, each for a week or more."""
        times = [*range(start, end, WEEK // self.unit), end]
        return {self.at(min(time, self.last_time)).utcoffset() or timedelta() for time in times}

    def _span(self, start: datetime, end: datetime) -> Span:
        """The time units that any part of it lies in."""
        return (start - self.start) // self.unit, -((self.start - end) // self.unit)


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
    return (moment if occurs_twice(moment) else moment.replace(tzinfo=None)).isoformat(" ", precision)


def occurs_twice(moment: datetime) -> bool:
    """Whether the clocks show that time twice, as they go back."""
    return moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()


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
