"""Adding waits to a network until every maximum holds, each under as large a share of the overruns as it can take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ofplang.schedule.execution.reserve.demands import NO_CAUSES, Causes, Conflict, Demands, Need
from ofplang.schedule.execution.reserve.temporal import (
    FLOAT_ERROR,
    Maximum,
    Piece,
    PieceId,
    TemporalNetwork,
    Wait,
    Waits,
)
from ofplang.schedule.graphs import strongly_connected

MISSED = -1.0
"""The share of a maximum that does not hold even if all work is on time. Nothing waits for its sake."""
_HALVINGS = 7
_STEP = 0.25
"""By how much a share falls when maxima are in each other's way."""
_CAREFUL_ROUNDS = 6
"""After so many, all the maxima of a conflict give way together."""
_MOST_DOWNTIMES = 6
"""Put off past one downtime, an origin may meet the next. That ends when its work fits, and it may fit nowhere."""


class Controlled(NamedTuple):
    network: TemporalNetwork
    shares: list[float]
    """Each maximum holds as long as no work takes more than that share of its overrun."""
    on_the_way: dict[int, list[PieceId]]
    """For each maximum, the pieces that could delay its end."""


def control(
    pieces: Sequence[Piece], waits: Sequence[Waits], maxima: Sequence[Maximum], *, must_protect: bool
) -> Controlled:
    """The waits must make no circle. If it `must_protect` every maximum and cannot, it raises `Conflict`."""
    shares, rounds = [1.0] * len(maxima), 0
    while (attempt := _Round(TemporalNetwork(pieces, waits), maxima, shares)).conflicts:
        if must_protect:
            raise Conflict(NO_CAUSES)
        if rounds:
            shares = attempt.lowered_shares(is_careful=rounds <= _CAREFUL_ROUNDS)
        else:
            plain = TemporalNetwork(pieces, waits)
            plain.sort()
            shares = [_largest_share(plain, maximum, 1) for maximum in maxima]
        rounds += 1
    return Controlled(attempt.network, shares, attempt.on_the_way)


def _largest_share(network: TemporalNetwork, maximum: Maximum, most: float) -> float:
    def holds(share: float) -> bool:
        try:
            Demands(network, {}, maximum, share)
        except Conflict:
            return False
        return True

    if holds(most):
        return most
    if not holds(0):
        return MISSED
    enough, too_much = 0.0, most
    for _ in range(_HALVINGS):
        middle = (enough + too_much) / 2
        enough, too_much = (middle, too_much) if holds(middle) else (enough, middle)
    return enough


class _Round:
    """Meets the demands of every maximum again and again, as a wait for one can delay the end of another."""

    def __init__(self, network: TemporalNetwork, maxima: Sequence[Maximum], shares: Sequence[float]) -> None:
        self.network, self._maxima, self._shares = network, maxima, shares
        self.conflicts: list[tuple[int, Causes]] = []
        """A maximum that does not hold, and the others that have a part in that."""
        self.on_the_way: dict[int, list[PieceId]] = {}
        self._causes: dict[tuple[PieceId, Wait | None], Causes] = {}
        self._downtimes: Counter[int] = Counter()
        self._has_changed, self._has_circles = True, False
        while self._has_changed and not self.conflicts:
            self._has_changed = False
            self._has_circles = not network.sort()
            if self._has_circles:
                self._note_circles()
            else:
                self._meet_all()

    def lowered_shares(self, *, is_careful: bool) -> list[float]:
        shares = list(self._shares)
        for failed, others in self.conflicts:
            for one in self._giving_way(failed, others, is_careful):
                share = self._shares[one]
                lower = max(0, share - _STEP) if share else MISSED
                if share and one == failed and is_careful and not self._has_circles:
                    exact = max(0, _largest_share(self.network, self._maxima[one], share))
                    lower = exact if exact < share else lower
                shares[one] = min(shares[one], lower)
        return shares

    def _giving_way(self, failed: int, others: Causes, is_careful: bool) -> list[int]:
        """The least protected gives way first, so that as many as possible keep their whole reserve."""
        shares = self._shares
        if self._maxima[failed].gives_way:
            return [failed]
        involved = [one for one in (failed, *sorted(others)) if shares[one] > 0]
        if involved:
            return [min(involved, key=shares.__getitem__)] if is_careful else involved
        # Downtime hides what made the work late for it.
        return [one for one in NO_CAUSES.union(*self._causes.values()) if shares[one] > 0] or [failed]

    def _meet_all(self) -> None:
        """The latest first, as a wait mostly matters to the maxima that began before it."""
        ranks = self.network.ranks

        def rank(index: int) -> int:
            origin = self._maxima[index].origin
            return -1 if origin is None else ranks[origin]

        for index in sorted(range(len(self._maxima)), key=rank, reverse=True):
            if self._shares[index] != MISSED:
                try:
                    self._meet(index)
                except Conflict as conflict:
                    self.conflicts.append((index, conflict.causes))

    def _meet(self, index: int) -> None:
        network, origin = self.network, self._maxima[index].origin
        demands = Demands(network, self._causes, self._maxima[index], self._shares[index])
        self.on_the_way[index] = demands.on_the_way
        if origin is None:
            return
        for wait, need in demands.waits.items():
            if need.length > network.waits[origin].get(wait, 0) + FLOAT_ERROR:
                network.waits[origin][wait] = need.length
                self._note_change(origin, wait, index, need)
        self._put_off(origin, index, demands.not_before)
        self._downtimes[index] += self._put_off(origin, index, demands.after_downtime)
        if self._downtimes[index] > _MOST_DOWNTIMES:
            raise Conflict(demands.after_downtime.causes)

    def _put_off(self, origin: PieceId, index: int, need: Need) -> bool:
        if is_later := need.length > self.network.not_before[origin] + FLOAT_ERROR:
            self.network.not_before[origin] = need.length
            self._note_change(origin, None, index, need)
        return is_later

    def _note_change(self, origin: PieceId, wait: Wait | None, index: int, need: Need) -> None:
        self._causes[origin, wait] = need.causes | {index}
        self._has_changed = True

    def _note_circles(self) -> None:
        for circle in map(set, strongly_connected(self.network.successors())):
            waits = ((piece, wait) for piece in circle for wait in self.network.waits[piece] if wait.piece in circle)
            if causes := NO_CAUSES.union(*(self._causes.get(wait, ()) for wait in waits)):
                self.conflicts.append((max(causes), causes))
