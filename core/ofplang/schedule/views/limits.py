"""The limits that a plan misses: those that its times show, and those that it only records."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.gaps import MeasuredGap
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.recorded_misses import Rounding, limit_of, read_misses, size_of
from ofplang.schedule.views.recovery import Recovery
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.words import path_text


def find_misses(
    meta: Data,
    stays: list[PlateStay],
    jobs: list[JobSummary],
    gaps: list[MeasuredGap],
    recovery: Recovery,
    rounding: Rounding,
) -> list[Miss]:
    """The worst first. The times win over the record, which may be older than `now`."""
    measured = [
        *(stay.miss for stay in stays if stay.miss),
        *(job.miss for job in jobs if job.miss),
        *(miss for gap in gaps for miss in gap.misses),
    ]
    said = (*read_misses(meta, "within_rounding"), *read_misses(meta, "limits_missed"), *recovery.run_out)
    recorded = {limit_of(miss): miss for miss in said if not rounding.excuses(miss)}
    for miss in measured:
        recorded.pop(limit_of(miss), None)
    return sorted([*measured, *recorded.values()], key=size_of, reverse=True)


def miss_text(miss: Miss, clock: Clock, *, has_finish: bool = True) -> str:
    if miss.kind == "deadline":
        finish = f"{'finishes at' if has_finish else 'cannot finish before'} {clock.at(miss.actual)}"
        return f"{miss.job or 'the run'} {finish}; its deadline is {clock.at(miss.limit)}"
    who = ": ".join(filter(None, (miss.job, miss.object)))
    place = f" at {path_text(miss.node)}" if miss.node else ""
    actual, limit = clock.text(miss.actual), clock.text(miss.limit)
    if miss.kind == "max_wait":
        return f"{who or 'a plate'} waits {actual}{place}; the limit is {limit}"
    bound = "minimum" if miss.actual < miss.limit else "limit"
    return f"{who or 'the run'} has a {miss.kind} of {actual}{place}; the {bound} is {limit}"
