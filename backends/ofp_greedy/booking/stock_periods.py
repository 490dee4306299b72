"""The stocks of one device, as periods between refills."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from typing import NamedTuple

from ofplang.schedule.analysis.timeline import Needs, Timelines
from ofplang.schedule.model import FOREVER, MachineId, Problem, Refill, StockId
from ofplang.schedule.network.compiler import refill_choice
from ofplang.schedule.network.parts import Draws


class Draw(NamedTuple):
    start: int
    end: int
    amounts: Draws


class StockPeriods:
    def __init__(self, problem: Problem, device: MachineId, timelines: Timelines) -> None:
        self.timelines, self.now = timelines, problem.now
        self.capacity = {i: stock.capacity for i, stock in enumerate(problem.stocks) if stock.device == device}
        self.choice = refill_choice(problem, device)
        self.options = self.choice.options
        self.draws: list[Draw] = []
        self.refills: list[Refill] = []
        self.landings: list[int] = []
        self.drawn = [Counter({i: full - problem.stocks[i].level for i, full in self.capacity.items()})]
        """What is missing from each stock by the end of each period."""

    def covers(self, time: int, amounts: Draws) -> bool:
        return self._holds(self.drawn[bisect_right(self.landings, time)], amounts)

    def next_landing(self, time: int) -> int:
        period = bisect_right(self.landings, time)
        return self.landings[period] if period < len(self.landings) else FOREVER

    def refill_for(self, time: int, amounts: Draws) -> Refill | None:
        """A refill that makes room for a draw at `time` or soon after: if possible the last that delays nothing."""
        if not self.options:
            return None
        period = bisect_right(self.landings, time)
        opening = self.landings[period - 1] if period else 0
        first, now, last = (bisect_left(self.draws, (t,)) for t in (opening, time, self.next_landing(time)))
        later: Counter[StockId] = Counter()
        earliest = last
        while earliest > first:
            later.update(dict(self.draws[earliest - 1].amounts))
            if not self._holds(later, amounts):
                break
            earliest -= 1
        after = [self.draws[i - 1].end if i > first else opening for i in range(max(now, earliest), earliest - 1, -1)]
        soonest = self._first_gap(after[0])
        refill = next((r for r in map(self._first_gap, after) if r.end <= time), soonest)
        return refill if refill.end < self.next_landing(time) else None

    def add_draw(self, draw: Draw) -> None:
        insort(self.draws, draw)
        self.drawn[bisect_right(self.landings, draw.start)].update(dict(draw.amounts))

    def remove_draw(self, draw: Draw) -> None:
        del self.draws[bisect_left(self.draws, draw)]
        self.drawn[bisect_right(self.landings, draw.start)].subtract(dict(draw.amounts))

    def add_refill(self, refill: Refill) -> None:
        period = bisect_right(self.landings, refill.end)
        first, last = bisect_left(self.draws, (refill.end,)), bisect_left(self.draws, (self.next_landing(refill.end),))
        later: Counter[StockId] = Counter()
        for draw in self.draws[first:last]:
            later.update(dict(draw.amounts))
        self.drawn[period].subtract(later)
        self.drawn.insert(period + 1, later)
        self.landings.insert(period, refill.end)
        self.refills.insert(period, refill)
        self._needs(refill).book(refill.start)

    def remove_refill(self, refill: Refill) -> None:
        period = bisect_left(self.landings, refill.end)
        del self.landings[period], self.refills[period]
        self.drawn[period].update(self.drawn.pop(period + 1))
        self._needs(refill).release(refill.start)

    def _needs(self, refill: Refill) -> Needs:
        return self.timelines[self.options[self.choice.places[refill.replenisher]]]

    def _holds(self, drawn: Counter[StockId], amounts: Draws) -> bool:
        return all(drawn[stock] + amount <= self.capacity[stock] for stock, amount in amounts)

    def _first_gap(self, time: int) -> Refill:
        refills = []
        for option in self.options:
            start = self.timelines[option].fit(max(time, self.now))
            refills.append(Refill(option.label.device, option.label.replenisher, start, start + option.duration))
        return min(refills, key=lambda refill: refill.end)
