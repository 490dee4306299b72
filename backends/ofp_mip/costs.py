"""Lags, spreads, and the stages of the objective."""

from __future__ import annotations

from typing import NamedTuple

from ofp_mip.columns import Columns
from ofp_mip.matrix import ONE, Linear, Matrix, total
from ofplang.schedule.model import FOREVER


class Goal(NamedTuple):
    """A stage's value is `offset`, and `unit` for each one that the column counts."""

    column: Linear
    offset: int
    unit: int

    def value(self, count: float) -> float:
        return self.offset + count * self.unit

    def count_within(self, value: int) -> int:
        return (value - self.offset) // self.unit


class Excesses(NamedTuple):
    """By how much each soft lag and each spread is exceeded, by their places."""

    lags: dict[int, Linear]
    spreads: list[Linear]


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


def add_spread(columns: Columns, place: int) -> Linear:
    """Every value lies in one range. Returns by how much that is wider than allowed.

    Its ends are whole numbers. Each row then bounds a difference of two times by one, and so survives their rounding.
    """
    matrix, scale, spread = columns.matrix, columns.scale, columns.network.spreads[place]
    values = [(ONE * scale.ticks(value), ONE) for value in spread.settled]
    for lag in spread.lags:
        values.append((columns.time(lag.until) - columns.after(lag.since, lag.length), columns.holds(lag.when)))
    hints = [matrix.hint(value) for value, applies in values if matrix.hint(applies)] or [0]
    least = min((matrix.least(value) for value, _ in values), default=0)
    most = max((matrix.most(value) for value, _ in values), default=0)
    allowed = scale.ticks(spread.most)
    lowest = matrix.column(f"lowest_{place}", least, most, min(hints), integral=True)
    most_excess = max(0, most - least - allowed) if spread.soft else 0
    hint = max(0, max(hints) - min(hints) - allowed)
    excess = matrix.column(f"spread_missed_{place}", 0, most_excess, hint, integral=True)
    for value, applies in values:
        matrix.at_most(lowest, value, when=applies)
        matrix.at_most(value, lowest + allowed + excess, when=applies)
    return excess


def add_cost(columns: Columns, place: int, excesses: Excesses) -> Goal:
    """A whole number within its cap, which counts ticks unless it must count single events too."""
    matrix, (origin, tick) = columns.matrix, columns.scale
    cost = columns.network.objective[place]
    earlier = sum(other.stage is cost.stage for other in columns.network.objective[:place])
    name = f"{cost.stage}_{earlier + 1}" if earlier else str(cost.stage)
    own = [excesses.lags[lag] for lag in cost.lags] + [excesses.spreads[spread] for spread in cost.spreads]
    ticks = total(columns.time(point) * weight for point, weight in cost.times) + total(own) * cost.per_excess
    events = total(map(columns.happens, cost.events))
    if cost.per_worst:
        ticks += _at_least(matrix, f"{name}_excess", own) * cost.per_worst
    if cost.per_miss:
        missed = (_unless_zero(matrix, f"is_missed_{index}", excess) for index, excess in enumerate(own))
        events += total(missed) * cost.per_miss
    unit = tick if events.is_always(0) else 1
    goal = Goal(ticks * (tick // unit) + events, origin * sum(weight for _, weight in cost.times), unit)
    most = min(matrix.most(goal.column), goal.count_within(FOREVER if cost.cap is None else cost.cap))
    count = matrix.column(name, matrix.least(goal.column), most, matrix.hint(goal.column), integral=True)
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
