"""A row for each gap, with a bar between the stated edges of each pair of steps, and a row for each spread."""

from __future__ import annotations

from ofplang.schedule.documents import NodePath
from ofplang.schedule.views.chart.bars import Bar, Bars
from ofplang.schedule.views.chart.captions import describe_gap, describe_spread
from ofplang.schedule.views.chart.rows import Band, Row, Section
from ofplang.schedule.views.gaps import GapSpan, JobSpread, MeasuredGap, margin_text
from ofplang.schedule.views.words import path_text


def gap_section(bars: Bars) -> Section:
    clock = bars.timeline.clock
    bands = []
    for measured in bars.timeline.gaps:
        gap = measured.gap
        title = f"{_short(gap.before)} → {_short(gap.after)}" if gap.before else _short(gap.after)
        title = f"{gap.job}: {title}" if gap.job else title
        if measured.limits_length and measured.spans:
            row = Row("gap", [[_span_bar(span, measured, bars)] for span in measured.spans])
            bands.append(Band(title, [row], margin_text(measured.margin, clock)))
        if measured.spreads:
            row = Row("spread", [[bar] for spread in measured.spreads for bar in _spread_bars(spread, measured, bars)])
            bands.append(Band(title, [row], margin_text(measured.spread_margin, clock)))
    return Section("Gaps and spreads", bands, "margin")


def _short(pattern: NodePath) -> str:
    """What follows its last star."""
    return path_text(pattern).rpartition("*/")[2]


def _span_bar(span: GapSpan, measured: MeasuredGap, bars: Bars) -> Bar:
    clock = bars.timeline.clock
    tip = "\n".join(describe_gap(span, measured, clock))
    is_missed = (measured.margin_of(span) or 0) < 0
    if measured.gap.before is None:
        # From time 0, the bars would all overlap and tell no more than their ends do.
        return _bar(span._replace(start=span.end), is_missed, tip, (), bars)
    return _bar(span, is_missed, tip, (clock.text(span.length),), bars)


def _spread_bars(spread: JobSpread, measured: MeasuredGap, bars: Bars) -> list[Bar]:
    """The shortest and the longest gap or, from time 0, the time from the first step to the last."""
    clock, gap = bars.timeline.clock, measured.gap
    tip = "\n".join(describe_spread(spread, gap, clock))
    is_missed = spread.width > (gap.spread or 0)
    if gap.before is None:
        between = spread.longest._replace(start=spread.shortest.end, plate=None)
        return [_bar(between, is_missed, tip, (clock.text(spread.width),), bars)]
    extremes = {spread.shortest: "shortest", spread.longest: "longest"}
    return [
        _bar(span, is_missed, tip, (f"{name} {clock.text(span.length)}", name), bars) for span, name in extremes.items()
    ]


def _bar(span: GapSpan, is_missed: bool, tip: str, labels: tuple[str, ...], bars: Bars) -> Bar:
    start, end = sorted((span.start, span.end))
    plates = [span.plate] if span.plate else []
    return Bar(start, end, "missed_gap" if is_missed else "gap", tip, labels, bars.colour(span.job, plates), plates)
