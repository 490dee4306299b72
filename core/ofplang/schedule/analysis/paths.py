"""Longest paths through a Network's minimum lags: how early and how late each event can be, with resources to spare."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import EventId, Network, Point, Solution, event_at

LONGEST_PERIOD = 10**9
"""The horizon allows for no longer a common period of the downtime that repeats."""


StartLag = tuple[EventId, EventId, int]
"""Two events, and the least time from the start of the first to the start of the second."""


class Tails(NamedTuple):
    times: list[int]
    """The least time from the start of each event until its job is complete."""
    completions: list[EventId | None]
    """That job's completion. With None, the event need not come before any, and its time is just its duration."""


class Window(NamedTuple):
    earliest_start: int
    latest_end: int


def start_lags(network: Network) -> Iterator[StartLag]:
    """What the minimum lags demand whichever options are taken, in their order."""
    events = network.events
    for since, until, gap, when, _ in network.min_lags:
        if when is None and since is not None:
            before, from_end = divmod(since, 2)
            after, to_end = divmod(until, 2)
            if from_end:
                gap += events[before].choice.shortest
            if to_end:
                gap -= events[after].choice.longest
            yield before, after, gap


def heads(network: Network) -> list[int]:
    """The earliest start of each event."""
    starts = [event.earliest for event in network.events]
    for lag in network.min_lags:
        if lag.since is None and lag.when is None:
            event, is_end = divmod(lag.until, 2)
            starts[event] = max(starts[event], lag.length - is_end * network.events[event].choice.longest)
    for before, after, gap in start_lags(network):
        if starts[before] + gap > starts[after]:
            starts[after] = starts[before] + gap
    return starts


def tails(network: Network) -> Tails:
    times = [event.choice.shortest for event in network.events]
    completions: list[EventId | None] = [None] * len(times)
    for completion in network.completions:
        completions[completion] = completion
    for before, after, gap in reversed(list(start_lags(network))):
        if completions[after] is not None and (completions[before] is None or gap + times[after] > times[before]):
            times[before], completions[before] = gap + times[after], completions[after]
    return Tails(times, completions)


def common_period(network: Network) -> int:
    """After so long the downtime that repeats is as it was. It is 0 if there is none."""
    periods = {repeat.every for resource in network.resources for repeat in resource.repeats}
    return math.lcm(*periods) if periods else 0


def network_horizon(network: Network) -> int:
    """If there is a solution, an optimal one ends by then: all events in a row, after the last fixed time.

    A whole common period in which nothing happens can be cut out of any solution, so each event waits for at most one.
    In a spread, each lag may have to be as long as all of that.
    """
    fixed = [network.now, *(event.earliest for event in network.events)]
    for resource in network.resources:
        fixed += [time for span in resource.busy for time in span if time < FOREVER]
        fixed += [repeat.end for repeat in resource.repeats]
    lengths = {
        choice: max([choice.longest, *(n for option in choice.options for _, n in option.uses if n < FOREVER)])
        for choice in {event.choice for event in network.events}
    }
    period = min(common_period(network), LONGEST_PERIOD)
    setups = sum(max(map(max, resource.setups.times)) + period for resource in network.resources if resource.setups)
    work = sum(lengths[event.choice] + period + setups for event in network.events)
    lags = sum(max(0, lag.length) for lag in network.min_lags)
    lags += sum(max(0, -lag.length) for lag in network.max_lags if lag.since is not None)
    longest = max(fixed) + work + lags + sum(max(spread.settled, default=0) for spread in network.spreads)
    return longest * (1 + sum(lag.since is not None for spread in network.spreads for lag in spread.lags))


def time_windows(network: Network, start: Solution | None = None) -> list[Window]:
    """If any solution is within the costs' caps, an optimal one lies in these windows. `start` widens the horizon."""
    events, earliest = network.events, heads(network)
    ends = [event.earliest + event.choice.longest if event.is_fixed else FOREVER for event in events]

    def keep(point: Point, latest: int) -> None:
        event, is_end = divmod(point, 2)
        ends[event] = min(ends[event], latest if is_end else latest + events[event].choice.longest)

    for point, latest in _due_times(network, earliest):
        keep(point, latest)
    soonest_over = max(time + event.choice.shortest for time, event in zip(earliest, events, strict=True))
    horizon = max([network_horizon(network), *(start.end(event) for event in range(len(events)) if start)])
    last = min(horizon, max(ends[network.makespan], soonest_over))
    ends = [min(end, last) for end in ends]
    for lag in reversed(network.min_lags):
        if lag.when is None and lag.since is not None:
            after, is_end = divmod(lag.until, 2)
            keep(lag.since, ends[after] - (0 if is_end else events[after].choice.shortest) - lag.length)
    return list(map(Window, earliest, ends))


def last_end(network: Network, start: Solution | None) -> int:
    return max(window.latest_end for window in time_windows(network, start))


def _due_times(network: Network, earliest: list[int]) -> Iterator[tuple[Point, int]]:
    """Times that points may not pass, by a hard maximum or because a cost would exceed its cap."""
    for lag in network.max_lags:
        if lag.since is None and lag.when is None and not lag.soft:
            yield lag.until, lag.length
    for cost in network.objective:
        if cost.cap is not None:
            spare = cost.cap - sum(weight * earliest[event_at(point)] for point, weight in cost.times)
            for point, weight in cost.times:
                yield point, earliest[event_at(point)] + spare // weight
            for lag in map(network.max_lags.__getitem__, cost.lags if cost.per_excess else ()):
                if lag.since is None and lag.when is None:
                    yield lag.until, lag.length + spare
