"""A Network as a CP-SAT model: one function for each of its parts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ofp_cpsat.batches import add_batches
from ofp_cpsat.occupancies import add_occupancies
from ofp_cpsat.stocks import add_stocks
from ofp_cpsat.terms import ALWAYS, Number, constant
from ofp_cpsat.uses import add_uses
from ofp_cpsat.variables import Variables
from ofplang.schedule.network import Cost, LagSpread, Network, Solution, start_of


class Model:
    def __init__(self, network: Network, start: Solution | None, should_stop: Callable[[], bool]) -> None:
        """Every event must have an option. Raises `OutOfTime` if asked to stop while building."""
        self.variables = variables = Variables(network, start, should_stop)
        self.terms = variables.terms
        variables.add_events()
        for add in add_ties, add_stocks, add_min_lags, add_occupancies, add_batches, add_uses:
            variables.checkpoint()
            add(variables)
        self._excesses = add_max_lags(variables)
        self._spread_excesses = [add_spread(variables, spread) for spread in network.spreads]
        self.costs = [self.value(cost) for cost in network.objective]
        for cost, value in zip(network.objective, self.costs, strict=True):
            if cost.cap is not None:
                self.terms.require(value <= cost.cap)

    def value(self, cost: Cost) -> Any:
        terms = [weight * self.variables.times[point].expression for point, weight in cost.times]
        terms += [self.variables.happens(event).literal for event in cost.events]
        excesses = [self._excesses[lag] for lag in cost.lags if lag in self._excesses]
        excesses += [self._spread_excesses[spread] for spread in cost.spreads]
        if cost.per_worst:
            terms.append(cost.per_worst * self.terms.at_least(excesses).expression)
        if cost.per_excess:
            terms += [cost.per_excess * excess.expression for excess in excesses]
        if cost.per_miss:
            terms += [cost.per_miss * self.terms.unless_zero(excess).literal for excess in excesses]
        return sum(terms)

    def solution(self, value: Callable[[Any], int]) -> Solution:
        variables = self.variables
        choices = [
            next(place for place, taken in enumerate(options) if taken is ALWAYS or value(taken.literal))
            for options in variables.options
        ]
        starts = [value(variables.times[start_of(event)].expression) for event in range(len(choices))]
        return Solution(variables.network, choices, starts)


def add_ties(variables: Variables) -> None:
    """Tied events take options with the same key."""
    for index, event in variables.each_event():
        for other, keys, other_keys in event.choice.ties:
            own, theirs = variables.options[index], variables.options[event.related[other]]
            distinct = dict.fromkeys(keys + other_keys)
            for key in distinct if len(distinct) > 1 else ():
                here = sum(taken.literal for taken, found in zip(own, keys, strict=True) if found == key)
                there = sum(taken.literal for taken, found in zip(theirs, other_keys, strict=True) if found == key)
                variables.terms.require(here == there)


def add_min_lags(variables: Variables) -> None:
    times = variables.times
    for lag in variables.network.min_lags:
        variables.terms.after(times[lag.until], times[lag.since].plus(lag.length), variables.holds(lag.when))


def add_max_lags(variables: Variables) -> dict[int, Number]:
    """Returns the excess of each soft one that can be exceeded, by its place."""
    terms, excesses = variables.terms, {}
    for place, lag in enumerate(variables.network.max_lags):
        until, allowed = variables.times[lag.until], variables.times[lag.since].plus(lag.length)
        applies = variables.holds(lag.when)
        if not lag.soft:
            terms.after(allowed, until, applies)
        elif until.most > allowed.least:
            excess = terms.number(0, until.most - allowed.least, until.hint - allowed.hint if applies.hint else 0)
            terms.require(until.expression <= allowed.expression + excess.expression, applies)
            excesses[place] = excess
    return excesses


def add_spread(variables: Variables, spread: LagSpread) -> Number:
    """Every value lies in one range, whose lower end is free. Returns by how much that is wider than allowed."""
    terms, times = variables.terms, variables.times
    values = [(constant(value), ALWAYS) for value in spread.settled]
    for lag in spread.lags:
        values.append((times[lag.until].minus(times[lag.since].plus(lag.length)), variables.holds(lag.when)))
    hints = [value.hint for value, applies in values if applies.hint] or [0]
    least = min((value.least for value, _ in values), default=0)
    most = max((value.most for value, _ in values), default=0)
    lowest = terms.number(least, most, min(hints))
    excess = terms.number(0, most - least - spread.most if spread.soft else 0, max(hints) - min(hints) - spread.most)
    for value, applies in values:
        terms.after(value, lowest, applies)
        terms.require(value.expression <= lowest.expression + spread.most + excess.expression, applies)
    return excess
