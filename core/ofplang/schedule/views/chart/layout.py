"""A chart, complete but for the scale of its time axis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.phrases import counted
from ofplang.schedule.views.chart import captions
from ofplang.schedule.views.chart.bars import Bars, Swatch
from ofplang.schedule.views.chart.device_view import device_view
from ofplang.schedule.views.chart.lane_view import lane_view
from ofplang.schedule.views.chart.rows import Line, Section, stack
from ofplang.schedule.views.chart.style import LOOKS
from ofplang.schedule.views.chart.workflow_view import workflow_view
from ofplang.schedule.views.timeline import PlanTimeline

_VIEWS: dict[str, tuple[str, Callable[[Bars], list[Section]]]] = {
    "device": ("Schedule by device", device_view),
    "workflow": ("Schedule by step", workflow_view),
    "lane": ("Schedule by plate", lane_view),
}
VIEWS = tuple(_VIEWS)
THEME_NAMES = ("light", "dark", "auto")


class Flag(NamedTuple):
    """A deadline's line down the chart. One past the end of the axis keeps its label and has no line."""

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
    start: int
    end: int
    summary: str
    alert: str
    flags: list[Flag]
    legend: list[Swatch]
    views: dict[str, View]


def check_choices(view: str, theme: str) -> None:
    for name, choice, choices in (("view", view, VIEWS), ("theme", theme, THEME_NAMES)):
        if choice not in choices:
            raise UsageError(f"unknown {name} {choice!r}; choose from {', '.join(choices)}")


def lay_out(timeline: PlanTimeline, views: Iterable[str]) -> Chart:
    start, end = _axis(timeline)
    bars = Bars(timeline, end)
    laid = {name: _view(name, bars) for name in views}
    return Chart(
        timeline,
        start,
        end,
        captions.summary(timeline),
        captions.alert(timeline),
        _flags(timeline, end),
        bars.legend,
        laid,
    )


def _view(name: str, bars: Bars) -> View:
    title, sections = _VIEWS[name]
    lines = stack(sections(bars))
    used = {placed.bar.look for line in lines for placed in line.bars}
    key = {LOOKS[look].meaning: look for look in LOOKS if look in used}
    return View(title, lines, list(key.values()))


def _axis(timeline: PlanTimeline) -> tuple[int, int]:
    """From 0 to the last deadline, unless an empty stretch at either end would crowd the work."""
    end = max(timeline.makespan, timeline.now or 0)
    first = timeline.activities[0].start if timeline.activities else 0
    first = min(first, end if timeline.now is None else timeline.now)
    start = first if first > end - first else 0
    near = [job.deadline for job in timeline.jobs if job.deadline and job.deadline - end <= (end - start) / 2]
    return start, max(start + 1, end, *near)


def _flags(timeline: PlanTimeline, end: int) -> list[Flag]:
    """Missed deadlines come first, and so win the room for their labels."""
    due: dict[tuple[bool, int], list[str | None]] = defaultdict(list)
    for job in timeline.jobs:
        if job.deadline is not None:
            due[not job.late_by, job.deadline].append(job.id)
    flags = []
    for (kept, time), jobs in sorted(due.items()):
        who = "" if len(jobs) == len(timeline.jobs) else jobs[0] if len(jobs) == 1 else counted(len(jobs), "job")
        label = f"{who} deadline {timeline.clock.text(time)}{'' if kept else ' missed'}".strip()
        flags.append(Flag(time, f"{label} →" if time > end else label, "muted" if kept else "alarm"))
    return flags
