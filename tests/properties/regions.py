"""Seeded laboratories whose workflows have nested regions, with readings for them and an interpreter.

`generate(seed)` gives a `Lab`. Its `reading` is a value for any output of any step, and its `steps_called_for` are
those that the readings call for, worked out from the generator's own outline of the workflow.

A block of work takes a plate, a `flag` and a list of `doses`, and hands on the plate and a flag. Each item in it may
replace the flag or the doses, and the regions are decided by whichever are the latest.
"""

import json
from random import Random
from typing import NamedTuple

PROCESSES = ("image", "treat", "rest")
_PLATE = {"plate": "Plate"}
_INPUTS = _PLATE | {"flag": "Bool", "doses": "Array<Int>"}
_READINGS = {"flag": "Bool", "doses": "Array<Int>"}


class Item(NamedTuple):
    kind: str
    """`step`, `measure`, `judge`, `branch`, `loop`, `fold` or `map`."""
    process: str = ""
    block: tuple = ()
    otherwise: tuple | None = None
    most: int = 0


class Outline(NamedTuple):
    block: tuple
    has_control: bool
    """Whether the first flag and doses are read from another plate, and not by a step that takes none."""


class Lab(NamedTuple):
    seed: int
    outlines: dict
    workflows: dict
    """By job. A lone workflow is under None."""
    environment: dict
    document: dict

    def reading(self, job, node, port, attempt=1):
        random = Random(f"{self.seed} {job} {list(node)} {port} {attempt}")
        return random.random() < 0.5 if port == "flag" else list(range(random.choice([0, 1, 1, 2, 3])))

    def outputs(self, job, node, process, attempt=1):
        ports = self.workflows[job]["processes"][process].get("outputs", {})
        return {port: self.reading(job, node, port, attempt) for port in ports if port in _READINGS}

    def steps_called_for(self, job, reading=None):
        """The path and the process of each step. `reading` is given a path and a port."""
        terms = next((one for one in self.document.get("jobs", ()) if one["id"] == job), self.document)
        interpreter = _Interpreter(reading or (lambda node, port: self.reading(job, node, port)))
        outline = self.outlines[job]
        flag, doses = interpreter.read(("First",), "image" if outline.has_control else "look_up")
        for plate in range(len(terms["interface"]["inputs"]["plates"])):
            interpreter.run(outline.block, ("Each", plate), flag, doses)
        return interpreter.steps


class _Interpreter:
    def __init__(self, reading):
        self.reading, self.steps = reading, {}

    def read(self, path, process):
        self.steps[path] = process
        return self.reading(path, "flag"), self.reading(path, "doses")

    def run(self, block, within, flag, doses):
        for place, item in enumerate(block):
            path = (*within, f"N{place}")
            if item.kind == "step":
                self.steps[path] = item.process
            elif item.kind in ("measure", "judge"):
                flag, doses = self.read(path, item.process)
            elif item.kind == "branch" and item.otherwise is not None:
                flag = self.run(item.block if flag else item.otherwise, path, flag, doses)
            elif item.kind == "branch" and flag:
                self.run(item.block, path, flag, doses)
            elif item.kind == "loop":
                for count in range(item.most):
                    if not (flag := self.run(item.block, (*path, count), flag, doses)):
                        break
            elif item.kind == "fold":
                for count in range(len(doses)):
                    flag = self.run(item.block, (*path, count), flag, doses)
            elif item.kind == "map":
                for count in range(len(doses)):
                    self.steps |= {(*path, count, "Fetch"): "fetch", (*path, count, "Discard"): "discard"}
        return flag


def generate(seed):
    random = Random(seed)
    jobs = random.choice([[None], [None], ["a", "b"], ["a", "b", "c"]])
    outlines = {job: Outline(_block(random, 2, must_branch=True), random.random() < 0.4) for job in jobs}
    bays, terms = [], {}
    for job, outline in outlines.items():
        plates = random.randint(1, 4 if job is None else 2)
        own = [f"hotel.s{len(bays) + place}" for place in range(plates + outline.has_control)]
        bays += own
        spots = {"plates": own[:plates]} | ({"control": own[-1]} if outline.has_control else {})
        terms[job] = {"interface": {"inputs": spots, "outputs": spots}}
        if assumptions := [one for one in _assumptions(outline.block, "Each/*", random) if random.random() < 0.3]:
            terms[job]["x-assume"] = assumptions
    environment, sections = _laboratory(random, len(bays))
    if random.random() < 0.3:
        gaps = (
            gap | ({"job": job} if job else {}) for job, one in outlines.items() for gap in _gaps(one.block, "Each/*")
        )
        sections["x-gaps"] = list(gaps)
    document = terms[None] if None in terms else {"jobs": [{"id": job, **own} for job, own in terms.items()]}
    workflows = {job: _plain(_workflow(outline)) for job, outline in outlines.items()}
    return Lab(seed, outlines, workflows, _plain(environment), _plain(document | sections | {"activities": []}))


def _block(random, depth, must_branch=False):
    items = [_item(random, depth if random.random() < 0.4 else 0) for _ in range(random.randint(1, 2))]
    if must_branch:
        items.insert(random.randint(0, len(items)), _item(random, depth))
    return tuple(items)


def _item(random, depth):
    if not depth:
        steps = [Item("step", "treat"), Item("step", "rest"), Item("measure", "image"), Item("measure", "image")]
        return random.choice([*steps, Item("judge", "judge")])
    kind = random.choice(["branch", "branch", "branch", "loop", "loop", "fold", "map"])
    block = () if kind == "map" else _block(random, depth - 1)
    if kind == "loop" and random.random() < 0.8:
        block += (Item("measure", "image"),)
    otherwise = _block(random, depth - 1) if kind == "branch" and random.random() < 0.5 else None
    return Item(kind, block=block, otherwise=otherwise, most=random.randint(2, 3))


def _assumptions(block, within, random):
    for place, item in enumerate(block):
        node = f"{within}/N{place}"
        if item.kind == "branch":
            yield {"node": node, "arm": "else"}
        elif item.kind == "loop":
            yield {"node": node, "count": random.randint(1, item.most)}
        elif item.kind in ("fold", "map"):
            yield {"node": node, "length": random.randint(0, 2)}
        yield from _assumptions(item.block, node if item.kind == "branch" else f"{node}/*", random)


def _gaps(block, within):
    """Between steps that follow on each other. A branch with two arms has none, as the arms share their paths."""
    for place, item in enumerate(block):
        node = f"{within}/N{place}"
        if place and {item.kind, block[place - 1].kind} <= {"step", "measure"}:
            yield {"from": f"{within}/N{place - 1}", "to": node, "min": 10, "max": 600}
        if item.otherwise is None:
            yield from _gaps(item.block, node if item.kind == "branch" else f"{node}/*")


def _workflow(outline):
    processes = {
        "image": _atomic(_PLATE, _PLATE | _READINGS),
        "treat": _atomic(_PLATE, _PLATE),
        "rest": _atomic(_PLATE, _PLATE),
        "judge": _atomic({"flag": "Bool"}, _READINGS),
        "look_up": _atomic({}, _READINGS),
        "fetch": _atomic({"dose": "Int"}, _PLATE) | {"objects": {"create": ["outputs.plate"]}},
        "discard": _atomic(_PLATE, {}) | {"objects": {"consume": ["inputs.plate"]}},
    }
    fetch = {"id": "Fetch", "process": "fetch", "bind": _from(dose="inputs.dose")}
    discard = {"id": "Discard", "process": "discard", "state": _from(plate="Fetch.plate")}
    processes["sample"] = _composite({"dose": "Int"}, {}, [fetch, discard], {})
    ports, returns, first = {"plates": "Array<Plate>"}, {"plates": "Each.plate"}, {"process": "look_up"}
    if outline.has_control:
        ports["control"], returns["control"] = "Plate", "First.plate"
        first = {"process": "image", "state": _from(plate="inputs.control")}
    each = {"id": "Each", "kind": "map", "process": _define(outline.block, processes)}
    each |= {"each": _from(plate="inputs.plates"), "bind": _from(flag="First.flag", doses="First.doses")}
    processes["main"] = _composite(ports, ports, [{"id": "First", **first}, each], returns)
    return {"spec_version": "0.5", "types": {"Plate": {"domain": "object"}}, "processes": processes, "entry": "main"}


def _define(block, processes, more_inputs=None):
    """Adds the block to the processes, and returns its name."""
    nodes, latest = [], {port: f"inputs.{port}" for port in _INPUTS}
    for place, item in enumerate(block):
        node, replaced = _node(item, latest, processes)
        nodes.append({"id": f"N{place}", **node})
        latest |= {port: f"N{place}.{port}" for port in replaced}
    name, returns = f"block{len(processes)}", {"plate": latest["plate"], "flag": latest["flag"]}
    processes[name] = _composite(_INPUTS | (more_inputs or {}), _PLATE | {"flag": "Bool"}, nodes, returns)
    return name


def _node(item, latest, processes):
    """With the ports that it replaces."""

    def wired(*ports):
        return _from(**{port: latest[port] for port in ports})

    if item.kind in ("step", "measure"):
        return {"process": item.process, "state": wired("plate")}, _PLATE if item.kind == "step" else _INPUTS
    if item.kind == "judge":
        return {"process": "judge", "bind": wired("flag")}, _READINGS
    if item.kind == "map":
        return {"kind": "map", "process": "sample", "each": _from(dose=latest["doses"])}, ()
    if item.kind == "branch":
        node = {"kind": "branch", "condition": {"from": latest["flag"]}, "args": wired(*_INPUTS)}
        node["then"] = {"process": _define(item.block, processes)}
        if item.otherwise is None:
            return node, _PLATE
        node["else"] = {"process": _define(item.otherwise, processes)}
        return node | {"outputs": {"plate": {"mode": "common"}, "flag": {"mode": "common"}}}, ("plate", "flag")
    node = {"carry": wired("plate", "flag"), "bind": wired("doses")}
    if item.kind == "loop":
        node |= {"kind": "do_while", "condition": {"output": "flag"}, "max_iterations": {"value": item.most}}
    else:
        node |= {"kind": "fold", "each": _from(dose=latest["doses"])}
    more_inputs = {"dose": "Int"} if item.kind == "fold" else None
    return node | {"process": _define(item.block, processes, more_inputs)}, ("plate", "flag")


def _laboratory(random, bays):
    """With the sections of a document that it calls for."""
    sizes = {"hotel": bays + random.randint(0, 1), "imager": 1, "handler": 1, "incubator": random.randint(1, 3)}
    sizes |= {"stacker": 1, "waste": 1}
    devices = {name: {"id": name, "spots": [f"s{bay}" for bay in range(size)]} for name, size in sizes.items()}

    def process(device, sides=("input_spots", "output_spots"), **more):
        mode = {"devices": [device], "duration": random.randint(5, 60), **more}
        return {"modes": [mode | {side: {"plate": f"{device}.*"} for side in sides}]}

    processes = {
        "image": process("imager"),
        "treat": process("handler"),
        "rest": process("incubator", device_access=False, duration=random.randint(50, 300)),
        "fetch": process("stacker", ["output_spots"]),
        "discard": process("waste", ["input_spots"]),
        "judge": {"modes": [{"duration": random.randint(1, 20)}]},
        "look_up": {"modes": [{"duration": random.randint(1, 100)}]},
    }
    environment, sections = {"time": {"unit": "second"}, "transporters": [{"id": "arm"}], "processes": processes}, {}
    environment["x-routes"] = [{"transporter": "arm", "between": list(devices), "duration": random.randint(2, 12)}]
    if random.random() < 0.35:
        devices["hotel"]["x-parking"] = True
    if random.random() < 0.3:
        processes[random.choice(PROCESSES)]["x-max-wait"] = random.choice([100, 400])
    if random.random() < 0.35:
        devices["handler"]["resources"] = {"tips": {"capacity": 3}}
        processes["treat"]["modes"][0]["consumption"] = {"handler.tips": 1}
        environment["replenishers"] = [{"id": "operator"}]
        environment["replenishments"] = [{"replenisher": "operator", "device": "handler", "duration": 25}]
        sections["inventories"] = {"levels": {"handler": {"tips": random.randint(0, 3)}}}
    if random.random() < 0.15:
        devices["imager"]["spots"].append("s1")
        processes["image"]["x-batch"] = 2
        processes["image"]["modes"][0]["duration"] = 200
    if random.random() < 0.15:
        positions = {name: 2 * place for place, name in enumerate(devices)}
        environment["transporters"][0]["x-rail"] = {"handling": 2, "positions": positions}
        del environment["x-routes"]
    if random.random() < 0.15:
        devices["imager"]["x-changeovers"] = [{"duration": 15}]
        processes["image"]["x-state"] = "bright"
        processes["treat"] = process("imager") | {"x-state": "dark"}
    return environment | {"devices": list(devices.values())}, sections


def _atomic(inputs, outputs):
    keeps = {"objects": {"map": {"outputs.plate": "inputs.plate"}}} if "plate" in inputs and "plate" in outputs else {}
    return {"kind": "atomic", "inputs": _ports(inputs), "outputs": _ports(outputs), **keeps}


def _composite(inputs, outputs, nodes, returns):
    body = {"nodes": nodes, "returns": _from(**returns)}
    return {"kind": "composite", "inputs": _ports(inputs), "outputs": _ports(outputs), "body": body}


def _ports(types):
    return {name: {"type": kind, "phase": "data"} for name, kind in types.items()}


def _from(**sources):
    return {port: {"from": source} for port, source in sources.items()}


def _plain(data):
    """With no part in it twice."""
    return json.loads(json.dumps(data))
