"""One row for each activity, as CSV."""

from __future__ import annotations

from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.tables import literal, write_csv
from ofplang.schedule.views.timeline import PlanTimeline

Cells = dict[str, str | int | None]

_COLUMNS = (
    *("start", "end", "duration", "unit", "starts_at", "kind", "status", "job", "plate"),
    *("step", "process", "mode", "machine", "from", "to", "amounts", "max_wait"),
    *("ends_at", "state", "batch", "parked"),
)


def write_timetable(timeline: PlanTimeline) -> str:
    columns = (*_COLUMNS, "barcode") if any(plate.barcode for plate in timeline.plates) else _COLUMNS
    rows = (timetable_row(one, timeline) | {"barcode": _barcodes(one, timeline)} for one in timeline.activities)
    return write_csv([columns, *(map(row.get, columns) for row in rows)])


def timetable_row(activity: PlanActivity, timeline: PlanTimeline) -> Cells:
    return {
        "start": activity.start,
        "end": activity.end,
        "duration": activity.end - activity.start,
        "unit": timeline.clock.unit,
        "starts_at": timeline.clock.stamp(activity.start),
        "ends_at": timeline.clock.stamp(activity.end),
        "kind": activity.kind,
        "status": activity.status,
        "job": activity.job,
        "plate": " ".join(plate.name for plate in timeline.plates_of.get(activity, ())),
        **_particulars(activity),
    }


def _barcodes(activity: PlanActivity, timeline: PlanTimeline) -> str:
    return literal(" ".join(plate.barcode for plate in timeline.plates_of.get(activity, ()) if plate.barcode))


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
