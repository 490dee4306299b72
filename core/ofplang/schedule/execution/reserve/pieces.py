"""A plan's work and waits, in the terms of a temporal network."""

from __future__ import annotations

from collections.abc import Container, Hashable, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution import work
from ofplang.schedule.execution.graph import WorkGraph
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.execution.reserve.calendars import Calendar
from ofplang.schedule.execution.reserve.temporal import Piece, PieceId, Since, Wait, Waits
from ofplang.schedule.execution.work import Key
from ofplang.schedule.model import Machine
from ofplang.schedule.network import Point, Resource, end_of, start_of


class Begun(NamedTuple):
    """Work that has started, with times that are not rounded. While it runs, its end is the planned one."""

    start: float
    end: float


class Premises(NamedTuple):
    """What a reserve must allow for, beyond the plan itself."""

    overruns: Overruns
    machines: Sequence[Machine]
    begun: Mapping[Key, Begun]
    exposed: Container[Hashable]
    """The `limit_of` of each limit that an earlier plan has named as unprotected or missed."""


class Pieces:
    """A batch is one piece, and work that has completed is none."""

    def __init__(self, graph: WorkGraph, now: int, premises: Premises) -> None:
        self._graph, self._now, self._overruns, self._begun = graph, now, premises.overruns, premises.begun
        self._down = {m.name: Resource(m.name, 1, m.busy, m.repeats) for m in premises.machines if m.busy or m.repeats}
        self._calendars: dict[tuple[tuple[str, int], ...], Calendar] = {}
        self.ids: dict[Key, PieceId] = {}
        self.keys: list[Key] = []
        """For a batch, that of its first step."""
        firsts: dict[object, PieceId] = {}
        for key, entry in graph.entries.items():
            self.ids[key] = firsts.setdefault(entry.get("x-batched", key), len(self.keys))
            if self.ids[key] == len(self.keys):
                self.keys.append(key)
        self.all = [self._piece(key, graph.entries[key]) for key in self.keys]
        self.waits: list[Waits] = [{} for _ in self.keys]
        for piece, key in enumerate(self.keys):
            if "status" not in graph.entries[key]:
                self._add_waits(piece, graph.waits.for_ends.get(key, {}), "end")
                self._add_waits(piece, graph.waits.for_starts.get(key, {}), "start")

    def point(self, key: Key, edge: Edge) -> Point | None:
        """None if that edge has passed."""
        if key not in self.ids or (edge == "start" and "status" in self._graph.entries[key]):
            return None
        return end_of(self.ids[key]) if edge == "end" else start_of(self.ids[key])

    def time(self, key: Key, edge: Edge) -> float:
        """Of work that has started. With no exact time, it is the document's."""
        if begun := self._begun.get(key):
            return begun.end if edge == "end" else begun.start
        entry = self._graph.entries.get(key) or self._graph.timed.get(key)
        return float(entry[edge]) if entry else self._now

    def _piece(self, key: Key, entry: Entry) -> Piece:
        overrun = self._overruns.of(entry)
        if "status" in entry:
            began, due = self.time(key, "start"), self.time(key, "end")
            shortest = max(due, self._now) - began
            longest = max(due + overrun.of(round(due - began)), entry["end"]) - began
            return Piece(shortest, max(0, longest - shortest), began)
        duration, calendar = work.duration_of(entry), self._calendar(entry)
        start: float = entry["start"]
        if entry["kind"] in work.SETUPS:
            # A plan has it just before its work, which would then wait for all of its overrun.
            start = max(self._now, start - overrun.of(duration))
            start = calendar.fit(start) if calendar else start
        return Piece(duration, overrun.of(duration), start, calendar)

    def _calendar(self, entry: Entry) -> Calendar | None:
        needs = tuple(need for need in work.needs_of(entry).items() if need[0] in self._down) if self._down else ()
        if needs and needs not in self._calendars:
            self._calendars[needs] = Calendar([(self._down[machine], length) for machine, length in needs])
        return self._calendars.get(needs)

    def _add_waits(self, piece: PieceId, lags: Mapping[Key, int], edge: Edge) -> None:
        own = self.waits[piece]
        for key, lag in lags.items():
            if key in self.ids:
                wait = Wait(self.ids[key], Since.END if edge == "end" else Since.START)
                own[wait] = max(lag, own.get(wait, 0))
            elif (time := self.time(key, edge) + lag) > self.all[piece].not_before:
                self.all[piece] = self.all[piece]._replace(not_before=time)
