"""Deciding what is left out of the plan, and saying so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, Source
from ofplang.schedule.documents.meta import Blocked, blocked_in_words
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.findings import of_job
from ofplang.schedule.lowering.future.previous import OldPlan
from ofplang.schedule.lowering.limits.gaps import GapPair
from ofplang.schedule.lowering.past.busy import SpotUse
from ofplang.schedule.lowering.past.log import WorkRecord
from ofplang.schedule.lowering.recovery.blocking import Blocker
from ofplang.schedule.lowering.recovery.obstacles import Obstacles
from ofplang.schedule.lowering.recovery.waiting import WaitingSpots
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import FOREVER
from ofplang.schedule.workflow import BOUNDARY, StepId


class LeftOut(NamedTuple):
    blocked: list[Blocked]
    uses: list[SpotUse]
    """The spots of the Objects that stay where history has left them."""


def leave_out(
    orders: Mapping[JobRun, Sequence[StepId]],
    gap_pairs: Mapping[JobRun, list[GapPair]],
    obstacles: Obstacles,
    levels: Mapping[str, int],
    document: Document,
    held_back: Mapping[str | None, str],
) -> LeftOut:
    """Fill in each run's `blocked` and `waiting_spots`. An Object that cannot go on is an obstacle in its turn."""
    blockers = [Blocker(run, gap_pairs[run], order) for run, order in orders.items()]
    given_up = _given_up(document)
    for blocker in blockers:
        blocker.block_after_history(given_up.get(blocker.run.id, ()))
        if cause := held_back.get(blocker.run.id):
            blocker.block_unbegun(cause)
    _block_at_obstacles(blockers, obstacles, levels)
    while count := _count(blockers):
        WaitingSpots(blockers, obstacles, OldPlan(document).steps).choose()
        _block_at_obstacles(blockers, obstacles, levels)
        if _count(blockers) == count:
            break
    blocked = [entry for blocker in blockers for entry in _blocked(blocker)]
    return LeftOut(blocked, [use for blocker in blockers for use in _uses(blocker, obstacles.now)])


def blocked_warnings(blocked: Sequence[Blocked], document: Source) -> list[Diagnostic]:
    sentences = blocked_in_words(blocked).values()
    return [document.warning("work_blocked", sentence, ("x-keep-going",)) for sentence in sentences]


def _given_up(document: Document) -> dict[str | None, list[WorkRecord]]:
    """The cancelled work of each job. What a plan has only listed as blocked is judged anew, like pending work."""
    records: list[WorkRecord] = [*document.steps, *document.legs]
    by_job: dict[str | None, list[WorkRecord]] = {}
    for record in records:
        if record.status == "cancelled" and not record.entry.get("x-blocked"):
            by_job.setdefault(record.job, []).append(record)
    return by_job


def _count(blockers: Sequence[Blocker]) -> int:
    return sum(len(blocker.run.blocked) for blocker in blockers)


def _block_at_obstacles(blockers: Sequence[Blocker], obstacles: Obstacles, levels: Mapping[str, int]) -> None:
    def hold_spots() -> bool:
        held = (pair for blocker in blockers for pair in blocker.held_spots(obstacles.now))
        return obstacles.hold({spot: f"{spot} holds {what}" for spot, what in held})

    hold_spots()
    while True:
        unrefilled = {stock: level for stock, level in levels.items() if device_of(stock) not in obstacles.refilled}
        for blocker in blockers:
            blocker.block_at_obstacles(obstacles, unrefilled)
        if not hold_spots():
            return


def _blocked(blocker: Blocker) -> Iterator[Blocked]:
    """The Objects of failed and overdue work are left out, as that work speaks for itself."""
    run = blocker.run
    spots = {index: spots[0] for index, spots, trouble in blocker.standstills() if not trouble} | run.waiting_spots
    # What blocks an Object's work first is the cause. The Objects that then queue before it only follow from that.
    rank = {target: rank for rank, target in enumerate(run.blocked)}
    for index, spot in sorted(spots.items()):
        arc, targets = run.work.arcs[index], map(run.target_of, run.arcs_from(index))
        first = min(rank.keys() & targets, key=rank.__getitem__)
        yield Blocked(run.id, arc.object, spot, arc.target.node, run.blocked[first])
    if run.blocked and not spots:
        for step, (path, _) in enumerate(run.work.steps):
            if step in run.blocked and step not in run.arcs_into:
                yield Blocked(run.id, None, None, path, run.blocked[step])


def _uses(blocker: Blocker, now: int) -> Iterator[SpotUse]:
    run = blocker.run
    for index, spots, _ in blocker.standstills():
        arc = run.work.arcs[index]
        since = max(now, run.release) if arc.source.step == BOUNDARY else now
        yield from (SpotUse(spot, since, FOREVER, f"{arc.object}{of_job(run.id)}") for spot in spots)
