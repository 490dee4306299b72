"""A row for each step of the workflow, with all of its invocations, in every job that runs that workflow."""

from __future__ import annotations

from collections import defaultdict

from ofplang.schedule.phrases import counted
from ofplang.schedule.views.activities import PlanMove, PlanRefill, PlanStep
from ofplang.schedule.views.chart.bars import Bar, Bars
from ofplang.schedule.views.chart.rows import Band, Row, Section, downtime_section
from ofplang.schedule.views.jobs import JobSummary


def workflow_view(bars: Bars) -> list[Section]:
    timeline = bars.timeline
    workflows: dict[str | None, list[JobSummary]] = defaultdict(list)
    for job in timeline.jobs:
        workflows[job.fingerprint or job.id].append(job)
    workflow_of = {job.id: workflow for workflow, jobs in workflows.items() for job in jobs}
    waits: dict[PlanStep | None, list[Bar]] = defaultdict(list)
    for stay in timeline.stays:
        waits[stay.step] += bars.stay(stay)
    rows: dict[str | None, dict[tuple[str, str], Row]] = defaultdict(dict)
    for step in timeline.activities:
        if isinstance(step, PlanStep):
            row = rows[workflow_of[step.job]].setdefault((step.pattern, step.process), Row(step.process))
            row.groups.append([*bars.step(step, say_what=False), *waits[step]])
    sections = [Section(_title(jobs), _bands(rows[workflow]), "runs") for workflow, jobs in workflows.items()]
    return [*sections, _between_steps(bars, waits[None]), downtime_section(bars)]


def _title(jobs: list[JobSummary]) -> str:
    names = [job.id for job in jobs if job.id]
    if len(names) > 3:
        return f"Jobs {names[0]}, {names[1]} and {counted(len(names) - 2, 'other')}"
    return f"{'Jobs' if len(names) > 1 else 'Job'} {', '.join(names)}" if names else "Steps"


def _bands(rows: dict[tuple[str, str], Row]) -> list[Band]:
    return [Band(pattern, [row], f"{len(row.groups):,}") for (pattern, _), row in rows.items()]


def _between_steps(bars: Bars, waits: list[Bar]) -> Section:
    activities = bars.timeline.activities
    kinds = {
        "moves": [bars.carry(move) for move in activities if isinstance(move, PlanMove) and move.travels],
        "waits on the way": waits,
        "refills": [bars.refill(refill) for refill in activities if isinstance(refill, PlanRefill)],
    }
    bands = [Band(name, [Row(groups=[[bar] for bar in own])], f"{len(own):,}") for name, own in kinds.items() if own]
    return Section("Between steps", bands)
