"""The reserve of one plan."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.execution import work
from ofplang.schedule.execution.graph import WorkGraph
from ofplang.schedule.execution.reserve.controllability import MISSED, Control, control_of
from ofplang.schedule.execution.reserve.limits import StatedMaximum, maxima_of
from ofplang.schedule.execution.reserve.pieces import Pieces, Premises
from ofplang.schedule.execution.reserve.temporal import PieceId, Since
from ofplang.schedule.execution.work import Key
from ofplang.schedule.network import event_at


class Release(NamedTuple):
    """When a piece of work may start."""

    waits: dict[Since, dict[Key, float]]
    """Those that the reserve adds or lengthens."""
    not_before: float
    on_time: float
    """When it starts if all work takes its planned time."""
    harmless: float
    """Until when it could be put off at no cost to any limit or job."""
    latest: float
    """When it starts if all work takes its whole overrun."""
    not_after: float | None
    """If it starts the time of a limit, and starts later than this, work within that may run into downtime."""


class Reserve(NamedTuple):
    releases: dict[Key, Release]
    unprotected: list[Data]
    """As in a plan's `meta`. One that is missed even if all work is on time has a share of 0."""


def reserve_of(graph: WorkGraph, document: Data, premises: Premises, *, must_protect: bool = False) -> Reserve:
    """It is empty if no limit depends on work still to end. If it `must_protect` all and cannot, raises `Conflict`."""
    pieces = Pieces(graph, document.get("now", 0), premises)
    stated = maxima_of(graph, pieces, document, premises.exposed)
    if not stated:
        return Reserve({}, [])
    control = control_of(pieces.all, pieces.waits, [one.maximum for one in stated], must_protect=must_protect)
    pinned = {event_at(point) for one in stated for point in one.maximum.points}
    pinned |= {pieces.ids[key] for key, entry in graph.entries.items() if _may_end_a_job(entry)}
    releases = list(_releases(pieces, control, pinned, _last_starts(control, stated)))
    percent = premises.overruns.common_percent(graph.entries.values())
    return Reserve(
        {key: releases[piece] for key, piece in pieces.ids.items()}, _unprotected(stated, control.shares, percent)
    )


def _may_end_a_job(entry: Entry) -> bool:
    if entry["kind"] == work.MOVE:
        return not entry["arc"]["to"]["node"]
    return entry["kind"] not in work.SETUPS and not work.spots_after(entry)


def _releases(
    pieces: Pieces, control: Control, pinned: set[PieceId], last_starts: Mapping[PieceId, float]
) -> Iterator[Release]:
    network = control.network
    on_time, latest = network.starts(0).times, network.starts(1).times
    harmless = network.latest_harmless(pinned)
    for piece, (planned, all_waits) in enumerate(zip(pieces.waits, network.waits, strict=True)):
        added: dict[Since, dict[Key, float]] = {}
        for wait, lag in all_waits.items() - planned.items():
            added.setdefault(wait.since, {})[pieces.keys[wait.piece]] = lag
        times = network.not_before[piece], on_time[piece], harmless[piece], latest[piece]
        yield Release(added, *times, last_starts.get(piece))


def _last_starts(control: Control, stated: Sequence[StatedMaximum]) -> dict[PieceId, float]:
    """An origin may be as much later than the reserve allows for as the work on its way has room before downtime."""
    network, found = control.network, dict[PieceId, float]()
    for index, demands in control.demands.items():
        origin, starts = stated[index].maximum.origin, network.starts(control.shares[index]).times
        calendars = ((piece, network.pieces[piece].calendar) for piece in demands.on_the_way)
        room = min((calendar.room(starts[piece]) for piece, calendar in calendars if calendar), default=math.inf)
        if origin is not None and room < math.inf:
            found[origin] = min(starts[origin] + max(0, room), found.get(origin, math.inf))
    return found


def _unprotected(stated: Sequence[StatedMaximum], shares: Sequence[float], percent: float | None) -> list[Data]:
    """Each limit once, with the least that any part of it can take."""
    least: dict[object, Data] = {}
    for one, share in sorted(zip(stated, shares, strict=True), key=lambda pair: pair[1]):
        if share < 1:
            share = 0 if share == MISSED else math.floor(100 * share) / 100
            takes = {} if percent is None else {"percent": math.floor(10 * share * percent) / 10}
            least.setdefault(limit_of(one.about), one.about | {"share": share} | takes)
    return list(least.values())
