"""What each task of a plan waits for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution.work import Key


class Dependency(NamedTuple):
    """One piece of work starts at least so long after an edge of another."""

    before: Key
    after: Key
    least: int = 0
    since: Edge = "end"


class Waits:
    """For each task, the work that it waits for, and for how long. A batch waits for all that any of its steps does."""

    def __init__(self, entries: Mapping[Key, Entry], batches: Mapping[Key, list[Key]]) -> None:
        self._entries, self._batches = entries, batches
        self.for_ends: dict[Key, dict[Key, int]] = {}
        self.for_starts: dict[Key, dict[Key, int]] = {}

    def add(self, dependencies: Iterable[Dependency]) -> None:
        """Work that is history is waited for only if some time must pass after it."""
        for before, after, least, since in dependencies:
            together = self._batches.get(after, [after])
            if after in self._entries and (before in self._entries or least) and before not in together:
                for key in together:
                    own = (self.for_ends if since == "end" else self.for_starts).setdefault(key, {})
                    own[before] = max(least, own.get(before, 0))

    def add_without_circles(self, dependencies: Iterable[Dependency]) -> None:
        """Gaps can have a step wait for the start of a batch that waits for it. One of those waits is left out."""
        self.add(one for one in dependencies if not self._waits_within_an_instant(one.before, one.after))

    def _waits_within_an_instant(self, later: Key, earlier: Key) -> bool:
        start = self._planned_start(earlier)
        seen, stack = {later}, [later]
        while stack:
            key = stack.pop()
            if start is not None and self._planned_start(key) == start:
                awaited = {*self.for_ends.get(key, ()), *self.for_starts.get(key, ()), *self._batches.get(key, ())}
                stack += awaited - seen
                seen |= awaited
        return earlier in seen

    def _planned_start(self, key: Key) -> int | None:
        return self._entries[key]["start"] if key in self._entries else None
