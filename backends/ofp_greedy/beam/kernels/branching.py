"""The ways in which a partial schedule can go on, and taking one of them."""

from __future__ import annotations

from ofp_greedy.beam.kernels import boolean, kernel, large_kernel, outer_kernel
from ofp_greedy.beam.kernels.deadlock import is_deadlocked
from ofp_greedy.beam.kernels.ranking import Guide, take_work
from ofp_greedy.beam.kernels.sequencing import sequence
from ofp_greedy.beam.kernels.state import (
    ENTERED,
    FIRST_KIND,
    READY,
    READY_COUNT,
    STEPS,
    TOTALS,
    TRAIL_LENGTH,
    Integers,
    State,
    add,
    go_back,
)
from ofp_greedy.beam.kernels.tables import NONE, Tables
from ofp_greedy.beam.kernels.timing import earliest_start, is_allowed, keep_maxima_in_reach, ways_of
from ofplang.schedule.model import FOREVER

BRANCH_START, BRANCH_EVENT, BRANCH_WAY, BRANCH_COLUMNS = range(4)
_LAST = FOREVER // 2


@large_kernel
def take_branch(tables: Tables, state: State, guide: Guide, event: int, way: int) -> bool:
    """If it fails, the state must be taken back."""
    values = state.values
    values[TOTALS, STEPS] += 4 + tables.terms // 32
    count, work = sequence(tables, state, event, way, guide.refills_early), 0
    for place in range(count):
        work += guide.work[state.sequenced[place]]
    take_work(tables, state, tables.events[event].term, work)
    if tables.events[event].kind != NONE:
        add(state, ENTERED, tables.events[event].kind, 1)
        while values[TOTALS, FIRST_KIND] < len(guide.kinds):
            if _next_entry(tables, state, guide.kinds[values[TOTALS, FIRST_KIND]]) != NONE:
                break
            add(state, TOTALS, FIRST_KIND, 1)
    return count > 0 and keep_maxima_in_reach(tables, state)


@large_kernel
def list_branches(tables: Tables, state: State, guide: Guide, is_clearing: bool, branches: Integers) -> int:
    """For the events under way and, unless clearing, the next entries, in order of start. Returns how many."""
    values, count, entries = state.values, 0, 0 if is_clearing else guide.entries
    ready, kind = values[TOTALS, READY_COUNT], values[TOTALS, FIRST_KIND]
    while ready or (entries and kind < len(guide.kinds)):
        if ready:
            ready -= 1
            event = values[READY, ready]
        else:
            event = _next_entry(tables, state, guide.kinds[kind])
            kind += 1
            entries -= event != NONE
        if event != NONE:
            is_last = is_clearing and is_optional(tables, guide, event)
            count = _add_branches(tables, state, branches, count, event, _LAST * is_last)
            values[TOTALS, STEPS] += 2
    return count


@outer_kernel
def can_clear(tables: Tables, state: State, guide: Guide, branches: Integers) -> bool:
    """Whether the work under way gets on, if nothing enters and the event that can start first always goes next."""
    values = state.values
    mark, is_stuck, steps = values[TOTALS, TRAIL_LENGTH], False, 0
    while values[TOTALS, READY_COUNT] and steps < guide.lookahead and not is_stuck:
        last_mark, is_stuck = values[TOTALS, TRAIL_LENGTH], True
        steps += 1
        for branch in range(list_branches(tables, state, guide, boolean(True), branches)):
            event, way = branches[branch, BRANCH_EVENT], branches[branch, BRANCH_WAY]
            if take_branch(tables, state, guide, event, way) and not is_deadlocked(tables, state):
                is_stuck = False
                break
            go_back(state, last_mark)
    go_back(state, mark)
    return not is_stuck


@kernel
def is_optional(tables: Tables, guide: Guide, event: int) -> bool:
    """Whether the event brings new work, which can as well come later."""
    return bool(tables.events[event].kind != NONE or (guide.defers_sides and tables.events[event].is_side))


@kernel
def _next_entry(tables: Tables, state: State, kind: int) -> int:
    place = tables.kinds[kind].first_entry + state.values[ENTERED, kind]
    return tables.numbers[place] if place < tables.kinds[kind].end_entry else NONE


@kernel
def _add_branches(tables: Tables, state: State, branches: Integers, count: int, event: int, handicap: int) -> int:
    """The two ways of an event that end soonest."""
    best = second = FOREVER, 0, NONE
    first_way, end_way = ways_of(tables, state, event)
    for way in range(first_way, end_way):
        if is_allowed(tables, state, event, way):
            start = earliest_start(tables, state, event, way, False)
            end = start + tables.ways[way].duration + tables.ways[way].target_duration
            if end < best[0]:
                second, best = best, (end, start, way)
            elif end < second[0]:
                second = end, start, way
    for end, start, way in (best, second):
        if end < FOREVER:
            _insert(branches, count, start + handicap, event, way)
            count += 1
    return count


@kernel
def _insert(branches: Integers, place: int, start: int, event: int, way: int) -> None:
    while place and branches[place - 1, BRANCH_START] > start:
        for column in range(BRANCH_COLUMNS):
            branches[place, column] = branches[place - 1, column]
        place -= 1
    branches[place, BRANCH_START], branches[place, BRANCH_EVENT], branches[place, BRANCH_WAY] = start, event, way
