"""The Objects that enter and leave a workflow, held against the spots that `interface` gives them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ofplang.schedule.diagnostics import Severity
from ofplang.schedule.documents import Path, did_you_mean
from ofplang.schedule.documents.document import Binding, Interface
from ofplang.schedule.documents.plain import ElementIndex, elements
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.values import UNDECIDED, Array, Given, ObjectValue, Value
from ofplang.schedule.workflow.work import BOUNDARY, End, Port, Signature


def untouched(value: Value, port: str, index: ElementIndex = ()) -> Iterator[tuple[End, End]]:
    """The largest parts of a final output that are still as they entered."""
    if isinstance(value, ObjectValue | Array) and value.end and value.end.step == BOUNDARY:
        yield value.end, End(BOUNDARY, (), port, index)
    elif isinstance(value, Array):
        for position, element in enumerate(value):
            yield from untouched(element, port, (*index, position))


def shape(binding: Binding) -> tuple[Any, ...] | None:
    """A binding without its spots."""
    return tuple(map(shape, binding)) if isinstance(binding, list) else None


class Boundary:
    """Checks the ports and shapes of an interface as it is made."""

    def __init__(self, signature: Signature, entry: Path, interface: Interface, faults: Faults) -> None:
        self._signature = signature
        self._interface = interface
        self._faults = faults
        self._inputs = self._sound("inputs", interface.inputs, signature.inputs, signature.outputs)
        self._outputs = self._sound("outputs", interface.outputs, signature.outputs, signature.inputs)
        self._check_bound(entry)

    def _check_bound(self, entry: Path) -> None:
        """An output may be left unbound, but whoever is about to add the inputs should know that it is."""
        inputs, outputs = (
            {name: port for name, port in ports.items() if port.is_object and name not in bindings}
            for ports, bindings in (
                (self._signature.inputs, self._interface.inputs),
                (self._signature.outputs, self._interface.outputs),
            )
        )
        for name, port in inputs.items():
            message = f"nothing says where {name!r} starts; give it {_wanted(port)} in the document's interface.inputs"
            self._faults.left_unsaid("interface_input_missing", message, "interface", (*entry, "inputs", name))
        if inputs:
            for name, port in outputs.items():
                message = (
                    f"nothing says where {name!r} ends either; it is best given {_wanted(port)} in interface.outputs"
                )
                path = (*entry, "outputs", name)
                self._faults.left_unsaid("interface_output_unbound", message, "interface", path, Severity.WARNING)

    def entering(self) -> dict[str, Value]:
        return {
            name: _items(name, self._inputs[name])
            if name in self._inputs
            else UNDECIDED
            if port.is_object
            else Given(name)
            for name, port in self._signature.inputs.items()
        }

    def check_unbound(self, varying: Sequence[str]) -> None:
        """Nobody can list a spot for each element of an Array whose length the run decides."""
        for name in filter(self._outputs.__contains__, varying):
            message = f"the length of {name!r} is decided during the run, so it cannot be given spots; remove it"
            self._faults.in_document("interface_shape_mismatch", message, (*self._interface.path, "outputs", name))

    def check_leaving(self, ends: list[End]) -> None:
        """A bound Array needs a spot for each element that leaves, and for no other."""
        leaving: dict[str, set[ElementIndex]] = {name: set() for name in self._outputs}
        for end in ends:
            leaving.get(end.port, set()).add(end.index)
        for name, binding in self._outputs.items():
            bound = {index for index, _ in elements(binding)}
            if bound != leaving[name]:
                odd = End(BOUNDARY, (), name, min(bound ^ leaving[name]))
                fault = f"there is no {odd}" if odd.index in bound else f"{odd} has none"
                message = f"{name!r} needs a spot for each of its {len(leaving[name])} Objects, but {fault}"
                self._faults.in_document("interface_length_mismatch", message, (*self._interface.path, "outputs", name))

    def _sound(
        self, side: str, bindings: Mapping[str, Binding], ports: Mapping[str, Port], opposite: Mapping[str, Port]
    ) -> dict[str, Binding]:
        sound = {}
        for name, binding in bindings.items():
            path = (*self._interface.path, side, name)
            if name not in ports:
                hint = "; it belongs on the other side" if name in opposite else did_you_mean(name, ports)
                message = f"{name!r} is not one of the workflow's {side}{hint}"
                self._faults.in_document("interface_unknown_port", message, path)
            elif not ports[name].is_object:
                message = f"{name!r} is Pure Data, which is on no spot; remove it"
                self._faults.in_document("interface_pure_data_port", message, path)
            elif not _fits(binding, ports[name].depth):
                self._faults.in_document("interface_shape_mismatch", f"{name!r} needs {_wanted(ports[name])}", path)
            else:
                sound[name] = binding
        return sound


def _fits(binding: Binding, depth: int) -> bool:
    if isinstance(binding, list):
        return depth > 0 and all(_fits(element, depth - 1) for element in binding)
    return depth == 0


def _wanted(port: Port) -> str:
    return "a list of " + "lists of " * (port.depth - 1) + "spots" if port.depth else "one spot"


def _items(port: str, binding: Binding, index: ElementIndex = ()) -> Value:
    end = End(BOUNDARY, (), port, index)
    if not isinstance(binding, list):
        return ObjectValue(end, str(end))
    array = Array(_items(port, element, (*index, position)) for position, element in enumerate(binding))
    array.end = end
    return array
