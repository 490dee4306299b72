"""Draws one view of a chart as a still picture."""

from __future__ import annotations

from typing import Any, NamedTuple

from ofplang.schedule.views.chart.layout import Chart, Flag, View
from ofplang.schedule.views.chart.pen import Pen
from ofplang.schedule.views.chart.rows import Line, Placed
from ofplang.schedule.views.chart.style import (
    BAND_OPACITY,
    DAY_LINE_OPACITY,
    HATCH_OPACITY,
    HATCH_SPACING,
    LOOKS,
    NEUTRAL,
    OWN,
    Look,
)
from ofplang.schedule.views.chart.text import shortened, width
from ofplang.schedule.views.words import in_ascii

_WIDTH = 1280
_MARGIN = 20
_AXIS = 76
_TITLE = 220
_LABEL = 160
_FLAG_LINES = 3
_MOST_SWATCHES = 60


def draw_svg(chart: Chart, view: str, theme: str) -> str:
    return in_ascii(_Drawing(chart, chart.views[view], Pen(theme)).finish())


class _LegendItem(NamedTuple):
    name: str
    look: Look
    colour: str


class _Drawing:
    def __init__(self, chart: Chart, view: View, pen: Pen) -> None:
        self.chart, self.view, self.pen = chart, view, pen
        self.clock, self.axis = chart.timeline.clock, chart.axis
        now = chart.timeline.now
        self.flags = [*([] if now is None else [Flag(now, f"now {self.clock.at(now)}", "accent")]), *chart.flags]
        rows = [line for line in view.lines if not line.is_heading]
        names = (min(_TITLE, width(one.title, 12, bold=True)) + min(_LABEL, width(one.label, 11)) for one in rows)
        self.left = _MARGIN + max(110 if self.axis.periods else 90, max(names, default=0) + 36)
        self.right = _WIDTH - _MARGIN - max((width(line.note, 11) for line in rows), default=0) - 20
        self.top = _AXIS + 10
        self.bottom = self.top + view.height

    def finish(self) -> str:
        self._heading()
        self._axis()
        below = self._flags()
        for line in self.view.lines:
            self._line(line)
        height = self._legend(below + 22) + _MARGIN
        return self.pen.document(_WIDTH, height, f"{self.view.title}: {self.chart.summary}")

    def _x(self, time: float) -> float:
        return self.left + (time - self.axis.start) * (self.right - self.left) / (self.axis.end - self.axis.start)

    def _heading(self) -> None:
        self.pen.text(_MARGIN, 24, self.view.title, 18, "ink", font_weight="bold")
        self.pen.text(_MARGIN, 46, shortened(self.chart.summary, _WIDTH - 2 * _MARGIN, 12.5), 12.5, "muted")
        self.pen.text(_WIDTH - _MARGIN, 24, self.chart.alert, 13, "alarm", font_weight="bold", text_anchor="end")

    def _axis(self) -> None:
        start, end = self.axis.start, self.axis.end
        room = max(80, width(self.clock.text(end), 11) + 16)
        step = next(step for step in self.clock.round_steps() if self._x(start + step) - self.left >= room)
        for time, label, is_day in self.axis.marks(step):
            x = self._x(time)
            if is_day:
                self.pen.line(x, self.top, x, self.bottom, stroke="muted", stroke_opacity=DAY_LINE_OPACITY)
                self.pen.text(x, _AXIS, label, 11, "ink", text_anchor="middle", font_weight="bold")
            else:
                self.pen.line(x, self.top, x, self.bottom, stroke="rule")
                self.pen.text(x, _AXIS, label, 11, "muted", text_anchor="middle")
        self.pen.text(_MARGIN, _AXIS, shortened(self.axis.caption, self.left - _MARGIN - room / 2, 11), 11, "muted")
        self.pen.line(_MARGIN, self.bottom, _WIDTH - _MARGIN, self.bottom, stroke="rule")

    def _line(self, line: Line) -> None:
        y = self.top + line.y
        middle = y + line.height / 2 + (4 if line.is_heading else 0)
        self.pen.text(_WIDTH - _MARGIN - 6, middle, line.note, 11, "muted", text_anchor="end")
        if line.is_heading:
            self.pen.text(_MARGIN, middle, shortened(line.title, self.right - _MARGIN - 120, 11, True), 11, "muted")
            return
        if line.is_shaded:
            self.pen.rect(_MARGIN, y, _WIDTH - 2 * _MARGIN, line.height, fill="shade", fill_opacity=BAND_OPACITY)
        if line.colour:
            self.pen.rect(_MARGIN, y + 1, 3, line.height - 2, fill=line.colour)
        self.pen.text(_MARGIN + 9, middle, shortened(line.title, _TITLE, 12, True), 12, "ink", font_weight="bold")
        self.pen.text(self.left - 12, middle, shortened(line.label, _LABEL, 11), 11, "muted", text_anchor="end")
        for placed in line.bars:
            self._bar(placed, y)
        for placed in line.bars:
            self._label(placed, y)

    def _span(self, placed: Placed) -> tuple[float, float]:
        """A hairline is left between neighbours, where they can spare it."""
        start = self._x(max(placed.bar.start, self.axis.start))
        length = self._x(min(placed.bar.end, self.axis.end)) - start
        return start, max(length - (0.8 if length > 3 else 0), LOOKS[placed.bar.look].least_width)

    def _bar(self, placed: Placed, row_top: float) -> None:
        bar = placed.bar
        if bar.end >= self.axis.start and bar.start <= self.axis.end:
            x, length = self._span(placed)
            self._shape(LOOKS[bar.look], bar.colour, x, row_top + placed.y, length, placed.height, bar.tip)

    def _shape(self, look: Look, colour: str, x: float, y: float, length: float, height: float, tip: str = "") -> None:
        if look.hatched:
            for offset in range(HATCH_SPACING, int(length + height), HATCH_SPACING):
                low, high = min(offset, height), max(0, offset - length)
                ends = (x + offset - low, y + low, x + offset - high, y + high)
                self.pen.line(*ends, stroke="muted", stroke_opacity=HATCH_OPACITY)
        self.pen.rect(x, y, length, height, tip, **_paint(look, colour, length))

    def _label(self, placed: Placed, row_top: float) -> None:
        look, size = LOOKS[placed.bar.look], min(11, placed.height - 1.5)
        if size < 8 or placed.bar.start > self.axis.end:
            return
        (x, length), middle = self._span(placed), row_top + placed.y + placed.height / 2
        free_until = self.right if placed.free_until is None else min(self.right, self._x(placed.free_until))
        for label in placed.bar.labels:
            needs = width(label, size) + 3
            if needs <= length:
                if look.hatched:
                    self.pen.rect(x + (length - needs) / 2, middle - 7, needs, 14, fill="ground")
                self.pen.text(x + length / 2, middle, label, size, look.text, text_anchor="middle")
                return
            if look.beside and x + length + needs + 3 <= free_until:
                self.pen.text(x + length + 3, middle, label, size, look.beside)
                return

    def _flags(self) -> float:
        """Each label goes on the first line under the chart that has room for it. Gives the foot of the last."""
        taken: list[list[tuple[float, float]]] = [[] for _ in range(_FLAG_LINES)]
        for flag in self.flags:
            x = max(self.left, min(self._x(flag.time), self.right))
            if self.axis.start <= flag.time <= self.axis.end:
                dashes = "none" if flag.colour == "accent" else "5 3"
                self.pen.line(
                    x, self.top, x, self.bottom + 6, stroke=flag.colour, stroke_width=1.5, stroke_dasharray=dashes
                )
            label = shortened(flag.label, 420, 11, True)
            length = width(label, 11, True) + 8
            start = max(0, min(x - length / 2, _WIDTH - length))
            for index, line in enumerate(taken):
                if all(start >= right or start + length <= left for left, right in line):
                    line.append((start, start + length))
                    place = (start + length / 2, self.bottom + 14 + 15 * index)
                    self.pen.text(*place, label, 11, flag.colour, font_weight="bold", text_anchor="middle")
                    break
        return self.bottom + 16 * sum(map(bool, taken))

    def _legend(self, y: float) -> float:
        legend = self.chart.legend
        items = [_LegendItem(swatch.name, LOOKS["pending"], swatch.colour) for swatch in legend[:_MOST_SWATCHES]]
        if len(legend) > _MOST_SWATCHES:
            items.append(_LegendItem(f"and {len(legend) - _MOST_SWATCHES:,} more", Look("", None), NEUTRAL))
        if items:
            y = self._flow(items, y, 11) + 24
        return self._flow([_LegendItem(LOOKS[look].meaning, LOOKS[look], NEUTRAL) for look in self.view.key], y, 22)

    def _flow(self, items: list[_LegendItem], y: float, sample: float) -> float:
        """Flows samples and their names into columns, and gives the middle of the last line."""
        names = [shortened(item.name, 220, 11) for item in items]
        widest = max((width(name, 11) for name in names), default=0)
        x = float(_MARGIN)
        for name, (_, look, colour) in zip(names, items, strict=True):
            length = look.least_width if look in (LOOKS["limit"], LOOKS["decision"]) else sample
            room = length + 22 + (widest if len(items) > len(LOOKS) else width(name, 11))
            if x + room > _WIDTH:
                x, y = _MARGIN, y + 18
            self._shape(look, colour, x, y - 7 * look.thickness, length, 14 * look.thickness)
            self.pen.text(x + length + 6, y, name, 11, "muted")
            x += room
        return y


def _paint(look: Look, colour: str, length: float) -> dict[str, Any]:
    style: dict[str, str | float] = {"fill": colour if look.fill == OWN else look.fill or "none"}
    if look.opacity < 1:
        style["fill_opacity"] = look.opacity
    if look.stroke:
        style["stroke"] = colour if look.stroke == OWN else look.stroke
        style["stroke_width"] = 1 if look.dashed or look.hatched else 1.6
    if look.dashed:
        style["stroke_dasharray"] = "2.5 2"
    if length > 5 and 0.5 < look.thickness < 1:
        style["rx"] = 2
    return style
