"""One partial schedule, changed in place. A trail of old values lets any number of changes be taken back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ofp_greedy.beam.kernels import integer, kernel

Integers = NDArray[np.int64]

START = integer(0)
"""Of each event. Until it is sequenced, this is the earliest that it can start."""
DURATION = integer(1)
OPTION = integer(2)
WAY = integer(3)
MISSING = integer(4)
"""How many predecessors of each event are not sequenced yet, or `DONE`."""
LAST_LINK = integer(5)
"""For each event, the latest link to an event that follows it on a resource."""
READY = integer(6)
"""The events that are under way and miss no predecessor."""
UNIT_EVENT = integer(7)
"""The event that used each unit last, or that ends its occupancy."""
UNIT_LENGTH = integer(8)
"""How long after the start of that event the unit is free, or `TO_ITS_END`."""
LEVEL = integer(9)
"""Of each stock."""
ENTERED = integer(10)
"""How many entries of each kind have been made."""
WORK = integer(11)
"""What is left of each term's."""
UNIT_STATE = integer(12)
"""What each unit is set up for."""
TOTALS = integer(13)
FIELDS = integer(14)

DONE = TO_ITS_END = integer(-1)

CLOCK = integer(0)
"""The latest start of a chosen event."""
READY_COUNT = integer(1)
LINK_COUNT = integer(2)
FIRST_KIND = integer(3)
"""No entries are left of the kinds before this place in their order."""
KEY = integer(4)
"""The sum of the sequenced events' keys."""
COST = integer(5)
"""Of the sequenced events."""
WEIGHT_LEFT = integer(6)
QUEUEING = integer(7)
"""What the work that is left would add to the cost, with the smallest term first."""
TRAIL_LENGTH = integer(8)
STEPS = integer(9)
"""How much work the run has done, in steps that take about equally long. It alone is never taken back."""
TOTAL_COUNT = integer(10)


class State(NamedTuple):
    values: Integers
    """By field, and then by event, unit or the like."""
    trail: Integers
    """Each row has a field, an index and an old value."""
    links: Integers
    """Each row has an event, the least time to its start, and the link before it."""
    sequenced: Integers
    """The events of the latest branch."""
    pending: Integers
    """Scratch space for a queue of events."""
    has_room: NDArray[np.bool_]
    """Scratch space, for each resource."""


@kernel
def put(state: State, field: int, index: int, value: int) -> None:
    values, trail = state.values, state.trail
    length = values[TOTALS, TRAIL_LENGTH]
    trail[length, 0], trail[length, 1], trail[length, 2] = field, index, values[field, index]
    values[TOTALS, TRAIL_LENGTH] = length + 1
    values[field, index] = value


@kernel
def add(state: State, field: int, index: int, change: int) -> None:
    put(state, field, index, state.values[field, index] + change)


@kernel
def is_full(state: State) -> bool:
    """The other half of the trail is more than is needed between two of these checks."""
    return bool(state.values[TOTALS, TRAIL_LENGTH] > len(state.trail) // 2)


@kernel
def go_back(state: State, length: int) -> None:
    """To when the trail had that length."""
    values, trail = state.values, state.trail
    for row in range(values[TOTALS, TRAIL_LENGTH] - 1, length - 1, -1):
        values[trail[row, 0], trail[row, 1]] = trail[row, 2]
    values[TOTALS, TRAIL_LENGTH] = length
