"""What a chart says in words: its summary line, and each bar's tooltip."""

from __future__ import annotations

from ofplang.schedule.phrases import counted, listed
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.decisions import PlanDecision
from ofplang.schedule.views.gaps import GapSpan, JobSpread, MeasuredGap, gap_text, margin_text, spread_text
from ofplang.schedule.views.holds import HeldSpot, StoredPlate
from ofplang.schedule.views.jobs import JobSummary
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.stays import PlateStay, Wait, waits_text
from ofplang.schedule.views.timeline import PlanTimeline
from ofplang.schedule.views.words import causes_text, path_text

_MOST_NAMED = 12


def summary(timeline: PlanTimeline) -> str:
    facts = [
        counted(len(timeline.jobs), "job") if len(timeline.jobs) > 1 else "",
        counted(len(timeline.plates), "plate"),
        counted(sum(activity.kind == "processing" for activity in timeline.activities), "step"),
        _finish(timeline),
        timeline.clock.extent(timeline.finish),
        "" if timeline.finish is None else timeline.verdict,
        "waits within limits" if _keeps_limits(timeline) else "",
    ]
    return " · ".join(filter(None, facts))


def _finish(timeline: PlanTimeline) -> str:
    if timeline.finish is None:
        return f"finish not known, as {causes_text(timeline.held_up_by)}"
    makespan = f"makespan {timeline.clock.text(timeline.finish)} {timeline.clock.caption}".strip()
    return f"{makespan} on assumed outcomes" if timeline.is_assumed else makespan


def _keeps_limits(timeline: PlanTimeline) -> bool:
    """Limits on waiting that are kept leave no trace among the bars. Only our own plans vouch for them."""
    if timeline.misses or timeline.recovery.risks or timeline.planner is None or timeline.finish is None:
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
        f"{counted(len(timeline.recovery.unprotected), 'limit')} unprotected" if timeline.recovery.unprotected else "",
        f"{counted(len(timeline.late_jobs), 'job')} late" if timeline.late_jobs else "",
    ]
    return " · ".join(filter(None, facts))


def describe_activity(activity: PlanActivity, timeline: PlanTimeline) -> list[str]:
    """The first line is a heading."""
    plates = ", ".join(plate.title for plate in timeline.plates_of.get(activity, ())) or activity.job
    when = _when(activity, timeline)
    lines = []
    if isinstance(activity, PlanStep):
        lines = [f"{activity.process} · {activity.node}", plates, when, ", ".join(activity.spots or activity.devices)]
        if others := [other for other in timeline.batches.get(activity, ()) if other is not activity]:
            lines.append(f"in a batch with {_whose(others, timeline)}")
        lines += _needs(activity, timeline.clock)
    elif isinstance(activity, PlanMove):
        lines = [f"{activity.origin} → {activity.destination}", plates, when, activity.arm and f"by {activity.arm}"]
    elif isinstance(activity, PlanRefill):
        lines = [f"refill {activity.device}", activity.contents, when, f"by {activity.replenisher}"]
    elif isinstance(activity, PlanSetup):
        lines = [f"{activity.name} of {activity.machine}", activity.way, when]
    return [line for line in lines if line]


def describe_batch(batch: list[PlanStep], timeline: PlanTimeline) -> list[str]:
    first = batch[0]
    return [
        f"{first.process} · a batch of {len(batch):,}",
        _whose(batch, timeline),
        _when(first, timeline),
        listed((place for step in batch for place in step.spots or step.devices), most=_MOST_NAMED),
        *_needs(first, timeline.clock),
    ]


def _whose(steps: list[PlanStep], timeline: PlanTimeline) -> str:
    names = [plate.title for plate in timeline.plates_in(steps)] or [step.node for step in steps]
    return listed(names, most=_MOST_NAMED)


def _needs(step: PlanStep, clock: Clock) -> list[str]:
    lines = [
        step.state and f"in state {step.state}",
        step.attendant and f"attended by {step.attendant} until {clock.at(step.attended_until)}",
        None if step.max_wait is None else f"may wait {clock.text(step.max_wait)} at most",
    ]
    return [line for line in lines if line]


def describe_decision(decision: PlanDecision, plates: list[Plate], clock: Clock) -> list[str]:
    lines = [
        f"decision · {decision.node}",
        ", ".join(plate.title for plate in plates) or decision.job,
        f"at {clock.at(decision.time)}, from {decision.step}.{decision.port}",
        f"{'assumed' if decision.is_assumed else 'known'}: it {decision.outcome}",
    ]
    return [line for line in lines if line]


def describe_gap(span: GapSpan, measured: MeasuredGap, clock: Clock) -> list[str]:
    gap = measured.gap
    since = f"the {gap.since} of {span.before.node}" if span.before else "time 0"
    lines = [
        f"gap from {since} to the {gap.until} of {path_text(span.after)}",
        span.plate.title if span.plate else span.job,
        clock.span(span.start if span.before else span.end, span.end) + (" so far" if span.is_open else ""),
        gap_text(gap, clock),
        margin_text(measured.margin_of(span), clock),
    ]
    return [line for line in lines if line]


def describe_spread(spread: JobSpread, measured: MeasuredGap, clock: Clock) -> list[str]:
    gap = measured.gap
    lines = [f"spread of {clock.text(spread.width)} at {path_text(gap.after)}"]
    names, length_text = (("shortest", "longest"), clock.text) if gap.before else (("first", "last"), clock.at)
    for name, span in zip(names, spread, strict=True):
        lines.append(f"{name}: {length_text(span.length)}, {span.plate.title if span.plate else path_text(span.after)}")
    return [*lines, spread_text(gap, clock), margin_text(measured.margin_of_spread(spread), clock)]


def describe_finish(job: JobSummary, clock: Clock) -> str:
    if job.finish is None:
        cause = f", as {job.held_up_by}" if job.held_up_by else ""
        return f"its finish is not known{cause}"
    return f"{'finished' if job.state == 'done' else 'finishes'} at {clock.at(job.finish)}"


def describe_wait(wait: Wait, stay: PlateStay, clock: Clock) -> list[str]:
    verb = "parked" if stay.is_parked else "waiting"
    lines = [f"{verb} on {wait.spot}", stay.plate.title, clock.span(wait.start, wait.end)]
    if stay.step:
        lines.append(f"{'before' if wait is stay.before else 'after'} {stay.step.node}")
    if stay.before and stay.after:
        lines.append(f"{clock.text(stay.waited)} in all: {waits_text(stay, clock)}")
    if stay.limit is not None:
        margin = stay.limit - stay.waited
        lines.append(f"limit {clock.text(stay.limit)}, {margin_text(margin if stay.miss else max(0, margin), clock)}")
    return lines


def describe_hold(hold: HeldSpot, clock: Clock) -> list[str]:
    lines = [f"{hold.spot} is occupied", f"since {clock.at(hold.since)}"]
    if hold.plate:
        lines.append(f"by {hold.plate.title}, which has no further work planned")
    if hold.clear_by is not None:
        lines.append(f"someone must clear it by {clock.at(hold.clear_by)}")
    return lines


def describe_stored(stored: StoredPlate, clock: Clock) -> list[str]:
    when = f"from {clock.at(stored.start)}" if stored.end is None else clock.span(stored.start, stored.end)
    why = "after its delivery" if stored.is_delivered else "before its first move"
    return [f"stored on {stored.spot}", stored.plate.title, when, why]


def _when(activity: PlanActivity, timeline: PlanTimeline) -> str:
    clock = timeline.clock
    if activity.cancelled:
        return "blocked" if timeline.is_blocked(activity) else "cancelled"
    if activity.overdue or (activity.status == "running" and activity.delay):
        return f"since {clock.at(activity.start)} · running, and overdue"
    marks = [] if activity.status == "pending" else [activity.status]
    marks += ["assumed"] if activity.assumed else []
    marks += [f"at least {clock.text(activity.delay)} late to start"] if activity.delay else []
    return " · ".join([clock.span(activity.start, activity.end), *marks])
