"""What each kind of activity in an execution document may say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ofplang.schedule.documents.data_schema import outputs_need_completion
from ofplang.schedule.documents.extension_schema import span_in_order
from ofplang.schedule.documents.extensions import Home, extension_keys
from ofplang.schedule.documents.limits import MAX_PLANNED_TIME
from ofplang.schedule.documents.node_paths import ENDPOINT, gate_path, is_endpoint, node_path
from ofplang.schedule.documents.schema import (
    SOUND,
    Check,
    Fault,
    Key,
    Keys,
    Rule,
    accepts,
    list_of,
    map_of,
    missing,
    or_null,
    record,
    shape_of_keys,
    under,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.times import time
from ofplang.schedule.documents.values import boolean, identifier, one_of, qualified, text, whole

_ENDPOINT = "{node: [...], port: NAME}, perhaps with index: [...]"
_spot = qualified("spot")
_STATUS = Key(
    one_of("unknown_status", "pending", "running", "completed", "failed", "cancelled"),
    "How far it has got, by default `pending`, which is planned anew.",
)
_KIND = "What kind of activity it is, which decides its other keys."


def activities(scope: Scope) -> Check:
    kinds = _kinds(scope)
    known_kind = one_of("unknown_activity_kind", *kinds)
    shape = {
        "type": "object",
        "properties": {"kind": Key(known_kind, _KIND)},
        "required": ["kind"],
        "allOf": [
            {"if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]}, "then": check.shape}
            for kind, check in kinds.items()
        ],
    }

    @accepts(shape)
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
    common = {
        "kind": Key(text, _KIND),
        "start": Key(moment, "When it starts."),
        "end": Key(moment, "When it ends or, if it is running, is expected to."),
    }
    span = span_in_order(time(scope.unit))
    job = scope.job

    def of_a_job(required: Keys, optional: Keys, *rules: Rule) -> Check:
        return record(common | scope.job_if_named | required, {"status": _STATUS, "job": job, **optional}, span, *rules)

    def stray_job(refill: dict[str, Any]) -> Sequence[Fault]:
        return under(("job",), job.check(refill["job"])) if "job" in refill else SOUND

    return {
        "processing": of_a_job(_STEP, _OF_ITS_MODE | extension_keys(Home.STEP, scope), outputs_need_completion),
        "transport": of_a_job(_MOVE, _LEG | extension_keys(Home.TRANSPORT, scope), _has_transporter),
        "relay": of_a_job(_RELAY, extension_keys(Home.RELAY, scope), _takes_no_time),
        "replenishment": record(
            common | _REFILL, {"status": _STATUS, **extension_keys(Home.REFILL, scope)}, span, stray_job
        ),
        "decision": of_a_job(_DECISION, _OUTCOME, _has_outcome),
        "gate": of_a_job(_GATE, {"spot": Key(_spot, "Where the Object is as it passes the gate.")}),
        "reservation": of_a_job(_RESERVATION, {}),
    }


@accepts(ENDPOINT)
def _endpoint(value: Any) -> Sequence[Fault]:
    return SOUND if is_endpoint(value) else [Fault("wrong_type", f"expected {_ENDPOINT}")]


_ARC_ENDS = {
    "from": Key(_endpoint, "The port that the Object comes from."),
    "to": Key(_endpoint, "The port that the Object goes to."),
}


@accepts(shape_of_keys(_ARC_ENDS, {}))
def _arc(value: Any) -> Sequence[Fault]:
    if type(value) is not dict or value.keys() != _ARC_ENDS.keys():
        return [Fault("malformed_arc", f"expected just 'from' and 'to', each {_ENDPOINT}")]
    for end, endpoint in value.items():
        if not is_endpoint(endpoint):
            return [Fault("malformed_arc", f"{end!r} must be {_ENDPOINT}")]
    return SOUND


def _has_transporter(leg: dict[str, Any]) -> Sequence[Fault]:
    if "transporter" in leg or ("from_spot" in leg and leg["from_spot"] == leg.get("to_spot")):
        return SOUND
    return [missing("transporter", " between two spots; write null if the route needs none")]


@accepts({"anyOf": [{"required": ["arm"]}, {"required": ["length"]}]})
def _has_outcome(decision: dict[str, Any]) -> Sequence[Fault]:
    return SOUND if "arm" in decision or "length" in decision else [missing("arm")]


def _takes_no_time(relay: dict[str, Any]) -> Iterator[Fault]:
    start, end = relay.get("start"), relay.get("end")
    if type(start) is int and type(end) is int and start != end:
        yield Fault("relay_nonzero_duration", f"a relay takes no time, so it must end at {start}", ("end",))


_ARC = Key(_arc, "The two ports of the workflow between which the Object passes.")
_SEQ = Key(whole(), "Its place among the legs and stops of one move.")
_REGION = Key(node_path, "The path of the branch, loop or traversal.")

_STEP = {
    "process": Key(text, "The name of the step's process."),
    "mode": Key(text, 'The id of its mode, in quotes if that is a position such as `"0"`.'),
    "node": Key(node_path, "The path of the step, such as `[Each, 0, Wash]`."),
}
_OF_ITS_MODE = {
    "devices": Key(list_of(identifier), "The devices of its mode."),
    "device_access": Key(boolean, "`false` if the Object only rests on the device."),
    "input_spots": Key(map_of(text, _spot), "The spot of each Object that goes in, by port."),
    "output_spots": Key(map_of(text, _spot), "The spot of each Object that comes out, by port."),
    "consumption": Key(map_of(qualified("resource"), whole(1)), "How much it draws of each resource."),
}
_MOVE = {
    "from_spot": Key(_spot, "The spot that the Object leaves."),
    "to_spot": Key(_spot, "The spot that the Object reaches."),
    "arc": _ARC,
}
_LEG = {
    "transporter": Key(or_null(text), "The transporter that makes the move, or `null` if the route needs none."),
    "seq": _SEQ,
}
_RELAY = {"arc": _ARC, "seq": _SEQ, "spot": Key(_spot, "Where the Object stops between two legs.")}
_REFILL = {
    "id": Key(identifier, "A name that no other refill has."),
    "device": Key(identifier, "The device that is refilled."),
    "replenisher": Key(identifier, "Who or what refills it."),
    "amounts": Key(
        map_of(identifier, whole(1), empty=Fault("empty_amounts", "a refill must add something")),
        "How much is added, by the resource's own name.",
    ),
}
_DECISION = {
    "node": _REGION,
    "assumed": Key(boolean, "`true` if the outcome is only assumed so far."),
    "condition": Key(_endpoint, "The port whose value decides."),
}
_OUTCOME = {
    "arm": Key(one_of("unknown_arm", "then", "else", "continue", "exit"), "The planned outcome of a branch or a loop."),
    "iteration": Key(whole(), "The round of the loop that the decision follows."),
    "length": Key(whole(), "The planned number of elements of a traversal."),
}
_GATE = {"node": Key(gate_path, 'The path of the branch, loop or traversal, followed by `"@out"` and a port.')}
_RESERVATION = {"node": _REGION, "spots": Key(list_of(_spot), "The spots that are kept free for it.")}
