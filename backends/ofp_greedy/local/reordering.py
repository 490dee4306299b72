"""Reordering and staggering: build the schedule anew, trying other orders and delays for the next few strands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from ofp_greedy.booking.placing import DeadEnd, Visit
from ofp_greedy.booking.timetable import Mark, Timetable
from ofp_greedy.insertion.inserter import Inserter
from ofp_greedy.ordering.outline import Outline
from ofplang.schedule.analysis.objective import sums_completions
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import like_strands, strands
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import ActivityId, Schedule

_AHEAD = 10
"""How many blocks are laid out to judge a change."""
_CHOICE = 20
"""How many blocks beyond those may be swapped in."""
_LOOK_BACK = 12
_SECONDS_PER_PLACING = 14e-6


class Block(NamedTuple):
    """Visits that can go anywhere in the order: those of one strand, or of several that are in each other's way."""

    visits: list[Visit]
    length: int
    kind: int
    """Equal for like strands."""


class DelayedBlock(NamedTuple):
    block: int
    delay: int = 0


class Placed(NamedTuple):
    before: Mark
    start: int
    end: int


class Reorderer:
    def __init__(self, pooled: Pooled, outline: Outline, chance: Random, should_stop: Callable[[], bool]) -> None:
        self.pooled, self.chance, self.should_stop = pooled, chance, should_stop
        problem = pooled.problem
        self.anchors = outline.sequenced.anchors
        self.blocks = list(_blocks(pooled, outline.visits))
        self.table = Timetable(pooled)
        self.inserter = Inserter(self.table)
        self.order = [DelayedBlock(index) for index in range(len(self.blocks))]
        self.placed: list[Placed] = []
        # Short work first suits a sum of completions, but not so much that all long work is left to block the end.
        self.credit = 0.3 if sums_completions(problem) else 1.0

    def run(self, effort: float) -> Schedule | None:
        """Settle one block after another, each time trying as many changes as its share of the effort allows."""
        if len(self.blocks) < 2 or not self.table.open_arrivals():
            return None
        try:
            for first in range(count := len(self.order)):
                left = effort / _SECONDS_PER_PLACING - self.inserter.placed
                self._improve(first, min(count, first + _AHEAD), self.inserter.placed + left / (count - first))
        except DeadEnd:
            return None
        return self.table.schedule()

    def _improve(self, first: int, last: int, until: float) -> None:
        self._lay_out(len(self.placed), last)
        best, sound, misses = self._score(first, last), last, 0
        while self.inserter.placed < until and misses < 40 * (last - first) ** 2 and not self.should_stop():
            saved = self.order[first : last + _CHOICE]
            changed = self._change(first, last)
            try:
                self._lay_out(min(changed, sound), last)
                score = self._score(first, last)
            except DeadEnd:
                score = best + 1
            misses = 0 if score < best else misses + 1
            if score <= best:
                best, sound = score, last
            else:
                self.order[first : last + _CHOICE], sound = saved, min(changed, len(self.placed))
        self._lay_out(sound, last)

    def _change(self, first: int, last: int) -> int:
        """Returns the first place in the order that differs."""
        order, chance, beyond = self.order, self.chance, slice(last, last + _CHOICE)
        here, there = chance.randrange(first, last), chance.randrange(first, min(len(order), last + _CHOICE))
        one, other = order[here].block, order[there].block
        if self.blocks[one].kind == self.blocks[other].kind or chance.random() < 0.15:
            scale = self.blocks[one].length * chance.choice((0, 0.02, 0.05, 0.15))
            order[here] = DelayedBlock(one, int(scale * chance.expovariate(1)))
            return here
        if chance.random() < 0.5:
            order[here], order[there] = DelayedBlock(other), DelayedBlock(one)
        else:
            order.insert(here, DelayedBlock(order.pop(there).block))
        order[beyond] = sorted(order[beyond])
        return min(here, there)

    def _score(self, first: int, last: int) -> float:
        laid = zip(self.order[first:last], self.placed[first:last], strict=True)
        score = sum(placed.end - self.credit * self.blocks[entry.block].length for entry, placed in laid)
        ends_all = last == len(self.order) and not sums_completions(self.pooled.problem)
        return score + ends_all * _AHEAD**2 * max(placed.end for placed in self.placed[-2 * _AHEAD :])

    def _lay_out(self, first: int, last: int) -> None:
        if first < len(self.placed):
            self.table.go_back(self.placed[first].before)
            del self.placed[first:]
        for index, delay in self.order[first:last]:
            placed = self._place(self.blocks[index], self._scan_start(index))
            if delay:
                self.table.go_back(placed.before)
                placed = self._place(self.blocks[index], placed.start + delay)
            self.placed.append(placed)

    def _scan_start(self, index: int) -> int:
        count = len(self.placed)
        if count and self.blocks[self.order[count - 1].block].kind == self.blocks[index].kind:
            return self.placed[-1].start
        return (
            sorted(placed.start for placed in self.placed[-2 * _LOOK_BACK :])[-_LOOK_BACK]
            if count >= 2 * _LOOK_BACK
            else 0
        )

    def _place(self, block: Block, since: int) -> Placed:
        table, before, first = self.table, self.table.mark(), block.visits[0]

        def scan_starts(activity: ActivityId) -> int:
            anchor = self.anchors.get(activity)
            return table.ends[anchor[0]] - anchor[1] if anchor else since if activity == first.activity else 0

        if not self.inserter.insert(block.visits, scan_starts, self.should_stop):
            table.go_back(before)
            raise DeadEnd
        start = table.starts[len(table.modes) + first.moves[0] if first.moves else first.activity]
        return Placed(before, start, max(table.ends[visit.activity] for visit in block.visits))


def _blocks(pooled: Pooled, visits: Sequence[Visit]) -> Iterator[Block]:
    problem, tails = pooled.problem, windows(pooled.problem).tails
    strand_of = {activity: strand.activities[0] for strand in strands(problem) for activity in strand.activities}
    kinds = {strand.activities[0]: like[0].activities[0] for like in like_strands(pooled) for strand in like}
    last_visit = {strand_of[visit.activity]: index for index, visit in enumerate(visits)}
    first = last = 0
    for index, visit in enumerate(visits):
        if index == (last := max(last, last_visit[strand := strand_of[visit.activity]])):
            block = list(visits[first : index + 1])
            yield Block(block, max(tails[visit.activity] for visit in block), kinds.get(strand, strand))
            first = index + 1
