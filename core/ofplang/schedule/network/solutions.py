"""A Schedule in the terms of a Network, and back."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ofplang.schedule.model import STAY_PUT, UNPLANNED, Problem, Refill, Schedule
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.crossings import crossings
from ofplang.schedule.network.compiler import network_of, with_refills
from ofplang.schedule.network.parts import Cost, EventId, Lag, LagSpread, Network, Option, Point, event_at, start_of

_LEFT_OUT = Option(0, happens=False, label=STAY_PUT)


@dataclass(frozen=True)
class Solution:
    """An option, or `UNPLANNED`, and a start for each event."""

    network: Network
    choices: list[int]
    starts: list[int]

    @cached_property
    def options(self) -> list[Option]:
        chosen = zip(self.network.events, self.choices, strict=True)
        return [_LEFT_OUT if place == UNPLANNED else event.choice.options[place] for event, place in chosen]

    def end(self, event: EventId) -> int:
        return self.starts[event] + self.options[event].duration

    def offset(self, point: Point) -> int:
        """How long after the start of its event a point comes."""
        event, is_end = divmod(point, 2)
        return self.options[event].duration if is_end else 0

    def time(self, point: Point | None) -> int:
        return 0 if point is None else self.starts[event_at(point)] + self.offset(point)

    def applies(self, lag: Lag) -> bool:
        """Whether its condition holds, and both of its ends are planned."""
        choices = self.choices
        if choices[event_at(lag.until)] == UNPLANNED:
            return False
        if lag.since is not None and choices[event_at(lag.since)] == UNPLANNED:
            return False
        return lag.when is None or choices[lag.when.event] in lag.when.options

    def excess(self, lag: Lag) -> int:
        """By how much a maximum is exceeded."""
        return max(0, self.time(lag.until) - self.time(lag.since) - lag.length) if self.applies(lag) else 0

    @cached_property
    def excesses(self) -> list[int]:
        return [self.excess(lag) for lag in self.network.max_lags]

    def values_of(self, spread: LagSpread) -> list[int]:
        values = (self.time(lag.until) - self.time(lag.since) - lag.length for lag in spread.lags if self.applies(lag))
        return [*spread.settled, *values]

    @cached_property
    def spread_excesses(self) -> list[int]:
        """By how much each spread is exceeded."""
        spreads = ((self.values_of(spread) or [0], spread.most) for spread in self.network.spreads)
        return [max(0, max(values) - min(values) - most) for values, most in spreads]

    def value(self, cost: Cost) -> int:
        total = sum(weight * self.time(point) for point, weight in cost.times)
        total += sum(self.options[event].happens for event in cost.events)
        misses = [excess for lag in cost.lags if (excess := self.excesses[lag])]
        misses += [excess for spread in cost.spreads if (excess := self.spread_excesses[spread])]
        if misses:
            total += cost.per_miss * len(misses) + cost.per_excess * sum(misses) + cost.per_worst * max(misses)
        return total


def solution_of(problem: Problem, schedule: Schedule, network: Network | None = None) -> Solution:
    """By default in a Network that has just the schedule's refills. One that is given must have room for them."""
    if network:
        return _solution_in(network, problem, schedule)
    latest = _latest(problem)
    known, solution = latest.pair
    if solution is None or known is not schedule:
        solution = _solution_in(_network_for(problem, schedule), problem, schedule)
        latest.pair = schedule, solution
    return Solution(solution.network, solution.choices.copy(), solution.starts.copy())


class _Latest:
    """One schedule is often asked about several times in a row."""

    pair: tuple[Schedule | None, Solution | None] = None, None


@once_per_problem
def _latest(_: Problem) -> _Latest:
    return _Latest()


def _solution_in(network: Network, problem: Problem, schedule: Schedule) -> Solution:
    modes, events = schedule.modes, network.events
    choices, starts = list(modes), [*schedule.starts, *schedule.departures]
    moves = zip(problem.moves, crossings(problem), schedule.routes, strict=True)
    for event, (move, table, route) in enumerate(moves, len(modes)):
        pair = modes[move.source], modes[move.target]
        if UNPLANNED in pair:
            choices.append(UNPLANNED)
        else:
            choices.append(events[event].choice.places[pair] + table[pair].routes.index(route))
    starts += [event.earliest for event in events[len(starts) :]]
    choices += [0] * (len(events) - len(choices))
    for refill, event in refill_events(problem, schedule, network).items():
        choices[event], starts[event] = events[event].choice.places[refill.replenisher], refill.start
    solution = Solution(network, choices, starts)
    first_milestone = start_of(network.completions.start)
    for lag in network.min_lags:
        if lag.until >= first_milestone and solution.applies(lag):
            event = event_at(lag.until)
            if event <= network.makespan or not solution.options[event].happens:
                starts[event] = max(starts[event], solution.time(lag.since))
    return solution


def schedule_of(problem: Problem, solution: Solution) -> Schedule:
    first_move, first_milestone = len(problem.activities), solution.network.completions.start
    options, starts = solution.options, solution.starts
    refills = [
        Refill(option.label.device, option.label.replenisher, starts[event], solution.end(event))
        for event in range(solution.network.makespan + 1, len(options))
        if (option := options[event]).happens
    ]
    return Schedule(
        modes=tuple(solution.choices[:first_move]),
        starts=tuple(starts[:first_move]),
        routes=tuple([option.label for option in options[first_move:first_milestone]]),
        departures=tuple(starts[first_move:first_milestone]),
        refills=tuple(refills),
    )


def refill_events(problem: Problem, schedule: Schedule, network: Network | None = None) -> dict[Refill, EventId]:
    """A device's refills take its events in order of time."""
    stocks = zip(problem.stocks, (network or _network_for(problem, schedule)).stocks, strict=True)
    fills = {stock.device: iter(reservoir.fills) for stock, reservoir in stocks}
    return {refill: next(fills[refill.device]) for refill in sorted(schedule.refills, key=lambda refill: refill.start)}


def _network_for(problem: Problem, schedule: Schedule) -> Network:
    counts = Counter(refill.device for refill in schedule.refills)
    return with_refills(problem, counts, {}) if counts else network_of(problem)
