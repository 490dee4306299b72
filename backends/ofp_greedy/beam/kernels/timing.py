"""The earliest time for an event after all that is sequenced, and putting earlier events off to keep a maximum."""

from __future__ import annotations

from ofp_greedy.beam.kernels import kernel
from ofp_greedy.beam.kernels.state import (
    COST,
    DONE,
    DURATION,
    LAST_LINK,
    MISSING,
    OPTION,
    READY,
    READY_COUNT,
    START,
    STEPS,
    TO_ITS_END,
    TOTALS,
    UNIT_EVENT,
    UNIT_LENGTH,
    UNIT_STATE,
    WAY,
    State,
    add,
    is_full,
    put,
)
from ofp_greedy.beam.kernels.tables import NONE, USE, LagRow, Tables
from ofplang.schedule.model import FOREVER

MOST_DELAYS = 256
"""A maximum that takes more to keep is treated as broken."""
_MOST_SPANS_PASSED = 1000
_MOST_ATTEMPTS = 2


@kernel
def unit_length(state: State, unit: int) -> int:
    length: int = state.values[UNIT_LENGTH, unit]
    if length == TO_ITS_END:
        length = state.values[DURATION, state.values[UNIT_EVENT, unit]]
    return length


@kernel
def free_from(state: State, unit: int) -> int:
    """While the unit is occupied, this is only the earliest that it can be free."""
    time: int = state.values[START, state.values[UNIT_EVENT, unit]] + unit_length(state, unit)
    return time


@kernel
def setup_time(tables: Tables, state: State, claim: int, unit: int) -> int:
    """Any downtime that the setup would meet is left to the timing of the finished order."""
    setups = tables.claims[claim].setups
    return 0 if setups == NONE else tables.numbers[setups + state.values[UNIT_STATE, unit]]


@kernel
def is_taken(state: State, unit: int) -> bool:
    return bool(state.values[MISSING, state.values[UNIT_EVENT, unit]] != DONE)


@kernel
def ways_of(tables: Tables, state: State, event: int) -> tuple[int, int]:
    """The range of those that suit its source's option."""
    row = tables.events[event]
    option = NONE if row.source == NONE else state.values[OPTION, row.source]
    if option == NONE:
        return tables.numbers[row.ways], row.end_way
    return tables.numbers[row.ways + option], tables.numbers[row.ways + option + 1]


@kernel
def is_allowed(tables: Tables, state: State, event: int, way: int) -> bool:
    """Whether it agrees with the option that an earlier move has chosen, if any."""
    target, row = tables.events[event].target, tables.ways[way]
    chosen = state.values[OPTION, event if target == NONE else target]
    return bool(chosen == NONE or chosen == (row.option if target == NONE else row.target_option))


@kernel
def start_bound(tables: Tables, state: State, event: int) -> int:
    """In any way, and once the present occupants have left."""
    bound = FOREVER
    first, end = ways_of(tables, state, event)
    for way in range(first, end):
        if is_allowed(tables, state, event, way):
            bound = min(bound, earliest_start(tables, state, event, way, True))
    return bound


@kernel
def earliest_start(tables: Tables, state: State, event: int, way: int, may_wait: bool) -> int:
    """`FOREVER` if a resource has no room, unless the event may wait for an occupant to leave."""
    start: int = state.values[START, event]
    for index in range(tables.ways[way].first_claim, tables.ways[way].end_claim):
        resource, soonest = tables.resources[tables.claims[index].resource], FOREVER
        for unit in range(resource.first_unit, resource.end_unit):
            if state.values[UNIT_EVENT, unit] == event:
                soonest = start
            elif may_wait or not is_taken(state, unit):
                soonest = min(soonest, free_from(state, unit))
        start = max(start, soonest + setup_time(tables, state, index, resource.first_unit))
    return after_downtime(tables, way, start)


@kernel
def after_downtime(tables: Tables, way: int, start: int) -> int:
    if not len(tables.spans):
        return start
    for _ in range(_MOST_SPANS_PASSED):
        time = start
        for index in range(tables.ways[way].first_claim, tables.ways[way].end_claim):
            claim = tables.claims[index]
            if claim.closer == USE and time < FOREVER:
                time = _past_next_span(tables, claim.resource, time, claim.length)
        if time == start:
            return time
        start = time
    return FOREVER


@kernel
def _past_next_span(tables: Tables, resource: int, start: int, length: int) -> int:
    row, spans = tables.resources[resource], tables.spans
    low, high = row.first_span, row.first_repeat
    while low < high:
        middle = (low + high) // 2
        if spans[middle].end <= start:
            low = middle + 1
        else:
            high = middle
    if low < row.first_repeat and spans[low].start < start + length:
        return spans[low].end
    for index in range(row.first_repeat, row.end_repeat):
        repeat = spans[index]
        shift = max(0, (start - repeat.end) // repeat.every + 1) * repeat.every
        if repeat.start + shift < start + length:
            return repeat.end + shift
    return start


@kernel
def gap_of(tables: Tables, state: State, event: int, lag: LagRow) -> int:
    """The least time from the start of an event to that of the lag's other."""
    values = state.values
    if lag.condition != NONE:
        option = values[OPTION, lag.condition]
        if option == NONE or not tables.numbers[lag.applies + option]:
            return -FOREVER
    gap: int = lag.length + lag.from_end * values[DURATION, event] - lag.to_end * values[DURATION, lag.other]
    return gap


@kernel
def propagate(tables: Tables, state: State, last: int) -> bool:
    """Put off whatever the event that was sequenced last demands. Returns whether there are times that suit all."""
    values, pending = state.values, state.pending
    pending[0], count, position, met_downtime = last, 1, 0, False
    while position < count:
        event = pending[position]
        position += 1
        values[TOTALS, STEPS] += 1
        row, link = tables.events[event], values[LAST_LINK, event]
        if values[START, event] > row.latest or is_full(state):
            return False
        lag = row.first_lag
        while lag < row.end_lag or link != NONE:
            if lag < row.end_lag:
                other, gap = tables.lags[lag].other, gap_of(tables, state, event, tables.lags[lag])
                lag += 1
            else:
                other, gap, link = state.links[link, 0], state.links[link, 1], state.links[link, 2]
            time = values[START, event] + gap
            if time <= values[START, other]:
                continue
            # Without downtime on the way, a delay that comes back to its cause would do so for ever.
            if other == last and not met_downtime:
                return False
            if values[MISSING, other] == DONE:
                if count == MOST_DELAYS:
                    return False
                later = after_downtime(tables, values[WAY, other], time)
                met_downtime |= later > time
                time, pending[count] = later, other
                count += 1
                if time >= FOREVER:
                    return False
                if tables.events[other].weight:
                    add(state, TOTALS, COST, tables.events[other].weight * (time - values[START, other]))
            put(state, START, other, time)
    return True


@kernel
def keep_maxima_in_reach(tables: Tables, state: State) -> bool:
    """Put off now whatever the events under way are bound to. Returns whether each can still keep its maxima."""
    values = state.values
    for place in range(values[TOTALS, READY_COUNT]):
        event = values[READY, place]
        if not tables.events[event].is_limited:
            continue
        for attempt in range(_MOST_ATTEMPTS + 1):
            values[TOTALS, STEPS] += 1
            start = start_bound(tables, state, event)
            if _overrun(tables, state, event, start) <= 0:
                break
            put(state, START, event, start)
            if attempt == _MOST_ATTEMPTS or start >= FOREVER or not propagate(tables, state, event):
                return False
    return True


@kernel
def _overrun(tables: Tables, state: State, event: int, start: int) -> int:
    """By how much an event that started then would miss a maximum, if nothing were put off."""
    row = tables.events[event]
    most = start - row.latest
    for index in range(row.first_lag, row.end_lag):
        lag = tables.lags[index]
        if lag.is_maximum:
            most = max(most, start + gap_of(tables, state, event, lag) - state.values[START, lag.other])
    return most
