"""How far a limit can seem to be missed in a live run's record, whose times are whole numbers, when it was kept."""

from __future__ import annotations

from ofplang.schedule.documents.values import unit_in_milliseconds

MOST_ROUNDING = 2
"""A longest wait is made of two spans, and rounding can lengthen each by a unit."""
_NEARLY = 0.9
"""The service's own delays can shorten a miss as well as lengthen it."""


def least_miss(unit: str) -> float:
    """The least that counts as a miss: one unit, or a second if that is longer."""
    return _NEARLY * max(1, 1000 / (unit_in_milliseconds(unit) or 1000))
