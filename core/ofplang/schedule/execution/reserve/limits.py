"""A plan's longest waits, gaps, spreads and deadlines, as maxima of its temporal network."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.execution.gaps import JobGap, least_lengths
from ofplang.schedule.execution.graph import WorkGraph
from ofplang.schedule.execution.reserve.pieces import Pieces
from ofplang.schedule.execution.reserve.temporal import Maximum, Standing
from ofplang.schedule.execution.watches import Watch, about_step
from ofplang.schedule.execution.work import Key, duration_of, job_of


class StatedMaximum(NamedTuple):
    maximum: Maximum
    about: Data
    """As a missed limit is described."""


def maxima_of(graph: WorkGraph, pieces: Pieces, document: Data, exposed: Container[Hashable]) -> list[StatedMaximum]:
    """Those that work still to end can make a difference to. `exposed` has the `limit_of` of some."""
    watches = [(key, watch) for key, own in graph.watches.items() for watch in own]
    # The wait before a step is part of the whole wait at it.
    whole = {(*watch.earlier, watch.most) for _, watch in watches if len(watch.earlier) > 1}
    found = [_of_watch(key, watch, pieces) for key, watch in watches if (*watch.earlier, key, watch.most) not in whole]
    for gap in graph.gaps:
        found += _of_minimum(gap, graph, pieces)
        found += _of_spread(gap, graph, pieces)
    found = [
        StatedMaximum(maximum._replace(standing=Standing.EXPOSED) if limit_of(about) in exposed else maximum, about)
        for maximum, about in found
    ]
    found += _of_deadlines(graph, pieces, document)
    return [one for one in found if one.maximum.points]


def _between(pieces: Pieces, first: Key | None, since: Edge, ends: Sequence[tuple[Key, Edge]], most: float) -> Maximum:
    """From an edge of one piece of work, or from time 0, to each of some others."""
    points = [point for key, edge in ends if (point := pieces.point(key, edge)) is not None]
    if first is None:
        return Maximum(None, points, most)
    if pieces.point(first, since) is None:
        return Maximum(None, points, pieces.time(first, since) + most)
    origin = pieces.ids[first]
    uncounted = frozenset([origin] if since == "end" else [])
    most += pieces.all[origin].duration if since == "end" else 0
    if pieces.point(first, "start") is None:
        return Maximum(None, points, pieces.time(first, "start") + most, uncounted)
    return Maximum(origin, points, most, uncounted)


def _of_watch(key: Key, watch: Watch, pieces: Pieces) -> StatedMaximum:
    about, ends = (watch.about or {}) | {"limit": watch.most}, [(key, watch.until)]
    if len(watch.earlier) < 2:
        return StatedMaximum(_between(pieces, next(iter(watch.earlier), None), watch.since, ends, watch.most), about)
    arrival, step = watch.earlier
    if pieces.point(step, "start") is None:
        waited = pieces.time(step, "start") - pieces.time(arrival, "end")
        return StatedMaximum(_between(pieces, step, "end", ends, watch.most - waited), about)
    # A longest wait leaves out the time of the step itself, however long that takes.
    maximum = _between(pieces, arrival, "end", ends, watch.most + pieces.all[pieces.ids[step]].duration)
    return StatedMaximum(maximum._replace(uncounted=maximum.uncounted | {pieces.ids[step]}), about)


def _of_minimum(gap: JobGap, graph: WorkGraph, pieces: Pieces) -> Iterator[StatedMaximum]:
    """One that lets the second step start before the first is a maximum the other way round. Any other is a wait."""
    for before, since, after, least in least_lengths(gap, graph.timed):
        if least < 0:
            about = about_step("gap", graph.timed[after], None) | {"limit": gap.gap.least}
            is_spread = gap.gap.spread is not None and not gap.gap.least
            maximum = _between(pieces, after, "start", [(before, since)], -least)
            yield StatedMaximum(maximum, gap.about_spread if is_spread else about)


def _of_spread(gap: JobGap, graph: WorkGraph, pieces: Pieces) -> Iterator[StatedMaximum]:
    """No pair is shorter than `shortest`, or with no first step earlier than the `leader`, so the rest is a maximum."""
    spread, until = gap.gap.spread, gap.gap.until
    if spread is None or len(gap.pairs) < 2:
        return
    if gap.gap.before is not None:
        for before, after in gap.pairs:
            maximum = _between(pieces, before, gap.gap.since, [(after, until)], gap.shortest + spread)
            yield StatedMaximum(maximum, gap.about_spread)
        return
    leader, ends = gap.leader(graph.timed), [(after, until) for _, after in gap.pairs]
    if until == "end" and pieces.point(leader, "end") is not None:
        maximum = _between(pieces, leader, "start", ends, duration_of(graph.timed[leader]) + spread)
    else:
        maximum = _between(pieces, leader, until, ends, spread)
    yield StatedMaximum(maximum, gap.about_spread)


def _of_deadlines(graph: WorkGraph, pieces: Pieces, document: Data) -> Iterator[StatedMaximum]:
    standing = Standing.DEADLINE if document.get("now") else Standing.PROTECTED
    stated: int | Mapping[str, int] = document.get("x-deadline", {})
    ends: dict[str, list[tuple[Key, Edge]]] = {}
    for key, entry in graph.entries.items() if stated != {} else ():
        if "job" in entry:
            ends.setdefault(job_of(key), []).append((key, "end"))
    for job, own in ends.items():
        if (deadline := stated if isinstance(stated, int) else stated.get(job)) is not None:
            maximum = _between(pieces, None, "start", own, deadline)._replace(standing=standing)
            yield StatedMaximum(maximum, {"kind": "deadline", "job": job, "limit": deadline})
