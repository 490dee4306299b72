"""A simple temporal network with uncertainty: pieces of work that start once their waits are over, and may overrun."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ofplang.schedule.execution.reserve.calendars import Calendar
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.network import Point

PieceId = int
FLOAT_ERROR = 1e-6


class Piece(NamedTuple):
    duration: float
    overrun: float
    not_before: float
    """For work that is running, when it started."""
    calendar: Calendar | None = None

    def length(self, share: float) -> float:
        """If it takes that share of its overrun."""
        return self.duration + share * self.overrun


class Since(IntEnum):
    """What a wait counts from."""

    END = auto()
    START = auto()
    START_UNLESS_OVER = auto()
    """The wait is cut short when that work ends. That is how a reserve costs little when work is on time."""


class Wait(NamedTuple):
    piece: PieceId
    since: Since

    def after_start(self, lag: float, length: float) -> float:
        """How long after the start of that piece the wait is over, if the piece is so long."""
        if self.since is Since.END:
            return length + lag
        return lag if self.since is Since.START else min(lag, length)


Waits = dict[Wait, float]


class Standing(IntEnum):
    """A maximum is missed rather than cost one of a higher standing any of its reserve."""

    DEADLINE = auto()
    """Once a run is under way, a late job is better than a spoiled plate."""
    EXPOSED = auto()
    """An earlier plan has named it as unprotected."""
    PROTECTED = auto()


class Maximum(NamedTuple):
    """Each of some starts and ends comes at most so long after the start of the `origin`, or else after time 0."""

    origin: PieceId | None
    points: Sequence[Point]
    most: float
    uncounted: frozenset[PieceId] = frozenset()
    """The pieces whose overrun does not count against it, such as one from whose end it was stated."""
    standing: Standing = Standing.PROTECTED


class Starts(NamedTuple):
    """When each piece starts if all take one share of their overruns."""

    times: list[float]
    reopenings: dict[PieceId, float]
    """For each piece that has a calendar, the last end of downtime by then."""


class TemporalNetwork:
    def __init__(self, pieces: Sequence[Piece], waits: Sequence[Waits]) -> None:
        self.pieces, self.planned_waits = pieces, waits
        self.waits = [own.copy() for own in waits]
        self.not_before = [piece.not_before for piece in pieces]
        self.ranks: list[int] = []
        """By the time at which each starts if all are on time. A wait added since `sort` may go against them."""
        self.leads: dict[PieceId, dict[Point, float]] = {}
        """Those that have been asked for, by origin. Added waits do not change them."""
        self._order: list[PieceId] = []
        self._starts: dict[float, Starts] = {}

    def successors(self) -> list[list[PieceId]]:
        found: list[list[PieceId]] = [[] for _ in self.pieces]
        for piece, waits in enumerate(self.waits):
            for wait in waits:
                found[wait.piece].append(piece)
        return found

    def restore(self, piece: PieceId, wait: Wait | None) -> None:
        """Take back what was added to one wait of a piece, or with None to its `not_before`."""
        if wait is None:
            self.not_before[piece] = self.pieces[piece].not_before
        elif wait in self.planned_waits[piece]:
            self.waits[piece][wait] = self.planned_waits[piece][wait]
        else:
            del self.waits[piece][wait]

    def sort(self) -> bool:
        """Bring the ranks and the starts up to date. Returns False if the waits make a circle."""
        self._order, self._starts = topological_order(self.successors()), {}
        if len(self._order) < len(self.pieces):
            return False
        self._order.sort(key=self.starts(0).times.__getitem__)
        self.ranks = [0] * len(self.pieces)
        for rank, piece in enumerate(self._order):
            self.ranks[piece] = rank
        return True

    def depth(self, point: Point) -> int:
        """It grows along every way back from a point through what that waits for."""
        return -2 * self.ranks[point // 2] - point % 2

    def starts(self, share: float) -> Starts:
        """No piece starts later than this while all take at most that share, which is rounded up to a tenth."""
        share = math.ceil(10 * share) / 10
        if share not in self._starts:
            self._starts[share] = self._timed(share)
        return self._starts[share]

    def excess(self, maximum: Maximum) -> float:
        """By how much it is missed if all work takes its planned time."""
        times = self.starts(0).times
        edges = (divmod(point, 2) for point in maximum.points)
        last = max(times[piece] + is_end * self.pieces[piece].duration for piece, is_end in edges)
        excess = last - (0 if maximum.origin is None else times[maximum.origin]) - maximum.most
        return excess if excess > FLOAT_ERROR else 0

    def latest_harmless(self, pinned: Container[PieceId]) -> list[float]:
        """Until when each piece could be put off so that, even with every overrun, no pinned one is any later."""
        on_time = self.starts(0).times
        times = [math.inf] * len(self.pieces)
        for piece in reversed(self._order):
            calendar = self.pieces[piece].calendar
            room = 0 if piece in pinned else calendar.room(on_time[piece]) if calendar else math.inf
            times[piece] = max(on_time[piece], min(times[piece], on_time[piece] + room))
            for wait, lag in self.waits[piece].items():
                start = times[piece] - wait.after_start(lag, self.pieces[wait.piece].length(1))
                times[wait.piece] = min(times[wait.piece], start)
        return times

    def _timed(self, share: float) -> Starts:
        times, reopenings = self.not_before.copy(), {}
        lengths = [piece.length(share) for piece in self.pieces]
        for piece in self._order:
            time = times[piece]
            for wait, lag in self.waits[piece].items():
                time = max(time, times[wait.piece] + wait.after_start(lag, lengths[wait.piece]))
            if calendar := self.pieces[piece].calendar:
                time = calendar.fit(time)
                reopenings[piece] = calendar.last_reopening(time)
            times[piece] = time
        return Starts(times, reopenings)
