"""What each kind of activity in an execution document may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.data_schema import outputs_need_completion
from ofplang.schedule.documents.extension_schema import span_in_order
from ofplang.schedule.documents.extensions import Home, extension_checks
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.node_paths import gate_path, is_endpoint, node_path
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    Rule,
    list_of,
    map_of,
    missing,
    or_null,
    record,
    under,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.times import time
from ofplang.schedule.documents.values import boolean, identifier, one_of, qualified, text, whole

_ENDPOINT = "{node: [...], port: NAME}, perhaps with index: [...]"
_spot = qualified("spot")
_status = one_of("unknown_status", "pending", "running", "completed", "failed", "cancelled")


def activities(scope: Scope) -> Check:
    kinds = _kinds(scope)
    known_kind = one_of("unknown_activity_kind", *kinds)

    def activity(value: Any) -> Sequence[Fault]:
        if type(value) is not dict:
            return wrong_type("a mapping", value)
        if "kind" not in value:
            return [missing("kind")]
        if faults := known_kind(value["kind"]):
            return under(("kind",), faults)
        return kinds[value["kind"]](value)

    return list_of(activity, unique("duplicate_activity_id", "the activity", "id"))


def _kinds(scope: Scope) -> dict[str, Check]:
    moment = scope.moment(MAX_PLANNED_TIME)
    common = {"kind": text, "start": moment, "end": moment}
    span = span_in_order(time(scope.unit))
    job = scope.job

    def of_a_job(required: dict[str, Check], optional: dict[str, Check], *rules: Rule) -> Check:
        return record(common | scope.job_if_named | required, {"status": _status, "job": job, **optional}, span, *rules)

    def stray_job(refill: dict[str, Any]) -> Sequence[Fault]:
        return under(("job",), job(refill["job"])) if "job" in refill else SOUND

    echo = {
        "devices": list_of(identifier),
        "device_access": boolean,
        "input_spots": map_of(text, _spot),
        "output_spots": map_of(text, _spot),
        "consumption": map_of(qualified("resource"), whole(1)),
    }
    amounts = map_of(identifier, whole(1), empty=Fault("empty_amounts", "a refill must add something"))
    refill = {"id": identifier, "device": identifier, "replenisher": identifier, "amounts": amounts}
    arm = one_of("unknown_arm", "then", "else", "continue", "exit")
    return {
        "processing": of_a_job(
            {"process": text, "mode": text, "node": node_path},
            echo | extension_checks(Home.STEP, scope),
            outputs_need_completion,
        ),
        "transport": of_a_job(
            {"from_spot": _spot, "to_spot": _spot, "arc": _arc},
            {"transporter": or_null(text), "seq": whole(), **extension_checks(Home.TRANSPORT, scope)},
            _has_transporter,
        ),
        "relay": of_a_job(
            {"arc": _arc, "seq": whole(), "spot": _spot}, extension_checks(Home.RELAY, scope), _takes_no_time
        ),
        "replenishment": record(
            common | refill, {"status": _status, **extension_checks(Home.REFILL, scope)}, span, stray_job
        ),
        "decision": of_a_job(
            {"node": node_path, "assumed": boolean, "condition": _condition},
            {"arm": arm, "iteration": whole(), "length": whole()},
            lambda decision: SOUND if decision.keys() & {"arm", "length"} else [missing("arm")],
        ),
        "gate": of_a_job({"node": gate_path}, {"spot": _spot}),
        "reservation": of_a_job({"node": node_path, "spots": list_of(_spot)}, {}),
    }


def _arc(value: Any) -> Sequence[Fault]:
    if type(value) is not dict or value.keys() != {"from", "to"}:
        return [Fault("malformed_arc", f"expected just 'from' and 'to', each {_ENDPOINT}")]
    for end, endpoint in value.items():
        if not is_endpoint(endpoint):
            return [Fault("malformed_arc", f"{end!r} must be {_ENDPOINT}")]
    return SOUND


def _condition(value: Any) -> Sequence[Fault]:
    return SOUND if is_endpoint(value) else [Fault("wrong_type", f"expected {_ENDPOINT}")]


def _has_transporter(leg: dict[str, Any]) -> Sequence[Fault]:
    if "transporter" in leg or ("from_spot" in leg and leg["from_spot"] == leg.get("to_spot")):
        return SOUND
    return [missing("transporter", " between two spots; write null if the route needs none")]


def _takes_no_time(relay: dict[str, Any]) -> Iterator[Fault]:
    start, end = relay.get("start"), relay.get("end")
    if type(start) is int and type(end) is int and start != end:
        yield Fault("relay_nonzero_duration", f"a relay takes no time, so it must end at {start}", ("end",))
