"""Turning an order into integer times."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

from ofplang.schedule.analysis.equivalence import implied_devices
from ofplang.schedule.analysis.instants import turns_within_instants
from ofplang.schedule.analysis.setups import Setup, batches_in, setups_in
from ofplang.schedule.analysis.stays import Stay, stays_in
from ofplang.schedule.analysis.stocks import stocks_last
from ofplang.schedule.analysis.timeline import Needs, Timeline, Timelines, always_there, calendar_of
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.model import FOREVER, UNPLANNED, Problem, Schedule
from ofplang.schedule.network import EventId, Lag, ResourceId, Solution, event_at, schedule_of, solution_of
from ofplang.schedule.network.compiler import spot_resource

Successors = dict[EventId, int]
"""Events that start at least so long after the start of another."""

_SWEEPS = 50
"""Maximum lags pull earlier events after later ones, and may chase each other for ever."""
_SPREAD_ROUNDS = 20
"""So may the latest and the earliest event of a spread."""


def retime(problem: Problem, schedule: Schedule, not_before: Mapping[EventId, int] | None = None) -> Schedule | None:
    """The earliest times that keep a schedule's modes, routes and its order on every resource, if there are any.

    The given times need only tell the order, so they may be out of date, or a solver's fractions. A soft limit between
    two events is missed by no more than they say. A partial schedule must plan all or none of an Object's way.
    """
    order = Order(problem, schedule)
    times = order.earliest(not_before or {})
    timed = None if times is None else order.schedule_at(times)
    return timed if timed and stocks_last(problem, timed) else None


class _Lead(NamedTuple):
    """An attached setup and its use, which must be clear of downtime together."""

    calendar: Needs
    length: int

    def fit(self, start: int, _: int) -> int:
        return max(start, min(FOREVER, self.calendar.fit(start - self.length) + self.length))

    def free_until(self, start: int) -> int:
        return self.calendar.clear_until(start - self.length) + self.length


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
        """By minimum lags, by the order of occupancies, and by setups and the order that calls for them."""
        self.queues: list[Successors] = [{} for _ in network.events]
        """By the order of uses."""
        self.pulls: dict[EventId, Successors] = {}
        """The links that may lead backwards: by maximum lags, spreads and batches, and by minima that end at an end."""
        self.stays, self.setups = stays_in(problem, self.solution), setups_in(self.solution)
        self.batches = batches_in(self.solution)
        self._lasting_pulls: list[tuple[EventId, EventId, int]] = []
        self._widths: list[int] = []
        self._setups_after: dict[EventId, list[tuple[int, Needs, Setup]]] = defaultdict(list)
        self._link_uses()
        self._link_minima()
        self._link_stays()
        self._link_setups()
        self._link_batches()
        self.maxima = {
            place: self.between_starts(lag)
            for place, lag in enumerate(network.max_lags)
            if lag.since is not None and self.solution.applies(lag)
        }
        """Those from one event to another that apply, by their places in the Network."""
        self.link_maxima({})
        self.events = self._sorted_events()
        """Fewer than all if the links make a circle, as when Objects trade places."""

    def in_sequence(self) -> list[EventId]:
        """By their starts. Within an instant, whatever takes no time comes first, in an order that the links allow."""
        return sorted(self.events, key=lambda event: (self.solution.starts[event], self.durations[event] > 0))

    def requeued(self, times: list[int]) -> Order:
        """The Order of other times, which keep all that `follows` says. That is quicker than making it anew."""
        other = copy(self)
        other.solution = Solution(self.network, self.solution.choices, times)
        other.queues = [{} for _ in times]
        other._link_uses()
        other.link_maxima({})
        other.events = other._sorted_events()
        return other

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
        self._keep_up(times, self.solution)
        for _ in range(_SPREAD_ROUNDS):
            if not self._relax(times, latest):
                return None
            if not self._keep_up(times, Solution(self.network, self.solution.choices, times)):
                return times
        return None

    def link_maxima(self, allowances: Mapping[int, int], *, keeps_spreads: bool = False) -> None:
        """A soft one may be exceeded by the allowance for its place, or else by as much as in the schedule.

        So may a soft spread, unless it `keeps_spreads`. Its longest lag does not grow, and the others keep near that.
        """
        solution = self.solution
        self.pulls = defaultdict(dict)
        for before, after, gap in self._lasting_pulls:
            _link(self.pulls[before], after, gap)
        for place, (first, last, most) in self.maxima.items():
            if (lag := self.network.max_lags[place]).soft:
                most += allowances[place] if place in allowances else round(solution.excess(lag))
            _link(self.pulls[last], first, -most)
        spreads = zip(self.network.spreads, solution.spread_excesses, strict=True)
        self._widths = [one.most + (round(excess) if one.soft and not keeps_spreads else 0) for one, excess in spreads]
        for spread, width in zip(self.network.spreads, self._widths, strict=True):
            longest = round(max(solution.values_of(spread), default=0))
            for lag in filter(solution.applies, spread.lags):
                if lag.since is not None:
                    first, last, length = self.between_starts(lag)
                    _link(self.pulls[first], last, length + longest - width)
                    _link(self.pulls[last], first, -length - longest)

    def between_starts(self, lag: Lag) -> tuple[EventId, EventId, int]:
        """The events of a lag, and its length as a time from the start of the one to the start of the other."""
        assert lag.since is not None
        first, from_end = divmod(lag.since, 2)
        last, to_end = divmod(lag.until, 2)
        return first, last, lag.length + from_end * self.durations[first] - to_end * self.durations[last]

    def clear_until(self, event: EventId, time: int) -> int:
        """How late an event that can start at `time` can start before it, or a setup beside it, meets downtime."""
        latest = self._calendars[event].clear_until(time) if event in self._calendars else FOREVER
        for length, calendar, _ in self._setups_after.get(event, ()):
            latest = min(latest, calendar.clear_until(calendar.fit(time + length)) - length)
        return latest

    def is_clear(self, event: EventId, time: int, times: list[int]) -> bool:
        """Whether an event and the setups beside it avoid downtime, if it starts at `time` and the rest at `times`."""
        if event in self._calendars and self._calendars[event].fit(time) > time:
            return False
        return all(time + gap <= times[later] for later, gap in self._prepared_by(event, time).items())

    def schedule_at(self, times: list[int]) -> Schedule:
        return schedule_of(self.problem, Solution(self.network, self.solution.choices, times))

    def _sorted_events(self) -> list[EventId]:
        return topological_order([[*one, *other] for one, other in zip(self.follows, self.queues, strict=True)])

    def _keep_up(self, times: list[int], timed: Solution) -> bool:
        """Put off the lags of spreads that count from time zero, to keep near the longest. Returns whether any were."""
        is_changed = False
        for spread, width in zip(self.network.spreads, self._widths, strict=True):
            shortest = round(max(timed.values_of(spread), default=0)) - width
            for lag in spread.lags:
                event, start = event_at(lag.until), lag.length + shortest - timed.offset(lag.until)
                if lag.since is None and timed.applies(lag) and times[event] < start:
                    times[event], is_changed = start, True
        return is_changed

    def _relax(self, times: list[int], latest: list[int]) -> bool:
        events, follows, queues, pulls = self.events, self.follows, self.queues, self.pulls
        calendars, setups_after = self._calendars, self._setups_after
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
            prepared = self._prepared_by(event, time) if event in setups_after else None
            for successors in follows[event], queues[event], pulls.get(event), prepared:
                for later, gap in successors.items() if successors else ():
                    if times[later] < time + gap:
                        times[later] = time + gap
                        if pulls and rank[later] < reached:
                            heapq.heappush(again, rank[later])
        return not again and reached == len(events)

    def _prepared_by(self, event: EventId, time: int) -> Successors:
        """A setup that may come at any time takes the first gap in its resource's downtime."""
        successors: Successors = {}
        for length, calendar, setup in self._setups_after.get(event, ()):
            for later in setup.precedes:
                _link(successors, later, calendar.fit(time + length) + setup.length - time)
        return successors

    @cached_property
    def _calendars(self) -> dict[EventId, Needs]:
        """For each event that uses a resource which is not always there."""
        resources = self.network.resources
        never_out = always_there(resources)
        if len(never_out) == len(resources):
            return {}
        timelines = Timelines(resources, never_out | self.ignored)
        needs = (timelines[option] for option in self.solution.options)
        calendars = {event: found for event, found in enumerate(needs) if found.lines}
        for setup in self.setups:
            resource = resources[setup.resource]
            if setup.length and setup.is_attached and setup.resource not in never_out:
                lead = _Lead(calendar_of(resource, setup.length + self.durations[setup.event]), setup.length)
                lines, repeats = calendars[setup.event].lines, calendars[setup.event].repeats
                calendars[setup.event] = Needs([*lines, (cast(Timeline, lead), 0)], repeats)
        return calendars

    def _link_uses(self) -> None:
        uses: dict[ResourceId, list[tuple[float, EventId, int]]] = defaultdict(list)
        sharers = {event for batch in self.batches for event in batch[:-1]}
        for event, (option, start) in enumerate(zip(self.solution.options, self.solution.starts, strict=True)):
            for resource, length in () if event in sharers else option.uses:
                if resource not in self.ignored:
                    uses[resource].append((2 * start + length, event, length))
        for resource, queue in uses.items():
            links = self.follows if self.network.resources[resource].setups else self.queues
            # Uses of no length do not get in each other's way, so each follows only the last use that takes time.
            last, last_length = None, 0
            instants: list[EventId] = []
            for _, event, length in sorted(queue):
                if last is not None:
                    _link(links[last], event, last_length)
                if length:
                    for instant in instants:
                        _link(links[instant], event, 0)
                    last, last_length, instants = event, length, []
                else:
                    instants.append(event)

    def _link_minima(self) -> None:
        solution = self.solution
        is_whole = UNPLANNED not in solution.choices
        for lag in self.network.min_lags:
            if not ((is_whole and lag.when is None) or solution.applies(lag)):
                continue
            after, to_end = divmod(lag.until, 2)
            gap = lag.length - to_end * self.durations[after]
            if lag.since is None:
                self.not_before[after] = max(self.not_before[after], gap)
                continue
            before, from_end = divmod(lag.since, 2)
            gap += from_end * self.durations[before]
            if gap < 0:
                self._lasting_pulls.append((before, after, gap))
            else:
                _link(self.follows[before], after, gap)

    def _link_setups(self) -> None:
        for setup in filter(lambda setup: setup.length, self.setups):
            resource, ready = self.network.resources[setup.resource], self.network.now
            if resource.busy or resource.repeats:
                calendar = calendar_of(resource, setup.length)
                ready = calendar.fit(ready)
                for event, length in () if setup.is_attached else setup.follows:
                    self._setups_after[event].append((length, calendar, setup))
            for later in setup.precedes:
                self.not_before[later] = max(self.not_before[later], ready + setup.length)
                for event, length in setup.follows:
                    _link(self.follows[event], later, length + setup.length)

    def _link_batches(self) -> None:
        """The last event of a batch stands for all: it follows the others, pulls them along, and leads on."""
        for *others, last in self.batches:
            for other in others:
                for later, gap in self.follows[other].items():
                    if later != last and later not in others:
                        _link(self.follows[last], later, gap)
                _link(self.follows[other], last, 0)
                self._lasting_pulls.append((last, other, 0))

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
