"""What an execution document may say."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ofplang.schedule.documents.activity_schema import activities
from ofplang.schedule.documents.clock import clock_of
from ofplang.schedule.documents.extension_schema import removals_need_keep_going
from ofplang.schedule.documents.extensions import Home, extension_keys
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.node_paths import ELEMENT, PORT, node_path, node_path_or_boundary
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    Key,
    Keys,
    accepts,
    anything,
    as_mapping,
    either,
    entries,
    list_of,
    map_of,
    one_or_lists,
    record,
    requires,
    under,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.spot_ranges import SpotRanges, or_range
from ofplang.schedule.documents.values import (
    TIME_SECTION,
    boolean,
    identifier,
    one_of,
    qualified,
    stated_unit,
    text,
    whole,
)

_STAGES = ("makespan", "replenishment_count", "completion_time_sum")
_stage = one_of("unknown_objective_kind", *_STAGES)
_stage_value = whole(most=MAX_PLANNED_TIME)
_spot = qualified("spot")
_NO_ACTIVITIES = "'activities' is required; write `activities: []` if nothing has happened yet"


def check_document(data: Any, unit: str, zone: str | None) -> Sequence[Fault]:
    """`unit` and `zone` are the environment's, if it is at hand."""
    return document_check(_scope(as_mapping(data), stated_unit(data) or unit, zone))(data)


def document_check(scope: Scope) -> Check:
    outcome = one_of("unknown_outcome", "optimal", "feasible", "infeasible", "unknown")
    sections = {
        "time": TIME_SECTION,
        "now": Key(scope.moment(), "The time before which no new work starts, required once anything has started."),
        "outcome": Key(outcome, "What the planner found out."),
        "objective": Key(_objective(), "What the planner makes as small as it can."),
        **_of_a_workflow(scope),
        "inventories": Key(_inventories(scope), "What is in stock, required if the work consumes anything."),
        "occupied": Key(_occupied(scope), "The spots that may not be used."),
        "jobs": Key(_jobs(scope), "The workflows that are planned together."),
        "activities": Key(activities(scope), "What has happened and what is planned, or `[]` for a first plan."),
        "meta": Key(anything, "Any notes, such as those in which a plan names its inputs and its planner."),
        **extension_keys(Home.DOCUMENT, scope),
    }
    has_activities = requires(Fault("missing_activities", _NO_ACTIVITIES, ("activities",), at_key=True))
    return record({}, sections, has_activities, removals_need_keep_going)


def _scope(document: dict[str, Any], unit: str, zone: str | None) -> Scope:
    roster = None
    if "jobs" in document:
        roster = {job["id"] for _, job in entries(document["jobs"]) if type(job.get("id")) is str}
    if zone is None and type(document.get("x-zone")) is str:
        zone = document["x-zone"]
    clock = clock_of({"x-start": document.get("x-start"), "x-zone": zone}, unit)
    return Scope(unit, SpotRanges(), roster, zone=zone, has_start="x-start" in document, clock=clock)


def _inventories(scope: Scope) -> Check:
    levels = map_of(identifier, map_of(identifier, whole()))
    return record(
        {"levels": Key(levels, "The amount by device and resource, where one that is left out is empty.")},
        {"at": Key(scope.moment(), "When those were the levels, by default at time 0.")},
    )


def _occupied(scope: Scope) -> Check:
    required = {
        "spot": Key(_spot, "The spot that is taken."),
        "since": Key(scope.moment(), "The time from which it is taken."),
    }
    entry = record(required, extension_keys(Home.OCCUPIED, scope))
    return list_of(entry, unique("occupied_duplicate_spot", "the spot", "spot"))


def _jobs(scope: Scope) -> Check:
    optional = {
        "release": Key(scope.moment(), "The earliest that the job may start."),
        "bound": Key(scope.moment(MAX_PLANNED_TIME), "The completion that the scheduler has promised."),
        "fingerprint": Key(text, "A digest of the job's workflow, which the scheduler writes."),
        **_of_a_workflow(scope),
        **extension_keys(Home.JOB, scope),
    }
    job = record({"id": Key(identifier, "A name that no other job has.")}, optional)
    return list_of(job, unique("duplicate_job_id", "the job", "id"))


def _of_a_workflow(scope: Scope) -> Keys:
    ports = map_of(identifier, scope.ranges.allowed_in(one_or_lists(or_range(_spot))))
    sides = {
        "inputs": Key(ports, "The spot on which each Object input starts, or a list of spots for an Array."),
        "outputs": Key(ports, "The spot on which each Object output must end, unless the planner may pick one."),
    }
    return {
        "interface": Key(record({}, sides), "Where the workflow's Objects start, and where they must end."),
        "expansion": Key(_expansion(), "What the run's values decide about the workflow's shape."),
    }


@cache
def _expansion() -> Check:
    length = {
        "node": Key(node_path_or_boundary, "The path of the node that gives the Array, or `[]` for an input."),
        "port": PORT,
        "length": Key(whole(), "How many elements the Array has."),
    }
    arm = {
        "node": Key(node_path, "The path of the branch."),
        "arm": Key(one_of("unknown_arm", "then", "else"), "The arm that it takes."),
    }
    loop = {
        "node": Key(node_path, "The path of the loop."),
        "count": Key(whole(1, too_small="wrong_type"), "How many rounds it is known to run."),
        "ended": Key(boolean, "`true` if no further round follows those."),
    }
    lengths = list_of(
        record(length, {"index": ELEMENT}), unique("duplicate_length", "node, port and index", "node", "port", "index")
    )
    arms = list_of(record(arm), unique("duplicate_arm", "node", "node", whole_entry=True))
    loops = list_of(record(loop), unique("duplicate_loop", "node", "node", whole_entry=True))
    return record(
        {},
        {
            "lengths": Key(lengths, "The lengths of Arrays of data."),
            "arms": Key(arms, "The arms that branches take."),
            "loops": Key(loops, "The rounds that loops run."),
        },
    )


@cache
def _objective() -> Check:
    return record(
        {"kind": Key(_stages, "One measure, or a list of them in which the first matters most.")},
        {"value": Key(_stage_values, "What a plan achieves, in the shape of `kind`.")},
        _objective_value,
    )


@accepts(either(list, list_of(_stage), _stage).shape | {"minItems": 1, "uniqueItems": True})
def _stages(kind: Any) -> Sequence[Fault]:
    stages = kind if type(kind) is list and kind else [kind]
    for index, stage in enumerate(stages):
        if faults := _stage(stage):
            return faults
        if stage in stages[:index]:
            return [Fault("unknown_objective_kind", f"the stage {shown(stage)} is listed twice")]
    return SOUND


@accepts(either(list, list_of(_stage_value), _stage_value).shape)
def _stage_values(value: Any) -> Sequence[Fault]:
    """Left to `_objective_value`, which sees how many stages there are."""
    return SOUND


def _objective_value(objective: dict[str, Any]) -> Sequence[Fault]:
    if "value" not in objective:
        return SOUND
    kind, value = objective.get("kind"), objective["value"]
    if _stages(kind) or type(kind) is not list or len(kind) == 1:
        return under(("value",), _stage_value(value))
    if type(value) is not list or len(value) != len(kind):
        return under(("value",), wrong_type(f"a list of {len(kind)} numbers, one for each stage", value))
    return under(("value",), list_of(_stage_value)(value))
