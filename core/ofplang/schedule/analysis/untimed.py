"""Where every Object is, with the clock taken away."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ofplang.schedule.analysis.crossings import crossings, viable_modes
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.model import FOREVER, UNPLANNED, ActivityId, Kind, MoveId, SpotId


class Action(NamedTuple):
    """Bring one Object to an activity or, with no move, run the activity. Its first action settles its mode."""

    activity: ActivityId
    mode: int
    move: MoveId | None


class UntimedState:
    """The state of a laboratory in which nothing takes time. Actions can be taken and taken back."""

    def __init__(self, pooled: Pooled, *, is_strict: bool) -> None:
        """If it `is_strict`, stocks run out and steps with a gap between them go in turn, so it proves nothing."""
        self.problem = problem = pooled.problem
        self.contended = pooled.contended
        self.crossings, self.viable = crossings(problem), viable_modes(problem)
        self.held = {index for index, spot in enumerate(problem.spots) if any(end == FOREVER for _, end in spot.busy)}
        self.room = pooled.spot_capacity.copy()
        for spot in self.held:
            self.room[spot] -= sum(start <= problem.now and end == FOREVER for start, end in problem.spots[spot].busy)
        refilled = {option.device for option in problem.refill_options}
        self.levels = {i: s.level for i, s in enumerate(problem.stocks) if is_strict and s.device not in refilled}
        self.steps_before = problem.steps_before if is_strict else [[p.before for p in ps] for ps in problem.waits_for]
        self.modes = [UNPLANNED] * len(problem.activities)
        self.missing = [len(moves) for moves in problem.moves_in]
        self.done = bytearray(len(problem.activities))
        self.places = array("i", bytes(4 * len(problem.moves)))
        """For each move: its source's mode plus one before it, minus its target's plus one after it, else 0."""
        self.in_the_way: dict[MoveId, SpotId] = {}
        """The moves whose Objects are on spots that others may want, each with its spot."""

    def fingerprint(self) -> int:
        return hash((bytes(self.done), self.places.tobytes(), *self.levels.values()))

    def actions(self, activity: ActivityId, modes: tuple[int, ...]) -> Iterator[Action]:
        """What can be done for an activity now, trying `modes` in order if it has none yet."""
        problem, places, room = self.problem, self.places, self.room
        suitable: Iterable[int] = modes
        if self.modes[activity] != UNPLANNED:
            suitable = (self.modes[activity],)
        elif len(modes) > 1 or self.held:
            suitable = (mode for mode in modes if self._suits(activity, mode))
        if not self.missing[activity]:
            if all(self.done[before] for before in self.steps_before[activity]):
                yield from (Action(activity, mode, None) for mode in suitable if self._can_run(activity, mode))
            return
        for mode in suitable:
            for move in problem.moves_in[activity]:
                way = self.crossings[move].get((places[move] - 1, mode))
                if way and (way.origin == way.destination or room[way.destination] > 0):
                    yield Action(activity, mode, move)

    def is_harmless(self, action: Action) -> bool:
        """Whether an action rules nothing out, so that no other need be tried instead."""
        activity, choice, move = action
        if self.modes[activity] == UNPLANNED and len(self.viable[activity]) > 1:
            return False
        if move is not None:
            origin, destination, _ = self.crossings[move][self.places[move] - 1, choice]
            return origin == destination or not self.contended[destination]
        mode = self.problem.activities[activity].modes[choice]
        return all(spot in mode.inputs or not self.contended[spot] for spot in mode.outputs)

    def take(self, action: Action) -> None:
        activity, choice, move = action
        self.modes[activity] = choice
        if move is None:
            self._run(activity, choice, 1)
        else:
            self._bring(move, choice, 1)

    def take_back(self, action: Action) -> None:
        activity, choice, move = action
        if move is None:
            self._run(activity, choice, -1)
        else:
            self._bring(move, choice, -1)
        if self.missing[activity] == len(self.problem.moves_in[activity]):
            self.modes[activity] = UNPLANNED

    def jammed(self) -> dict[MoveId, SpotId]:
        """The Objects that can never move again, because each waits for a spot that one of them is on."""
        waiting: dict[MoveId, tuple[SpotId, list[SpotId]]] = {}
        hopeful = set()
        for move, spot in self.in_the_way.items():
            if self.places[move] < 0:
                hopeful.add(spot)
            else:
                waiting[move] = spot, self.wanted(move)
        while free := [
            move
            for move, (spot, wanted) in waiting.items()
            if any(other == spot or other in hopeful or self.room[other] > 0 for other in wanted)
        ]:
            hopeful.update(waiting.pop(move)[0] for move in free)
        return {move: spot for move, (spot, _) in waiting.items()}

    def blockers(self, activity: ActivityId) -> list[ActivityId]:
        """Where the Objects go next that are on the spots to which an activity's Objects should move."""
        wanted = {spot for move in self.problem.moves_in[activity] for spot in self.wanted(move)}
        return [self.problem.moves[move].target for move, spot in self.in_the_way.items() if spot in wanted]

    def under_way(self) -> list[ActivityId]:
        """Where the Objects go next that a step has left in the way."""
        moves = map(self.problem.moves.__getitem__, self.in_the_way)
        return [move.target for move in moves if self.problem.activities[move.source].kind is not Kind.ARRIVAL]

    def spot_of(self, move: MoveId) -> SpotId:
        """Where the Object of a move is: where its source left it or, once it is made, where its target needs it."""
        source, source_port, target, target_port = self.problem.moves[move][:4]
        if self.places[move] < 0:
            return self.problem.activities[target].modes[self.modes[target]].inputs[target_port]
        return self.problem.activities[source].modes[self.modes[source]].outputs[source_port]

    def wanted(self, move: MoveId) -> list[SpotId]:
        """The spots to which a move could take its Object, if it is the Object's next."""
        target, source_mode = self.problem.moves[move].target, self.places[move] - 1
        modes = self.viable[target] if self.modes[target] == UNPLANNED else (self.modes[target],)
        return [way.destination for mode in modes if (way := self.crossings[move].get((source_mode, mode)))]

    def _suits(self, activity: ActivityId, choice: int) -> bool:
        problem = self.problem
        mode = problem.activities[activity].modes[choice]
        if problem.activities[activity].kind is Kind.DELIVERY and mode.inputs[0] in self.held:
            return False
        return all(self.levels.get(stock, amount) >= amount for stock, amount in mode.draws) and all(
            not self.places[move] or (self.places[move] - 1, choice) in self.crossings[move]
            for move in problem.moves_in[activity]
        )

    def _can_run(self, activity: ActivityId, choice: int) -> bool:
        mode = self.problem.activities[activity].modes[choice]
        for spot in mode.outputs:
            if self.room[spot] <= 0 and spot not in mode.inputs:
                return False
        return not mode.draws or all(self.levels.get(stock, amount) >= amount for stock, amount in mode.draws)

    def _bring(self, move: MoveId, choice: int, sign: int) -> None:
        source, target = self.problem.moves[move].source, self.problem.moves[move].target
        origin, destination, _ = self.crossings[move][self.modes[source], choice]
        self.room[origin] += sign
        self.room[destination] -= sign
        self.missing[target] -= sign
        if sign > 0:
            self._put(move, -choice - 1, destination)
        else:
            self._put(move, self.modes[source] + 1, origin)

    def _run(self, activity: ActivityId, choice: int, sign: int) -> None:
        problem = self.problem
        mode = problem.activities[activity].modes[choice]
        self.done[activity] = forward = sign > 0
        stays_for_good = problem.activities[activity].kind is Kind.DELIVERY
        for move, spot in zip(problem.moves_in[activity], mode.inputs, strict=True):
            self._put(move, -choice - 1 if stays_for_good or not forward else 0, None if forward else spot)
            self.room[spot] += 0 if stays_for_good else sign
        for move, spot in zip(problem.moves_out[activity], mode.outputs, strict=True):
            self._put(move, choice + 1 if forward else 0, spot if forward else None)
            self.room[spot] -= sign
        for stock, amount in mode.draws:
            if stock in self.levels:
                self.levels[stock] -= sign * amount

    def _put(self, move: MoveId, place: int, spot: SpotId | None) -> None:
        self.places[move] = place
        if spot is not None and self.contended[spot]:
            self.in_the_way[move] = spot
        else:
            self.in_the_way.pop(move, None)
