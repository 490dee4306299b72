"""A process's ports, and which of its Objects pass through it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ofplang.schedule.documents import Path, did_you_mean
from ofplang.schedule.workflow.shapes import Unsound, named
from ofplang.schedule.workflow.work import Port, Signature

MAX_ARRAY_DEPTH = 32
FLAG = Port(is_object=False, is_boolean=True, type="Bool")
NUMBER = Port(is_object=False, type="Int")

_BUILT_IN = {"Bool": FLAG, "Int": NUMBER, "Float": Port(False, type="Float"), "String": Port(False, type="String")}
_TYPE = re.compile(r"(?P<opening>(?:Array<\s*)*)(?P<name>\w+)(?:\[(?P<unit>[^\]]*)\])?(?P<closing>(?:\s*>)*)")


def read_types(workflow: dict[str, Any]) -> dict[str, Port]:
    types = {}
    for name, definition in named(workflow, "types", ()).items():
        if not isinstance(definition, dict) or definition.get("domain") not in ("object", "data"):
            raise Unsound(f"the type {name!r} needs a domain, object or data", ("types", name, "domain"), "wrong_type")
        types[name] = Port(is_object=definition["domain"] == "object", type=name)
    return types | _BUILT_IN


def read_signature(process: dict[str, Any], path: Path, types: Mapping[str, Port]) -> Signature:
    inputs, outputs = (
        {
            name: _port(port, (*path, side, name), types)
            for name, port in named(process, side, path, "wrong_type").items()
        }
        for side in ("inputs", "outputs")
    )
    return Signature(inputs, outputs, _kept(process, path, inputs, outputs))


def _port(port: Any, path: Path, types: Mapping[str, Port]) -> Port:
    written = port.get("type") if isinstance(port, dict) else None
    parts = _TYPE.fullmatch(written) if isinstance(written, str) else None
    if not parts or parts["name"] not in types or parts["opening"].count("<") != parts["closing"].count(">"):
        hint = did_you_mean(parts["name"], types) if parts else ""
        raise Unsound("a port needs a type that is built in or declared under types", (*path, "type"), hint=hint)
    depth = parts["opening"].count("<")
    if depth > MAX_ARRAY_DEPTH:
        raise Unsound(f"Arrays are nested more than {MAX_ARRAY_DEPTH} deep", path, "workflow_too_large")
    plain = types[parts["name"]]
    return replace(plain, depth=depth, unit=parts["unit"] or "") if depth or parts["unit"] else plain


def _kept(process: dict[str, Any], path: Path, inputs: dict[str, Port], outputs: dict[str, Port]) -> dict[str, str]:
    if "objects" not in process:
        behavior = process.get("behavior")
        keeps_all = isinstance(behavior, list) and "object_identity_map" in behavior
        return {
            name: name for name, port in outputs.items() if keeps_all and port.is_object and inputs.get(name) == port
        }
    pairs = process["objects"].get("map", {}) if isinstance(process["objects"], dict) else None
    if not isinstance(pairs, dict):
        raise Unsound("objects and its map must be mappings", (*path, "objects"))
    entering = {f"inputs.{name}": name for name, port in inputs.items() if port.is_object}
    leaving = {f"outputs.{name}": name for name, port in outputs.items() if port.is_object}
    try:
        return {leaving[output]: entering.pop(str(origin)) for output, origin in pairs.items()}
    except KeyError as error:
        raise Unsound(f"{error} is not an Object port that is free to be mapped", (*path, "objects", "map")) from None
