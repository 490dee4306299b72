"""Clock times: from a time of a plan to the wall clock and back, and from working hours to spans of time.

clock = clock_of(plan)                            # None if the plan has no `x-start`
clock.text(34200)                                 # "2027-01-04 17:30"
clock.time_of(datetime.now(timezone.utc))         # how much time has passed
clock.off_hours(["Mon-Fri 08:00-17:00"], 0, end)  # [(32400, 86400), ...]
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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

_FORMATS = ("%Y-%m-%d", *map("".join, product(["%Y-%m-%d %H:%M"], ("", ":%S", ":%S.%f"), ("", "%z", " %z"))))
_YEARS = range(1970, 3000)
_A_MONDAY = datetime(2024, 1, 1, tzinfo=timezone.utc)
_SECOND = timedelta(seconds=1)
_LAST_MOMENT = datetime(9999, 1, 1, tzinfo=timezone.utc)


class _Period(NamedTuple):
    """A time in which the clocks do not change, and stay `offset` ahead of UTC."""

    start: datetime
    end: datetime
    offset: timedelta

    def each_week(self, spans: Sequence[tuple[timedelta, timedelta]]) -> Iterator[tuple[datetime, datetime]]:
        """The parts of it in which the wall clock is within one of the spans, which count from Monday 00:00."""
        monday = _monday_before(self.start - 2 * WEEK) - self.offset
        while monday < self.end:
            within = ((max(self.start, monday + start), min(self.end, monday + end)) for start, end in spans)
            yield from ((start, end) for start, end in within if start < end)
            monday += WEEK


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
        """When the wall clock is outside the `hours` of an `x-hours`, between two times. In order, and apart.

        A time unit that is partly outside them counts as outside.
        """
        if start >= min(end, self.last_time):
            return []
        closed = closed_in_a_week(hours)
        spans: list[Span] = []
        for period in self._periods(start, min(end, self.last_time)):
            for moments in period.each_week(closed):
                down, up = self._span(*moments)
                if spans and down <= spans[-1][1]:
                    down = spans.pop()[0]
                spans.append((down, up))
        return spans

    def weekly_off_hours(self, hours: Iterable[str], offsets: Collection[timedelta], since: int) -> list[Repeat]:
        """When a machine may be outside its `hours` from `since` on, if the clocks have any of those UTC offsets."""
        week = WEEK // self.unit
        monday = _monday_before(self.start - 2 * WEEK)
        earliest, latest = monday - max(offsets), monday - min(offsets)
        spans = (self._span(earliest + closes, latest + opens) for closes, opens in closed_in_a_week(hours))
        return [Repeat(*Repeat(*span, week).first_ending_after(since), week) for span in spans]

    def offsets(self, start: int, end: int) -> set[timedelta]:
        """The UTC offsets that the clocks have between two times."""
        return {period.offset for period in self._periods(min(start, self.last_time), min(end, self.last_time))}

    def _periods(self, start: int, end: int) -> Iterator[_Period]:
        """The time from `start` to `end`, cut wherever the clocks change. They do so at most once in a week."""
        since, until = (self.start + time * self.unit for time in (start, end))
        seen = since
        while seen < until:
            before, seen = seen, min(seen + WEEK, until)
            if self._offset(seen) != self._offset(before):
                change = self._change_before(seen)
                yield _Period(since, change, self._offset(before))
                since = change
        yield _Period(since, until, self._offset(until))

    def _change_before(self, moment: datetime) -> datetime:
        """The clocks change on a whole second."""
        last, offset = moment.replace(microsecond=0), self._offset(moment)
        seconds = range(WEEK // _SECOND + 1)
        too_far = bisect_left(seconds, True, key=lambda back: self._offset(last - back * _SECOND) != offset)
        return last - (too_far - 1) * _SECOND

    def _offset(self, moment: datetime) -> timedelta:
        return moment.astimezone(self.zone).utcoffset() or timedelta()

    def _span(self, start: datetime, end: datetime) -> Span:
        """The time units that any part of it lies in."""
        return (start - self.start) // self.unit, -((self.start - end) // self.unit)


def clock_of(document: Mapping[str, Any], unit: str = "") -> Clock | None:
    """The clock of a plan, or of a document that has been read. `unit` is for one that states none.

    None if it has no `x-start`, or none that makes sense.
    """
    start, name = document.get("x-start"), document.get("x-zone")
    length = unit_length(stated_unit(document) or unit)
    if isinstance(start, str) and length:
        with suppress(BadValue):
            zone = read_zone(name if isinstance(name, str) else local_zone())
            return Clock(read_clock_time(start, zone).astimezone(timezone.utc), zone, length)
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
        message = f"{shown(text)} occurs twice in {zone}, as the clocks go back; {advice}"
        raise BadValue("ambiguous_clock_time", message)
    if first.timestamp() > second.timestamp():
        message = f"{shown(text)} never occurs in {zone}, as the clocks go forward over it; write another time"
        raise BadValue("nonexistent_clock_time", message)
    return first


def read_zone(name: str) -> tzinfo:
    """Raises BadValue."""
    from zoneinfo import ZoneInfo, available_timezones

    # A name that is too long, or is a folder of the database, fails as a file would.
    with suppress(LookupError, ValueError, OSError, TypeError):
        return ZoneInfo(name)
    zones = {spelling: zone for zone in sorted(available_timezones()) for spelling in (zone.split("/")[-1], zone)}
    meant = name if name in zones else closest(name, zones, among=len(zones))
    meant = None if any(map(str.isdigit, name)) else meant  # UTC is no guess for UTC+1
    hint = f"did you mean {shown(zones[meant])}?" if meant else "write one such as Europe/Berlin"
    raise BadValue("unknown_zone", f"there is no time zone {shown(name)}; {hint}")


def local_zone() -> str:
    """The name of this computer's zone. Raises BadValue if it has none."""
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError, OSError):
        if name := get_localzone_name():
            return str(read_zone(name))
    raise BadValue("unknown_zone", "this computer's time zone is not known; add one, such as `x-zone: Europe/Berlin`")


def _monday_before(moment: datetime) -> datetime:
    """Its 00:00 in UTC."""
    return moment - (moment - _A_MONDAY) % WEEK


def _parse(text: str) -> datetime:
    for form in _FORMATS:
        with suppress(ValueError):
            written = datetime.strptime(text.strip().replace("T", " ").replace("/", "-"), form)
            if written.year in _YEARS:
                return written
    raise BadValue("malformed_clock_time", f"{shown(text)} is not a date and time such as 2027-01-04 08:00")
