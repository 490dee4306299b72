"""How early each event can be in an empty laboratory that has its downtime, if every hard maximum is kept.

Maxima tie events into blocks: when downtime puts one event off, the earlier ones of its block must follow.
"""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

from ofplang.schedule.analysis.paths import heads, start_lags
from ofplang.schedule.analysis.timeline import Needs, Timelines, always_there
from ofplang.schedule.graphs import strongly_connected
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Choice, EventId, Network, ResourceId

_MOST_SWEEPS = 20
"""For each block, besides one for each span that lies before the downtime repeats, as working hours do for a year.

To stop sooner leaves the times too early, and so still true.
"""


class Conflict(NamedTuple):
    """A block that fits nowhere."""

    max_lags: list[int]
    """The places, in the Network's list, of those that put it off."""
    resources: list[ResourceId]
    """Those that it may use, and whose downtime repeats."""


class _Link(NamedTuple):
    """An event starts at least `gap` after the one that links to it."""

    event: EventId
    gap: int
    max_lag: int | None = None


class EarliestStarts:
    """No solution starts an event before its place in `times`. If there is a `conflict`, there is no solution."""

    def __init__(self, network: Network) -> None:
        self.network, self.times = network, heads(network)
        self.conflict: Conflict | None = None
        self._links = _links(network)
        self._binding: set[int] = set()
        self._timelines = Timelines(network.resources, always_there(network.resources))
        self._calendars = cache(self._find_calendars)
        for block in strongly_connected([[link.event for link in links] for links in self._links]):
            if len(block) == 1:
                self._place(block[0])
            elif conflict := self._place_block(block):
                self.conflict = conflict
                break

    def _place_block(self, block: list[EventId]) -> Conflict | None:
        """A block that fits somewhere also fits a period earlier, so it need never be put off by a whole period."""
        times, events, resources = self.times, self.network.events, self.network.resources
        choices = {events[event].choice for event in block}
        used = {use.resource for choice in choices for option in choice.options for use in option.uses}
        period = math.lcm(*(repeat.every for resource in used for repeat in resources[resource].repeats))
        last_busy = max((end for resource in used for _, end in resources[resource].busy if end < FOREVER), default=0)
        too_late = {event: max(times[event], last_busy) + period for event in block}
        block.sort(key=times.__getitem__)
        self._binding.clear()
        written_out = sum(len(resources[resource].busy) for resource in used if resources[resource].repeats)
        for _ in range(_MOST_SWEEPS + written_out):
            before = [times[event] for event in block]
            for event in *block, *reversed(block):
                self._place(event)
            if before == [times[event] for event in block]:
                break
            if all(times[event] >= too_late[event] for event in block):
                return Conflict(sorted(self._binding), [r for r in sorted(used) if resources[r].repeats])
        return None

    def _place(self, event: EventId) -> None:
        """Put it off until some option is clear of downtime, and put off what must follow."""
        times = self.times
        if calendars := self._calendars(self.network.events[event].choice):
            fits = [needs.fit(times[event]) for needs in calendars]
            if max(fits) < FOREVER:  # A timeline that gives up proves nothing.
                times[event] = min(fits)
        for later, gap, max_lag in self._links[event]:
            if times[later] < times[event] + gap:
                times[later] = times[event] + gap
                if max_lag is not None:
                    self._binding.add(max_lag)

    def _find_calendars(self, choice: Choice) -> list[Needs]:
        """Empty if some option is never held up."""
        calendars = [self._timelines[option] for option in {way.uses: way for way in choice.options}.values()]
        return calendars if all(needs.lines for needs in calendars) else []


def _links(network: Network) -> list[list[_Link]]:
    """Those of the maxima lead backwards."""
    events = network.events
    links: list[list[_Link]] = [[] for _ in events]
    for before, after, gap in start_lags(network):
        links[before].append(_Link(after, gap))
    for place, lag in enumerate(network.max_lags):
        if lag.since is not None and lag.when is None and not lag.soft:
            (before, from_end), (after, to_end) = divmod(lag.since, 2), divmod(lag.until, 2)
            gap = to_end * events[after].choice.shortest - lag.length - from_end * events[before].choice.longest
            links[after].append(_Link(before, gap, place))
    return links
