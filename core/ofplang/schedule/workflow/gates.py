"""Keeping track of what waits for each decision while a workflow is expanded."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.documents.node_paths import GATE
from ofplang.schedule.workflow.nodes import Node
from ofplang.schedule.workflow.regions import DataGate, Decision, Passage, Regions, any_assumed
from ofplang.schedule.workflow.values import (
    Array,
    Gated,
    ObjectValue,
    Value,
    gated,
    made_in,
    split,
)
from ofplang.schedule.workflow.work import End, NodePath, StepId


class Gates:
    def __init__(self) -> None:
        self.makers: dict[NodePath, StepId] = {}
        """The steps that make Pure Data."""
        self._decisions: dict[Decision, None] = {}
        self._made: set[Decision] = set()
        self._of_steps: dict[NodePath, tuple[Decision, ...]] = {}
        self._passages: dict[tuple[NodePath, str, tuple[int, ...]], Passage] = {}
        self._data_gates: list[DataGate] = []
        self._assumed: set[NodePath] = set()

    def regions(self) -> Regions | None:
        if not self._decisions:
            return None
        gates, made, assumed = tuple(self._data_gates), frozenset(self._made), frozenset(self._assumed)
        return Regions(tuple(self._decisions), self._of_steps, self._passages, gates, made, assumed)

    def note(self, decisions: tuple[Decision, ...], within: tuple[Decision, ...]) -> None:
        self._decisions.update(dict.fromkeys(decisions))
        if decisions and not any_assumed(within + decisions):
            self._made.update(decisions)

    def add_step(
        self, path: NodePath, decisions: tuple[Decision, ...], within: tuple[Decision, ...]
    ) -> Iterator[StepId]:
        """Returns the steps that it must therefore follow. `within` has the decisions that have led to it."""
        if any_assumed(within):
            self._assumed.add(path)
        self._of_steps[path] = decisions
        return (self.makers[decision.reading.node] for decision in decisions)

    def add_arc(self, target: End, passage: Passage | None, decisions: tuple[Decision, ...]) -> None:
        self._passages[target[1:]] = (passage or Passage()).then(decisions)

    def through(self, value: Value, node: Node, region: NodePath, port: str, decisions: tuple[Decision, ...]) -> Value:
        """A value as a region hands it on. Each Object in it has a gate of its own."""
        gate = (*region, GATE, port)
        if node.exposes[port].is_object:
            return _with_passage(value, decisions, gate)
        after = [*(decision.reading.node for decision in decisions), *(made.node for made in made_in([value]))]
        self._data_gates.append(DataGate(gate, tuple(dict.fromkeys(after))))
        return gated(value, decisions)

    def collected(self, array: Array, decisions: tuple[Decision, ...]) -> Value:
        """An Array whose length is one of the outcomes."""
        return gated(_with_passage(array, decisions, None), decisions)


def _with_passage(value: Value, decisions: tuple[Decision, ...], gate: NodePath | None) -> Value:
    if isinstance(value, ObjectValue):
        return value._replace(passage=(value.passage or Passage()).then(decisions, *filter(None, [gate])))
    if isinstance(value, Gated):
        inner, own = split(value)
        return gated(_with_passage(inner, decisions, gate), own)
    if isinstance(value, Array):
        return Array(_with_passage(item, decisions, gate and (*gate, index)) for index, item in enumerate(value))
    return value
