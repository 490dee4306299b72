"""Forward dispatch: always make the move that can begin soonest, unless it risks a deadlock.

It keeps a bottleneck busier than gap insertion does when plates come back to it again and again.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence

from ofp_greedy.booking.placing import DeadEnd, Overstay, Placer
from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.dispatch.itineraries import Itinerary, Leg
from ofp_greedy.dispatch.traffic import Traffic
from ofplang.schedule.analysis.loads import Load, loads
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import strands
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import FOREVER, Problem, Schedule
from ofplang.schedule.network import network_of


def can_dispatch(problem: Problem) -> bool:
    """It never goes back, so it cannot keep a limit between two events."""
    return len(strands(problem)) > 1 and all(lag.since is None for lag in network_of(problem).max_lags)


def revisits_bottleneck(pooled: Pooled) -> bool:
    busiest = _bottleneck(pooled)
    return busiest is not None and len(busiest.demands) > 1.5 * len(strands(pooled.problem))


class ForwardDispatcher:
    def __init__(self, pooled: Pooled, itineraries: Sequence[Itinerary], crowding: float, longest_first: bool) -> None:
        """`crowding` is how many strands to have under way, relative to how many just keep the bottleneck busy.

        Of two that can begin together, the earlier goes first, or under `longest_first` the one with more left to do.
        """
        self.table, self.traffic = Timetable(pooled), Traffic(pooled, itineraries)
        self.placer = Placer(self.table, stays_last_until=FOREVER)
        self.tails = windows(pooled.problem).tails
        self.legs = [itinerary.legs for itinerary in itineraries]
        self.done = [0] * len(itineraries)
        self.scan_starts = [0] * len(itineraries)
        self.ready: list[tuple[int, int, int]] = []
        self.longest_first = longest_first
        self.waiting = [strand for strand in reversed(range(len(itineraries))) if strand not in self.traffic.where]
        self.blocked: list[int] = []
        self.crowd = round(crowding * _enough_under_way(pooled) + 0.5)

    def run(self, should_stop: Callable[[], bool]) -> Schedule | None:
        if not self.table.open_arrivals():
            return None
        for strand in self.traffic.where:
            self._line_up(strand, 0)
        self._admit(0)
        while self.ready:
            if should_stop():
                return None
            *_, strand = heapq.heappop(self.ready)
            leg = self.legs[strand][self.done[strand]]
            if (choice := self._best_mode(strand, leg)) is None:
                self.blocked.append(strand)
            elif self.ready and self._turn(strand, choice[0]) > self.ready[0]:
                self._line_up(strand, choice[0])
            elif self._place(strand, leg, *choice):
                self._go_on(strand, leg, *choice)
            else:
                self.blocked.append(strand)
        return None if self.blocked or self.waiting else self.table.schedule()

    def _line_up(self, strand: int, begin: int) -> None:
        heapq.heappush(self.ready, self._turn(strand, begin))

    def _turn(self, strand: int, begin: int) -> tuple[int, int, int]:
        left = self.tails[self.legs[strand][self.done[strand]].main.activity]
        return begin, -left * self.longest_first, strand

    def _admit(self, now: int) -> None:
        while self.waiting and len(self.ready) + len(self.blocked) < self.crowd:
            self.scan_starts[strand := self.waiting.pop()] = now
            self._line_up(strand, now)

    def _best_mode(self, strand: int, leg: Leg) -> tuple[int, int] | None:
        """The safe mode that ends soonest, and when it would begin."""
        visit, best = leg.main, None
        if len(leg.visits) > 1:
            visit = visit._replace(moves=[move for move in visit.moves if move in self.table.waiting])
        for mode, spot in leg.spots.items():
            if self.traffic.allows(strand, spot, self.done[strand] + 1):
                late, end, begin = self.placer.outlook(
                    visit, mode, self.scan_starts[strand], self.placer.ready(visit.activity)
                )
                if not late and (best is None or end < best[0]):
                    best = end, begin, mode
        return best and best[1:]

    def _place(self, strand: int, leg: Leg, begin: int, mode: int) -> bool:
        mark, main = self.table.mark(), leg.main
        try:
            for visit in leg.visits:
                if visit is main:
                    self.placer.place(visit._replace(modes=(mode,)), self.scan_starts[strand])
                else:
                    self.placer.place(visit, begin - max(0, self.tails[visit.activity] - self.tails[main.activity]))
        except (DeadEnd, Overstay):
            self.table.go_back(mark)
            for visit in leg.visits:
                for move in self.table.problem.moves_out[visit.activity]:
                    self.table.waiting.pop(move, None)
            return False
        return True

    def _go_on(self, strand: int, leg: Leg, begin: int, mode: int) -> None:
        self.done[strand] += 1
        self.traffic.move(strand, leg.spots[mode], self.done[strand])
        for other in self.blocked:
            self._line_up(other, 0)
        self.blocked.clear()
        if self.done[strand] < len(self.legs[strand]):
            self._line_up(strand, self.placer.ready(self.legs[strand][self.done[strand]].main.activity))
        else:
            self._admit(begin)


def _enough_under_way(pooled: Pooled) -> float:
    """By Little's law: the time that strands spend in the laboratory, over the time that the bottleneck needs."""
    tails, every, busiest = windows(pooled.problem).tails, strands(pooled.problem), _bottleneck(pooled)
    return sum(max(tails[a] for a in strand.activities) for strand in every) / busiest.time if busiest else len(every)


def _bottleneck(pooled: Pooled) -> Load | None:
    return max((load for load in loads(pooled.original) if load.time), key=lambda load: load.time, default=None)
