"""What is known of a value before the run. A literal stands for itself, an Array as a list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ofplang.schedule.workflow.regions import Decision, Passage, Reading, joined
from ofplang.schedule.workflow.work import End, NodePath, StepId

Value = Any

UNDECIDED: Value = object()
"""Stands for what a fault has left unknown, so that the rest of the workflow can still be checked."""


class ObjectValue(NamedTuple):
    """An Object, and the port that it was last seen at."""

    end: End
    name: str
    passage: Passage | None = None
    """What it has come through since."""


class Given(NamedTuple):
    """Pure Data that the run starts with."""

    port: str
    element: tuple[int, ...] = ()


class Made(NamedTuple):
    """Pure Data that a step makes."""

    step: StepId
    """Its place in the work before any step is skipped."""
    node: NodePath
    port: str
    element: tuple[int, ...] = ()

    @property
    def reading(self) -> Reading:
        return Reading(self.node, self.port, self.element)


class Gated(NamedTuple):
    """Pure Data, or an Array, that a region hands on. Under other outcomes it would be another value."""

    value: Value
    decisions: tuple[Decision, ...]


class Array(list[Value]):
    """An Array of Objects, or what a traversal has collected."""

    end: End | None = None
    """Where it entered the workflow, if it did."""

    @cached_property
    def made(self) -> list[Made | Gated | Array]:
        """The elements that depend on a step."""
        return [one for one in self if isinstance(one, Made | Gated) or (isinstance(one, Array) and one.made)]

    @cached_property
    def without_gates(self) -> Array:
        return Array(map(without_gates, self)) if self.made else self


def gated(value: Value, decisions: tuple[Decision, ...]) -> Value:
    if not decisions or value is UNDECIDED:
        return value
    return (
        Gated(value.value, joined(value.decisions, decisions)) if isinstance(value, Gated) else Gated(value, decisions)
    )


def split(value: Value) -> tuple[Value, tuple[Decision, ...]]:
    """The value itself, and the decisions that it depends on as a whole."""
    return (value.value, value.decisions) if isinstance(value, Gated) else (value, ())


def without_gates(value: Value) -> Value:
    value, _ = split(value)
    return value.without_gates if isinstance(value, Array) else value


def made_in(values: Iterable[Value]) -> Iterator[Made]:
    """It takes no time over a list of literals, however long."""
    for value, _ in map(split, values):
        if isinstance(value, Made):
            yield value
        elif isinstance(value, Array):
            yield from made_in(value.made)


def element_of(value: Value, index: int) -> Value:
    if isinstance(value, list):
        return value[index]
    return value._replace(element=(*value.element, index))
