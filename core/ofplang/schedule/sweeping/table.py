"""A sweep in words: the table for a terminal, and the phrases that the plot shares with it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Environment
from ofplang.schedule.phrases import counted, printable
from ofplang.schedule.sweeping.parameters import Combination
from ofplang.schedule.sweeping.rows import Row, Verdict, is_time
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.tables import aligned
from ofplang.schedule.views.words import percent


class Layout(NamedTuple):
    """What the rows of a sweep have in common."""

    unit: str
    names: tuple[str, ...]
    """What is varied."""
    durations: tuple[str, ...]
    plate_counts: tuple[str, ...]
    """Those of the names that are durations, and those that are numbers of plates."""
    combinations: int
    has_overruns: bool = False

    @classmethod
    def of(cls, combinations: Sequence[Combination], environment: Environment) -> Layout:
        changes = combinations[0]
        return cls(
            unit=environment.unit,
            names=tuple(change.name for change in changes),
            durations=tuple(change.name for change in changes if change.is_duration),
            plate_counts=tuple(change.name for change in changes if change.is_plate_count),
            combinations=len(combinations),
            has_overruns=environment.states_overruns,
        )

    @property
    def clock(self) -> Clock:
        return Clock.of(printable(self.unit))

    def value_text(self, row: Row, name: str) -> str:
        value = row.values[name]
        return self.clock.text(value) if name in self.durations and isinstance(value, int) else str(value)

    def label(self, row: Row) -> str:
        return printable(", ".join(f"{name}={self.value_text(row, name)}" for name in self.names))

    def amount_text(self, amount: int | None, stage: str | None) -> str:
        if amount is None:
            return ""
        return self.clock.text(amount) if is_time(stage) else str(amount)


class Column(NamedTuple):
    heading: str
    cells: list[str]


def write_table(rows: Sequence[Row], layout: Layout) -> str:
    values = [Column(printable(name), [layout.value_text(row, name) for row in rows]) for name in layout.names]
    columns = [[heading, *cells] for heading, cells in [*values, *result_columns(rows, layout)]]
    lines = aligned(list(zip(*columns, strict=True)), indent="") if rows else []
    paragraphs = lines, list(notes(rows, layout)), list(remarks(rows, layout))
    return "\n\n".join("\n".join(paragraph) for paragraph in paragraphs if paragraph) + "\n"


def result_columns(rows: Sequence[Row], layout: Layout) -> list[Column]:
    """Those that have something to say."""
    kind = objective_name(rows)
    objectives = [row.objective for row in rows]
    columns = {
        kind: [layout.amount_text(one.value, kind) if one else "no plan" for one in objectives],
        "bound": [layout.amount_text(one.bound, kind) or "-" if one else "" for one in objectives],
    }
    if kind != "makespan":
        columns["makespan"] = [layout.amount_text(row.makespan, "makespan") for row in rows]
    if layout.plate_counts:
        columns["per plate"] = [layout.amount_text(row.time_per_plate, "makespan") for row in rows]
    if layout.names != layout.plate_counts:
        columns["gain"] = [gain_text(row, layout) for row in rows]
    columns["bottleneck"] = [_bottleneck_text(row) for row in rows]
    return [Column(heading, cells) for heading, cells in columns.items() if any(cells)]


def objective_name(rows: Sequence[Row]) -> str:
    return next((row.objective.name for row in rows if row.objective), "objective")


def gain_text(row: Row, layout: Layout) -> str:
    if row.gain is None or row.objective is None:
        return ""
    verdict, stage, least, most = row.gain
    if least is None or most is None:
        return "makes a plan possible" if verdict is Verdict.MAKES_POSSIBLE else str(verdict)
    if verdict is Verdict.NO_GAIN:
        return "none"
    ends = sorted({-most, -least} if verdict is Verdict.LOSS else {least, most})
    text = " to ".join(layout.amount_text(end, stage) for end in ends)
    if stage != row.objective.name:
        text += f" in {stage}"
    return {Verdict.GAIN: text, Verdict.LOSS: f"loses {text}"}.get(verdict, f"undecided ({text})")


def _bottleneck_text(row: Row) -> str:
    return f"{row.bottleneck.machine} {percent(row.bottleneck.use)}" if row.bottleneck else ""


def notes(rows: Sequence[Row], layout: Layout) -> Iterator[str]:
    """Why a row has no plan, or else its warnings."""
    for row in rows:
        for note in [f"{row.outcome}: {row.reason}"] if row.reason else row.warnings:
            yield f"{layout.label(row)}: {printable(note)}"


def remarks(rows: Sequence[Row], layout: Layout) -> Iterator[str]:
    """What a reader must know to read the rows rightly."""
    if len(rows) < layout.combinations:
        total = counted(layout.combinations, "combination")
        yield f"This table is partial: the sweep was stopped after {len(rows):,} of {total}."
    if layout.clock.caption:
        yield f"Times are in the unit {layout.clock.caption}."
    if any(row.is_assumed for row in rows):
        yield "The times rest on assumed outcomes. To plan on others, state them in x-assume."
    if any(row.objective and row.objective.bound is None for row in rows):
        yield "A plan has no bound until it is proved best for what counts first: limits, due times and urgent jobs."
    gains = [row.gain for row in rows if row.gain and row.gain.verdict is not Verdict.BASELINE]
    if gains and layout.plate_counts:
        yield "Each row is compared with the first that has the same number of plates."
    if any(gain.least != gain.most for gain in gains):
        yield "A range allows for each plan's gap to its bound. A longer search may narrow it."
        if layout.has_overruns:
            yield "Bounds have no reserve for x-overrun, so the reserve's cost stays in the range."
    if any(gain.verdict is Verdict.UNDECIDED and gain.stage is None for gain in gains):
        yield "A gain is undecided, with no range, where the baseline has no plan for the same work."
