"""The limits that a plan echoes, and those that it misses."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.document import Downtime, Gap, NodePath, read_downtime, read_gaps
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import optional_text
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.recovery import meta_entries
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.words import path_text


def downtime_text(down: Downtime, clock: Clock) -> str:
    if down.end is None:
        return f"out of service from {clock.text(down.start)}"
    repeats = f", every {clock.text(down.every)}" if down.every else ""
    return f"down from {clock.text(down.start)} to {clock.text(down.end)}{repeats}"


def gap_text(gap: Gap, clock: Clock) -> str:
    bounds = [f"at least {clock.text(gap.least)}"] if gap.least or gap.most is None else []
    bounds += [] if gap.most is None else [f"at most {clock.text(gap.most)}"]
    return f"{' and '.join(bounds)} after {path_text(gap.before)}"


def miss_text(miss: Miss, clock: Clock) -> str:
    who = ": ".join(filter(None, (miss.job, miss.object)))
    actual, limit = clock.text(miss.actual), clock.text(miss.limit)
    if miss.kind == "deadline":
        return f"{miss.job or 'the run'} finishes at {actual}; its deadline is {limit}"
    place = f" at {path_text(miss.node)}" if miss.node else ""
    if miss.kind == "gap":
        return f"{who or 'the run'} has a gap of {actual}{place}; the limit is {limit}"
    return f"{who or 'a plate'} waits {actual}{place}; the limit is {limit}"


def printable_downtime(document: Data) -> list[Downtime]:
    return [down._replace(machine=printable(down.machine)) for down in read_downtime(document)]


def printable_gaps(document: Data) -> list[Gap]:
    return [gap._replace(job=gap.job and printable(gap.job)) for gap in read_gaps(document)]


def find_misses(meta: Data, stays: list[PlateStay], jobs: list[JobSummary], unit: str | None) -> list[Miss]:
    """Those that the planner recorded and, since a status records none, those plain to see in the times."""
    rounding = MOST_ROUNDING + least_miss(unit or "")
    said_to_be_rounding = list(_recorded(meta, "within_rounding"))
    excused = {_limit_of(miss) for miss in said_to_be_rounding if miss.actual - miss.limit < rounding}
    found = (*_seen(stays, jobs), *said_to_be_rounding, *_recorded(meta, "limits_missed"))
    misses = {_limit_of(miss): miss for miss in found if _limit_of(miss) not in excused}
    return sorted(misses.values(), key=lambda miss: miss.limit - miss.actual)


def _seen(stays: list[PlateStay], jobs: list[JobSummary]) -> Iterator[Miss]:
    for stay in stays:
        if stay.step and stay.too_long:
            yield Miss("max_wait", stay.plate.job, stay.plate.name, _node(stay.step.node), stay.limit or 0, stay.waited)
    for job in jobs:
        if job.late_by:
            yield Miss("deadline", job.id, None, (), job.deadline or 0, job.finish or 0)


def _recorded(meta: Data, key: str) -> Iterator[Miss]:
    for entry in meta_entries(meta, key):
        match entry:
            case {"kind": "deadline", "limit": int(limit), "actual": int(actual)} if 0 <= limit < actual:
                yield Miss("deadline", optional_text(entry, "job"), None, (), limit, actual)
            case {"kind": "max_wait" | "gap" as kind, "limit": int(limit), "actual": int(actual)} if (
                0 <= limit < actual
            ):
                node = _node(entry["node"]) if entry.get("node") else ()
                yield Miss(kind, optional_text(entry, "job"), optional_text(entry, "object"), node, limit, actual)


def _node(node: object) -> NodePath:
    """With every part as text, so that a step is the same however the document spells its path."""
    text = path_text(node) if isinstance(node, list) else printable(node)
    return tuple(text.split("/"))


def _limit_of(miss: Miss) -> Miss:
    """What two reports of one miss have in common, even if they differ on the time."""
    return miss._replace(actual=0)
