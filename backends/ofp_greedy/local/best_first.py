"""Putting a piece back into a layout, letting other work shift: a best-first search over its places in the queues.

The longest paths between all other nodes are known, so delaying one of them is a single vector operation, and the
ancestors of each are known, so an order that would deadlock is seen at once.
"""

from __future__ import annotations

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ofp_greedy.local.evaluation import evaluator
from ofp_greedy.local.layout import OUTSIDE, Layout, LongestPaths, QueueId
from ofp_greedy.local.partial_insertion import ObjectState, PartialInsertion, Placement, Position, bit
from ofp_greedy.local.pieces import Operation, Piece
from ofp_greedy.local.queueing import QueuePlacer
from ofp_greedy.local.stretch import Stretch

_STEPS_PER_OPERATION = 40
"""A reinsertion that takes more is given up."""


class Outlook(NamedTuple):
    estimate: float
    """A bound on the outcome."""
    strain: float
    """What the position alone would make it, to break ties for the most slack."""
    position: Position | None
    """None once the whole piece is in."""


class _Branch(NamedTuple):
    """The least is taken first."""

    estimate: float
    operations_left: int
    strain: float
    serial: int
    state: PartialInsertion
    position: Position | None


class Reinserted(NamedTuple):
    worth: float
    start: float


class Reinserter:
    def __init__(self, stretch: Stretch) -> None:
        self.stretch, self.problem = stretch, stretch.problem
        self.paths = LongestPaths(stretch.size, stretch.sinks.earliest, stretch.free_from)
        self.evaluator = evaluator(stretch, self.paths)
        self.placer = QueuePlacer(stretch, self.paths, self.evaluator)
        self.steps = 0
        """How many operations have been placed: the measure of work."""

    def reinsert(self, layout: Layout, piece: Piece, limit: float) -> Reinserted | None:
        """Put a piece back in the best way found, if that is worth less than `limit`."""
        self.paths.take(layout)
        self.evaluator.prepare(piece.sink)
        self.placer.layout = layout
        state = self._search(piece, limit)
        if state is None or state.step is None:
            return None
        return Reinserted(self._total(state), self._commit(layout, state.step))

    def _search(self, piece: Piece, limit: float) -> PartialInsertion | None:
        operations, give_up = piece.operations, self.steps + _STEPS_PER_OPERATION * len(piece.operations)
        # The first way to reach a place in a queue is the cheapest so far, and the rest are seldom better in the end.
        reached: set[tuple[object, ...]] = set()
        frontier: list[_Branch] = []
        state, left, serials = self._first_state(piece), len(operations), count()
        while True:
            outlooks = (
                self._options(operations[-left], state, limit) if left else [Outlook(self._total(state), 0, None)]
            )
            for estimate, strain, position in outlooks:
                heapq.heappush(frontier, _Branch(estimate, left, strain, next(serials), state, position))
            after = None
            while after is None or self._total(after) >= limit:
                if not frontier or self.steps > give_up:
                    return None
                _, left, _, _, state, position = heapq.heappop(frontier)
                if position is None:
                    return state
                key = left, position.mode, position.spot, position.place
                after = None
                if key not in reached or position.spot not in self.placer.layout.queues:
                    self.steps += 1
                    after = self.placer.place(operations[-left], state, position)
                    reached.update([key] if after else ())
            state, left = after, left - 1

    def _total(self, state: PartialInsertion) -> float:
        return self.evaluator.total(state.times, state.others, state.own_end)

    def _first_state(self, piece: Piece) -> PartialInsertion:
        objects, pending = {}, 0
        for move, (spot, since, mode, has_moved) in piece.found.items():
            held = self.placer.hold(spot, 0, OUTSIDE)
            objects[move] = ObjectState(held, since, mode, has_moved)
            pending |= bit(held.behind)
        last = {found.spot: (0, math.inf) for found in piece.found.values()}
        return PartialInsertion(self.paths.times, self.evaluator.base, -math.inf, 0, pending, last, objects, {}, None)

    def _options(self, operation: Operation, state: PartialInsertion, limit: float) -> Iterator[Outlook]:
        """Each mode, and each place in the queue of the spot that it would enter, with a bound on the outcome."""
        problem, placer, objects = self.problem, self.placer, state.objects
        ready = self._ready(operation, state)
        chosen = (
            objects[m].mode for m in problem.moves_in[operation.activity] if m in objects and objects[m].has_moved
        )
        leaving = min([placer.travels[move] for move in problem.moves_out[operation.activity]], default=0)
        for choice in operation.modes or (next(chosen),):
            mode = problem.activities[operation.activity].modes[choice]
            if operation.move is None:
                spot = next((~s for s in mode.outputs if s not in mode.inputs), None)
                lasts = stay = mode.duration
            elif way := placer.crossings[operation.move].get((objects[operation.move].mode, choice)):
                spot = None if way.origin == way.destination else ~way.destination
                stay = way.routes[0].duration + mode.duration
                lasts = stay if self.stretch.is_prompt[operation.activity] else way.routes[0].duration
            else:
                continue
            if spot is not None and spot in placer.layout.queues:
                yield from self._places(
                    operation, state, Position(ready, choice, spot, 0), lasts + operation.rest, stay + leaving, limit
                )
            else:
                end = ready + lasts + operation.rest
                estimate = self.evaluator.total(state.times, state.others, max(state.own_end, end))
                yield Outlook(estimate, end, Position(ready, choice, spot, 0))

    def _places(
        self, operation: Operation, state: PartialInsertion, position: Position, rest: int, stay: int, limit: float
    ) -> Iterator[Outlook]:
        ready, choice, spot, _ = position
        assert spot is not None
        layout, evaluator, ancestors_of = self.placer.layout, self.evaluator, self.paths.ancestors
        times, others, own_end, ancestors, pending, last, objects, _, _ = state
        queue, (first, free) = layout.queues[spot], last.get(spot, (0, 0))
        ready = max(ready, free, self.stretch.free_from[spot])
        behind = OUTSIDE if operation.move is None else objects[operation.move].held.behind
        first = bisect_left(queue, True, first, key=lambda use: use[0] != OUTSIDE and not ancestors >> use[0] & 1)
        for place in range(len(queue) if spot in operation.last_on else first, len(queue) + 1):
            start = ready
            if place:
                if (closer := queue[place - 1][1]) == OUTSIDE or ancestors_of[closer] & pending:
                    return
                start = max(start, times.item(closer) + layout.shapes[closer].duration)
            end, delays = max(own_end, start + rest), [] if behind == OUTSIDE else [(behind, start)]
            if (least := evaluator.least(times, others, end, delays)) >= limit:
                return
            if place < len(queue):
                delays.append((queue[place][0], start + stay))
                least = evaluator.least(times, others, end, delays)
            if least < limit and (least := evaluator.closer_look(times, least, end, delays)) < limit:
                strain = evaluator.least(times, -math.inf, start + rest, delays)
                yield Outlook(least, strain, Position(start, choice, spot, place))

    def _ready(self, operation: Operation, state: PartialInsertion) -> float:
        if operation.move is not None:
            return state.objects[operation.move].since
        problem, ends = self.problem, self.stretch.ends
        before = [state.objects[move].since for move in problem.moves_in[operation.activity]]
        before += [state.ends.get(p.before, ends[p.before]) + p.lag for p in problem.waits_for[operation.activity]]
        return max([problem.activities[operation.activity].earliest, *before])

    def _commit(self, layout: Layout, last: Placement) -> float:
        """Returns when the piece starts."""
        steps = [last]
        while steps[-1].before:
            steps.append(steps[-1].before)
        added: Counter[QueueId] = Counter()
        for _, operation, mode, route, _, uses in reversed(steps):
            layout.modes[operation.activity] = mode
            if operation.move is not None and route is not None:
                layout.routes[operation.move] = route
            for (resource, place, opener, _), closer in uses:
                if resource in layout.queues:
                    layout.queues[resource].insert(place + added[resource], (opener, closer))
                    added[resource] += 1
        for step in steps:
            layout.shapes[step.operation.node] = self.stretch.shape(self.stretch.events[step.operation.node], layout)
            layout.absent.discard(step.operation.node)
        return steps[-1].start
