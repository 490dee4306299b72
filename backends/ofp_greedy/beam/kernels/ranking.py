"""An estimate of what a partial schedule will come to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ofp_greedy.beam.kernels import kernel
from ofp_greedy.beam.kernels.state import (
    CLOCK,
    COST,
    KEY,
    QUEUEING,
    READY,
    READY_COUNT,
    START,
    TOTALS,
    UNIT_EVENT,
    WEIGHT_LEFT,
    WORK,
    Integers,
    State,
    add,
    put,
)
from ofp_greedy.beam.kernels.tables import Tables
from ofp_greedy.beam.kernels.timing import free_from, is_taken

WORK_SCALE = 256
"""Work is counted in whole parts of a unit of time, so many to each."""


class Guide(NamedTuple):
    """What steers one run. The fields after `kinds` are as in its `Settings`."""

    prices: NDArray[np.float64]
    """Of a unit of time on each unit."""
    pace: float
    """The price of a unit of time for which an event is under way. With the others, it adds up to about one."""
    work: Integers
    """Of each event: the price of all the time that it takes."""
    kinds: Integers
    """The kinds of entry, the most urgent first."""
    evenness: float
    keeps_each_order: bool
    memory: int
    branches: int
    entries: int
    lookahead: int
    defers_sides: bool
    refills_early: bool
    keeps_each_class: bool


@kernel
def take_work(tables: Tables, state: State, term: int, work: int) -> None:
    """Of any two terms, the one with less work left delays the other, and each delays itself."""
    left = state.values[WORK]
    before, after, saved = left[term], left[term] - work, 0
    for other in range(tables.terms):
        saved += min(left[other], before) - min(left[other], after)
    put(state, WORK, term, after)
    add(state, TOTALS, QUEUEING, -saved)


@kernel
def estimate(tables: Tables, state: State, guide: Guide) -> float:
    """The cost so far, and for each term that is left, the priced time so far and the work that must come first."""
    values = state.values
    clock = values[TOTALS, CLOCK]
    time = float(clock)
    for unit in range(len(tables.units)):
        if values[UNIT_EVENT, unit] != tables.never:
            time += guide.prices[unit] * max(0, free_from(state, unit) - clock)
    for place in range(values[TOTALS, READY_COUNT]):
        time += guide.pace * max(0, values[START, values[READY, place]] - clock)
    total: float = values[TOTALS, COST] + values[TOTALS, WEIGHT_LEFT] * time + values[TOTALS, QUEUEING] / WORK_SCALE
    return total


@kernel
def position_key(tables: Tables, state: State) -> int:
    """The same for states that have sequenced the same events, or like ones, and have their Objects in one place."""
    key: int = state.values[TOTALS, KEY]
    for unit in range(len(tables.units)):
        if is_taken(state, unit):
            key += tables.events[state.values[UNIT_EVENT, unit]].key * (2 * tables.units[unit].resource + 3) >> 7
    return key
