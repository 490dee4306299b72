"""`x-hours`, as downtime without end.

Where the clocks never change, each week is like the last. Elsewhere no period is exact, so the hours are written out
for a year past the latest time that work waits for. From then on a machine counts as down whenever it would be in
summer or in winter, which keeps every plan valid.
"""

from __future__ import annotations

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.documents import Clock, Document, Environment, clock_of
from ofplang.schedule.documents.shifts import WEEK
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.model import FOREVER, Repeat, Span

_YEAR = timedelta(weeks=53)
_MOST_YEARS = 10
"""Written out, however far off the times in the document are."""


class OffHours(NamedTuple):
    """When a machine is outside its working hours, from `now` on."""

    spans: list[Span]
    repeats: list[Repeat]
    longest_shift: int


def check_hours(environment: Environment, document: Document, findings: Findings) -> None:
    for machine in environment.hours if document.start is None else ():
        message = (
            f"{machine} has working hours, so the document must say when time 0 is: "
            "add a line such as `x-start: 2027-01-04 08:00`"
        )
        path = (*environment.path_of(machine), "x-hours")
        findings.error("start_not_stated", message, path, source=environment.source, like="x-hours")


def off_hours_of(environment: Environment, document: Document, now: int) -> dict[str, OffHours]:
    """For each machine whose working hours leave out any of the week."""
    clock = clock_of(document.plain, environment.unit) if environment.hours else None
    if clock is None:
        return {}
    year = _YEAR // clock.unit
    exact_until = min(_latest_time_waited_for(document, now) + year, now + _MOST_YEARS * year)
    by_hours = {hours: _off_hours(clock, hours, now, exact_until) for hours in set(environment.hours.values())}
    return {machine: found for machine, hours in environment.hours.items() if (found := by_hours[hours])}


def _latest_time_waited_for(document: Document, now: int) -> int:
    times = [
        *(job.release for job in document.jobs or ()),
        *(downtime.end for downtime in document.downtime),
        *(held.until for held in document.occupied),
        *document.recovering.values(),
    ]
    return max([now, *filter(None, times)]) + max((gap.least for gap in document.gaps), default=0)


def _off_hours(clock: Clock, hours: tuple[str, ...], now: int, exact_until: int) -> OffHours | None:
    offsets = clock.offsets(now, exact_until + _YEAR // clock.unit)
    if len(offsets) == 1:
        exact_until = now
    weekly = clock.weekly_off_hours(hours, offsets, exact_until)
    if not weekly:
        return None
    spans = clock.off_hours(hours, now, exact_until)
    spans += [(repeat.start, FOREVER) for repeat in weekly if repeat.end - repeat.start >= repeat.every]
    repeats = [repeat for repeat in weekly if repeat.end - repeat.start < repeat.every]
    week = WEEK // clock.unit
    since = min(now, clock.last_time - 3 * week)
    sample = clock.off_hours(hours, since, max(exact_until, since) + 3 * week)
    shifts = (opens_until - opens for (_, opens), (opens_until, _) in pairwise([(since, since), *sample]))
    return OffHours(spans, repeats, max(shifts))
