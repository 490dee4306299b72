"""A Problem whose every schedule stands for one of another."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ofplang.schedule.model import Problem, Schedule


def _unchanged(schedule: Schedule) -> Schedule:
    return schedule


class Restriction(NamedTuple):
    problem: Problem
    expand: Callable[[Schedule], Schedule] = _unchanged
    """From a schedule of `problem` to one of the other."""
    shrink: Callable[[Schedule], Schedule] = _unchanged
    """The other way, for a schedule that makes the same choices."""

    def then(self, inner: Restriction) -> Restriction:
        """With a further restriction, which is of `problem`."""
        return Restriction(
            inner.problem,
            lambda schedule: self.expand(inner.expand(schedule)),
            lambda schedule: inner.shrink(self.shrink(schedule)),
        )
