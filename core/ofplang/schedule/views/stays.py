"""Where plates stand idle between the moves and steps of their paths."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.views.activities import ArcEnd, PlanMove, PlanStep
from ofplang.schedule.views.plates import Plate, Stop


class Wait(NamedTuple):
    spot: str
    start: int
    end: int


@dataclass(eq=False)
class PlateStay:
    """A plate's waits before and after one step or, with no step, between two moves."""

    plate: Plate
    step: PlanStep | None
    before: Wait | None
    after: Wait | None
    is_parked: bool = False
    """The plate was put aside on purpose, and keeps no instrument from its work."""

    @property
    def waits(self) -> list[Wait]:
        return [wait for wait in (self.before, self.after) if wait]

    @property
    def waited(self) -> int:
        return sum(wait.end - wait.start for wait in self.waits)

    @property
    def longest(self) -> Wait:
        return max(self.waits, key=lambda wait: wait.end - wait.start)

    @property
    def limit(self) -> int | None:
        return self.step.max_wait if self.step else None

    @property
    def too_long(self) -> bool:
        return self.limit is not None and self.waited > self.limit

    @property
    def leave_by(self) -> int | None:
        """The last moment at which the plate may leave within its step's limit."""
        if self.step is None or self.limit is None:
            return None
        used = self.before.end - self.before.start if self.before else 0
        return self.step.end + max(0, self.limit - used)


def find_stays(plate: Plate, now: int | None) -> Iterator[PlateStay]:
    """A stay for each step of the plate, and for each other place at which it waits. It may be waiting `now`."""
    stops = plate.real_stops
    if not stops:
        return
    waits = [_wait(stop, following.activity.start) for stop, following in pairwise(stops)]
    is_idle = stops[-1].activity.status == "completed" and not stops[-1].is_last
    waits.append(_wait(stops[-1], now) if now is not None and is_idle else None)
    parkings = {
        _place_on_arc(stop) for stop in plate.path if isinstance(stop.activity, PlanMove) and stop.activity.parks
    }
    before = None
    for stop, following, wait in zip(stops, [*stops[1:], None], waits, strict=True):
        if isinstance(stop.activity, PlanStep):
            yield PlateStay(plate, stop.activity, before, wait)
            before = None
        elif following and isinstance(following.activity, PlanStep):
            before = wait
        elif wait:
            yield PlateStay(plate, None, wait, None, _place_on_arc(stop) in parkings)


def _place_on_arc(stop: Stop) -> tuple[ArcEnd, ArcEnd, str]:
    assert isinstance(stop.activity, PlanMove)
    return stop.activity.source, stop.activity.target, stop.activity.destination


def _wait(stop: Stop, until: int) -> Wait | None:
    return Wait(stop.leaves, stop.activity.end, until) if stop.leaves and stop.activity.end < until else None
