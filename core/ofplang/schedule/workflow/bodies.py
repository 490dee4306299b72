"""A composite's body, wired up and put in order once, however often it is invoked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents import Path, as_boolean, did_you_mean
from ofplang.schedule.graphs import topological_order
from ofplang.schedule.workflow.nodes import Node, Read, read_node
from ofplang.schedule.workflow.shapes import Unsound, named, record
from ofplang.schedule.workflow.values import Value
from ofplang.schedule.workflow.work import Port, Signature

INPUTS = "inputs"
LITERALS = "$literals"

Wires = Mapping[str, tuple[str, str]]
"""Where each value comes from: a node id, `INPUTS` or `LITERALS`, and the name that it has there."""


class Body(NamedTuple):
    """Every reference resolves to a value of the right kind, and every Object is taken exactly once."""

    nodes: Mapping[str, tuple[Node, Wires]]
    """By id, each after those that it reads from."""
    returns: Wires
    literals: Mapping[str, Value]


def read_body(written: Any, path: Path, signature: Signature, signatures: Mapping[str, Signature]) -> Body:
    body = record(written, path, ("nodes", "returns"))
    listed = body.get("nodes", [])
    if not isinstance(listed, list):
        raise Unsound("nodes must be a list", (*path, "nodes"))
    nodes = [read_node(node, (*path, "nodes", index), signatures) for index, node in enumerate(listed)]
    returns = named(body, "returns", path)
    if returns.keys() != signature.outputs.keys():
        raise Unsound("returns must have an entry for each output, and no other", (*path, "returns"))
    wiring = _Wiring(signature, nodes)
    wired = [(node, wiring.connect(node.reads)) for node in nodes]
    reads = {name: Read(returns[name], port, (*path, "returns", name)) for name, port in signature.outputs.items()}
    returned = wiring.connect(reads)
    if wiring.untaken:
        raise Unsound(f"nothing takes the Object {'.'.join(min(wiring.untaken))}", path)
    return Body(_in_order(wired, path), returned, wiring.literals)


class _Wiring:
    def __init__(self, signature: Signature, nodes: list[Node]) -> None:
        self.ports = {INPUTS: signature.inputs}
        for node in nodes:
            if node.id in self.ports:
                raise Unsound(f"the id {node.id!r} is taken", (*node.path, "id"))
            self.ports[node.id] = node.exposes
        self.untaken = {(node, name) for node, ports in self.ports.items() for name in ports if ports[name].is_object}
        self.literals: dict[str, Value] = {}

    def connect(self, reads: Mapping[str, Read]) -> Wires:
        return {name: self._wire(read) for name, read in reads.items()}

    def _wire(self, read: Read) -> tuple[str, str]:
        entry = record(read.entry, read.path, ("from", "value"))
        if ("from" in entry) == ("value" in entry):
            raise Unsound("give either from or value", read.path)
        if "value" in entry:
            name = str(len(self.literals))
            # Written back, so that ofplang-validate sees a `yes` as the Bool that it is.
            entry["value"] = self.literals[name] = _literal(entry["value"], read.wanted, read.path)
            return LITERALS, name
        node, _, name = str(entry["from"]).partition(".")
        if self.ports.get(node, {}).get(name) != read.wanted:
            known = {f"{node}.{name}" for node, ports in self.ports.items() for name in ports}
            hint = "" if f"{node}.{name}" in known else did_you_mean(entry["from"], known)
            raise Unsound(f"{entry['from']!r} is not a value of the kind that is needed here", read.path, hint=hint)
        if read.wanted.is_object:
            if (node, name) not in self.untaken:
                raise Unsound(f"the Object {entry['from']} is taken twice", read.path)
            self.untaken.remove((node, name))
        return node, name


def _literal(value: Any, port: Port, path: Path) -> Value:
    if port.is_object or isinstance(value, list) != (port.depth > 0):
        raise Unsound("this value is not of the kind that is needed here", path)
    if port.depth:
        inner = port.element
        return [_literal(element, inner, path) for element in value]
    if port.is_boolean and as_boolean(value) is None:
        raise Unsound("expected true or false", path)
    return as_boolean(value) if port.is_boolean else value


def _in_order(wired: list[tuple[Node, Wires]], path: Path) -> dict[str, tuple[Node, Wires]]:
    """As listed, but with each node after those that it reads from."""
    places = {node.id: index for index, (node, _) in enumerate(wired)}
    readers: list[list[int]] = [[] for _ in wired]
    for index, (_, wires) in enumerate(wired):
        for origin in {origin for origin, _ in wires.values()} - {INPUTS, LITERALS}:
            readers[places[origin]].append(index)
    order = topological_order(readers)
    if len(order) < len(wired):
        raise Unsound("some nodes wait for each other", (*path, "nodes"))
    return {wired[index][0].id: wired[index] for index in order}
