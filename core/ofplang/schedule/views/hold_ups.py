"""Why the times of a plan or status do not say when its jobs finish."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Downtime
from ofplang.schedule.views.activities import PlanActivity, PlanStep
from ofplang.schedule.views.downtime import falls_in
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recovery import Recovery


class HoldUps(NamedTuple):
    """Each cause is a clause, such as `Wash of job a has failed`."""

    of_jobs: dict[str | None, str]
    """For each job that will not finish as things stand."""
    of_the_plan: str | None
    """Why none of the work that is still to end can be trusted to keep its times."""


def find_hold_ups(
    activities: list[PlanActivity],
    plates_of: dict[PlanActivity, list[Plate]],
    recovery: Recovery,
    downtime: list[Downtime],
    now: int | None,
) -> HoldUps:
    work = [one for one in activities if one.kind != "relay" and one.job not in recovery.past_jobs]
    steps_and_moves = (one for one in work if one.kind in ("processing", "transport"))
    needed = [one for one in steps_and_moves if not _is_dropped(one, plates_of, recovery)]
    of_jobs: dict[str | None, str] = {}
    for job, cause in _causes(needed, recovery):
        of_jobs.setdefault(job, cause)
    of_the_plan = None if now is None else next(_outdated(work, needed, plates_of, downtime), None)
    return HoldUps(of_jobs, of_the_plan)


def _is_dropped(activity: PlanActivity, plates_of: dict[PlanActivity, list[Plate]], recovery: Recovery) -> bool:
    """Whether it is work for removed plates. A step with no plate is taken to have needed their data."""
    if not recovery.removed or activity.status not in ("failed", "cancelled"):
        return False
    if plates := plates_of.get(activity):
        return all((plate.job, plate.name) in recovery.removed for plate in plates)
    return activity.cancelled and any(job == activity.job for job, _ in recovery.removed)


def _causes(work: list[PlanActivity], recovery: Recovery) -> Iterator[tuple[str | None, str]]:
    """Those that tell a person most come first."""
    yield from ((one.job, f"{_named(one)} has failed") for one in work if one.status == "failed")
    yield from ((one.job, f"{_named(one)} is overdue") for one in work if one.overdue)
    yield from ((one.job, one.cause) for one in recovery.blocked)
    for one in work:
        if one.cancelled:
            yield one.job, one.cause or f"{_named(one)} is {'blocked' if one.blocked else 'cancelled'}"


def _outdated(
    work: list[PlanActivity],
    needed: list[PlanActivity],
    plates_of: dict[PlanActivity, list[Plate]],
    downtime: list[Downtime],
) -> Iterator[str]:
    pending = [one for one in work if one.status == "pending"]
    going_on = {plate for one in pending for plate in plates_of.get(one, ())}
    for one in needed:
        if (one.status == "failed" or one.overdue) and not going_on.isdisjoint(plates_of.get(one, ())):
            yield f"the plan is older than the trouble with {_named(one)}"
    for one in work:
        if one.delay:
            yield f"{_named(one)} has not {'ended' if one.status == 'running' else 'started'} on time"
    outages = defaultdict(list)
    for down in downtime:
        outages[down.machine].append(down)
    for one in pending if outages else ():
        for machine in one.machines:
            if any(falls_in(down, one.start, one.end) for down in outages.get(machine, ())):
                yield f"{machine} is down when {_named(one)} needs it"


def _named(activity: PlanActivity) -> str:
    name = activity.subject if isinstance(activity, PlanStep) else f"the {activity.subject}"
    return f"{name} of job {activity.job}" if activity.job else name
