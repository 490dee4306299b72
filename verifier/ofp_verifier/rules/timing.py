"""Nothing starts before it may."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier.case import Case
from ofp_verifier.timetable import Leg, Step
from ofp_verifier.violation import Violation, broken


def check_earliest_starts(case: Case) -> Iterator[Violation]:
    """Planned work starts no earlier than `now`, nor than its job's release."""
    now = case.now
    releases = {job.id: job.release for job in case.jobs}
    latest = max([now, *releases.values()])
    for activity in case.machine_work:
        if activity.start >= latest or activity.status != "pending":
            continue
        if activity.start < now:
            yield broken("now", f"{activity} starts in the past: now is {now}", activity)
        elif activity.start < (release := releases.get(activity.job, 0)):
            yield broken("release", f"{activity} starts before the job's release at {release}", activity)


def check_precedence(case: Case) -> Iterator[Violation]:
    """A step waits for its Objects and its data, and a move for the step or the leg before it."""
    for before, after in _too_soon(case):
        statuses = before.status, after.status
        if "pending" in statuses and "cancelled" not in statuses:
            yield broken("precedence", f"{after} starts before {before} ends", after, before)


def _too_soon(case: Case) -> Iterator[tuple[Step | Leg, Step | Leg]]:
    before: Step | Leg | None
    for job in case.live:
        steps = job.steps
        for first, second in job.work.precedences:
            before, after = steps[first], steps[second]
            if before and after and after.start < before.end:
                yield before, after
    for journey in case.journeys:
        before = journey.source
        for leg in journey.legs:
            if before and leg.start < before.end:
                yield before, leg
            before = leg
        if before and journey.target and journey.target.start < before.end:
            yield before, journey.target
