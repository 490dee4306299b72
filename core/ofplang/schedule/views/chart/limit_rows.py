"""A row for each gap, spread, deadline and due time, with how near the plan comes to it."""

from __future__ import annotations

from ofplang.schedule.documents import Gap, NodePath
from ofplang.schedule.views.chart.bars import Bar, Bars
from ofplang.schedule.views.chart.captions import describe_finish, describe_gap, describe_spread
from ofplang.schedule.views.chart.rows import Band, Row, Section
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.gaps import GapSpan, JobSpread, MeasuredGap, margin_text
from ofplang.schedule.views.jobs import JobSummary, job_margin_text
from ofplang.schedule.views.words import path_text

_NEAR = 0.1
"""The share of a limit that is left when a gap counts as near it."""


def deadline_section(bars: Bars) -> Section:
    bands = []
    for job in bars.timeline.jobs:
        if job.deadline is not None and job.deadline_margin is not None:
            bands.append(_job_band(job, "deadline", job.deadline, job.deadline_margin, bars))
        if job.due is not None and job.due_margin is not None:
            bands.append(_job_band(job, "due", job.due, job.due_margin, bars))
    return Section("Deadlines and due times", bands, "margin")


def _job_band(job: JobSummary, kind: str, time: int, margin: int, bars: Bars) -> Band:
    """Its bar lies between the job's finish and the limit."""
    clock, name = bars.timeline.clock, job.id or "the run"
    limit, words = f"{kind} {clock.at(time)}", job_margin_text(job, margin, clock, is_deadline=kind == "deadline")
    tip = "\n".join((limit, name, describe_finish(job, clock), words))
    start, end = sorted((time - margin, time))
    bar = Bar(start, end, "overrun" if margin < 0 else "spare", tip, (words,), bars.colour(job.id, ()))
    return Band(name, [Row(limit, [[bar]])], words)


def gap_section(bars: Bars) -> Section:
    clock = bars.timeline.clock
    bands = []
    for measured in bars.timeline.gaps:
        gap = measured.gap
        title = f"{_short(gap.before)} → {_short(gap.after)}" if gap.before else _short(gap.after)
        title = f"{gap.job}: {title}" if gap.job else title
        if measured.limits_length and measured.spans:
            row = Row(_bounds(gap, clock), [[_span_bar(span, measured, bars)] for span in measured.spans])
            bands.append(Band(title, [row], margin_text(measured.margin, clock)))
        if measured.spreads:
            groups = [[bar] for spread in measured.spreads for bar in _spread_bars(spread, measured, bars)]
            row = Row(f"spread {clock.text(gap.spread or 0)}", groups)
            bands.append(Band(title, [row], margin_text(measured.spread_margin, clock)))
    return Section("Gaps and spreads", bands, "least margin")


def _short(pattern: NodePath) -> str:
    """What follows its last star."""
    return path_text(pattern).rpartition("*/")[2]


def _bounds(gap: Gap, clock: Clock) -> str:
    text, (lower, upper) = (clock.text, ("at least", "at most")) if gap.before else (clock.at, ("from", "by"))
    if gap.most is None:
        return f"{lower} {text(gap.least)}" if gap.least else "in order"
    return f"{text(gap.least)} to {text(gap.most)}" if gap.least else f"{upper} {text(gap.most)}"


def _span_bar(span: GapSpan, measured: MeasuredGap, bars: Bars) -> Bar:
    clock, margin = bars.timeline.clock, measured.margin_of(span)
    tip, look = "\n".join(describe_gap(span, measured, clock)), _look(margin, measured.gap.most)
    if measured.gap.before is None:
        # From time 0, the bars would all overlap and tell no more than their ends do.
        return _bar(span._replace(start=span.end), _look(margin, None), tip, (margin_text(margin, clock),), bars)
    length = clock.text(span.length)
    return _bar(span, look, tip, (", ".join(filter(None, (length, margin_text(margin, clock)))), length), bars)


def _spread_bars(spread: JobSpread, measured: MeasuredGap, bars: Bars) -> list[Bar]:
    """The shortest and the longest gap or, from time 0, the time from the first step to the last."""
    clock, gap, margin = bars.timeline.clock, measured.gap, measured.margin_of_spread(spread)
    tip, look = "\n".join(describe_spread(spread, measured, clock)), _look(margin, gap.spread)
    if gap.before is None:
        between, width = spread.longest._replace(start=spread.shortest.end, plate=None), clock.text(spread.width)
        return [_bar(between, look, tip, (f"{width}, {margin_text(margin, clock)}", width), bars)]
    extremes = {spread.shortest: "shortest", spread.longest: "longest"}
    return [_bar(span, look, tip, (f"{name} {clock.text(span.length)}", name), bars) for span, name in extremes.items()]


def _look(margin: int | None, most: int | None) -> str:
    if margin is not None and margin < 0:
        return "missed_gap"
    return "near_gap" if margin is not None and most is not None and margin <= _NEAR * most else "gap"


def _bar(span: GapSpan, look: str, tip: str, labels: tuple[str, ...], bars: Bars) -> Bar:
    start, end = sorted((span.start, span.end))
    plates = [span.plate] if span.plate else []
    return Bar(start, end, look, tip, labels, bars.colour(span.job, plates), plates)
