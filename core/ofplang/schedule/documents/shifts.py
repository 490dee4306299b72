"""The entries of `x-hours`, and the week that they make on a wall clock."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from ofplang.schedule.documents.schema import BadValue
from ofplang.schedule.documents.spelling import did_you_mean, shown

DAY = timedelta(days=1)
WEEK = 7 * DAY
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_TIME = r"([0-9]{1,2}):([0-5][0-9])"
_TO = " ?[-\N{EN DASH}] ?"
_SHIFT = rf"([A-Za-z]+)(?:{_TO}([A-Za-z]+))? {_TIME}{_TO}{_TIME}"


class Shift(NamedTuple):
    """The same hours on each of some days. One that ends no later than it starts ends on the next day."""

    first_day: int
    """Monday is 0."""
    last_day: int
    start: timedelta
    end: timedelta

    def __str__(self) -> str:
        days = "-".join(_DAYS[day][:3] for day in dict.fromkeys((self.first_day, self.last_day)))
        minutes = (edge // timedelta(minutes=1) for edge in (self.start, self.end))
        return f"{days} " + "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in minutes)

    def spans(self) -> Iterator[tuple[timedelta, timedelta]]:
        """Counted from Monday 00:00. The last may reach into the next week."""
        end = self.end if self.end > self.start else self.end + DAY
        for later in range((self.last_day - self.first_day) % 7 + 1):
            midnight = (self.first_day + later) % 7 * DAY
            yield midnight + self.start, midnight + end


def read_shift(text: str) -> Shift:
    """Raises BadValue."""
    written = re.fullmatch(_SHIFT, " ".join(text.split()))
    if not written:
        message = f"expected a day or a range of days, and then times, such as Mon-Fri 08:00-17:00, not {shown(text)}"
        raise BadValue("malformed_hours", message)
    start, end = (timedelta(hours=int(written[at]), minutes=int(written[at + 1])) for at in (3, 5))
    if start >= DAY or end > DAY:
        advice = "write a shift over midnight as 22:00-06:00"
        raise BadValue("malformed_hours", f"{shown(text)} has a time that no day has; {advice}")
    return Shift(_day(written[1]), _day(written[2] or written[1]), start, end)


def closed_in_a_week(hours: Iterable[str]) -> list[tuple[timedelta, timedelta]]:
    """The spans that lie in no shift, in order, counted from Monday 00:00. The last may reach into the next week."""
    spans = sorted({span for entry in hours for span in read_shift(entry).spans()})
    first_start, first_end = spans[0]
    closed = []
    open_until = max(first_end, *(end - WEEK for _, end in spans))
    for start, end in [*spans[1:], (first_start + WEEK, first_end + WEEK)]:
        if open_until < start:
            closed.append((open_until, start))
        open_until = max(open_until, end)
    return closed


def _day(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and day.startswith(name.capitalize()):
            return number
    hint = did_you_mean(name, [*_DAYS, *(day[:3] for day in _DAYS)]) or "; use Mon, Tue, Wed, Thu, Fri, Sat and Sun"
    raise BadValue("malformed_hours", f"{shown(name)} is not a day of the week{hint}")
