"""The pairs of steps that `x-gaps` spaces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofp_verifier.jobs import Job
from ofp_verifier.question import Data, NodePath
from ofp_verifier.timetable import Step


class Pair(NamedTuple):
    gap: Data
    before: Step | None
    """None if the gap has no `from`."""
    after: Step

    @property
    def since(self) -> str:
        return str(self.gap.get("since", "end"))

    @property
    def until(self) -> str:
        return str(self.gap.get("until", "start"))

    @property
    def length(self) -> int:
        return _edge(self.after, self.until) - (_edge(self.before, self.since) if self.before else 0)

    @property
    def origin(self) -> str:
        """What the length counts from, in words."""
        if self.before is None:
            return "time 0"
        return f"the start of {self.before}" if self.since == "start" else str(self.before)

    @property
    def is_cancelled(self) -> bool:
        return any(step and step.status == "cancelled" for step in (self.before, self.after))


def _edge(step: Step, edge: str) -> int:
    return step.start if edge == "start" else step.end


def pairs_under(job: Job, gaps: list[Data]) -> Iterator[Pair]:
    """The n-th `*` of `from` pairs with the n-th of `to`. One with no partner stands for every iteration."""
    finder = _Finder(job)
    for gap in gaps:
        targets = _pattern(gap["to"])
        if "from" not in gap:
            yield from (Pair(gap, None, after) for _, after in finder.matching(targets))
            continue
        sources = _pattern(gap["from"])
        paired = min(sources.count("*"), targets.count("*"))
        befores = defaultdict(list)
        for indices, step in finder.matching(sources):
            befores[indices[:paired]].append(step)
        for indices, after in finder.matching(targets):
            yield from (Pair(gap, before, after) for before in befores.get(indices[:paired], ()))


def _pattern(text: str) -> NodePath:
    return tuple(int(part) if part.isdecimal() else part for part in text.split("/"))


class _Finder:
    """Finds a job's steps by pattern. Patterns with their stars in the same places share one pass over the steps."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.by_stars: dict[tuple[int, ...], dict[NodePath, list[tuple[NodePath, Step]]]] = {}

    def matching(self, pattern: NodePath) -> list[tuple[NodePath, Step]]:
        """Each step that matches, with the iteration indices that the stars stand for."""
        stars = tuple(place for place, part in enumerate(pattern) if part == "*")
        if stars not in self.by_stars:
            found = self.by_stars[stars] = defaultdict(list)
            for step in self.job.steps:
                if step and all(place < len(step.node) and isinstance(step.node[place], int) for place in stars):
                    starred = tuple("*" if place in stars else part for place, part in enumerate(step.node))
                    found[starred].append((tuple(step.node[place] for place in stars), step))
        return self.by_stars[stars].get(pattern, [])
