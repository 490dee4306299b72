"""The limits that a plan echoes, and those that it misses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import Entry, optional_text
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.recovery import meta_entries
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.words import path_text


class Downtime(NamedTuple):
    machine: str
    start: int
    end: int | None
    every: int | None

    def text(self, clock: Clock) -> str:
        if self.end is None:
            return f"out of service from {clock.text(self.start)}"
        repeats = f", every {clock.text(self.every)}" if self.every else ""
        return f"down from {clock.text(self.start)} to {clock.text(self.end)}{repeats}"


class Gap(NamedTuple):
    before: str
    after: str
    least: int
    most: int | None
    job: str | None

    def text(self, clock: Clock) -> str:
        bounds = [f"at least {clock.text(self.least)}"] if self.least or self.most is None else []
        bounds += [] if self.most is None else [f"at most {clock.text(self.most)}"]
        return f"{' and '.join(bounds)} after {self.before}"


class Miss(NamedTuple):
    """`kind` is `max_wait`, `gap` or `deadline`."""

    kind: str
    job: str | None
    plate: str | None
    node: str | None
    limit: int
    actual: int

    def text(self, clock: Clock) -> str:
        who = ": ".join(filter(None, (self.job, self.plate)))
        actual, limit = clock.text(self.actual), clock.text(self.limit)
        if self.kind == "deadline":
            return f"{self.job or 'the run'} finishes at {actual}; its deadline is {limit}"
        place = f" at {self.node}" if self.node else ""
        if self.kind == "gap":
            return f"{who or 'the run'} has a gap of {actual}{place}; the limit is {limit}"
        return f"{who or 'a plate'} waits {actual}{place}; the limit is {limit}"


def read_downtime(document: Entry) -> list[Downtime]:
    return [
        Downtime(printable(entry["machine"]), entry.get("start", 0), entry.get("end"), entry.get("every"))
        for entry in document.get("x-downtime") or ()
    ]


def read_gaps(document: Entry) -> list[Gap]:
    return [
        Gap(_node(gap["from"]), _node(gap["to"]), gap.get("min") or 0, gap.get("max"), optional_text(gap, "job"))
        for gap in document.get("x-gaps") or ()
    ]


def find_misses(meta: Entry, stays: list[PlateStay], jobs: list[JobSummary], unit: str | None) -> list[Miss]:
    """Those that the planner recorded and, since a status records none, those plain to see in the times."""
    rounding = MOST_ROUNDING + least_miss(unit or "")
    said_to_be_rounding = list(_recorded(meta, "within_rounding"))
    excused = {miss[:5] for miss in said_to_be_rounding if miss.actual - miss.limit < rounding}
    found = (*_seen(stays, jobs), *said_to_be_rounding, *_recorded(meta, "limits_missed"))
    misses = {miss[:5]: miss for miss in found if miss[:5] not in excused}
    return sorted(misses.values(), key=lambda miss: miss.limit - miss.actual)


def _seen(stays: list[PlateStay], jobs: list[JobSummary]) -> Iterator[Miss]:
    for stay in stays:
        if stay.step and stay.too_long:
            yield Miss("max_wait", stay.plate.job, stay.plate.name, stay.step.node, stay.limit or 0, stay.waited)
    for job in jobs:
        if job.late_by:
            yield Miss("deadline", job.id, None, None, job.deadline or 0, job.finish or 0)


def _recorded(meta: Entry, key: str) -> Iterator[Miss]:
    for entry in meta_entries(meta, key):
        match entry:
            case {"kind": "deadline", "limit": int(limit), "actual": int(actual)} if 0 <= limit < actual:
                yield Miss("deadline", optional_text(entry, "job"), None, None, limit, actual)
            case {"kind": "max_wait" | "gap" as kind, "limit": int(limit), "actual": int(actual)} if (
                0 <= limit < actual
            ):
                node = _node(entry["node"]) if entry.get("node") else None
                yield Miss(kind, optional_text(entry, "job"), optional_text(entry, "object"), node, limit, actual)


def _node(node: object) -> str:
    return path_text(node) if isinstance(node, list) else printable(node)
