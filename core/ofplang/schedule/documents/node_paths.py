"""Checks of the paths that name a step of a workflow, and of patterns for them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ofplang.schedule.documents.schema import SOUND, Fault, Key, accepts, shape_of_keys, under, wrong_type
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import NAME, identifier, is_identifier, text_like

GATE = "@out"

_INDEX = {"type": "integer", "minimum": 0}
_PART = text_like(f"^({NAME}|{GATE})$", "a node id or an index") | _INDEX | {"type": ["string", "integer"]}
_PATH = {"type": "array", "items": _PART}


@accepts(_PATH)
def node_path_or_boundary(value: Any) -> Sequence[Fault]:
    """Node ids, each perhaps followed by one iteration index."""
    if type(value) is not list:
        return wrong_type("a list of node ids", value)
    faults: list[Fault] = []
    after_id = False
    for at, step in enumerate(value):
        if type(step) is not int:
            if found := identifier(step):
                faults += under((at,), found)
        elif step < 0 or not after_id:
            faults.append(Fault("invalid_node_path", "an iteration index is 0 or more, and follows a node id", (at,)))
        after_id = type(step) is not int
    return faults


@accepts(_PATH | {"minItems": 1})
def node_path(value: Any) -> Sequence[Fault]:
    return [Fault("empty_node_path", "name at least one node")] if value == [] else node_path_or_boundary(value)


@accepts(_PATH | {"contains": {"const": GATE}})
def gate_path(value: Any) -> Sequence[Fault]:
    """A region's path, "@out", a port, and any element indices."""
    if type(value) is not list:
        return node_path(value)
    if GATE in value:
        at = value.index(GATE)
        port, indices = value[at + 1 : at + 2], value[at + 2 :]
        if port and is_identifier(port[0]) and not (indices and element_index(indices)):
            return node_path(value[:at])
    return [Fault("invalid_node_path", f"a gate is named by its region's path, {GATE!r} and a port")]


@accepts({"type": "array", "items": _INDEX, "minItems": 1})
def element_index(value: Any) -> Sequence[Fault]:
    if type(value) is list and value and all(type(index) is int and index >= 0 for index in value):
        return SOUND
    return wrong_type("a list of one or more indices, each 0 or more", value)


PORT = Key(identifier, "The name of the port.")
ELEMENT = Key(element_index, "Which element of an Array it is, with one index for each level.")
ENDPOINT = shape_of_keys(
    {"node": Key(node_path_or_boundary, "The path of the node, or `[]` for the workflow's own ports."), "port": PORT},
    {"index": ELEMENT},
)
"""The shape of what `is_endpoint` admits."""


def is_endpoint(value: Any) -> bool:
    """One end of an arc. It admits no `x-` key."""
    if type(value) is not dict or len(value) != (3 if "index" in value else 2):
        return False
    node = value.get("node")
    return (
        is_identifier(value.get("port"))
        and not (node_path_or_boundary(node) and gate_path(node))
        and not ("index" in value and element_index(value["index"]))
    )


def pattern_of(path: Iterable[str | int]) -> tuple[str, ...]:
    """A node path with `*` for each iteration index, which every plate's copy of a step shares."""
    return tuple(["*" if isinstance(part, int) else part for part in path])


def pattern_steps(pattern: str) -> tuple[str | int, ...]:
    """`Each/*/Wash/2/Spin` as a node path, with "*" where any iteration will do."""
    return tuple(
        int(step) if step.isascii() and step.isdigit() and len(step) < 19 else step for step in pattern.split("/")
    )


@accepts(text_like(rf"^{NAME}(/({NAME}|[0-9]+|\*))*$", "a path such as Each/*/Read"))
def step_pattern(value: Any) -> Sequence[Fault]:
    if type(value) is not str:
        return wrong_type("a path such as Each/*/Read", value)
    if not node_path([0 if step == "*" else step for step in pattern_steps(value)]):
        return SOUND
    message = f"{shown(value)} is not a path such as Each/*/Read: node ids, each perhaps followed by an index or *"
    return [Fault("invalid_node_path", message)]
