"""Where plates stand idle between the moves and steps of their paths."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.documents.meta import Miss
from ofplang.schedule.views.activities import ArcEnd, PlanActivity, PlanMove, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.plates import Plate, Stop
from ofplang.schedule.views.recorded_misses import Rounding


class Wait(NamedTuple):
    spot: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(eq=False)
class PlateStay:
    """A plate's waits before and after one step or, with no step, between two moves."""

    plate: Plate
    step: PlanStep | None
    before: Wait | None
    after: Wait | None
    is_parked: bool = False
    """The plate was put aside on purpose, and keeps no instrument from its work."""
    miss: Miss | None = None
    """Of its step's longest wait."""

    @property
    def waits(self) -> list[Wait]:
        return [wait for wait in (self.before, self.after) if wait]

    @property
    def waited(self) -> int:
        return sum(wait.length for wait in self.waits)

    @property
    def longest(self) -> Wait:
        return max(self.waits, key=lambda wait: wait.length)

    @property
    def limit(self) -> int | None:
        return self.step.max_wait if self.step else None

    @property
    def leave_by(self) -> int | None:
        """The last moment at which the plate may leave within its step's limit."""
        if self.step is None or self.limit is None:
            return None
        used = self.before.length if self.before else 0
        return self.step.earliest_end + max(0, self.limit - used)


def find_stays(plate: Plate, now: int | None, rounding: Rounding) -> Iterator[PlateStay]:
    """A stay for each step of the plate, and for each other place at which it waits. It may be waiting `now`."""
    stops = plate.real_stops
    if not stops:
        return
    waits = [_wait_between(stop, following.activity) for stop, following in pairwise(stops)]
    is_idle = stops[-1].activity.status == "completed" and not stops[-1].is_last
    waits.append(_wait(stops[-1].leaves, stops[-1].activity.end, now) if now is not None and is_idle else None)
    parkings = {
        _place_on_arc(stop) for stop in plate.path if isinstance(stop.activity, PlanMove) and stop.activity.parks
    }
    before = None
    for stop, following, wait in zip(stops, [*stops[1:], None], waits, strict=True):
        if isinstance(stop.activity, PlanStep):
            stay = PlateStay(plate, stop.activity, before, wait)
            stay.miss = _miss(stay, stop.activity, rounding)
            yield stay
            before = None
        elif following and isinstance(following.activity, PlanStep):
            before = wait
        elif wait:
            yield PlateStay(plate, None, wait, None, _place_on_arc(stop) in parkings)


def _place_on_arc(stop: Stop) -> tuple[ArcEnd, ArcEnd, str]:
    assert isinstance(stop.activity, PlanMove)
    return stop.activity.source, stop.activity.target, stop.activity.destination


def _miss(stay: PlateStay, step: PlanStep, rounding: Rounding) -> Miss | None:
    if step.max_wait is None or stay.waited <= step.max_wait:
        return None
    miss = Miss("max_wait", stay.plate.job, stay.plate.name, step.path, step.max_wait, stay.waited)
    return None if rounding.excuses(miss) else miss


def _wait_between(stop: Stop, following: PlanActivity) -> Wait | None:
    """After work that has begun, it lasts until the next can start, however long ago that was planned for."""
    if stop.activity.status == "pending":
        return _wait(stop.leaves, stop.activity.end, following.start)
    if stop.activity.status == "failed" and following.status == "pending":
        return None
    return _wait(stop.leaves, stop.activity.earliest_end, following.earliest_start)


def _wait(spot: str | None, start: int, end: int) -> Wait | None:
    return Wait(spot, start, end) if spot and start < end else None


def waits_text(stay: PlateStay, clock: Clock) -> str:
    """As in `20s before and 5m after Heat`, or `after Heat` if that is all."""
    if stay.step is None:
        return "on its way"
    if stay.before and stay.after:
        return f"{clock.text(stay.before.length)} before and {clock.text(stay.after.length)} after {stay.step.node}"
    return f"{'before' if stay.before else 'after'} {stay.step.node}"
