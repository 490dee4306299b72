"""A simulation as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import fmean

from ofplang.schedule.live.simulation import words
from ofplang.schedule.live.simulation.measuring import RunResult
from ofplang.schedule.live.simulation.summary import LimitFigures, Summary
from ofplang.schedule.phrases import counted, printable
from ofplang.schedule.views.gaps import margin_text
from ofplang.schedule.views.tables import aligned

_MOST_ROWS = 12
_MOST_OUTCOMES = 24
_MOST_QUEUES = 5
_MOST_REASONS = 3


def write_screen(summary: Summary) -> str:
    missed = [one for one in summary.limits if one.missed.times]
    kept = [one for one in summary.limits if not one.missed.times]
    lines = [
        *aligned(list(_headline(summary)), indent=""),
        *_section("Stalled, and left out of every figure", [_stall(*one, summary) for one in summary.stalled.items()]),
        *_section("Limits missed", [_missed_limit(one, summary) for one in missed]),
        *_table("Limits never missed", ["", "at worst", ""], [_kept_limit(one, summary) for one in kept]),
        *_table("Finish", ["", "planned", "earliest", "median", "90% by", "latest"], list(_finishes(summary))),
        *_table(
            "Outcomes",
            ["", "", "how often", "in runs", "their median finish"],
            list(_outcomes(summary)),
            _MOST_OUTCOMES,
        ),
        *_table("Due times", [], list(_due_times(summary))),
        *_table("Where plates queue", ["", "all waits of a run", "planned", "longest"], _queues(summary), _MOST_QUEUES),
    ]
    return "\n".join(lines) + "\n"


def _section(title: str, items: list[list[str]], most: int = _MOST_ROWS, heading: Sequence[str] = ()) -> Iterator[str]:
    """Each item is a few lines."""
    if items:
        yield from ("", title, *heading)
        yield from (line for item in items[:most] for line in item)
    if len(items) > most:
        yield f"  and {len(items) - most:,} more (--format json lists all)"


def _table(title: str, heading: list[str], rows: list[list[str]], most: int = _MOST_ROWS) -> Iterator[str]:
    lines = aligned([heading, *rows] if heading else rows)
    top = 1 if heading else 0
    return _section(title, [[line] for line in lines[top:]], most, lines[:top])


def _headline(summary: Summary) -> Iterator[list[str]]:
    yield ["Runs", words.runs_text(summary)]
    for place, condition in enumerate(words.conditions(summary)):
        yield ["" if place else "Conditions", condition]
    if summary.any_missed:
        missed = f"missed in {words.chance_text(summary.any_missed)}"
        yield ["Limits", missed if summary.limits else "none are stated"]
    if runs := summary.finished:
        failures = f" and {fmean(run.failures for run in runs):.1f} failures" if summary.conditions.failure else ""
        yield ["Each run", f"{fmean(run.replans for run in runs):.1f} replans{failures} on average"]
    if summary.clock.caption:
        yield ["Time unit", summary.clock.caption]


def _stall(number: int, run: RunResult, summary: Summary) -> list[str]:
    missed = len({miss.limit for miss in run.measures.misses})
    last_work = summary.clock.at(round(run.measures.finish))
    reasons = [f"    {printable(reason)}" for reason in run.stall or ()]
    return [f"  run {number}, after {last_work}, with {counted(missed, 'limit')} missed", *reasons[:_MOST_REASONS]]


def _missed_limit(figures: LimitFigures, summary: Summary) -> list[str]:
    worst = margin_text(figures.least_spare, summary.clock)
    return [
        f"  {words.limit_text(figures.limit, summary)}",
        f"    in {words.chance_text(figures.missed)}; at worst {worst}",
        f"    {words.warning_text(figures)}",
    ]


def _kept_limit(figures: LimitFigures, summary: Summary) -> list[str]:
    worst = margin_text(figures.least_spare, summary.clock)
    return [words.limit_text(figures.limit, summary), worst, words.warning_text(figures)]


def _finishes(summary: Summary) -> Iterator[list[str]]:
    clock = summary.clock
    for name, finishes in words.named_finishes(summary).items():
        times = (clock.at_near(time, finishes.planned) for time in finishes.percentiles.values())
        yield [name, clock.at(finishes.planned), *times]


def _outcomes(summary: Summary) -> Iterator[list[str]]:
    for region in summary.regions:
        for place, (outcome, times, finishes) in enumerate(region.outcomes):
            yield [
                "" if place else words.region_text(region, summary),
                words.outcome_text(region.kind, outcome),
                f"{times:,} ({times / region.times:.0%})",
                f"{len(finishes.times):,}",
                summary.clock.at_near(finishes.percentile(50), finishes.planned),
            ]


def _due_times(summary: Summary) -> Iterator[list[str]]:
    for job in summary.jobs:
        if job.due is not None and job.late:
            yield [f"job {job.id}", f"due {summary.clock.at(job.due)}", f"late in {words.chance_text(job.late)}"]


def _queues(summary: Summary) -> list[list[str]]:
    text = summary.clock.text
    return [[words.queue_text(one.queue), *map(text, (one.mean, one.planned, one.longest))] for one in summary.queues]
