"""Placing one operation of a piece: queueing for its machines, and pushing back whatever it gets ahead of."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ofp_greedy.local.evaluation import Delays, MakespanEvaluator
from ofp_greedy.local.layout import OUTSIDE, LongestPaths, Node, QueueId, Times
from ofp_greedy.local.partial_insertion import Held, ObjectState, PartialInsertion, Placement, Position, bit
from ofp_greedy.local.pieces import Operation
from ofp_greedy.local.stretch import Stretch
from ofplang.schedule.analysis.crossings import crossings
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import Kind, Mode, Route
from ofplang.schedule.network import Choice, Option, network_of


class Requirement(NamedTuple):
    route: Route | None
    """None for a step."""
    duration: int
    queues: tuple[QueueId, ...]


class Slot(NamedTuple):
    score: float
    """Its end, plus how far it pushes the next in any queue."""
    start: float
    ancestors: int
    places: dict[QueueId, int]
    way: Requirement


class QueuePlacer:
    def __init__(self, stretch: Stretch, paths: LongestPaths, evaluator: MakespanEvaluator) -> None:
        self.stretch, self.layout = stretch, stretch.layout
        self.paths, self.evaluator = paths, evaluator
        self.problem = problem = stretch.problem
        self.events = network_of(problem).events
        self.crossings, self.travels = crossings(problem), windows(problem).travels
        self._ways: dict[tuple[Choice, int, int], list[Requirement]] = {}

    def hold(self, resource: QueueId, place: int, opener: Node) -> Held:
        queue = self.layout.queues.get(resource, ())
        return Held(resource, place, opener, queue[place][0] if place < len(queue) else OUTSIDE)

    def place(self, operation: Operation, state: PartialInsertion, position: Position) -> PartialInsertion | None:
        """None if it would deadlock."""
        start, choice, spot, place = position
        ancestors, barred, ancestors_of = state.ancestors, state.pending, self.paths.ancestors
        opened = [] if spot is None else [self.hold(spot, place, operation.node)]
        if spot is not None:
            ancestors |= ancestors_of[self.layout.queues[spot][place - 1][1]] if place else 0
            barred |= bit(opened[0].behind)
        for before, after in operation.refills:
            if before != OUTSIDE:
                start = max(start, state.times.item(before) + self.layout.shapes[before].duration)
                ancestors |= ancestors_of[before]
            barred |= bit(after)
        best = None
        for way in self._ways_of(operation, state, choice, spot):
            slot = self._queue_up(state, way, start, ancestors, barred)
            if slot and (best is None or slot.score < best.score):
                best = slot
                if slot.score == start + way.duration:
                    break
        return best and self._book(operation, state, choice, best, opened)

    def _ways_of(
        self, operation: Operation, state: PartialInsertion, choice: int, entered: QueueId | None
    ) -> list[Requirement]:
        """It queues for a resource as if the use lasted as long as the event. `retime` then gives the true times."""
        if operation.move is None:
            mode = self.problem.activities[operation.activity].modes[choice]
            spots = [~spot for spot in mode.outputs if spot not in mode.inputs and ~spot != entered]
            return [self._requirement(self.events[operation.activity].choice.options[choice], spots)]
        ways = self.events[self.stretch.first_move + operation.move].choice
        source_mode = state.objects[operation.move].mode
        key = ways, source_mode, choice
        if key not in self._ways:
            first = ways.places[source_mode, choice]
            options = ways.options[first : first + len(self.crossings[operation.move][source_mode, choice].routes)]
            self._ways[key] = [self._requirement(option, []) for option in options]
        return self._ways[key]

    def _requirement(self, option: Option, spots: list[QueueId]) -> Requirement:
        wanted = [use.resource for use in option.uses] + spots
        return Requirement(option.label, option.duration, tuple([one for one in wanted if one in self.layout.queues]))

    def _queue_up(
        self, state: PartialInsertion, way: Requirement, start: float, ancestors: int, barred: int
    ) -> Slot | None:
        """First come, first served, as far as that does not deadlock."""
        time_of, queues, ancestors_of = state.times.item, self.layout.queues, self.paths.ancestors
        places = {}
        for resource in way.queues:
            places[resource], own_end = state.last.get(resource, (0, 0))
            start = max(start, own_end, self.stretch.free_from[resource])

        def goes_later(use: tuple[Node, Node]) -> bool:
            node = use[0]
            return (
                node != OUTSIDE
                and not ancestors >> node & 1
                and (time_of(node) >= start or ancestors_of[node] & barred != 0)
            )

        is_settled = False
        while not is_settled:
            is_settled = True
            for resource, place in places.items():
                queue = queues[resource]
                if place < len(queue) and not goes_later(queue[place]):
                    places[resource] = place = bisect_left(queue, True, place + 1, key=goes_later)
                    if (closer := queue[place - 1][1]) == OUTSIDE:
                        return None
                    start = max(start, time_of(closer) + self.layout.shapes[closer].duration)
                    ancestors |= ancestors_of[closer]
                    is_settled = False
        if ancestors & barred or start == math.inf:
            return None
        end = first = start + way.duration
        for resource, place in places.items():
            if place < len(queues[resource]):
                first = min(first, time_of(queues[resource][place][0]))
        return Slot(2 * end - first, start, ancestors, places, way)

    def _book(
        self, operation: Operation, state: PartialInsertion, choice: int, slot: Slot, opened: list[Held]
    ) -> PartialInsertion:
        mode, end = self.problem.activities[operation.activity].modes[choice], slot.start + slot.way.duration
        objects, ends, done = state.objects.copy(), state.ends, end
        closed: list[Held] = []
        delays: list[tuple[Node, float]] = []
        if operation.move is not None:
            closed += [objects[operation.move].held] if opened else []
            objects[operation.move] = ObjectState(
                opened[0] if opened else objects[operation.move].held, end, choice, True
            )
            done += mode.duration if self.stretch.is_prompt[operation.activity] else 0
            delays += [(held.behind, end + mode.duration) for held in opened]
        for resource, place in slot.places.items():
            held = self.hold(resource, place, operation.node)
            opened.append(held)
            closed += [held] if resource >= 0 else []
        if operation.move is None or self.stretch.is_prompt[operation.activity]:
            after = ObjectState(Held(0, 0, operation.node, OUTSIDE), done, choice, has_moved=False)
            closed += self._run(operation, mode, after, opened, objects, delays)
            ends = {**ends, operation.activity: done} if operation.activity in self.stretch.followers else ends
        last = state.last | {held.resource: (held.place, math.inf) for held in opened}
        last |= {held.resource: (held.place, end) for held in closed}
        uses = [(held, operation.node) for held in closed] + [
            (held, OUTSIDE) for held in opened if held.resource in operation.last_on
        ]
        pending = 0
        for object_state in objects.values():
            pending |= bit(object_state.held.behind)
        times = self._pushed(state.times, delays + [(held.behind, end) for held in closed])
        others = state.others if times is state.times else self.evaluator.worth(times)
        step = Placement(state.step, operation, choice, slot.way.route, slot.start, uses)
        return PartialInsertion(
            times, others, max(state.own_end, done + operation.rest), slot.ancestors, pending, last, objects, ends, step
        )

    def _run(
        self,
        operation: Operation,
        mode: Mode,
        after: ObjectState,
        opened: list[Held],
        objects: dict[int, ObjectState],
        delays: list[tuple[Node, float]],
    ) -> list[Held]:
        """Turn an activity's inputs into its outputs. Returns the spots that it leaves empty."""
        problem = self.problem
        here = {held.resource: held for held in opened if held.resource < 0}
        for move in problem.moves_in[operation.activity]:
            held = objects.pop(move).held
            here[held.resource] = held
        for move, spot in zip(problem.moves_out[operation.activity], mode.outputs, strict=True):
            held = here.pop(~spot) if ~spot in here else after.held._replace(resource=~spot)
            objects[move] = ObjectState(held, *after[1:])
            delays.append((held.behind, after.since + self.travels[move]))
        return [] if problem.activities[operation.activity].kind is Kind.DELIVERY else list(here.values())

    def _pushed(self, times: Times, delays: Delays) -> Times:
        for node, time in delays:
            if node != OUTSIDE and time > times.item(node):
                times = np.maximum(times, self.paths.rows[node] + time)
        return times
