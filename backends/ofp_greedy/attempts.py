"""Settling spreads, parking, campaigns and batches in a few ways, and building a schedule for each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ofp_greedy.construct import SMALL, build, build_in_order, extend
from ofp_greedy.ordering.priorities import by_priority
from ofp_greedy.restrictions.batches import Steps, in_batches, likely_batches
from ofp_greedy.restrictions.campaigns import in_phases, likely_campaigns, parked_for
from ofp_greedy.restrictions.parking import without_parking
from ofp_greedy.restrictions.restriction import Restriction
from ofplang.schedule.analysis.loads import loads
from ofplang.schedule.analysis.objective import Worth, worth
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.shortages import least_length
from ofplang.schedule.analysis.spreads import with_spreads_from
from ofplang.schedule.analysis.strands import Strand, strands
from ofplang.schedule.analysis.windows import heads_of
from ofplang.schedule.contract import Feature, Options, features_needed
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import Lag, event_at, network_of, solution_of

_LEAST_SAVING = 0.05
"""The share of the least time for all the work that batches or campaigns must save, to be tried."""
_SHARES = (0.0, 0.5, 1.0)
"""How far up the lengths that a spread's stretches take when left alone its shortest one is put."""


class Attempts:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        self.direct = without_parking(problem)
        self.is_small = len(self.direct.problem.activities) <= SMALL
        self.best: tuple[Worth, Schedule] | None = None
        self.is_built = False

    def run(self) -> Schedule | None:
        """Parking comes in where nothing else works, and on small work to see whether it gains."""
        problem = self.problem
        self._offer(self.options.start)
        self._offer(extend(problem, self.options))
        self._with_spreads(self.direct)
        if {Feature.PARKING, Feature.CHANGEOVERS} <= features_needed(problem) and not self._should_stop():
            self._with_campaigns()
        if self.direct.problem is not problem and (self._is_wanting() or len(problem.activities) <= SMALL):
            self._with_spreads(Restriction(problem))
        return self.best and self.best[1]

    def _with_spreads(self, outer: Restriction) -> None:
        for shortest in self._shortest_stretches(outer.problem):
            self._with_batches(outer._replace(problem=with_spreads_from(outer.problem, shortest)))
            if not self._is_wanting() or self.options.should_stop():
                return

    def _with_campaigns(self) -> None:
        problem = self.problem
        campaigns = likely_campaigns(problem, _in_order(problem))
        if campaigns.saved < _LEAST_SAVING * _least_time(problem):
            return
        outer = parked_for(problem, campaigns)
        outer = outer.then(without_parking(outer.problem))
        outer = outer._replace(problem=with_spreads_from(outer.problem, next(self._shortest_stretches(outer.problem))))
        batches = _likely_batches(outer.problem)
        for inner in filter(
            None, [in_batches(outer.problem, batches) if batches else None, Restriction(outer.problem)]
        ):
            order = in_phases(inner.problem, _in_order(inner.problem), campaigns.numbers)
            if not self._should_stop() and (schedule := build_in_order(inner.problem, self.options, order)):
                self._offer(outer.then(inner).expand(schedule))

    def _with_batches(self, outer: Restriction) -> None:
        """Batches are hard to place, so they are tried only where they can save much, or where nothing else works."""
        problem, batches = outer.problem, _likely_batches(outer.problem)
        can_save_much = bool(batches) and _saved_by(problem, batches) >= _LEAST_SAVING * _least_time(problem)
        has_batched = can_save_much and self._build_batches(outer, batches)
        if self.is_small or not has_batched or self._is_wanting():
            self._build(outer, persists=self.best is None)
        if batches and not can_save_much and self._is_wanting():
            self._build_batches(outer, batches)

    def _build_batches(self, outer: Restriction, batches: list[Steps]) -> bool:
        batched = in_batches(outer.problem, batches)
        return batched is not None and self._build(outer.then(batched), persists=False)

    def _build(self, restriction: Restriction, *, persists: bool) -> bool:
        """Returns whether that gave a schedule."""
        if self._should_stop():
            return False
        schedule = build(restriction.problem, replace(self.options, previous=None), persists=persists)
        self._offer(schedule and restriction.expand(schedule))
        self.is_built |= schedule is not None
        return schedule is not None

    def _should_stop(self) -> bool:
        """An old plan is no answer to an urgent job, so one is built anew even when time is up."""
        has_answer = self.is_built or Feature.PRIORITIES not in features_needed(self.problem)
        return self.best is not None and has_answer and self.options.should_stop()

    def _offer(self, schedule: Schedule | None) -> None:
        found = schedule and worth(self.problem, schedule)
        if schedule and found and not found.hard_misses and (self.best is None or found < self.best[0]):
            self.best = found, schedule

    def _is_wanting(self) -> bool:
        return self.best is None or any(self.best[0].soft_misses)

    def _shortest_stretches(self, problem: Problem) -> Iterator[list[int]]:
        """First as short as the work allows, and then by what the stretches come to with no spread."""
        spreads = network_of(problem).spreads

        def suited(lengths: list[int]) -> list[int]:
            """To what history has settled."""
            return [
                min(max(length, max(spread.settled) - spread.most), *spread.settled) if spread.settled else length
                for length, spread in zip(lengths, spreads, strict=True)
            ]

        tried = [suited([max(_least_value(problem, lag) for lag in _unlike(problem, one.lags)) for one in spreads])]
        yield tried[0]
        free = spreads and build(replace(problem, spreads=()), replace(self.options, previous=None), persists=False)
        if not free:
            return
        values = [sorted(solution_of(problem, free).values_of(spread)) for spread in spreads]
        for share in _SHARES:
            if (lengths := suited([own[round(share * (len(own) - 1))] for own in values])) not in tried:
                tried.append(lengths)
                yield lengths


def _in_order(problem: Problem) -> list[Strand]:
    return by_priority(pool(problem), strands(problem))


def _likely_batches(problem: Problem) -> list[Steps]:
    return likely_batches(problem, _in_order(problem)) if Feature.BATCHES in features_needed(problem) else []


def _saved_by(problem: Problem, batches: list[Steps]) -> int:
    return sum(network_of(problem).events[step].choice.shortest for steps in batches for step in steps[1:])


def _least_time(problem: Problem) -> float:
    """That all of the work takes."""
    longest_path = heads_of(problem)[network_of(problem).makespan] - problem.now
    return max([1, longest_path, *(load.time for load in loads(problem))])


def _unlike(problem: Problem, lags: tuple[Lag, ...]) -> list[Lag]:
    """Those of like plates have their ends at the same heads, and one of them will do."""
    heads = heads_of(problem)
    by_heads = {(lag.since and heads[event_at(lag.since)], heads[event_at(lag.until)], lag.length): lag for lag in lags}
    return list(by_heads.values())


def _least_value(problem: Problem, lag: Lag) -> int:
    if lag.since is not None:
        return max(0, least_length(problem, lag)) - lag.length
    event, is_end = divmod(lag.until, 2)
    return heads_of(problem)[event] + is_end * network_of(problem).events[event].choice.shortest - lag.length
