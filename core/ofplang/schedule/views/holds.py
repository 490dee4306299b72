"""Spots that are taken by something on which no work is under way: a stored plate, or one that goes no further."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import PlanActivity, PlanMove
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.recovery import Recovery


class HeldSpot(NamedTuple):
    """By a `plate` that goes no further, or by something outside the plan, until another job `needs` the spot."""

    spot: str
    since: int
    plate: Plate | None = None
    needs: PlanActivity | None = None

    @property
    def clear_by(self) -> int | None:
        """When a person must have taken the plate away, if work that is still to come counts on that."""
        return self.needs.start if self.needs and self.needs.status == "pending" else None


class StoredPlate(NamedTuple):
    """A plate before its first move or after its delivery. With no `end`, it stays."""

    plate: Plate
    spot: str
    start: int
    end: int | None
    is_delivered: bool


class RestingPlates(NamedTuple):
    holds: list[HeldSpot]
    stored: list[StoredPlate]


def find_resting(
    document: Data, activities: list[PlanActivity], plates: list[Plate], jobs: list[JobSummary], recovery: Recovery
) -> RestingPlates:
    uses = _SpotUses(activities)
    by_id = {job.id: job for job in jobs}
    occupied = [
        HeldSpot(printable(entry["spot"]), entry["since"])
        for entry in document.get("occupied") or ()
        if "x-until" not in entry
    ]
    resting = _left_by_past_jobs(occupied, [plate for plate in plates if plate.job in recovery.past_jobs], uses)
    for plate in plates:
        if plate.job in recovery.past_jobs or (plate.job, plate.name) in recovery.removed:
            continue
        job = by_id[plate.job]
        resting.stored.extend(_stored(plate, job.release or 0, uses))
        if job.state == "stopped" or (recovery.keeps_going and plate.is_halted):
            for spot, since in _left_on(plate):
                needs = next((use for use in uses.after(spot, since) if use.job != plate.job), None)
                resting.holds.append(HeldSpot(spot, since, plate, needs))
    return resting


class _SpotUses:
    def __init__(self, activities: list[PlanActivity]) -> None:
        self._uses: dict[str, list[PlanActivity]] = defaultdict(list)
        for activity in activities:
            if not activity.cancelled:
                for spot in activity.spots:
                    self._uses[spot].append(activity)

    def after(self, spot: str, time: int) -> Iterator[PlanActivity]:
        uses = self._uses[spot]
        return (uses[place] for place in range(bisect_left(uses, time, key=lambda use: use.start), len(uses)))


def _left_by_past_jobs(occupied: list[HeldSpot], plates: list[Plate], uses: _SpotUses) -> RestingPlates:
    """`occupied` does not say whose plate it is. It is that of a past job, if its history ends on the spot."""
    left = {
        spot: (plate, since)
        for plate in plates
        for spot, since in (*_left_on(plate), *_delivered_to(plate))
        if all(use.job == plate.job for use in uses.after(spot, since))
    }
    resting = RestingPlates([], [])
    for hold in occupied:
        plate, since = left.get(hold.spot, (None, 0))
        if plate is None or since < hold.since:
            resting.holds.append(hold)
        elif any(_delivered_to(plate)):
            resting.stored.append(StoredPlate(plate, hold.spot, since, None, is_delivered=True))
        else:
            resting.holds.append(HeldSpot(hold.spot, since, plate))
    return resting


def _stored(plate: Plate, release: int, uses: _SpotUses) -> Iterator[StoredPlate]:
    for first, _, _ in plate.real_stops[:1]:
        if isinstance(first, PlanMove) and not first.source.node and release < first.earliest_start:
            yield StoredPlate(plate, first.origin, release, first.earliest_start, is_delivered=False)
    for spot, since in _delivered_to(plate):
        taken_over = next((use.start for use in uses.after(spot, since) if use.job != plate.job), None)
        yield StoredPlate(plate, spot, since, taken_over, is_delivered=True)


def _delivered_to(plate: Plate) -> Iterator[tuple[str, int]]:
    for last in plate.real_stops[-1:]:
        if last.is_last and last.leaves and last.activity.status != "failed":
            yield last.leaves, last.activity.end


def _left_on(plate: Plate) -> Iterator[tuple[str, int]]:
    """After a failure the plate may be at either end of what failed."""
    for last in plate.real_stops[-1:]:
        failed = last.activity.status == "failed"
        spots = [last.arrives, last.leaves] if failed else [] if last.is_last else [last.leaves]
        yield from ((spot, last.activity.end) for spot in dict.fromkeys(spots) if spot)
