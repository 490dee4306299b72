"""How long each traversal is, which arm each branch takes and when each loop ends.

Each answer comes from a literal or from the document's `expansion`. It is None where a fault has been noted.
"""

from __future__ import annotations

from collections.abc import Mapping

from ofplang.schedule.documents import did_you_mean
from ofplang.schedule.documents.document import Expansion, Length, LoopRounds
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.nodes import Node
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.values import UNDECIDED, Given, Made, Value
from ofplang.schedule.workflow.work import BOUNDARY, End, NodePath, Step, path_text


class Decisions:
    def __init__(self, processes: Processes, expansion: Expansion, steps: list[Step], faults: Faults) -> None:
        self._processes = processes
        self._steps = steps
        self._faults = faults
        self._lengths = {(stated.node, stated.port, stated.element): stated for stated in expansion.lengths}
        self._arms = {stated.node: stated for stated in expansion.arms}
        self._loops = {stated.node: stated for stated in expansion.loops}
        self._lengths_read: set[Length] = set()
        self._invocations: dict[NodePath, int] = {}

    def length(self, node: Node, path: NodePath, sources: Mapping[str, Value]) -> int | None:
        known = {port: length for port, value in sources.items() if (length := self._length_of(value)) is not None}
        if len(set(known.values())) > 1:
            lengths = ", ".join(f"{port} has {length}" for port, length in known.items())
            message = f"the Arrays that {path_text(path)} runs through must be equally long, but {lengths}"
            self._faults.in_workflow("each_length_mismatch", message, (*node.path, "each"))
        elif any(value is UNDECIDED for value in sources.values()):
            pass
        elif all(isinstance(value, Made) for value in sources.values()):
            self._during_the_run(node, path, "length", next(iter(sources.values())))
        elif known:
            return self._invocations.setdefault(path, next(iter(known.values())))
        else:
            given = next(value for value in sources.values() if isinstance(value, Given))
            index = f", index: {list(given.element)}" if given.element else ""
            message = (
                f"the length of {_name(given)}, which {path_text(path)} runs through, is not known;"
                f" add {{node: [], port: {given.port}{index}, length: N}} to the document's expansion.lengths"
            )
            self._faults.left_unsaid("array_length_unknown", message, "expansion", node.path)
        return None

    def takes_then(self, node: Node, path: NodePath, condition: Value) -> bool | None:
        stated = self._arms.get(path)
        if isinstance(condition, bool):
            if stated and (stated.arm == "then") != condition:
                message = (
                    f"{path_text(path)} cannot take {stated.arm}: its condition is always {str(condition).lower()}"
                )
                self._faults.in_document("arm_mismatch", message, stated.path)
            return condition
        if isinstance(condition, Made):
            self._during_the_run(node, path, "arm", condition)
        elif condition is not UNDECIDED:
            if stated:
                return stated.arm == "then"
            message = (
                f"the arm of {path_text(path)} depends on {_name(condition)};"
                f" add {{node: {_listed(path)}, arm: then}}, or else, to the document's expansion.arms"
            )
            self._faults.left_unsaid("branch_arm_unknown", message, "expansion", node.path)
        return None

    def goes_on(self, node: Node, path: NodePath, rounds: int, condition: Value, limit: Value) -> bool | None:
        """Whether a loop that has run so many rounds runs another."""
        stated = self._loops.get(path)
        if condition is UNDECIDED or limit is UNDECIDED:
            return None
        if made := next((value for value in (condition, limit) if isinstance(value, Made)), None):
            self._during_the_run(node, path, "end", made)
            return None
        if not (isinstance(limit, Given) or (type(limit) is int and limit >= 1)):
            message = f"the max_iterations of {path_text(path)} must be a whole number from 1 up, not {limit!r}"
            self._faults.in_workflow("invalid_max_iterations", message, (*node.path, "max_iterations"))
            return None
        if condition is False or rounds == limit:
            if stated and (stated.rounds > rounds or (stated.rounds == limit and not stated.ended)):
                reason = "its condition is false" if condition is False else f"max_iterations is {limit}"
                self._contradict(stated, f"ends after {rounds}, as {reason}")
        elif condition is True and not isinstance(limit, Given):
            if stated and (stated.rounds, stated.ended) == (rounds, True):
                self._contradict(stated, f"goes on to its max_iterations of {limit}, as its condition is always true")
            return True
        elif stated and rounds < stated.rounds:
            return True
        elif not (stated and stated.ended):
            given: Value = limit if condition is True else condition
            message = (
                f"the number of rounds of {path_text(path)} depends on {_name(given)};"
                f" put {{node: {_listed(path)}, count: N, ended: true}} in the document's expansion.loops"
            )
            self._faults.left_unsaid("loop_count_unknown", message, "expansion", node.path)
            return None
        self._invocations[path] = rounds
        return False

    def check_statements(self) -> None:
        """Refuse whatever `expansion` says that no expansion would read."""
        ran = {step.path for step in self._steps} if self._lengths else set()
        for length in self._lengths.values():
            if not length.node:
                self._check_entry_length(length)
            elif length not in self._lengths_read and (length.node in ran or not self._could_make(length)):
                message = f"no map or fold runs through {path_text(length.node)}.{length.port}; remove this length"
                self._faults.in_document("length_unknown_node", message, length.path)
        for path, arm in self._arms.items():
            if not self._could_be(path, "branch") or self._past_the_end(path):
                self._faults.in_document("arm_unknown_node", f"there is no branch {path_text(path)}", arm.path)
        for path, loop in self._loops.items():
            if not self._could_be(path, "do_while"):
                self._faults.in_document("loop_unknown_node", f"there is no do_while {path_text(path)}", loop.path)

    def _length_of(self, value: Value) -> int | None:
        if isinstance(value, list):
            return len(value)
        if value is UNDECIDED:
            return None
        node = self._steps[value.step].path if isinstance(value, Made) else ()
        stated = self._lengths.get((node, value.port, value.element))
        if stated is None:
            return None
        self._lengths_read.add(stated)
        return stated.length

    def _check_entry_length(self, stated: Length) -> None:
        inputs = self._processes.signatures[self._processes.entry].inputs
        port, name = inputs.get(stated.port), _name(Given(stated.port, stated.element))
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
        return isinstance(path[-1], str) and any(node.kind == kind for node in self._processes.nodes_at(path))

    def _could_make(self, stated: Length) -> bool:
        """Whether it names an Array from a step in an arm not taken, or in an invocation not made."""
        return any(
            process not in self._processes.bodies and stated.port in self._processes.signatures[process].outputs
            for node in self._processes.nodes_at(stated.node)
            if isinstance(stated.node[-1], int) != (node.kind in ("call", "branch"))
            for process in (node.process, node.otherwise)
            if process
        )

    def _past_the_end(self, path: NodePath) -> bool:
        indices = ((cut, part) for cut, part in enumerate(path) if isinstance(part, int))
        return any(index >= self._invocations.get(path[:cut], index + 1) for cut, index in indices)

    def _contradict(self, stated: LoopRounds, truth: str) -> None:
        self._faults.in_document("loop_count_mismatch", f"{path_text(stated.node)} {truth}", stated.path)

    def _during_the_run(self, node: Node, path: NodePath, what: str, value: Made) -> None:
        message = (
            f"the {what} of {path_text(path)} depends on {path_text(self._steps[value.step].path)}.{value.port}, which"
            f" is made during the run; only a {node.kind} that literals or the workflow's inputs decide can be planned"
        )
        self._faults.in_workflow("unsupported_feature", message, node.path)


def _name(given: Given) -> str:
    return f"'{End(BOUNDARY, (), given.port, given.element)}'"


def _listed(path: NodePath) -> str:
    return f"[{', '.join(map(str, path))}]"
