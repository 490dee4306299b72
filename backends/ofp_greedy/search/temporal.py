"""A simple temporal network that keeps the earliest time of each node, and the decisions that it follows from."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from ofplang.schedule.model import FOREVER

Node = int
Reasons = int
"""A bit for each decision of a search."""

ZERO = 0
"""The node of time zero, which cannot be delayed."""


class Contradiction(Exception):
    """No times are left while all of these decisions stand."""

    def __init__(self, reasons: Reasons) -> None:
        self.reasons = reasons


class Instant(NamedTuple):
    """So long after a node."""

    node: Node
    offset: int


class Arc(NamedTuple):
    """`head` is at least `length` after `tail`."""

    tail: Node
    head: Node
    length: int
    reasons: Reasons


class Calendar(NamedTuple):
    """From `regular_from` on, what is free comes round every `period`, or never changes if that is 0."""

    regular_from: int
    period: int


class TemporalMark(NamedTuple):
    delays: int
    arcs: int


class TemporalNetwork:
    """Bellman-Ford in Yen's alternating sweeps, which is quickest if the nodes are in the order of the work."""

    def __init__(self, size: int, calendar: Calendar, fit: Callable[[Node], None]) -> None:
        """`fit` is told of each node that has moved, and may delay nodes to where their resources are free."""
        self.times, self.reasons = [0] * size, [0] * size
        self.work = 0
        self.calendar, self._fit = calendar, fit
        self._arcs_from: list[list[Arc]] = [[] for _ in range(size)]
        self._arcs: list[Arc] = []
        self._delays: list[tuple[Node, int, Reasons]] = []
        self._forward: list[Node] = []
        self._backward: list[Node] = []
        """A heap of negated nodes."""
        self._queued: set[Node] = set()
        self._current = ZERO
        self._pushed_by: dict[Node, Arc] = {}

    def time(self, instant: Instant) -> int:
        return self.times[instant.node] + instant.offset

    def mark(self) -> TemporalMark:
        return TemporalMark(len(self._delays), len(self._arcs))

    def go_back(self, mark: TemporalMark) -> None:
        for node, time, reasons in reversed(self._delays[mark.delays :]):
            self.times[node], self.reasons[node] = time, reasons
        for arc in self._arcs[mark.arcs :]:
            self._arcs_from[arc.tail].pop()
        del self._delays[mark.delays :], self._arcs[mark.arcs :]
        for pending in self._forward, self._backward, self._queued, self._pushed_by:
            pending.clear()
        self._current = ZERO

    def link(self, since: Instant, until: Instant, least: int, reasons: Reasons) -> None:
        arc = Arc(since.node, until.node, since.offset + least - until.offset, reasons)
        self._arcs.append(arc)
        self._arcs_from[arc.tail].append(arc)
        if self.times[arc.tail] + arc.length > self.times[arc.head]:
            self._push(arc)

    def delay(self, node: Node, time: int, reasons: Reasons) -> None:
        if time > self.times[node]:
            if node == ZERO or time >= FOREVER:
                raise Contradiction(reasons)
            self._delays.append((node, self.times[node], self.reasons[node]))
            self.times[node], self.reasons[node] = time, reasons
            self.revisit(node)

    def revisit(self, node: Node) -> None:
        if node not in self._queued:
            self._queued.add(node)
            if node < self._current:
                heappush(self._backward, -node)
            else:
                heappush(self._forward, node)

    def propagate(self, has_work_left: Callable[[], bool]) -> bool:
        """Delay nodes until every arc holds and everything fits. Returns False if it was cut short."""
        first_pulled: dict[Node, int] = {}
        while self._queued:
            while self._forward:
                self._visit(heappop(self._forward))
            if self._backward:
                if not has_work_left():
                    return False
                self._refuse_cycles()
                while self._backward:
                    self._visit(-heappop(self._backward))
                self._refuse_endless_delay(self._current, first_pulled)
        self._pushed_by.clear()
        self._current = ZERO
        return True

    def _visit(self, node: Node) -> None:
        self.work += 1
        self._current = node
        self._queued.remove(node)
        self._fit(node)
        times = self.times
        for arc in self._arcs_from[node]:
            if times[node] + arc.length > times[arc.head]:
                self._push(arc)

    def _push(self, arc: Arc) -> None:
        self._pushed_by[arc.head] = arc
        self.delay(arc.head, self.times[arc.tail] + arc.length, self.reasons[arc.tail] | arc.reasons)

    def _refuse_cycles(self) -> None:
        """A cycle of positive length shows among the arcs that last delayed each node."""
        reached_from: dict[Node, Node] = {}
        for first in self._queued:
            node, path = first, []
            while node not in reached_from and node in self._pushed_by:
                reached_from[node] = first
                path.append(self._pushed_by[node])
                node = path[-1].tail
            if path and reached_from.get(node) == first:
                length = reasons = 0
                for arc in path[[arc.head for arc in path].index(node) :]:
                    length += arc.length
                    reasons |= arc.reasons
                if length > 0:
                    raise Contradiction(reasons)

    def _refuse_endless_delay(self, node: Node, first_pulled: dict[Node, int]) -> None:
        """Work that has been pulled through whole periods of the calendar has met every gap that there will be."""
        regular_from, period = self.calendar
        since = first_pulled.setdefault(node, max(regular_from, self.times[node]))
        if period and self.times[node] > since + 2 * period:
            raise Contradiction(self.reasons[node])
