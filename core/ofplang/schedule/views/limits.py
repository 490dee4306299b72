"""The limits that a plan misses: those that it records, and those that its times show."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.documents import Data, NodePath
from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.documents.rounding import MOST_ROUNDING, least_miss
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import optional_text
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.gaps import MeasuredGap
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.recovery import meta_entries
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.words import path_text


def miss_text(miss: Miss, clock: Clock) -> str:
    if miss.kind == "deadline":
        return f"{miss.job or 'the run'} finishes at {clock.at(miss.actual)}; its deadline is {clock.at(miss.limit)}"
    who = ": ".join(filter(None, (miss.job, miss.object)))
    place = f" at {path_text(miss.node)}" if miss.node else ""
    actual, limit = clock.text(miss.actual), clock.text(miss.limit)
    if miss.kind == "max_wait":
        return f"{who or 'a plate'} waits {actual}{place}; the limit is {limit}"
    bound = "minimum" if miss.actual < miss.limit else "limit"
    return f"{who or 'the run'} has a {miss.kind} of {actual}{place}; the {bound} is {limit}"


def find_misses(
    meta: Data, stays: list[PlateStay], jobs: list[JobSummary], gaps: list[MeasuredGap], unit: str | None
) -> list[Miss]:
    """The worst first. A status records none, and another tool's plan ignores the limits."""
    rounding = MOST_ROUNDING + least_miss(unit or "")
    said_to_be_rounding = list(_recorded(meta, "within_rounding"))
    excused = {_limit_of(miss) for miss in said_to_be_rounding if _size(miss) < rounding}
    of_gaps = [miss for gap in gaps for miss in _of_gap(gap)]
    measured = set(map(_limit_of, of_gaps))
    others = (*_of_waits_and_deadlines(stays, jobs), *said_to_be_rounding, *_recorded(meta, "limits_missed"))
    once_each = {miss._replace(actual=0): miss for miss in others if _limit_of(miss) not in measured}
    misses = (miss for miss in (*once_each.values(), *of_gaps) if _limit_of(miss) not in excused)
    return sorted(misses, key=_size, reverse=True)


def _size(miss: Miss) -> int:
    return abs(miss.actual - miss.limit)


def _of_waits_and_deadlines(stays: list[PlateStay], jobs: list[JobSummary]) -> Iterator[Miss]:
    for stay in stays:
        if stay.step and stay.too_long:
            yield Miss("max_wait", stay.plate.job, stay.plate.name, _node(stay.step.node), stay.limit or 0, stay.waited)
    for job in jobs:
        if job.deadline_missed_by:
            yield Miss("deadline", job.id, None, (), job.deadline or 0, job.finish or 0)


def _of_gap(measured: MeasuredGap) -> Iterator[Miss]:
    gap = measured.gap
    for span in measured.spans:
        if (measured.margin_of(span) or 0) < 0:
            limit = gap.least if span.length < gap.least else gap.most or 0
            yield Miss("gap", span.job, span.plate.name if span.plate else None, _node(span.after), limit, span.length)
    for spread in measured.spreads:
        if gap.spread is not None and spread.width > gap.spread:
            yield Miss("spread", spread.longest.job, None, _node(gap.after), gap.spread, spread.width)


def _recorded(meta: Data, key: str) -> Iterator[Miss]:
    for entry in meta_entries(meta, key):
        match entry:
            case {"kind": "deadline", "limit": int(limit), "actual": int(actual)} if 0 <= limit < actual:
                yield Miss("deadline", optional_text(entry, "job"), None, (), limit, actual)
            case {"kind": "max_wait" | "gap" | "spread" as kind, "limit": int(limit), "actual": int(actual)}:
                is_missed = actual != limit if kind == "gap" else actual > limit
                if is_missed and limit >= 0:
                    node = _node(entry["node"]) if entry.get("node") else ()
                    yield Miss(kind, optional_text(entry, "job"), optional_text(entry, "object"), node, limit, actual)


def _node(node: object) -> NodePath:
    """With every part as text, so that a step is the same however the document spells its path."""
    text = path_text(node) if isinstance(node, list | tuple) else printable(node)
    return tuple(text.split("/"))


def _limit_of(miss: Miss) -> Miss:
    """What two reports of one miss have in common. A planner may name a gap's plate otherwise, and no spread's step."""
    node = () if miss.kind == "spread" else miss.node
    return miss._replace(actual=0, node=node, object=miss.object if miss.kind == "max_wait" else None)
