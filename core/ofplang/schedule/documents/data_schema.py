"""What a document may say of data: values, barcodes and assumed outcomes. The workflow's ports are not known here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from ofplang.schedule.documents.limits import MAX_BARCODE_LENGTH
from ofplang.schedule.documents.node_paths import step_pattern
from ofplang.schedule.documents.schema import SOUND, Fault, list_of, map_of, record, unique, wrong_type
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import identifier, one_of, text, whole

_OUTCOMES = {"arm": one_of("unknown_arm", "then", "else"), "count": whole(1), "length": whole()}


def data_value(value: Any) -> Sequence[Fault]:
    """Whatever JSON can hold, since that is how it reaches a driver."""
    if type(value) is list:
        return _data_list(value)
    if type(value) is dict:
        return _data_mapping(value)
    if type(value) is float and not isfinite(value):
        return wrong_type("a finite number", value)
    return SOUND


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


def _barcode_or_list(value: Any) -> Sequence[Fault]:
    return _barcode_list(value) if type(value) is list else barcode(value)


def _has_one_outcome(assumption: dict[str, Any]) -> Iterator[Fault]:
    if len(assumption.keys() & _OUTCOMES.keys()) != 1:
        yield Fault("malformed_assumption", "give exactly one of 'arm', 'count' and 'length'")


_data_list = list_of(data_value)
_data_mapping = map_of(text, data_value)
_barcode_list = list_of(_barcode_or_list)

values_by_port = map_of(identifier, data_value)
barcodes_by_port = map_of(identifier, _barcode_or_list)
assumptions = list_of(
    record({"node": step_pattern}, _OUTCOMES, _has_one_outcome),
    unique("duplicate_assumption", "node", "node", whole_entry=True),
)
