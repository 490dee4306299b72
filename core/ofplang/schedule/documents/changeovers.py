"""Which row of a device's `x-changeovers` applies."""

from __future__ import annotations

from collections.abc import Iterable

from ofplang.schedule.documents.environment import ChangeoverRow


class ChangeoverTimes:
    def __init__(self, rows: Iterable[ChangeoverRow]) -> None:
        self._longest = {(row.since, row.until): row.duration for row in sorted(rows, key=lambda row: row.duration)}

    def between(self, since: str | None, until: str) -> int:
        """Of the rows that match, the one that names the most wins, and then the longer. None is an unknown state."""
        if since == until:
            return 0
        possible = (since, until), (since, None), (None, until), (None, None)
        matching = [(-ends.count(None), self._longest[ends]) for ends in possible if ends in self._longest]
        return max(matching, default=(0, 0))[1]
