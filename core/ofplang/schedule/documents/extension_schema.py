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
    Rule,
    either,
    list_of,
    map_of,
    missing,
    or_null,
    record,
    short_for,
    under,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.shifts import read_shift
from ofplang.schedule.documents.times import check_unit, time
from ofplang.schedule.documents.values import as_boolean, boolean, identifier, one_of, qualified, readable, text, whole

_NAME_ONE = Fault("wrong_type", "the list is empty; name at least one")
_edge = one_of("unknown_gap_edge", "start", "end")


def removals_need_keep_going(document: dict[str, Any]) -> Iterator[Fault]:
    if document.get("x-removed") and not as_boolean(document.get("x-keep-going")):
        yield missing("x-keep-going", " with 'x-removed'; write `x-keep-going: true`")


def spots(scope: Scope) -> Check:
    return scope.ranges.allowed_in(list_of(qualified("spot")))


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
    return record({"by": _one_or_more(scope.names.machine("replenisher"))}, {"for": positive_duration(scope)})


def attendant(scope: Scope) -> Check:
    return record({"id": identifier}, {"for": positive_duration(scope)})


def routes(scope: Scope) -> Check:
    transporters = _one_or_more(or_null(scope.names.machine("transporter")))
    required = {"transporter": transporters, "duration": time(scope.unit)}
    ends = {key: scope.ranges.allowed_in(places) for key, places in _ends(scope.names.place).items()}
    return list_of(record(required, ends, _route_ends))


def _one_or_more(check: Check) -> Check:
    return either(list, list_of(check, empty=_NAME_ONE), check)


def _ends(place: Check) -> dict[str, Check]:
    return {"between": list_of(place), "from": _one_or_more(place), "to": _one_or_more(place)}


def _route_ends(row: dict[str, Any]) -> Iterator[Fault]:
    if "between" not in row:
        yield from (missing(key, ", unless 'between' is given") for key in ("from", "to") if key not in row)
    elif "from" in row or "to" in row:
        yield Fault("malformed_route", "give either 'between', or 'from' and 'to'")


def gaps(scope: Scope) -> Check:
    limits = dict.fromkeys(("min", "max", "spread"), time(scope.unit))
    optional = {"from": step_pattern, "since": _edge, "until": _edge, "job": identifier, **limits}
    return list_of(record({"to": step_pattern}, optional, _gap_has_room, _since_needs_from))


def _since_needs_from(gap: dict[str, Any]) -> Iterator[Fault]:
    if "since" in gap and "from" not in gap:
        yield missing("from", " with 'since'")


def _gap_has_room(gap: dict[str, Any]) -> Iterator[Fault]:
    least, most = gap.get("min"), gap.get("max")
    if type(least) is int and type(most) is int and least > most >= 0:
        yield Fault("max_below_min", f"{most} is less than min, which is {least}", ("max",))


def downtime(scope: Scope) -> Check:
    optional = {"start": scope.moment(), "end": scope.moment(), "every": time(scope.unit, 1)}
    return list_of(record({"machine": identifier}, optional, _down_span))


def _down_span(span: dict[str, Any]) -> Iterator[Fault]:
    start, end, every = span.get("start", 0), span.get("end"), span.get("every")
    if "every" in span and "end" not in span:
        yield missing("end", " with 'every'")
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
    optional = {"at": scope.moment(), "reason": text, "job": scope.job, "outputs": values_by_port}
    return list_of(record(scope.job_if_named | {"node": node_path}, optional))


def removed(scope: Scope) -> Check:
    optional = {"at": scope.moment(), "reason": text, "job": scope.job, "spots": spots(scope)}
    return list_of(record(scope.job_if_named | {"object": text}, optional))


def state(scope: Scope) -> Check:
    return _state


def _state(value: Any) -> Sequence[Fault]:
    return wrong_type("the name of a state", value) if value == "" else text(value)


def changeovers(scope: Scope) -> Check:
    return list_of(record({"duration": time(scope.unit)}, {"from": _state, "to": _state}, _state_changes))


def _state_changes(row: dict[str, Any]) -> Iterator[Fault]:
    if "from" in row and row["from"] == row.get("to"):
        yield Fault("changeover_within_state", "equal states need no changeover; use x-recovery for a pause", ("to",))


def states(scope: Scope) -> Check:
    since_a_time = record({"state": or_null(_state)}, {"at": scope.moment()})
    return map_of(identifier, either(dict, since_a_time, or_null(_state)))


def setups(scope: Scope) -> Check:
    edge = scope.moment(MAX_PLANNED_TIME)
    kind = one_of("unknown_setup_kind", "changeover", "travel")
    status = one_of("unknown_status", "pending", "running", "completed", "failed")
    required = {"kind": kind, "machine": identifier, "to": _state, "start": edge, "end": edge}
    return list_of(record(required, {"from": _state, "status": status}, span_in_order(time(scope.unit))))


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
    return record({"handling": time(scope.unit), "positions": positions})


def _two_positions(positions: dict[str, Any]) -> Iterator[Fault]:
    if len(positions) < 2:
        yield Fault("malformed_route", "a rail joins two devices or more; give the position of each")


def travel(scope: Scope) -> Check:
    return list_of(record({"duration": time(scope.unit)}, _ends(scope.names.machine("device")), _route_ends))


def hours(scope: Scope) -> Check:
    none = Fault("malformed_hours", "list at least one entry; x-downtime takes a machine out of service")
    shift = readable(read_shift)

    def lone_shift(entry: Any) -> Sequence[Fault]:
        if type(entry) is not str:
            return wrong_type("a list such as [Mon-Fri 08:00-17:00]", entry)
        faults = [fault for fault in shift(entry) if fault.long_form is None]
        return faults or short_for([str(read_shift(entry))])

    return either(list, list_of(shift, empty=none), lone_shift)


def zone(scope: Scope) -> Check:
    def overridden(name: Any) -> Sequence[Fault]:
        if scope.zone in (None, name):
            return SOUND
        return [Fault("zone_overridden", f"the environment's x-zone, {scope.zone}, is used instead", is_warning=True)]

    return lambda name: readable(read_zone)(name) or overridden(name)


def start(scope: Scope) -> Check:
    def long_form(written: str) -> str:
        # A zone that is at fault is reported at its own key.
        is_known = scope.zone is None or not readable(read_zone)(scope.zone)
        moment = read_clock_time(written, read_zone(scope.zone or local_zone()) if is_known else timezone.utc)
        check_unit(written, scope.unit)
        return clock_text(moment)

    return either(str, readable(long_form), lambda value: wrong_type("a date and time such as 2027-01-04 08:00", value))


def priority(scope: Scope) -> Check:
    return whole(-MAX_AMOUNT, too_small="value_too_large")
