"""Where the scan for a gap begins. Scanning from the start for every plate would take quadratic time."""

from __future__ import annotations

from collections.abc import Hashable

from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.ordering.sequencing import Sequenced
from ofplang.schedule.model import ActivityId, Kind

_LOOK_BACK = 12
"""How many unlike plates back a plate may look for gaps, at least."""


class ScanStarts:
    """A plate starts no earlier than the last like plate did, and a side input just in time."""

    def __init__(self, table: Timetable, sequenced: Sequenced) -> None:
        self.table, self.anchors = table, sequenced.anchors
        self.after: dict[ActivityId, list[ActivityId]] = {}
        ways = self._ways(sequenced.activities)
        last_like: dict[Hashable, ActivityId] = {}
        firsts: list[ActivityId] = []
        for activity in filter(self._is_entry, sequenced.activities):
            if (like := last_like.get(key := (ways[activity], table.problem.activities[activity].earliest))) is None:
                self.after[activity] = firsts[-2 * _LOOK_BACK : -_LOOK_BACK] if len(firsts) >= 2 * _LOOK_BACK else []
                firsts.append(activity)
            else:
                self.after[activity] = [like]
            last_like[key] = activity

    def __call__(self, activity: ActivityId) -> int:
        if after := self.after.get(activity):
            return min(map(self._began, after))
        if anchor := self.anchors.get(activity):
            return self.table.ends[anchor[0]] - anchor[1]
        return 0

    def _began(self, activity: ActivityId) -> int:
        starts, first_move = self.table.starts, len(self.table.modes)
        return min([starts[activity], *(starts[first_move + move] for move in self.table.problem.moves_in[activity])])

    def _is_entry(self, index: ActivityId) -> bool:
        problem = self.table.problem
        return (
            all(problem.activities[problem.moves[move].source].untouched for move in problem.moves_in[index])
            and problem.activities[index].kind is not Kind.ARRIVAL
            and index not in self.anchors
            and not problem.steps_before[index]
        )

    def _ways(self, sequence: list[ActivityId]) -> dict[ActivityId, int]:
        """A number for what an activity and its Objects go on to do."""
        problem = self.table.problem
        ways: dict[ActivityId, int] = {}
        numbers: dict[Hashable, int] = {}
        for index in reversed(sequence):
            activity = problem.activities[index]
            onward = [ways[problem.moves[move].target] for move in problem.moves_out[index]]
            ways[index] = (
                numbers.setdefault((id(activity.modes), *onward), len(numbers)) if activity.kind is Kind.STEP else -1
            )
        return ways
