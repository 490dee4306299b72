"""Holding values against the types of their ports."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import isfinite
from typing import Any

from ofplang.schedule.documents import as_boolean, did_you_mean, shown
from ofplang.schedule.documents.data_schema import data_value
from ofplang.schedule.documents.schema import SOUND, Fault, accepts, list_of, under, wrong_type
from ofplang.schedule.documents.values import number_advice, text
from ofplang.schedule.workflow.work import Port

LARGEST_INT = 2**63 - 1


def data_ports(ports: Mapping[str, Port]) -> dict[str, Port]:
    return {name: port for name, port in ports.items() if not port.is_object}


def faults_of_values(values: Mapping[str, Any], ports: Mapping[str, Port], noun: str) -> Iterator[Fault]:
    """Each fault's path begins with its port. `noun` says what the ports are, as in "output of Each/0/Read"."""
    for name, value in values.items():
        if name not in ports:
            message = f"there is no such {noun}{did_you_mean(name, data_ports(ports))}"
            yield Fault("value_unknown_port", message, (name,), at_key=True)
        elif ports[name].is_object:
            yield Fault("value_on_object_port", f"this {noun} is an Object, which has no value", (name,), at_key=True)
        else:
            yield from under((name,), _faults(value, ports[name]))


def with_booleans(value: Any, port: Port) -> Any:
    """For what people write, where a `yes` or a `no` is a Bool if the port is one."""
    if type(value) is list and port.depth and port.is_boolean:
        return [with_booleans(element, port.element) for element in value]
    is_word = port.is_boolean and as_boolean(value) is not None
    return as_boolean(value) if is_word else value


def with_exact_numbers(value: Any, port: Port) -> Any:
    """Of a value that fits. JSON does not tell 3 from 3.0, but a driver or a script may."""
    if port.type not in ("Int", "Float"):
        return value
    if port.depth:
        inner = port.element
        return [with_exact_numbers(element, inner) for element in value]
    return int(value) if port.type == "Int" else float(value)


def _faults(value: Any, port: Port) -> Sequence[Fault]:
    if port.depth and type(value) is list:
        return list_of(accepts({})(partial(_faults, port=port.element)))(value)
    if port.depth:
        return wrong_type(f"a list for this {port}", value)
    if port.type == "Bool":
        return SOUND if type(value) is bool else wrong_type("true or false", value)
    if port.type == "String":
        return text(value)
    if port.type in ("Int", "Float"):
        return _number_faults(value, is_whole=port.type == "Int")
    return wrong_type(f"a value of the type {port}", value) if value is None else data_value(value)


def _number_faults(value: Any, *, is_whole: bool) -> Sequence[Fault]:
    if type(value) not in (int, float) or not isfinite(value) or (is_whole and value != int(value)):
        return wrong_type("a whole number" if is_whole else "a finite number", value, number_advice(value))
    if is_whole and abs(value) > LARGEST_INT:
        return [Fault("value_too_large", f"{shown(value)} does not fit 64 bits")]
    return SOUND
