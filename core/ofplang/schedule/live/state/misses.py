"""Which missed limits are real.

A plan counts in whole units, and the service takes milliseconds of its own, so a miss on paper may be none at all.
"""

from __future__ import annotations

from collections.abc import Iterable

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.live.state.run import State


def real_misses(planned: Iterable[Data], state: State) -> list[Data]:
    """Those of a plan that rounding cannot explain, or that have been told of already."""
    told = set(map(limit_of, state.missed))

    def is_real(miss: Data) -> bool:
        rounding = 0 if miss["kind"] == "deadline" else MOST_ROUNDING
        return limit_of(miss) in told or abs(miss["actual"] - miss["limit"]) - rounding >= least_miss(state.unit)

    return list(filter(is_real, planned))


def standing_misses(planned: Iterable[Data], state: State) -> list[Data]:
    """The real misses of a plan, and those that have happened since it was made."""
    real = real_misses(planned, state)
    known = set(map(limit_of, real))
    return [*real, *(miss for miss in state.missed if miss.get("measured") and limit_of(miss) not in known)]
