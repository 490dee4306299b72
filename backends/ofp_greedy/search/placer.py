"""Placing one block after another by search, within a bound on the work."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.search.allowances import miss_least
from ofp_greedy.search.blocks import Block
from ofp_greedy.search.branching import BacktrackingSearch
from ofp_greedy.search.budget import Budget
from ofp_greedy.search.placement import Placed, Placement
from ofp_greedy.search.temporal import Calendar, Contradiction
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Lag

_WORK_PER_EVENT, _MOST_WORK = 150, 100_000
"""An attempt's own share, which it may take whatever the time."""
_WORK_TO_MISS_LESS = 150_000
"""For each block."""
_MOST_PERIODS = 8
"""Downtimes of unlike periods may take very long to come round together."""


class _Example(NamedTuple):
    """How the last block of some kind was placed."""

    placed: Placed
    began: int


class BlockPlacer:
    def __init__(self, table: Timetable, budget: Budget) -> None:
        self.table, self.budget = table, budget
        self._calendar = _calendar_of(table)
        self._examples: dict[Hashable, _Example] = {}

    def has_placed_like(self, block: Block) -> bool:
        return self._kind(block) in self._examples

    def note_booked(self, block: Block) -> None:
        """However it was placed."""
        last_end = max(self.table.ends[event] for event in block.domains)
        self._calendar = self._calendar._replace(regular_from=max(self._calendar.regular_from, last_end))

    def place(self, block: Block, not_before: int) -> bool:
        """Book a block, no earlier than the last like one. If that fails, the timetable must go back to a mark."""
        table, events, kind = self.table, self.table.network.events, self._kind(block)
        guide = None
        if example := self._examples.get(kind):
            guide, not_before = example.placed.copied_to(block), example.began
        arrivals = [table.waiting[table.problem.moves_out[e][0]] for e in block.domains if events[e].is_fixed]
        must_leave = any(table.deadline(stay) < FOREVER for stay in arrivals)
        if must_leave or any(lag.since is None for lag in block.max_lags):
            not_before = 0
        for stay in arrivals:
            table.release(stay)
        placement = Placement(table, block, self._calendar)
        placed = self._search(placement, not_before, guide)
        self.budget.spent += placement.temporal.work
        if placed is None or table.book_events(placed.choices, placed.starts):
            return False
        began = min(start for event, start in placed.starts.items() if not events[event].is_fixed)
        self._examples[kind] = _Example(placed, began)
        return True

    def _search(self, placement: Placement, not_before: int, guide: Placed | None) -> Placed | None:
        try:
            placement.state_rules(not_before)
            if not placement.temporal.propagate(_share(placement, self.budget.take)):
                return None
        except Contradiction:
            return None
        # A lag that counts from history may be exceeded whatever is decided.
        least = {lag: placement.excess(lag) if lag.since is None else 0 for lag in placement.block.max_lags if lag.soft}
        # What a like block decided will do again, but may not suit the gaps, so it is tried second.
        if guide and (placed := _attempt(placement, least, None, _share(placement))):
            return placed
        if placed := _attempt(placement, least, guide, _share(placement, self.budget.take)):
            return placed
        if least and (placed := _attempt(placement, {}, guide, _share(placement, self.budget.take))):
            return self._miss_less(placement, placed, least)
        return None

    def _miss_less(self, placement: Placement, placed: Placed, least: Mapping[Lag, int]) -> Placed:
        most = placement.temporal.work + _WORK_TO_MISS_LESS

        def has_work_left() -> bool:
            return placement.temporal.work < most and not self.budget.should_stop()

        def attempt(allowances: Mapping[Lag, int], guide: Placed) -> Placed | None:
            has_share_left = _share(placement)
            return _attempt(placement, allowances, guide, lambda: has_share_left() and has_work_left())

        return miss_least(placed, least, attempt, has_work_left)

    def _kind(self, block: Block) -> Hashable:
        """Equal for blocks of the same work, wherever their Objects come from and go to."""
        events = self.table.network.events
        return tuple(
            (events[event].earliest, domain, events[event].choice.shortest, events[event].choice.options[0].uses)
            for event, domain in block.domains.items()
        )


def _attempt(
    placement: Placement, allowances: Mapping[Lag, int], guide: Placed | None, has_work_left: Callable[[], bool]
) -> Placed | None:
    """Leaves the placement as it was."""
    before = placement.mark()
    try:
        placement.allow(allowances)
        return BacktrackingSearch(placement, has_work_left, guide).run()
    except Contradiction:
        return None
    finally:
        placement.go_back(before)


def _share(placement: Placement, borrow: Callable[[int], bool] = lambda _: False) -> Callable[[], bool]:
    """Whether an attempt that begins now has work left, of its own or borrowed."""
    temporal = placement.temporal
    paid_until = temporal.work + min(_WORK_PER_EVENT * len(placement.domains), _MOST_WORK)

    def has_work_left() -> bool:
        nonlocal paid_until
        if (owed := temporal.work - paid_until) <= 0:
            return True
        paid_until = temporal.work
        return borrow(owed)

    return has_work_left


def _calendar_of(table: Timetable) -> Calendar:
    network = table.network
    repeats = [repeat for resource in network.resources for repeat in resource.repeats]
    changes = [time for resource in network.resources for span in resource.busy for time in span if time < FOREVER]
    periods = [repeat.every for repeat in repeats]
    period = min(math.lcm(*periods), _MOST_PERIODS * max(periods, default=0))
    return Calendar(max([*table.ends, *changes, *(repeat.end for repeat in repeats)]), period)
