"""One row for each activity and each decision, as CSV."""

from __future__ import annotations

from operator import itemgetter

from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.decisions import PlanDecision
from ofplang.schedule.views.tables import literal, write_csv
from ofplang.schedule.views.timeline import PlanTimeline

Cells = dict[str, str | int | None]

_COLUMNS = (
    *("start", "end", "duration", "unit", "starts_at", "kind", "status", "job", "plate"),
    *("step", "process", "mode", "machine", "from", "to", "amounts", "max_wait"),
    *("ends_at", "state", "batch", "parked"),
)


def write_timetable(timeline: PlanTimeline) -> str:
    columns = [*_COLUMNS, "barcode"] if any(plate.barcode for plate in timeline.plates) else [*_COLUMNS]
    rows = [timetable_row(one, timeline) | _further_cells(one, timeline) for one in timeline.activities]
    if timeline.decisions or timeline.is_assumed:
        columns += ("assumed", "outcome")
        rows += (_decision_row(decision, timeline) for decision in timeline.decisions)
        rows.sort(key=itemgetter("start", "end"))
    return write_csv([columns, *(map(row.get, columns) for row in rows)])


def timetable_row(activity: PlanActivity, timeline: PlanTimeline) -> Cells:
    return {
        **_times(activity.start, activity.end, timeline.clock),
        "kind": activity.kind,
        "status": activity.status,
        "job": activity.job,
        "plate": " ".join(plate.name for plate in timeline.plates_of.get(activity, ())),
        **_particulars(activity),
    }


def _times(start: int, end: int, clock: Clock) -> Cells:
    stamps = {"starts_at": clock.stamp(start), "ends_at": clock.stamp(end)}
    return {"start": start, "end": end, "duration": end - start, "unit": clock.unit, **stamps}


def _further_cells(activity: PlanActivity, timeline: PlanTimeline) -> Cells:
    barcodes = " ".join(plate.barcode for plate in timeline.plates_of.get(activity, ()) if plate.barcode)
    return {"barcode": literal(barcodes), "assumed": "yes" if activity.assumed else None}


def _decision_row(decision: PlanDecision, timeline: PlanTimeline) -> Cells:
    return {
        **_times(decision.time, decision.time, timeline.clock),
        "kind": "decision",
        "status": "pending",
        "job": decision.job,
        "step": decision.node,
        "from": f"{decision.step}.{decision.port}",
        "assumed": "yes" if decision.is_assumed else None,
        "outcome": decision.outcome,
    }


def _particulars(activity: PlanActivity) -> Cells:
    if isinstance(activity, PlanStep):
        spots = {"from": " ".join(activity.inputs.values()), "to": " ".join(activity.outputs.values())}
        what = {"step": activity.node, "process": activity.process, "mode": activity.mode}
        rules = {"max_wait": activity.max_wait, "state": activity.state, "batch": activity.batch}
        return {**what, "machine": " ".join(activity.devices), **spots, **rules}
    if isinstance(activity, PlanMove):
        arc = f"{activity.source} -> {activity.target}"
        way = {"from": activity.origin, "to": activity.destination}
        return {"step": arc, "machine": activity.arm, **way, "parked": "yes" if activity.parks else None}
    if isinstance(activity, PlanSetup):
        return {"machine": activity.machine, "from": activity.origin, "to": activity.destination}
    assert isinstance(activity, PlanRefill)
    return {"step": activity.id, "machine": activity.replenisher, "to": activity.device, "amounts": activity.contents}
