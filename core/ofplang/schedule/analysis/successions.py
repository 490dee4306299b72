"""Which uses of a resource with setups may follow which, and how soon: what an exact model needs to know of them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from math import comb
from typing import NamedTuple

from ofplang.schedule.analysis.paths import Window, start_lags
from ofplang.schedule.analysis.setups import Setup, setups_in
from ofplang.schedule.graphs import reachable
from ofplang.schedule.model import FOREVER, Setups, State
from ofplang.schedule.network import Condition, EventId, Network, ResourceId, Solution


class Visit(NamedTuple):
    """An event that may need the resource in some state. It then holds it until its own end, or for good."""

    event: EventId
    made: Condition
    needs: dict[State, Condition]
    leaves: dict[State, Condition]
    is_for_good: bool


class Successions:
    """The visits to one resource."""

    def __init__(
        self, network: Network, resource: ResourceId, setups: Setups, windows: Sequence[Window], later: Sequence[int]
    ) -> None:
        """`later` has, for each event, a bit for each other that starts no sooner."""
        self.network, self.resource, self.setups = network, resource, setups
        self._windows, self._later = windows, later
        self.state = setups.state
        """Before the first visit."""
        self.ready = network.now
        """No setup starts sooner."""
        self.visits: list[Visit] = []
        self.stateless: dict[EventId, Condition] = {}
        """The uses that need no state, but may not come between a setup and its visit."""
        self.hints: dict[EventId, Setup] = {}
        """The setup of each visit that the start makes, in order."""
        self._has_other_uses = False
        self._shortest: dict[tuple[State, State], int] = {}
        """Of the visits that need one state and leave another."""
        for event in range(len(network.events)):
            self._add(event)
        for start, end in network.resources[resource].busy:
            if start <= self.ready < end < FOREVER:
                self.ready = end
        self._times = self._direct_times()
        self.least = self._least_times()
        """The least time from leaving a state to starting in another, whichever visits lie between."""
        self._certain = [visit.event for visit in self.visits if self._is_certain(visit)]

    @property
    def takes_time(self) -> bool:
        return any(self._times.values())

    @property
    def pairs_suffice(self) -> bool:
        """Whether keeping `least` between any two visits leaves room for every setup.

        If not, a model must know which visit comes directly before each, and place the setup between them.
        """
        resource = self.network.resources[self.resource]
        last = max(self._windows[visit.event].latest_end for visit in self.visits)
        is_down = any(start < last for start, end in resource.busy if end > self.ready and end < FOREVER)
        is_down = is_down or any(repeat.start < last for repeat in resource.repeats)
        return self.least == self._times and not (is_down or self.stateless or self._has_other_uses)

    def may_precede(self, first: Visit, second: Visit) -> bool:
        if first is second or first.is_for_good or self._later[second.event] >> first.event & 1:
            return False
        return self._windows[first.event].earliest_start < self._windows[second.event].latest_end

    def successors(self, first: Visit) -> list[Visit]:
        """Those that may come directly after it."""
        beyond_another = 0
        for event in self._certain:
            if self._later[first.event] >> event & 1:
                beyond_another |= self._later[event]
        return [one for one in self.visits if self.may_precede(first, one) and not beyond_another >> one.event & 1]

    def lengths(self, visit: Visit) -> list[int]:
        """How long its setup may be, in ascending order."""
        return sorted({time for (_, needed), time in self._times.items() if needed in visit.needs})

    def _add(self, index: EventId) -> None:
        event = self.network.events[index]
        needs: dict[State, list[int]] = defaultdict(list)
        leaves: dict[State, list[int]] = defaultdict(list)
        stateless, is_for_good = [], False
        for place, option in enumerate(event.choice.options):
            length = dict(option.uses).get(self.resource)
            if length is None:
                continue
            use = next((one for one in option.states if one.resource == self.resource), None)
            if use is None:
                self._has_other_uses = True
            elif use.needs is None or use.leaves is None:
                stateless.append(place)
            else:
                needs[use.needs].append(place)
                leaves[use.leaves].append(place)
                is_for_good = length == FOREVER
                self._shortest[use.needs, use.leaves] = min(length, self._shortest.get((use.needs, use.leaves), length))
        if stateless:
            self.stateless[index] = Condition(index, frozenset(stateless))
        if needs:
            made = Condition(index, frozenset().union(*needs.values()))
            self.visits.append(Visit(index, made, _conditions(index, needs), _conditions(index, leaves), is_for_good))

    def _is_certain(self, visit: Visit) -> bool:
        options = self.network.events[visit.event].choice.options
        return len(visit.made.options) == len(options) and not any(option.batch for option in options)

    def _direct_times(self) -> dict[tuple[State, State], int]:
        needed = {state for state, _ in self._shortest}
        left = {self.state, *(state for _, state in self._shortest)}
        return {(since, until): self.setups.times[since][until] for since, until in product(left, needed)}

    def _least_times(self) -> dict[tuple[State, State], int]:
        """By the Floyd-Warshall method, with each kind of visit as a stop on the way."""
        least = dict(self._times)
        for (needed, left), length in self._shortest.items():
            for (since, until), time in least.items():
                least[since, until] = min(time, least[since, needed] + length + least[left, until])
        return least


def successions_in(network: Network, windows: Sequence[Window], start: Solution | None) -> Iterator[Successions]:
    """For each resource on which a setup may take time."""
    having = {index: resource.setups for index, resource in enumerate(network.resources) if resource.setups}
    if not having:
        return
    onward: list[list[EventId]] = [[] for _ in network.events]
    for before, after, gap in start_lags(network):
        if gap >= 0:
            onward[before].append(after)
    later, made = reachable(onward), setups_in(start) if start else []
    for resource, setups in having.items():
        found = Successions(network, resource, setups, windows, later)
        visiting = {visit.event for visit in found.visits}
        found.hints = {one.event: one for one in made if one.resource == resource and one.event in visiting}
        if found.takes_time:
            yield found


def count_pairs(network: Network) -> int:
    """How many pairs of events may need a setup between them, or share a batch. A model grows with them."""
    sharing: Counter[object] = Counter()
    for choice, events in Counter(event.choice for event in network.events).items():
        resources = {use.resource for option in choice.options for use in option.states}
        batches = {option.batch for option in choice.options if option.batch}
        sharing.update(dict.fromkeys((*resources, *batches), events))
    return sum(comb(events, 2) for events in sharing.values())


def _conditions(event: EventId, places: dict[State, list[int]]) -> dict[State, Condition]:
    return {state: Condition(event, frozenset(options)) for state, options in places.items()}
