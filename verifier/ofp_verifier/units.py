"""The time units whose length is known."""

from __future__ import annotations

_NAMES = {
    1: ("ms", "msec", "millisecond", "milliseconds"),
    1_000: ("s", "sec", "secs", "second", "seconds"),
    60_000: ("m", "min", "mins", "minute", "minutes"),
    3_600_000: ("h", "hr", "hrs", "hour", "hours"),
    86_400_000: ("d", "day", "days"),
    604_800_000: ("w", "week", "weeks"),
}


def milliseconds_in(unit: str) -> int | None:
    return next((length for length, names in _NAMES.items() if unit.strip().lower() in names), None)
