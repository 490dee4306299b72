"""The values and barcodes that a document gives a job, held against its workflow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic, Refused
from ofplang.schedule.documents import Data, Path, Source, did_you_mean, shown
from ofplang.schedule.documents.barcodes import placed_barcodes
from ofplang.schedule.documents.limits import MAX_FAULTS
from ofplang.schedule.documents.schema import Fault, under
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.phrases import counted
from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.port_values import faults_of_values, with_booleans, with_exact_numbers
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.work import NodePath, Port, path_text


def check_data(processes: Processes, known: Known, job: Data, at: Path, document: Source) -> None:
    """Raises `Refused`. Otherwise each value in the document is now of its port's very type.

    `job` is the mapping at the path `at` that has the job's sections.
    """
    faults = under((*at, "x-barcodes"), _barcode_faults(job, processes.signatures[processes.entry].inputs))
    for node, (values, path) in known.values.items():
        faults += under(path, _value_faults(node, values, processes))  # type: ignore[arg-type]
    if faults:
        raise Refused(_error(fault, document) for fault in islice(faults, MAX_FAULTS))


def _value_faults(node: NodePath, values: Data, processes: Processes) -> list[Fault]:
    """The two arms of a branch share a path, so a step's values need only suit one of them."""
    if not node:
        return _conform(values, processes.signatures[processes.entry].inputs, "input of the workflow")
    faults: list[Fault] = []
    for process in processes.steps_at(node) if processes.entry in processes.bodies else [processes.entry]:
        if not (faults := _conform(values, processes.signatures[process].outputs, f"output of {path_text(node)}")):
            break
    return faults


def _conform(values: Data, ports: Mapping[str, Port], noun: str) -> list[Fault]:
    read = {name: with_booleans(value, ports[name]) if name in ports else value for name, value in values.items()}
    faults = list(faults_of_values(read, ports, noun))
    if not faults:
        values.update({name: with_exact_numbers(value, ports[name]) for name, value in read.items()})
    return faults


def _barcode_faults(job: Data, ports: Mapping[str, Port]) -> Iterator[Fault]:
    bindings = job.get("interface", {}).get("inputs", {})
    for name, stated in job.get("x-barcodes", {}).items():
        if name not in ports:
            message = f"there is no such input of the workflow{did_you_mean(name, ports)}"
            yield Fault("barcode_unknown_port", message, (name,), at_key=True)
        elif not ports[name].is_object:
            yield Fault("barcode_unknown_port", "this is Pure Data; move it to x-values", (name,), at_key=True)
        elif name in bindings:
            yield from under((name,), _shape_faults(stated, bindings[name]))
    yield from _repeats(placed_barcodes(job))


def _shape_faults(stated: Any, spots: Any) -> Iterator[Fault]:
    if _amount(stated, "") != _amount(spots, ""):
        message = f"there is {_amount(stated, 'barcode')}, but interface.inputs has {_amount(spots, 'spot')} here"
        yield Fault("barcode_shape_mismatch", message)
    elif isinstance(spots, list):
        for index, pair in enumerate(zip(stated, spots, strict=True)):
            yield from under((index,), _shape_faults(*pair))


def _amount(stated: Any, noun: str) -> str:
    return f"a list of {counted(len(stated), noun)}" if isinstance(stated, list) else f"a single {noun}"


def _repeats(barcodes: Iterable[tuple[Path, str]]) -> Iterator[Fault]:
    first: dict[str, Path] = {}
    for place, code in barcodes:
        if first.setdefault(code, place) != place:
            yield Fault("duplicate_barcode", f"{shown(code)} is also the barcode of {dotted(first[code])}", place)


def _error(fault: Fault, document: Source) -> Diagnostic:
    return document.error(fault.code, f"{dotted(fault.path)}: {fault.message}", fault.path, at_key=fault.at_key)
