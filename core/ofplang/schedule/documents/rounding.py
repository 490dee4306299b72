"""How far a limit can seem to be missed in a live run's record, whose times are whole numbers, when it was kept."""

from __future__ import annotations

from ofplang.schedule.documents.units import unit_in_milliseconds

MOST_ROUNDING = 2
"""A longest wait is made of two spans, and rounding can lengthen each by a unit."""
_FLOAT_ERROR = 1e-5


def least_miss(unit: str) -> float:
    """The least that counts as a miss: one unit, or a second if that is longer.

    It can be no less. A plan that is made within a tick starts at the beginning of it, so its work runs up to one late.
    """
    return max(1, 1000 / (unit_in_milliseconds(unit) or 1000)) - _FLOAT_ERROR
