"""What a document knows of a job's values, and what it asks to be assumed of the rest."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents import Path
from ofplang.schedule.workflow.regions import element_at
from ofplang.schedule.workflow.work import NodePath


class StatedValues(NamedTuple):
    by_port: Mapping[str, Any]
    path: Path


class Assumption(NamedTuple):
    """An item of `x-assume`."""

    pattern: NodePath
    kind: str
    outcome: int
    """Whether a branch takes `then`, how many rounds a loop has, or how long a traversal is."""
    path: Path

    def matches(self, node: NodePath) -> bool:
        return len(node) == len(self.pattern) and all(
            part == wanted or (wanted == "*" and isinstance(part, int))
            for part, wanted in zip(node, self.pattern, strict=True)
        )


class Known(NamedTuple):
    values: Mapping[NodePath, StatedValues] = {}
    """The outputs of steps and, under the empty path, the workflow's inputs."""
    assumptions: tuple[Assumption, ...] = ()

    def value(self, node: NodePath, port: str, element: tuple[int, ...]) -> Any:
        """None if it is not known."""
        stated = self.values.get(node)
        return stated and element_at(stated.by_port.get(port), element)

    def assumed(self, node: NodePath, kind: str) -> int | None:
        """The item with the fewest stars wins, and of those the last."""
        matching = [one for one in reversed(self.assumptions) if one.kind == kind and one.matches(node)]
        return min(matching, key=lambda one: one.pattern.count("*")).outcome if matching else None

    @property
    def meaning(self) -> str:
        """The same for two jobs if they are expanded alike, wherever the document says it."""
        values = {node: stated.by_port for node, stated in self.values.items()}
        return repr((values, [one._replace(path=()) for one in self.assumptions]))
