"""Which of two intervals comes first.

A solution has one sequence of all its events, in which those of one instant follow each other too. A literal here says
that one comes before another in that sequence and is over when the other starts. So one literal serves every resource
that the two share.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ofp_mip.columns import Columns, Interval
from ofp_mip.matrix import ONE, ZERO, Linear
from ofplang.schedule.graphs import reachable
from ofplang.schedule.network import EventId, Lag, end_of, event_at, start_of


class Precedences:
    def __init__(self, columns: Columns, sequence: Sequence[EventId]) -> None:
        """`sequence` is an order in which the start's events can happen."""
        self.matrix, network, events = columns.matrix, columns.network, columns.events
        self.literals: dict[tuple[Interval, Interval], Linear] = {}
        lags = [lag for lag in network.min_lags if lag.when is None and lag.length >= 0]
        starting = [edge for lag in lags if (edge := _edge(lag)) and not _may_overtake(lag, events[edge[1]])]
        following = [edge for lag in lags if (edge := _edge(lag)) and lag.since == end_of(edge[0])]
        self._follows, self._starts_later = _Paths(events, following), _Paths(events, starting)
        self._sequence = {events[event]: place for place, event in enumerate(sequence)}
        instants = [event for event in events if event.may_be_instant and not event.comes_first]
        self.ranks = {
            event: self.matrix.column(f"rank_{event.name}", 0, len(instants) - 1, rank)
            for rank, event in enumerate(sorted(instants, key=self.place) if network.instant_handovers() else ())
        }
        """The place in the sequence of each event that may take no time, if that can matter."""
        for first, second in following:
            self.add_sequence(events[first], events[second], ONE)

    def add_sequence(self, first: Interval | None, second: Interval, when: Linear) -> None:
        if first in self.ranks and second in self.ranks:
            self.matrix.at_most(self.ranks[first] + 1, self.ranks[second], when)

    def place(self, interval: Interval) -> tuple[float, ...]:
        """Sorts intervals as they happen in the start."""
        hint, last = self.matrix.hint, len(self._sequence)
        start, is_instant = hint(interval.start), hint(interval.is_instant)
        return start, not interval.comes_first, -is_instant, self._sequence.get(interval, last)

    def in_start(self, first: Interval | None, second: Interval) -> bool:
        """Whether one comes before the other in the start."""
        if first is None:
            return False
        gap = self.matrix.hint(second.start) - self.matrix.hint(first.end)
        return gap > 0 or (gap == 0 and self.place(first) <= self.place(second))

    def known(self, first: Interval | None, second: Interval) -> Linear | None:
        """Whether one comes before the other, if that takes no new column. None is an end that never comes."""
        if first is None:
            return ZERO
        if (literal := self.literals.get((first, second))) is not None:
            return literal
        # An event that closes one occupancy and opens the next comes before itself.
        if first is second or self._follows.lead(first, second):
            return ONE
        matrix = self.matrix
        if matrix.least(first.end) > matrix.most(second.start) or self._starts_later.lead(second, first):
            return ZERO
        may_tie = first.may_be_instant and (second.comes_first or second.may_be_instant)
        return ONE if matrix.most(first.end) + may_tie <= matrix.least(second.start) else None

    def before(self, first: Interval | None, second: Interval, literal: Linear | None = None) -> Linear:
        """Whether one comes before the other. If nothing says so yet, `literal` does from now on, or a new column."""
        if (known := self.known(first, second)) is not None:
            return known
        assert first is not None
        if literal is None:
            literal = self.matrix.binary(f"{first.name}_before_{second.name}", self.in_start(first, second))
        end = first.end + first.is_instant if second.comes_first else first.end
        self.matrix.at_most(end, second.start, when=literal)
        self.literals[first, second] = literal
        return literal


def _edge(lag: Lag) -> tuple[EventId, EventId] | None:
    """The events of a lag that leads to a start."""
    if lag.since is None or lag.until != start_of(event_at(lag.until)):
        return None
    return event_at(lag.since), event_at(lag.until)


def _may_overtake(lag: Lag, later: Interval) -> bool:
    """What takes no time may start together with another event, and yet come before it."""
    return later.may_be_instant and not lag.length and lag.since is not None and lag.since % 2 == 0


class _Paths:
    def __init__(self, events: Sequence[Interval], edges: Iterable[tuple[EventId, EventId]]) -> None:
        onward: list[list[EventId]] = [[] for _ in events]
        for first, second in edges:
            onward[first].append(second)
        self._ids = {interval: event for event, interval in enumerate(events)}
        self._reached = reachable(onward)

    def lead(self, first: Interval, second: Interval) -> bool:
        ids = self._ids
        return first in ids and second in ids and bool(self._reached[ids[first]] >> ids[second] & 1)
