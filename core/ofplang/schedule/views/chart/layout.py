"""A chart, complete but for the scale of its time axis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.phrases import counted
from ofplang.schedule.views.chart import captions
from ofplang.schedule.views.chart.axis import Axis
from ofplang.schedule.views.chart.bars import Bars, Swatch
from ofplang.schedule.views.chart.device_view import device_view
from ofplang.schedule.views.chart.lane_view import lane_view
from ofplang.schedule.views.chart.limit_rows import deadline_section, gap_section
from ofplang.schedule.views.chart.rows import Line, Section, between, decision_section, stack
from ofplang.schedule.views.chart.style import LOOKS
from ofplang.schedule.views.chart.workflow_view import workflow_view
from ofplang.schedule.views.jobs import JobSummary, job_margin_text
from ofplang.schedule.views.timeline import PlanTimeline

_VIEWS: dict[str, tuple[str, Callable[[Bars], list[Section]]]] = {
    "device": ("Schedule by device", device_view),
    "workflow": ("Schedule by step", workflow_view),
    "lane": ("Schedule by plate", lane_view),
}
VIEWS = tuple(_VIEWS)
THEME_NAMES = ("light", "dark", "auto")


class Flag(NamedTuple):
    """A line down the chart, as for a deadline. One past the end of the axis keeps its label and has no line."""

    time: int
    label: str
    colour: str


class View(NamedTuple):
    title: str
    lines: list[Line]
    key: list[str]
    """The looks that it uses, one for each meaning."""

    @property
    def height(self) -> float:
        return sum(line.height for line in self.lines)


class Chart(NamedTuple):
    timeline: PlanTimeline
    axis: Axis
    summary: str
    alert: str
    flags: list[Flag]
    legend: list[Swatch]
    views: dict[str, View]


def check_choices(view: str, theme: str) -> None:
    _check_choice("view", view, VIEWS)
    check_theme(theme)


def check_theme(theme: str) -> None:
    _check_choice("theme", theme, THEME_NAMES)


def _check_choice(name: str, choice: str, choices: tuple[str, ...]) -> None:
    if choice not in choices:
        raise UsageError(f"unknown {name} {choice!r}; choose from {', '.join(choices)}")


def lay_out(timeline: PlanTimeline, views: Iterable[str], start: int | None = None, end: int | None = None) -> Chart:
    """With a `start` or an `end`, it shows only that part of the plan, and only the rows that are used in it."""
    first, last = _extent(timeline)
    axis = Axis.of(timeline.clock, first if start is None else start, last if end is None else end)
    if axis.end <= axis.start:
        raise UsageError(f"the chart would start at {axis.clock.at(axis.start)} and end at {axis.clock.at(axis.end)}")
    bars = Bars(timeline, max(last, axis.end))
    part = None if start is None and end is None else axis
    laid = {name: _view(name, bars, part) for name in views}
    summary, alert = captions.summary(timeline), captions.alert(timeline)
    return Chart(timeline, axis, summary, alert, _flags(timeline, axis), bars.legend, laid)


def _view(name: str, bars: Bars, part: Axis | None) -> View:
    title, sections_of = _VIEWS[name]
    sections = [*sections_of(bars), decision_section(bars), deadline_section(bars), gap_section(bars)]
    lines = stack([between(section, part.start, part.end) for section in sections] if part else sections)
    used = {placed.bar.look for line in lines for placed in line.bars}
    key = {LOOKS[look].meaning: look for look in LOOKS if look in used}
    return View(title, lines, list(key.values()))


def _extent(timeline: PlanTimeline) -> tuple[int, int]:
    """From 0 to the last deadline or due time, unless an empty stretch at either end would crowd the work."""
    limited = (job for job in timeline.jobs if job.deadline is not None or job.due is not None)
    finishes = (job.earliest_finish or 0 for job in limited)
    end = max([timeline.now or 0, *finishes, *(activity.end for activity in timeline.activities)])
    first = timeline.activities[0].start if timeline.activities else 0
    first = min(first, end if timeline.now is None else timeline.now)
    start = first if first > end - first else 0
    stated = (time for job in timeline.jobs for time in (job.deadline, job.due) if time)
    near = [time for time in stated if time - end <= (end - start) / 2]
    return start, max(start + 1, end, *near)


def _flags(timeline: PlanTimeline, axis: Axis) -> list[Flag]:
    """Missed deadlines and due times come first, and so win the room for their labels."""
    jobs_at: dict[tuple[bool, int, str], list[tuple[int, JobSummary]]] = defaultdict(list)
    for job in timeline.jobs:
        for kind, time, margin in (("deadline", job.deadline, job.deadline_margin), ("due", job.due, job.due_margin)):
            if time is not None and margin is not None:
                jobs_at[margin >= 0, time, kind].append((margin, job))
    flags = []
    for (kept, time, kind), jobs in sorted(jobs_at.items()):
        margin, nearest = min(jobs, key=itemgetter(0))
        who = "" if len(jobs) == len(timeline.jobs) else nearest.id if len(jobs) == 1 else counted(len(jobs), "job")
        words = job_margin_text(nearest, margin, timeline.clock, is_deadline=kind == "deadline")
        label = f"{who} {kind} {timeline.clock.at(time)}, {words}".strip()
        label = f"{label} →" if time > axis.end else f"← {label}" if time < axis.start else label
        flags.append(Flag(time, label, "muted" if kept else "alarm"))
    return flags + [Flag(time, text, "muted") for time, text in axis.changes()]
