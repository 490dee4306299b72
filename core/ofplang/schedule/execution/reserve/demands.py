"""What one maximum demands of its origin, found by going back from its end through all that could delay that.

Each point on the way has a *need*: the origin must start at least so long after it, if the work in between overruns.
A need below zero cannot be waited for, as the point is still to come, so it is passed on to what the point waits for.
A need above zero becomes a wait. This is the back-propagation of Morris's test of dynamic controllability (2014), run
from the maxima, as here all work starts as soon as it may.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from ofplang.schedule.execution.reserve.leads import Leads
from ofplang.schedule.execution.reserve.temporal import FLOAT_ERROR, Maximum, PieceId, Since, TemporalNetwork, Wait
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Point, end_of, start_of

Causes = frozenset[int]
"""The maxima whose own demands have a part in something."""
NO_CAUSES: Causes = frozenset()
CausesOfWaits = Mapping[tuple[PieceId, Wait | None], Causes]
"""For the waits that were added to each piece. None stands for its `not_before`."""


_MOST_WITHOUT_CLOCK = 60
"""After so many pieces, a need is also met if the origin's own time is late enough. That is far quicker, but unlike a
wait it does not help once work has gone beyond its overrun."""


class Need(NamedTuple):
    length: float
    causes: Causes = NO_CAUSES


class Conflict(Exception):
    """The origin would have to wait for what cannot come before it."""

    def __init__(self, causes: Causes) -> None:
        self.causes = causes


class Demands:
    """Raises `Conflict` if waiting cannot keep the maximum while work takes that share of its overruns."""

    def __init__(self, network: TemporalNetwork, causes: CausesOfWaits, maximum: Maximum, share: float) -> None:
        self.waits: dict[Wait, Need] = {}
        self.not_before = Need(-math.inf)
        self.on_the_way: list[PieceId] = []
        """The pieces that could delay its end."""
        self._network, self._causes, self._maximum, self._share = network, causes, maximum, share
        self._goes_by_clock = False
        """Whether it matters when all the work starts, and not only what the work on the way waits for."""
        self._starts = network.starts(share)
        self._needs: dict[Point, Need] = {}
        self._leads = None if maximum.origin is None else Leads(network, maximum.origin)
        self._heap: list[tuple[int, Point]] = []
        for point in maximum.points:
            self._add_need(point, -maximum.most, NO_CAUSES)
        while self._needs:
            self._visit(heappop(self._heap)[1])
        self._leads = None  # They take much more memory than the demands.

    def still_stand(self, changed: set[PieceId]) -> bool:
        """Whether they are the same, now that those pieces have other waits."""
        return not self._goes_by_clock and changed.isdisjoint(self.on_the_way)

    def _visit(self, point: Point) -> None:
        """The latest first, so that a point's need is complete."""
        need, (piece, is_end) = self._needs.pop(point), divmod(point, 2)
        if self._is_met(point, need.length):
            return
        if need.length > FLOAT_ERROR:
            self._add_wait(Wait(piece, Since.END if is_end else Since.START), need)
        elif is_end:
            self._go_to_start(piece, need.length + self._length(piece), need.causes)
        else:
            self._go_to_waits(piece, need)

    def _is_met(self, point: Point, need: float) -> bool:
        """Whether the origin starts late enough in any case. Once the way is long, the clock is asked first."""
        origin, leads = self._maximum.origin, self._leads
        if origin is None or len(self.on_the_way) >= _MOST_WITHOUT_CLOCK:
            self._goes_by_clock = True
            piece, is_end = divmod(point, 2)
            latest = self._starts.times[piece] + is_end * self._length(piece)
            if latest + need <= (0 if origin is None else self._network.not_before[origin]) + FLOAT_ERROR:
                return True
        return leads is not None and need <= leads.of(point) + FLOAT_ERROR

    def _go_to_waits(self, piece: PieceId, need: Need) -> None:
        self.on_the_way.append(piece)
        # Work that may run into downtime may start only as that ends.
        self._goes_by_clock |= piece in self._starts.reopenings
        ready = max(self._network.not_before[piece], self._starts.reopenings.get(piece, -math.inf))
        if ready + need.length > self.not_before.length:
            self.not_before = Need(ready + need.length, self._with_causes(need, piece, None))
            if self.not_before.length > (FLOAT_ERROR if self._maximum.origin is None else FOREVER / 2):
                raise Conflict(self.not_before.causes)
        for wait, lag in self._waits_of(piece):
            causes = self._with_causes(need, piece, wait)
            if wait.since is Since.START_UNLESS_OVER:
                self._go_to_start(wait.piece, need.length + min(lag, self._length(wait.piece)), causes)
            else:
                point = end_of(wait.piece) if wait.since is Since.END else start_of(wait.piece)
                self._add_need(point, need.length + lag, causes)

    def _go_to_start(self, piece: PieceId, need: float, causes: Causes) -> None:
        """The need would be met by the end of the piece too."""
        if need <= FLOAT_ERROR:
            self._add_need(start_of(piece), need, causes)
        elif not self._is_met(start_of(piece), need):
            may_be_over = need > self._network.pieces[piece].duration
            self._add_wait(Wait(piece, Since.START_UNLESS_OVER if may_be_over else Since.START), Need(need, causes))

    def _add_wait(self, wait: Wait, need: Need) -> None:
        if (causes := self._causes_of_following(wait.piece)) is not None:
            raise Conflict(need.causes | causes)
        self.waits[wait] = max(need, self.waits.get(wait, need))

    def _causes_of_following(self, piece: PieceId) -> Causes | None:
        """None unless the piece is known to wait for the origin, however far behind it. All work follows time 0."""
        origin, ranks = self._maximum.origin, self._network.ranks
        seen, stack = {piece}, [(piece, Need(0))]
        while stack:
            later, way = stack.pop()
            if origin is None or later == origin:
                return way.causes
            for wait, _ in self._waits_of(later):
                if ranks[wait.piece] >= ranks[origin] and wait.piece not in seen:
                    seen.add(wait.piece)
                    stack.append((wait.piece, Need(0, self._with_causes(way, later, wait))))
        return None

    def _add_need(self, point: Point, length: float, causes: Causes) -> None:
        if (known := self._needs.get(point)) is None:
            heappush(self._heap, (self._network.depth(point), point))
        elif known.length >= length:
            return
        self._needs[point] = Need(length, causes)

    def _waits_of(self, piece: PieceId) -> list[tuple[Wait, float]]:
        """One that goes against the ranks is left for when the network has been sorted again."""
        ranks = self._network.ranks
        return [(wait, lag) for wait, lag in self._network.waits[piece].items() if ranks[wait.piece] < ranks[piece]]

    def _length(self, piece: PieceId) -> float:
        return self._network.pieces[piece].length(0 if piece in self._maximum.uncounted else self._share)

    def _with_causes(self, need: Need, piece: PieceId, wait: Wait | None) -> Causes:
        more = self._causes.get((piece, wait))
        return need.causes | more if more else need.causes
