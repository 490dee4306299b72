"""The barcodes of a submitted job, held against those of the plates that are in the laboratory."""

from __future__ import annotations

from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Binding, Data, shown
from ofplang.schedule.documents.barcodes import barcodes_of, placed_barcodes
from ofplang.schedule.execution import work
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.plates import plates_of
from ofplang.schedule.live.state.run import State


class _Labelled(NamedTuple):
    barcode: str
    plate: str
    """`JOB/NAME`."""
    spot: str
    is_delivered: bool


def with_barcodes_checked(job: Data, state: State, plan: Plan) -> Data:
    """A plate that the job takes over keeps its barcode. Raises `UsageError`."""
    present = _labelled_plates(state, plan)
    taken_over = {one.spot: one for one in present if one.is_delivered and one.spot in job.get("x-taken-over", ())}
    in_use = {one.barcode: one for one in present if not one.is_delivered}
    spots = work.bound_spots(job, "inputs")
    for place, code in placed_barcodes(job):
        if other := in_use.get(code):
            raise UsageError(f"{shown(code)} is the barcode of {other.plate}, which is still under way")
        if (other := taken_over.get(spots.get(place, ""))) and other.barcode != code:
            raise UsageError(f"the plate on {other.spot} has the barcode {shown(other.barcode)}, not {shown(code)}")
    inputs = job.get("interface", {}).get("inputs", {})
    kept = {port: codes for port, binding in inputs.items() if (codes := _barcodes_on(binding, taken_over))}
    return job | {"x-barcodes": kept | job.get("x-barcodes", {})} if kept else job


def _labelled_plates(state: State, plan: Plan) -> list[_Labelled]:
    delivered = state.delivered.items()
    found = [_Labelled(one.barcode, f"{one.job}/{one.object}", spot, True) for spot, one in delivered if one.barcode]
    barcodes = {job["id"]: barcodes_of(job) for job in state.roster}
    for plate in plates_of(state, plan) if any(barcodes.values()) else ():
        if plate.spots and (code := barcodes[plate.job].get(plate.name)):
            found.append(_Labelled(code, plate.key, plate.spots[0], plate.is_delivered))
    return found


def _barcodes_on(binding: Binding, plates: dict[str, _Labelled]) -> Any:
    """In the shape of the binding. None unless every one of its spots has such a plate."""
    if isinstance(binding, str):
        return plates[binding].barcode if binding in plates else None
    codes = [_barcodes_on(inner, plates) for inner in binding]
    return None if None in codes else codes
