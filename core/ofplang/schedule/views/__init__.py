"""Charts and reports of a plan or status, ours or another tool's, from that document alone.

Each call takes the document's path, or the document as a mapping. It raises `UsageError` for a file that cannot be read
or an unknown choice, and `Refused` for a document that is not a plan or status.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.views.chart.layout import THEME_NAMES, VIEWS, Chart, check_choices, lay_out
from ofplang.schedule.views.chart.page import as_data, chart_script, chart_style, write_frame, write_page
from ofplang.schedule.views.chart.svg import draw_svg
from ofplang.schedule.views.report.screen import write_screen
from ofplang.schedule.views.report.summary import summary_of
from ofplang.schedule.views.report.timetable import write_timetable
from ofplang.schedule.views.timeline import PlanInput, PlanTimeline, read_timeline

__all__ = [
    "REPORT_FORMATS",
    "THEME_NAMES",
    "VIEWS",
    "chart_data",
    "chart_script",
    "chart_style",
    "notebook_html",
    "render_html",
    "render_report",
    "render_svg",
    "summarize",
]

REPORT_FORMATS = ("text", "json", "csv")

Time = int | str | None


def render_svg(
    plan: PlanInput, *, view: str = "device", theme: str = "light", start: Time = None, end: Time = None
) -> str:
    """A still chart on a transparent background. Its colours are fixed unless the theme is `auto`.

    `start` and `end` narrow it to a part of the plan. Each is a time as a document would write it.
    """
    return draw_svg(_chart(_to_draw(plan, view, theme), [view], start, end), view, theme)


def render_html(
    plan: PlanInput, *, view: str = "device", theme: str = "light", start: Time = None, end: Time = None
) -> str:
    """One offline page with every view, which opens on `view`. `start` and `end` are as for `render_svg`."""
    return write_page(_chart(_to_draw(plan, view, theme), VIEWS, start, end), view, theme)


def notebook_html(plan: PlanInput, *, view: str = "device", theme: str = "auto") -> str:
    """The interactive chart as a piece of HTML, of which a page may hold any number."""
    return write_frame(lay_out(_to_draw(plan, view, theme), VIEWS), view, theme)


def chart_data(plan: PlanInput) -> dict[str, Any]:
    """The plain data that `OfpChart.mount` and `update` of `chart_script` take."""
    return as_data(lay_out(read_timeline(plan), VIEWS))


def summarize(plan: PlanInput) -> dict[str, Any]:
    """The report as plain data, with times in the plan's unit."""
    return summary_of(read_timeline(plan))


def render_report(plan: PlanInput, *, format: str = "text") -> str:
    """The report as one screen of `text` or in full as `json`, or the timetable as `csv`."""
    if format not in REPORT_FORMATS:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(REPORT_FORMATS)}")
    if format == "json":
        return json.dumps(summarize(plan), indent=2) + "\n"
    return (write_timetable if format == "csv" else write_screen)(read_timeline(plan))


def _chart(timeline: PlanTimeline, views: Iterable[str], start: Time, end: Time) -> Chart:
    first, last = (None if time is None else timeline.clock.read(time) for time in (start, end))
    return lay_out(timeline, views, first, last)


def _to_draw(plan: PlanInput, view: str, theme: str) -> PlanTimeline:
    check_choices(view, theme)
    return read_timeline(plan)
