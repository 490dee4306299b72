"""Adding waits to a network until every maximum holds, each under as large a share of the overruns as it can take."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from ofplang.schedule.execution.reserve.demands import NO_CAUSES, Causes, Conflict, Demands, Need
from ofplang.schedule.execution.reserve.temporal import (
    FLOAT_ERROR,
    Maximum,
    Piece,
    PieceId,
    Standing,
    TemporalNetwork,
    Wait,
    Waits,
)
from ofplang.schedule.graphs import strongly_connected

MISSED = -1.0
"""The share of a maximum that does not hold even if all work is on time."""
_HALVINGS = 7
_STEP = 0.25
"""By how much the share of a maximum falls when it is in another's way."""
_CAREFUL_ROUNDS = 12
"""After so many in which some have given way, they give up all of their reserve at once."""
_MOST_CHANGES = 12
"""A maximum whose demands keep growing gives way. Its origin may be put off past one downtime after another."""


def control_of(
    pieces: Sequence[Piece], waits: Sequence[Waits], maxima: Sequence[Maximum], *, must_protect: bool
) -> Control:
    """The waits must make no circle. If it `must_protect` every maximum and cannot, it raises `Conflict`.

    Where the plan's own times miss a maximum, waiting may mend that. If it makes another miss worse, of no lower
    standing, the plan's misses stay as they are, because the planner has weighed them against each other.
    """
    control = Control(pieces, waits, maxima, [1.0] * len(maxima), must_protect=must_protect)
    missed = [maximum for maximum, share in zip(maxima, control.shares, strict=True) if share == MISSED]
    worse = [one for one in missed if control.network.excess(one) > control.plain.excess(one) + FLOAT_ERROR]
    if not worse:
        return control
    highest = max(one.standing for one in worse)
    excesses = [control.plain.excess(one) if one.standing <= highest else 0 for one in maxima]
    if not any(excesses):
        return control
    widened = [one._replace(most=one.most + excess) for one, excess in zip(maxima, excesses, strict=True)]
    control = Control(pieces, waits, widened, [0.0 if excess else 1.0 for excess in excesses], must_protect=False)
    for index, excess in enumerate(excesses):
        if excess:
            control.shares[index] = MISSED
            control.demands.pop(index, None)
    return control


class Control:
    """Meets the demands of the maxima again and again, as a wait for one can delay the end of another."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        waits: Sequence[Waits],
        maxima: Sequence[Maximum],
        shares: Sequence[float],
        *,
        must_protect: bool,
    ) -> None:
        self.network = TemporalNetwork(pieces, waits)
        self.shares = list(shares)
        """Each maximum holds as long as no work takes more than that share of its overrun."""
        self._shares_when_begun = list(shares)
        self.demands: dict[int, Demands] = {}
        self._maxima, self._must_protect = maxima, must_protect
        self._causes: dict[tuple[PieceId, Wait | None], Causes] = {}
        self._changes: Counter[int] = Counter()
        self._careful_rounds = _CAREFUL_ROUNDS
        self._tried_alone: set[int] = set()
        self._changed: set[PieceId] = set()
        """The pieces whose waits have changed in this round."""
        self._giving_way: set[int] = set()
        self._round(set())
        while self._changed or self._giving_way:
            self._give_way()
            self._round(self._changed)

    def _round(self, changed_before: set[PieceId]) -> None:
        """The latest first, as a wait mostly matters to the maxima that began before it."""
        if not self.network.sort():
            self._note_circles()
            return
        self._changed = set()
        ranks = self.network.ranks
        origins = [-1 if maximum.origin is None else ranks[maximum.origin] for maximum in self._maxima]
        for index in sorted(range(len(origins)), key=origins.__getitem__, reverse=True):
            known = self.demands.get(index)
            if self.shares[index] != MISSED and not (known and known.still_stand(changed_before)):
                self._meet(index)

    def _meet(self, index: int) -> None:
        self.demands.pop(index, None)
        try:
            demands = Demands(self.network, self._causes, self._maxima[index], self.shares[index])
        except Conflict as conflict:
            if self._must_protect:
                raise
            if self._lower_own_share(index, conflict.causes):
                self._meet(index)
            return
        self.demands[index] = demands
        if (origin := self._maxima[index].origin) is None:
            return
        is_changed = [self._add_wait(origin, wait, need, index) for wait, need in demands.waits.items()]
        if self._put_off(origin, demands.not_before, index) or any(is_changed):
            self._changed.add(origin)
            self._changes[index] += 1
            if self._changes[index] > _MOST_CHANGES:
                self._giving_way.add(index)

    def _add_wait(self, origin: PieceId, wait: Wait, need: Need, index: int) -> bool:
        if is_longer := need.length > self.network.waits[origin].get(wait, 0) + FLOAT_ERROR:
            self.network.waits[origin][wait], self._causes[origin, wait] = need.length, need.causes | {index}
        return is_longer

    def _put_off(self, origin: PieceId, need: Need, index: int) -> bool:
        if is_later := need.length > self.network.not_before[origin] + FLOAT_ERROR:
            self.network.not_before[origin], self._causes[origin, None] = need.length, need.causes | {index}
        return is_later

    def _lower_own_share(self, failed: int, others: Causes) -> bool:
        """Returns False if it is for others to give way, or if it is missed."""
        shares, maximum = self.shares, self._maxima[failed]
        share = shares[failed]
        if failed not in self._tried_alone:
            self._tried_alone.add(failed)
            shares[failed] = _largest_share(self.plain, maximum, share)
            if shares[failed] < share:
                return shares[failed] != MISSED
        if weaker := [one for one in others if self._gives_way_to(one, failed)]:
            self._giving_way.add(min(weaker, key=self._weakness))
            return False
        if share > 0:
            shares[failed] = max(0, _largest_share(self.network, maximum, share))
            return True
        # Downtime hides what made the work late for it.
        anyone = NO_CAUSES.union(*self._causes.values())
        self._giving_way.update([one for one in anyone if self._gives_way_to(one, failed)] or [failed])
        return False

    def _gives_way_to(self, one: int, other: int) -> bool:
        """Of equal standing, the less protected gives way, but not so far as to be missed for another's reserve."""
        standing, other_standing = self._maxima[one].standing, self._maxima[other].standing
        if standing != other_standing:
            return standing < other_standing
        return 0 < self.shares[one] < (self.shares[other] or math.inf)

    def _weakness(self, index: int) -> tuple[Standing, float, int]:
        """The least gives way first."""
        return self._maxima[index].standing, self.shares[index] or math.inf, index

    def _note_circles(self) -> None:
        for circle in map(set, strongly_connected(self.network.successors())):
            waits = ((piece, wait) for piece in circle for wait in self.network.waits[piece] if wait.piece in circle)
            if causes := NO_CAUSES.union(*(self._causes.get(wait, ()) for wait in waits)):
                self._giving_way.add(min(causes, key=self._weakness))

    def _give_way(self) -> None:
        if not self._giving_way:
            return
        if self._must_protect:
            raise Conflict(frozenset(self._giving_way))
        giving_way, self._giving_way = self._giving_way, set()
        self._changes.clear()
        if any(self.shares[index] == 0 for index in giving_way) and self._has_lower_shares():
            # Waits that were added for the larger shares may be all that is in the way.
            self._shares_when_begun = self.shares.copy()
            self._take_back(set(range(len(self._maxima))))
            return
        self._careful_rounds -= 1
        step = _STEP if self._careful_rounds >= 0 else 1
        for index in giving_way:
            self.shares[index] = max(0, self.shares[index] - step) if self.shares[index] > 0 else MISSED
        self._take_back(giving_way)

    def _has_lower_shares(self) -> bool:
        """Since the network last had no added waits. Being missed is no lower than a share of 0."""
        return any(max(0, now) < then for now, then in zip(self.shares, self._shares_when_begun, strict=True))

    def _take_back(self, maxima: set[int]) -> None:
        """What was added for their sake. Whatever of it another maximum needs is added again."""
        for (piece, wait), causes in list(self._causes.items()):
            if not causes.isdisjoint(maxima):
                del self._causes[piece, wait]
                self.network.restore(piece, wait)
                self._changed.add(piece)
        for index in list(self.demands):
            if index in maxima or self._maxima[index].origin in self._changed:
                del self.demands[index]

    @cached_property
    def plain(self) -> TemporalNetwork:
        """Without the added waits."""
        plain = TemporalNetwork(self.network.pieces, self.network.planned_waits)
        plain.sort()
        return plain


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
