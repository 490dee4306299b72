"""Gap insertion: put each visit into the earliest gap, and go back when an Object cannot leave in time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from ofp_greedy.booking.placing import DeadEnd, Overstay, Placer, Visit
from ofp_greedy.booking.timetable import Mark, Timetable
from ofp_greedy.insertion.max_lags import MaxLags
from ofplang.schedule.model import ActivityId
from ofplang.schedule.network import EventId

ScanStart = Callable[[ActivityId], int]
"""When an activity, and the moves into it, may start at the earliest."""

_TRIES_IN_THE_CLEAR = 12
"""Past all other work only downtime is left to step over, so a limit that still fails there is given up."""


class Inserter:
    def __init__(self, timetable: Timetable) -> None:
        self.table, self.placer = timetable, Placer(timetable)
        self.max_lags = MaxLags(self.placer)
        self.placed = 0
        """How many times a visit has been placed: the measure of work."""
        self._visit_of: dict[EventId, int] = {}
        self._tries: Counter[int] = Counter()
        self._clear_from = [0]
        """For each visit, when all that was placed before it is over."""

    def insert(self, visits: Sequence[Visit], scan_starts: ScanStart, should_stop: Callable[[], bool]) -> bool:
        """Place all the visits, in order. Returns whether that was possible."""
        for notes in self.placer.not_before, self.placer.last_until, self._visit_of, self._tries:
            notes.clear()
        self._clear_from = [max(self.table.ends, default=0) if self.max_lags.into else 0]
        marks: list[Mark] = []
        while (index := len(marks)) < len(visits):
            self.placed += 1
            if not self.placed % 256 and should_stop():
                return False
            marks.append(self.table.mark())
            try:
                back = self._place(index, visits[index], scan_starts(visits[index].activity))
            except DeadEnd:
                return False
            if back is not None:
                self.table.go_back(marks[back])
                del marks[back:]
        return True

    def _place(self, index: int, visit: Visit, since: int) -> int | None:
        """Returns the visit to go back to, if any."""
        placer, visit_of = self.placer, self._visit_of
        events = [placer.first_move + move for move in visit.moves]
        if visit.runs:
            events.append(visit.activity)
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
        return self._keep_limits(index, events) if self.max_lags.into else None

    def _keep_limits(self, index: int, events: list[EventId]) -> int | None:
        self._clear_from[index + 1 :] = [max(self._clear_from[index], self.table.ends[events[-1]])]
        held = self.max_lags.hold_back(events) if self._tries[index] < _TRIES_IN_THE_CLEAR else []
        if not held:
            return None
        first = min(held, key=self._visit_of.__getitem__)
        back = self._visit_of[first]
        self._tries[index] += self.table.starts[first] >= self._clear_from[back]
        return back
