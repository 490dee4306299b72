"""Runs a workflow on paper: Objects and Pure Data flow through it, and each atomic invocation becomes a step."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ofplang.schedule.documents import Path, Source
from ofplang.schedule.documents.document import Expansion, Interface
from ofplang.schedule.workflow.bodies import INPUTS, LITERALS
from ofplang.schedule.workflow.boundary import Boundary, elements, shape, untouched
from ofplang.schedule.workflow.data_inputs import DataDescriber
from ofplang.schedule.workflow.decisions import Decisions
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.nodes import CONDITION, EXHAUSTED, LIMIT, Node
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.reading import Workflow
from ofplang.schedule.workflow.values import UNDECIDED, Array, Made, ObjectValue, Value, element_of
from ofplang.schedule.workflow.work import (
    BOUNDARY,
    Arc,
    DataInputs,
    End,
    NodePath,
    Signature,
    Step,
    StepId,
    Work,
    path_text,
)

MAX_STEPS = 200_000
MAX_CONNECTIONS = 1_000_000
"""One for each invocation, for each of its ports, and for each collected value that a step reads."""

Values = dict[str, Value]


def expand(
    workflow: Workflow,
    interface: Interface | None = None,
    expansion: Expansion | None = None,
    document: Source | None = None,
    at: Path = (),
) -> Work:
    """Expand a workflow, or raise `Refused`. `at` is where `document` has, or lacks, the two sections."""
    interface = interface or Interface({}, {}, at)
    expansion = expansion or Expansion((), (), (), at)
    # Jobs share their Work if they differ only in their spots, and in where the document says these things.
    sides = (interface.inputs, interface.outputs)
    shapes = [tuple((port, shape(spots)) for port, spots in side.items()) for side in sides]
    kinds = (expansion.lengths, expansion.arms, expansion.loops)
    decided = [tuple(stated._replace(path=()) for stated in kind) for kind in kinds]
    key = (*shapes, *decided)
    if key not in workflow.expanded:
        workflow.expanded[key] = _expand(workflow, interface, expansion, Faults(workflow.assembly, document, at))
    return workflow.expanded[key]


def _expand(workflow: Workflow, interface: Interface, expansion: Expansion, faults: Faults) -> Work:
    processes = workflow.processes
    boundary = Boundary(processes.signatures[processes.entry], ("processes", processes.entry), interface, faults)
    work = Expander(processes, expansion, faults).run(boundary.entering())
    faults.refuse_if_any()
    boundary.check_leaving([arc.target for arc in work.arcs if arc.target.step == BOUNDARY])
    faults.refuse_if_any()
    return work


class Expander:
    """It recurses into composites alone, whose depth is limited, and never along a traversal or a chain of nodes."""

    def __init__(self, processes: Processes, expansion: Expansion, faults: Faults) -> None:
        self._processes = processes
        self._faults = faults
        self._steps: list[Step] = []
        self._arcs: list[Arc] = []
        self._precedences: list[tuple[StepId, StepId]] = []
        self._signatures: dict[str, Signature] = {}
        self._data_inputs: dict[NodePath, DataInputs] = {}
        self._describer = DataDescriber()
        self._connections = 0
        self._decisions = Decisions(processes, expansion, self._steps, faults)

    def run(self, inputs: Values) -> Work:
        """The Work is whole only if no fault was noted."""
        entry = self._processes.entry
        outputs = self._invoke(entry, () if entry in self._processes.bodies else (entry,), inputs)
        boundary = self._processes.signatures[entry]
        leaving = {name: outputs[name] for name, port in boundary.outputs.items() if port.is_object}
        for name, value in leaving.items():
            for index, item in elements(value):
                if item is not UNDECIDED:
                    self._arcs.append(Arc(item.end, End(BOUNDARY, (), name, index), item.name))
        self._decisions.check_statements()
        return Work(
            steps=tuple(self._steps),
            arcs=tuple(self._arcs),
            precedences=tuple(self._precedences),
            signatures=self._signatures,
            boundary=boundary,
            untouched=tuple(pair for name, value in leaving.items() for pair in untouched(value, name)),
            data_inputs=self._data_inputs,
        )

    def _invoke(self, process: str, path: NodePath, inputs: Values) -> Values:
        signature = self._processes.signatures[process]
        self._count(1 + len(signature.inputs) + len(signature.outputs), path)
        body = self._processes.bodies.get(process)
        if body is None:
            return self._step(process, signature, path, inputs)
        scope: dict[str, Mapping[str, Value]] = {INPUTS: inputs, LITERALS: body.literals}
        for node, wires in body.nodes.values():
            values = {port: scope[origin][name] for port, (origin, name) in wires.items()}
            if node.kind == "call":
                scope[node.id] = self._invoke(node.process, (*path, node.id), values)
            else:
                scope[node.id] = self._structured(node, (*path, node.id), values)
        return {port: scope[origin][name] for port, (origin, name) in body.returns.items()}

    def _step(self, process: str, signature: Signature, path: NodePath, inputs: Values) -> Values:
        if process not in self._signatures:
            self._signatures[process] = signature
            self._check_ports(process, signature)
        step = len(self._steps)
        if step == MAX_STEPS:
            self._refuse_size(f"{MAX_STEPS:,} steps", path)
        self._steps.append(Step(path, process))
        makers: set[StepId] = set()
        data: Values = {}
        for name in signature.inputs:
            value = inputs[name]
            if isinstance(value, ObjectValue):
                self._arcs.append(Arc(value.end, End(step, path, name), value.name))
                continue
            data[name] = value
            if isinstance(value, Made | Array):
                self._add_makers(makers, [value], path)
        if data:
            self._data_inputs[path] = self._describer.inputs(data)
        if makers:
            self._precedences.extend([(maker, step) for maker in sorted(makers)])
        outputs: Values = {}
        for name, port in signature.outputs.items():
            if not port.is_object:
                outputs[name] = Made(step, name)
                continue
            end = End(step, path, name)
            entered = inputs.get(signature.kept.get(name, ""))
            outputs[name] = (
                UNDECIDED
                if port.depth
                else ObjectValue(end, entered.name if isinstance(entered, ObjectValue) else str(end))
            )
        return outputs

    def _add_makers(self, makers: set[StepId], values: Iterable[Made | Array], path: NodePath) -> None:
        for value in values:
            if isinstance(value, Made):
                makers.add(value.step)
            else:
                self._count(len(value.made), path)
                self._add_makers(makers, value.made, path)

    def _check_ports(self, process: str, signature: Signature) -> None:
        for side, ports in (("inputs", signature.inputs), ("outputs", signature.outputs)):
            for name in (name for name, port in ports.items() if port.is_object and port.depth):
                message = (
                    f"{process}.{name} is an Array of Objects, and a step has one spot for each port;"
                    " run through the Array with a map or a fold"
                )
                self._faults.in_workflow("unsupported_feature", message, ("processes", process, side, name))

    def _structured(self, node: Node, path: NodePath, values: Values) -> Values:
        self._count(1 + len(values) + len(node.exposes), path)
        if node.kind == "branch":
            outputs = self._branch(node, path, values)
        elif node.kind == "do_while":
            outputs = self._loop(node, path, values)
        else:
            outputs = self._traverse(node, path, values)
        return dict.fromkeys(node.exposes, UNDECIDED) if outputs is None else outputs

    def _branch(self, node: Node, path: NodePath, values: Values) -> Values | None:
        takes_then = self._decisions.takes_then(node, path, values[CONDITION])
        if takes_then is None:
            return None
        arm = node.process if takes_then else node.otherwise
        return self._invoke(arm, path, values) if arm else values

    def _traverse(self, node: Node, path: NodePath, values: Values) -> Values | None:
        """A `map` is a `fold` that carries nothing."""
        sources = {name: values[name] for name in node.each}
        length = self._decisions.length(node, path, sources)
        if length is None:
            return None
        if length > MAX_CONNECTIONS:
            self._count(length, path)
        collected = {name: Array() for name in node.exposes if name not in node.carry}
        for index in range(length):
            for name, source in sources.items():
                values[name] = element_of(source, index)
            self._round(node, (*path, index), values, collected)
        return values | collected

    def _loop(self, node: Node, path: NodePath, values: Values) -> Values | None:
        collected = {name: Array() for name in node.exposes if name not in (*node.carry, EXHAUSTED)}
        limit, rounds = values[LIMIT], 0
        while True:
            condition = self._round(node, (*path, rounds), values, collected)[node.until or ""]
            rounds += 1
            goes_on = self._decisions.goes_on(node, path, rounds, condition, limit)
            if goes_on is None:
                return None
            if not goes_on:
                # A loop that stops short of a known limit was stopped by its condition.
                exhausted = False if isinstance(limit, int) and rounds < limit else condition
                return values | collected | {EXHAUSTED: exhausted}

    def _round(self, node: Node, path: NodePath, values: Values, collected: Mapping[str, Array]) -> Values:
        outputs = self._invoke(node.process, path, values)
        for name, array in collected.items():
            array.append(outputs[name])
        for name in node.carry:
            values[name] = outputs[name]
        return outputs

    def _count(self, connections: int, path: NodePath) -> None:
        self._connections += connections
        if self._connections > MAX_CONNECTIONS:
            self._refuse_size(f"{MAX_CONNECTIONS:,} connections", path)

    def _refuse_size(self, size: str, path: NodePath) -> None:
        message = f"by {path_text(path[:4])} the workflow expands to more than {size}; plan it in parts"
        self._faults.in_workflow("workflow_too_large", message, ("processes", self._processes.entry))
        self._faults.refuse_if_any()
