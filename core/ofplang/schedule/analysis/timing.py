"""Turning an order into integer times."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise

from ofplang.schedule.analysis.equivalence import implied_devices
from ofplang.schedule.analysis.instants import turns_within_instants
from ofplang.schedule.analysis.stays import Stay, stays_in
from ofplang.schedule.analysis.stocks import stocks_last
from ofplang.schedule.analysis.timeline import Needs, Timelines, always_there
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.model import FOREVER, UNPLANNED, Problem, Schedule
from ofplang.schedule.network import EventId, ResourceId, Solution, event_at, schedule_of, solution_of
from ofplang.schedule.network.compiler import spot_resource

Successors = dict[EventId, int]
"""Events that start at least so long after the start of another."""

_SWEEPS = 50
"""Maximum lags pull earlier events after later ones, and may chase each other for ever."""


def retime(problem: Problem, schedule: Schedule, not_before: Mapping[EventId, int] | None = None) -> Schedule | None:
    """The earliest times that keep a schedule's modes, routes and its order on every resource, if there are any.

    The given times need only tell the order, so they may be out of date, or a solver's fractions. A soft limit between
    two events is missed by no more than they say. A partial schedule must plan all or none of an Object's way.
    """
    order = Order(problem, schedule)
    times = order.earliest(not_before or {})
    timed = None if times is None else order.schedule_at(times)
    return timed if timed and stocks_last(problem, timed) else None


class Order:
    """A schedule's events, linked by their lags and by the order that it gives them on each resource."""

    def __init__(self, problem: Problem, schedule: Schedule) -> None:
        self.problem, self.solution = problem, solution_of(problem, schedule)
        self.network = network = self.solution.network
        self.durations = [option.duration for option in self.solution.options]
        self.not_before = [event.earliest for event in network.events]
        self.not_after = {index: event.earliest for index, event in enumerate(network.events) if event.is_fixed}
        self.ignored = implied_devices(problem)
        self.follows: list[Successors] = [{} for _ in network.events]
        """By minimum lags, and by the order of occupancies."""
        self.queues: list[Successors] = [{} for _ in network.events]
        """By the order of uses."""
        self.pulls: dict[EventId, Successors] = {}
        """By maximum lags. These lead backwards."""
        self.stays = stays_in(problem, self.solution)
        self._link_uses()
        self._link_minima()
        self.link_maxima({})
        self._link_stays()
        self.events = topological_order([[*one, *other] for one, other in zip(self.follows, self.queues, strict=True)])
        """Fewer than all if the links make a circle, as when Objects trade places."""

    def earliest(
        self, not_before: Mapping[EventId, int], not_after: Mapping[EventId, int] | None = None
    ) -> list[int] | None:
        if len(self.events) < len(self.not_before):
            return None
        times, latest = self.not_before.copy(), [FOREVER - 1] * len(self.events)
        for event, time in not_before.items():
            times[event] = max(times[event], time)
        for event, time in (*self.not_after.items(), *(not_after or {}).items()):
            latest[event] = min(latest[event], time)
        return times if self._relax(times, latest) else None

    def link_maxima(self, allowances: Mapping[int, int]) -> None:
        """A soft one may be exceeded by the allowance for its place, or else by as much as in the schedule."""
        solution, offset = self.solution, self.solution.offset
        self.pulls = defaultdict(dict)
        for place, lag in enumerate(self.network.max_lags):
            if lag.since is not None and solution.applies(lag):
                most = lag.length
                if lag.soft:
                    most += allowances[place] if place in allowances else round(solution.excess(lag))
                gap = offset(lag.until) - offset(lag.since) - most
                _link(self.pulls[event_at(lag.until)], event_at(lag.since), gap)

    def schedule_at(self, times: list[int]) -> Schedule:
        return schedule_of(self.problem, Solution(self.network, self.solution.choices, times))

    def _relax(self, times: list[int], latest: list[int]) -> bool:
        events, follows, queues, pulls = self.events, self.follows, self.queues, self.pulls
        calendars = self._calendars
        rank = {event: index for index, event in enumerate(events)} if pulls else {}
        again: list[int] = []
        reached, steps_left = 0, _SWEEPS * len(events)
        while (again or reached < len(events)) and steps_left:
            steps_left -= 1
            if again:
                index = heapq.heappop(again)
                while again and again[0] == index:
                    heapq.heappop(again)
            else:
                index, reached = reached, reached + 1
            event = events[index]
            if event in calendars:
                times[event] = calendars[event].fit(times[event])
            time = times[event]
            if time > latest[event]:
                return False
            for successors in follows[event], queues[event], pulls.get(event):
                for later, gap in successors.items() if successors else ():
                    if times[later] < time + gap:
                        times[later] = time + gap
                        if pulls and rank[later] < reached:
                            heapq.heappush(again, rank[later])
        return not again and reached == len(events)

    @cached_property
    def _calendars(self) -> dict[EventId, Needs]:
        """For each event that uses a resource which is not always there."""
        resources = self.network.resources
        never_out = always_there(resources)
        if len(never_out) == len(resources):
            return {}
        timelines = Timelines(resources, never_out | self.ignored)
        needs = (timelines[option] for option in self.solution.options)
        return {event: found for event, found in enumerate(needs) if found.lines}

    def _link_uses(self) -> None:
        uses: dict[ResourceId, list[tuple[float, EventId, int]]] = defaultdict(list)
        for event, (option, start) in enumerate(zip(self.solution.options, self.solution.starts, strict=True)):
            for resource, length in option.uses:
                if resource not in self.ignored:
                    uses[resource].append((2 * start + length, event, length))
        for queue in uses.values():
            # Uses of no length do not get in each other's way, so each follows only the last use that takes time.
            last, last_length = None, 0
            instants: list[EventId] = []
            for _, event, length in sorted(queue):
                if last is not None:
                    _link(self.queues[last], event, last_length)
                if length:
                    for instant in instants:
                        _link(self.queues[instant], event, 0)
                    last, last_length, instants = event, length, []
                else:
                    instants.append(event)

    def _link_minima(self) -> None:
        solution = self.solution
        is_whole = UNPLANNED not in solution.choices
        for lag in self.network.min_lags:
            if lag.since is not None and ((is_whole and lag.when is None) or solution.applies(lag)):
                (before, from_end), (after, to_end) = divmod(lag.since, 2), divmod(lag.until, 2)
                gap = from_end * self.durations[before] + lag.length - to_end * self.durations[after]
                _link(self.follows[before], after, gap)

    def _link_stays(self) -> None:
        events, turns = self.network.events, turns_within_instants(self.stays, self.durations)
        by_spot: dict[int, list[Stay]] = defaultdict(list)
        for stay in self.stays:
            by_spot[stay.spot].append(stay)
        for spot, found in by_spot.items():
            if len(found) > 1:
                found.sort(key=lambda stay: (*self._place_in_line(stay), turns.get(stay.opener, 0)))
            for first, second in pairwise(found):
                if first.closer is None:
                    self.not_before[second.opener] = FOREVER
                else:
                    # A fixed event comes before whatever takes no time in its instant.
                    gap = self.durations[first.closer] or int(events[second.opener].is_fixed)
                    _link(self.follows[first.closer], second.opener, gap)
            for start, end in self.network.resources[spot_resource(self.problem, spot)].busy:
                for stay in found:
                    self._keep_clear(stay, start, end)

    def _place_in_line(self, stay: Stay) -> tuple[float, bool]:
        opener = self.network.events[stay.opener]
        is_there_already = opener.is_fixed and opener.earliest <= self.network.now
        return -1 if is_there_already else stay.start + stay.end, not opener.is_fixed

    def _keep_clear(self, stay: Stay, start: int, end: int) -> None:
        if start <= self.network.now or (end < FOREVER and stay.start + stay.end > start + end):
            self.not_before[stay.opener] = max(self.not_before[stay.opener], end)
        elif stay.closer is None:
            self.not_before[stay.opener] = FOREVER
        else:
            latest = start - max(1, self.durations[stay.closer])
            self.not_after[stay.closer] = min(latest, self.not_after.get(stay.closer, latest))


def _link(successors: Successors, event: EventId, gap: int) -> None:
    if successors.setdefault(event, gap) < gap:
        successors[event] = gap
