"""A document's `expansion`: what it states, what values add to it, and what it states in vain."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.documents import did_you_mean
from ofplang.schedule.documents.document import Arm, Expansion, Length, LoopRounds
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.known import Assumption
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.regions import BRANCH, LOOP, TRAVERSAL
from ofplang.schedule.workflow.work import BOUNDARY, End, NodePath, Step, path_text

Position = tuple[NodePath, str, tuple[int, ...]]
"""A node, a port and an element. The node is empty for an input of the workflow."""

_NODE_KINDS = {BRANCH: ("branch",), LOOP: ("do_while",), TRAVERSAL: ("map", "fold")}


class Statements:
    def __init__(self, processes: Processes, expansion: Expansion, faults: Faults) -> None:
        self._processes, self._faults = processes, faults
        self._lengths = {(stated.node, stated.port, stated.element): stated for stated in expansion.lengths}
        self.arms = {stated.node: stated for stated in expansion.arms}
        self.loops = {stated.node: stated for stated in expansion.loops}
        self.invocations: dict[NodePath, int] = {}
        """Of each loop and traversal for which that is settled."""
        self._lengths_read: set[Position] = set()
        self._added: dict[tuple[str, object], Length | Arm | LoopRounds] = {}

    def length_at(self, position: Position) -> Length | None:
        self._lengths_read.add(position)
        return self._lengths.get(position)

    def add(self, statement: Length | Arm | LoopRounds) -> None:
        """Note what a value has decided. It takes the place of what was noted before of the same thing."""
        subject = statement[:3] if isinstance(statement, Length) else statement.node
        self._added[type(statement).__name__, subject] = statement

    @property
    def whole(self) -> Expansion | None:
        """What is stated together with what was added. None if nothing was."""
        if not self._added:
            return None
        lengths = self._lengths | {one[:3]: one for one in self._added.values() if isinstance(one, Length)}
        arms = self.arms | {one.node: one for one in self._added.values() if isinstance(one, Arm)}
        loops = self.loops | {one.node: one for one in self._added.values() if isinstance(one, LoopRounds)}
        return Expansion(tuple(lengths.values()), tuple(arms.values()), tuple(loops.values()), ())

    def check(self, steps: Sequence[Step], assumptions: Sequence[Assumption]) -> None:
        """Refuse whatever the document says that no expansion would read."""
        ran = {step.path for step in steps} if self._lengths else set()
        for position, length in self._lengths.items():
            if not length.node:
                self._check_entry_length(length)
            elif position not in self._lengths_read and (length.node in ran or not self._could_make(length)):
                message = f"no map or fold runs through {path_text(length.node)}.{length.port}; remove this length"
                self._faults.in_document("length_unknown_node", message, length.path)
        for path, arm in self.arms.items():
            if not self._could_be(path, BRANCH) or self._past_the_end(path):
                self._faults.in_document("arm_unknown_node", f"there is no branch {path_text(path)}", arm.path)
        for path, loop in self.loops.items():
            if not self._could_be(path, LOOP):
                self._faults.in_document("loop_unknown_node", f"there is no do_while {path_text(path)}", loop.path)
        for assumption in assumptions:
            if not self._could_be(assumption.pattern, assumption.kind):
                message = f"there is no {' or '.join(_NODE_KINDS[assumption.kind])} {path_text(assumption.pattern)}"
                if regions := self._regions_around(steps, assumption.kind):
                    message += f"; the workflow has {listed(regions)}"
                self._faults.in_document("assumption_unknown_node", message, (*assumption.path, "node"))

    def _regions_around(self, steps: Sequence[Step], kind: str) -> list[str]:
        patterns = {pattern_of(step.path) for step in steps}
        around = {pattern[:cut] for pattern in patterns for cut in range(1, len(pattern) + 1)}
        return sorted(path_text(pattern) for pattern in around if self._could_be(pattern, kind))

    def _check_entry_length(self, stated: Length) -> None:
        inputs = self._processes.signatures[self._processes.entry].inputs
        port, name = inputs.get(stated.port), name_of(stated[:3])
        around = [self._lengths.get(((), stated.port, stated.element[:cut])) for cut in range(len(stated.element))]
        code = "length_unknown_port"
        if port is None:
            message = f"{stated.port!r} is not one of the workflow's inputs{did_you_mean(stated.port, inputs)}"
        elif port.depth <= len(stated.element):
            message = f"{name} is not an Array, so it has no length"
        elif port.is_object:
            code, message = "length_on_object_port", f"{name} is as long as its list of spots in interface; remove this"
        elif any(outer and index >= outer.length for index, outer in zip(stated.element, around, strict=True)):
            message = f"{name} lies past the stated length of the Array around it"
        else:
            return
        self._faults.in_document(code, message, stated.path)

    def _could_be(self, path: NodePath, kind: str) -> bool:
        nodes = self._processes.nodes_at(path)
        return isinstance(path[-1], str) and path[-1] != "*" and any(node.kind in _NODE_KINDS[kind] for node in nodes)

    def _could_make(self, stated: Length) -> bool:
        """Whether it names an Array from a step in an arm not taken, or in an invocation not made."""
        signatures = self._processes.signatures
        return any(stated.port in signatures[process].outputs for process in self._processes.steps_at(stated.node))

    def _past_the_end(self, path: NodePath) -> bool:
        indices = ((cut, part) for cut, part in enumerate(path) if isinstance(part, int))
        return any(index >= self.invocations.get(path[:cut], index + 1) for cut, index in indices)


def name_of(position: Position) -> str:
    """`'volumes[2]'`, or `Each/3/Image.thin`."""
    node, port, element = position
    name = End(BOUNDARY, (), port, element)
    return f"{path_text(node)}.{name}" if node else f"'{name}'"
