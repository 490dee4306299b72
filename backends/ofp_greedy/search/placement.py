"""The options and the earliest times that are left to a block's events, given its lags and what is booked already."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofp_greedy.booking.setup_timelines import SetupTimeline
from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.search.blocks import Block, Domain
from ofp_greedy.search.temporal import (
    ZERO,
    Calendar,
    Contradiction,
    Instant,
    Node,
    Reasons,
    TemporalMark,
    TemporalNetwork,
)
from ofplang.schedule.analysis.timeline import Needs, Timeline
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import EventId, Lag, Option, Point, ResourceId, end_of, start_of


class Placed(NamedTuple):
    """An option and a start for each of a block's events, in their order."""

    choices: dict[EventId, int]
    starts: dict[EventId, int]
    excesses: dict[Lag, int]
    """Of the soft lags that are exceeded."""

    def copied_to(self, like: Block) -> Placed:
        choices = dict(zip(like.domains, self.choices.values(), strict=True))
        return Placed(choices, dict(zip(like.domains, self.starts.values(), strict=True)), {})


class Claim(NamedTuple):
    """A use or an occupancy."""

    resource: ResourceId
    line: Timeline
    owner: EventId
    opener: EventId
    start: Node
    end: Instant
    instant_closer: EventId | None = None
    """The move that ends an occupancy, if it may take no time or stay put."""


class Demand(NamedTuple):
    """What an event holds under one option."""

    needs: Needs
    uses: list[Claim]
    stays: list[Claim]


class _Tied(NamedTuple):
    other: EventId
    keys: Sequence[object]
    other_keys: Sequence[object]


class PlacementMark(NamedTuple):
    temporal: TemporalMark
    narrowings: int


class Placement:
    """Every change may raise `Contradiction`, after which it must go back to a mark."""

    def __init__(self, table: Timetable, block: Block, calendar: Calendar) -> None:
        self.table, self.block, self.events = table, block, table.network.events
        self.domains = dict(block.domains)
        self.narrowed_by: dict[EventId, Reasons] = dict.fromkeys(block.domains, 0)
        self.allowances: Mapping[Lag, int] = {}
        """By how much each soft lag may be exceeded. One that is not here is ignored."""
        self._narrowings: list[tuple[EventId, Domain, Reasons]] = []
        self._demands: dict[EventId, dict[int, Demand]] = {event: {} for event in block.domains}
        self._instants: dict[Point, Instant] = {}
        self._watchers: list[list[EventId]] = [[]]
        """For each node, the events whose claims it begins or ends."""
        self._ties: dict[EventId, list[_Tied]] = defaultdict(list)
        self._conditional: dict[EventId, list[Lag]] = defaultdict(list)
        for event in block.domains:
            self._add_nodes(event)
        self.temporal = TemporalNetwork(len(self._watchers), calendar, self._fit_watchers)

    def state_rules(self, not_before: int) -> None:
        for event in self.domains:
            self._add_event(event, not_before)
        for lag in (lag for lag in self.block.min_lags if lag.since is None):
            self.temporal.link(self.instant(None), self.instant(lag.until), lag.length, 0)
        minima = (lag for lag in self.block.min_lags if lag.since is not None)
        for lag in *map(_as_maximum, minima), *self.block.max_lags:
            if lag.when:
                self._conditional[lag.when.event].append(lag)
            self._keep(lag)
        for event in self.domains:
            self._narrow_tied(event)

    def mark(self) -> PlacementMark:
        return PlacementMark(self.temporal.mark(), len(self._narrowings))

    def go_back(self, mark: PlacementMark) -> None:
        self.temporal.go_back(mark.temporal)
        for event, domain, reasons in reversed(self._narrowings[mark.narrowings :]):
            self.domains[event], self.narrowed_by[event] = domain, reasons
        del self._narrowings[mark.narrowings :]

    def instant(self, point: Point | None) -> Instant:
        if point is None:
            return Instant(ZERO, 0)
        if point in self._instants:
            return self._instants[point]
        event, is_end = divmod(point, 2)
        return Instant(ZERO, (self.table.ends if is_end else self.table.starts)[event])

    def node(self, event: EventId) -> Node:
        return self._instants[start_of(event)].node

    def start(self, event: EventId) -> int:
        return self.temporal.times[self.node(event)]

    def excess(self, lag: Lag) -> int:
        time = self.temporal.time
        return max(0, time(self.instant(lag.until)) - time(self.instant(lag.since)) - lag.length)

    def applies(self, lag: Lag) -> bool:
        return lag.when is None or lag.when.options.issuperset(self.domains[lag.when.event])

    def placed(self) -> Placed:
        """Once each event has one option left."""
        soft = (lag for lag in self.block.max_lags if lag.soft and self.applies(lag))
        return Placed(
            {event: place for event, (place,) in self.domains.items()},
            {event: self.start(event) for event in self.domains},
            {lag: excess for lag in soft if (excess := self.excess(lag))},
        )

    def allow(self, allowances: Mapping[Lag, int]) -> None:
        """Before a search, which must be taken back before the next."""
        self.allowances = allowances
        for lag in allowances:
            self._keep(lag)

    def narrow(self, event: EventId, domain: Domain, reasons: Reasons) -> None:
        before = self.domains[event]
        self._narrowings.append((event, before, self.narrowed_by[event]))
        self.domains[event] = domain
        self.narrowed_by[event] |= reasons
        if not domain:
            raise Contradiction(self.narrowed_by[event])
        self._link_duration(event)
        for lag in self._conditional.get(event, ()):
            self._keep(lag)
        self.temporal.revisit(self.node(event))
        self._narrow_tied(event)

    def order(self, first: Claim, second: Claim, reasons: Reasons) -> None:
        if first.instant_closer is not None:
            reasons |= self.narrowed_by[first.instant_closer]
        least = self._is_left_instantly(first) or setup_between(first, second)
        self.temporal.link(first.end, Instant(second.start, 0), least, reasons)

    def end(self, claim: Claim) -> int:
        """A move of no length counts as its instant's last, so the spot that it leaves is not free until the next."""
        node, offset = claim.end
        end = self.temporal.times[node] + offset
        return end if claim.instant_closer is None else end + self._is_left_instantly(claim)

    def demand(self, event: EventId, place: int) -> Demand:
        known = self._demands[event]
        if place not in known:
            known[place] = self._demand(event, self.events[event].choice.options[place])
        return known[place]

    def delays(self, event: EventId, place: int) -> dict[Node, int]:
        """The nodes that an option would delay, because of what is booked, and until when."""
        needs, _, stays = self.demand(event, place)
        times, node = self.temporal.times, self.node(event)
        delays = {}
        if (start := needs.fit(times[node])) > times[node]:
            delays[node] = start
        for stay in stays:
            # Nothing may pass over the spot in the instant in which an Object stays put on it.
            start, end = times[stay.start], self.end(stay) + self._stays_put(stay)
            while start < FOREVER and (full := stay.line.free_until(start)) < end:
                start = stay.line.fit(max(start, full), self.events[event].choice.options[place].duration or 1)
            if start > delays.get(stay.start, times[stay.start]):
                delays[stay.start] = start
        return delays

    def tied_options(self, event: EventId, place: int) -> Iterator[list[Option]]:
        """For each event that is tied to this one, the options that would be left to it."""
        for other, keys, other_keys in self._ties[event]:
            options = self.events[other].choice.options
            yield [options[theirs] for theirs in self.domains[other] if other_keys[theirs] == keys[place]]

    def _add_nodes(self, event: EventId) -> None:
        """The end has a node of its own only if the options differ in length."""
        shortest, longest = self._durations(event)
        watchers = [event, *(self.events[event].related[1:] if self.events[event].choice.ties else ())]
        self._instants[start_of(event)] = Instant(len(self._watchers), 0)
        self._watchers += [watchers] * (1 if shortest == longest else 2)
        self._instants[end_of(event)] = Instant(len(self._watchers) - 1, shortest if shortest == longest else 0)

    def _add_event(self, event: EventId, not_before: int) -> None:
        _, choice, related, earliest, is_fixed = self.events[event]
        self.temporal.delay(self.node(event), earliest if is_fixed else max(earliest, not_before), 0)
        self.temporal.revisit(self.node(event))
        if is_fixed:
            self.temporal.link(self.instant(start_of(event)), Instant(ZERO, earliest), 0, 0)
        self._link_duration(event)
        for other, keys, other_keys in choice.ties:
            self._ties[event].append(_Tied(related[other], keys, other_keys))
            self._ties[related[other]].append(_Tied(event, other_keys, keys))

    def _durations(self, event: EventId) -> tuple[int, int]:
        options = self.events[event].choice.options
        durations = [options[place].duration for place in self.domains[event]]
        return min(durations), max(durations)

    def _link_duration(self, event: EventId) -> None:
        start, end = self._instants[start_of(event)], self._instants[end_of(event)]
        if start.node != end.node:
            shortest, longest = self._durations(event)
            self.temporal.link(start, end, shortest, self.narrowed_by[event])
            self.temporal.link(end, start, -longest, self.narrowed_by[event])

    def _keep(self, lag: Lag) -> None:
        allowance = self.allowances.get(lag) if lag.soft else 0
        if allowance is not None and self.applies(lag):
            reasons = self.narrowed_by[lag.when.event] if lag.when else 0
            self.temporal.link(self.instant(lag.until), self.instant(lag.since), -lag.length - allowance, reasons)

    def _narrow_tied(self, event: EventId) -> None:
        for other, keys, other_keys in self._ties[event]:
            left = {keys[place] for place in self.domains[event]}
            domain = tuple([place for place in self.domains[other] if other_keys[place] in left])
            if len(domain) < len(self.domains[other]):
                self.narrow(other, domain, self.narrowed_by[event])

    def _is_left_instantly(self, claim: Claim) -> bool:
        move = self._instant_move(claim)
        return move is not None and not move.stays_put

    def _stays_put(self, claim: Claim) -> bool:
        move = self._instant_move(claim)
        return move is not None and move.stays_put

    def _instant_move(self, claim: Claim) -> Option | None:
        """The option that ends an occupancy, once that is decided, if it takes no time."""
        if claim.instant_closer is None or len(self.domains[claim.instant_closer]) > 1:
            return None
        option = self.events[claim.instant_closer].choice.options[self.domains[claim.instant_closer][0]]
        return None if option.duration else option

    def _demand(self, event: EventId, option: Option) -> Demand:
        table, node = self.table, self.node(event)
        demand = Demand(table.timelines[option], [], [])
        for (resource, length), (line, _) in zip(option.uses, demand.needs.lines, strict=True):
            demand.uses.append(Claim(resource, line, event, event, node, Instant(node, length)))
        for resource, opener, closer in table.network.occupancies(event, option):
            end = Instant(ZERO, FOREVER) if closer is None else self.instant(end_of(closer))
            if closer is not None and self.events[closer].choice.shortest:
                closer = None
            demand.stays.append(
                Claim(resource, table.occupied(resource), event, opener, self.node(opener), end, closer)
            )
        return demand

    def _fit_watchers(self, node: Node) -> None:
        for event in self._watchers[node]:
            self._fit(event)

    def _fit(self, event: EventId) -> None:
        """Make the delays that all the options that are left agree on."""
        agreed = None
        for place in self.domains[event]:
            delays = self.delays(event, place)
            if agreed is not None:
                delays = {node: min(time, agreed[node]) for node, time in delays.items() if node in agreed}
            if not (agreed := delays):
                return
        reasons = 0
        for related in self.events[event].related:
            reasons |= self.narrowed_by[related] | self.temporal.reasons[self._instants[end_of(related)].node]
            reasons |= self.temporal.reasons[self.node(related)]
        for node, time in (agreed or {}).items():
            self.temporal.delay(node, time, reasons)


def setup_between(first: Claim, second: Claim) -> int:
    if isinstance(first.line, SetupTimeline) and isinstance(second.line, SetupTimeline):
        return first.line.setup_before(second.line)
    return 0


def _as_maximum(minimum: Lag) -> Lag:
    """The same rule, read from its other end."""
    assert minimum.since is not None
    return Lag(minimum.until, minimum.since, -minimum.length, minimum.when)
