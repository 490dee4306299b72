"""CP-SAT variables that know their range, and their value in the starting schedule, so that the hint is complete."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import CpModel, IntervalVar


class Number(NamedTuple):
    expression: Any
    """A constant, or one variable with a factor and an offset."""
    least: int
    most: int
    hint: int

    def plus(self, offset: int, scale: int = 1) -> Number:
        """`scale` times this, plus `offset`."""
        if scale == 1 and not offset:
            return self
        return Number(*(part * scale + offset for part in self))

    def minus(self, other: Number) -> Number:
        """It may have two variables, and so cannot be part of an interval."""
        least, most = self.least - other.most, self.most - other.least
        return Number(self.expression - other.expression, least, most, self.hint - other.hint)


class Boolean(NamedTuple):
    literal: Any
    hint: bool

    def negated(self) -> Boolean:
        return Boolean(~self.literal, not self.hint)


ALWAYS = Boolean(True, True)
NEVER = Boolean(False, False)


def constant(value: int) -> Number:
    return Number(value, value, value, value)


class Terms:
    def __init__(self, *, hinted: bool) -> None:
        self.model, self.hinted = CpModel(), hinted

    def number(self, least: int, most: int, hint: int) -> Number:
        """A range that would be empty is one value: whatever emptied it must also be stated as a constraint."""
        if most <= least:
            return constant(least)
        variable = self.model.new_int_var(least, most, "")
        hint = min(max(hint, least), most)
        if self.hinted:
            self.model.add_hint(variable, hint)
        return Number(variable, least, most, hint)

    def boolean(self, hint: bool) -> Boolean:
        literal = self.model.new_bool_var("")
        if self.hinted:
            self.model.add_hint(literal, hint)
        return Boolean(literal, hint)

    def one_of(self, count: int, hinted: int | None) -> list[Boolean]:
        if count == 1:
            return [ALWAYS]
        options = [self.boolean(option == hinted) for option in range(count)]
        self.model.add_exactly_one(option.literal for option in options)
        return options

    def any_of(self, options: list[Boolean]) -> Boolean:
        """For options of which at most one is taken."""
        if len(options) == 1:
            return options[0]
        either = self.boolean(any(option.hint for option in options))
        self.model.add_exactly_one([~either.literal, *(option.literal for option in options)])
        return either

    def both(self, one: Boolean, other: Boolean) -> Boolean:
        if one is ALWAYS:
            return other
        both = self.boolean(one.hint and other.hint)
        self.model.add_min_equality(both.literal, [one.literal, other.literal])
        return both

    def unless_zero(self, number: Number) -> Boolean:
        """It may be false only if the number, which is never negative, is zero."""
        if number.least:
            return ALWAYS
        is_positive = self.boolean(number.hint > 0)
        self.require(number.expression == 0, is_positive.negated())
        return is_positive

    def at_least(self, numbers: Sequence[Number]) -> Number:
        """A number that is no less than any of these, nor than zero."""
        most, hint = max([0, *(one.most for one in numbers)]), max([0, *(one.hint for one in numbers)])
        largest = self.number(0, most, hint)
        for number in numbers:
            self.after(largest, number)
        return largest

    def require(self, relation: Any, *when: Boolean) -> None:
        constraint = self.model.add(relation)
        if literals := [choice.literal for choice in when if choice is not ALWAYS]:
            constraint.only_enforce_if(literals)

    def after(self, later: Number, earlier: Number, *when: Boolean) -> None:
        if later is not earlier and later.least < earlier.most:
            self.require(later.expression >= earlier.expression, *when)

    def end_of(self, start: Number, durations: Iterable[tuple[int, Boolean]]) -> Number:
        options = list(durations)
        shortest, longest = min(duration for duration, _ in options), max(duration for duration, _ in options)
        if shortest == longest:
            return start.plus(shortest)
        hint = start.hint + sum(duration for duration, choice in options if choice.hint)
        end = self.number(start.least + shortest, start.most + longest, hint)
        self.require(end.expression == start.expression + sum(duration * c.literal for duration, c in options))
        return end

    def length(self, start: Number, end: Number, least: int) -> Number:
        """Its equation always holds: CP-SAT 9.15 can prove false optima if it depends on an interval's presence."""
        length = self.number(max(least, end.least - start.most), end.most - start.least, end.hint - start.hint)
        self.require(start.expression + length.expression == end.expression)
        return length

    def fixed_interval(self, start: Number, duration: int, present: Boolean) -> IntervalVar:
        if present is ALWAYS:
            return self.model.new_fixed_size_interval_var(start.expression, duration, "")
        return self.model.new_optional_fixed_size_interval_var(start.expression, duration, present.literal, "")

    def interval(self, start: Number, length: Number, end: Number, present: Boolean) -> IntervalVar:
        if present is ALWAYS:
            return self.model.new_interval_var(start.expression, length.expression, end.expression, "")
        return self.model.new_optional_interval_var(
            start.expression, length.expression, end.expression, present.literal, ""
        )

    def share(self, intervals: Sequence[IntervalVar], capacity: int) -> None:
        if capacity == 1 < len(intervals):
            self.model.add_no_overlap(intervals)
        elif capacity < len(intervals):
            self.model.add_cumulative(intervals, [1] * len(intervals), capacity)
