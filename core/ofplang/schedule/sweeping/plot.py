"""A sweep as a picture: a bar for each row, solid as far as its bound."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap

from ofplang.schedule.phrases import printable
from ofplang.schedule.sweeping.rows import Row, Verdict, is_time
from ofplang.schedule.sweeping.table import Layout, notes, objective_name, remarks, result_columns
from ofplang.schedule.views.chart.pen import Pen
from ofplang.schedule.views.chart.style import BAND_OPACITY, NEUTRAL, PALETTE
from ofplang.schedule.views.chart.text import shortened, width
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.words import in_ascii

_LONGEST_BAR = 600
_MARGIN = 20
_TOP = 66
_ROW = 28
_BAR = 16
_PADDING = 24
_WIDEST_COLUMN = 500
_GAP_OPACITY = 0.35
_BLUE, _ORANGE, _GREEN = PALETTE[:3]
_COLOURS = {Verdict.BASELINE: _BLUE, Verdict.GAIN: _GREEN, Verdict.MAKES_POSSIBLE: _GREEN, Verdict.LOSS: _ORANGE}
_LEGEND = (
    ("baseline", _BLUE, 1),
    ("proved gain", _GREEN, 1),
    ("proved loss", _ORANGE, 1),
    ("no gain, or undecided", NEUTRAL, 1),
    ("pale: from the bound to the best plan found", NEUTRAL, _GAP_OPACITY),
)


def draw_plot(rows: Sequence[Row], layout: Layout, theme: str) -> str:
    return in_ascii(_Plot(rows, layout, Pen(theme)).finish())


class _Plot:
    def __init__(self, rows: Sequence[Row], layout: Layout, pen: Pen) -> None:
        self.rows, self.layout, self.pen = rows, layout, pen
        self.kind = objective_name(rows)
        self.columns = result_columns(rows, layout)
        self.left = _MARGIN + _room([layout.label(row) for row in rows])
        self.right = self.left + _LONGEST_BAR
        columns_width = sum(_room([heading, *cells]) for heading, cells in self.columns)
        self.width = self.right + _PADDING + columns_width + _MARGIN
        self.bottom = _TOP + _ROW * len(rows)
        self.longest = max([1, *(row.objective.value for row in rows if row.objective)])

    def finish(self) -> str:
        title = f"{self.kind.replace('_', ' ').capitalize()} of each combination"
        self.pen.text(_MARGIN, 24, title, 18, "ink", font_weight="bold")
        self._axis()
        for place, row in enumerate(self.rows):
            self._row(row, _TOP + _ROW * place, is_shaded=place % 2 == 0)
        self._columns()
        y = self.bottom + 22
        self._legend(y)
        with_plans = [row for row in self.rows if row.objective]
        for line in self._wrapped([*notes(with_plans, self.layout), *remarks(self.rows, self.layout)]):
            y += 20
            self.pen.text(_MARGIN, y, line, 11, "muted")
        return self.pen.document(self.width, y + _MARGIN, title)

    def _wrapped(self, texts: Sequence[str]) -> list[str]:
        characters = int((self.width - 2 * _MARGIN) / width("n", 11))
        return [line for text in texts for line in wrap(text, characters)]

    def _x(self, amount: float) -> float:
        return self.left + amount * _LONGEST_BAR / self.longest

    def _axis(self) -> None:
        clock = self.layout.clock if is_time(self.kind) else Clock.of(None)
        room = max(80, width(clock.text(self.longest), 11) + 16)
        step = next(step for step in clock.round_steps() if self._x(step) - self.left >= room)
        for amount in range(0, self.longest + 1, step):
            x = self._x(amount)
            self.pen.line(x, _TOP, x, self.bottom, stroke="rule")
            if x + width(clock.text(amount), 11) / 2 < self.right + _PADDING - 4:
                self.pen.text(x, _TOP - 10, clock.text(amount), 11, "muted", text_anchor="middle")
        self.pen.line(_MARGIN, self.bottom, self.width - _MARGIN, self.bottom, stroke="rule")

    def _row(self, row: Row, top: float, is_shaded: bool) -> None:
        middle, label = top + _ROW / 2, self.layout.label(row)
        if is_shaded:
            self.pen.rect(_MARGIN, top, self.width - 2 * _MARGIN, _ROW, label, fill="shade", fill_opacity=BAND_OPACITY)
        self.pen.text(_MARGIN + 6, middle, shortened(label, _WIDEST_COLUMN, 12), 12, "ink")
        if row.objective is None or row.gain is None:
            reason = shortened(printable(row.reason or ""), _LONGEST_BAR - 6, 12)
            self.pen.text(self.left + 6, middle, reason, 12, "alarm")
            return
        colour = _COLOURS.get(row.gain.verdict, NEUTRAL)
        end, bound = self._x(row.objective.value), self._x(row.objective.bound or 0)
        y = middle - _BAR / 2
        self.pen.rect(self.left, y, bound - self.left, _BAR, label, fill=colour)
        self.pen.rect(bound, y, end - bound, _BAR, label, fill=colour, fill_opacity=_GAP_OPACITY)

    def _columns(self) -> None:
        x = self.right + _PADDING
        for heading, cells in self.columns:
            self.pen.text(x, _TOP - 10, heading, 11, "muted")
            for place, cell in enumerate(cells):
                self.pen.text(x, _TOP + _ROW * (place + 0.5), shortened(cell, _WIDEST_COLUMN, 12), 12, "ink")
            x += _room([heading, *cells])

    def _legend(self, y: float) -> None:
        x = float(_MARGIN)
        for name, colour, opacity in _LEGEND:
            self.pen.rect(x, y - 5.5, 22, 11, fill=colour, fill_opacity=opacity)
            self.pen.text(x + 28, y, name, 11, "muted")
            x += 28 + width(name, 11) + _PADDING


def _room(texts: Sequence[str]) -> float:
    return min(_WIDEST_COLUMN, max((width(text, 12) for text in texts), default=0)) + _PADDING
