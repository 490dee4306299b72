"""The marks of the time axis: in clock time where the plan has it, and otherwise in time since 0.

`assets/axis.js` places them in the same way, for each zoom. It is given the zone's offsets, and knows of no zones.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.documents.clock import Clock as WallClock
from ofplang.schedule.views.clock import Clock, day_text, time_of_day_text

_MILLISECOND = timedelta(milliseconds=1)
_EPOCH = datetime(1970, 1, 1)
_WEEK = timedelta(weeks=1)
_LONGEST_IN_CLOCK_TIME = timedelta(days=3650)


class Period(NamedTuple):
    """A time in which the clocks do not change."""

    start: int
    zero: int
    """What they would show at time 0, in milliseconds since they showed the start of 1970."""
    name: str | None
    """As in `CET`."""


class Mark(NamedTuple):
    time: float
    label: str
    is_day: bool = False


class Axis(NamedTuple):
    clock: Clock
    start: int
    end: int
    tick: int = 0
    """The milliseconds in a time unit, if the axis is in clock time."""
    periods: tuple[Period, ...] = ()

    @classmethod
    def of(cls, clock: Clock, start: int, end: int) -> Axis:
        wall = clock.wall
        if wall is None or end > _LONGEST_IN_CLOCK_TIME / wall.unit:
            return cls(clock, start, end)
        return cls(clock, start, end, wall.unit // _MILLISECOND, tuple(_periods(wall, end)))

    @property
    def caption(self) -> str:
        """The day on which it starts, or what bare numbers count."""
        return day_text(self.clock.wall.at(self.start)) if self.clock.wall and self.periods else self.clock.caption

    def changes(self) -> Iterator[tuple[int, str]]:
        """Each change of the clocks that it shows, in words."""
        for before, after in pairwise(self.periods):
            if self.start <= after.start <= self.end:
                by = Clock.of("ms").text(abs(after.zero - before.zero))
                yield after.start, f"clocks go {'forward' if after.zero > before.zero else 'back'} {by}"

    def marks(self, step: int) -> list[Mark]:
        if not self.periods:
            return [
                Mark(time, self.clock.text(time)) for time in range(self.start + -self.start % step, self.end + 1, step)
            ]
        marks: list[Mark] = []
        ends = [*(period.start for period in self.periods[1:]), self.end + 1]
        for period, end in zip(self.periods, ends, strict=True):
            first = period.zero + max(period.start, self.start) * self.tick
            last = min(period.zero + end * self.tick - 1, period.zero + self.end * self.tick)
            for shown in range(first + -first % (step * self.tick), last + 1, step * self.tick):
                mark = _mark((shown - period.zero) / self.tick, _EPOCH + shown * _MILLISECOND)
                # Around a change of the clocks, two round times may lie too close for their labels.
                if not marks or mark.time - marks[-1].time > step / 2:
                    marks.append(mark)
        return marks


def _mark(time: float, shown: datetime) -> Mark:
    is_day = shown.time() == datetime.min.time()
    return Mark(time, day_text(shown) if is_day else time_of_day_text(shown), is_day)


def _periods(wall: WallClock, end: int) -> Iterator[Period]:
    """To a week past the end, as a live chart's `now` may run on. The clocks never change twice in a week."""

    def zero(time: int) -> int:
        return (wall.at(time).replace(tzinfo=None) - time * wall.unit - _EPOCH) // _MILLISECOND

    def period(start: int) -> Period:
        return Period(start, zero(start), wall.at(start).tzname())

    week = _WEEK // wall.unit
    yield period(0)
    for start in range(0, end + week, week):
        if (later := zero(start + week)) != zero(start):
            times = range(start, start + week + 1)
            yield period(times[bisect_left(times, True, key=lambda time: zero(time) == later)])
