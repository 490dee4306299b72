"""The plan being replaced: the document's pending entries, read as a schedule of the new Problem."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents import Document, Entry
from ofplang.schedule.lowering.future.activities import JourneyMoves, PendingWork, Remainder
from ofplang.schedule.lowering.future.capabilities import Modes
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.log import pending_entries
from ofplang.schedule.model import STAY_PUT, UNPLANNED, Kind, Problem, Refill, Schedule, SpotId
from ofplang.schedule.workflow import NodePath


class Changes(NamedTuple):
    """How a schedule differs from the plan that it replaces, in steps still to do."""

    steps: int
    new: int
    other_mode: int
    moved: int
    """In the same mode, at another time."""


class OldPlan:
    """A document's pending entries, by what they are for."""

    def __init__(self, document: Document) -> None:
        self.steps: dict[tuple[str | None, NodePath], Entry] = {}
        self.legs: dict[tuple[Any, ...], list[Entry]] = {}
        self.refills: list[Entry] = []
        for _, entry in pending_entries(document):
            if entry["kind"] == "processing":
                self.steps[entry.get("job"), tuple(entry["node"])] = entry
            elif entry["kind"] == "transport":
                source = entry["arc"]["from"]
                key = entry.get("job"), tuple(source["node"]), source["port"], tuple(source.get("index", ()))
                self.legs.setdefault(key, []).append(entry)
            else:
                self.refills.append(entry)

    def __bool__(self) -> bool:
        return bool(self.steps or self.legs or self.refills)

    def as_schedule(self, remainders: Sequence[Remainder], problem: Problem, lab: Lab) -> Schedule:
        """Whatever waits for an unplanned activity is unplanned too."""
        draft = _Draft(self, problem, lab)
        for rest in remainders:
            for task in rest.tasks:
                draft.restore(rest, task)
        return Schedule(
            modes=tuple(draft.modes),
            starts=tuple(draft.starts),
            routes=tuple(draft.routes),
            departures=tuple(draft.departures),
            refills=self._refills(problem, lab),
        )

    def changes(self, remainders: Sequence[Remainder], schedule: Schedule) -> Changes:
        steps = new = other_mode = moved = 0
        for rest in remainders:
            for activity, step, capability, _ in rest.tasks:
                if capability is None:
                    continue
                steps += 1
                old = self.steps.get((rest.run.id, rest.run.work.steps[step].path))
                if old is None:
                    new += 1
                elif old["mode"] != capability.offers[schedule.modes[activity]].id:
                    other_mode += 1
                elif old["start"] != schedule.starts[activity]:
                    moved += 1
        return Changes(steps, new, other_mode, moved)

    def _refills(self, problem: Problem, lab: Lab) -> tuple[Refill, ...]:
        names = lab.machine_names
        options = {(names[option.device], names[option.replenisher]): option for option in problem.refill_options}
        return tuple(
            Refill(option.device, option.replenisher, entry["start"], entry["start"] + option.duration)
            for entry in self.refills
            if (option := options.get((entry["device"], entry["replenisher"])))
        )


class _Draft:
    def __init__(self, old: OldPlan, problem: Problem, lab: Lab) -> None:
        self.old, self.problem, self.lab = old, problem, lab
        self.modes = [0 if activity.kind is Kind.ARRIVAL else UNPLANNED for activity in problem.activities]
        self.starts = [activity.earliest for activity in problem.activities]
        self.routes = [STAY_PUT] * len(problem.moves)
        self.departures = [problem.now] * len(problem.moves)
        self._by_spot: dict[int, dict[SpotId | None, list[int]]] = {}

    def restore(self, rest: Remainder, task: PendingWork) -> None:
        run = rest.run
        ways = [
            (rest.journeys[arc], self.old.legs.get((run.id, *run.work.arcs[arc].source[1:]), [])) for arc in task.arcs
        ]
        if task.capability:
            entry = self.old.steps.get((run.id, run.work.steps[task.step].path))
            if entry is None or any(self.modes[p.before] == UNPLANNED for p in self.problem.waits_for[task.activity]):
                return
            attendant = entry.get("x-attendant", {}).get("id")
            self.modes[task.activity] = task.capability.mode_ids.get((entry["mode"], attendant), UNPLANNED)
            self.starts[task.activity] = entry["start"]
            if self.modes[task.activity] == UNPLANNED:
                return
        if not all(self._follow(journey, legs) for journey, legs in ways):
            for journey, _ in ways:
                for move in journey.moves if journey.to_gate is None else (journey.to_gate, *journey.moves):
                    self.modes[self.problem.moves[move].target] = UNPLANNED

    def _follow(self, journey: JourneyMoves, legs: list[Entry]) -> bool:
        """Send an Object along its old legs, and say whether they can all still be travelled."""
        moves = journey.moves
        if journey.to_gate is not None:
            self._wait_at_gate(journey.to_gate)
        if len(legs) > len(moves) or self.modes[self.problem.moves[journey.first].source] == UNPLANNED:
            return False
        if len(legs) > 1:
            legs = sorted(legs, key=lambda leg: leg.get("seq", 0))
        return self._along(journey, legs, parks=False) or (len(legs) == 2 and self._along(journey, legs, parks=True))

    def _wait_at_gate(self, index: int) -> None:
        activities, move = self.problem.activities, self.problem.moves[index]
        awaited = [move.source, *(precedence.before for precedence in self.problem.waits_for[move.target])]
        if all(self.modes[one] != UNPLANNED for one in awaited):
            self._travel(index, None, None, is_last=True, parks=False)
            ends = (self.starts[one] + activities[one].modes[self.modes[one]].duration for one in awaited)
            self.starts[move.target] = max(ends)

    def _along(self, journey: JourneyMoves, legs: list[Entry], *, parks: bool) -> bool:
        relays = journey.chain.relays
        for count, index in enumerate(journey.moves):
            leg = legs[count] if count < len(legs) else None
            arrived = relays[count].arrived if count < len(relays) else None
            if not self._travel(index, leg, arrived, is_last=count + 1 >= len(legs), parks=parks and count == 0):
                return False
        return True

    def _travel(
        self, index: int, leg: Entry | None, arrived: frozenset[int] | None, *, is_last: bool, parks: bool
    ) -> bool:
        """With no old leg the Object stays put. `arrived` has those modes of the relay, if the move leads to one."""
        problem, move = self.problem, self.problem.moves[index]
        source_mode = self.modes[move.source]
        giver = problem.activities[move.source].modes[source_mode]
        origin = giver.outputs[move.source_port]
        if leg["from_spot"] != self.lab.spot_names[origin] if leg else not move.folds:
            return False
        destination = self.lab.spot_ids.get(leg["to_spot"]) if leg else origin
        transporter = leg.get("transporter") if leg and origin != destination else None
        target = problem.activities[move.target]
        modes = [self.modes[move.target]] if target.kind is Kind.STEP else self._modes_on(target.modes, destination)
        for mode in modes:
            if target.modes[mode].inputs[move.target_port] != destination or target.modes[mode].parks != parks:
                continue
            if arrived is not None and (mode in arrived) != is_last:
                continue
            for route in problem.routes_for(move, source_mode, mode):
                if self.lab.transporter_of(route) == transporter:
                    self.routes[index] = route
                    self.departures[index] = leg["start"] if leg else self.starts[move.source] + giver.duration
                    if target.kind is not Kind.STEP:
                        self.modes[move.target] = mode
                        self.starts[move.target] = self.departures[index] + route.duration
                    return True
        return False

    def _modes_on(self, modes: Modes, spot: SpotId | None) -> Sequence[int]:
        """Of a relay or a delivery, which may have a mode for each of thousands of bays."""
        if id(modes) not in self._by_spot:
            found = self._by_spot[id(modes)] = {}
            for index, mode in enumerate(modes):
                found.setdefault(mode.inputs[0], []).append(index)
        return self._by_spot[id(modes)].get(spot, ())
