"""How far a piece has been put back. Every step makes a new state, so that a search can return to any."""

from __future__ import annotations

from typing import NamedTuple

from ofp_greedy.local.layout import OUTSIDE, Node, QueueId, Times
from ofp_greedy.local.pieces import Operation
from ofplang.schedule.model import ActivityId, MoveId, Route


class Held(NamedTuple):
    """The piece has a resource, at this place in its queue, and `behind` waits for it."""

    resource: QueueId
    place: int
    opener: Node
    behind: Node


class ObjectState(NamedTuple):
    """An Object before or after a move: its spot, since when, and the mode of the activity that has it there."""

    held: Held
    since: float
    mode: int
    has_moved: bool


class Placement(NamedTuple):
    """How one operation was placed, linked to the step before."""

    before: Placement | None
    operation: Operation
    mode: int
    route: Route | None
    start: float
    uses: list[tuple[Held, Node]]
    """The uses that it completed, each with its closer."""


class PartialInsertion(NamedTuple):
    times: Times
    """Of the other nodes, as pushed so far."""
    others: float
    """What those times are worth."""
    own_end: float
    """When the piece will end, at the earliest."""
    ancestors: int
    """A bit for each node that the piece has waited for. None of them may wait for it."""
    pending: int
    """A bit for each node that waits for an Object of the piece to leave. The piece may not wait for them."""
    last: dict[QueueId, tuple[int, float]]
    """The place and the end of the piece's latest use of each resource."""
    objects: dict[MoveId, ObjectState]
    ends: dict[ActivityId, float]
    """Of the piece's steps that others follow."""
    step: Placement | None


class Position(NamedTuple):
    """A mode for an operation and, if it enters a spot, a place in that spot's queue."""

    start: float
    mode: int
    spot: QueueId | None
    place: int


def bit(node: Node) -> int:
    return 0 if node == OUTSIDE else 1 << node
