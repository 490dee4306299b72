"""A Network as tables of integers, which is how the kernels read it.

A `first_` and an `end_` are a range of rows in another table.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

NONE = -1
USE, FOR_GOOD = -1, -2
"""In the place of a claim's closer."""


class EventRow(NamedTuple):
    latest: int
    """Its latest start."""
    tail: int
    """The least time from its start until its job is complete."""
    is_prompt: int
    """Whether it takes place as soon as its predecessors have, with nothing left to choose."""
    is_limited: int
    """Whether it has a latest start, or a maximum leads to it."""
    is_side: int
    """Whether it begins a side chain, and waits only for the main chain to come near."""
    source: int
    """For a move, the event that it leaves. Otherwise `NONE`."""
    target: int
    """For a move, the event whose option is chosen along with its own. Otherwise `NONE`."""
    ways: int
    """Its ways start at `numbers[ways + the source's option]`, and end where those for the next option start."""
    end_way: int
    related: int
    """Where, in `numbers`, the related events are of its target, or else of itself."""
    first_lag: int
    end_lag: int
    first_predecessor: int
    """In `numbers`."""
    end_predecessor: int
    term: int
    """The term of the cost that waits for it."""
    weight: int
    """Of its start in the cost."""
    key: int
    """Random, but the same for the matching events of like strands."""
    kind: int
    """For an entry, which is an event that begins something new, the same as for like entries. Otherwise `NONE`."""


class WayRow(NamedTuple):
    """An option of an event, with one of its target's."""

    option: int
    duration: int
    target_option: int
    target_duration: int
    first_claim: int
    end_claim: int
    first_draw: int
    end_draw: int
    """A move has its target's, so that any refill comes before the Object does."""
    first_input: int
    end_input: int
    """In `numbers`: the resources that the target's other Objects come to."""


class ClaimRow(NamedTuple):
    """A use, or the opening of an occupancy."""

    resource: int
    length: int
    """Of an occupancy, the least time until its closer starts."""
    closer: int
    """A place among the related events, `USE` or `FOR_GOOD`."""
    setups: int = NONE
    """Its setup from a state takes `numbers[setups + state]`."""
    leaves: int = NONE
    """The state, if it has `setups`."""


class DrawRow(NamedTuple):
    stock: int
    amount: int


class StockRow(NamedTuple):
    capacity: int
    first_fill: int
    end_fill: int


class LagRow(NamedTuple):
    """A least time from an event to another. A maximum is one that leads back, with a negative length."""

    other: int
    length: int
    from_end: int = 0
    to_end: int = 0
    is_maximum: int = 0
    condition: int = NONE
    """The event whose option decides if it applies."""
    applies: int = 0
    """Where, in `numbers`, that is said for each option."""


class ResourceRow(NamedTuple):
    """A resource has one unit for each use or occupancy that it can serve at once."""

    first_unit: int
    end_unit: int
    first_span: int
    first_repeat: int
    end_repeat: int


class UnitRow(NamedTuple):
    resource: int
    free_from: int
    state: int


class SpanRow(NamedTuple):
    start: int
    end: int
    every: int = 0


class KindRow(NamedTuple):
    """Like entries are made in the order of their list."""

    first_entry: int
    """In `numbers`."""
    end_entry: int


class Tables(NamedTuple):
    """Each is a NumPy array of records, with the fields of its row."""

    events: Sequence[EventRow]
    """Two more follow those of the Network: one that happened at time zero, and one that never does."""
    ways: Sequence[WayRow]
    claims: Sequence[ClaimRow]
    draws: Sequence[DrawRow]
    stocks: Sequence[StockRow]
    lags: Sequence[LagRow]
    resources: Sequence[ResourceRow]
    units: Sequence[UnitRow]
    spans: Sequence[SpanRow]
    kinds: Sequence[KindRow]
    numbers: Sequence[int]
    terms: int
    never: int
    has_maxima: bool
    """Between two events."""
