"""Once it is settled which steps share a run, a batch is one step of several Objects."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, permutations

from ofp_greedy.restrictions.restriction import Restriction
from ofplang.schedule.analysis.excerpts import with_work
from ofplang.schedule.analysis.strands import Strand
from ofplang.schedule.analysis.windows import heads_of
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.model import FOREVER, Activity, ActivityId, Batch, Limit, Mode, Problem, Schedule, SpotId, StockId

Steps = tuple[ActivityId, ...]
Arrangement = tuple[int, ...]
"""A mode for each step of a batch."""

_MOST_ARRANGEMENTS = 6
"""For each run that the steps could share."""


def likely_batches(problem: Problem, order: Sequence[Strand]) -> list[Steps]:
    """Strands of one priority that have the same steps to share, at about the same time, go through them together."""
    heads, activities = heads_of(problem), problem.activities
    sizes = {id(modes): _size(problem, modes) for modes in {id(a.modes): a.modes for a in activities}.values()}
    cohorts: list[list[list[ActivityId]]] = []
    filling: dict[Hashable, list[list[ActivityId]]] = {}
    for strand in order:
        if not (steps := [index for index in strand.activities if sizes[id(activities[index].modes)] > 1]):
            continue
        shared, first = [id(activities[step].modes) for step in steps], steps[0]
        kind = problem.jobs[activities[first].job].priority, *shared
        cohort, room = filling.get(kind), max(sizes[modes] for modes in shared)
        if not cohort or len(cohort) == room or abs(heads[first] - heads[cohort[0][0]]) > _length(activities[first]):
            cohorts.append(cohort := [])
            filling[kind] = cohort
        cohort.append(steps)
    return [
        batch
        for cohort in cohorts
        for steps in zip(*cohort, strict=True)
        for batch in _in_chunks(steps, sizes[id(activities[steps[0]].modes)])
    ]


def in_batches(problem: Problem, batches: Sequence[Steps], like: Schedule | None = None) -> Restriction | None:
    """The steps of each batch run together, in modes that include those of `like`. None if the work rules that out."""
    if not batches:
        return Restriction(problem)
    if (groups := _in_order(problem, batches)) is None:
        return None
    merger = _Merger(problem)
    arrangements = [merger.arrangements(steps, like) if len(steps) > 1 else () for steps in groups]
    if not all(found or len(steps) == 1 for steps, found in zip(groups, arrangements, strict=True)):
        return None
    ids = {old: new for new, steps in enumerate(groups) for old in steps}
    moves, limits = list(problem.moves), list(problem.limits)
    for steps in batches:
        for port, move in enumerate(move for step in steps for move in problem.moves_in[step]):
            moves[move] = moves[move]._replace(target_port=port)
        for port, move in enumerate(move for step in steps for move in problem.moves_out[step]):
            moves[move] = moves[move]._replace(source_port=port)

    def for_arrangements(limit: Limit) -> Limit:
        if limit.when is None or not (ways := arrangements[ids[step := limit.when[0]]]):
            return limit
        place = groups[ids[step]].index(step)
        return limit._replace(when=(step, frozenset(i for i, way in enumerate(ways) if way[place] in limit.when[1])))

    def expand(schedule: Schedule) -> Schedule:
        modes = [0] * len(problem.activities)
        for steps, ways, mode in zip(groups, arrangements, schedule.modes, strict=True):
            for step, own in zip(steps, ways[mode] if ways else (mode,), strict=True):
                modes[step] = own
        return replace(schedule, modes=tuple(modes), starts=tuple([schedule.starts[ids[a]] for a in range(len(ids))]))

    def shrink(schedule: Schedule) -> Schedule:
        modes = [
            ways.index(tuple([schedule.modes[step] for step in steps])) if ways else schedule.modes[steps[0]]
            for steps, ways in zip(groups, arrangements, strict=True)
        ]
        return replace(schedule, modes=tuple(modes), starts=tuple([schedule.starts[steps[0]] for steps in groups]))

    activities = list(map(merger.activity, groups, arrangements))
    limited = replace(problem, limits=tuple(map(for_arrangements, limits)))
    return Restriction(with_work(limited, activities, moves, ids, {m: m for m in range(len(moves))}), expand, shrink)


class _Merger:
    """Like batches share one tuple of modes."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._held = {index for index, spot in enumerate(problem.spots) if spot.busy and spot.busy[-1][1] == FOREVER}
        self._usual = cache(self._find_usual)
        self._merged: dict[Hashable, tuple[Mode, ...]] = {}

    def arrangements(self, steps: Steps, like: Schedule | None) -> tuple[Arrangement, ...]:
        """None if a move to or from one of the steps allows only some pairs of modes."""
        problem = self.problem
        if any(problem.moves[m].pairs for step in steps for m in problem.moves_in[step] + problem.moves_out[step]):
            return ()
        modes = {id(problem.activities[step].modes): problem.activities[step].modes for step in steps}
        usual = self._usual(*modes.values(), len(steps)) if len(modes) == 1 else ()
        return tuple(dict.fromkeys((*usual, tuple([like.modes[step] for step in steps])))) if like else usual

    def activity(self, steps: Steps, arrangements: tuple[Arrangement, ...]) -> Activity:
        members = [self.problem.activities[step] for step in steps]
        if len(members) == 1:
            return members[0]
        key = arrangements, *(id(member.modes) for member in members)
        if key not in self._merged:
            ways = ([member.modes[mode] for member, mode in zip(members, way, strict=True)] for way in arrangements)
            self._merged[key] = tuple(map(_as_one, ways))
        return members[0]._replace(modes=self._merged[key], earliest=max(member.earliest for member in members))

    def _find_usual(self, modes: tuple[Mode, ...], count: int) -> tuple[Arrangement, ...]:
        apart: dict[Batch, list[int]] = defaultdict(list)
        taken: dict[Batch, set[SpotId]] = defaultdict(self._held.copy)
        for place, mode in enumerate(modes):
            fits = _room(self.problem, mode) >= count
            if mode.batch and fits and taken[mode.batch].isdisjoint(mode.inputs + mode.outputs):
                taken[mode.batch].update(mode.inputs + mode.outputs)
                apart[mode.batch] += [place] * (1 if mode.inputs or mode.outputs else count)
        ways = (islice(permutations(places, count), _MOST_ARRANGEMENTS) for places in apart.values())
        return tuple(dict.fromkeys(way for some in ways for way in some))


def _as_one(modes: Sequence[Mode]) -> Mode:
    draws: Counter[StockId] = Counter()
    for mode in modes:
        draws.update(dict(mode.draws))
    inputs = tuple([spot for mode in modes for spot in mode.inputs])
    outputs = tuple([spot for mode in modes for spot in mode.outputs])
    return modes[0]._replace(inputs=inputs, outputs=outputs, draws=tuple(draws.items()), batch=None)


def _in_order(problem: Problem, batches: Sequence[Steps]) -> list[Steps] | None:
    """The batches and the other activities, each after all that it waits for. None if they wait for each other."""
    leader = {step: steps[-1] for steps in batches for step in steps}
    successors: list[list[ActivityId]] = [[] for _ in problem.activities]
    for index, moves in enumerate(problem.moves_in):
        for before in *(problem.moves[move].source for move in moves), *problem.steps_before[index]:
            successors[leader.get(before, before)].append(leader.get(index, index))
    order, members = topological_order(successors), {steps[-1]: steps for steps in batches}
    if len(order) < len(successors):
        return None
    return [members.get(index, (index,)) for index in order if leader.get(index, index) == index]


def _room(problem: Problem, mode: Mode) -> int:
    """No refill can come between the draws of one batch, so full stocks must cover them all."""
    covered = [problem.stocks[stock].capacity // amount for stock, amount in mode.draws if amount]
    return min([mode.batch.size, *covered]) if mode.batch else 1


def _size(problem: Problem, modes: tuple[Mode, ...]) -> int:
    """The most steps that can share a run, given that each needs spots of its own."""
    bays = Counter(mode.batch for mode in modes if mode.batch)
    has_spots = bool(modes[0].inputs or modes[0].outputs)
    rooms = {mode.batch: _room(problem, mode) for mode in modes if mode.batch}
    return max((min(room, bays[batch]) if has_spots else room for batch, room in rooms.items()), default=1)


def _length(activity: Activity) -> int:
    return max(mode.duration for mode in activity.modes)


def _in_chunks(steps: Steps, size: int) -> Iterator[Steps]:
    for first in range(0, len(steps) - 1, size):
        yield steps[first : first + size]
