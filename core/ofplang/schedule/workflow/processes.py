"""Every process that a workflow defines, and the one that it starts from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents import did_you_mean, shown
from ofplang.schedule.workflow.bodies import Body, read_body
from ofplang.schedule.workflow.nodes import Node
from ofplang.schedule.workflow.shapes import Unsound, named, record
from ofplang.schedule.workflow.signatures import read_signature, read_types
from ofplang.schedule.workflow.work import NodePath, Signature

MAX_COMPOSITE_DEPTH = 64

_SECTIONS = ("spec_version", "description", "features", "units", "traits", "types", "processes", "entry")
_KINDS = ("atomic", "composite")
_PLANNED_KEYS = ("kind", "inputs", "outputs", "objects", "behavior", "body")


class Processes(NamedTuple):
    entry: str
    signatures: Mapping[str, Signature]
    bodies: Mapping[str, Body]
    """Of the composites."""

    def nodes_at(self, path: NodePath) -> list[Node]:
        """The nodes that a path or a pattern could name, whichever arms are taken and however long the Arrays are."""
        path = tuple(0 if part == "*" else part for part in path)
        processes = {self.entry}
        nodes: list[Node] = []
        for position, part in enumerate(path):
            if isinstance(part, int):
                continue
            indexed = any(isinstance(following, int) for following in path[position + 1 : position + 2])
            bodies = [self.bodies[process] for process in processes if process in self.bodies]
            nodes = [body.nodes[part][0] for body in bodies if part in body.nodes]
            entered = [node for node in nodes if indexed == (node.kind not in ("call", "branch"))]
            processes = {process for node in entered for process in (node.process, node.otherwise) if process}
        return nodes

    def steps_at(self, path: NodePath) -> list[str]:
        """The atomic processes that could run at a path, in the same way."""
        is_invocation = isinstance(path[-1], int) or path[-1] == "*"
        nodes = (node for node in self.nodes_at(path) if is_invocation != (node.kind in ("call", "branch")))
        return [one for node in nodes for one in (node.process, node.otherwise) if one and one not in self.bodies]


def read_processes(data: Any) -> Processes:
    """Raises `Unsound` at the first thing that expanding could not get past."""
    if not isinstance(data, dict):
        raise Unsound(f"a workflow is a mapping that has processes, not {shown(data)}", ())
    workflow = record(data, (), _SECTIONS)
    types = read_types(workflow)
    written = named(workflow, "processes", ())
    for name, process in written.items():
        _check_kind(name, process)
    signatures = {name: read_signature(process, ("processes", name), types) for name, process in written.items()}
    entry = workflow.get("entry", "main")
    if not isinstance(entry, str) or entry not in written:
        message = f"there is no process {entry!r} to start from{did_you_mean(str(entry), written)}"
        raise Unsound(message, ("entry",), "no_entry_process")
    bodies = {
        name: read_body(process.get("body"), ("processes", name, "body"), signatures[name], signatures)
        for name, process in written.items()
        if process["kind"] == "composite"
    }
    heights: dict[str, int] = {}
    for name in bodies:
        _measure(name, (name,), bodies, heights)
    return Processes(entry, signatures, bodies)


def _check_kind(name: str, process: Any) -> None:
    path = ("processes", name)
    kind = process.get("kind") if isinstance(process, dict) else None
    if kind not in _KINDS:
        raise Unsound("a process needs a kind, atomic or composite", (*path, "kind"), hint=did_you_mean(kind, _KINDS))
    if "type_params" in process:
        message = f"{name!r} is generic, which cannot be planned; write a process for each type"
        raise Unsound(message, (*path, "type_params"), "unsupported_feature")
    if kind == "atomic" and "body" in process:
        raise Unsound("an atomic process has no body", (*path, "body"))
    for key in (key for key in process if key not in (*_PLANNED_KEYS, "description", "contracts", "script")):
        if not str(key).startswith("x-") and (hint := did_you_mean(key, _PLANNED_KEYS)):
            raise Unsound(f"{key!r} has no meaning here", (*path, key), hint=hint)


def _measure(name: str, callers: tuple[str, ...], bodies: Mapping[str, Body], heights: dict[str, int]) -> None:
    """Record how many composites deep a composite goes. Expanding recurses just that far."""
    height = 1
    for node, _ in bodies[name].nodes.values():
        for target in (process for process in (node.process, node.otherwise) if process and process in bodies):
            if target in callers:
                circle = " -> ".join((*callers[callers.index(target) :], target))
                raise Unsound(f"{target!r} invokes itself: {circle}", node.path, "recursive_composite")
            if len(callers) + heights.get(target, 1) > MAX_COMPOSITE_DEPTH:
                message = f"composites are nested more than {MAX_COMPOSITE_DEPTH} deep"
                raise Unsound(message, node.path, "workflow_too_large")
            if target not in heights:
                _measure(target, (*callers, target), bodies, heights)
            height = max(height, 1 + heights[target])
    heights[name] = height
