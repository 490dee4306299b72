"""What an execution document may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.activity_schema import activities, no_roster
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.node_paths import element_index, node_path, node_path_or_boundary, step_pattern
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    anything,
    as_mapping,
    either,
    entries,
    list_of,
    map_of,
    missing,
    record,
    under,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import (
    as_boolean,
    boolean,
    defined,
    identifier,
    one_of,
    qualified,
    stated_unit,
    text,
    time,
    time_section,
    whole,
)

_STAGES = ("makespan", "replenishment_count", "completion_time_sum")


def check_document(data: Any, unit: str) -> Sequence[Fault]:
    """`unit` is the environment's, for messages about a document that states none."""
    unit = stated_unit(data) or unit
    moment = time(unit)
    roster = None
    if "jobs" in as_mapping(data):
        roster = {job["id"] for _, job in entries(data["jobs"]) if type(job.get("id")) is str}
    owner = {} if roster is None else {"job": defined("job", roster)}
    note = {"at": moment, "reason": text, "job": owner.get("job", no_roster)}
    sections = {
        "time": time_section,
        "now": moment,
        "outcome": one_of("unknown_outcome", "optimal", "feasible", "infeasible", "unknown"),
        "objective": record({"kind": _stages}, {"value": anything}, _objective_value),
        "interface": _INTERFACE,
        "expansion": _EXPANSION,
        "inventories": record({"levels": map_of(identifier, map_of(identifier, whole()))}, {"at": moment}),
        "occupied": list_of(
            record({"spot": _spot, "since": moment}, {"x-until": moment}),
            unique("occupied_duplicate_spot", "the spot", "spot"),
        ),
        "jobs": list_of(_job(unit), unique("duplicate_job_id", "the job", "id")),
        "activities": activities(unit, roster),
        "meta": anything,
        "x-gaps": list_of(_gap(unit)),
        "x-downtime": list_of(_downtime(unit)),
        "x-deadline": either(dict, map_of(identifier, moment), moment),
        "x-keep-going": boolean,
        "x-skipped": list_of(record(owner | {"node": node_path}, note)),
        "x-removed": list_of(record(owner | {"object": text}, note | {"spots": list_of(_spot)})),
        "x-no-refills": list_of(identifier),
        "x-past-jobs": list_of(_past_job(unit)),
    }
    return record({}, sections, _has_activities, _keeps_going)(data)


def _has_activities(document: dict[str, Any]) -> Iterator[Fault]:
    if "activities" not in document:
        message = "'activities' is required; write `activities: []` if nothing has happened yet"
        yield Fault("missing_activities", message, ("activities",), at_key=True)


def _keeps_going(document: dict[str, Any]) -> Iterator[Fault]:
    if document.get("x-removed") and not as_boolean(document.get("x-keep-going")):
        yield missing("x-keep-going", " with 'x-removed'; write `x-keep-going: true`")


def _past_job(unit: str) -> Check:
    def check(job: Any) -> Sequence[Fault]:
        own = {name for name in [as_mapping(job).get("id")] if type(name) is str}
        state = one_of("unknown_status", "finished", "withdrawn")
        return record({"id": identifier, "state": state, "activities": activities(unit, own)})(job)

    return check


def _binding(value: Any) -> Sequence[Fault]:
    return _bindings(value) if type(value) is list else _spot(value)


_spot = qualified("spot")
_bindings = list_of(_binding)
_INTERFACE = record({}, {"inputs": map_of(identifier, _binding), "outputs": map_of(identifier, _binding)})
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


def _job(unit: str) -> Check:
    return record(
        {"id": identifier},
        {
            "release": time(unit),
            "bound": time(unit, most=MAX_PLANNED_TIME),
            "fingerprint": text,
            "interface": _INTERFACE,
            "expansion": _EXPANSION,
            "x-taken-over": list_of(_spot),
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
    kind, value, number = objective.get("kind"), objective["value"], whole(most=MAX_PLANNED_TIME)
    if _stages(kind) or type(kind) is not list or len(kind) == 1:
        return under(("value",), number(value))
    if type(value) is not list or len(value) != len(kind):
        return under(("value",), wrong_type(f"a list of {len(kind)} numbers, one for each stage", value))
    return under(("value",), list_of(number)(value))


def _gap(unit: str) -> Check:
    return record(
        {"from": step_pattern, "to": step_pattern},
        {"min": time(unit), "max": time(unit), "job": identifier},
        _gap_has_room,
    )


def _gap_has_room(gap: dict[str, Any]) -> Iterator[Fault]:
    least, most = gap.get("min"), gap.get("max")
    if type(least) is int and type(most) is int and least > most >= 0:
        yield Fault("max_below_min", f"{most} is less than min, which is {least}", ("max",))


def _downtime(unit: str) -> Check:
    return record({"machine": identifier}, {"start": time(unit), "end": time(unit), "every": time(unit, 1)}, _down_span)


def _down_span(downtime: dict[str, Any]) -> Iterator[Fault]:
    start, end, every = downtime.get("start", 0), downtime.get("end"), downtime.get("every")
    if "every" in downtime and "end" not in downtime:
        yield missing("end", " with 'every'")
    if type(start) is not int or type(end) is not int:
        return
    if end <= start:
        advice = "; for a span over midnight, add a day to its end" if every else ""
        yield Fault("end_before_start", f"must be later than start, which is {start}{advice}", ("end",))
    elif type(every) is int and 0 < every < end - start:
        message = f"it would repeat after {every}, before its {end - start} are over; leave out 'end' for no end"
        yield Fault("downtime_overlaps_itself", message, ("every",))
