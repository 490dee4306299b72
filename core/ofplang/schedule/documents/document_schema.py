"""What an execution document may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.activity_schema import activities
from ofplang.schedule.documents.clock import clock_of
from ofplang.schedule.documents.extension_schema import removals_need_keep_going
from ofplang.schedule.documents.extensions import Home, extension_checks
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.node_paths import element_index, node_path, node_path_or_boundary
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    anything,
    as_mapping,
    entries,
    list_of,
    map_of,
    record,
    under,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.spot_ranges import SpotRanges
from ofplang.schedule.documents.values import (
    boolean,
    identifier,
    one_of,
    qualified,
    stated_unit,
    text,
    time_section,
    whole,
)

_STAGES = ("makespan", "replenishment_count", "completion_time_sum")


def check_document(data: Any, unit: str, zone: str | None) -> Sequence[Fault]:
    """`unit` and `zone` are the environment's, if it is at hand."""
    scope = _scope(as_mapping(data), stated_unit(data) or unit, zone)
    moment = scope.moment()
    sections = {
        "time": time_section,
        "now": moment,
        "outcome": one_of("unknown_outcome", "optimal", "feasible", "infeasible", "unknown"),
        "objective": record({"kind": _stages}, {"value": anything}, _objective_value),
        "interface": _interface(scope),
        "expansion": _EXPANSION,
        "inventories": record({"levels": map_of(identifier, map_of(identifier, whole()))}, {"at": moment}),
        "occupied": list_of(
            record({"spot": _spot, "since": moment}, extension_checks(Home.OCCUPIED, scope)),
            unique("occupied_duplicate_spot", "the spot", "spot"),
        ),
        "jobs": list_of(_job(scope), unique("duplicate_job_id", "the job", "id")),
        "activities": activities(scope),
        "meta": anything,
        **extension_checks(Home.DOCUMENT, scope),
    }
    return record({}, sections, _has_activities, removals_need_keep_going)(data)


def _scope(document: dict[str, Any], unit: str, zone: str | None) -> Scope:
    roster = None
    if "jobs" in document:
        roster = {job["id"] for _, job in entries(document["jobs"]) if type(job.get("id")) is str}
    if zone is None and type(document.get("x-zone")) is str:
        zone = document["x-zone"]
    clock = clock_of({"x-start": document.get("x-start"), "x-zone": zone}, unit)
    return Scope(unit, SpotRanges(), roster, zone=zone, has_start="x-start" in document, clock=clock)


def _has_activities(document: dict[str, Any]) -> Iterator[Fault]:
    if "activities" not in document:
        message = "'activities' is required; write `activities: []` if nothing has happened yet"
        yield Fault("missing_activities", message, ("activities",), at_key=True)


def _interface(scope: Scope) -> Check:
    ports = map_of(identifier, scope.ranges.allowed_in(_binding))
    return record({}, {"inputs": ports, "outputs": ports})


def _binding(value: Any) -> Sequence[Fault]:
    return _bindings(value) if type(value) is list else _spot(value)


_spot = qualified("spot")
_bindings = list_of(_binding)
_EXPANSION = record(
    {},
    {
        "lengths": list_of(
            record({"node": node_path_or_boundary, "port": identifier, "length": whole()}, {"index": element_index}),
            unique("duplicate_length", "node, port and index", "node", "port", "index"),
        ),
        "arms": list_of(
            record({"node": node_path, "arm": one_of("unknown_arm", "then", "else")}),
            unique("duplicate_arm", "node", "node", whole_entry=True),
        ),
        "loops": list_of(
            record({"node": node_path, "count": whole(1, too_small="wrong_type"), "ended": boolean}),
            unique("duplicate_loop", "node", "node", whole_entry=True),
        ),
    },
)


def _job(scope: Scope) -> Check:
    return record(
        {"id": identifier},
        {
            "release": scope.moment(),
            "bound": scope.moment(MAX_PLANNED_TIME),
            "fingerprint": text,
            "interface": _interface(scope),
            "expansion": _EXPANSION,
            **extension_checks(Home.JOB, scope),
        },
    )


def _stages(kind: Any) -> Sequence[Fault]:
    stages = kind if type(kind) is list and kind else [kind]
    for index, stage in enumerate(stages):
        if faults := one_of("unknown_objective_kind", *_STAGES)(stage):
            return faults
        if stage in stages[:index]:
            return [Fault("unknown_objective_kind", f"the stage {shown(stage)} is listed twice")]
    return SOUND


def _objective_value(objective: dict[str, Any]) -> Sequence[Fault]:
    if "value" not in objective:
        return SOUND
    kind, value = objective.get("kind"), objective["value"]
    number = whole(most=MAX_PLANNED_TIME)
    if _stages(kind) or type(kind) is not list or len(kind) == 1:
        return under(("value",), number(value))
    if type(value) is not list or len(value) != len(kind):
        return under(("value",), wrong_type(f"a list of {len(kind)} numbers, one for each stage", value))
    return under(("value",), list_of(number)(value))
