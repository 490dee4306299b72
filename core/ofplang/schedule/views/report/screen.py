"""The report as one screen of text."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ofplang.schedule.documents.meta import Risk, tolerance_in_words
from ofplang.schedule.phrases import counted, listed
from ofplang.schedule.views.activities import PlanActivity, PlanRefill, PlanStep
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.decisions import PlanDecision
from ofplang.schedule.views.downtime import downtime_text, hours_text
from ofplang.schedule.views.gaps import MeasuredGap, gap_text, margin_text, spread_text
from ofplang.schedule.views.holds import HeldSpot
from ofplang.schedule.views.jobs import JobSummary, job_margin_text, lateness_text
from ofplang.schedule.views.limits import miss_text
from ofplang.schedule.views.recovery import Intervention, Unprotected
from ofplang.schedule.views.report import highlights
from ofplang.schedule.views.stays import PlateStay, waits_text
from ofplang.schedule.views.tables import aligned
from ofplang.schedule.views.timeline import PlanTimeline
from ofplang.schedule.views.usage import MachineUse
from ofplang.schedule.views.words import causes_text, path_text, percent

Rows = list[Sequence[str]]

_LINES = 45
_MOST_WAITS = 5
_FEW_JOBS = 10  # any more may not all fit, so the troubled and the last come first
_GAUGE = 20


def write_screen(timeline: PlanTimeline) -> str:
    tables = {title: rows for title, rows in _tables(timeline).items() if rows}
    lines = _headline(timeline)
    most = _rows_that_fit([len(rows) for rows in tables.values()], _LINES - len(lines) - 2 * len(tables))
    for title, rows in tables.items():
        shown = rows if len(rows) <= most else rows[: most - 1]
        lines += ["", title, *aligned(shown)]
        if len(shown) < len(rows):
            lines.append(f"  and {len(rows) - len(shown):,} more (--format json lists all)")
    return "\n".join(lines) + "\n"


def _rows_that_fit(lengths: list[int], room: int) -> int:
    """The most lines that any one table may take, for all of them to fit."""
    return next((most for most in range(room, 3, -1) if sum(min(n, most) for n in lengths) <= room), 3)


def _headline(timeline: PlanTimeline) -> list[str]:
    clock = timeline.clock
    kinds = {"processing": "step", "transport": "move", "replenishment": "refill", "changeover": "changeover"}
    found = Counter(activity.kind for activity in timeline.activities)
    counts = {"plate": len(timeline.plates)} | {noun: found[kind] for kind, noun in kinds.items()}
    facts = {
        **_finish(timeline),
        "Assumed": _assumptions(timeline),
        "Dates": clock.extent(timeline.finish),
        "Objective": "" if timeline.finish is None else _objective(timeline),
        "Work": ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "none",
        "Now": "" if timeline.now is None else f"{clock.at(timeline.now)}, {_progress(timeline)}",
        "Bottleneck": _bottleneck(highlights.bottleneck(timeline)),
        "Late": listed(f"{job.id} ({lateness_text(job, clock)})" for job in timeline.late_jobs),
        "Parked": _parkings(highlights.parkings(timeline), clock),
    }
    return [f"{name:<12}{fact}" for name, fact in facts.items() if fact]


def _finish(timeline: PlanTimeline) -> dict[str, str]:
    clock = timeline.clock
    if timeline.finish is not None:
        makespan = f"{clock.text(timeline.finish)} {clock.caption}".strip()
        return {"Makespan": f"{makespan} ({timeline.verdict})" if timeline.verdict else makespan}
    ends = [activity.end for activity in timeline.activities if activity.status == "pending"]
    goes_on = ends and not timeline.is_outdated
    return {
        "Finish": f"not known, as {causes_text(timeline.held_up_by)}",
        "Meanwhile": f"the work that can go on ends at {clock.at(max(ends))}" if goes_on else "",
    }


def _assumptions(timeline: PlanTimeline) -> str:
    if not timeline.is_assumed:
        return ""
    patterns = [decision.pattern for decision in timeline.decisions if decision.is_assumed]
    if not patterns:
        return "the finish rests on assumed outcomes"
    return f"the finish rests on {counted(len(patterns), 'assumed outcome')}, of {listed(patterns)}"


def _objective(timeline: PlanTimeline) -> str:
    """The stage that the gap is about, or else the first, unless the line above has said it all."""
    if not timeline.objective:
        return ""
    name, value, bound = timeline.open_stage or timeline.objective[0]
    text = str if name == "replenishment_count" else timeline.clock.text
    if timeline.open_stage:
        return f"{name} {text(value)}; its lower bound is {text(bound or 0)}"
    return "" if name == "makespan" else f"{name} {text(value)}"


def _progress(timeline: PlanTimeline) -> str:
    statuses = [activity.status for activity in timeline.activities if activity.kind == "processing"]
    done, running = statuses.count("completed"), statuses.count("running")
    return f"{done:,} of {counted(len(statuses), 'step')} done, {running:,} running"


def _bottleneck(use: MachineUse | None) -> str:
    if use is None:
        return ""
    how = f"its {use.bays} bays taken" if _is_filled(use) else "in use"
    return f"{use.machine}, {how} {percent(use.share)} of the time"


def _parkings(stays: list[PlateStay], clock: Clock) -> str:
    if not stays:
        return ""
    longest = f"{stays[0].plate.title} on {stays[0].longest.spot} for {clock.text(stays[0].waited)}"
    return longest if len(stays) == 1 else f"{len(stays):,} times; the longest is {longest}"


def _is_filled(use: MachineUse) -> bool:
    return use.bays > 1 and use.bay_share > use.busy_share


def _tables(timeline: PlanTimeline) -> dict[str, Rows]:
    clock, recovery = timeline.clock, timeline.recovery
    jobs = [job for job in timeline.jobs if job.id or job.deadline is not None]
    if len(jobs) > _FEW_JOBS:
        jobs.sort(key=_trouble, reverse=True)
    included = _included_in_use(timeline)
    unfinished = {job.id for job in timeline.jobs if job.finish is None}
    return {
        "Failed": [_failure(activity, clock) for activity in highlights.failures(timeline)],
        "Spots to clear by hand": [_clearing(hold, clock) for hold in highlights.spots_to_clear(timeline)],
        "Limits at risk": [_risk(risk, clock) for risk in recovery.risks],
        "Blocked": [
            [_named(one.job, one.subject), f"on {one.spot}" if one.spot else "", one.cause] for one in recovery.blocked
        ],
        "Done by a person": [_intervention(one, clock) for one in recovery.interventions],
        "Limits missed": [[miss_text(miss, clock, has_finish=miss.job not in unfinished)] for miss in timeline.misses],
        "Limits that late work may break": [
            [_named(one.job, one.object), _limit(one, clock), tolerance_in_words(one._asdict())]
            for one in recovery.unprotected
        ],
        "Jobs": [_job(job, clock) for job in jobs],
        "Decisions to come": [_decision(decision, clock) for decision in timeline.decisions],
        "Machine use": [_machine(use, included[use.machine]) for use in highlights.machines_by_use(timeline)],
        "Refills to do": [_refill(refill, clock) for refill in highlights.refills_to_do(timeline)],
        "Longest waits on instruments": [
            _wait(stay, clock) for stay in highlights.longest_waits(timeline)[:_MOST_WAITS]
        ],
        "Gaps and spreads": _gaps(timeline),
        "Limits": _limits(timeline),
    }


def _trouble(job: JobSummary) -> tuple[bool, int, int, int]:
    return job.state in ("stopped", "blocked"), job.deadline_missed_by, job.late_by, job.finish or 0


def _failure(activity: PlanActivity, clock: Clock) -> list[str]:
    what = activity.subject
    if isinstance(activity, PlanStep):
        what += f" on {', '.join(activity.spots or activity.devices) or 'no device'}"
    return [f"at {clock.at(activity.end)}", activity.job or "", what]


def _named(job: str | None, subject: str | None) -> str:
    return ": ".join(filter(None, (job, subject))) or "the run"


def _risk(risk: Risk, clock: Clock) -> list[str]:
    return [_named(risk.job, risk.object), _limit(risk, clock), f"runs out at {clock.at(risk.runs_out)}"]


def _limit(one: Risk | Unprotected, clock: Clock) -> str:
    kind = "longest wait" if one.kind == "max_wait" else one.kind
    return f"{kind} of {(clock.at if kind == 'deadline' else clock.text)(one.limit)}"


def _intervention(one: Intervention, clock: Clock) -> list[str]:
    when = "" if one.at is None else f"at {clock.at(one.at)}"
    return [when, _named(one.job, one.subject), one.action, one.note or ""]


def _clearing(hold: HeldSpot, clock: Clock) -> list[str]:
    when = f"between {clock.at(hold.since)} and {clock.at(hold.clear_by or 0)}"
    return [
        f"at {clock.at(hold.since)}" if hold.since == hold.clear_by else when,
        hold.spot,
        hold.plate.title if hold.plate else "",
    ]


def _decision(decision: PlanDecision, clock: Clock) -> list[str]:
    outcome = f"{decision.outcome} ({'assumed' if decision.is_assumed else 'known'})"
    return [f"at {clock.at(decision.time)}", _named(decision.job, decision.node), outcome]


def _job(job: JobSummary, clock: Clock) -> list[str]:
    due = _time_limit("due", job.due, job.due_margin, job, clock)
    deadline = _time_limit("deadline", job.deadline, job.deadline_margin, job, clock)
    promise = "" if job.promise in (None, job.finish) else f"promised {clock.at(job.promise or 0)}"
    return [job.title or "the run", _job_finish(job, clock), due, deadline, promise]


def _job_finish(job: JobSummary, clock: Clock) -> str:
    if job.finish is not None:
        verb = "finished" if job.state == "done" else "finishes"
        return f"{verb} at {clock.at(job.finish)}" + " (assumed)" * job.is_assumed
    if job.state in ("stopped", "blocked", "withdrawn"):
        return job.state
    return f"{job.state}, with no known finish"


def _time_limit(name: str, time: int | None, margin: int | None, job: JobSummary, clock: Clock) -> str:
    if time is None:
        return ""
    words = [f"{name} {clock.at(time)}"]
    if margin is not None:
        words.append(job_margin_text(job, margin, clock, is_deadline=name == "deadline"))
    return ", ".join(words).replace("missed", "MISSED").replace("late", "LATE")


def _included_in_use(timeline: PlanTimeline) -> dict[str, list[str]]:
    """For each machine, its setups and batches in words."""
    times: Counter[tuple[str, str]] = Counter()
    for setup in highlights.setups(timeline):
        times[setup.machine, setup.kind] += setup.end - setup.start
    included = defaultdict(list)
    for (machine, kind), time in times.items():
        included[machine].append(
            f"{timeline.clock.text(time)} of {'empty travel' if kind == 'travel' else 'changeovers'}"
        )
    for device, count in Counter(
        device for batch in highlights.batches(timeline) for device in batch[0].devices
    ).items():
        included[device].append("1 batch" if count == 1 else f"{count:,} batches")
    return included


def _machine(use: MachineUse, included: list[str]) -> list[str]:
    gauge = ("#" * round(use.share * _GAUGE)).ljust(_GAUGE, ".")
    details = [f"of {use.bays} bays; the device itself {percent(use.busy_share)}"] if _is_filled(use) else []
    details += [f"holds plates {percent(use.holding_share)} of the time"] if use.holds_more else []
    details += [f"with {listed(included)}"] if included else []
    return [use.machine, gauge, f"{percent(use.share):>4}", ", ".join(details)]


def _refill(refill: PlanRefill, clock: Clock) -> list[str]:
    when = "under way" if refill.status == "running" else f"at {clock.at(refill.start)}"
    when = f"was due {when}" if refill.status == "pending" and refill.delay else when
    return [when, refill.device, refill.contents, f"{refill.replenisher}, for {clock.text(refill.end - refill.start)}"]


def _wait(stay: PlateStay, clock: Clock) -> list[str]:
    limit = "" if stay.limit is None else f"{'OVER ' if stay.miss else ''}limit {clock.text(stay.limit)}"
    spots = listed(wait.spot for wait in stay.waits)
    return [clock.text(stay.waited), stay.plate.title, f"on {spots}", waits_text(stay, clock), limit]


def _gaps(timeline: PlanTimeline) -> Rows:
    """Those that are nearest to their limits, or furthest past them, come first."""
    rows = [row for measured in timeline.gaps for row in _gap_rows(measured, timeline.clock)]
    rows.sort(key=lambda row: math.inf if row[0] is None else row[0])
    return [[*cells, margin_text(margin, timeline.clock).replace("missed", "MISSED")] for margin, cells in rows]


def _gap_rows(measured: MeasuredGap, clock: Clock) -> Iterator[tuple[int | None, list[str]]]:
    gap = measured.gap
    name = _named(gap.job, path_text(gap.after))
    if measured.limits_length:
        yield measured.margin, [name, gap_text(gap, clock)]
    if gap.spread is not None:
        yield measured.spread_margin, [name, spread_text(gap, clock)]


def _limits(timeline: PlanTimeline) -> Rows:
    clock = timeline.clock
    longest: dict[tuple[str, int], int] = {}
    for stay in timeline.stays:
        if stay.step and stay.limit is not None:
            key = stay.step.process, stay.limit
            longest[key] = max(longest.get(key, 0), stay.waited)
    return [
        *([down.machine, downtime_text(down, clock)] for down in timeline.downtime),
        *([machine, hours_text(shifts)] for machine, shifts in timeline.hours.items()),
        *(
            [process, f"plates may wait {clock.text(limit)}; the longest wait is {clock.text(waited)}"]
            for (process, limit), waited in longest.items()
        ),
    ]
