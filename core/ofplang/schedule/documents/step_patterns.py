"""Finds the steps of one job that a gap's patterns name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ofplang.schedule.documents.document import Gap, NodePath


class StepFinder:
    """A step is its place in `paths`. Patterns with their stars in the same places share one pass over the steps."""

    def __init__(self, paths: Sequence[NodePath]) -> None:
        self.paths = paths
        self._by_stars: dict[tuple[int, ...], dict[NodePath, list[tuple[NodePath, int]]]] = {}

    def matches(self, pattern: NodePath) -> list[tuple[NodePath, int]]:
        """Each step that a pattern matches, after the indices that its stars stand for."""
        stars = tuple(place for place, part in enumerate(pattern) if part == "*")
        if stars not in self._by_stars:
            found = self._by_stars[stars] = {}
            for step, path in enumerate(self.paths):
                starred = tuple(["*" if at in stars and type(part) is int else part for at, part in enumerate(path)])
                found.setdefault(starred, []).append((tuple([path[at] for at in stars if at < len(path)]), step))
        return self._by_stars[stars].get(pattern, [])

    def gap_pairs(self, gap: Gap) -> Iterator[tuple[int | None, int]]:
        """The earlier and the later step of each pair. There is no earlier one if the gap counts from time 0."""
        if gap.before is None:
            yield from ((None, after) for _, after in self.matches(gap.after))
            return
        paired = min(gap.before.count("*"), gap.after.count("*"))
        befores: dict[NodePath, list[int]] = {}
        for indices, step in self.matches(gap.before):
            befores.setdefault(indices[:paired], []).append(step)
        for indices, after in self.matches(gap.after):
            for before in befores.get(indices[:paired], ()):
                yield before, after
