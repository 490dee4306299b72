"""Putting one activity, with the moves that bring its Objects, into the earliest gap."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ofp_greedy.booking.setup_timelines import SetupTimeline
from ofp_greedy.booking.timetable import OpenStay, Timetable
from ofplang.schedule.analysis.crossings import Crossing, crossings
from ofplang.schedule.analysis.timeline import Needs, Timeline
from ofplang.schedule.model import FOREVER, STAY_PUT, ActivityId, Edge, Kind, MoveId, Problem, Route
from ofplang.schedule.network import EventId


class Visit(NamedTuple):
    """Bring some of an activity's Objects, and perhaps run it."""

    activity: ActivityId
    modes: Sequence[int]
    """The modes to choose from; none if an earlier visit has chosen."""
    moves: Sequence[MoveId]
    runs: bool

    def events(self, problem: Problem) -> list[EventId]:
        events = [len(problem.activities) + move for move in self.moves]
        if self.runs:
            events.append(self.activity)
        return events


class Overstay(Exception):
    """An Object cannot leave its spot before the spot is needed: it would have to stay `until` then."""

    def __init__(self, stay: OpenStay, until: int) -> None:
        self.stay, self.until = stay, until


class DeadEnd(Exception):
    """There is no gap, however late."""


class Placer:
    def __init__(self, timetable: Timetable, stays_last_until: int = 0, *, parks_early: bool = False) -> None:
        self.parks_early = parks_early
        self.table, self.stays_last_until = timetable, stays_last_until
        self.problem = problem = timetable.problem
        self.crossings, self.events = crossings(problem), timetable.network.events
        self.first_move = len(problem.activities)
        self.not_before: dict[EventId, int] = defaultdict(int)
        self.last_until: dict[EventId, int] = {}
        """How long the stay that an event opens must be able to last."""

    def place(self, visit: Visit, since: int = 0) -> None:
        """After an exception, the timetable must go back to an earlier mark."""
        activity, modes, moves, runs = visit
        ready = self.ready(activity) if runs else 0
        if len(modes) > 1:
            self.table.modes[activity] = self._best_mode(visit, since, ready)
        elif modes:
            self.table.modes[activity] = modes[0]
        choice = self.table.modes[activity]
        for move in moves:
            self._bring(move, choice, since, ready)
        if runs:
            self._run(activity, choice, max(since, ready))

    def ready(self, activity: ActivityId) -> int:
        """When all that an activity waits for, but its moves in, is over."""
        problem, ends = self.problem, self.table.ends
        ready = problem.activities[activity].earliest
        for move in problem.moves_in[activity]:
            if (end := ends[problem.moves[move].source]) > ready:
                ready = end
        for before, _, lag in problem.waits_for[activity]:
            ready = max(ready, ends[before] + lag)
        if activity in problem.gaps_into:
            ready = max(ready, self._after_gaps(activity, self.events[activity].choice.longest))
        return ready

    def outlook(self, visit: Visit, choice: int, since: int, ready: int) -> tuple[bool, int, int]:
        """Whether an Object would overstay, and about when a visit would end and begin. Nothing is booked."""
        table = self.table
        option = self.events[visit.activity].choice.options[choice]
        late, begin, start = False, FOREVER, max(since, ready)
        for move in visit.moves:
            departure, route, _ = self._departure(move, choice, since, ready)
            late |= departure + route.duration > table.deadline(table.waiting[move])
            begin, start = min(begin, departure), max(start, departure + route.duration)
        start = self._gap_for_step(visit.activity, choice, start)
        for stocks, amounts in table.draws_by_device(option) if option.draws else ():
            if not stocks.covers(start, amounts):
                start += stocks.choice.shortest or FOREVER
        return late or start >= FOREVER, start + option.duration, min(begin, start)

    def _best_mode(self, visit: Visit, since: int, ready: int) -> int:
        """The one that ends soonest. An Object parks if it could not otherwise leave its spot in time.

        If it `parks_early`, it also does so wherever it can be parked before it could have left otherwise.
        """

        def best_of(modes: list[int]) -> tuple[tuple[bool, int, int], int]:
            return min([(self.outlook(visit, mode, since, ready), mode) for mode in modes])

        all_modes = self.problem.activities[visit.activity].modes
        straight = [mode for mode in visit.modes if not all_modes[mode].parks]
        (is_late, _, leaves), mode = best_of(straight or list(visit.modes))
        if (is_late or self.parks_early) and 0 < len(straight) < len(visit.modes):
            (is_also_late, is_parked, _), parking = best_of([mode for mode in visit.modes if all_modes[mode].parks])
            if leaves >= FOREVER or (not is_also_late and (is_late or is_parked <= leaves)):
                return parking
        return mode

    def _after_gaps(self, activity: ActivityId, duration: int) -> int:
        """The earliest start that its minimum gaps allow, if it takes so long."""
        table, start = self.table, 0
        for since, until, least in self.problem.gaps_into[activity]:
            if since:
                least += (table.ends if since.edge is Edge.ACTIVITY_END else table.starts)[since.of]
            start = max(start, least - duration * (until.edge is Edge.ACTIVITY_END))
        return start

    def _bring(self, move: MoveId, choice: int, since: int, ready: int) -> None:
        table, event = self.table, self.first_move + move
        start, route, needs = self._departure(move, choice, since, ready)
        if start >= FOREVER:
            raise DeadEnd
        end, stay = start + route.duration, table.waiting[move]
        target, port = self.problem.moves[move][2:4]
        destination = self.problem.activities[target].modes[choice].inputs[port]
        if destination != stay.spot:
            # A move of no length counts as the instant's last, so its spot cannot be one that is entered then.
            if end == start and table.deadline(stay) <= end:
                raise Overstay(stay, end + 1)
            if not table.close(stay, end):
                raise Overstay(stay, end)
            stay = table.open(destination, start, event)
        table.take(needs, start)
        table.brought[move], table.routes[move], table.starts[event], table.ends[event] = stay, route, start, end

    def _departure(self, move: MoveId, choice: int, since: int, ready: int) -> tuple[int, Route, Needs]:
        """Just in time for `ready` if the Object can wait that long where it is, or else as soon as it can leave."""
        table = self.table
        source = self.problem.moves[move].source
        way = self.crossings[move].get((table.modes[source], choice))
        if way is None:
            return FOREVER, STAY_PUT, Needs([], [])
        earliest = max(table.ends[source], since, self.not_before.get(self.first_move + move, 0))
        in_time = ready - way.routes[0].duration
        if table.has_setups:
            in_time = max(in_time, self._set_up_by(self.problem.moves[move].target, choice, earliest))
        if earliest < in_time < FOREVER:
            found = self._first_gap(move, way, choice, in_time)
            if found[0] + found[1].duration < table.deadline(table.waiting[move]):
                return found
        return self._first_gap(move, way, choice, earliest)

    def _set_up_by(self, activity: ActivityId, choice: int, earliest: int) -> int:
        """A move that came any sooner would be in the way of a changeover, which would then have to start afresh."""
        lines = self.table.timelines[self.events[activity].choice.options[choice]].lines
        return max([line.fit(earliest, length) for line, length in lines if isinstance(line, SetupTimeline)], default=0)

    def _first_gap(self, move: MoveId, way: Crossing, choice: int, earliest: int) -> tuple[int, Route, Needs]:
        table, event = self.table, self.first_move + move
        _, ways, (_, source, target), _, _ = self.events[event]
        spot = None if way.origin == way.destination else table.spot_line(way.destination)
        stay = self.events[target].choice.options[choice].duration
        until = self.last_until.get(event, self.stays_last_until)
        best = None
        for place, route in enumerate(way.routes, ways.places[table.modes[source], choice]):
            needs = table.timelines[ways.options[place]]
            start = _gap(spot, needs, earliest, route.duration + stay or 1, until)
            if best is None or start + route.duration < best[0] + best[1].duration:
                best = start, route, needs
        assert best is not None
        return best

    def _run(self, index: ActivityId, choice: int, start: int) -> None:
        problem, table = self.problem, self.table
        activity, moves_in = problem.activities[index], problem.moves_in[index]
        mode, option = activity.modes[choice], self.events[index].choice.options[choice]
        for move in moves_in:
            start = max(start, table.ends[self.first_move + move])
        start = self._gap_for_step(index, choice, start)
        while option.draws and start < FOREVER:
            # Even a refill that is over in time may have taken the room for the step's changeover.
            if (later := self._gap_for_step(index, choice, table.stocked(option, start))) == start:
                break
            start = later
        if start >= FOREVER:
            raise DeadEnd
        table.starts[index] = start
        table.ends[index] = end = start + option.duration
        if option.uses:
            table.take(table.timelines[option], start)
        if option.draws:
            table.draw(option, start)
        here = {spot: table.brought[move] for move, spot in zip(moves_in, mode.inputs, strict=True)}
        for move, spot in zip(problem.moves_out[index], mode.outputs, strict=True):
            table.waiting[move] = here.pop(spot) if spot in here else table.open(spot, start, index)
        for stay in here.values():
            if not table.close(stay, until := FOREVER if activity.kind is Kind.DELIVERY else end):
                raise Overstay(stay, until)

    def _gap_for_step(self, index: ActivityId, choice: int, start: int) -> int:
        table, mode = self.table, self.problem.activities[index].modes[choice]
        start = max(start, self.not_before.get(index, 0))
        if index in self.problem.gaps_into:
            start = max(start, self._after_gaps(index, mode.duration))
        needs = table.timelines[self.events[index].choice.options[choice]]
        if mode.outputs == mode.inputs:
            return needs.fit(start)
        spots = [table.spot_line(spot) for spot in mode.outputs if spot not in mode.inputs] or [None]
        until = self.last_until.get(index, self.stays_last_until)
        while True:
            time = start
            for spot in spots:
                time = _gap(spot, needs, time, mode.duration, until)
            if time == start or time >= FOREVER:
                return time
            start = time


def _gap(spot: Timeline | None, needs: Needs, start: int, stay: int, until: int) -> int:
    """The earliest time at which the needs are met, and the spot is free for `stay` and up to `until`."""
    while start < FOREVER:
        if spot:
            start = spot.fit(start, stay)
            if until > start and (full := spot.free_until(start)) < until:
                start = full
                continue
        time = needs.fit(start)
        if time == start:
            return start
        start = time
    return FOREVER
