"""In what order to take the activities: one Object through to its end, fetching what it needs on the way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ofplang.schedule.analysis.strands import Strand
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import ActivityId, Kind, Problem


class Sequenced(NamedTuple):
    activities: list[ActivityId]
    anchors: dict[ActivityId, tuple[ActivityId, int]]
    """A step that prepares a side input need start only so long before another activity ends."""


def sequence(problem: Problem, order: Iterable[Strand]) -> Sequenced:
    sequencer = _Sequencer(problem)
    for strand in order:
        sequencer.add(strand)
    return Sequenced(sequencer.taken, sequencer.anchors)


class _Sequencer:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.tails = problem, windows(problem).tails
        self.taken: list[ActivityId] = []
        self.rank: dict[ActivityId, int] = {}
        self.anchors: dict[ActivityId, tuple[ActivityId, int]] = {}
        self.wanted: list[ActivityId] = []
        self.own: set[ActivityId] = set()
        """Of the strand in hand, which may be only a part of one."""

    def add(self, strand: Strand) -> None:
        activities, moves, tails = self.problem.activities, self.problem.moves, self.tails
        self.own = set(strand.activities)
        arrivals = [a for a in strand.activities if activities[a].kind is Kind.ARRIVAL]
        self.taken += arrivals
        self.rank.update(dict.fromkeys(arrivals, -1))
        under_way = [moves[self.problem.moves_out[a][0]].target for a in arrivals if not activities[a].untouched]
        for seed in (
            *sorted(under_way, key=tails.__getitem__),
            *sorted(strand.activities, key=tails.__getitem__, reverse=True),
        ):
            self.wanted.append(seed)
            while self.wanted:
                if self.wanted[-1] in self.rank:
                    self.wanted.pop()
                else:
                    self._work_towards(self.wanted[-1])

    def _work_towards(self, wanted: ActivityId) -> None:
        before = self._before(wanted)
        missing = [activity for activity in before if activity not in self.rank]
        if not missing:
            self._follow(self.wanted.pop())
            return
        last = max(before, key=lambda activity: self.rank.get(activity, -1))
        anchor = (last, 0) if self.rank.get(last, -1) >= 0 else self.anchors.get(wanted)
        # With many to fetch, ask for all at once, or listing them again for each would take quadratic time.
        for activity in reversed(missing):
            if anchor:
                self.anchors[activity] = anchor[0], anchor[1] + self.tails[activity] - self.tails[wanted]
            self.wanted.append(activity)

    def _follow(self, first: ActivityId) -> None:
        """Take an activity, then whatever its Objects can go on to, the shortest way first."""
        moves, rank, ready = self.problem.moves, self.rank, [first]
        while ready:
            if (activity := ready.pop()) in rank:
                continue
            rank[activity] = len(self.taken)
            self.taken.append(activity)
            onward = [moves[move].target for move in self.problem.moves_out[activity] if moves[move].target in self.own]
            if len(onward) > 1:
                onward.sort(key=self.tails.__getitem__, reverse=True)
            for target in onward:
                (ready if all(other in rank for other in self._before(target)) else self.wanted).append(target)

    def _before(self, activity: ActivityId) -> list[ActivityId]:
        problem = self.problem
        return [problem.moves[m].source for m in problem.moves_in[activity]] + problem.steps_before[activity]
