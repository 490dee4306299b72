"""A workflow, expanded: every step that will run, and what passes between them."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from ofplang.schedule.documents.document import Endpoint, Expansion
from ofplang.schedule.documents.document import NodePath as NodePath
from ofplang.schedule.documents.plain import element_name
from ofplang.schedule.workflow.regions import Decision, Passage, Reading, Regions

StepId = int
BOUNDARY: StepId = -1
"""In place of a step: the workflow's own inputs and outputs."""


_FREE = Passage()


def path_text(path: NodePath) -> str:
    """`Each/3/Wash`."""
    return "/".join(map(str, path))


@dataclass(frozen=True, slots=True)
class Port:
    """Two ports are equal if planning need not tell them apart. Whether their types agree is for ofplang-validate."""

    is_object: bool
    depth: int = 0
    """How many Arrays deep its values lie."""
    is_boolean: bool = False
    type: str = field(default="", compare=False)
    """Of what lies within the Arrays: `Bool`, `Int`, `Float`, `String`, or a name that the workflow declares."""
    unit: str = field(default="", compare=False)

    @property
    def element(self) -> Port:
        """Of an Array."""
        return replace(self, depth=self.depth - 1)

    @property
    def array(self) -> Port:
        return replace(self, depth=self.depth + 1)

    def __str__(self) -> str:
        """`Array<Float[uL]>`."""
        return "Array<" * self.depth + self.type + (f"[{self.unit}]" if self.unit else "") + ">" * self.depth


class Signature(NamedTuple):
    """A process's ports, in the order that it declares them."""

    inputs: Mapping[str, Port]
    outputs: Mapping[str, Port]
    kept: Mapping[str, str]
    """For each output that is the very Object that came in, the input that it came by."""


class Step(NamedTuple):
    """One invocation of an atomic process."""

    path: NodePath
    process: str


class End(NamedTuple):
    """One end of an arc. At the boundary, `node` is empty and `index` may pick an element of an Array."""

    step: StepId
    node: NodePath
    port: str
    index: tuple[int, ...] = ()  # type: ignore[assignment]

    def __str__(self) -> str:
        """`Each/3/Wash.plate`, or `plates[3]`."""
        if self.node:
            return f"{path_text(self.node)}.{self.port}"
        return element_name(self.port, self.index)


class Arc(NamedTuple):
    """An Object's journey from the port that gives it to the port that takes it."""

    source: End
    target: End
    object: str
    """Named for where it first appears: `sample`, `plates[3]` or `Each/3/Fetch.plate`."""


class DataInputs(NamedTuple):
    """What is known of a step's Pure Data before the run."""

    values: tuple[tuple[str, str], ...]
    """Each port, in order of name, with a text for its value or, if that is not known, for where it comes from."""
    are_literal: bool
    """If not, equal texts mean equal values only within one job."""


JUNCTION = ""
"""The process of a step that only brings the ways of one Object together. Its ports have this name too."""


class Either(NamedTuple):
    """Exactly one of the two is done."""

    first: Amount
    second: Amount


class Repeated(NamedTuple):
    """It is done up to so many times, or with None any number of times."""

    work: Amount
    times: int | None


Amount = list[int | Either | Repeated]
"""Steps, by their places in `Outcomes.steps`."""


class Outcomes(NamedTuple):
    """All the work that a job may yet turn out to have, whichever way its open decisions go.

    A port may have an arc for each outcome, and arcs may lead back. One round stands for all that may be added.
    """

    steps: tuple[Step, ...]
    """Where several have one path, the first is the one that is assumed."""
    arcs: tuple[Arc, ...]
    precedences: tuple[tuple[int, int], ...]
    signatures: Mapping[str, Signature]
    causes: Mapping[int, str]
    """For each step that is not assumed, the outcome that leads to it, in words."""
    amount: Amount
    needed: frozenset[tuple[NodePath, str]]
    """The steps and ports of the readings that some outcome reads, or is decided by."""
    deciding: frozenset[tuple[NodePath, str]]
    """Those of them without which some decision might never be made."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one job has to do.

    Every arc and precedence leads from an earlier step to a later one, and the steps of one invocation of a `map`
    stand together, in the order of its list. Each Object port of each step has exactly one arc.
    """

    steps: tuple[Step, ...]
    arcs: tuple[Arc, ...]
    """In the order of the steps that they lead to, and then the final outputs."""
    precedences: tuple[tuple[StepId, StepId], ...]
    """(before, after) wherever a step reads Pure Data from another, each pair once."""
    signatures: Mapping[str, Signature]
    """Of each process that has a step."""
    boundary: Signature
    """The workflow's own ports."""
    untouched: tuple[tuple[End, End], ...] = ()
    """What is returned just as it came, an Array that stays whole counting as one. Its Objects have arcs too."""
    reads: Mapping[NodePath, Mapping[str, Any]] = field(default_factory=dict)
    """For each step that has data inputs, by port: a literal, a `Given`, a `Made`, or a list of any of those."""
    data_inputs: Mapping[NodePath, DataInputs] = field(default_factory=dict)
    """Of each step that has any. Compare them by `data_key`."""
    whole: Work | None = None
    """The work with its skipped steps still in it, if any are."""
    regions: Regions | None = None
    """None if nothing is decided during the run."""
    required_lengths: Mapping[Reading, int] = field(default_factory=dict)
    """Of the lists that steps have yet to make, and that a traversal runs through beside one of a known length."""
    outcomes: Outcomes | None = None
    """None unless some decision is still assumed."""
    expansion: Expansion | None = None
    """The document's together with what values have decided, if they have decided anything."""

    @property
    def possible_signatures(self) -> Mapping[str, Signature]:
        """Of each process that has a step under some outcome."""
        return (self.outcomes or self).signatures

    def passage_of(self, arc: Arc) -> Passage:
        return self.regions.passages.get(arc.target[1:], _FREE) if self.regions else _FREE

    def decisions_on(self, arc: Arc) -> tuple[Decision, ...]:
        return self.passage_of(arc).decisions

    def sections_of(self, arc: Arc) -> list[tuple[Endpoint, Endpoint]]:
        """The arcs that a file has for it: one into each of its gates, and one to its target."""
        gates = self.passage_of(arc).gates
        sources = [Endpoint(*arc.source[1:]), *(Endpoint(gate, "out", ()) for gate in gates)]
        targets = [*(Endpoint(gate, "in", ()) for gate in gates), Endpoint(*arc.target[1:])]
        return list(zip(sources, targets, strict=True))

    @cached_property
    def step_ids(self) -> dict[NodePath, StepId]:
        return {step.path: index for index, step in enumerate(self.steps)}

    def data_key(self, step: StepId, job: Hashable) -> Hashable:
        """Equal for two steps, of any jobs, only if their data inputs are known to be equal.

        `job` tells this job from the others, which may share its Work.
        """
        inputs = self.data_inputs.get(self.steps[step].path)
        return inputs if inputs is None or inputs.are_literal else (inputs, job)

    @cached_property
    def fingerprint(self) -> str | None:
        """Sixteen hex digits that tell this graph from any other. Skipping a step does not change them.

        Work with regions has none, as its graph changes with each decision.
        """
        import hashlib  # only joint plans pay for it

        if self.regions:
            return None
        if self.whole:
            return self.whole.fingerprint
        interior = [(arc.source, arc.target) for arc in self.arcs if arc.source.node and arc.target.node]
        orders = {(source.step, target.step) for source, target in interior}.union(self.precedences)
        untouched = [
            ((), source.port, (), target.port, *((source.index, target.index) if source.index or target.index else ()))
            for source, target in self.untouched
        ]
        graph = [
            sorted(self.steps),
            sorted((source.node, source.port, target.node, target.port) for source, target in interior),
            sorted((self.steps[before].path, self.steps[after].path) for before, after in orders),
            sorted((name, port.is_object) for name, port in self.boundary.inputs.items()),
            sorted((name, port.is_object) for name, port in self.boundary.outputs.items()),
            *([sorted(untouched)] if untouched else []),
        ]
        return hashlib.sha256(json.dumps(graph, separators=(",", ":")).encode()).hexdigest()[:16]
