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

    def data_key(self, step: int, job: Hashable) -> Hashable:
        """Equal for two steps, of any jobs, only if their data inputs are known to be equal. Only batches ask."""


class Settings(NamedTuple):
    """The flags that change what a right plan is."""

    running_margin: int = 0
    ignore_resources: bool = False
    max_transport_legs: int = 1
    withdraw: Collection[str] = ()
    carry_levels_to_now: bool = False
