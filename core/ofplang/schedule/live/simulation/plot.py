"""A simulation as a still picture: histograms of the finish, the chance of each miss, and where plates queue."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from ofplang.schedule.live.simulation import words
from ofplang.schedule.live.simulation.summary import CONFIDENCE, Finishes, LimitFigures, QueueFigures, Summary
from ofplang.schedule.phrases import counted
from ofplang.schedule.views.chart.axis import Axis
from ofplang.schedule.views.chart.pen import Pen
from ofplang.schedule.views.chart.style import BAND_OPACITY, PALETTE
from ofplang.schedule.views.chart.text import shortened, width
from ofplang.schedule.views.gaps import margin_text
from ofplang.schedule.views.words import in_ascii

_WIDTH = 1280
_MARGIN = 20
_LEFT, _RIGHT = 470, 720
"""The ends of a row's bar, between its name and its figures."""
_HISTOGRAM_LEFT, _HISTOGRAM_RIGHT = 200, _WIDTH - 3 * _MARGIN
_HISTOGRAM_HEIGHT = 64
_BINS = 50
_ROW = 24
_MOST_HISTOGRAMS = 7
_MOST_ROWS = 16


def draw_plot(summary: Summary, theme: str) -> str:
    return in_ascii(_Plot(summary, Pen(theme)).finish())


class _Plot:
    """It is drawn from the top down, and `y` is how far that has come."""

    def __init__(self, summary: Summary, pen: Pen) -> None:
        self.summary, self.clock, self.pen = summary, summary.clock, pen
        self.y = 60.0

    def finish(self) -> str:
        summary, pen = self.summary, self.pen
        title = f"Simulated runs: {words.runs_text(summary)}"
        pen.text(_MARGIN, 24, title, 18, "alarm" if summary.stalled else "ink", font_weight="bold")
        pen.text(_MARGIN, 46, "; ".join(words.conditions(summary)), 12.5, "muted")
        finishes = list(words.named_finishes(summary).items())
        self._heading("Finish", "the number of runs that end at each time", finishes, _MOST_HISTOGRAMS)
        for name, times in finishes[:_MOST_HISTOGRAMS]:
            self._histogram(name, times)
        about_limits = (
            f"the share of runs that miss each; the line is where its chance lies, at {CONFIDENCE:.0%} confidence"
        )
        self._heading("Limits", about_limits, summary.limits, _MOST_ROWS)
        for limit in summary.limits[:_MOST_ROWS]:
            self._limit(limit)
        self._heading("Where plates queue", "all waits of a run, on average", summary.queues, _MOST_ROWS)
        for queue in summary.queues[:_MOST_ROWS]:
            self._queue(queue)
        return pen.document(_WIDTH, self.y + _MARGIN, title)

    def _heading(self, title: str, meaning: str, items: Sequence[object], most: int) -> None:
        if not items:
            return
        meaning += f" (the first {most} of {len(items):,})" if len(items) > most else ""
        self.pen.line(_MARGIN, self.y + 8, _WIDTH - _MARGIN, self.y + 8, stroke="rule")
        self.pen.text(_MARGIN, self.y + 28, title, 14, "ink", font_weight="bold")
        self.pen.text(_MARGIN + width(title, 14, bold=True) + 8, self.y + 29, meaning, 11, "muted")
        self.y += 44

    def _histogram(self, name: str, finishes: Finishes) -> None:
        pen, clock = self.pen, self.clock
        start, last = min(finishes.planned, finishes.times[0]), max(finishes.planned, finishes.times[-1])
        bin_width = math.ceil((last + 1 - start) / _BINS)
        axis = Axis.of(clock, start, start + bin_width * _BINS)
        scale = (_HISTOGRAM_RIGHT - _HISTOGRAM_LEFT) / (axis.end - start)
        top = self.y + 20
        bottom = top + _HISTOGRAM_HEIGHT

        def x(time: float) -> float:
            return _HISTOGRAM_LEFT + (time - start) * scale

        pen.text(
            _MARGIN, top + 12, shortened(name, _HISTOGRAM_LEFT - 3 * _MARGIN, 12, True), 12, "ink", font_weight="bold"
        )
        pen.text(_MARGIN, top + 30, shortened(axis.caption, _HISTOGRAM_LEFT - 3 * _MARGIN, 11), 11, "muted")
        room = max(90, width(clock.text(axis.end), 11) + 40)
        for mark in axis.marks(next(step for step in clock.round_steps() if step * scale >= room)):
            pen.line(x(mark.time), top, x(mark.time), bottom + 4, stroke="rule")
            pen.text(x(mark.time), bottom + 13, mark.label, 11, "muted", text_anchor="middle")
        counts = Counter(time - (time - start) % bin_width for time in finishes.times)
        most = max(counts.values())
        for time, count in counts.items():
            height = max(1, _HISTOGRAM_HEIGHT * count / most)
            tip = f"{counted(count, 'run')} from {clock.at(time)}"
            pen.rect(x(time), bottom - height, bin_width * scale - 1, height, tip, fill=PALETTE[0])
        pen.text(_HISTOGRAM_LEFT - 6, top + 4, f"{most:,}", 11, "muted", text_anchor="end")
        pen.line(_HISTOGRAM_LEFT, bottom, _HISTOGRAM_RIGHT, bottom, stroke="muted")
        self._planned(x(finishes.planned), top, bottom, f"planned {clock.at(finishes.planned)}")
        self.y = bottom + 24

    def _planned(self, x: float, top: float, bottom: float, label: str) -> None:
        self.pen.line(x, top - 16, x, bottom, stroke="accent", stroke_width=1.5)
        offset, anchor = (5, "start") if x < _WIDTH / 2 else (-5, "end")
        self.pen.text(x + offset, top - 10, label, 11, "accent", font_weight="bold", text_anchor=anchor)

    def _limit(self, figures: LimitFigures) -> None:
        missed = figures.missed
        facts = (
            f"{missed.times:,} of {missed.runs:,}",
            f"at worst {margin_text(figures.least_spare, self.clock)}",
            words.warning_text(figures),
        )
        middle = self._row(words.limit_text(figures.limit, self.summary), "; ".join(filter(None, facts)))
        self._bar(middle, missed.share, "alarm", words.chance_text(missed))
        low, high = (_LEFT + share * (_RIGHT - _LEFT) for share in missed.interval)
        self.pen.line(low, middle, high, middle, stroke="ink", stroke_width=1.5)

    def _queue(self, figures: QueueFigures) -> None:
        mean, planned, longest = map(self.clock.text, (figures.mean, figures.planned, figures.longest))
        middle = self._row(words.queue_text(figures.queue), f"{mean}; planned {planned}; longest wait {longest}")
        self._bar(middle, figures.mean / max(1, self.summary.queues[0].mean), PALETTE[1], mean)

    def _row(self, name: str, figures: str) -> float:
        """Gives the middle of the row."""
        middle = self.y + _ROW / 2
        self.pen.text(_MARGIN, middle, shortened(name, _LEFT - _MARGIN - 10, 11), 11, "ink")
        self.pen.rect(_LEFT, middle - 8, _RIGHT - _LEFT, 16, name, fill="shade", fill_opacity=2 * BAND_OPACITY)
        self.pen.text(_RIGHT + 10, middle, shortened(figures, _WIDTH - _RIGHT - 10, 11), 11, "muted")
        self.y += _ROW
        return middle

    def _bar(self, middle: float, share: float, colour: str, tip: str) -> None:
        if share:
            self.pen.rect(_LEFT, middle - 8, max(1.5, share * (_RIGHT - _LEFT)), 16, tip, fill=colour)
