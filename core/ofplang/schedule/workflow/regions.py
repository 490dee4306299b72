"""Regions: the branches, loops and traversals that readings decide during the run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents.document import NodePath

BRANCH, LOOP, TRAVERSAL = "branch", "do_while", "traversal"


class Reading(NamedTuple):
    """A step's output, or one element of it."""

    node: NodePath
    port: str
    element: tuple[int, ...] = ()


class Decision(NamedTuple):
    """What one reading settles. A loop has one after each round."""

    region: NodePath
    kind: str
    reading: Reading
    outcome: int
    """Whether a branch takes `then`, whether a loop goes on, or how long a traversal is."""
    is_assumed: bool
    """If so, nothing that waits for it may be carried out until the reading is known and gives that outcome."""
    iteration: int | None = None
    """The round of a loop that it follows, from 0."""


class Passage(NamedTuple):
    """What lies on an arc."""

    decisions: tuple[Decision, ...] = ()
    """The Object does not leave its spot until the steps that make their readings have ended."""
    gates: tuple[NodePath, ...] = ()
    """In the order in which the Object passes them. Each is a path, `GATE`, a port and any indices."""

    def then(self, decisions: tuple[Decision, ...], *gates: NodePath) -> Passage:
        return Passage(joined(self.decisions, decisions), self.gates + gates)


class DataGate(NamedTuple):
    """Where a region hands on Pure Data. It holds nothing, so it matters only to a plan's reader."""

    node: NodePath
    after: tuple[NodePath, ...]
    """The steps whose ends it follows."""


class Regions(NamedTuple):
    """All is named by paths, so it stays true when steps are skipped. A reading's step may be one of those."""

    decisions: tuple[Decision, ...]
    of_steps: Mapping[NodePath, tuple[Decision, ...]]
    """What each step waits for directly, for those that do. `Work.precedences` has the same, as pairs of steps."""
    passages: Mapping[tuple[NodePath, str, tuple[int, ...]], Passage]
    """By the node, port and index of an arc's target, for the arcs that have any."""
    data_gates: tuple[DataGate, ...]
    made: frozenset[Decision]
    """Those that are not assumed, and that come up whatever is still to be decided."""
    assumed_steps: frozenset[NodePath]
    """Those that another outcome of an open decision would do without."""

    @property
    def are_open(self) -> bool:
        return any_assumed(self.decisions)


def any_assumed(decisions: tuple[Decision, ...]) -> bool:
    return bool(decisions) and any(decision.is_assumed for decision in decisions)


def joined(first: tuple[Decision, ...], second: tuple[Decision, ...]) -> tuple[Decision, ...]:
    return tuple(dict.fromkeys(first + second)) if first and second else first or second


def element_at(value: Any, element: tuple[int, ...]) -> Any:
    """None if the value has no such element."""
    for index in element:
        value = value[index] if isinstance(value, list) and index < len(value) else None
    return value
