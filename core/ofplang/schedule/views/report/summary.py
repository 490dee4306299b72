"""The report as plain data."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ofplang.schedule.documents.meta import Miss, Risk
from ofplang.schedule.views.activities import PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.gaps import MeasuredGap
from ofplang.schedule.views.holds import HeldSpot
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.recovery import Unprotected
from ofplang.schedule.views.report import highlights
from ofplang.schedule.views.report.timetable import timetable_row
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.timeline import PlanTimeline
from ofplang.schedule.views.usage import MachineUse
from ofplang.schedule.views.words import path_text


def summary_of(timeline: PlanTimeline) -> dict[str, Any]:
    bottleneck = highlights.bottleneck(timeline)
    return {
        "unit": timeline.clock.unit,
        "start": timeline.clock.stamp(0) if timeline.clock.wall else None,
        "zone": timeline.clock.wall and str(timeline.clock.wall.zone),
        "now": timeline.now,
        "outcome": timeline.outcome,
        "planner": timeline.planner,
        "makespan": timeline.makespan,
        "finish": timeline.finish,
        "held_up_by": timeline.held_up_by,
        **(_assumptions(timeline) if timeline.decisions or timeline.is_assumed else {}),
        "objective": [stage._asdict() for stage in timeline.objective],
        "gap": timeline.gap,
        "plates": len(timeline.plates),
        **({"barcodes": barcodes} if (barcodes := _barcodes(timeline)) else {}),
        "activities": dict(Counter(one.status for one in timeline.activities if not isinstance(one, PlanSetup))),
        "jobs": [_job(job) for job in timeline.jobs],
        "machines": [_machine(use) for use in highlights.machines_by_use(timeline)],
        "bottleneck": bottleneck and bottleneck.machine,
        "refills": [_refill(refill) for refill in highlights.refills_to_do(timeline)],
        "must_clear": [_clearing(hold) for hold in highlights.spots_to_clear(timeline)],
        "waits": [_wait(stay) for stay in highlights.longest_waits(timeline)],
        "parked": [_parking(stay) for stay in highlights.parkings(timeline)],
        "setups": [_setup(setup) for setup in highlights.setups(timeline)],
        "batches": [_batch(batch, timeline) for batch in highlights.batches(timeline)],
        "failures": [timetable_row(activity, timeline) for activity in highlights.failures(timeline)],
        "downtime": [_fields(down, "machine", "start", "end", "every") for down in timeline.downtime],
        "hours": timeline.hours,
        "gaps": [_gap(gap) for gap in timeline.gaps],
        "limits_missed": [_miss(miss) for miss in timeline.misses],
        "limits_at_risk": [_risk(risk) for risk in timeline.recovery.risks],
        "limits_unprotected": [_unprotected(one) for one in timeline.recovery.unprotected],
        "blocked": [_fields(one, "job", "subject", "spot", "cause") for one in timeline.recovery.blocked],
        "interventions": [entry._asdict() for entry in timeline.recovery.interventions],
    }


def _assumptions(timeline: PlanTimeline) -> dict[str, Any]:
    decisions = [
        _fields(one, "time", "job", "node", "outcome", "step", "port") | {"assumed": one.is_assumed}
        for one in timeline.decisions
    ]
    return {"assumed": timeline.is_assumed, "decisions": decisions}


def _job(job: JobSummary) -> dict[str, Any]:
    stated = _fields(job, "id", "state", "finish", "held_up_by", "promise", "deadline", "priority", "due", "late_by")
    return stated | {"assumed": job.is_assumed}


def _machine(use: MachineUse) -> dict[str, Any]:
    return {"id": use.machine, **_fields(use, "role", "busy", "holding", "bays"), "use": round(use.share, 4)}


def _refill(refill: PlanRefill) -> dict[str, Any]:
    return _fields(refill, "start", "end", "status", "device", "replenisher", "amounts")


def _setup(setup: PlanSetup) -> dict[str, Any]:
    return _fields(setup, "kind", "machine", "start", "end", "status") | {"from": setup.origin, "to": setup.destination}


def _batch(batch: list[PlanStep], timeline: PlanTimeline) -> dict[str, Any]:
    steps = [
        _fields(step, "job", "node") | {"plates": [plate.name for plate in timeline.plates_in([step])]}
        for step in batch
    ]
    return _fields(batch[0], "start", "end", "status", "process") | {"devices": list(batch[0].devices), "steps": steps}


def _barcodes(timeline: PlanTimeline) -> list[dict[str, Any]]:
    return [{"job": one.job, "plate": one.name, "barcode": one.barcode} for one in timeline.plates if one.barcode]


def _parking(stay: PlateStay) -> dict[str, Any]:
    return {"job": stay.plate.job, "plate": stay.plate.name, **stay.longest._asdict()}


def _gap(measured: MeasuredGap) -> dict[str, Any]:
    gap, lengths = measured.gap, [span.length for span in measured.spans]
    return {
        "from": gap.before and path_text(gap.before),
        "to": path_text(gap.after),
        "min": gap.least,
        "max": gap.most,
        **_fields(gap, "job", "since", "until", "spread"),
        "shortest": min(lengths, default=None),
        "longest": max(lengths, default=None),
        **_fields(measured, "margin", "widest_spread", "spread_margin"),
    }


def _miss(miss: Miss) -> dict[str, Any]:
    about = {"plate": miss.object, "node": path_text(miss.node) or None}
    return _fields(miss, "kind", "job") | about | _fields(miss, "limit", "actual")


def _unprotected(one: Unprotected) -> dict[str, Any]:
    return {"plate" if name == "object" else name: value for name, value in one._asdict().items()}


def _risk(risk: Risk) -> dict[str, Any]:
    return {"kind": risk.kind, "job": risk.job, "plate": risk.object, "limit": risk.limit, "runs_out": risk.runs_out}


def _fields(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _clearing(hold: HeldSpot) -> dict[str, Any]:
    whose = {"job": hold.plate and hold.plate.job, "plate": hold.plate and hold.plate.name}
    return {"spot": hold.spot, **whose, "free_from": hold.since, "needed_at": hold.clear_by}


def _wait(stay: PlateStay) -> dict[str, Any]:
    return {
        "job": stay.plate.job,
        "plate": stay.plate.name,
        "node": stay.step and stay.step.node,
        "spot": stay.longest.spot,
        "start": stay.longest.start,
        "waited": stay.waited,
        "before": stay.before.length if stay.step and stay.before else 0,
        "after": stay.after.length if stay.after else 0,
        "limit": stay.limit,
    }
