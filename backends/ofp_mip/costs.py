"""Lags, and the stages of the objective."""

from __future__ import annotations

from typing import NamedTuple

from ofp_mip.columns import Columns
from ofp_mip.matrix import ONE, Linear, Matrix, total
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import Cost


class Goal(NamedTuple):
    """A stage's value is `offset`, and `unit` for each one that the column counts."""

    column: Linear
    offset: int
    unit: int

    def value(self, count: float) -> float:
        return self.offset + count * self.unit

    def count_within(self, value: int) -> int:
        return (value - self.offset) // self.unit


def add_min_lags(columns: Columns) -> None:
    for lag in columns.network.min_lags:
        columns.matrix.at_most(columns.after(lag.since, lag.length), columns.time(lag.until), columns.holds(lag.when))


def add_max_lags(columns: Columns) -> dict[int, Linear]:
    """A hard one is kept. Returns the excess of each soft one, by its place."""
    matrix, excesses = columns.matrix, {}
    for index, lag in enumerate(columns.network.max_lags):
        over, applies = columns.time(lag.until) - columns.after(lag.since, lag.length), columns.holds(lag.when)
        if not lag.soft:
            matrix.at_most(over, 0, when=applies)
            continue
        least = max(0, matrix.least(over)) if applies.is_always(1) else 0
        hint = max(0, matrix.hint(over)) * matrix.hint(applies)
        excesses[index] = matrix.column(f"missed_{index}", least, max(0, matrix.most(over)), hint)
        matrix.at_most(over, excesses[index], when=applies)
    return excesses


def add_cost(columns: Columns, cost: Cost, excesses: dict[int, Linear]) -> Goal:
    """A whole number within its cap, which counts ticks unless it must count single events too."""
    matrix, (origin, tick) = columns.matrix, columns.scale
    own = [excesses[lag] for lag in cost.lags]
    ticks = total(columns.time(point) * weight for point, weight in cost.times) + total(own) * cost.per_excess
    events = total(map(columns.happens, cost.events))
    if cost.per_worst:
        ticks += _at_least(matrix, f"{cost.stage}_excess", own) * cost.per_worst
    if cost.per_miss:
        events += total(_unless_zero(matrix, f"is_missed_{lag}", excesses[lag]) for lag in cost.lags) * cost.per_miss
    unit = tick if events.is_always(0) else 1
    goal = Goal(ticks * (tick // unit) + events, origin * sum(weight for _, weight in cost.times), unit)
    most = min(matrix.most(goal.column), goal.count_within(FOREVER if cost.cap is None else cost.cap))
    count = matrix.column(str(cost.stage), matrix.least(goal.column), most, matrix.hint(goal.column), integral=True)
    matrix.at_most(goal.column, count)
    return goal._replace(column=count)


def _at_least(matrix: Matrix, name: str, excesses: list[Linear]) -> Linear:
    most, hint = max(map(matrix.most, excesses), default=0), max(map(matrix.hint, excesses), default=0)
    largest = matrix.column(name, 0, most, hint)
    for excess in excesses:
        matrix.at_most(excess, largest)
    return largest


def _unless_zero(matrix: Matrix, name: str, excess: Linear) -> Linear:
    is_missed = matrix.binary(name, matrix.hint(excess) > 0)
    matrix.at_most(excess, 0, when=ONE - is_missed)
    return is_missed
