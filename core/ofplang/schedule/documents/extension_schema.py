"""What the value of each of our `x-` keys may be. `extensions.py` says which key takes which check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import timezone
from typing import Any

from ofplang.schedule.documents.clock import clock_text, local_zone, read_clock_time, read_zone
from ofplang.schedule.documents.data_schema import values_by_port
from ofplang.schedule.documents.limits import MAX_AMOUNT, MAX_PLANNED_TIME, MAX_TIME
from ofplang.schedule.documents.node_paths import node_path, step_pattern
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    Key,
    Keys,
    Rule,
    accepts,
    either,
    list_of,
    map_of,
    missing,
    needs,
    one_or_more,
    or_null,
    record,
    short_for,
    under,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.shifts import read_shift
from ofplang.schedule.documents.spot_ranges import or_range
from ofplang.schedule.documents.times import check_unit, time
from ofplang.schedule.documents.values import as_boolean, boolean, identifier, one_of, qualified, readable, text, whole

_NAME_ONE = Fault("wrong_type", "the list is empty; name at least one")
_edge = one_of("unknown_gap_edge", "start", "end")
_zone_name = readable(read_zone, "Europe/Berlin")
_REASON = Key(text, "Why, in words for people.")


def removals_need_keep_going(document: dict[str, Any]) -> Iterator[Fault]:
    if document.get("x-removed") and not as_boolean(document.get("x-keep-going")):
        yield missing("x-keep-going", " with 'x-removed'; write `x-keep-going: true`")


def spots(scope: Scope) -> Check:
    return scope.ranges.allowed_in(list_of(or_range(qualified("spot"))))


def flag(scope: Scope) -> Check:
    return boolean


def duration(scope: Scope) -> Check:
    return time(scope.unit)


def moment(scope: Scope) -> Check:
    return scope.moment()


def positive_duration(scope: Scope) -> Check:
    return time(scope.unit, 1, too_small="nonpositive_duration")


def moments_by_device(scope: Scope) -> Check:
    return map_of(identifier, scope.moment())


def durations_by_device(scope: Scope) -> Check:
    return map_of(identifier, time(scope.unit))


def attended(scope: Scope) -> Check:
    people = one_or_more(scope.names.machine("replenisher"), _NAME_ONE)
    return record({"by": Key(people, "The replenisher who attends, or a list of those who can.")}, _attendance(scope))


def attendant(scope: Scope) -> Check:
    return record({"id": Key(identifier, "The replenisher who attends.")}, _attendance(scope))


def _attendance(scope: Scope) -> Keys:
    meaning = "How long the person is needed from the step's start, if not for all of it."
    return {"for": Key(positive_duration(scope), meaning)}


def routes(scope: Scope) -> Check:
    transporters = one_or_more(or_null(scope.names.machine("transporter")), _NAME_ONE)
    required = {
        "transporter": Key(transporters, "The transporter that moves, a list of them, or `null` if none is needed."),
        "duration": Key(time(scope.unit), "How long each of the moves takes."),
    }
    ends = _ends(or_range(scope.names.place), "spots or devices")
    with_ranges = {name: Key(scope.ranges.allowed_in(key.check), key.meaning) for name, key in ends.items()}
    return list_of(record(required, with_ranges, _route_ends))


def _ends(place: Check, places: str) -> Keys:
    return {
        "between": Key(list_of(place), f"The {places} that are joined both ways, each to every other."),
        "from": Key(one_or_more(place, _NAME_ONE), f"The {places} at which a way begins."),
        "to": Key(one_or_more(place, _NAME_ONE), f"The {places} at which a way ends."),
    }


@accepts(
    {
        "if": {"required": ["between"]},
        "then": {"properties": {"from": False, "to": False}},
        "else": {"required": ["from", "to"]},
    }
)
def _route_ends(row: dict[str, Any]) -> Sequence[Fault]:
    if "between" not in row:
        return [missing(key, ", unless 'between' is given") for key in ("from", "to") if key not in row]
    if "from" in row or "to" in row:
        return [Fault("malformed_route", "give either 'between', or 'from' and 'to'")]
    return SOUND


def gaps(scope: Scope) -> Check:
    required = {"to": Key(step_pattern, "The later step, as a path such as `Each/*/Read`.")}
    optional = {
        "from": Key(step_pattern, "The earlier step, without which the gap counts from time 0."),
        "since": Key(_edge, "The edge of the earlier step at which the gap begins, by default its `end`."),
        "until": Key(_edge, "The edge of the later step at which the gap ends, by default its `start`."),
        "job": Key(identifier, "The one job that the gap holds for, if not for all."),
        "min": Key(time(scope.unit), "The shortest that the gap may be, by default 0."),
        "max": Key(time(scope.unit), "The longest that the gap may be."),
        "spread": Key(time(scope.unit), "The most by which the gap may differ from one plate to another."),
    }
    return list_of(record(required, optional, _gap_has_room, needs("since", "from")))


def _gap_has_room(gap: dict[str, Any]) -> Iterator[Fault]:
    least, most = gap.get("min"), gap.get("max")
    if type(least) is int and type(most) is int and least > most >= 0:
        yield Fault("max_below_min", f"{most} is less than min, which is {least}", ("max",))


def downtime(scope: Scope) -> Check:
    required = {"machine": Key(identifier, "The device, transporter or replenisher that is down.")}
    optional = {
        "start": Key(scope.moment(), "When it goes down, by default at time 0."),
        "end": Key(scope.moment(), "When it is back, without which it is out of service."),
        "every": Key(time(scope.unit, 1), "The time after which the span repeats, such as `1d`."),
    }
    return list_of(record(required, optional, needs("every", "end"), _down_span))


def _down_span(span: dict[str, Any]) -> Iterator[Fault]:
    start, end, every = span.get("start", 0), span.get("end"), span.get("every")
    if type(start) is not int or type(end) is not int:
        return
    if end <= start:
        advice = "; for a span over midnight, add a day to its end" if every else ""
        yield Fault("end_before_start", f"must be later than start, which is {start}{advice}", ("end",))
    elif type(every) is int and 0 < every < end - start:
        message = f"it would repeat after {every}, before its {end - start} are over; leave out 'end' for no end"
        yield Fault("downtime_overlaps_itself", message, ("every",))


def deadline(scope: Scope) -> Check:
    return either(dict, map_of(identifier, scope.moment()), scope.moment())


def skipped(scope: Scope) -> Check:
    required = {"node": Key(node_path, "The path of the step, such as `[Each, 0, Wash]`.")}
    optional = {
        "at": Key(scope.moment(), "When it was skipped."),
        "reason": _REASON,
        "job": scope.job,
        "outputs": Key(values_by_port, "The values that stand in for its readings, by port."),
    }
    return list_of(record(scope.job_if_named | required, optional))


def removed(scope: Scope) -> Check:
    required = {"object": Key(text, "The name of the Object, such as `plates[3]`.")}
    optional = {
        "at": Key(scope.moment(), "When it was taken out."),
        "reason": _REASON,
        "job": scope.job,
        "spots": Key(spots(scope), "The spots that it was taken from."),
    }
    return list_of(record(scope.job_if_named | required, optional))


def state(scope: Scope) -> Check:
    return _state


@accepts(text.shape | {"minLength": 1})
def _state(value: Any) -> Sequence[Fault]:
    return wrong_type("the name of a state", value) if value == "" else text(value)


def changeovers(scope: Scope) -> Check:
    required = {"duration": Key(time(scope.unit), "How long the changeover takes.")}
    optional = {
        "from": Key(_state, "The state that the device leaves, by default any."),
        "to": Key(_state, "The state that the device enters, by default any."),
    }
    return list_of(record(required, optional, _state_changes))


def _state_changes(row: dict[str, Any]) -> Iterator[Fault]:
    if "from" in row and row["from"] == row.get("to"):
        yield Fault("changeover_within_state", "equal states need no changeover; use x-recovery for a pause", ("to",))


def states(scope: Scope) -> Check:
    since_a_time = record(
        {"state": Key(or_null(_state), "The device's state or the device that the arm is at, or `null` if not known.")},
        {"at": Key(scope.moment(), "The time as of which that holds, by default 0.")},
    )
    return map_of(identifier, either(dict, since_a_time, or_null(_state)))


def setups(scope: Scope) -> Check:
    edge = scope.moment(MAX_PLANNED_TIME)
    kind = one_of("unknown_setup_kind", "changeover", "travel")
    status = one_of("unknown_status", "pending", "running", "completed", "failed")
    required = {
        "kind": Key(kind, "Whether a device changes its state, or an arm travels empty."),
        "machine": Key(identifier, "The device or the arm."),
        "to": Key(_state, "The new state, or the device that the arm goes to."),
        "start": Key(edge, "When it starts."),
        "end": Key(edge, "When it ends."),
    }
    optional = {
        "from": Key(_state, "The old state, or the device that the arm leaves."),
        "status": Key(status, "How far it has got, by default `pending`."),
    }
    return list_of(record(required, optional, span_in_order(time(scope.unit))))


def span_in_order(actual_time: Check) -> Rule:
    """Of an activity or a setup. Only a pending one may end later than `actual_time` allows."""

    def rule(activity: dict[str, Any]) -> Sequence[Fault]:
        start, end = activity.get("start"), activity.get("end")
        if type(start) is not int or type(end) is not int:
            return SOUND
        if 0 <= end < start:
            return [Fault("end_before_start", f"{end} is earlier than start, which is {start}", ("end",))]
        if MAX_TIME < end <= MAX_PLANNED_TIME and activity.get("status", "pending") != "pending":
            return under(("end",), actual_time(end))
        return SOUND

    return rule


def rail(scope: Scope) -> Check:
    positions = map_of(scope.names.machine("device"), time(scope.unit), _two_positions)
    return record(
        {
            "handling": Key(time(scope.unit), "The time to pick an Object up and put it down, which each move adds."),
            "positions": Key(positions, "For each device, the time of travel to it from one end of the rail."),
        }
    )


def _two_positions(positions: dict[str, Any]) -> Iterator[Fault]:
    if len(positions) < 2:
        yield Fault("malformed_route", "a rail joins two devices or more; give the position of each")


def travel(scope: Scope) -> Check:
    required = {"duration": Key(time(scope.unit), "How long the arm takes to go there empty.")}
    return list_of(record(required, _ends(scope.names.machine("device"), "devices"), _route_ends))


def hours(scope: Scope) -> Check:
    none = Fault("malformed_hours", "list at least one entry; x-downtime takes a machine out of service")
    shift = readable(read_shift, "Mon-Fri 08:00-17:00")

    @accepts(shift.shape)
    def lone_shift(entry: Any) -> Sequence[Fault]:
        if type(entry) is not str:
            return wrong_type("a list such as [Mon-Fri 08:00-17:00]", entry)
        faults = [fault for fault in shift(entry) if fault.long_form is None]
        return faults or short_for([str(read_shift(entry))])

    return either(list, list_of(shift, empty=none), lone_shift)


def zone(scope: Scope) -> Check:
    @accepts(_zone_name.shape)
    def check(name: Any) -> Sequence[Fault]:
        if (faults := _zone_name(name)) or scope.zone in (None, name):
            return faults
        return [Fault("zone_overridden", f"the environment's x-zone, {scope.zone}, is used instead", is_warning=True)]

    return check


def start(scope: Scope) -> Check:
    def long_form(written: str) -> str:
        # A zone that is at fault is reported at its own key.
        is_known = scope.zone is None or not _zone_name(scope.zone)
        moment = read_clock_time(written, read_zone(scope.zone or local_zone()) if is_known else timezone.utc)
        check_unit(written, scope.unit)
        return clock_text(moment)

    example = "2027-01-04 08:00"
    clock_time = readable(long_form, example)

    @accepts(clock_time.shape)
    def check(value: Any) -> Sequence[Fault]:
        return clock_time(value) if type(value) is str else wrong_type(f"a date and time such as {example}", value)

    return check


def priority(scope: Scope) -> Check:
    return whole(-MAX_AMOUNT, too_small="value_too_large")
