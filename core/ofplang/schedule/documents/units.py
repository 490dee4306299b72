"""Time units, and durations that are written with them, such as `1h30m`."""

from __future__ import annotations

import re
from datetime import timedelta

_UNITS_IN_MILLISECONDS = {
    "ms msec millisecond milliseconds": 1,
    "s sec secs second seconds": 1_000,
    "m min mins minute minutes": 60_000,
    "h hr hrs hour hours": 3_600_000,
    "d day days": 86_400_000,
    "w week weeks": 604_800_000,
}
_SYMBOLS = {name: names.split()[0] for names in _UNITS_IN_MILLISECONDS for name in names.split()}
_LONGEST_DURATION = 60


def unit_in_milliseconds(unit: str) -> int | None:
    """How long a time unit is, if it has one of the usual names."""
    name = unit.strip().lower()
    return next((length for names, length in _UNITS_IN_MILLISECONDS.items() if name in names.split()), None)


def unit_length(unit: str) -> timedelta | None:
    milliseconds = unit_in_milliseconds(unit)
    return None if milliseconds is None else timedelta(milliseconds=milliseconds)


def read_duration(text: str) -> timedelta | None:
    """`1h30m`, `1.5 h` or `90 minutes`. None for any other text."""
    import durationpy

    words = re.findall("[a-z]+", text.lower())
    if len(text) > _LONGEST_DURATION or not words or not _SYMBOLS.keys() >= set(words):
        return None
    try:
        return durationpy.from_str(re.sub(r" *([a-z]+) *", lambda word: _SYMBOLS[word[1]], text.strip().lower()))
    except ValueError:
        return None
