"""What a chart says in words: its summary line, and each bar's tooltip."""

from __future__ import annotations

from ofplang.schedule.phrases import counted
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.holds import HeldSpot
from ofplang.schedule.views.stays import PlateStay, Wait
from ofplang.schedule.views.timeline import PlanTimeline


def summary(timeline: PlanTimeline) -> str:
    clock = timeline.clock
    facts = [
        counted(len(timeline.jobs), "job") if len(timeline.jobs) > 1 else "",
        counted(len(timeline.plates), "plate"),
        counted(sum(activity.kind == "processing" for activity in timeline.activities), "step"),
        f"makespan {clock.text(timeline.makespan)} {clock.caption}".strip(),
        timeline.verdict,
        "waits within limits" if _keeps_limits(timeline) else "",
    ]
    return " · ".join(filter(None, facts))


def _keeps_limits(timeline: PlanTimeline) -> bool:
    """Limits on waiting that are kept leave no trace among the bars. Only our own plans vouch for them."""
    if timeline.misses or timeline.recovery.risks or timeline.planner is None:
        return False
    return bool(timeline.gaps) or any(stay.limit is not None for stay in timeline.stays)


def alert(timeline: PlanTimeline) -> str:
    failed = sum(activity.status == "failed" for activity in timeline.activities)
    to_clear = sum(hold.clear_by is not None for hold in timeline.holds)
    facts = [
        counted(failed, "failure") if failed else "",
        f"{counted(to_clear, 'spot')} to clear" if to_clear else "",
        f"{len(timeline.recovery.blocked):,} blocked" if timeline.recovery.blocked else "",
        f"{counted(len(timeline.recovery.risks), 'limit')} at risk" if timeline.recovery.risks else "",
        f"{counted(len(timeline.misses), 'limit')} missed" if timeline.misses else "",
    ]
    return " · ".join(filter(None, facts))


def describe_activity(activity: PlanActivity, timeline: PlanTimeline) -> list[str]:
    """The first line is a heading."""
    plates = ", ".join(plate.title for plate in timeline.plates_of.get(activity, ())) or activity.job
    status = "" if activity.status == "pending" else f" · {activity.status}"
    when = _when(activity.start, activity.end, timeline.clock) + status
    lines = []
    if isinstance(activity, PlanStep):
        lines = [f"{activity.process} · {activity.node}", plates, when, ", ".join(activity.spots or activity.devices)]
        if activity.attendant:
            lines.append(f"attended by {activity.attendant} until {timeline.clock.text(activity.attended_until)}")
        if activity.max_wait is not None:
            lines.append(f"may wait {timeline.clock.text(activity.max_wait)} at most")
    elif isinstance(activity, PlanMove):
        lines = [f"{activity.origin} → {activity.destination}", plates, when, activity.arm and f"by {activity.arm}"]
    elif isinstance(activity, PlanRefill):
        lines = [f"refill {activity.device}", activity.contents, when, f"by {activity.replenisher}"]
    return [line for line in lines if line]


def describe_wait(wait: Wait, stay: PlateStay, clock: Clock) -> list[str]:
    lines = [f"waiting on {wait.spot}", stay.plate.title, _when(wait.start, wait.end, clock)]
    if stay.step:
        lines.append(f"{'before' if wait is stay.before else 'after'} {stay.step.node}")
    if stay.limit is not None:
        lines.append(f"waits {clock.text(stay.waited)} in all; the limit is {clock.text(stay.limit)}")
    return lines


def describe_hold(hold: HeldSpot, clock: Clock) -> list[str]:
    lines = [f"{hold.spot} is occupied", f"since {clock.text(hold.since)}"]
    if hold.plate:
        lines.append(f"by {hold.plate.title}, which goes no further")
    if hold.clear_by is not None:
        lines.append(f"someone must clear it by {clock.text(hold.clear_by)}")
    return lines


def _when(start: int, end: int, clock: Clock) -> str:
    if start == end:
        return f"at {clock.text(start)}"
    return f"{clock.text(start)} to {clock.text(end)} ({clock.text(end - start)})"
