"""Keeping away from the edges of limits, in the same order of work. A limit's margin is how much of it is unused."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import Edge, Limit
from ofplang.schedule.network import EventId, Solution

_MOST_DELAYED = 50
"""How many events one try may delay, which keeps the time linear."""

_Links = list[tuple[EventId, int]]
"""Events that start at least so long after the start of another."""


class _Maximum(NamedTuple):
    """The `last` event starts at `most` so long after the `first` does."""

    first: EventId
    last: EventId
    most: int
    stated: int
    """The length of the longest wait, gap or spread that it stands for."""

    def margin(self, times: list[int]) -> int:
        return self.most - times[self.last] + times[self.first]


def widen_margins(order: Order, times: list[int], find_latest: Callable[[], list[int]]) -> list[int]:
    """Later times, in which the limits that are more than half used have a wider margin.

    Each takes the slack that there is, and then margin from other limits, but leaves them as much as it gets itself.
    """
    spread_lags = list(_spread_lags(order, times))
    limits = order.problem.limits
    maxima = [_Maximum(*lag, _stated(order, limits[place])) for place, lag in order.maxima.items()] + spread_lags
    narrow = [maximum for maximum in maxima if 2 * maximum.margin(times) < maximum.stated]
    if not narrow:
        return times
    delays = _Delays(order, times, find_latest(), maxima, spread_lags)
    # A limit can take margin only from those before it on an Object's way, so these gain theirs first.
    for maximum in sorted(narrow, key=lambda maximum: times[maximum.last]):
        aim = maximum.stated
        while aim > max(0, maximum.margin(delays.times)):
            widest_met = delays.widen(maximum, aim)
            aim = (maximum.margin(delays.times) + min(aim, widest_met)) // 2
    return delays.times


def _stated(order: Order, limit: Limit) -> int:
    """A longest wait that runs from the move in to the move out has had the step's duration added."""
    if limit.since and limit.since.edge is Edge.MOVE_END and limit.until.edge is Edge.MOVE_START:
        return limit.most - order.durations[order.problem.moves[limit.since.of].target]
    return limit.most


def _spread_lags(order: Order, times: list[int]) -> Iterator[_Maximum]:
    """As long as none gets shorter than the shortest is now, a spread is a maximum on each of its lags."""
    timed = Solution(order.network, order.solution.choices, times)
    for spread in order.network.spreads:
        shortest = min(timed.values_of(spread), default=0)
        for lag in spread.lags:
            if lag.since is not None and timed.applies(lag):
                first, last, length = order.between_starts(lag)
                yield _Maximum(first, last, length + shortest + spread.most, spread.most)


class _Delays:
    """Valid times, which stay valid as events are delayed."""

    def __init__(
        self, order: Order, times: list[int], latest: list[int], maxima: list[_Maximum], spread_lags: list[_Maximum]
    ) -> None:
        self.times, self._order, self._latest = times.copy(), order, latest
        self._ending_at: dict[EventId, list[_Maximum]] = defaultdict(list)
        for maximum in maxima:
            self._ending_at[maximum.last].append(maximum)
        self._spread_minima: dict[EventId, _Links] = defaultdict(list)
        for lag in spread_lags:
            self._spread_minima[lag.first].append((lag.last, lag.most - lag.stated))
        self._bounds: dict[EventId, tuple[int, _Links]] = {}

    def widen(self, maximum: _Maximum, aim: int) -> int:
        """Delay its first event and not its last, towards a margin of `aim`. No other margin falls below that.

        Dijkstra's method finds how much slack lies before each event that would be pushed along. Returns the widest
        margin among the limits that those events end, since a lower aim can gain only from these.
        """
        times = self.times
        delay, widest_met = aim - maximum.margin(times), 0
        slacks, frontier = {maximum.first: 0}, [(0, maximum.first)]
        pushed: list[EventId] = []
        while frontier and frontier[0][0] < delay:
            slack, event = heapq.heappop(frontier)
            if slack > slacks[event]:
                continue
            if event == maximum.last or len(pushed) == _MOST_DELAYED:
                delay = slack
                break
            pushed.append(event)
            latest, links = self._bounds.get(event) or self._find_bounds(event)
            delay = min(delay, slack + latest - times[event])
            for other in self._ending_at.get(event, ()):
                margin = other.margin(times)
                widest_met = max(widest_met, margin)
                links = [*links, (other.first, min(aim, margin) - other.most)]
            for later, gap in links:
                further = slack + times[later] - times[event] - gap
                if further < delay and further < slacks.get(later, delay):
                    slacks[later] = further
                    heapq.heappush(frontier, (further, later))
        for event in pushed:
            times[event] += max(0, delay - slacks[event])
        return widest_met

    def _find_bounds(self, event: EventId) -> tuple[int, _Links]:
        """Its latest start, and what it pushes along whatever the aim."""
        order = self._order
        latest = min(self._latest[event], order.clear_until(event, self.times[event]))
        links = [*order.follows[event].items(), *order.queues[event].items(), *order.pulls.get(event, {}).items()]
        self._bounds[event] = latest, links + self._spread_minima.get(event, [])
        return self._bounds[event]
