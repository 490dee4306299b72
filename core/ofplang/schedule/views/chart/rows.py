"""Stacks a view's rows, and gives each bar its place down the page, in pixels."""

from __future__ import annotations

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from ofplang.schedule.views.activities import PlanSetup
from ofplang.schedule.views.chart.bars import Bar, Bars
from ofplang.schedule.views.chart.style import LOOKS

_HEADING = 24
_TALLEST_ROW = 120
_PAINT_ORDER = {look: index for index, look in enumerate(LOOKS)}


@dataclass
class Row:
    """The bars of one of the `groups` share a lane, and groups that overlap get lanes of their own.

    `marks` take no lane: they lie along the whole row.
    """

    label: str = ""
    groups: list[list[Bar]] = field(default_factory=list)
    marks: list[Bar] = field(default_factory=list)


class Band(NamedTuple):
    """The rows of one machine, plate or step. `note` is its figure in the right margin."""

    title: str
    rows: list[Row]
    note: str = ""
    colour: str | None = None


class Section(NamedTuple):
    title: str
    bands: list[Band]
    note: str = ""


class Placed(NamedTuple):
    """`y` is measured from the top of the bar's row."""

    bar: Bar
    y: float
    height: float
    free_until: int | None = None
    """For a look with labels beside it: when the next bar in its lane starts, if there is one."""


class Line(NamedTuple):
    """A row in its place, or a section's heading."""

    y: float
    height: float
    title: str
    label: str = ""
    note: str = ""
    colour: str | None = None
    is_heading: bool = False
    is_shaded: bool = False
    bars: tuple[Placed, ...] = ()


def downtime_section(bars: Bars) -> Section:
    """For the views that have no row for each machine."""
    downtime = bars.downtime_by_machine()
    return Section("Downtime", [Band(machine, [Row(marks=marks)]) for machine, marks in downtime.items()])


def setup_section(bars: Bars) -> Section:
    """For the views that have no row for each machine."""
    rows: dict[str, Row] = {}
    for setup in bars.timeline.activities:
        if isinstance(setup, PlanSetup):
            rows.setdefault(setup.machine, Row()).groups.append([bars.setup(setup)])
    bands = [Band(machine, [row], f"{len(row.groups):,}") for machine, row in rows.items()]
    return Section("Changeovers and empty travel", bands)


def decision_section(bars: Bars) -> Section:
    rows: dict[str, Row] = {}
    for decision in bars.timeline.decisions:
        rows.setdefault(decision.pattern, Row()).marks.append(bars.decision(decision))
    return Section("Decisions", [Band(pattern, [row], f"{len(row.marks):,}") for pattern, row in rows.items()])


def between(section: Section, start: int, end: int) -> Section:
    """With only the bars that reach into that time, and the rows that have any."""

    def kept(bars: list[Bar]) -> list[Bar]:
        return [bar for bar in bars if bar.start <= end and bar.end >= start]

    bands = []
    for band in section.bands:
        rows = [
            Row(row.label, [bars for group in row.groups if (bars := kept(group))], kept(row.marks))
            for row in band.rows
        ]
        bands.append(band._replace(rows=[row for row in rows if row.groups or row.marks]))
    return section._replace(bands=[band for band in bands if band.rows])


def stack(sections: list[Section]) -> list[Line]:
    count = sum(len(band.rows) for section in sections for band in section.bands)
    pitch = 26 if count <= 16 else 22 if count <= 36 else 17
    lines = []
    y = 0.0
    for section in (section for section in sections if section.bands):
        lines.append(Line(y, _HEADING, section.title, note=section.note, is_heading=True))
        y += _HEADING
        for index, band in enumerate(section.bands):
            title, note = band.title, band.note
            for row in band.rows:
                height, bars = _place(row, pitch)
                lines.append(Line(y, height, title, row.label, note, band.colour, False, index % 2 == 0, bars))
                y += height
                title = note = ""
    return lines


def _place(row: Row, pitch: int) -> tuple[float, tuple[Placed, ...]]:
    lanes = _lanes(row.groups)
    height = pitch if len(lanes) <= 1 else min(_TALLEST_ROW, max(pitch, 15 * len(lanes)))
    placed = [_centred(bar, 0, height) for bar in _unlabelled_if_covered(row)]
    for index, lane in enumerate(lanes):
        for bar, following in zip_longest(lane, lane[1:]):
            one = _centred(bar, index * height / len(lanes), height / len(lanes))
            placed.append(one._replace(free_until=following.start) if following and LOOKS[bar.look].beside else one)
    return height, tuple(sorted(placed, key=lambda p: (_PAINT_ORDER[p.bar.look], p.y, p.bar.start)))


def _unlabelled_if_covered(row: Row) -> Iterator[Bar]:
    """The row's marks. Having no lane, one may lie under another bar, where its label would overprint."""
    if not any(bar.labels for bar in row.marks):
        yield from row.marks
        return
    bars = [*row.marks, *(bar for group in row.groups for bar in group)]
    starts, ends = sorted(bar.start for bar in bars), sorted(bar.end for bar in bars)
    for mark in row.marks:
        overlapping = bisect_left(starts, mark.end) - bisect_right(ends, mark.start)
        yield mark if overlapping == 1 else mark._replace(labels=())


def _centred(bar: Bar, top: float, room: float) -> Placed:
    height = max(room * LOOKS[bar.look].thickness, min(room / 2, 1))
    return Placed(bar, round(top + (room - height) / 2, 2), round(height, 2))


def _lanes(groups: list[list[Bar]]) -> list[list[Bar]]:
    """Each group goes in the first lane that is free. One of no length overlaps nothing."""
    spans = sorted(((*_extent(group), group) for group in groups), key=lambda span: span[:2])
    lanes: list[list[Bar]] = [[]]
    free = [0]
    busy: list[tuple[int, int]] = []
    for start, end, group in spans:
        while busy and busy[0][0] <= start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if start == end:
            lanes[free[0] if free else 0] += group
            continue
        if not free:
            free.append(len(lanes))
            lanes.append([])
        lanes[free[0]] += group
        heapq.heappush(busy, (end, heapq.heappop(free)))
    return lanes


def _extent(group: list[Bar]) -> tuple[int, int]:
    solid = [bar for bar in group if bar.look != "limit"] or group
    return min(bar.start for bar in solid), max(bar.end for bar in solid)
