"""A run's times as people write and read them: with units, and on the wall clock wherever they have a place on it."""

from __future__ import annotations

import math
from contextlib import suppress
from datetime import datetime, timezone
from functools import lru_cache

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import MAX_TIME, Data
from ofplang.schedule.documents import times as checks
from ofplang.schedule.documents.clock import Clock, clock_of, read_clock_time
from ofplang.schedule.documents.schema import BadValue, Check
from ofplang.schedule.documents.shifts import WEEK
from ofplang.schedule.live.state.run import Serving, State
from ofplang.schedule.views import clock as durations

WrittenTime = int | str
"""A number in the environment's unit, or a short form."""


def start_of(state: State) -> Data:
    """The sections that tie the run's clock to the wall clock, if it has them."""
    return {key: state.terms[key] for key in ("x-start", "x-zone") if key in state.terms}


def wall_clock(state: State) -> Clock | None:
    return _clock(state.terms.get("x-start"), state.terms.get("x-zone"), state.unit)


def keeps_wall_time(state: State, serving: Serving | None) -> bool:
    return serving is not None and serving.is_in_real_time and wall_clock(state) is not None


def shown_start(state: State) -> Data:
    """As `start_of`. Real work with no `x-start` also happens at clock times, in the zone of this computer."""
    if "x-start" in state.terms or state.wall_at_zero is None:
        return start_of(state)
    return {"x-start": datetime.fromtimestamp(state.wall_at_zero, timezone.utc).isoformat(" ")}


def shown_clock(state: State) -> Clock | None:
    """The clock by which people read and write the run's times."""
    start = shown_start(state)
    return _clock(start.get("x-start"), start.get("x-zone"), state.unit)


def time_at(wall: float, state: State) -> float:
    """The wall clock less `x-start`, which the run must have."""
    clock = wall_clock(state)
    assert clock is not None
    return clock.time_of(datetime.fromtimestamp(wall, timezone.utc))


def time_text(time: float, state: State) -> str:
    clock = shown_clock(state)
    return clock.text(int(time)) if clock else duration_text(int(time), state)


def duration_text(length: int, state: State) -> str:
    return durations.Clock.of(state.unit).text(length)


def read_duration(name: str, written: WrittenTime, state: State) -> int:
    """Raises `UsageError`, which calls the value by that name."""
    return _read(name, written, checks.time(state.unit))


def read_time(name: str, written: WrittenTime, state: State, now: float) -> int:
    """A time since 0, a clock time, or with `+` a duration from now. Raises as `read_duration` does."""
    if isinstance(written, str) and written.startswith("+"):
        written = int(now) + read_duration(name, written[1:], state)
    clock = shown_clock(state)
    if clock and "x-start" not in state.terms and isinstance(written, str):
        with suppress(BadValue):  # nobody has chosen this start, so a clock time need not be a whole unit from it
            written = math.ceil(clock.time_of(read_clock_time(written, clock.zone)))
    return _read(name, written, checks.moment(state.unit, clock, clock is not None, MAX_TIME))


def closed_until(machine: str, start: int, end: int, state: State) -> int | None:
    """When a machine's working hours begin again, if work from `start` to `end` would not lie within them."""
    hours = state.workcell.hours.get(machine)
    clock = wall_clock(state) if hours else None
    if not (hours and clock):
        return None
    closed = clock.off_hours(hours, start - 1, end + WEEK // clock.unit)
    return next((opens for closes, opens in closed if closes < end and start < opens), None)


def _read(name: str, written: WrittenTime, check: Check) -> int:
    is_number = isinstance(written, str) and written.isdecimal() and len(written) <= len(str(MAX_TIME))
    value = int(written) if is_number else written
    for fault in check(value):
        if fault.long_form is None:
            raise UsageError(f"{name}: {fault.message}")
        value = fault.long_form
    return int(value)


@lru_cache(maxsize=8)
def _clock(start: str | None, zone: str | None, unit: str) -> Clock | None:
    return clock_of({"x-start": start, "x-zone": zone}, unit)
