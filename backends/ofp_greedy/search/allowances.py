"""Missing soft limits by as little as possible, when a block cannot keep them all."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ofp_greedy.search.placement import Placed
from ofplang.schedule.network import Lag

Attempt = Callable[[Mapping[Lag, int], Placed], Placed | None]
"""Search for a placement within some allowances, with another as a guide."""


def miss_least(best: Placed, least: Mapping[Lag, int], attempt: Attempt, has_work_left: Callable[[], bool]) -> Placed:
    """By bisection: first the worst miss, and then each as far as the others let it. None can be below its `least`."""

    def miss(lag: Lag) -> int:
        return best.excesses.get(lag, least[lag]) - least[lag]

    def lower(lags: list[Lag], first_try: int) -> None:
        nonlocal best
        too_little, allowed = -1, first_try
        while too_little < allowed < max(map(miss, lags)) and has_work_left():
            misses = {lag: miss(lag) for lag in least} | dict.fromkeys(lags, allowed)
            if found := attempt({lag: least[lag] + misses[lag] for lag in least}, best):
                best = found
            else:
                too_little = allowed
            allowed = (too_little + max(map(miss, lags))) // 2

    lower(list(least), max(map(miss, least)) // 2)
    for lag in sorted(least, key=miss, reverse=True):
        lower([lag], 0)
    return best
