"""How long each traversal is, which arm each branch takes and when each loop ends.

Each answer comes from a literal, a known value or the document's `expansion`. Failing those, it is assumed if a step is
still to make the value. It is None where a fault has been noted.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents.document import Arm, Length, LoopRounds
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.workflow.faults import Faults
from ofplang.schedule.workflow.known import Known
from ofplang.schedule.workflow.nodes import Node
from ofplang.schedule.workflow.regions import BRANCH, LOOP, TRAVERSAL, Decision, Reading, any_assumed, joined
from ofplang.schedule.workflow.statements import Position, Statements, name_of
from ofplang.schedule.workflow.values import UNDECIDED, Gated, Given, Made, Value, split
from ofplang.schedule.workflow.work import NodePath, path_text

_WANTED = {bool: "true or false", int: "a whole number", list: "a list"}


class Verdict(NamedTuple):
    outcome: int
    """As in a `Decision`."""
    decisions: tuple[Decision, ...] = ()
    """What it hangs on. With none, it was settled before the run."""

    @property
    def is_open(self) -> bool:
        return any_assumed(self.decisions)


class Decisions:
    def __init__(self, statements: Statements, known: Known, faults: Faults) -> None:
        self._statements, self._known, self._faults = statements, known, faults
        self.required_lengths: dict[Reading, int] = {}

    def length(self, node: Node, path: NodePath, given: Mapping[str, Value]) -> Verdict | None:
        sources = {port: split(value)[0] for port, value in given.items()}
        known = {port: length for port, value in sources.items() if (length := self._length_of(value)) is not None}
        if len(set(known.values())) > 1:
            lengths = ", ".join(f"{port} has {length}" for port, length in known.items())
            message = f"the Arrays that {path_text(path)} runs through must be equally long, but {lengths}"
            self._faults.in_workflow("each_length_mismatch", message, (*node.path, "each"))
            return None
        if any(value is UNDECIDED for value in sources.values()):
            return None
        is_region = all(isinstance(value, Made | Gated) for value in given.values())
        unknown = [value for value in sources.values() if isinstance(value, Given)]
        if unknown and not known:
            self._ask_for_length(node, path, unknown[0])
            return None
        assumed = self._known.assumed(path, TRAVERSAL)
        length = next(iter(known.values()), 1 if assumed is None else assumed)
        for port, value in sources.items():
            if known and port not in known and isinstance(value, Made):
                self.required_lengths[value.reading] = length
        made = (value for value in sources.values() if is_region and isinstance(value, Made))
        decisions = tuple(Decision(path, TRAVERSAL, value.reading, length, not known) for value in made)
        for value in given.values():
            decisions = joined(split(value)[1], decisions)
        if not any_assumed(decisions):
            self._statements.invocations[path] = length
        return Verdict(length, decisions)

    def takes_then(self, node: Node, path: NodePath, given: Value) -> Verdict | None:
        (condition, earlier), stated = split(given), self._statements.arms.get(path)
        if condition is UNDECIDED:
            return None
        takes_then = self._value_of(condition, bool)
        if takes_then is None and stated:
            takes_then = stated.arm == "then"
        elif takes_then is not None and not any_assumed(earlier):
            if stated and (stated.arm == "then") != takes_then:
                truth = f"its condition is {'always ' * isinstance(condition, bool)}{str(takes_then).lower()}"
                message = f"{path_text(path)} cannot take {stated.arm}: {truth}; correct or remove this"
                self._faults.in_document("arm_mismatch", message, stated.path)
            if not isinstance(given, bool):
                self._statements.add(Arm(path, "then" if takes_then else "else", ()))
        if isinstance(condition, Made):
            outcome = self._known.assumed(path, BRANCH) != 0 if takes_then is None else takes_then
            return Verdict(outcome, (*earlier, Decision(path, BRANCH, condition.reading, outcome, takes_then is None)))
        if takes_then is None:
            message = (
                f"the arm of {path_text(path)} depends on {name_of(_position(condition))}; give that in x-values,"
                f" or add {{node: {_listed(path)}, arm: then}}, or else, to the document's expansion.arms"
            )
            self._faults.left_unsaid("branch_arm_unknown", message, "expansion", node.path)
            return None
        return Verdict(takes_then, earlier)

    def most_rounds(self, node: Node, path: NodePath, limit: Value) -> Value:
        """A number, an input whose value is not known, or `UNDECIDED`."""
        where = (*node.path, "max_iterations")
        if isinstance(limit, Made | Gated):
            message = f"the max_iterations of {path_text(path)} is made during the run; it must be known before"
            self._faults.in_workflow("unsupported_feature", message, where)
            return UNDECIDED
        most = limit if limit is UNDECIDED else self._value_of(limit, int)
        if most is None and isinstance(limit, Given):
            return limit
        if most is not UNDECIDED and not (type(most) is int and most >= 1):
            message = f"the max_iterations of {path_text(path)} must be a whole number from 1 up, not {most!r}"
            self._faults.in_workflow("invalid_max_iterations", message, where)
            return UNDECIDED
        return most

    def goes_on(self, node: Node, path: NodePath, rounds: int, given: Value, limit: Value) -> Verdict | None:
        """Whether a loop that has run so many rounds runs another. `limit` is from `most_rounds`."""
        (condition, earlier), stated = split(given), self._statements.loops.get(path)
        if condition is UNDECIDED or limit is UNDECIDED:
            return None
        value, is_literal = self._value_of(condition, bool), isinstance(given, bool)
        goes_on = None
        if value is False or rounds == limit:
            goes_on = False
            if stated and (stated.rounds > rounds or (stated.rounds == limit and not stated.ended)):
                reason = "its condition is false" if value is False else f"max_iterations is {limit}"
                self._contradict(stated, f"ends after {rounds}, as {reason}")
        elif value and not isinstance(limit, Given):
            goes_on = True
            if stated and (stated.rounds, stated.ended) == (rounds, True) and not any_assumed(earlier):
                truth = (
                    f"to its max_iterations of {limit}, as its condition is always"
                    if is_literal
                    else "as its condition is"
                )
                self._contradict(stated, f"goes on {truth} true")
        elif stated and (rounds < stated.rounds or stated.ended):
            goes_on = rounds < stated.rounds
        elif value or not isinstance(condition, Made):
            self._ask_for_rounds(node, path, limit if value else condition)
            return None
        if isinstance(condition, Made):
            outcome = rounds < (self._known.assumed(path, LOOP) or 1) if goes_on is None else goes_on
            earlier = (*earlier, Decision(path, LOOP, condition.reading, outcome, goes_on is None, rounds - 1))
        else:
            outcome = bool(goes_on)
        is_told_already = stated and (stated.ended or stated.rounds > rounds)
        if value is not None and not (is_literal or is_told_already or any_assumed(earlier)):
            self._statements.add(LoopRounds(path, rounds + outcome, not outcome or rounds + 1 == limit, ()))
        return Verdict(outcome, earlier)

    def _value_of(self, value: Value, kind: type) -> Any:
        """None if it is not known."""
        if not isinstance(value, Given | Made):
            return value
        node, port, element = position = _position(value)
        known = self._known.value(node, port, element)
        if known is None or type(known) is kind:
            return known
        message = f"{name_of(position)} must be {_WANTED[kind]}, not {shown(known)}"
        self._faults.in_document("wrong_type", message, (*self._known.values[node].path, port, *element))
        return None

    def _length_of(self, value: Value) -> int | None:
        if not isinstance(value, Given | Made):
            return None if value is UNDECIDED else len(value)
        position = _position(value)
        known, stated = self._value_of(value, list), self._statements.length_at(position)
        if known is None:
            return stated and stated.length
        if stated and stated.length != len(known):
            message = f"{name_of(position)} has {len(known)} elements, not {stated.length}"
            self._faults.in_document("each_length_mismatch", message, stated.path)
        self._statements.add(Length(*position, len(known), ()))
        return len(known)

    def _ask_for_length(self, node: Node, path: NodePath, given: Given) -> None:
        index = f", index: {list(given.element)}" if given.element else ""
        message = (
            f"the length of {name_of(_position(given))}, which {path_text(path)} runs through, is not known; give it in"
            f" x-values, or add {{node: [], port: {given.port}{index}, length: N}} to the document's expansion.lengths"
        )
        self._faults.left_unsaid("array_length_unknown", message, "expansion", node.path)

    def _ask_for_rounds(self, node: Node, path: NodePath, given: Given) -> None:
        message = (
            f"the number of rounds of {path_text(path)} depends on {name_of(_position(given))}; give that in"
            f" x-values, or put {{node: {_listed(path)}, count: N, ended: true}} in the document's expansion.loops"
        )
        self._faults.left_unsaid("loop_count_unknown", message, "expansion", node.path)

    def _contradict(self, stated: LoopRounds, truth: str) -> None:
        self._faults.in_document(
            "loop_count_mismatch", f"{path_text(stated.node)} {truth}; correct or remove this", stated.path
        )


def _position(value: Given | Made) -> Position:
    return value.node if isinstance(value, Made) else (), value.port, value.element


def _listed(path: NodePath) -> str:
    return f"[{', '.join(map(str, path))}]"
