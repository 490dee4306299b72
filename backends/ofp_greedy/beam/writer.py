"""Writing a Network out as tables, with the state from which every run starts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ofp_greedy.beam.kernels import state
from ofp_greedy.beam.kernels.state import Integers
from ofp_greedy.beam.kernels.tables import (
    NONE,
    ClaimRow,
    DrawRow,
    EventRow,
    KindRow,
    LagRow,
    ResourceRow,
    SpanRow,
    StockRow,
    Tables,
    UnitRow,
    WayRow,
)
from ofp_greedy.beam.precedence import Precedence
from ofp_greedy.beam.ways import Ways
from ofplang.schedule.analysis.slack import leading_cost
from ofplang.schedule.model import FOREVER
from ofplang.schedule.model.lab import merged
from ofplang.schedule.network import EventId, Network, event_at


class Written(NamedTuple):
    tables: Tables
    values: Integers
    """Of the state in which nothing is sequenced."""
    levels: int
    """How many events there are to choose."""


def write(network: Network, like: Mapping[EventId, EventId], allowances: Sequence[int]) -> Written:
    """`like` gives events of like strands the matching event of the first such strand."""
    writer = _Writer(network, like, allowances)
    tables = writer.tables()
    return Written(tables, writer.first_values(tables), len(writer.chosen))


def column(table: Any, name: str) -> Integers:
    found: Integers = table[name]
    return found


class _Writer:
    def __init__(self, network: Network, like: Mapping[EventId, EventId], allowances: Sequence[int]) -> None:
        self.network, self.like = network, like
        self.numbers: list[int] = []
        self.lags: list[LagRow] = []
        self.units: list[UnitRow] = []
        self.spans: list[SpanRow] = []
        self.ways = Ways(network, self.numbers)
        self.precedence = precedence = Precedence(network, allowances, self.numbers)
        self.chosen = [e for e in range(network.makespan + 1) if e not in precedence.past and not precedence.prompt[e]]
        roots = [event for event in self.chosen if not precedence.before[event]]
        self.under_way = [event for event in roots if precedence.is_under_way(event)]
        self.entries: dict[EventId, list[EventId]] = defaultdict(list)
        for event in roots:
            if not precedence.is_under_way(event):
                self.entries[like.get(event, event)].append(event)
        self.kinds = {event: kind for kind, entries in enumerate(self.entries.values()) for event in entries}
        cost = leading_cost(network)
        self.weights = {event_at(point): weight for point, weight in cost.times} if cost else {network.makespan: 1}
        self.terms: dict[EventId | None, int] = {event: term for term, event in enumerate(self.weights)}
        chance = Random(0)
        self.keys = [chance.getrandbits(62) for _ in network.events]

    def tables(self) -> Tables:
        network = self.network
        events = [self._event_row(event) for event in range(len(network.events))]
        events += [EventRow._make([0] * len(EventRow._fields))._replace(target=NONE, kind=NONE)] * 2
        resources = [self._resource_row(resource, row) for resource, row in self.ways.resources.items()]
        stocks = [StockRow(s.capacity, min(s.fills, default=0), max(s.fills, default=-1) + 1) for s in network.stocks]
        kinds = [KindRow(*self._listed(entries)) for entries in self.entries.values()]
        return Tables(
            events=_records(events, EventRow),
            ways=_records(self.ways.rows, WayRow),
            claims=_records(self.ways.claims, ClaimRow),
            draws=_records(self.ways.draws, DrawRow),
            stocks=_records(stocks, StockRow),
            lags=_records(self.lags, LagRow),
            resources=_records(resources, ResourceRow),
            units=_records(self.units, UnitRow),
            spans=_records(self.spans, SpanRow),
            kinds=_records(kinds, KindRow),
            numbers=np.array(self.numbers, dtype=np.int64),  # type: ignore[arg-type]
            terms=len(self.terms),
            never=len(network.events) + 1,
            has_maxima=any(lag.is_maximum for lag in self.lags),
        )

    def first_values(self, tables: Tables) -> Integers:
        network, precedence, time_zero = self.network, self.precedence, len(self.network.events)
        past = list(precedence.past)
        length = max(len(tables.events), len(self.units), len(network.stocks), state.TOTAL_COUNT)
        values = np.zeros((state.FIELDS, length), dtype=np.int64)
        for field, first in {
            state.START: [*precedence.heads, 0, FOREVER],
            state.DURATION: [event.choice.shortest for event in network.events],
            state.MISSING: [*map(len, precedence.before), state.DONE, 1],
            state.READY: self.under_way,
            state.UNIT_LENGTH: [unit.free_from for unit in self.units],
            state.UNIT_STATE: [unit.state for unit in self.units],
            state.LEVEL: [stock.level for stock in network.stocks],
        }.items():
            values[field, : len(first)] = first
        values[[state.OPTION, state.LAST_LINK]] = NONE
        values[state.UNIT_EVENT] = time_zero
        values[state.OPTION, past], values[state.MISSING, past] = 0, state.DONE
        totals = values[state.TOTALS]
        totals[state.CLOCK], totals[state.READY_COUNT] = network.now, len(self.under_way)
        totals[state.WEIGHT_LEFT] = sum(self.weights.values())
        return values

    def _listed(self, numbers: Sequence[int]) -> tuple[int, int]:
        self.numbers += numbers
        return len(self.numbers) - len(numbers), len(self.numbers)

    def _event_row(self, index: EventId) -> EventRow:
        events, precedence = self.network.events, self.precedence
        event = events[index]
        source, target = [event.related[tie.other] for tie in event.choice.ties] or (NONE, NONE)
        occupant = event if target == NONE else events[target]
        listing = self.ways.of(event.choice, None if target == NONE else occupant.choice, occupant.related.index(index))
        first_predecessor, end_predecessor = self._listed(precedence.before[index])
        self.lags += precedence.lags[index]
        return EventRow(
            latest=precedence.latest[index],
            tail=precedence.tails[index],
            is_prompt=precedence.prompt[index],
            is_limited=precedence.is_limited(index),
            is_side=index in precedence.sides,
            source=source,
            target=target,
            ways=listing.ways,
            end_way=listing.end_way,
            related=self._listed(occupant.related)[0],
            first_lag=len(self.lags) - len(precedence.lags[index]),
            end_lag=len(self.lags),
            first_predecessor=first_predecessor,
            end_predecessor=end_predecessor,
            term=self.terms.get(precedence.completions[index], 0),
            weight=self.weights.get(index, 0),
            key=self.keys[self.like.get(index, index)],
            kind=self.kinds.get(index, NONE),
        )

    def _resource_row(self, index: int, row: int) -> ResourceRow:
        """The members of a pool are all out at once, if at all. A busy span on what is occupied counts from now."""
        resource, now = self.network.resources[index], self.network.now
        is_occupied = index in self.ways.occupied
        ends = sorted([end for start, end in resource.busy if is_occupied or start <= now], reverse=True)
        later = () if is_occupied else merged([span for span in resource.busy if span[0] > now], now)
        free_from = [*ends, *[now if resource.setups else 0] * resource.capacity][: resource.capacity]
        first_unit, first_span = len(self.units), len(self.spans)
        self.units += [
            UnitRow(row, time, resource.setups.state if resource.setups else NONE)
            for time in free_from
            if time < FOREVER
        ]
        self.spans += [SpanRow(*span) for span in (*later, *resource.repeats)]
        return ResourceRow(first_unit, len(self.units), first_span, first_span + len(later), len(self.spans))


def _records(rows: Sequence[tuple[int, ...]], row_type: Any) -> Any:
    numbers = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    return numbers.view([(name, np.int64) for name in row_type._fields])
