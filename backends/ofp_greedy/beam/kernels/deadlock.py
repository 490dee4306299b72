"""Whether some Objects can never move again, because each waits for a resource that one of them is on."""

from __future__ import annotations

from ofp_greedy.beam.kernels import kernel, large_kernel
from ofp_greedy.beam.kernels.state import DONE, MISSING, OPTION, UNIT_EVENT, State
from ofp_greedy.beam.kernels.tables import NONE, USE, Tables
from ofp_greedy.beam.kernels.timing import is_allowed, is_taken, ways_of

_MOST_PREDECESSORS = 8
"""Beyond so many, what an event waits for is taken to be possible."""


@large_kernel
def is_deadlocked(tables: Tables, state: State) -> bool:
    """A resource will have room if it has now, or if one of its occupants can go to one that will."""
    units, has_room = tables.units, state.has_room
    has_room[:] = False
    for unit in range(len(units)):
        has_room[units[unit].resource] |= not is_taken(state, unit)
    while True:
        is_stuck = is_changed = False
        for unit in range(len(units)):
            closer = state.values[UNIT_EVENT, unit]
            if not has_room[units[unit].resource] and closer != tables.never:
                if _can_happen(tables, state, closer):
                    has_room[units[unit].resource] = is_changed = True
                else:
                    is_stuck = True
        if not (is_stuck and is_changed):
            return is_stuck


@kernel
def _can_happen(tables: Tables, state: State, event: int) -> bool:
    """It needs room, and so does each event that it waits for."""
    pending = state.pending
    pending[0], count, position = event, 1, 0
    while position < count:
        current = pending[position]
        position += 1
        if not _will_have_room(tables, state, current):
            return False
        row = tables.events[current]
        for index in range(row.first_predecessor, row.end_predecessor if state.values[MISSING, current] else 0):
            if state.values[MISSING, tables.numbers[index]] != DONE and count < _MOST_PREDECESSORS:
                pending[count] = tables.numbers[index]
                count += 1
    return True


@kernel
def _will_have_room(tables: Tables, state: State, event: int) -> bool:
    """A move that chooses the mode of a step is of no use unless the step's other Objects can come too."""
    row = tables.events[event]
    is_first = row.target != NONE and state.values[OPTION, row.target] == NONE
    first, end = ways_of(tables, state, event)
    for index in range(first, end):
        way = tables.ways[index]
        fits = is_allowed(tables, state, event, index)
        for claim in range(way.first_claim, way.end_claim):
            if fits and tables.claims[claim].closer != USE:
                fits = _is_open_to(tables, state, tables.claims[claim].resource, row.target)
        for other in range(way.first_input, way.end_input if is_first else 0):
            fits = fits and _is_open_to(tables, state, tables.numbers[other], row.target)
        if fits:
            return True
    return False


@kernel
def _is_open_to(tables: Tables, state: State, resource: int, step: int) -> bool:
    """An Object that is bound for the step may stay where it is."""
    if state.has_room[resource]:
        return True
    for unit in range(tables.resources[resource].first_unit, tables.resources[resource].end_unit):
        if step != NONE and tables.events[state.values[UNIT_EVENT, unit]].target == step:
            return True
    return False
