"""One node of a composite's body."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents import Path, did_you_mean
from ofplang.schedule.workflow.shapes import Unsound, identifier, named, record
from ofplang.schedule.workflow.signatures import FLAG, NUMBER
from ofplang.schedule.workflow.work import Port, Signature

_BINDINGS = {
    "call": ("state", "bind"),
    "map": ("each", "bind"),
    "fold": ("each", "bind", "carry"),
    "do_while": ("bind", "carry"),
    "branch": ("args",),
}
_CONTROLS = {
    "call": ("process",),
    "map": ("kind", "process"),
    "fold": ("kind", "process", "outputs"),
    "do_while": ("kind", "process", "outputs", "condition", "max_iterations"),
    "branch": ("kind", "then", "else", "outputs", "condition"),
}
_KEYS = {kind: {"id", *_BINDINGS[kind], *_CONTROLS[kind]} for kind in _BINDINGS}
_STRUCTURED = _KEYS.keys() - {"call"}

CONDITION = "$condition"
LIMIT = "$max_iterations"
EXHAUSTED = "exhausted"


class Read(NamedTuple):
    """A `from` or a `value` as written, and the kind of value that it must be."""

    entry: Any
    wanted: Port
    path: Path


class Node(NamedTuple):
    id: str
    kind: str
    process: str
    """For a branch, its `then` arm."""
    otherwise: str | None
    reads: Mapping[str, Read]
    """By input port of the process, and by `CONDITION` and `LIMIT`."""
    each: tuple[str, ...]
    carry: tuple[str, ...]
    exposes: Mapping[str, Port]
    until: str | None
    """The output that a `do_while` reads after each round."""
    path: Path


def read_node(written: Any, path: Path, signatures: Mapping[str, Signature]) -> Node:
    kind = written.get("kind", "call") if isinstance(written, dict) else "call"
    if not isinstance(kind, str) or kind not in _KEYS:
        raise Unsound(f"{kind!r} is not a kind of node", (*path, "kind"), hint=did_you_mean(kind, _STRUCTURED))
    node = record(written, path, _KEYS[kind])
    name = identifier(node.get("id"), (*path, "id"))
    process, otherwise = _arms(node, path, signatures) if kind == "branch" else (_target(node, path, signatures), None)
    signature = signatures[process]
    reads = _reads(node, path, kind, signature)
    each, carry = tuple(node.get("each", ())), tuple(node.get("carry", ()))
    if "each" in _BINDINGS[kind] and not each:
        raise Unsound(f"a {kind} needs an each source", path)
    exposes, until = signature.outputs, None
    if kind == "map":
        exposes = {port: output.array for port, output in signature.outputs.items()}
    elif kind == "branch":
        exposes = _common(node, path, signature, _identity(signature) if otherwise is None else signatures[otherwise])
        reads[CONDITION] = Read(node.get("condition"), FLAG, (*path, "condition"))
    elif kind != "call":
        exposes = _carried_and_collected(node, path, signature, carry)
    if kind == "do_while":
        until = _until(node, path, signature)
        exposes = {**exposes, EXHAUSTED: FLAG}
        reads[LIMIT] = Read(node.get("max_iterations"), NUMBER, (*path, "max_iterations"))
    return Node(name, kind, process, otherwise, reads, each, carry, exposes, until, path)


def _target(node: dict[str, Any], path: Path, signatures: Mapping[str, Signature]) -> str:
    name = identifier(node.get("process"), (*path, "process"))
    if name not in signatures:
        message = f"there is no process {name!r}{did_you_mean(name, signatures)}"
        raise Unsound(message, (*path, "process"), "process_not_defined")
    return name


def _arms(node: dict[str, Any], path: Path, signatures: Mapping[str, Signature]) -> tuple[str, str | None]:
    def arm(side: str) -> str:
        return _target(record(node.get(side), (*path, side), ["process"]), (*path, side), signatures)

    return arm("then"), arm("else") if "else" in node else None


def _reads(node: dict[str, Any], path: Path, kind: str, signature: Signature) -> dict[str, Read]:
    reads: dict[str, Read] = {}
    for section in _BINDINGS[kind]:
        for name, entry in named(node, section, path).items():
            port = signature.inputs.get(name)
            if port is None or name in reads:
                hint = did_you_mean(name, signature.inputs.keys() - reads)
                raise Unsound(f"{name!r} is not an input that is still to be bound", (*path, section, name), hint=hint)
            if port.is_object and section == "bind" and kind != "call":
                raise Unsound("one Object cannot be given to every invocation", (*path, section, name))
            reads[name] = Read(entry, port.array if section == "each" else port, (*path, section, name))
    if len(reads) < len(signature.inputs):
        raise Unsound(f"nothing is bound to {', '.join(sorted(signature.inputs.keys() - reads))}", path)
    return reads


def _modes(node: dict[str, Any], path: Path, allowed: tuple[str, ...]) -> dict[str, str]:
    modes = {}
    for name, entry in named(node, "outputs", path).items():
        modes[name] = record(entry, (*path, "outputs", name), ["mode"]).get("mode", "")
        if modes[name] not in allowed:
            raise Unsound(f"the mode must be one of {', '.join(allowed)}", (*path, "outputs", name))
    return modes


def _carried_and_collected(
    node: dict[str, Any], path: Path, signature: Signature, carry: tuple[str, ...]
) -> dict[str, Port]:
    modes = _modes(node, path, ("carry", "collect", "drop")) if "outputs" in node else dict.fromkeys(carry, "carry")
    if {name for name, mode in modes.items() if mode == "carry"} != set(carry):
        raise Unsound("the outputs of mode carry must be just the ports under carry", (*path, "outputs"))
    if not modes.keys() <= signature.outputs.keys() or any(signature.outputs[c] != signature.inputs[c] for c in carry):
        raise Unsound("the process lacks an output that is carried or listed", path)
    exposes = {}
    for name, port in signature.outputs.items():
        mode = modes.get(name, "drop")
        if mode != "drop":
            exposes[name] = port if mode == "carry" else port.array
        elif port.is_object:
            raise Unsound(f"the Object {name!r} must be carried or collected", (*path, "outputs"))
    return exposes


def _until(node: dict[str, Any], path: Path, signature: Signature) -> str:
    where = (*path, "condition")
    output = identifier(record(node.get("condition"), where, ["output"]).get("output"), where)
    if signature.outputs.get(output) != FLAG or EXHAUSTED in signature.outputs:
        raise Unsound(f"the process needs a Bool output {output!r}, and none called {EXHAUSTED!r}", where)
    return output


def _identity(signature: Signature) -> Signature:
    """The `else` arm that a branch has when it names none."""
    return Signature(signature.inputs, {name: port for name, port in signature.inputs.items() if port.is_object}, {})


def _common(node: dict[str, Any], path: Path, then: Signature, otherwise: Signature) -> dict[str, Port]:
    objects = {name for arm in (then, otherwise) for name, port in arm.outputs.items() if port.is_object}
    modes = _modes(node, path, ("common", "drop")) if "outputs" in node else dict.fromkeys(objects, "common")
    common = {name for name, mode in modes.items() if mode == "common"}
    agree = all(name in then.outputs and then.outputs[name] == otherwise.outputs.get(name) for name in common)
    if then.inputs != otherwise.inputs or not agree or not objects <= common:
        raise Unsound("the arms must have the same inputs, and every Object output in common", path)
    return {name: port for name, port in then.outputs.items() if name in common}
