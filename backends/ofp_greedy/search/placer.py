"""Placing one block after another by search, within a bound on the work."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.search.allowances import least_allowances, miss_least
from ofp_greedy.search.booking import book
from ofp_greedy.search.branching import Guide, Search
from ofp_greedy.search.placement import Block, Placement
from ofp_greedy.search.temporal import Calendar, Contradiction
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Lag

_WORK_PER_EVENT = 150
"""What an attempt may always take, whatever the time. A unit is about one node visited, or 5 microseconds."""
_SPARE_WORK = 400_000
"""What all the attempts for a plan may take beyond that, while there is time."""
_ATTEMPTS_TO_MISS_LESS = 10
"""The work that may go into making a block's misses smaller, in attempts that take all they may."""
_MOST_PERIODS = 8
"""Downtimes of unlike periods may take very long to come round together."""


class Budget:
    """The work that the searches for one plan have in common."""

    def __init__(self, should_stop: Callable[[], bool]) -> None:
        self.should_stop, self.spare = should_stop, _SPARE_WORK


class _Placed(NamedTuple):
    choices: list[int]
    starts: list[int]
    began: int


class BlockPlacer:
    def __init__(self, table: Timetable, budget: Budget) -> None:
        self.table, self.budget = table, budget
        self.work = 0
        self._last_like: dict[Hashable, _Placed] = {}

    def has_placed_like(self, block: Block) -> bool:
        return self._kind(block) in self._last_like

    def place(self, block: Block, not_before: int, booked_until: int) -> bool:
        """Book a block, no earlier than the last like one. If that fails, the timetable must go back to a mark."""
        table, like = self.table, self._last_like.get(self._kind(block))
        events = table.network.events
        is_urgent = any(lag.since is None for lag in block.max_lags)
        for arrival in block.domains:
            if events[arrival].is_fixed:
                stay = table.waiting[table.problem.moves_out[arrival][0]]
                is_urgent |= table.deadline(stay) < FOREVER
                table.release(stay)
        regular_from, period = self._calendar
        placement = Placement(table, block, Calendar(max(regular_from, booked_until), period))
        is_placed = self._search(placement, 0 if is_urgent else like.began if like else not_before, like)
        self.work += placement.temporal.work
        if not is_placed or book(placement):
            return False
        self._last_like[self._kind(block)] = _Placed(
            [place for (place,) in placement.domains.values()],
            [table.starts[event] for event in block.domains],
            min(table.starts[event] for event in block.domains if not events[event].is_fixed),
        )
        return True

    def _search(self, placement: Placement, not_before: int, like: _Placed | None) -> bool:
        """What a like block decided will do again, but may not suit the gaps, so it is tried second."""
        try:
            placement.state_rules(not_before)
            if not placement.temporal.propagate(self._limit(placement, may_borrow=True)):
                return False
        except Contradiction:
            return False
        least, events, guide = least_allowances(placement), placement.domains, None
        if like:
            if self._attempt(placement, least):
                return True
            guide = Guide(dict(zip(events, like.choices, strict=True)), dict(zip(events, like.starts, strict=True)))
        if self._attempt(placement, least, guide, may_borrow=True):
            return True
        most = placement.temporal.work + _ATTEMPTS_TO_MISS_LESS * _own_work(placement)
        return bool(least) and miss_least(
            placement,
            partial(self._attempt, placement),
            lambda: placement.temporal.work > most or self.budget.should_stop(),
        )

    def _attempt(
        self, placement: Placement, allowances: Mapping[Lag, int], guide: Guide | None = None, may_borrow: bool = False
    ) -> bool:
        before = placement.mark()
        try:
            placement.allow(allowances)
            if Search(placement, self._limit(placement, may_borrow), guide).run():
                return True
        except Contradiction:
            pass
        placement.go_back(before)
        return False

    def _limit(self, placement: Placement, may_borrow: bool) -> Callable[[], bool]:
        """Whether an attempt that begins now has work left."""
        temporal, budget = placement.temporal, self.budget
        paid_until = temporal.work + _own_work(placement)

        def has_work_left() -> bool:
            nonlocal paid_until
            if temporal.work <= paid_until:
                return True
            if not may_borrow:
                return False
            budget.spare -= temporal.work - paid_until
            paid_until = temporal.work
            return budget.spare > 0 and not budget.should_stop()

        return has_work_left

    def _kind(self, block: Block) -> Hashable:
        """Equal for blocks of the same work, wherever their Objects come from and go to."""
        events = self.table.network.events
        return tuple(
            (events[event].earliest, domain, events[event].choice.shortest, events[event].choice.options[0].uses)
            for event, domain in block.domains.items()
        )

    @cached_property
    def _calendar(self) -> Calendar:
        resources = self.table.network.resources
        repeats = [repeat for resource in resources for repeat in resource.repeats]
        changes = [time for resource in resources for span in resource.busy for time in span if time < FOREVER]
        periods = [repeat.every for repeat in repeats]
        period = min(math.lcm(*periods), _MOST_PERIODS * max(periods, default=0))
        return Calendar(max([0, *changes, *(repeat.end for repeat in repeats)]), period)


def _own_work(placement: Placement) -> int:
    return _WORK_PER_EVENT * len(placement.domains)
