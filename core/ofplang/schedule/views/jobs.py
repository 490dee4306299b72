"""How far each job has come, and when it finishes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Data, elements
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.documents.plain import element_name
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanStep, optional_text
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.hold_ups import HoldUps
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recorded_misses import Rounding
from ofplang.schedule.views.recovery import Recovery

_PARTLY_LISTED = "the status does not list all the work"


class JobSummary(NamedTuple):
    """`id` is None for a plan's only, unnamed workflow."""

    id: str | None
    state: str
    finish: int | None
    """None if the job is held up or was withdrawn, or if the document leaves out some of it."""
    earliest_finish: int | None
    """Its finish or, if it has none but may yet get one, a time before which that cannot be."""
    held_up_by: str | None
    """Why it has no finish, as a clause."""
    promise: int | None
    deadline: int | None
    fingerprint: str | None
    priority: int
    due: int | None
    release: int | None
    """None for a past job, whose record does not say."""
    miss: Miss | None = None
    """Of its deadline."""
    is_assumed: bool = False
    """Whether its finish rests on assumed outcomes."""

    @property
    def title(self) -> str:
        return f"{self.id} (priority {self.priority})" if self.priority else self.id or ""

    @property
    def heading(self) -> str:
        """Its title, where nothing else says that it was withdrawn."""
        return f"{self.id} (withdrawn)" if self.state == "withdrawn" else self.title

    @property
    def deadline_margin(self) -> int | None:
        """With no `finish`, it can only shrink."""
        if self.deadline is None or self.earliest_finish is None:
            return None
        margin = self.deadline - self.earliest_finish
        return margin if self.miss else max(0, margin)

    @property
    def due_margin(self) -> int | None:
        return None if self.due is None or self.earliest_finish is None else self.due - self.earliest_finish

    @property
    def deadline_missed_by(self) -> int:
        return max(0, -(self.deadline_margin or 0))

    @property
    def late_by(self) -> int:
        """Against its due time. With no `finish`, this is how late it is so far."""
        return max(0, -(self.due_margin or 0))


def job_margin_text(job: JobSummary, margin: int, clock: Clock, *, is_deadline: bool) -> str:
    """As in `5m to spare`, `missed by 2m` or `at least 2m late`."""
    amount = clock.text(abs(margin))
    if job.finish is None:
        amount = f"{'at least' if margin < 0 else 'at most'} {amount}"
    if margin < 0:
        text = f"missed by {amount}" if is_deadline else f"{amount} late"
    else:
        text = f"{amount} to spare" if margin or job.finish is None else "just met"
    return f"{text} (assumed)" if job.is_assumed else text


def lateness_text(job: JobSummary, clock: Clock) -> str:
    return job_margin_text(job, -job.late_by, clock, is_deadline=False)


def read_jobs(
    document: Data,
    activities: list[PlanActivity],
    plates: list[Plate],
    recovery: Recovery,
    hold_ups: HoldUps,
    rounding: Rounding,
) -> list[JobSummary]:
    """Past jobs, and then the roster in its order."""
    listed = (*document.get("x-past-jobs", ()), *(document.get("jobs") or ()))
    roster = {optional_text(entry, "id"): entry for entry in listed}
    work: dict[str | None, list[PlanActivity]] = {job: [] for job in roster}
    for activity in activities:
        if isinstance(activity, PlanStep | PlanMove):
            work.setdefault(activity.job, []).append(activity)
    present = (plate for plate in plates if (plate.job, plate.name) not in recovery.removed)
    on_their_way = {plate.job for plate in present if not plate.path[-1].is_last}
    jobs = []
    for job, own in work.items():
        entry = roster.get(job, document)
        is_partly_listed = not own or job in on_their_way or _has_unlisted_inputs(job, entry, own, recovery)
        if recovery.keeps_going or job in recovery.past_jobs:
            own = [activity for activity in own if activity.status not in ("failed", "cancelled")]
        found = _as_listed(job, entry, own, is_partly_listed, recovery)
        found = _as_things_stand(found, is_partly_listed, hold_ups, recovery, document.get("now"))
        jobs.append(found if job in recovery.past_jobs else _with_deadline(found, document, rounding))
    return jobs


def _has_unlisted_inputs(job: str | None, entry: Data, work: list[PlanActivity], recovery: Recovery) -> bool:
    listed = {str(move.source) for move in work if isinstance(move, PlanMove)}
    bound = (entry.get("interface") or {}).get("inputs") or {}
    names = (element_name(printable(port), index) for port, spots in bound.items() for index, _ in elements(spots))
    return any(name not in listed and (job, name) not in recovery.removed for name in names)


def _as_listed(
    job: str | None, entry: Data, work: list[PlanActivity], is_partly_listed: bool, recovery: Recovery
) -> JobSummary:
    statuses = {activity.status for activity in work if activity.kind in ("processing", "transport")}
    finish = _finish(work, set((entry.get("interface") or {}).get("outputs") or {}))
    return JobSummary(
        id=job,
        state=_state(statuses | {"pending"} if is_partly_listed else statuses),
        finish=finish,
        earliest_finish=finish,
        held_up_by=None,
        promise=entry.get("bound"),
        deadline=None,
        fingerprint=optional_text(entry, "fingerprint"),
        priority=entry.get("x-priority", 0) if job else 0,
        due=entry.get("x-due") if job else None,
        release=None if job in recovery.past_jobs else entry.get("release") or 0,
    )


def _as_things_stand(
    job: JobSummary, is_partly_listed: bool, hold_ups: HoldUps, recovery: Recovery, now: int | None
) -> JobSummary:
    if recovery.past_jobs.get(job.id) == "withdrawn":
        return job._replace(state="withdrawn", finish=None, earliest_finish=None)
    if job.state == "stopped":
        return job._replace(finish=None, earliest_finish=None, held_up_by=hold_ups.of_jobs.get(job.id))
    earliest = None if now is None else max(now, job.finish or 0)
    if cause := hold_ups.of_jobs.get(job.id):
        return job._replace(state="blocked", finish=None, earliest_finish=earliest, held_up_by=cause)
    if is_partly_listed:
        return job._replace(finish=None, earliest_finish=earliest, held_up_by=None if now is None else _PARTLY_LISTED)
    if hold_ups.of_the_plan and job.state != "done" and job.finish is not None:
        return job._replace(finish=None, earliest_finish=earliest, held_up_by=hold_ups.of_the_plan)
    return job


def _with_deadline(job: JobSummary, document: Data, rounding: Rounding) -> JobSummary:
    stated: int | Mapping[str, int] | None = document.get("x-deadline")
    deadline = stated.get(job.id or "") if isinstance(stated, Mapping) else stated
    if deadline is None or job.earliest_finish is None or job.earliest_finish <= deadline:
        return job._replace(deadline=deadline)
    miss = Miss("deadline", job.id, None, (), deadline, job.earliest_finish)
    return job._replace(deadline=deadline, miss=None if rounding.excuses(miss) else miss)


def _state(statuses: set[str]) -> str:
    if statuses & {"failed", "cancelled"}:
        return "stopped"
    if statuses <= {"pending"}:
        return "planned"
    return "done" if statuses == {"completed"} else "running"


def _finish(work: list[PlanActivity], bound_outputs: set[str]) -> int | None:
    """An unbound output that has come to rest may be moved aside later, which is no longer its job's work."""
    at_rest = set()
    ends = []
    for activity in work:
        if isinstance(activity, PlanMove) and not activity.target.node and activity.target.name not in bound_outputs:
            if activity.target in at_rest:
                continue
            if activity.status == "completed":
                at_rest.add(activity.target)
        ends.append(activity.earliest_end)
    return max(ends, default=None)
