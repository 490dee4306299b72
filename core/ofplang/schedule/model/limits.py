"""Limits on the time between two moments: longest waits, gaps, spreads and deadlines."""

from enum import Enum
from typing import NamedTuple

from ofplang.schedule.model.work import ActivityId


class Edge(Enum):
    ACTIVITY_START = "activity_start"
    ACTIVITY_END = "activity_end"
    MOVE_START = "move_start"
    MOVE_END = "move_end"
    JOB_COMPLETION = "job_completion"


class Moment(NamedTuple):
    """A time that a schedule decides. `of` is the id of the activity, move or job."""

    edge: Edge
    of: int


class LimitKind(Enum):
    MAX_WAIT = "max_wait"
    GAP = "gap"
    DEADLINE = "deadline"


class Limit(NamedTuple):
    """`until` comes at most `most` after `since`, or after time zero if there is no `since`."""

    kind: LimitKind
    since: Moment | None
    until: Moment
    most: int
    label: str
    """The limit as the user stated it, in words for a message. Every plate's copy of it has the same label."""
    when: tuple[ActivityId, frozenset[int]] | None = None
    """It applies only if that activity runs in one of those modes."""
    soft: bool = False
    """It may be missed, at a cost. Its `most` includes any miss that no schedule can avoid."""


class MinGap(NamedTuple):
    """`until` comes at least `least` after `since`, or after time zero. Both are edges of steps.

    A minimum from an end to a start is a `Precedence` instead.
    """

    since: Moment | None
    until: Moment
    least: int


class Stretch(NamedTuple):
    """The time from `since`, or from time zero, to `until`, less an `offset`."""

    since: Moment | None
    until: Moment
    offset: int = 0


class Spread(NamedTuple):
    """The longest of some stretches is at most `most` longer than the shortest."""

    stretches: tuple[Stretch, ...]
    most: int
    label: str
    settled: tuple[int, ...] = ()
    """The shortest and the longest of those that history has settled, if any."""
    soft: bool = False
