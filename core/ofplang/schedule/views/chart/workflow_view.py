"""A row for each step of the workflow, with all of its invocations, in every job that runs that workflow."""

from __future__ import annotations

from collections import defaultdict

from ofplang.schedule.phrases import counted
from ofplang.schedule.views.activities import PlanMove, PlanRefill, PlanStep
from ofplang.schedule.views.chart.bars import Bar, Bars
from ofplang.schedule.views.chart.rows import Band, Row, Section, downtime_section, setup_section
from ofplang.schedule.views.jobs import JobSummary


def workflow_view(bars: Bars) -> list[Section]:
    timeline = bars.timeline
    workflows: dict[str | None, list[JobSummary]] = defaultdict(list)
    steps = [activity for activity in timeline.activities if isinstance(activity, PlanStep)]
    # A workflow that decides during the run has no fingerprint, so it is known by how it begins.
    first_steps = {step.job: f"{step.pattern} {step.process}" for step in reversed(steps)}
    for job in timeline.jobs:
        workflows[job.fingerprint or first_steps.get(job.id, job.id)].append(job)
    workflow_of = {job.id: workflow for workflow, jobs in workflows.items() for job in jobs}
    waits: dict[PlanStep | None, list[Bar]] = defaultdict(list)
    parked = [bar for stay in timeline.stays if stay.is_parked for bar in bars.stay(stay)]
    for stay in timeline.stays:
        if not stay.is_parked:
            waits[stay.step] += bars.stay(stay)
    runs: dict[tuple[str | None, str, PlanStep], list[Bar]] = {}
    rows: dict[str | None, dict[tuple[str, str], Row]] = defaultdict(dict)
    for step in steps:
        workflow = workflow_of[step.job]
        row = rows[workflow].setdefault((step.pattern, step.process), Row(step.process))
        run = workflow, step.pattern, timeline.batches.get(step, [step])[0]
        if run not in runs:
            runs[run] = bars.run(step, say_what=False)
            row.groups.append(runs[run])
        runs[run] += waits[step]
    sections = [Section(_title(jobs), _bands(rows[workflow]), "runs") for workflow, jobs in workflows.items()]
    return [*sections, _between_steps(bars, parked, waits[None]), setup_section(bars), downtime_section(bars)]


def _title(jobs: list[JobSummary]) -> str:
    names = [job.heading for job in jobs if job.id]
    if len(names) > 3:
        return f"Jobs {names[0]}, {names[1]} and {counted(len(names) - 2, 'other')}"
    return f"{'Jobs' if len(names) > 1 else 'Job'} {', '.join(names)}" if names else "Steps"


def _bands(rows: dict[tuple[str, str], Row]) -> list[Band]:
    return [Band(pattern, [row], f"{len(row.groups):,}") for (pattern, _), row in rows.items()]


def _between_steps(bars: Bars, parked: list[Bar], waits: list[Bar]) -> Section:
    activities = bars.timeline.activities
    kinds = {
        "moves": [bars.carry(move) for move in activities if isinstance(move, PlanMove) and move.travels],
        "waits on the way": waits,
        "parked": parked,
        "refills": [bars.refill(refill) for refill in activities if isinstance(refill, PlanRefill)],
    }
    bands = [Band(name, [Row(groups=[[bar] for bar in own])], f"{len(own):,}") for name, own in kinds.items() if own]
    return Section("Between steps", bands)
