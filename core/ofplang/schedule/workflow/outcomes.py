"""All the work that a job may yet turn out to have, whichever way its open decisions go."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from ofplang.schedule.documents.document import NodePath

if TYPE_CHECKING:
    from ofplang.schedule.workflow.work import Arc, Signature, Step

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
    """A port may have an arc for each outcome, and arcs may lead back. One round stands for all that may be added."""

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
