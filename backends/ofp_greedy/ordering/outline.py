"""An order of visits that cannot deadlock, for the ways of building a schedule to start from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ofp_greedy.booking.placing import Visit
from ofp_greedy.ordering.sequencing import Sequenced, sequence
from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.equivalence import is_resting
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import Strand
from ofplang.schedule.analysis.untimed import Action
from ofplang.schedule.analysis.walk import Walk
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import UNPLANNED, ActivityId, Kind, Problem, Schedule, SpotId

_MOST_MODES = 100
"""A step of several Objects has a mode for each way of putting them into a device's bays, which may be thousands."""
_SHORT_WALK = 10_000
"""In modes looked at, beyond a few for each activity."""


class Outline(NamedTuple):
    order: list[Strand]
    sequenced: Sequenced
    visits: list[Visit]


class Outliner:
    def __init__(self, pooled: Pooled, should_stop: Callable[[], bool]) -> None:
        self.pooled, self.should_stop = pooled, should_stop
        self.wasted = 0
        """The work of the walks that came to nothing."""

    def outlines(self, order: list[Strand], around: Schedule | None = None) -> Iterator[Outline]:
        """The most promising first: with modes left free, and then as the deadlock walk chose them."""
        sequenced = sequence(self.pooled.problem, order)
        for actions in self._walks(sequenced, around):
            for keep_modes in False, True:
                yield Outline(order, sequenced, _visits(self.pooled.problem, actions, keep_modes))

    def _walks(self, sequenced: Sequenced, around: Schedule | None) -> Iterator[list[Action]]:
        """First as if later arrivals were there already, which is safe; then as if they could come at any time."""
        problem, activities = self.pooled.problem, self.pooled.problem.activities
        arrivals = [a for a in sequenced.activities if activities[a].kind is Kind.ARRIVAL]
        arrivals.sort(key=lambda a: activities[a].earliest)
        resting = [a for a in arrivals if is_resting(problem, activities[a])]
        planned = zip(activities, around.modes, strict=True) if around else ()
        taken = {a.modes[mode].inputs[0] for a, mode in planned if a.kind is Kind.DELIVERY and mode != UNPLANNED}
        for present in [arrivals] + [resting] * (resting != arrivals):
            for thorough in False, True:
                walk = Walk(self.pooled, sequenced.activities, is_strict=True)
                walk.state.held |= taken
                walk.appear(present)
                allowed = walk.work_left
                actions = walk.search(thorough=thorough, should_stop=_when_long(walk, self.should_stop))
                if actions is not None:
                    yield actions
                    break
                self.wasted += allowed - walk.work_left


def side_by_side(problem: Problem, outline: Outline) -> Outline:
    """The visits of all strands by their earliest starts. That is safe only if no spot can be short of room."""
    heads = windows(problem).heads
    return outline._replace(visits=sorted(outline.visits, key=lambda visit: heads[visit.activity]))


def _when_long(walk: Walk, should_stop: Callable[[], bool]) -> Callable[[], bool]:
    """A short walk goes on even when time is up: some plan is better than none."""
    short_until = walk.work_left - _SHORT_WALK - 4 * len(walk.sequence)
    return lambda: walk.work_left < short_until and should_stop()


def _visits(problem: Problem, actions: Iterable[Action], keep_modes: bool) -> list[Visit]:
    """Join a walk's actions for one activity. Outputs always rest where it put them, so as to block nothing."""
    seen = set()
    visits: list[Visit] = []
    moves: list[int] = []
    for activity, mode, move in actions:
        kind = problem.activities[activity].kind
        if kind is Kind.ARRIVAL:
            continue
        if visits and visits[-1].activity == activity:
            modes = visits.pop().modes
        else:
            modes, moves = (), []
            if activity not in seen:
                modes = (mode,) if keep_modes or kind is Kind.DELIVERY else _free_modes(problem, activity)
            seen.add(activity)
        if move is not None:
            moves.append(move)
        visits.append(Visit(activity, modes, moves, move is None))
    return visits


def _free_modes(problem: Problem, activity: ActivityId) -> Sequence[int]:
    """The modes to choose from. Of too many on the same machines, only some that have no spot in common."""
    viable, modes = viable_modes(problem)[activity], problem.activities[activity].modes
    if len(viable) <= _MOST_MODES or len(modes[0].inputs) < 2:
        return viable
    kept = []
    taken: dict[Hashable, set[SpotId]] = defaultdict(set)
    for choice in viable:
        mode = modes[choice]
        if (spots := taken[mode.machines, mode.attendance]).isdisjoint(mode.inputs):
            spots.update(mode.inputs)
            kept.append(choice)
    return kept
