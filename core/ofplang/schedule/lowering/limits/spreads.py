"""A gap's `spread`: by how much the lengths of its pairs may differ."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ofplang.schedule.model import Edge, Moment, Problem, Schedule, Spread, Stretch


class Interval(NamedTuple):
    """One pair of a gap. Each end is a time that history has settled, or the edge of a step still to do."""

    since: int | Moment
    until: int | Moment


def spread_of(intervals: Sequence[Interval], most: int, label: str, soft: bool) -> Spread | None:
    """None if no schedule makes a difference.

    A pair whose second step has begun before its first is no `Stretch`. Its miss is reported, but not planned for.
    """
    stretches, settled = [], []
    for since, until in intervals:
        if isinstance(until, Moment):
            stretches.append(Stretch(since, until) if isinstance(since, Moment) else Stretch(None, until, since))
        elif isinstance(since, int):
            settled.append(until - since)
    if not stretches or len(stretches) + len(settled) < 2:
        return None
    return Spread(tuple(stretches), most, label, (min(settled), max(settled)) if settled else (), soft)


def width_in(intervals: Sequence[Interval], problem: Problem, schedule: Schedule) -> int:
    """The longest less the shortest."""

    def time(end: int | Moment) -> int:
        if isinstance(end, int):
            return end
        mode = problem.activities[end.of].modes[schedule.modes[end.of]]
        return schedule.starts[end.of] + (mode.duration if end.edge is Edge.ACTIVITY_END else 0)

    lengths = [time(until) - time(since) for since, until in intervals]
    return max(lengths) - min(lengths)
