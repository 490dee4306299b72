"""How long before one piece starts the work ahead of it is sure to have started or ended."""

from __future__ import annotations

import math
from heapq import heappop, heappush

from ofplang.schedule.execution.reserve.temporal import PieceId, Since, TemporalNetwork
from ofplang.schedule.network import Point, end_of, start_of


class Leads:
    """Longest paths with no overrun, by the planned waits. They are followed back only as far as they are asked for."""

    def __init__(self, network: TemporalNetwork, origin: PieceId) -> None:
        self._network, self._answers = network, network.leads.setdefault(origin, {})
        self._known: dict[Point, float] = {}
        self._heap: list[tuple[int, Point]] = []
        self._reach(start_of(origin), 0)

    def of(self, point: Point) -> float:
        """Minus infinity if the origin does not wait for it."""
        if point not in self._answers:
            self._follow_to(self._network.depth(point))
            self._answers[point] = self._known.get(point, -math.inf)
        return self._answers[point]

    def _follow_to(self, depth: int) -> None:
        network = self._network
        while self._heap and self._heap[0][0] < depth:
            later = heappop(self._heap)[1]
            lead, (piece, is_end) = self._known[later], divmod(later, 2)
            if is_end:
                self._reach(start_of(piece), lead + network.pieces[piece].duration)
                continue
            for (earlier, since), lag in network.planned_waits[piece].items():
                self._reach(end_of(earlier) if since is Since.END else start_of(earlier), lead + lag)

    def _reach(self, point: Point, lead: float) -> None:
        if point not in self._known:
            heappush(self._heap, (self._network.depth(point), point))
        elif self._known[point] >= lead:
            return
        self._known[point] = lead
