"""Missing soft limits by as little as possible, when a block cannot keep them all."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ofp_greedy.search.placement import Placement
from ofplang.schedule.network import Lag

Attempt = Callable[[Mapping[Lag, int]], bool]
"""Go on with the placement under further allowances, and say whether that came to an end. If not, nothing changes."""

_PRECISION = 16
"""A bisection ends within one part in so many."""


def least_allowances(placement: Placement) -> dict[Lag, int]:
    """For each soft lag, by how much it is exceeded whatever is decided: one that counts from history may be."""
    return {lag: placement.excess(lag) if lag.since is None else 0 for lag in placement.block.max_lags if lag.soft}


def miss_least(placement: Placement, attempt: Attempt, should_stop: Callable[[], bool]) -> bool:
    """First the least allowance that will do for all lags alike, and then each miss as small as the others let it be."""
    least, undecided = least_allowances(placement), placement.mark()
    if not attempt({}):
        return False
    best: dict[Lag, int] = {}
    too_little, enough = 0, max(_misses(placement, least).values(), default=0)
    while not _is_narrow(too_little, enough) and not should_stop():
        placement.go_back(undecided)
        middle = (too_little + enough) // 2
        if attempt(allowances := {lag: excess + middle for lag, excess in least.items()}):
            best, enough = allowances, max(_misses(placement, least).values(), default=0)
        else:
            too_little = middle
    if placement.allowances != best or placement.mark() == undecided:
        placement.go_back(undecided)
        if not attempt(best):
            return False
    misses = _misses(placement, least)
    placement.allow({lag: excess + misses.get(lag, 0) for lag, excess in least.items()})
    for lag in sorted(misses, key=misses.__getitem__, reverse=True):
        _lower(placement, lag, least[lag], attempt, should_stop)
    return True


def _misses(placement: Placement, least: Mapping[Lag, int]) -> dict[Lag, int]:
    """By how much more than need be each lag is exceeded, if it is."""
    beyond = {lag: placement.excess(lag) - excess for lag, excess in least.items() if placement.applies(lag)}
    return {lag: miss for lag, miss in beyond.items() if miss > 0}


def _lower(placement: Placement, lag: Lag, least: int, attempt: Attempt, should_stop: Callable[[], bool]) -> None:
    too_little, allowance = least - 1, least
    while too_little < allowance < placement.excess(lag) and not should_stop():
        if not attempt({lag: allowance}):
            too_little = allowance
        allowance = (too_little + placement.excess(lag)) // 2


def _is_narrow(low: int, high: int) -> bool:
    return high - low <= max(1, high // _PRECISION)
