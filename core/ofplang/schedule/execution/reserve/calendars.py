"""When the machines of a piece of work are down."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from ofplang.schedule.analysis.timeline import Needs, calendar_of
from ofplang.schedule.network import Resource

_END = itemgetter(1)


class Calendar:
    """Work needs each of some machines for so long. As in a live run, a time counts by the whole unit that it is in."""

    def __init__(self, needs: Sequence[tuple[Resource, int]]) -> None:
        self._needs = needs
        each = [calendar_of(machine, length) for machine, length in needs]
        self._all = Needs([line for one in each for line in one.lines], [down for one in each for down in one.repeats])

    def fit(self, time: float) -> float:
        """The first start from then on at which the work is clear of downtime."""
        return max(time, self._all.fit(int(time)))

    def room(self, start: float) -> float:
        """How much later than that the work could start, and still be over before the next downtime."""
        rooms = [math.inf]
        for machine, length in self._needs:
            place = bisect_right(machine.busy, start, key=_END)
            spans = *machine.busy[place : place + 1], *(one.first_ending_after(int(start)) for one in machine.repeats)
            rooms += [down - length - start for down, _ in spans]
        return min(rooms)

    def last_reopening(self, time: float) -> float:
        ends = [-math.inf]
        for machine, _ in self._needs:
            place = bisect_right(machine.busy, time, key=_END)
            ends += [machine.busy[place - 1][1]] if place else []
            ends += [one.first_ending_after(int(time))[1] - one.every for one in machine.repeats if one.end <= time]
        return max(ends)
