"""Small random workflows: one recipe, followed by each of some like plates."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import Data
from ofplang.schedule.testing.labs import PORTS
from ofplang.schedule.testing.sampler import Sampler

_NUMBER = {"x": {"type": "Float", "phase": "data"}}


class RandomWorkflow(NamedTuple):
    workflow: Data
    plates: int
    recipe: list[str]
    """The process of each plate's steps `Each/*/S0`, `Each/*/S1` and so on."""

    @property
    def steps(self) -> list[str]:
        return [f"S{number}" for number in range(len(self.recipe))]

    @property
    def processes(self) -> list[str]:
        return [name for name in self.workflow["processes"] if name in PORTS]


def random_workflow(sampler: Sampler, most_steps: int) -> RandomWorkflow:
    needs_like_plates = sampler.focus in (Feature.BATCHES, Feature.SPREADS)
    plates = min(sampler.pick((2, 2, 3) if needs_like_plates else (1, 2, 2, 3)), most_steps)
    recipe = _recipe(sampler, min(4, most_steps // plates))
    enters = Feature.MOVES in sampler.features and recipe[:1] != ["fetch"]
    leaves = Feature.MOVES in sampler.features and recipe[-1:] != ["discard"]
    has_gates = sampler.focus is Feature.GATES
    first = _node("First", sampler.pick(("prime", "compute")), {}, None) if has_gates or sampler.chance(15) else None
    used = [*recipe, first["process"]] if first else recipe
    processes = {name: _atomic(*PORTS[name]) for name in used}
    processes["treat"] = _treat(sampler, recipe, enters, leaves)
    processes["main"] = _main(first, plates, enters, leaves)
    if first and has_gates:
        _add_branches(sampler, processes, first["process"])
    workflow = {"spec_version": "0.5", "types": {"Plate": {"domain": "object"}}, "processes": processes}
    return RandomWorkflow(workflow, plates, recipe)


def _main(first: Data | None, plates: int, enters: bool, leaves: bool) -> Data:
    """Maps `treat` over the plates, after the step `first` if there is one."""
    each: Data = {"p": {"from": "inputs.plates"}} if enters else {}
    each["n"] = {"value": [1] * plates}
    number = {"from": "First.x"} if first else {"value": 1.0}
    map_node = {"id": "Each", "kind": "map", "process": "treat", "each": each, "bind": {"x": number}}
    array = {"plates": {"type": "Array<Plate>", "phase": "data"}}
    return _composite(
        inputs=array if enters else {},
        outputs=array if leaves else {},
        nodes=[first, map_node] if first else [map_node],
        returns={"plates": {"from": "Each.p"}} if leaves else {},
    )


def _add_branches(sampler: Sampler, processes: Data, decider: str) -> None:
    """The first step decides between two like arms for some steps, so their plates must wait for it where they are."""
    flag = {"go": {"type": "Bool", "phase": "data"}}
    processes[decider]["outputs"] |= flag
    processes["treat"]["inputs"] |= flag
    processes["main"]["body"]["nodes"][-1]["bind"]["go"] = {"from": "First.go"}
    for node in processes["treat"]["body"]["nodes"]:
        if "state" in node and not sampler.chance(40):
            arm = {"process": node.pop("process")}
            node |= {"kind": "branch", "condition": {"from": "inputs.go"}, "then": arm, "else": arm}
            node["args"] = node.pop("state") | node.pop("bind")
            node["outputs"] = {port: {"mode": "common"} for port in processes[arm["process"]]["outputs"]}


def _recipe(sampler: Sampler, most: int) -> list[str]:
    length = max(sampler.between(1, most), sampler.between(1, most))
    if Feature.MOVES not in sampler.features:
        return [sampler.pick(("prime", "compute")) for _ in range(length)]
    if sampler.chance(5):
        return sampler.pick(([], ["compute"]))
    first = ["fetch"] if sampler.chance(20) else []
    last = ["discard"] if length > len(first) and sampler.chance(20) else []
    middle: list[str] = []
    while (room := length - len(first + middle + last)) > 0:
        if room > 1 and sampler.chance(20):
            stamps = ["stamp"] if room > 2 and sampler.chance(50) else []
            middle += [sampler.pick(("split", "fetch")), *stamps, sampler.pick(("pour", "pour", "discard"))]
        else:
            middle.append(sampler.pick(("wash", "heat", "read") * 4 + ("prime", "compute")))
    if middle[:1] == ["fetch"] and not first:
        middle[0] = "split"
    if middle[-1:] == ["discard"] and not last:
        middle[-1] = "pour"
    return first + middle + last


def _treat(sampler: Sampler, recipe: list[str], enters: bool, leaves: bool) -> Data:
    """One plate's steps. Each works on the Objects made last, and may read the number that any earlier one gave."""
    held = [] if recipe[:1] == ["fetch"] else ["inputs.p"]
    nodes: list[Data] = []
    for number, process in enumerate(recipe):
        inputs, outputs = PORTS[process]
        taken = {port: held.pop() for port in reversed(inputs)}
        reads = sampler.pick(["inputs", *(node["id"] for node in nodes)]) if not nodes or sampler.chance(40) else None
        nodes.append(_node(f"S{number}", process, taken, reads))
        held += [f"S{number}.{port}" for port in outputs]
    return _composite(
        inputs=_plates("p" if enters else "") | _NUMBER | {"n": {"type": "Int", "phase": "data"}},
        outputs=_plates("p" if leaves else ""),
        nodes=nodes,
        returns={"p": {"from": held[0]}} if leaves else {},
    )


def _node(name: str, process: str, taken: dict[str, str], reads: str | None) -> Data:
    node: Data = {"id": name, "process": process, "bind": {"x": {"from": f"{reads}.x"} if reads else {"value": 1.0}}}
    if taken:
        node["state"] = {port: {"from": source} for port, source in taken.items()}
    return node


def _plates(ports: str) -> Data:
    return {port: {"type": "Plate", "phase": "data"} for port in ports}


def _atomic(inputs: str, outputs: str) -> Data:
    objects = {
        "map": {f"outputs.{port}": f"inputs.{port}" for port in inputs if port in outputs},
        "consume": [f"inputs.{port}" for port in inputs if port not in outputs],
        "create": [f"outputs.{port}" for port in outputs if port not in inputs],
    }
    ports = {"inputs": _plates(inputs) | _NUMBER, "outputs": _plates(outputs) | _NUMBER}
    return {"kind": "atomic", **ports, "objects": {key: value for key, value in objects.items() if value}}


def _composite(inputs: Data, outputs: Data, nodes: list[Data], returns: Data) -> Data:
    return {"kind": "composite", "inputs": inputs, "outputs": outputs, "body": {"nodes": nodes, "returns": returns}}
