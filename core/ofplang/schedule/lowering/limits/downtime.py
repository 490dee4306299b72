"""`x-downtime`, with each repeating window written out as far as a plan can need."""

from __future__ import annotations

import math
from functools import reduce

from ofplang.schedule.documents import Document, Downtime, did_you_mean
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.future.activities import Future
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import FOREVER, Span

MOST_REPEATS = 10_000
"""After this many windows of one entry from now on, its machine counts as out of service."""
MOST_REPEATS_IN_ALL = 500_000
"""Shared equally between the entries that repeat."""


def check_downtime(document: Document, lab: Lab, findings: Findings) -> None:
    for entry in document.downtime:
        if entry.machine not in lab.machine_ids and not findings.repeats("unknown_machine", entry.machine):
            message = f"the environment has no machine {entry.machine}{did_you_mean(entry.machine, lab.machine_ids)}"
            findings.error("unknown_machine", message, (*entry.path, "machine"), like=entry.machine)


def downtime_spans(document: Document, future: Future, reached: int) -> dict[str, list[Span]]:
    """By machine, in no order. `reached` is when the work under way ends."""
    periods = [entry.every for entry in document.downtime if entry.every]
    horizon = _horizon(periods, document, future, reached) if periods else 0
    most = min(MOST_REPEATS, MOST_REPEATS_IN_ALL // (len(periods) or 1))
    spans: dict[str, list[Span]] = {}
    for entry in document.downtime:
        spans.setdefault(entry.machine, []).extend(_windows(entry, future.now, horizon, most))
    return spans


def _windows(entry: Downtime, now: int, horizon: int, most: int) -> list[Span]:
    _, start, end, every, _ = entry
    if end is None or (every and end - start >= every):
        return [(start, FOREVER)]
    if not every or end == start:
        return [(start, end)] if end > now else []
    first = start + max(0, (now - end) // every + 1) * every
    last = first + min(max(0, horizon - first) // every + 1, most) * every
    return [*((time, time + end - start) for time in range(first, last, every)), (last, FOREVER)]


def _horizon(periods: list[int], document: Document, future: Future, reached: int) -> int:
    """A time by which some best schedule has ended.

    Once nothing fixed lies ahead, a whole common period in which nothing runs can be cut out of any schedule. So it is
    enough to run everything one after another, with a wait of one such period before each.
    """
    period = reduce(lambda common, every: min(math.lcm(common, every), FOREVER), periods)
    fixed = [future.now, reached, *(max(entry.since, entry.until or 0) for entry in document.occupied)]
    fixed += [entry.end or entry.start for entry in document.downtime]
    fixed += [activity.earliest for activity in future.activities]
    longest_move = max((routes[-1].duration for routes in future.lab.routes.values()), default=0)
    longest_refill = max((option.duration for option in future.capabilities.refill_options()), default=0)
    shared = {id(activity.modes): activity.modes for activity in future.activities}
    spent = {
        key: max(mode.duration + period + len(mode.draws) * (longest_refill + period) for mode in modes)
        for key, modes in shared.items()
    }
    work = sum(spent[id(activity.modes)] for activity in future.activities)
    lags = sum(precedence.lag for precedence in future.precedences)
    return max(fixed) + work + lags + len(future.moves) * (longest_move + period)
