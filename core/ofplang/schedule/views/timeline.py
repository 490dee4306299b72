"""Everything that the charts and the report know, all of it read from one plan or status."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Data, Downtime, load, read_document
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.documents.gates import join_at_gates
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import (
    PlanActivity,
    PlanSetup,
    PlanStep,
    find_batches,
    optional_text,
    read_activities,
)
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.decisions import PlanDecision, read_decisions, with_assumed_work
from ofplang.schedule.views.delays import set_delays
from ofplang.schedule.views.downtime import printable_downtime, read_hours
from ofplang.schedule.views.gaps import MeasuredGap, measure_gaps
from ofplang.schedule.views.hold_ups import find_hold_ups
from ofplang.schedule.views.holds import HeldSpot, StoredPlate, find_resting
from ofplang.schedule.views.jobs import JobSummary, read_jobs
from ofplang.schedule.views.limits import find_misses
from ofplang.schedule.views.plates import Plate, follow_plates
from ofplang.schedule.views.recorded_misses import Rounding
from ofplang.schedule.views.recovery import Recovery, read_recovery
from ofplang.schedule.views.stays import PlateStay, find_stays
from ofplang.schedule.views.usage import MachineUse, measure_use

PlanInput = str | os.PathLike[str] | Mapping[str, Any]

# A name that breaks the grammar can still be shown.
_HARMLESS = {"invalid_identifier", "malformed_qualified_spot", "malformed_qualified_resource"}


class StageValue(NamedTuple):
    """One stage of the objective. Only our own plans state a `bound`."""

    name: str
    value: int
    bound: int | None


class PlanTimeline(NamedTuple):
    clock: Clock
    now: int | None
    makespan: int
    """The last end of the work that has a time. See `finish`."""
    is_outdated: bool
    """Whether the run can no longer keep the times of the work that is still to end."""
    outcome: str | None
    planner: str | None
    objective: list[StageValue]
    activities: list[PlanActivity]
    """Setups among them."""
    batches: dict[PlanStep, list[PlanStep]]
    """For each step that shares a run, all the steps of that run."""
    decisions: list[PlanDecision]
    """Those still to come."""
    jobs: list[JobSummary]
    plates: list[Plate]
    plates_of: dict[PlanActivity, list[Plate]]
    plate_on: dict[tuple[PlanActivity, str | None], Plate]
    """By activity and spot."""
    stays: list[PlateStay]
    use: dict[str, MachineUse]
    holds: list[HeldSpot]
    stored: list[StoredPlate]
    downtime: list[Downtime]
    hours: dict[str, list[str]]
    gaps: list[MeasuredGap]
    misses: list[Miss]
    recovery: Recovery

    @property
    def held_up_by(self) -> list[str]:
        """Why it is not known when all the work ends."""
        return list(dict.fromkeys(job.held_up_by for job in self.jobs if job.held_up_by))

    @property
    def finish(self) -> int | None:
        return None if self.held_up_by else self.makespan

    @property
    def late_jobs(self) -> list[JobSummary]:
        return [job for job in self.jobs if job.late_by]

    @property
    def is_assumed(self) -> bool:
        """Whether the makespan rests on assumed outcomes."""
        return any(job.is_assumed for job in self.jobs)

    def is_blocked(self, activity: PlanActivity) -> bool:
        """Whether it may yet be done. A plan also marks as blocked what a removed plate or a past job never needs."""
        plates = self.plates_of.get(activity, ())
        is_removed = any((plate.job, plate.name) in self.recovery.removed for plate in plates)
        return activity.blocked and not is_removed and activity.job not in self.recovery.past_jobs

    def plates_in(self, steps: list[PlanStep]) -> list[Plate]:
        return [plate for step in steps for plate in self.plates_of.get(step, ())]

    @property
    def open_stage(self) -> StageValue | None:
        """The first stage of the objective that is not proved best."""
        return next((stage for stage in self.objective if stage.bound is not None and stage.bound < stage.value), None)

    @property
    def gap(self) -> float | None:
        """How much of `open_stage` a better plan could save, at most."""
        if stage := self.open_stage:
            return (stage.value - (stage.bound or 0)) / stage.value
        return 0 if any(stage.bound is not None for stage in self.objective) else None

    @property
    def verdict(self) -> str:
        """The outcome and the gap, as far as they are known."""
        if self.gap is None:
            return self.outcome or ""
        gap = "gap 0%" if not self.gap else "gap <0.1%" if self.gap < 0.001 else f"gap {self.gap:.1%}"
        if self.open_stage and self.open_stage.name != "makespan":
            gap += f" in {self.open_stage.name}"
        return ", ".join(filter(None, (self.outcome, gap)))


def read_timeline(plan: PlanInput) -> PlanTimeline:
    """Raises `UsageError` for a file that cannot be read, and `Refused` for one that is not a plan or status."""
    return timeline_of(_checked(plan))


def timeline_of(document: Data) -> PlanTimeline:
    """Of a document that is known to be sound. Its times need not be whole numbers."""
    meta = document["meta"] if isinstance(document.get("meta"), Mapping) else {}
    recovery = read_recovery(document, meta)
    past = document.get("x-past-jobs", ())
    entries = [*(entry for job in past for entry in job["activities"]), *document["activities"]]
    entries = list(join_at_gates(entries).entries.values())
    activities = read_activities(with_assumed_work(entries), document.get("x-setups", []))
    plates = follow_plates(activities, [printable(job["id"]) for job in (*past, *(document.get("jobs") or ()))])
    _add_barcodes(plates, document)
    plates_of, downtime, now = _plates_of(plates), printable_downtime(document), document.get("now")
    if now is not None:
        set_delays(activities, plates_of, now)
    clock = Clock.of_document(document)
    rounding = Rounding.of(meta, clock.unit)
    hold_ups = find_hold_ups(activities, plates_of, recovery, downtime, now)
    decisions = read_decisions(entries)
    assumed = {one.job for one in decisions if one.is_assumed} | {one.job for one in activities if one.assumed}
    jobs = read_jobs(document, activities, plates, recovery, hold_ups, rounding)
    jobs = [job._replace(is_assumed=job.id in assumed) for job in jobs]
    stays = _stays(plates, jobs, recovery, now, rounding)
    resting = find_resting(document, activities, plates, jobs, recovery)
    gaps = measure_gaps(document, activities, plates_of, recovery, rounding)
    is_held_up = any(job.held_up_by for job in jobs)
    work = (activity for activity in activities if not (isinstance(activity, PlanSetup) or activity.cancelled))
    return PlanTimeline(
        clock=clock,
        now=now,
        makespan=max((activity.end for activity in work), default=0),
        is_outdated=hold_ups.of_the_plan is not None,
        outcome=optional_text(document, "outcome"),
        planner=optional_text(meta, "planner"),
        objective=_objective(document.get("objective") or {}, meta.get("bound")),
        activities=activities,
        batches=find_batches(activities),
        decisions=decisions,
        jobs=jobs,
        plates=plates,
        plates_of=plates_of,
        plate_on={
            (stop.activity, spot): plate
            for plate in plates
            for stop in plate.path
            for spot in (stop.arrives, stop.leaves)
        },
        stays=stays,
        use=measure_use(activities, stays, resting, until=(now or 0) if is_held_up else 0),
        holds=resting.holds,
        stored=resting.stored,
        downtime=downtime,
        hours=read_hours(meta),
        gaps=gaps,
        misses=find_misses(meta, stays, jobs, gaps, recovery, rounding),
        recovery=recovery,
    )


def _stays(
    plates: list[Plate], jobs: list[JobSummary], recovery: Recovery, now: int | None, rounding: Rounding
) -> list[PlateStay]:
    """A plate that has gone, or whose job has stopped, is not waiting `now`."""
    ended = {job.id for job in jobs if job.state == "stopped"}.union(recovery.past_jobs)
    stays: list[PlateStay] = []
    for plate in plates:
        is_waiting = plate.job not in ended and (plate.job, plate.name) not in recovery.removed
        stays += find_stays(plate, now if is_waiting else None, rounding)
    return stays


def _checked(plan: PlanInput) -> Data:
    source = load(plan)
    try:
        read_document(source)
    except Refused as refusal:
        if faults := [fault for fault in refusal.diagnostics if fault.is_error and fault.code not in _HARMLESS]:
            raise Refused(faults) from None
    document: Data = source.data
    return document


def _objective(objective: Data, bound: Any) -> list[StageValue]:
    if objective.get("value") is None:
        return []
    names, values, bounds = (v if isinstance(v, list) else [v] for v in (objective["kind"], objective["value"], bound))
    if len(bounds) != len(values) or not all(type(each) is int and each >= 0 for each in bounds):
        bounds = [None] * len(values)
    return [StageValue(*stage) for stage in zip(names, values, bounds, strict=True)]


def _add_barcodes(plates: list[Plate], document: Data) -> None:
    jobs = [*document.get("x-past-jobs", ()), *(document.get("jobs") or ())]
    barcodes = {None: barcodes_of(document)} | {printable(job["id"]): barcodes_of(job) for job in jobs}
    for plate in plates:
        plate.barcode = barcodes.get(plate.job, {}).get(plate.name)


def _plates_of(plates: list[Plate]) -> dict[PlanActivity, list[Plate]]:
    found: dict[PlanActivity, list[Plate]] = {}
    for plate in plates:
        for stop in plate.path:
            found.setdefault(stop.activity, []).append(plate)
    return found
