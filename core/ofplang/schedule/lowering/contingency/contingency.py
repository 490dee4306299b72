"""Following a schedule from one event to the next, to see whether every outcome would still leave a plan."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.analysis.equivalence import is_resting
from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.lowering.contingency.prospects import Prospects
from ofplang.schedule.lowering.contingency.safety import Crowd, Position
from ofplang.schedule.lowering.contingency.stops import ObjectName, Stop
from ofplang.schedule.lowering.future.activities import Remainder
from ofplang.schedule.model import FOREVER, Kind, MoveId, Problem, Schedule
from ofplang.schedule.network import EventId
from ofplang.schedule.workflow.regions import any_assumed

Changes = list[tuple[ObjectName, Position | None]]


class Contingency:
    def __init__(self, problem: Problem, remainders: Sequence[Remainder], prospects: Prospects) -> None:
        self.problem, self._places = problem, prospects.places
        self._names: dict[MoveId, ObjectName] = {}
        self._before: dict[MoveId, tuple[Stop, ...]] = {}
        self._after: dict[MoveId, tuple[Stop, ...]] = {}
        """By move, what lies ahead of its Object once it has been made."""
        self.assumed: set[EventId] = set()
        """The work that waits for an open decision. Once all of it has begun, nothing can go otherwise."""
        for rest in remainders:
            self._add_job(rest, prospects)

    def crowd(self) -> Crowd:
        """With no Objects yet. What is taken for good by now is left to a person, so it leaves a place open."""
        room = self._places.capacities.copy()
        for place, spot in zip(self._places.of_spot, self.problem.spots, strict=True):
            room[place] -= room[place] > 1 and any(end == FOREVER for _, end in spot.busy)
        return Crowd(self._places, room)

    def changes(self, event: EventId, modes: Sequence[int]) -> Changes:
        """What becomes of the Objects when an event starts."""
        problem, of_spot = self.problem, self._places.of_spot
        if (index := event - len(problem.activities)) >= 0:
            move = problem.moves[index]
            target, ahead = problem.activities[move.target], self._after[index]
            mode = target.modes[modes[move.target]]
            if target.kind is Kind.STEP and mode.inputs == mode.outputs and not ahead[0].awaits:
                ahead = ahead[0].onward  # It can no longer go by another mode.
            return [(self._names[index], Position(of_spot[mode.inputs[move.target_port]], ahead))]
        activity = problem.activities[event]
        if activity.kind in (Kind.RELAY, Kind.DELIVERY):
            return []
        leaving = zip(problem.moves_out[event], activity.modes[modes[event]].outputs, strict=True)
        changes: Changes = [(self._names[move], None) for move in problem.moves_in[event]]
        return changes + [(self._names[move], Position(of_spot[spot], self._before[move])) for move, spot in leaving]

    def is_safe(self, schedule: Schedule) -> bool:
        """Whether it never leads from a safe state to one that is not. History may have left an unsafe one."""
        crowd, left, was_safe = self.crowd(), len(self.assumed), None
        for event in in_sequence(self.problem, schedule):
            if not left:
                break
            if was_safe is None and not self.is_present(event):
                was_safe = crowd.is_safe()
            changes = self.changes(event, schedule.modes)
            for name, position in changes:
                crowd.put(name, position)
            left -= event in self.assumed
            if changes and was_safe is not None and left:
                is_safe = crowd.is_safe()
                if was_safe and not is_safe:
                    return False
                was_safe = is_safe
        return True

    def is_present(self, event: EventId) -> bool:
        """Whether it stands for an Object that is on its spot already."""
        problem = self.problem
        return event < len(problem.activities) and is_resting(problem, problem.activities[event])

    def _add_job(self, rest: Remainder, prospects: Prospects) -> None:
        run, first_move = rest.run, len(self.problem.activities)
        for index, journey in rest.journeys.items():
            arc, is_blocked = run.work.arcs[index], run.target_of(index) in run.blocked
            before = () if is_blocked else prospects.ahead_of(run, index)
            target = () if is_blocked else (prospects.stops[run].at[arc.target[1:]],)
            moves = [*([] if journey.to_gate is None else [journey.to_gate]), *journey.moves]
            self._names |= dict.fromkeys(moves, (run, arc.object))
            self._before[moves[0]] = before
            self._after |= dict.fromkeys(moves, before) | dict.fromkeys(journey.moves, target)
            if not arc.target.node:
                self._after[journey.last] = ()
            if any_assumed(run.work.decisions_on(arc)):
                self.assumed.add(first_move + journey.first)
        of_steps = run.work.regions.of_steps if run.work.regions else {}
        for step, task in rest.steps.items() if of_steps else ():
            if not task.arcs and any_assumed(of_steps.get(run.work.steps[step].path, ())):
                self.assumed.add(task.activity)


def in_sequence(problem: Problem, schedule: Schedule) -> list[EventId]:
    """The activities and moves in the order in which a live run starts them, after the Objects that are there."""
    order, count = Order(problem, schedule), len(problem.activities)
    events = [event for event in order.in_sequence() if event < count + len(problem.moves)]
    return sorted(events, key=lambda event: event >= count or not is_resting(problem, problem.activities[event]))
