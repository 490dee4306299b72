"""The work as separate strands, and which strands are alike.

A strand is a set of activities joined by moves, precedences or limits: typically all that happens to one plate.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.graphs import connected
from ofplang.schedule.model import UNLIMITED, ActivityId, Kind, MoveId, Problem, Schedule
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import Choice, EventId, Lag, Option, Point, Tie, event_at, network_of

Item = TypeVar("Item")


class Strand(NamedTuple):
    activities: list[ActivityId]
    moves: list[MoveId]
    """In the order of their targets and ports."""

    def events(self, problem: Problem) -> list[EventId]:
        return self.activities + [len(problem.activities) + move for move in self.moves]


@once_per_problem
def strands(problem: Problem) -> list[Strand]:
    """In the order of their first activities."""
    network = network_of(problem)
    count, work = len(problem.activities), network.completions.start
    lags = (lag for lags in (network.min_lags, network.max_lags) for lag in lags)
    edges = [(event_at(lag.since), event_at(lag.until)) for lag in lags if lag.since is not None]
    groups = connected(work, [edge for edge in edges if edge[1] < work])
    activities = ([event for event in group if event < count] for group in groups)
    return [Strand(own, [move for activity in own for move in problem.moves_in[activity]]) for own in activities]


def like_strands(pooled: Pooled) -> list[list[Strand]]:
    """The classes of strands that can trade their times and modes in any schedule without changing its worth."""
    signatures = _Signatures(pooled.problem)
    sizes = Counter(len(strand.activities) for strand in strands(pooled.problem))
    classes: dict[Hashable, list[Strand]] = defaultdict(list)
    for strand in strands(pooled.problem):
        if sizes[len(strand.activities)] > 1:
            classes[signatures.of(strand)].append(strand)
    return [like for like in classes.values() if len(like) > 1]


def first_step(problem: Problem, strand: Strand) -> ActivityId:
    return next((a for a in strand.activities if problem.activities[a].kind is Kind.STEP), strand.activities[-1])


def first_tied_step(problem: Problem, strand: Strand) -> ActivityId:
    """The first with an Object or a maximum lag. Any other can be done long before, so its order settles little."""
    events, limited = network_of(problem).events, _limited_events(problem)
    steps = (a for a in strand.activities if problem.activities[a].kind is Kind.STEP)
    return next((a for a in steps if len(events[a].related) > 1 or a in limited), first_step(problem, strand))


@once_per_problem
def _limited_events(problem: Problem) -> set[EventId]:
    lags = network_of(problem).max_lags
    return {event_at(point) for lag in lags if lag.since is not None for point in (lag.since, lag.until)}


def in_listed_order(
    problem: Problem, classes: list[list[Strand]], schedule: Schedule, lead: Callable[[Problem, Strand], ActivityId]
) -> Schedule:
    """The same schedule, with like strands starting their `lead` in the order in which they are listed."""
    activities, moves = list(range(len(problem.activities))), list(range(len(problem.moves)))
    for like in classes:
        for listed, timed in zip(like, sorted(like, key=lambda s: schedule.starts[lead(problem, s)]), strict=True):
            for taker, giver in zip(listed.activities, timed.activities, strict=True):
                activities[taker] = giver
            for taker, giver in zip(listed.moves, timed.moves, strict=True):
                moves[taker] = giver
    return replace(
        schedule,
        modes=_picked(schedule.modes, activities),
        starts=_picked(schedule.starts, activities),
        routes=_picked(schedule.routes, moves),
        departures=_picked(schedule.departures, moves),
    )


def _picked(items: Sequence[Item], order: list[int]) -> tuple[Item, ...]:
    return tuple([items[index] for index in order])


class _Signatures:
    """Describes a strand's part of the Network without its ids, and without the resources that nothing else wants."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.network = problem, network_of(problem)
        self.numbers: dict[Hashable, int] = {}
        self.known: dict[Choice, int] = {}
        self.job_sizes = Counter(activity.job for activity in problem.activities)
        self.lags: dict[EventId, list[tuple[int, Lag]]] = defaultdict(list)
        """By the event that each counts from, or else leads to, after 0 for a minimum, 1 for a maximum, or more
        for one of a spread."""
        for is_maximum, lags in enumerate((self.network.min_lags, self.network.max_lags)):
            for lag in lags:
                self.lags[event_at(lag.until if lag.since is None else lag.since)].append((is_maximum, lag))
        for place, spread in enumerate(self.network.spreads, 2):
            for lag in spread.lags:
                self.lags[event_at(lag.until)].append((place, lag))
        self.stages: dict[EventId, tuple[int, ...]] = defaultdict(tuple)
        """The stages that count each completion."""
        for stage, cost in enumerate(self.network.objective):
            due = (self.network.max_lags[place].until for place in cost.lags)
            for point in *(point for point, _ in cost.times), *due:
                self.stages[event_at(point)] += (stage,)

    def of(self, strand: Strand) -> Hashable:
        """A strand that is a whole job takes the job's completion along. Any other names the one that it shares."""
        job = self.problem.activities[strand.activities[0]].job
        own = strand.events(self.problem)
        if self.job_sizes[job] == len(strand.activities):
            own.append(self.network.completions[job])
        places = {event: -1 - place for place, event in enumerate(own)}
        return tuple([self._event(event, places) for event in own])

    def _event(self, index: EventId, places: dict[EventId, int]) -> Hashable:
        def local(point: Point | None) -> Hashable:
            return None if point is None else (places.get(event_at(point), event_at(point)), point % 2)

        event = self.network.events[index]
        lags = []
        for role, (since, until, length, when, soft) in self.lags.get(index, ()):
            lags.append((role, local(since), local(until), length, soft, when and (places[when[0]], when[1])))
        related = tuple([places[other] for other in event.related])
        return self._choice(event.choice), related, event.earliest, event.is_fixed, self.stages.get(index), *lags

    def _choice(self, choice: Choice) -> int:
        if choice not in self.known:
            described = *map(self._option, choice.options), *map(_without_names, choice.ties)
            self.known[choice] = self.numbers.setdefault(described, len(self.numbers))
        return self.known[choice]

    def _option(self, option: Option) -> Hashable:
        occupies = [one for one in option.occupies if self.network.resources[one.resource].capacity < UNLIMITED]
        needs = option.uses, option.states, option.batch, option.draws, *occupies
        return option.duration, option.happens, option.stays_put, option.label, needs


def _without_names(tie: Tie) -> Hashable:
    """Which options go with which. The keys themselves may name a plate's own spot."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(tie.other_keys))}
    return tie.other, tuple(map(numbers.get, tie.keys)), tuple(map(numbers.get, tie.other_keys))
