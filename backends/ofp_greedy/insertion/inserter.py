"""Gap insertion: put each visit into the earliest gap, and go back when an Object cannot leave in time.

That is quick, but never changes the order of a plate's own work, or a mode to suit a limit. Where it comes to nothing,
the whole block of work around the visit is placed by search.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ofp_greedy.booking.placing import DeadEnd, Overstay, Placer, Visit
from ofp_greedy.booking.timetable import Mark, Timetable
from ofp_greedy.insertion.max_lags import MaxLags
from ofp_greedy.search.blocks import Block, blocks_from
from ofp_greedy.search.budget import Budget
from ofplang.schedule.model import ActivityId
from ofplang.schedule.network import EventId

if TYPE_CHECKING:
    from ofp_greedy.search.placer import BlockPlacer

ScanStart = Callable[[ActivityId], int]
"""When an activity, and the moves into it, may start at the earliest."""

_MOST_REPEATS = 60
"""How often a visit may be placed because of limits, before a search takes over."""


class _Request(NamedTuple):
    visits: Sequence[Visit]
    scan_starts: ScanStart
    should_stop: Callable[[], bool]


class Inserter:
    def __init__(self, timetable: Timetable, budget: Budget, *, parks_early: bool = False) -> None:
        self.table, self.placer, self.budget = timetable, Placer(timetable, parks_early=parks_early), budget
        self.max_lags = MaxLags(self.placer)
        self._placings = 0
        self._visit_of: dict[EventId, int] = {}
        self._repeats: Counter[int] = Counter()
        self._marks: list[Mark] = []
        """The timetable before each visit that is placed."""

    def insert(self, visits: Sequence[Visit], scan_starts: ScanStart, should_stop: Callable[[], bool]) -> bool:
        """Place all the visits, in order. Returns whether that was possible."""
        request = _Request(visits, scan_starts, should_stop)
        return self._place_until(len(visits), request) or self._place_by_blocks(request)

    def _place_by_blocks(self, request: _Request) -> bool:
        """Go on from the visit at which insertion stuck."""
        from ofp_greedy.search.placer import BlockPlacer  # Start-up time counts.

        stuck = len(self._marks) - 1
        searcher = BlockPlacer(self.table, self.budget)
        for block in blocks_from(self.table.problem, request.visits, stuck):
            is_hard = stuck in block.visits or searcher.has_placed_like(block)
            if not (
                (not is_hard and self._place_until(block.visits.stop, request))
                or self._search(block, searcher, request)
                or self._ignore_soft_limits(block, request)
            ):
                return False
            searcher.note_booked(block)
        return True

    def _search(self, block: Block, searcher: BlockPlacer, request: _Request) -> bool:
        self._start_from(block.visits.start)
        self._marks += [self.table.mark()] * len(block.visits)
        not_before = request.scan_starts(request.visits[block.visits.start].activity)
        return not request.should_stop() and searcher.place(block, not_before)

    def _ignore_soft_limits(self, block: Block, request: _Request) -> bool:
        self._start_from(block.visits.start)
        return self.max_lags.drop_soft(block.max_lags) and self._place_until(block.visits.stop, request)

    def _start_from(self, visit: int) -> None:
        """Go back to a visit, and forget what was held back. Nothing that follows can go back beyond it."""
        self._go_back(visit)
        for notes in self.placer.not_before, self.placer.last_until, self._visit_of, self._repeats:
            notes.clear()

    def _go_back(self, visit: int) -> None:
        if visit < len(self._marks):
            self.table.go_back(self._marks[visit])
            del self._marks[visit:]

    def _place_until(self, stop: int, request: _Request) -> bool:
        visits, scan_starts, should_stop = request
        while (index := len(self._marks)) < stop:
            self._placings += 1
            self._marks.append(self.table.mark())
            if not self._placings % 256 and should_stop():
                return False
            try:
                back = self._place(index, visits[index], scan_starts(visits[index].activity))
            except DeadEnd:
                return False
            if back is not None:
                self._go_back(back)
        return True

    def _place(self, index: int, visit: Visit, since: int) -> int | None:
        """Returns the visit to go back to, if any."""
        placer, visit_of = self.placer, self._visit_of
        events = visit.events(self.table.problem)
        for event in events:
            visit_of[event] = index
        try:
            placer.place(visit, since)
        except Overstay as overstay:
            opener = overstay.stay.opener
            if opener not in visit_of or placer.last_until.get(opener, 0) >= overstay.until:
                raise DeadEnd from None
            placer.last_until[opener] = overstay.until
            return visit_of[opener]
        if not self.max_lags.into or not (held := self.max_lags.hold_back(events)):
            return None
        back = min(map(visit_of.__getitem__, held))
        self._repeats.update(range(back, index + 1))
        if max(self._repeats[back], self._repeats[index]) > _MOST_REPEATS:
            raise DeadEnd
        return back
