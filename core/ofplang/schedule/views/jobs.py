"""How far each job has come, and when it finishes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanStep, optional_text
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recovery import Recovery


class JobSummary(NamedTuple):
    """`id` is None for a plan's only, unnamed workflow.

    There is no `finish` if the job has stopped, is blocked or was withdrawn, or if the document leaves out some of it.
    """

    id: str | None
    state: str
    finish: int | None
    promise: int | None
    deadline: int | None
    fingerprint: str | None
    priority: int
    due: int | None
    earliest_finish: int | None
    """Its finish or, if it has none but may yet get one, `now`."""
    is_assumed: bool = False
    """Whether its finish rests on assumed outcomes."""

    @property
    def title(self) -> str:
        return f"{self.id} (priority {self.priority})" if self.priority else self.id or ""

    @property
    def deadline_missed_by(self) -> int:
        return _excess(self.finish, self.deadline)

    @property
    def late_by(self) -> int:
        """Against its due time. With no `finish`, this is how late it is so far."""
        return _excess(self.earliest_finish, self.due)


def lateness_text(job: JobSummary, clock: Clock) -> str:
    return f"{'at least ' if job.finish is None else ''}{clock.text(job.late_by)} late"


def _excess(time: int | None, limit: int | None) -> int:
    return 0 if time is None or limit is None else max(0, time - limit)


def read_jobs(
    document: Data, activities: list[PlanActivity], plates: list[Plate], recovery: Recovery
) -> list[JobSummary]:
    """Past jobs, and then the roster in its order."""
    listed = (*document.get("x-past-jobs", ()), *(document.get("jobs") or ()))
    roster = {optional_text(entry, "id"): entry for entry in listed}
    work: dict[str | None, list[PlanActivity]] = {job: [] for job in roster}
    for activity in activities:
        if isinstance(activity, PlanStep | PlanMove):
            work.setdefault(activity.job, []).append(activity)
    partly_listed = {plate.job for plate in plates if not plate.path[-1].is_last}
    held_up = _held_up(activities, plates, recovery)
    jobs = []
    for job, own in work.items():
        if recovery.keeps_going or job in recovery.past_jobs:
            own = [activity for activity in own if activity.status not in ("failed", "cancelled")]
        deadline = None if job in recovery.past_jobs else _deadline(document, job)
        found = _job(job, roster.get(job, document), own, job in partly_listed, deadline)
        if job in held_up:
            found = found._replace(state=held_up[job], finish=None, earliest_finish=None)
        if found.finish is None and found.state not in ("stopped", "withdrawn"):
            found = found._replace(earliest_finish=document.get("now"))
        jobs.append(found)
    return jobs


def _held_up(activities: list[PlanActivity], plates: list[Plate], recovery: Recovery) -> dict[str | None, str]:
    """The state of each job that will not finish as things stand. A removed plate's work holds nothing up."""
    removed = recovery.removed
    unfinished = {entry.job for entry in recovery.blocked}
    if recovery.keeps_going:
        of_plates: dict[PlanActivity, object] = {
            stop.activity: (plate.job, plate.name) for plate in plates for stop in plate.path
        }
        failed = (one for one in activities if one.status == "failed" and isinstance(one, PlanStep | PlanMove))
        unfinished |= {one.job for one in failed if of_plates.get(one) not in removed}
    withdrawn = {job: state for job, state in recovery.past_jobs.items() if state == "withdrawn"}
    return dict.fromkeys(unfinished, "blocked") | withdrawn


def _deadline(document: Data, job: str | None) -> int | None:
    stated: int | Mapping[str, int] | None = document.get("x-deadline")
    return stated.get(job or "") if isinstance(stated, Mapping) else stated


def _job(
    job: str | None, entry: Data, work: list[PlanActivity], partly_listed: bool, deadline: int | None
) -> JobSummary:
    statuses = {activity.status for activity in work if activity.kind in ("processing", "transport")}
    state = _state(statuses | {"pending"} if partly_listed else statuses)
    bound_outputs = (entry.get("interface") or {}).get("outputs") or {}
    finish = None if state == "stopped" or partly_listed else _finish(work, set(bound_outputs))
    return JobSummary(
        id=job,
        state=state,
        finish=finish,
        promise=entry.get("bound"),
        deadline=deadline,
        fingerprint=optional_text(entry, "fingerprint"),
        priority=entry.get("x-priority", 0) if job else 0,
        due=entry.get("x-due") if job else None,
        earliest_finish=finish,
    )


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
        ends.append(activity.end)
    return max(ends, default=None)
