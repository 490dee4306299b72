"""By how much each soft limit is missed in every schedule, as far as that shows without a search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.shortages import least_length
from ofplang.schedule.analysis.timeline import Needs, Timelines
from ofplang.schedule.model import FOREVER, LimitKind, Problem
from ofplang.schedule.network import (
    Choice,
    EventId,
    Lag,
    Network,
    Point,
    ResourceId,
    end_of,
    event_at,
    network_of,
    start_of,
)


def unavoidable_misses(problem: Problem) -> list[int]:
    """For each of the Problem's limits."""
    network = network_of(problem)
    lags, earliest = network.max_lags[: len(problem.limits)], _EarliestTimes(network)
    misses = [0] * len(lags)
    for place, lag in enumerate(lags):
        if lag.soft and lag.since is None and (time := earliest.of(lag.until)) < FOREVER:
            misses[place] = max(0, time - lag.length)
    for place, miss in _gaps_too_short(problem, lags).items():
        misses[place] = miss
    return _in_every_mode(problem, lags, misses)


def unavoidable_widths(problem: Problem) -> list[int]:
    """For each of the Problem's spreads, how much longer than the shortest of history its longest stretch must be."""
    network = network_of(problem)
    earliest, widths = _EarliestTimes(network), []
    for spread in network.spreads:
        running = [lag for lag in spread.lags if lag.since is None] if spread.settled else []
        lengths = [time - lag.length for lag in running if (time := earliest.of(lag.until)) < FOREVER]
        widths.append(max([*spread.settled, *lengths]) - min(spread.settled) if spread.settled else 0)
    return widths


def _gaps_too_short(problem: Problem, lags: Sequence[Lag]) -> dict[int, int]:
    """Those that are shorter than the work between their steps. The copies of a gap are looked at if its last is."""
    copies: dict[str, list[int]] = defaultdict(list)
    for place, limit in enumerate(problem.limits):
        if limit.kind is LimitKind.GAP and limit.since:
            copies[limit.label].append(place)

    def miss(place: int) -> int:
        return max(0, least_length(problem, lags[place]) - lags[place].length)

    return {place: miss(place) for places in copies.values() if miss(places[-1]) for place in places}


def _in_every_mode(problem: Problem, lags: Sequence[Lag], misses: list[int]) -> list[int]:
    """A limit that applies only in some modes is bound to be missed by what the best mode would miss at that point."""
    by_mode: dict[tuple[Point, EventId], dict[int, int]] = defaultdict(dict)
    for lag, miss in zip(lags, misses, strict=True):
        if miss and lag.when:
            by_mode[lag.until, lag.when.event].update(dict.fromkeys(lag.when.options, miss))
    for place, lag in enumerate(lags):
        if misses[place] and lag.when:
            known = by_mode[lag.until, lag.when.event]
            misses[place] = min([known.get(mode, 0) for mode in viable_modes(problem)[lag.when.event]], default=0)
    return misses


class _EarliestTimes:
    """When each point could come if it had to wait only for its lags, for busy spans, and for what is there already."""

    def __init__(self, network: Network) -> None:
        self._network, self._timelines = network, Timelines(network.resources)
        self._times: dict[EventId, tuple[int, int]] = {}
        self._ways: dict[Choice, list[tuple[Needs, int]]] = {}
        self._lags_into: dict[EventId, list[Lag]] = defaultdict(list)
        for lag in network.min_lags:
            if lag.when is None:
                self._lags_into[event_at(lag.until)].append(lag)

    def of(self, point: Point) -> int:
        """Only the events that lead to it are timed."""
        stack = [event_at(point)]
        while stack:
            event = stack.pop()
            if event not in self._times:
                earlier = [event_at(lag.since) for lag in self._lags_into[event] if lag.since is not None]
                if untimed := [other for other in earlier if other not in self._times]:
                    stack += [event, *untimed]
                else:
                    self._times[event] = self._start_and_end(event)
        return self._known(point)

    def _known(self, point: Point | None) -> int:
        if point is None:
            return 0
        event, is_end = divmod(point, 2)
        return self._times[event][is_end]

    def _start_and_end(self, index: EventId) -> tuple[int, int]:
        event = self._network.events[index]
        if event.is_fixed:
            return event.earliest, event.earliest + event.choice.shortest
        least = {start_of(index): max(event.earliest, self._room_for(index)), end_of(index): 0}
        for lag in self._lags_into[index]:
            least[lag.until] = min(FOREVER, max(least[lag.until], self._known(lag.since) + lag.length))
        ready, may_end = least.values()
        if event.choice not in self._ways:
            options = dict.fromkeys(event.choice.options)
            self._ways[event.choice] = [(self._timelines[option], option.duration) for option in options]
        ways = self._ways[event.choice]
        starts = [(needs.fit(max(ready, may_end - duration)), duration) for needs, duration in ways] or [(FOREVER, 0)]
        return min(starts)[0], min([start + duration for start, duration in starts])

    def _room_for(self, index: EventId) -> int:
        """An event that opens an occupancy waits until some option of its owner has the resource free."""
        network, ready = self._network, 0
        for owner in network.events[index].related:
            related, soonest = network.events[owner].related, FOREVER
            for option in network.events[owner].choice.options:
                opened = [one.resource for one in option.occupies if related[one.opener] == index]
                soonest = min(soonest, max([self._held_until.get(resource, 0) for resource in opened], default=0))
                if soonest <= network.now:
                    break
            ready = max(ready, soonest)
        return ready

    @cached_property
    def _held_until(self) -> dict[ResourceId, int]:
        """By the busy spans and the fixed events that are under way, and that will end."""
        network, until = self._network, {}
        for index, resource in enumerate(network.resources):
            for start, end in resource.busy:
                if start <= network.now and end < FOREVER:
                    until[index] = end
        for event in network.events:
            if event.is_fixed and event.earliest <= network.now:
                for occupancy in event.choice.options[0].occupies:
                    until[occupancy.resource] = event.earliest + event.choice.shortest
        return until
