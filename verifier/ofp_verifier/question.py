"""What the verifier is given: plain data, and nothing of the scheduler's own."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

Data = Mapping[str, Any]
"""A mapping as it stands in a file that has passed its schema."""

NodePath = tuple[str | int, ...]
Step = tuple[NodePath, str]
"""(node path, process)"""
End = tuple[int, NodePath, str, tuple[int, ...]]
"""(position in `steps`, node path, port, element index). At the workflow's boundary the node path is empty."""
Arc = tuple[End, End, str]
"""(source, target, the Object's name)"""


class Signature(Protocol):
    @property
    def kept(self) -> Mapping[str, str]:
        """For each output that is the very Object that came in, the input that it came by."""


Port = tuple[NodePath, str, tuple[int, ...]]
"""(node path, port, element index)"""


class Decision(Protocol):
    """What one reading settles."""

    @property
    def region(self) -> NodePath: ...

    @property
    def kind(self) -> str:
        """`branch`, `do_while` or `traversal`."""

    @property
    def reading(self) -> Port: ...

    @property
    def outcome(self) -> int:
        """Whether a branch takes `then`, whether a loop goes on, or how long a traversal is."""

    @property
    def is_assumed(self) -> bool: ...

    @property
    def iteration(self) -> int | None:
        """The round of a loop that it follows."""


class Regions(Protocol):
    """What is decided during the run. A step that it names may have been skipped."""

    @property
    def decisions(self) -> Sequence[Decision]: ...

    @property
    def of_steps(self) -> Mapping[NodePath, Sequence[Decision]]: ...

    @property
    def passages(self) -> Mapping[Port, tuple[Sequence[Decision], Sequence[NodePath]]]:
        """By the node, port and index of an arc's target: the decisions that the arc waits for, and its gates."""

    @property
    def data_gates(self) -> Sequence[tuple[NodePath, Sequence[NodePath]]]:
        """Each gate for Pure Data, with the steps that it follows."""


Expansion = tuple[Sequence[Sequence[Any]], Sequence[Sequence[Any]], Sequence[Sequence[Any]], Any]
"""Lengths that begin (node, port, index, length), arms that begin (node, arm), and loops (node, count, ended)."""


class Work(Protocol):
    """One job's expanded workflow."""

    @property
    def steps(self) -> Sequence[Step]: ...

    @property
    def arcs(self) -> Sequence[Arc]: ...

    @property
    def precedences(self) -> Sequence[tuple[int, int]]:
        """(before, after) as positions in `steps`. Those that an arc implies may be left out."""

    @property
    def signatures(self) -> Mapping[str, Signature]:
        """By process."""

    @property
    def fingerprint(self) -> str | None:
        """None if regions are decided during the run."""

    @property
    def regions(self) -> Regions | None: ...

    @property
    def expansion(self) -> Expansion | None:
        """The document's together with what values have decided, if they have decided anything."""

    def data_key(self, step: int, job: Hashable) -> Hashable:
        """Equal for two steps, of any jobs, only if their data inputs are known to be equal. Only batches ask."""


class Settings(NamedTuple):
    """The flags that change what a right plan is."""

    running_margin: int = 0
    ignore_resources: bool = False
    max_transport_legs: int = 1
    withdraw: Collection[str] = ()
    carry_levels_to_now: bool = False
