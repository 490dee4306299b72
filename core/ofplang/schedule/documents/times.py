"""Checks of durations and times. Each is a whole number of the time unit, or a short form of one."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import timedelta, timezone
from functools import lru_cache
from typing import Any

from ofplang.schedule.documents.clock import Clock, read_clock_time
from ofplang.schedule.documents.limits import MAX_TIME
from ofplang.schedule.documents.schema import BadValue, Check, Fault, Shape, accepts, short_for, wrong_type
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.units import read_duration, unit_length
from ofplang.schedule.documents.values import number_advice, text_like, whole

_LIKE_A_DATE = r"\s*[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|.{0,40}\b[0-9]{4}\b.{0,5}[0-9]:[0-9]"
"""Also in forms that are refused, so that the message shows a date and not a duration."""
_LIKE_A_DURATION = "[^A-Za-z:]+[A-Za-z]"
_DURATION = text_like(f"^{_LIKE_A_DURATION}", "a whole number, or a duration such as 1h30m")
_MOMENT = text_like(
    f"^({_LIKE_A_DURATION}|{_LIKE_A_DATE})",
    "a whole number, a duration such as 1h30m, or a clock time such as 2027-01-04 08:00",
)


@lru_cache
def time(unit: str, least: int = 0, most: int = MAX_TIME, too_small: str = "") -> Check:
    """A duration. `unit` is empty if it is not known."""
    return _in_unit(unit, least, most, too_small, _DURATION, lambda text: _duration(text, unit))


@lru_cache
def moment(unit: str, clock: Clock | None, has_start: bool, most: int) -> Check:
    """A time since 0, or a clock time. A document can have an `x-start` and no clock, if that is at fault."""

    def read(text: str) -> int | None:
        if not re.match(_LIKE_A_DATE, text):
            return _duration(text, unit)
        written = read_clock_time(text, clock.zone if clock else timezone.utc)
        if not has_start:
            advice = "add one, such as `x-start: 2027-01-04 08:00`"
            raise BadValue("start_not_stated", f"a clock time needs the document's x-start; {advice}")
        if clock is None:
            check_unit(text, unit)
            return None
        if written < clock.start:
            raise BadValue("negative_value", f"{shown(text)} is before x-start, which is {clock.text(0)}")
        return _whole_units(written - clock.start, clock.unit, f"the time from x-start to {shown(text)}", unit)

    return _in_unit(unit, 0, most, "", _MOMENT, read)


def check_unit(text: str, unit: str) -> timedelta:
    """The length of the unit that `text` is to be counted in. Raises BadValue if that is not known."""
    if not unit:
        message = f"{shown(text)} needs the time unit; add the environment's, such as `time: {{unit: second}}`"
        raise BadValue("time_unit_not_stated", message)
    if length := unit_length(unit):
        return length
    message = f"{shown(text)} needs a time unit of known length, such as second or minute, not {shown(unit)}"
    raise BadValue("unknown_time_unit", message)


def _in_unit(
    unit: str, least: int, most: int, too_small: str, as_text: Shape, read: Callable[[str], int | None]
) -> Check:
    """`read` gives the number that a text stands for, or None if a fault elsewhere hides it."""
    in_range = whole(least, most, too_small, "; count from the start of the run, or use a coarser time unit")

    @accepts(in_range.shape | as_text | {"type": ["integer", "string"]})
    def check(value: Any) -> Sequence[Fault]:
        if type(value) is int:
            return () if least <= value <= most else in_range(value)
        if type(value) is not str:
            return [_not_a_time(value, unit)]
        try:
            number = read(value)
        except BadValue as bad:
            return [bad.fault]
        return () if number is None else in_range(number) or short_for(number)

    return check


def _duration(text: str, unit: str) -> int:
    length = read_duration(text)
    if length is None:
        fault = _not_a_time(text, unit)
        raise BadValue(fault.code, fault.message)
    return _whole_units(length, check_unit(text, unit), shown(text), unit)


def _whole_units(length: timedelta, one: timedelta, subject: str, unit: str) -> int:
    number, rest = divmod(length, one)
    if rest:
        message = f"{subject} is not a whole number in the time unit {shown(unit)}; round it, or use a finer unit"
        raise BadValue("fractional_time", message)
    return number


def _not_a_time(value: Any, unit: str) -> Fault:
    number = f"a whole number in the time unit {shown(unit)}" if unit else "a whole number in the environment's unit"
    return wrong_type(f"a duration such as 1h30m, or {number}", value, number_advice(value) or _advice(value))[0]


def _advice(value: Any) -> str:
    if type(value) is float and abs(value) <= MAX_TIME:
        return "; round it, or state every time in a finer unit"
    if type(value) is str and (parts := re.fullmatch(r"([0-9]{1,3}):([0-9]{2})", value)):
        first, second = int(parts[1]), int(parts[2])
        return f"; write {first}h{second}m or {first}m{second}s, or a clock time with its date"
    return ""
