"""Spots that are taken by something on which no work is planned."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import PlanActivity
from ofplang.schedule.views.plates import Plate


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


def find_holds(document: Data, activities: list[PlanActivity], abandoned: list[Plate]) -> list[HeldSpot]:
    holds = [
        HeldSpot(printable(entry["spot"]), entry["since"])
        for entry in document.get("occupied") or ()
        if "x-until" not in entry
    ]
    if not abandoned:
        return holds
    uses: dict[str, list[PlanActivity]] = defaultdict(list)
    for activity in activities:
        if not activity.cancelled:
            for spot in activity.spots:
                uses[spot].append(activity)
    for plate in abandoned:
        for spot, since in _left_on(plate):
            first = bisect_left(uses[spot], since, key=lambda use: use.start)
            needs = next((use for use in uses[spot][first:] if use.job != plate.job), None)
            holds.append(HeldSpot(spot, since, plate, needs))
    return holds


def _left_on(plate: Plate) -> Iterator[tuple[str, int]]:
    """After a failure the plate may be at either end of what failed."""
    for last in plate.real_stops[-1:]:
        failed = last.activity.status == "failed"
        spots = [last.arrives, last.leaves] if failed else [] if last.is_last else [last.leaves]
        yield from ((spot, last.activity.end) for spot in dict.fromkeys(spots) if spot)
