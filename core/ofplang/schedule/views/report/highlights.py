"""What the report picks out of a plan, most important first."""

from __future__ import annotations

from ofplang.schedule.views.activities import PlanActivity, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.holds import HeldSpot
from ofplang.schedule.views.stays import PlateStay
from ofplang.schedule.views.timeline import PlanTimeline
from ofplang.schedule.views.usage import MachineUse
from ofplang.schedule.views.words import naturally


def machines_by_use(timeline: PlanTimeline) -> list[MachineUse]:
    return sorted(timeline.use.values(), key=lambda use: (-use.share, naturally(use.machine)))


def bottleneck(timeline: PlanTimeline) -> MachineUse | None:
    return next((use for use in machines_by_use(timeline) if use.share), None)


def refills_to_do(timeline: PlanTimeline) -> list[PlanRefill]:
    return [a for a in timeline.activities if isinstance(a, PlanRefill) and a.status in ("pending", "running")]


def spots_to_clear(timeline: PlanTimeline) -> list[HeldSpot]:
    return sorted((hold for hold in timeline.holds if hold.clear_by is not None), key=lambda hold: hold.clear_by or 0)


def longest_waits(timeline: PlanTimeline) -> list[PlateStay]:
    """Entry material that has not yet moved is in its store, and is not counted."""
    stays = (stay for stay in timeline.stays if stay.waited and not stay.is_parked)
    return sorted(stays, key=lambda stay: -stay.waited)


def parkings(timeline: PlanTimeline) -> list[PlateStay]:
    return sorted((stay for stay in timeline.stays if stay.is_parked), key=lambda stay: -stay.waited)


def setups(timeline: PlanTimeline) -> list[PlanSetup]:
    return [activity for activity in timeline.activities if isinstance(activity, PlanSetup)]


def batches(timeline: PlanTimeline) -> list[list[PlanStep]]:
    return [batch for step, batch in timeline.batches.items() if step is batch[0]]


def failures(timeline: PlanTimeline) -> list[PlanActivity]:
    return [activity for activity in timeline.activities if activity.status == "failed"]
