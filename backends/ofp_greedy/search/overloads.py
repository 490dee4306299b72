"""Where a block's own claims ask more of a resource than it has left."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ofp_greedy.booking.setup_timelines import SetupTimeline
from ofp_greedy.search.placement import Claim, Placement, setup_between
from ofplang.schedule.analysis.timeline import PoolTimeline
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import ResourceId


class Held(NamedTuple):
    """A claim at the earliest times."""

    start: int
    end: int
    claim: Claim


class Overload(NamedTuple):
    time: int
    claims: list[Claim]
    changes_at: int = FOREVER
    """When the other work on a pool next begins or ends, if there is any at that time."""


def held_by_resource(placement: Placement) -> dict[ResourceId, list[Held]]:
    """The claims of the events whose options are decided, in order of time."""
    times = placement.temporal.times
    held: dict[ResourceId, list[Held]] = defaultdict(list)
    for event, domain in placement.domains.items():
        if len(domain) == 1:
            _, uses, stays = placement.demand(event, domain[0])
            for claim in uses + stays:
                held[claim.resource].append(Held(times[claim.start], placement.end(claim), claim))
    for spans in held.values():
        spans.sort(key=lambda span: span[:2])
    return held


def first_overload(held: dict[ResourceId, list[Held]]) -> Overload | None:
    found = filter(None, map(_first_on_resource, held.values()))
    return min(found, key=lambda overload: overload.time, default=None)


def _first_on_resource(spans: list[Held]) -> Overload | None:
    line = spans[0].claim.line
    under_way: list[Held] = []
    last: Held | None = None
    for span in spans:
        if last and span.start < last.end + setup_between(last.claim, span.claim):
            return Overload(span.start, [last.claim, span.claim])
        if isinstance(span.claim.line, SetupTimeline) and span.claim.line.leaves_a_state:
            last = span
        under_way = [other for other in under_way if other.end > span.start]
        under_way.append(span)
        if len(under_way) > 1:
            if not isinstance(line, PoolTimeline):
                return Overload(span.start, [other.claim for other in under_way])
            if overload := _in_pool(line, under_way):
                return overload
    return None


def _in_pool(line: PoolTimeline, spans: list[Held]) -> Overload | None:
    """The first overload from the start of the last of some spans that overlap."""
    time = spans[-1].start
    while len(spans := [span for span in spans if span.end > time]) > 1:
        booked, changes_at = line.load_at(time)
        if booked + len(spans) > line.capacity:
            return Overload(time, [span.claim for span in spans], changes_at if booked else FOREVER)
        time = changes_at
    return None
