"""What a document may say of data: values, barcodes and assumed outcomes. The workflow's ports are not known here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from ofplang.schedule.documents.limits import MAX_BARCODE_LENGTH
from ofplang.schedule.documents.node_paths import step_pattern
from ofplang.schedule.documents.schema import (
    SOUND,
    Fault,
    Key,
    accepts,
    exactly_one,
    list_of,
    map_of,
    one_or_lists,
    record,
    unique,
    wrong_type,
)
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import identifier, one_of, text, whole

_OUTCOMES = {
    "arm": Key(one_of("unknown_arm", "then", "else"), "The arm that a branch is assumed to take."),
    "count": Key(whole(1), "How many rounds a loop is assumed to run."),
    "length": Key(whole(), "How many elements an Array is assumed to have."),
}


@accepts({})
def data_value(value: Any) -> Sequence[Fault]:
    """Whatever JSON can hold, since that is how it reaches a driver."""
    if type(value) is list:
        return _data_list(value)
    if type(value) is dict:
        return _data_mapping(value)
    if type(value) is float and not isfinite(value):
        return wrong_type("a finite number", value)
    return SOUND


@accepts({"type": "string", "minLength": 1, "maxLength": MAX_BARCODE_LENGTH})
def barcode(value: Any) -> Sequence[Fault]:
    """A number is not taken for text, as its leading zeros are lost by the time that it has been read."""
    if isinstance(value, int | float):
        return [Fault("wrong_type", "a barcode is text, and this one reads as a number or a Bool; put it in quotes")]
    if type(value) is not str:
        return wrong_type("a barcode", value)
    if 0 < len(value) <= MAX_BARCODE_LENGTH and value.isprintable() and value == value.strip():
        return SOUND
    rule = f"from 1 to {MAX_BARCODE_LENGTH} printable characters, with no space at either end"
    return [Fault("invalid_barcode", f"{shown(value)} is not a barcode, which has {rule}")]


def outputs_need_completion(step: dict[str, Any]) -> Iterator[Fault]:
    if "x-outputs" in step and step.get("status") != "completed":
        message = "only a completed step has outputs; remove them, or write `status: completed`"
        yield Fault("outputs_before_completion", message, ("x-outputs",), at_key=True)


_has_one_outcome = exactly_one(
    _OUTCOMES, Fault("malformed_assumption", "give exactly one of 'arm', 'count' and 'length'")
)
_REGION = Key(step_pattern, "The branch, loop or traversal, as a path such as `Each/*/Days`.")
_data_list = list_of(data_value)
_data_mapping = map_of(text, data_value)

values_by_port = map_of(identifier, data_value)
barcodes_by_port = map_of(identifier, one_or_lists(barcode))
assumptions = list_of(
    record({"node": _REGION}, _OUTCOMES, _has_one_outcome),
    unique("duplicate_assumption", "node", "node", whole_entry=True),
)
