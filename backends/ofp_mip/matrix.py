"""Columns and rows of whole numbers, for any solver."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Impossible(Exception):
    """The model has no solution, as its bounds alone show."""


class Linear:
    """A constant, and a coefficient for each of some columns. It is never changed."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: dict[int, int], constant: int = 0) -> None:
        self.terms, self.constant = terms, constant

    def __add__(self, other: Linear | int) -> Linear:
        return self.plus(other, 1)

    def __sub__(self, other: Linear | int) -> Linear:
        return self.plus(other, -1)

    def __mul__(self, factor: int) -> Linear:
        return ZERO.plus(self, factor)

    def plus(self, other: Linear | int, factor: int) -> Linear:
        if isinstance(other, int):
            return Linear(self.terms, self.constant + factor * other)
        terms = self.terms.copy()
        _accumulate(terms, other, factor)
        return Linear(terms, self.constant + factor * other.constant)

    def is_always(self, value: int) -> bool:
        return not self.terms and self.constant == value

    def at(self, values: Sequence[float]) -> float:
        return self.constant + sum([factor * values[column] for column, factor in self.terms.items()])


ZERO, ONE = Linear({}, 0), Linear({}, 1)


def total(parts: Iterable[Linear]) -> Linear:
    terms: dict[int, int] = {}
    constant = 0
    for part in parts:
        _accumulate(terms, part, 1)
        constant += part.constant
    return Linear(terms, constant)


def _accumulate(terms: dict[int, int], part: Linear, factor: int) -> None:
    for column, coefficient in part.terms.items():
        if summed := terms.get(column, 0) + factor * coefficient:
            terms[column] = summed
        else:
            terms.pop(column, None)


class Row(NamedTuple):
    terms: dict[int, int]
    most: int
    is_equation: bool


class Matrix:
    """A model being written. Each column is given a hint: its value in the schedule that the search starts from."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.lower: list[int] = []
        self.upper: list[int] = []
        self.integral: list[bool] = []
        self.hints: list[int] = []
        self.rows: list[Row] = []
        self.objective = ZERO
        """To be minimised."""

    def column(self, name: str, least: int, most: int, hint: float, *, integral: bool = False) -> Linear:
        if least > most:
            raise Impossible
        self.names.append(name)
        self.lower.append(least)
        self.upper.append(most)
        self.integral.append(integral)
        self.hints.append(round(hint))
        return Linear({len(self.names) - 1: 1})

    def binary(self, name: str, hint: bool) -> Linear:
        return self.column(name, 0, 1, hint, integral=True)

    def largest_factor(self) -> int:
        return max((abs(factor) for row in self.rows for factor in row.terms.values()), default=1)

    def hint(self, expression: Linear) -> float:
        return expression.at(self.hints)

    def least(self, expression: Linear) -> int:
        lower, upper = self.lower, self.upper
        return expression.constant + sum([k * (lower if k > 0 else upper)[c] for c, k in expression.terms.items()])

    def most(self, expression: Linear) -> int:
        lower, upper = self.lower, self.upper
        return expression.constant + sum([k * (upper if k > 0 else lower)[c] for c, k in expression.terms.items()])

    def at_most(self, left: Linear, right: Linear | int, when: Linear = ONE) -> None:
        """`left` is at most `right` if `when`, a whole number that is never above 1, is 1."""
        excess = left - right
        if when.is_always(0) or (big_m := self.most(excess)) <= 0:
            return
        if not when.is_always(1):
            excess = excess.plus(when - 1, big_m)
        self._add(excess, is_equation=False)

    def equal(self, left: Linear, right: Linear | int) -> None:
        self._add(left - right, is_equation=True)

    def _add(self, excess: Linear, *, is_equation: bool) -> None:
        if excess.terms:
            self.rows.append(Row(excess.terms, -excess.constant, is_equation))
        elif excess.constant:
            raise Impossible
