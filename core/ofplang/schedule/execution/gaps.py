"""The gaps between a plan's steps: what keeps their minimums, and how their spreads are watched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry, Gap
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution.waits import Dependency
from ofplang.schedule.execution.work import Key, duration_of


class JobGap(NamedTuple):
    """A gap, with the pairs of steps that it matches in one job. A pair with no first step counts from time 0."""

    job: str
    gap: Gap
    pairs: list[tuple[Key | None, Key]]

    def among(self, entries: Mapping[Key, Entry]) -> JobGap:
        pairs = [
            (before, after) for before, after in self.pairs if after in entries and (not before or before in entries)
        ]
        return self._replace(pairs=pairs)

    def planned_lengths(self, entries: Mapping[Key, Entry]) -> list[int]:
        since, until = self.gap.since, self.gap.until
        return [entries[after][until] - (entries[before][since] if before else 0) for before, after in self.pairs]


class SpreadWatch(NamedTuple):
    """Pairs of steps whose gaps may differ by at most so much. A pair with no first step counts from time 0."""

    most: int
    pairs: Sequence[tuple[Key | None, Key]]
    about: Data
    since: Edge
    until: Edge
    longest_planned: int
    """A gap may last this long before the rest, as the plan has them, would miss the spread."""


def minimums(gap: JobGap, entries: Mapping[Key, Entry]) -> Iterator[Dependency]:
    """A spread is a minimum too: no pair may fall that far short of the longest, unless the plan itself lets it."""
    spread, lengths = gap.gap.spread, gap.planned_lengths(entries)
    shortest_wanted = 0 if spread is None else max(lengths, default=0) - spread
    for (before, after), planned in zip(gap.pairs, lengths, strict=True):
        if before is None:
            continue  # nothing starts before its planned time
        least = max(gap.gap.least, min(planned, shortest_wanted))
        # Only a start can be held back, so a step's end is taken to come after its planned time.
        lag = least - (duration_of(entries[after]) if gap.gap.until == "end" else 0)
        if lag >= 0:
            yield Dependency(before, after, lag, gap.gap.since)
        elif gap.gap.since == "end" and lag + duration_of(entries[before]) >= 0:
            yield Dependency(before, after, lag + duration_of(entries[before]), "start")


def spread_watches(gaps: list[JobGap], entries: Mapping[Key, Entry]) -> Iterator[SpreadWatch]:
    for one in gaps:
        if (most := one.gap.spread) is not None and len(one.pairs) > 1:
            about = {"kind": "spread", "job": one.job}
            lengths = one.planned_lengths(entries)
            longest = max(min(lengths) + most, *lengths)
            yield SpreadWatch(most, one.pairs, about, one.gap.since, one.gap.until, longest)
