"""Runs a workflow on paper: Objects and Pure Data flow through it, and each atomic invocation becomes a step."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ofplang.schedule.documents import Expansion, elements
from ofplang.schedule.workflow.bodies import INPUTS, LITERALS
from ofplang.schedule.workflow.boundary import untouched
from ofplang.schedule.workflow.data_inputs import DataDescriber
from ofplang.schedule.workflow.decisions import Decisions, Verdict
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.gates import Gates
from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.nodes import CONDITION, EXHAUSTED, LIMIT, Node
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.regions import Decision, joined
from ofplang.schedule.workflow.statements import Statements
from ofplang.schedule.workflow.values import (
    UNDECIDED,
    Array,
    Gated,
    Made,
    ObjectValue,
    Value,
    element_of,
    gated,
    split,
    without_gates,
)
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


class Expander:
    """It recurses into composites alone, whose depth is limited, and never along a traversal or a chain of nodes."""

    def __init__(self, processes: Processes, expansion: Expansion, known: Known, faults: Faults) -> None:
        self._processes, self._known, self._faults = processes, known, faults
        self._steps: list[Step] = []
        self._arcs: list[Arc] = []
        self._precedences: list[tuple[StepId, StepId]] = []
        self._signatures: dict[str, Signature] = {}
        self._reads: dict[NodePath, Values] = {}
        self._data_inputs: dict[NodePath, DataInputs] = {}
        self._describer = DataDescriber(known)
        self._connections = 0
        self._statements = Statements(processes, expansion, faults)
        self._decisions = Decisions(self._statements, known, faults)
        self._gates = Gates()
        self._within: tuple[Decision, ...] = ()
        """The decisions that have led to the work in hand."""
        self.varying_outputs: list[str] = []
        """The workflow's outputs that are Arrays of Objects whose length is decided during the run."""

    def run(self, inputs: Values) -> Work:
        """The Work is whole only if no fault was noted."""
        leaving = self._run_entry(inputs)
        self._statements.check(self._steps, self._known.assumptions)
        return Work(
            steps=tuple(self._steps),
            arcs=tuple(self._arcs),
            precedences=tuple(self._precedences),
            signatures=self._signatures,
            boundary=self._processes.signatures[self._processes.entry],
            untouched=tuple(pair for name, value in leaving.items() for pair in untouched(value, name)),
            reads=self._reads,
            data_inputs=self._data_inputs,
            regions=self._gates.regions(),
            required_lengths=self._decisions.required_lengths,
            expansion=self._statements.whole,
        )

    def _run_entry(self, inputs: Values) -> Values:
        """Returns the outputs that are Objects."""
        entry = self._processes.entry
        outputs = self._invoke(entry, () if entry in self._processes.bodies else (entry,), inputs)
        leaving = {}
        for name, port in self._processes.signatures[entry].outputs.items():
            if port.is_object:
                leaving[name] = without_gates(outputs[name])
                if _varies(outputs[name]):
                    self.varying_outputs.append(name)
                for index, item in elements(leaving[name]):
                    if item is not UNDECIDED:
                        self._add_arc(item, End(BOUNDARY, (), name, index))
        return leaving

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
        decisions = dict.fromkeys(self._within)
        data: Values = {}
        for name in signature.inputs:
            value = inputs[name]
            if isinstance(value, ObjectValue):
                self._add_arc(value, End(step, path, name))
                if value.passage:
                    decisions.update(dict.fromkeys(value.passage.decisions))
            elif isinstance(value, Made | Gated | Array):
                data[name] = without_gates(value)
                self._add_sources(makers, decisions, [value], path)
            else:
                data[name] = value
        if data:
            self._reads[path], self._data_inputs[path] = data, self._describer.inputs(data)
        if decisions:
            makers.update(self._gates.add_step(path, tuple(decisions), self._within))
        if makers:
            self._precedences.extend([(maker, step) for maker in sorted(makers)])
        return self._outputs(step, signature, inputs)

    def _outputs(self, step: StepId, signature: Signature, inputs: Values) -> Values:
        path = self._steps[step].path
        outputs: Values = {}
        for name, port in signature.outputs.items():
            if not port.is_object:
                outputs[name] = Made(step, path, name)
                self._gates.makers[path] = step
                continue
            end = End(step, path, name)
            entered = inputs.get(signature.kept.get(name, ""))
            outputs[name] = (
                UNDECIDED
                if port.depth
                else ObjectValue(end, entered.name if isinstance(entered, ObjectValue) else str(end))
            )
        return outputs

    def _add_arc(self, value: ObjectValue, target: End) -> None:
        self._arcs.append(Arc(value.end, target, value.name))
        if value.passage or self._within:
            self._gates.add_arc(target, value.passage, self._within)

    def _add_sources(
        self, makers: set[StepId], decisions: dict[Decision, None], values: Iterable[Value], path: NodePath
    ) -> None:
        """The steps that make some values, and the decisions that those depend on."""
        for value, own in map(split, values):
            decisions.update(dict.fromkeys(own))
            if isinstance(value, Made):
                makers.add(value.step)
            elif isinstance(value, Array):
                self._count(len(value.made), path)
                self._add_sources(makers, decisions, value.made, path)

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
        verdict = self._decisions.takes_then(node, path, values[CONDITION])
        if verdict is None:
            return None
        if not verdict.decisions:
            return self._arm(node, path, values, verdict)
        with self._after(verdict):
            outputs = self._arm(node, path, values, verdict)
        return {name: self._gates.through(outputs[name], node, path, name, verdict.decisions) for name in node.exposes}

    def _arm(self, node: Node, path: NodePath, values: Values, verdict: Verdict) -> Values:
        arm = node.process if verdict.outcome else node.otherwise
        return self._invoke(arm, path, values) if arm else values

    def _traverse(self, node: Node, path: NodePath, values: Values) -> Values | None:
        """A `map` is a `fold` that carries nothing."""
        verdict = self._decisions.length(node, path, {name: values[name] for name in node.each})
        if verdict is None:
            return None
        if verdict.outcome > MAX_CONNECTIONS:
            self._count(verdict.outcome, path)
        sources = {name: split(values[name])[0] for name in node.each}
        collected = {name: Array() for name in node.exposes if name not in node.carry}
        with self._after(verdict):
            self._invocations(node, path, values, sources, collected, verdict)
        if not verdict.decisions:
            return values | collected
        carried = {name: gated(values[name], verdict.decisions) for name in node.carry}
        for name in (name for name in node.carry if node.exposes[name].is_object):
            carried[name] = self._gates.through(values[name], node, path, name, verdict.decisions)
        return carried | {name: self._gates.collected(one, verdict.decisions) for name, one in collected.items()}

    def _invocations(
        self, node: Node, path: NodePath, values: Values, sources: Values, collected: dict[str, Array], verdict: Verdict
    ) -> None:
        for index in range(verdict.outcome):
            for name, source in sources.items():
                values[name] = element_of(source, index)
            self._round(node, (*path, index), values, collected)

    def _loop(self, node: Node, path: NodePath, values: Values) -> Values | None:
        collected = {name: Array() for name in node.exposes if name not in (*node.carry, EXHAUSTED)}
        limit, rounds = self._decisions.most_rounds(node, path, values[LIMIT]), 0
        verdict: Verdict | None = Verdict(outcome=True)
        is_open = False
        while verdict and verdict.outcome:
            with self._after(verdict):
                condition = self._round(node, (*path, rounds), values, collected)[node.until or ""]
            verdict = self._decisions.goes_on(node, path, rounds + 1, condition, limit)
            if verdict and verdict.decisions:
                is_open |= verdict.is_open
                self._end_round(node, (*path, rounds), values, verdict, limit)
            rounds += 1
        if verdict is None:
            return None
        if not is_open:
            self._statements.invocations[path] = rounds
        # A loop that stops short of a known limit was stopped by its condition.
        outputs = values | collected | {EXHAUSTED: False if isinstance(limit, int) and rounds < limit else condition}
        if verdict.decisions:
            data = (name for name, port in node.exposes.items() if not port.is_object)
            outputs |= {name: self._gates.through(outputs[name], node, path, name, verdict.decisions) for name in data}
            objects = (name for name in collected if node.exposes[name].is_object)
            outputs |= {name: self._gates.collected(collected[name], verdict.decisions) for name in objects}
        return outputs

    def _end_round(self, node: Node, path: NodePath, values: Values, verdict: Verdict, limit: Value) -> None:
        """The carried Objects wait for the decision, whichever way it goes."""
        self._gates.note(verdict.decisions, self._within)
        for name in node.carry:
            if node.exposes[name].is_object:
                values[name] = self._gates.through(values[name], node, path, name, verdict.decisions)

    @contextmanager
    def _after(self, verdict: Verdict) -> Iterator[None]:
        outer = self._within
        self._gates.note(verdict.decisions, self._within)
        self._within = joined(outer, verdict.decisions)
        yield
        self._within = outer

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


def _varies(value: Value) -> bool:
    return isinstance(value, Gated) or (isinstance(value, Array) and any(map(_varies, value.made)))
