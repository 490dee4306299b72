"""The gaps between a plan's steps: what keeps their minimums, and how their spreads are watched."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry, Gap
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution.waits import Dependency
from ofplang.schedule.execution.work import Key, duration_of
from ofplang.schedule.lowering.limits.gaps import gap_text


class JobGap(NamedTuple):
    """A gap, with the pairs of steps that it matches in one job. A pair with no first step counts from time 0."""

    job: str
    gap: Gap
    pairs: list[tuple[Key | None, Key]]
    shortest: int = 0
    """Under a spread, what no pair may fall short of. With the spread added, it is what none should exceed."""

    @property
    def name(self) -> str:
        """The same in each plan of a run."""
        return f"{gap_text(self.gap._replace(job=self.job))} within {self.gap.spread}"

    @property
    def about_spread(self) -> Data:
        return {"kind": "spread", "job": self.job, "limit": self.gap.spread}

    def among(self, entries: Mapping[Key, Entry], shortest: Mapping[str, int]) -> JobGap:
        """`shortest` has what an earlier plan in the same order chose, by name."""
        pairs = [
            (before, after) for before, after in self.pairs if after in entries and (not before or before in entries)
        ]
        found = self._replace(pairs=pairs)
        if self.gap.spread is None or not pairs:
            return found
        lengths = found.planned_lengths(entries)
        if self.name in shortest:
            settled = (length for length, (_, after) in zip(lengths, pairs, strict=True) if "status" in entries[after])
            lengths = [shortest[self.name], *settled]
        return found._replace(shortest=min(lengths))

    def leader(self, entries: Mapping[Key, Entry]) -> Key:
        """The second step that is planned to come first."""
        return min((after for _, after in self.pairs), key=lambda key: entries[key][self.gap.until])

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
    name: str = ""
    shortest: int = 0
    """Those of its `JobGap`."""


class LeastLength(NamedTuple):
    """A step starts at least so long after an edge of another. That may be less than nothing."""

    before: Key
    since: Edge
    after: Key
    least: int


def least_lengths(gap: JobGap, entries: Mapping[Key, Entry]) -> Iterator[LeastLength]:
    """A spread is a minimum too. Only a start can be held back, so an end is taken to come at its planned time."""

    def until_start(key: Key) -> int:
        return duration_of(entries[key]) if gap.gap.until == "end" else 0

    if gap.gap.before is not None:
        least = max(gap.gap.least, gap.shortest)
        for before, after in gap.pairs:
            assert before is not None
            yield LeastLength(before, gap.gap.since, after, least - until_start(after))
    elif gap.gap.spread is not None and gap.pairs:
        leader = gap.leader(entries)
        for _, after in gap.pairs:
            if after != leader and "status" not in entries[after]:
                yield LeastLength(leader, "start", after, until_start(leader) - until_start(after))


def minimums(gap: JobGap, entries: Mapping[Key, Entry]) -> Iterator[Dependency]:
    for before, since, after, least in least_lengths(gap, entries):
        if least >= 0:
            yield Dependency(before, after, least, since)
        elif since == "end" and least + duration_of(entries[before]) >= 0:
            yield Dependency(before, after, least + duration_of(entries[before]), "start")


def spread_watches(gaps: list[JobGap], entries: Mapping[Key, Entry]) -> Iterator[SpreadWatch]:
    for one in gaps:
        if (most := one.gap.spread) is not None and len(one.pairs) > 1:
            about, lengths = one.about_spread, one.planned_lengths(entries)
            longest = max(min(lengths) + most, *lengths)
            yield SpreadWatch(most, one.pairs, about, one.gap.since, one.gap.until, longest, one.name, one.shortest)
