"""What is known of a value before the run. A literal stands for itself, an Array as a list."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from ofplang.schedule.workflow.work import End, StepId

Value = Any

UNDECIDED: Value = object()
"""Stands for what a fault has left unknown, so that the rest of the workflow can still be checked."""


class ObjectValue(NamedTuple):
    """An Object, and the port that it was last seen at."""

    end: End
    name: str


class Given(NamedTuple):
    """Pure Data that the run starts with, of which only `expansion` can tell."""

    port: str
    element: tuple[int, ...] = ()


class Made(NamedTuple):
    """Pure Data that a step makes."""

    step: StepId
    port: str
    element: tuple[int, ...] = ()


class Array(list[Value]):
    """An Array of Objects, or what a traversal has collected."""

    end: End | None = None
    """Where it entered the workflow, if it did."""

    @cached_property
    def made(self) -> list[Made | Array]:
        """The elements that depend on a step."""
        return [value for value in self if isinstance(value, Made) or (isinstance(value, Array) and value.made)]


def element_of(value: Value, index: int) -> Value:
    if isinstance(value, list):
        return value[index]
    return value._replace(element=(*value.element, index))
