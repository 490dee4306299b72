"""The interactive chart: its data, its script and style, and the offline page that holds all three."""

from __future__ import annotations

import base64
import hashlib
import json
from html import escape
from importlib.resources import files
from typing import Any

from ofplang.schedule.views.chart.layout import Chart
from ofplang.schedule.views.chart.rows import Line
from ofplang.schedule.views.chart.style import (
    BAND_OPACITY,
    DAY_LINE_OPACITY,
    FONT,
    HATCH_OPACITY,
    HATCH_SPACING,
    LOOKS,
    NEUTRAL,
    THEMES,
)
from ofplang.schedule.views.words import in_ascii

_COMPONENT = (
    *("dom.js", "axis.js", "rows.js", "search.js", "highlight.js", "cursor.js", "pen.js", "scene.js", "painter.js"),
    *("tooltip.js", "legend.js", "controls.js", "gestures.js", "keys.js", "address.js", "printing.js", "chart.js"),
)
_CHROME_HEIGHT = 230
_TALLEST_FRAME = 760


def chart_script() -> str:
    """JavaScript that defines `OfpChart`, and nothing else."""
    return "(() => {\n'use strict';\n" + "\n".join(map(_asset, _COMPONENT)) + "})();\n"


def chart_style() -> str:
    """The CSS that goes with `chart_script`. It styles nothing outside the chart."""
    return _asset("chart.css")


def as_data(chart: Chart) -> dict[str, Any]:
    """What the script draws. Texts that recur are sent once, and named by their place in a table."""
    timeline = chart.timeline
    plates = {plate: index for index, plate in enumerate(timeline.plates)}
    tips: dict[str, int] = {}
    labels: dict[tuple[str, ...], int] = {}

    def row(line: Line) -> dict[str, Any]:
        bars = [
            [
                *(bar.start, bar.end, y, height, bar.look, bar.colour),
                tips.setdefault(bar.tip, len(tips)),
                labels.setdefault(bar.labels, len(labels)),
                [plates[plate] for plate in bar.plates],
                int(bar.is_step),
                *(() if free_until is None else (free_until,)),
            ]
            for bar, y, height, free_until in line.bars
        ]
        return line._asdict() | {"bars": bars}

    views = {
        name: {"title": view.title, "height": view.height, "key": view.key, "rows": [row(line) for line in view.lines]}
        for name, view in chart.views.items()
    }
    clock, axis = timeline.clock, chart.axis
    return {
        "start": axis.start,
        "end": axis.end,
        "now": timeline.now,
        "summary": chart.summary,
        "alert": chart.alert,
        "clock": {
            "parts": [list(part) for part in clock.parts],
            "steps": clock.round_steps(),
            "caption": clock.caption,
            "tick": axis.tick,
            "periods": [period._asdict() for period in axis.periods],
        },
        "flags": [flag._asdict() for flag in chart.flags],
        "plates": [plate.title for plate in plates],
        "plate_ids": [plate.id for plate in plates],
        "legend": [swatch._asdict() | {"plates": [plates[p] for p in swatch.plates]} for swatch in chart.legend],
        "views": views,
        "tips": list(tips),
        "labels": [list(texts) for texts in labels],
        "looks": {name: look._asdict() for name, look in LOOKS.items()},
        "themes": {name: dict(colours) for name, colours in THEMES.items()},
        "style": {
            "font": FONT,
            "band": BAND_OPACITY,
            "day": DAY_LINE_OPACITY,
            "neutral": NEUTRAL,
            "hatch": {"opacity": HATCH_OPACITY, "spacing": HATCH_SPACING},
        },
    }


def write_page(chart: Chart, view: str, theme: str) -> str:
    script, style = chart_script() + _asset("page.js"), chart_style() + _asset("page.css")
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    # With no `<` left in it, no name can close the element that holds the data.
    data = json.dumps(as_data(chart), separators=(",", ":")).replace("<", "\\u003c")
    parts = {"title": in_ascii(escape(chart.summary)), "policy": policy, "style": style, "script": script}
    return _asset("page.html").format(**parts, view=view, theme=theme, data=data)


def write_frame(chart: Chart, view: str, theme: str) -> str:
    """The page in a frame of its own, where it can neither touch nor be touched by the page around it."""
    height = min(_TALLEST_FRAME, chart.views[view].height + _CHROME_HEIGHT)
    return (
        f'<iframe title="{escape(chart.summary)}" sandbox="allow-scripts" width="100%" height="{height:.0f}" '
        f'style="border:0" srcdoc="{escape(write_page(chart, view, theme))}"></iframe>'
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
