"""Adding an event to the end of the sequence, with the refill that it needs and the events that follow at once."""

from __future__ import annotations

from ofp_greedy.beam.kernels import kernel
from ofp_greedy.beam.kernels.state import (
    CLOCK,
    COST,
    DONE,
    DURATION,
    KEY,
    LAST_LINK,
    LEVEL,
    LINK_COUNT,
    MISSING,
    OPTION,
    READY,
    READY_COUNT,
    START,
    TO_ITS_END,
    TOTALS,
    UNIT_EVENT,
    UNIT_LENGTH,
    UNIT_STATE,
    WAY,
    WEIGHT_LEFT,
    State,
    add,
    is_full,
    put,
)
from ofp_greedy.beam.kernels.tables import FOR_GOOD, NONE, USE, Tables
from ofp_greedy.beam.kernels.timing import earliest_start, free_from, is_taken, propagate, setup_time, unit_length
from ofplang.schedule.model import FOREVER


@kernel
def sequence(tables: Tables, state: State, event: int, way: int, refills_early: bool) -> int:
    """Returns how many events it has listed in `state.sequenced`. With none, the state must be taken back."""
    values, sequenced = state.values, state.sequenced
    _leave_ready(state, event)
    sequenced[0], count, position = event, 1, 0
    while position < count:
        current = sequenced[position]
        row = tables.events[current]
        chosen = way if current == event else tables.numbers[row.ways] + max(0, values[OPTION, current])
        refill, refill_way = _refill_before(tables, state, current, chosen, refills_early)
        if refill != NONE:
            current, chosen = refill, refill_way
        else:
            position += 1
        if chosen == NONE or not _place(tables, state, current, chosen):
            return 0
        if refill != NONE:
            _fill(tables, state, refill)
        else:
            count = _release_successors(tables, state, current, count)
    if values[START, event] > values[TOTALS, CLOCK]:
        put(state, TOTALS, CLOCK, values[START, event])
    return count


@kernel
def _place(tables: Tables, state: State, event: int, way: int) -> bool:
    values, row, chosen = state.values, tables.events[event], tables.ways[way]
    start = earliest_start(tables, state, event, way, False)
    if start >= FOREVER or is_full(state):
        return False
    put(state, START, event, start)
    put(state, WAY, event, way)
    if values[OPTION, event] == NONE:
        put(state, OPTION, event, chosen.option)
        put(state, DURATION, event, chosen.duration)
    if row.target != NONE:
        put(state, OPTION, row.target, chosen.target_option)
        put(state, DURATION, row.target, chosen.target_duration)
    else:
        for index in range(chosen.first_draw, chosen.end_draw):
            add(state, LEVEL, tables.draws[index].stock, -tables.draws[index].amount)
    for index in range(chosen.first_claim, chosen.end_claim):
        if not _claim(tables, state, event, index):
            return False
    put(state, MISSING, event, DONE)
    if row.weight:
        add(state, TOTALS, COST, row.weight * start)
        add(state, TOTALS, WEIGHT_LEFT, -row.weight)
    add(state, TOTALS, KEY, row.key)
    return propagate(tables, state, event)


@kernel
def _claim(tables: Tables, state: State, event: int, index: int) -> bool:
    values, claim = state.values, tables.claims[index]
    unit = _best_unit(tables, state, event, claim.resource)
    if unit == NONE:
        return False
    before = values[UNIT_EVENT, unit]
    if tables.has_maxima and before != event:
        link = values[TOTALS, LINK_COUNT]
        state.links[link, 0], state.links[link, 1] = (
            event,
            unit_length(state, unit) + setup_time(tables, state, index, unit),
        )
        state.links[link, 2] = values[LAST_LINK, before]
        put(state, LAST_LINK, before, link)
        put(state, TOTALS, LINK_COUNT, link + 1)
    if claim.closer == USE:
        last, length = event, claim.length
    elif claim.closer == FOR_GOOD:
        last, length = tables.never, 0
    else:
        last, length = tables.numbers[tables.events[event].related + claim.closer], TO_ITS_END
        if values[START, event] + claim.length > values[START, last]:
            put(state, START, last, values[START, event] + claim.length)
    put(state, UNIT_EVENT, unit, last)
    if claim.setups != NONE:
        put(state, UNIT_STATE, unit, claim.leaves)
    if length != values[UNIT_LENGTH, unit]:
        put(state, UNIT_LENGTH, unit, length)
    return True


@kernel
def _best_unit(tables: Tables, state: State, event: int, resource: int) -> int:
    """The one that the event is on already, or else the one that has been idle least.

    Under maxima it is the one that has been idle longest, so that its last user can be put off furthest.
    """
    best, best_time = NONE, -FOREVER
    for unit in range(tables.resources[resource].first_unit, tables.resources[resource].end_unit):
        if state.values[UNIT_EVENT, unit] == event:
            return unit
        time = free_from(state, unit)
        if time <= state.values[START, event] and not is_taken(state, unit):
            if tables.has_maxima:
                time = -time
            if time > best_time:
                best, best_time = unit, time
    return best


@kernel
def _release_successors(tables: Tables, state: State, event: int, count: int) -> int:
    values = state.values
    for index in range(tables.events[event].first_lag, tables.events[event].end_lag):
        other = tables.lags[index].other
        if tables.lags[index].is_maximum:
            continue
        add(state, MISSING, other, -1)
        if values[MISSING, other] == 0 and tables.events[other].is_prompt:
            state.sequenced[count] = other
            count += 1
        elif values[MISSING, other] == 0:
            put(state, READY, values[TOTALS, READY_COUNT], other)
            add(state, TOTALS, READY_COUNT, 1)
    return count


@kernel
def _leave_ready(state: State, event: int) -> None:
    last = state.values[TOTALS, READY_COUNT] - 1
    for place in range(last + 1):
        if state.values[READY, place] == event:
            put(state, READY, place, state.values[READY, last])
            put(state, TOTALS, READY_COUNT, last)
            return


@kernel
def _refill_before(tables: Tables, state: State, event: int, way: int, is_early: bool) -> tuple[int, int]:
    """The refill that comes first, if any, and its way. That is `NONE` if the refill is needed and cannot be made."""
    for index in range(tables.ways[way].first_draw, tables.ways[way].end_draw):
        draw = tables.draws[index]
        stock, level = tables.stocks[draw.stock], state.values[LEVEL, draw.stock]
        is_needed = draw.amount > level
        if is_needed or (is_early and 2 * level < stock.capacity):
            fill = stock.first_fill
            while fill < stock.end_fill and state.values[MISSING, fill] == DONE:
                fill += 1
            fill_way, end = _soonest_way(tables, state, fill) if fill < stock.end_fill else (NONE, FOREVER)
            if is_needed or end <= state.values[START, event]:
                return fill, fill_way
    return NONE, NONE


@kernel
def _soonest_way(tables: Tables, state: State, event: int) -> tuple[int, int]:
    best, best_end, ways = NONE, FOREVER, tables.events[event].ways
    for way in range(tables.numbers[ways], tables.numbers[ways + 1]):
        end = earliest_start(tables, state, event, way, False) + tables.ways[way].duration
        if end < best_end:
            best, best_end = way, end
    return best, best_end


@kernel
def _fill(tables: Tables, state: State, refill: int) -> None:
    for index in range(len(tables.stocks)):
        stock = tables.stocks[index]
        if stock.first_fill <= refill < stock.end_fill:
            put(state, LEVEL, index, stock.capacity)
