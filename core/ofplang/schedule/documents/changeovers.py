"""Which row of a device's `x-changeovers` applies."""

from __future__ import annotations

from collections.abc import Iterable

from ofplang.schedule.documents.environment import ChangeoverRow


class ChangeoverTimes:
    def __init__(self, rows: Iterable[ChangeoverRow]) -> None:
        self._longest = {(row.since, row.until): row.duration for row in sorted(rows, key=lambda row: row.duration)}

    def between(self, since: str | None, until: str) -> int:
        """None is an unknown state."""
        ends = self.winner(since, until) if since != until else None
        return self._longest[ends] if ends else 0

    def winner(self, since: str | None, until: str) -> tuple[str | None, str | None] | None:
        """The `from` and `to` of the row that wins: the match that names the most, and then the longer."""
        possible = (since, until), (since, None), (None, until), (None, None)
        matching = [ends for ends in possible if ends in self._longest]
        return max(matching, key=lambda ends: (-ends.count(None), self._longest[ends]), default=None)
