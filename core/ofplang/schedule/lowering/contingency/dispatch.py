"""Dispatching a schedule's work anew in its own order, so that a move which would not be safe waits."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.untimed import Action, UntimedState
from ofplang.schedule.lowering.contingency.contingency import Changes, Contingency, in_sequence
from ofplang.schedule.model import Kind, Mode, Refill, Route, Schedule
from ofplang.schedule.network import EventId, Lag, Use, end_of, event_at, network_of, start_of
from ofplang.schedule.network.compiler import mode_option

_ENTRIES_TRIED = 3
"""Thousands of like Objects may be waiting to be let in."""


class _Needs(NamedTuple):
    duration: int
    uses: tuple[Use, ...]
    entered: set[int]
    left: set[int]
    """The spots that it enters, and those that it frees as it ends."""


class SafeDispatch:
    """It keeps to lags, machines, spots and stocks. Downtime, setups and limits are left to the timing."""

    def __init__(self, contingency: Contingency, schedule: Schedule, most_under_way: float) -> None:
        self._contingency, self._planned = contingency, schedule
        self._problem = problem = contingency.problem
        self._first_move = len(problem.activities)
        self._state, self._crowd = UntimedState(Pooled(problem), is_strict=True), contingency.crowd()
        self._ranks = {event: rank for rank, event in enumerate(in_sequence(problem, schedule))}
        self._starts, self._routes = [*schedule.starts, *schedule.departures], list(schedule.routes)
        self._followers: dict[EventId, list[Lag]] = defaultdict(list)
        self._unmet = dict.fromkeys(self._ranks, 0)
        for lag in network_of(problem).min_lags:
            if lag.since is not None and event_at(lag.until) in self._ranks:
                self._followers[event_at(lag.since)].append(lag)
                self._unmet[event_at(lag.until)] += 1
        self._due = sorted(
            (self._starts[event], rank, event) for event, rank in self._ranks.items() if not self._unmet[event]
        )
        self._waiting: tuple[list[EventId], list[EventId]] = [], []
        """In the plan's order: the work of Objects under way, and the moves that would let others in."""
        self._machines_free: dict[int, int] = defaultdict(lambda: problem.now)
        self._spots_free: dict[int, int] = defaultdict(int)
        self._levels, self._refills = [stock.level for stock in problem.stocks], list[Refill]()
        self._assumed_left, self._is_safe = len(contingency.assumed), False
        self._allowed, self._under_way, self.most_under_way = most_under_way, 0, 0

    def run(self) -> Schedule | None:
        now = self._problem.now
        while self._due or any(self._waiting):
            if self._due:
                now, _, event = heappop(self._due)
                if not self._try(event, now, is_stuck=False):
                    self._wait(event)
            elif not self._get_unstuck(now):
                return None
        count = self._first_move
        starts, departures = tuple(self._starts[:count]), tuple(self._starts[count:])
        modes, routes, refills = tuple(self._state.modes), tuple(self._routes), tuple(self._refills)
        return Schedule(modes=modes, starts=starts, routes=routes, departures=departures, refills=refills)

    def _get_unstuck(self, now: int) -> bool:
        """With any mode, and with one more Object if it must be."""
        for event in [*self._waiting[0], *self._waiting[1]]:
            self._waiting[self._is_entry(event)].remove(event)
            if self._try(event, now, is_stuck=True):
                return True
            self._wait(event)
        return False

    def _try(self, event: EventId, now: int, *, is_stuck: bool) -> bool:
        """Returns False if it has to wait for other work."""
        if self._is_entry(event) and self._under_way >= self._allowed and not is_stuck:
            return False
        unsafe = set()
        for action in self._actions(event, is_stuck):
            self._state.take(action)
            changes = self._contingency.changes(event, self._state.modes)
            self._state.take_back(action)
            if tuple(changes) in unsafe:
                continue
            if (free := self._free_from(action, now)) > now and not is_stuck:
                heappush(self._due, (free, self._ranks[event], event))
                return True
            if self._change_safely(event, changes):
                self._start(event, action, max(now, free))
                return True
            unsafe.add(tuple(changes))
        return False

    def _actions(self, event: EventId, is_stuck: bool) -> Iterator[Action]:
        """In the planned mode or else one like it. Only when nothing else can go on is any mode tried."""
        move = event - self._first_move if event >= self._first_move else None
        activity = event if move is None else self._problem.moves[move].target
        planned, modes = self._planned.modes[activity], self._problem.activities[activity].modes
        if self._contingency.is_present(event):
            yield Action(activity, planned, None)
            return
        yield from (action for action in self._state.actions(activity, (planned,)) if action.move == move)
        like = (index for index, mode in enumerate(modes) if is_stuck or _are_alike(mode, modes[planned]))
        yield from (action for action in self._state.actions(activity, tuple(like)) if action.move == move)

    def _change_safely(self, event: EventId, changes: Changes) -> bool:
        crowd = self._crowd
        undoing = [(name, crowd.positions.get(name)) for name, _ in changes]
        for name, position in changes:
            crowd.put(name, position)
        if changes and self._assumed_left > (event in self._contingency.assumed):
            is_safe = crowd.is_safe()
            if self._is_safe and not (is_safe or self._contingency.is_present(event)):
                for name, position in undoing:
                    crowd.put(name, position)
                return False
            self._is_safe = is_safe
        self._assumed_left -= event in self._contingency.assumed
        return True

    def _route(self, move: int, target_mode: int) -> Route:
        routes = self._problem.routes_for(
            self._problem.moves[move], self._state.modes[self._problem.moves[move].source], target_mode
        )
        return next(
            (route for route in routes if route.transporter == self._planned.routes[move].transporter), routes[0]
        )

    def _needs(self, action: Action) -> _Needs:
        problem = self._problem
        if action.move is None:
            mode = problem.activities[action.activity].modes[action.mode]
            uses = mode_option(problem, mode).uses
            return _Needs(
                mode.duration, uses, set(mode.outputs) - set(mode.inputs), set(mode.inputs) - set(mode.outputs)
            )
        move, route = problem.moves[action.move], self._route(action.move, action.mode)
        origin, destination = problem.spots_of(move, self._state.modes[move.source], action.mode)
        ways = network_of(problem).events[self._first_move + action.move].choice
        place = ways.places[self._state.modes[move.source], action.mode]
        option = next(one for one in ways.options[place:] if one.label == route)
        return _Needs(route.duration, option.uses, {destination} - {origin}, {origin} - {destination})

    def _free_from(self, action: Action, now: int) -> int:
        if self._problem.activities[action.activity].kind is Kind.ARRIVAL:
            return now
        # Before the move in, or the Object would have to wait at its step.
        self._refill_for(self._problem.activities[action.activity].modes[action.mode])
        needs = self._needs(action)
        machines = (self._machines_free[resource] for resource, _ in needs.uses)
        return max([now, *machines, *map(self._spots_free.__getitem__, needs.entered)])

    def _refill_for(self, mode: Mode) -> None:
        problem, free = self._problem, self._machines_free
        for stock, amount in mode.draws:
            options = [option for option in problem.refill_options if option.device == problem.stocks[stock].device]
            if self._levels[stock] < amount <= problem.stocks[stock].capacity and options:
                device, replenisher, duration = min(options, key=lambda one: free[one.replenisher] + one.duration)
                start = max(free[device], free[replenisher])
                free[device] = free[replenisher] = start + duration
                self._refills.append(Refill(device, replenisher, start, start + duration))
                for index, other in enumerate(problem.stocks):
                    self._levels[index] = other.capacity if other.device == device else self._levels[index]

    def _start(self, event: EventId, action: Action, start: int) -> None:
        needs, activity = self._needs(action), self._problem.activities[action.activity]
        if action.move is None:
            mode = activity.modes[action.mode]
            for stock, amount in mode.draws:
                self._levels[stock] -= amount
            self._under_way += 0 if activity.untouched else len(mode.outputs) - len(mode.inputs)
        else:
            self._routes[action.move] = self._route(action.move, action.mode)
            self._under_way += self._is_entry(event)
        self.most_under_way = max(self.most_under_way, self._under_way)
        self._state.take(action)
        self._starts[event] = start
        self._machines_free |= {resource: start + length for resource, length in needs.uses}
        self._spots_free |= dict.fromkeys(needs.left, start + needs.duration)
        for lag in self._followers[event]:
            later = event_at(lag.until)
            ready = start + needs.duration * (lag.since == end_of(event)) + lag.length * (lag.until == start_of(later))
            self._starts[later] = max(self._starts[later], ready, start)
            self._unmet[later] -= 1
            if not self._unmet[later]:
                heappush(self._due, (self._starts[later], self._ranks[later], later))
        self._try_again(start + 1)  # A schedule does not tell the order of two moves that start together.

    def _wait(self, event: EventId) -> None:
        insort(self._waiting[self._is_entry(event)], event, key=self._ranks.__getitem__)

    def _try_again(self, time: int) -> None:
        under_way, entering = self._waiting
        for event in (*under_way, *entering[:_ENTRIES_TRIED]):
            heappush(self._due, (time, self._ranks[event], event))
        del under_way[:], entering[:_ENTRIES_TRIED]

    def _is_entry(self, event: EventId) -> bool:
        problem = self._problem
        return (
            event >= self._first_move and problem.activities[problem.moves[event - self._first_move].source].untouched
        )


def _are_alike(mode: Mode, other: Mode) -> bool:
    return mode.duration == other.duration and mode.parks == other.parks
