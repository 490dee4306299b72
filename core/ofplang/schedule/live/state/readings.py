"""The readings that are reported or entered for a step, checked against its ports."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.limits import MAX_READINGS_BYTES, MAX_READINGS_DEPTH
from ofplang.schedule.documents.parsing import parse
from ofplang.schedule.documents.plain import Unreadable, make_plain
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import PlanTask
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.step_data import signature_of
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import Port
from ofplang.schedule.workflow.port_values import data_ports, faults_of_values, with_booleans, with_exact_numbers

MOST_FAULTS = 5


class BadReport(UsageError):
    """What is said of an attempt cannot be taken, and the attempt stays open."""


def output_ports(entry: Entry, state: State) -> Mapping[str, Port]:
    """Only a step has any."""
    return signature_of(entry["process"], state.workflows[entry["job"]]).outputs if entry["kind"] == work.STEP else {}


def checked_readings(key: Key, given: object, ports: Mapping[str, Port], needed: Iterable[str]) -> Data:
    """As plain data, each of its port's very type. Raises `BadReport`, which names the ports at fault."""
    values = plain_mapping(given, f"the outputs of {key}")
    found = islice(faults_of_values(values, ports, f"output of {key}"), MOST_FAULTS)
    faults = [f"{dotted(fault.path)}: {fault.message}" for fault in found]
    if missing := [f"{name} ({ports[name]})" for name in needed if name not in values]:
        faults.append(f"later work needs a value for {listed(missing, most=MOST_FAULTS)} from {key}")
    if faults:
        raise BadReport("; ".join(faults))
    return {name: with_exact_numbers(value, ports[name]) for name, value in values.items()}


def plain_mapping(given: object, what: str) -> Data:
    """A plugin or a script may give anything at all. Raises `BadReport`."""
    if not isinstance(given, Mapping):
        raise BadReport(f"{what} must be a mapping by port, not {type(given).__name__}")
    values = {}
    for name, value in given.items():
        try:
            values[str(name)] = make_plain(value, MAX_READINGS_DEPTH)
        except Unreadable as fault:
            raise BadReport(f"{dotted((str(name),))}: {fault}") from None
    if values and len(json.dumps(values, separators=(",", ":"))) > MAX_READINGS_BYTES:
        largest = dotted((max(values, key=lambda name: len(json.dumps(values[name]))),))
        advice = f"keep {largest} in a file, and report the file's name"
        raise BadReport(f"{what} are over {MAX_READINGS_BYTES:,} bytes of JSON; {advice}")
    return values


def as_entered(given: Data, ports: Mapping[str, Port]) -> Data:
    """A person types text, which is read as YAML wherever the port is not for text."""
    return {name: _read(value, ports[name]) if name in ports else value for name, value in given.items()}


def wanted_readings(attempt: Attempt, state: State) -> list[Data]:
    """What a person who ends an attempt, or its batch, is asked for."""
    steps = (state.attempts[key] for key in attempt.steps_together)
    return [wanted for step in steps for wanted in wanted_from(step, state)]


def wanted_from(step: Attempt, state: State) -> list[Data]:
    return _wanted(step, step.outputs, state)


def wanted_in_place_of(task: PlanTask | None, state: State) -> list[Data]:
    """What a person who skips a step that has not started is asked for."""
    return [one for one in _wanted(task, {}, state) if one["needed"]] if task and task.needed else []


def _wanted(step: Attempt | PlanTask, known: Data, state: State) -> list[Data]:
    """One that is `known` has been reported already."""
    return [
        {"work": step.key, "port": name, "type": str(port), "needed": name in step.needed, "known": name in known}
        for name, port in data_ports(output_ports(step.entry, state)).items()
    ]


def _read(value: Any, port: Port) -> Any:
    if not isinstance(value, str) or (port.type == "String" and not port.depth):
        return value
    if port.depth or port.type in ("Bool", "Int", "Float") or value.startswith(("{", "[")):
        with suppress(Unreadable):  # the check of its type then says what is expected
            return with_booleans(parse(value.encode(errors="replace")).data, port)
    return value
