"""Which missed limits are real.

A plan counts in whole units, and the service takes milliseconds of its own, so a miss on paper may be none at all.
"""

from __future__ import annotations

from collections.abc import Iterable

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.live.state.plan import Plan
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


def misses_of(state: State, plan: Plan, now: float) -> list[Data]:
    """Those of the recent jobs that have finished, and those of the open ones.

    A miss that an earlier plan foresaw gets no second event when its time runs out, so the clock tells of those.
    """
    finished = (miss for summary in state.retired if summary["state"] == "finished" for miss in summary["missed"])
    standing = standing_misses(plan.misses, state)
    known, long_ago = set(map(limit_of, standing)), now - 1 - least_miss(state.unit)  # a plan's times are rounded down
    run_out = (risk for risk in plan.risks if risk["runs_out"] <= long_ago and limit_of(risk) not in known)
    of_open_jobs = (*standing, *(risk | {"is_open": True} for risk in run_out))
    return [*finished, *(miss for miss in of_open_jobs if miss["job"] in state.workflows)]


def id_of_miss(miss: Data) -> str:
    """Its name in commands, which is the same for any two reports of one miss."""
    kind, job, plate, node, limit = limit_of(miss)
    return f"{job}/" + "-".join(filter(None, [kind, ".".join(map(str, node)), plate, str(limit)]))
