"""Timing the spreads. The shortest gap so far sets a limit for all the others."""

from __future__ import annotations

import math
from collections.abc import Callable

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.execution.gaps import SpreadWatch
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import Plan, has_passed, time_of
from ofplang.schedule.live.state.run import State


class _Spread:
    def __init__(self, watch: SpreadWatch, state: State) -> None:
        self.watch = watch
        self.shortest, self.longest = math.inf, -math.inf
        """Of the gaps that have ended."""
        self._begun: dict[int, float] = {}
        """When each gap that is still running began, from the earliest on."""
        for pair in range(len(watch.pairs)):
            self.update(pair, state)
        self._begun = dict(sorted(self._begun.items(), key=lambda item: item[1]))

    def update(self, pair: int, state: State) -> None:
        before, after = self.watch.pairs[pair]
        if before and not has_passed(before, self.watch.since, state):
            return
        began = time_of(before, self.watch.since, state) if before else 0
        if has_passed(after, self.watch.until, state):
            length = time_of(after, self.watch.until, state) - began
            self.shortest, self.longest = min(self.shortest, length), max(self.longest, length)
            self._begun.pop(pair, None)
        else:
            self._begun[pair] = began

    @property
    def running_since(self) -> float:
        return next(iter(self._begun.values()), math.inf)


class Spreads:
    def __init__(self, plan: Plan, state: State, ask_for_replan: Callable[[str], None]) -> None:
        self._ask_for_replan = ask_for_replan
        self._margin = least_miss(state.unit)
        self._kept = [_Spread(watch, state) for watch in plan.spreads]
        """Those that are not yet known to be missed."""
        self._at_edge: dict[tuple[Key | None, Edge], list[tuple[_Spread, int]]] = {}
        for spread in self._kept:
            for pair, (before, after) in enumerate(spread.watch.pairs):
                for edge in ((before, spread.watch.since), (after, spread.watch.until)):
                    self._at_edge.setdefault(edge, []).append((spread, pair))

    def passed(self, key: Key, edge: Edge, state: State) -> None:
        """That work has started, or has completed."""
        for spread, pair in self._at_edge.get((key, edge), ()):
            longest_before = spread.longest
            spread.update(pair, state)
            if spread.longest > max(longest_before, spread.watch.longest_planned + self._margin):
                self._ask_for_replan(f"{key} was late for a spread")

    def next_time(self, state: State) -> float:
        return min((self._missed_at(spread, state) for spread in self._kept), default=math.inf)

    def take_due(self, state: State, now: float) -> list[Data]:
        missed = [spread for spread in self._kept if self._missed_at(spread, state) <= now]
        self._kept = [spread for spread in self._kept if spread not in missed]
        return [self._miss(spread, now) for spread in missed]

    def _missed_at(self, spread: _Spread, state: State) -> float:
        """A job that awaits a plan gets its limits from that one."""
        job = spread.watch.about["job"]
        if not state.goes_on(job) or job in state.awaiting_plan:
            return math.inf
        too_long = spread.shortest + spread.watch.most + self._margin
        return state.time if spread.longest >= too_long else spread.running_since + too_long

    def _miss(self, spread: _Spread, now: float) -> Data:
        running = now - spread.running_since
        actual = round(max(spread.longest, running) - spread.shortest)
        miss = spread.watch.about | {"limit": spread.watch.most, "actual": actual, "measured": True}
        return miss | {"is_open": True} if running > spread.longest else miss
