"""Gap insertion: put each visit into the earliest gap, and go back when an Object cannot leave in time.

That is quick, but never changes the order of a plate's own work, or a mode to suit a limit. Where it comes to nothing,
the whole block of work around the visit is placed by search.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from ofp_greedy.booking.placing import DeadEnd, Overstay, Placer, Visit
from ofp_greedy.booking.timetable import Mark, Timetable
from ofp_greedy.insertion.blocks import Blocks
from ofp_greedy.insertion.max_lags import MaxLags
from ofp_greedy.search.placer import BlockPlacer, Budget
from ofplang.schedule.model import ActivityId
from ofplang.schedule.network import EventId

ScanStart = Callable[[ActivityId], int]
"""When an activity, and the moves into it, may start at the earliest."""

import os
_MOST_REPEATS = int(os.environ.get("MR", 30))
"""How often a visit may be placed because of limits, before a search takes over."""


class Inserter:
    def __init__(self, timetable: Timetable, budget: Budget | None = None) -> None:
        self.table, self.placer, self.budget = timetable, Placer(timetable), budget
        self.max_lags = MaxLags(self.placer)
        self.placed = 0
        """How many times a visit has been placed: the measure of work."""
        self._visit_of: dict[EventId, int] = {}
        self._repeats: Counter[int] = Counter()
        self._marks: list[Mark] = []
        """The timetable before each visit that is placed."""

    def insert(self, visits: Sequence[Visit], scan_starts: ScanStart, should_stop: Callable[[], bool]) -> bool:
        """Place all the visits, in order. Returns whether that was possible."""
        for notes in self.placer.not_before, self.placer.last_until, self._visit_of, self._repeats, self._marks:
            notes.clear()
        if self._place_until(len(visits), visits, scan_starts, should_stop):
            return True
        blocks = Blocks(self.table.problem, visits)
        searcher = BlockPlacer(self.table, self.budget or Budget(should_stop))
        span, booked_until = blocks.around(len(self._marks) - 1), max(self.table.ends)
        is_stuck = True
        while not should_stop():
            block = blocks.block(span)
            if is_stuck or searcher.has_placed_like(block) or not self._place_until(span.stop, visits, scan_starts, should_stop):
                self._go_back(span.start)
                self._marks += [self.table.mark()] * len(span)
                if not searcher.place(block, scan_starts(visits[span.start].activity), booked_until):
                    self._go_back(span.start)
                    if not self.max_lags.drop_soft(block.domains):
                        return False
                    for event in block.domains:
                        self.placer.not_before.pop(event, None)
                        self.placer.last_until.pop(event, None)
                    self._repeats.clear()
                    if not self._place_until(span.stop, visits, scan_starts, should_stop):
                        return False
            if span.stop == len(visits):
                self.placed += searcher.work // 3
                return True
            booked_until = max(booked_until, *(self.table.ends[event] for event in block.domains))
            span, is_stuck = blocks.around(span.stop), False
        return False

    def _place_until(self, stop: int, visits: Sequence[Visit], scan_starts: ScanStart, should_stop: Callable[[], bool]) -> bool:
        marks = self._marks
        while (index := len(marks)) < stop:
            self.placed += 1
            marks.append(self.table.mark())
            if not self.placed % 256 and should_stop():
                return False
            try:
                back = self._place(index, visits[index], scan_starts(visits[index].activity))
            except DeadEnd:
                return False
            if back is not None:
                self._go_back(back)
        return True

    def _go_back(self, visit: int) -> None:
        if visit < len(self._marks):
            self.table.go_back(self._marks[visit])
            del self._marks[visit:]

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
