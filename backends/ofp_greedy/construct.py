"""A few ways of building a schedule, and the best of what they give."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from ofp_greedy.booking.timetable import Timetable
from ofp_greedy.dispatch.dispatcher import ForwardDispatcher, can_dispatch, revisits_bottleneck
from ofp_greedy.dispatch.itineraries import itineraries
from ofp_greedy.insertion.inserter import Inserter
from ofp_greedy.insertion.scanning import ScanStarts
from ofp_greedy.ordering.outline import Outline, Outliner, side_by_side
from ofp_greedy.ordering.priorities import by_priority, by_urgency, shuffled
from ofp_greedy.search.blocks import all_work
from ofp_greedy.search.budget import Budget
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.objective import Worth, sums_completions, worth
from ofplang.schedule.analysis.pools import Pooled, pool
from ofplang.schedule.analysis.strands import Strand, strands
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Feature, Options, features_needed
from ofplang.schedule.model import UNPLANNED, Problem, Schedule

SMALL = 500
"""Up to this many activities, trying both ways of building takes no time to speak of."""
_TINY = 100
"""Up to this many, one search of all the work has a chance."""
_MOST_TO_PARK_EARLY = 200
"""With more activities, the last pass could not take back all the parkings that gain nothing."""
_CLOSE_ENOUGH = 0.12
"""The gap to the bound below which a second way is not worth its time."""
_CROWDINGS = (1.8, 1.2, 0.85)
"""Only the first is tried on a case that is not small."""
_RETRIES, _RETRY_ACTIVITIES = 30, 3000
"""How many other orders are tried if the first fails or breaks a promise, and how many activities they may place."""
_RETRY_WORK, _RETRY_WALKS = 30_000, 400_000
"""None is tried once the searches for blocks, or the walks that failed, have taken so much."""


def build(problem: Problem, options: Options, *, persists: bool = True) -> Schedule | None:
    """The Problem may have no spreads. Unless it `persists`, no order is tried in more than one way."""
    pooled = pool(problem)
    order, builder = by_priority(pooled, strands(pooled.problem)), _Builder(pooled, options, persists=persists)
    builder.insert_around_previous(order)
    outline = builder.insert(order)
    if (urgent_first := by_urgency(pooled.problem, order)) != order and not builder.should_stop():
        builder.insert(urgent_first)
    if outline and builder.is_small and not any(pooled.contended):
        builder.insert_visits(side_by_side(pooled.problem, outline))
    if outline and len(problem.activities) <= _MOST_TO_PARK_EARLY and Feature.PARKING in features_needed(problem):
        builder.insert_visits(outline, parks_early=True)
    if outline and builder.should_dispatch():
        ways = itineraries(pooled, order, outline.visits)
        for crowding in _CROWDINGS[: None if builder.is_small else 1]:
            builder.offer(
                ForwardDispatcher(pooled, ways, crowding, not sums_completions(problem)).run(options.should_stop)
            )
    # With no outline, the walk has already tried every order that it had the strength for.
    retries = min(_RETRIES if outline else 1, _RETRY_ACTIVITIES // (1 + len(problem.activities)))
    for other in islice(shuffled(order), retries if persists and len(order) > 1 else 0):
        if not builder.should_retry():
            break
        builder.insert(other)
    if persists and outline and builder.best is None and len(problem.activities) <= _TINY:
        builder.search_all_work()
    return builder.best and pooled.spread(builder.best, options.previous)


def build_in_order(problem: Problem, options: Options, order: list[Strand]) -> Schedule | None:
    """By gap insertion alone. The order may have strands in parts."""
    builder = _Builder(pooled := pool(problem), options, persists=False)
    builder.insert(order)
    return builder.best and pooled.spread(builder.best)


def extend(problem: Problem, options: Options) -> Schedule | None:
    """Only insert what a partial plan leaves out. It may break a spread."""
    if options.previous is None or UNPLANNED not in options.previous.modes:
        return None
    pooled = pool(problem)
    builder = _Builder(pooled, options)
    builder.insert_around_previous(by_priority(pooled, strands(pooled.problem)))
    return builder.best and pooled.spread(builder.best, options.previous)


class _Builder:
    def __init__(self, pooled: Pooled, options: Options, *, persists: bool = True) -> None:
        self.pooled, self.options = pooled, options
        self.worth: Worth | None = None
        self.best: Schedule | None = None
        self.attempts = 0
        self.is_small = len(pooled.problem.activities) <= SMALL
        self.persists = persists
        self.budget, self.outliner = Budget(options.should_stop), Outliner(pooled, options.should_stop)

    def should_stop(self) -> bool:
        """The first attempt takes linear time, and goes on even when time is up: some plan is better than none."""
        return self.options.should_stop() if self.attempts else self.options.cancel.is_set

    def insert_around_previous(self, order: list[Strand]) -> None:
        if self.options.previous and (kept := _still_planned(self.pooled, self.options.previous)):
            self.insert([strand for strand in order if kept.modes[strand.activities[0]] == UNPLANNED], kept)

    def insert(self, order: list[Strand], around: Schedule | None = None) -> Outline | None:
        """Insert strands in order, around a partial schedule if there is one. Returns the first outline tried."""
        first = None
        for outline in self.outliner.outlines(order, around):
            first = first or outline
            is_valid = self.insert_visits(outline, around)
            # To fit an urgent job into the old plan's gaps is not enough of an attempt.
            self.attempts += not around or (
                is_valid and Feature.PRIORITIES not in features_needed(self.pooled.original)
            )
            # A search takes the first placement that it finds, which another outline may well beat.
            if (is_valid and not (self.is_small and self.budget.spent)) or self.should_stop() or not self.persists:
                break
        return first

    def insert_visits(self, outline: Outline, around: Schedule | None = None, *, parks_early: bool = False) -> bool:
        """Returns whether that gave a valid schedule."""
        table = Timetable(self.pooled)
        if around:
            table.adopt(around)
        inserter, scan_starts = (
            Inserter(table, self.budget, parks_early=parks_early),
            ScanStarts(table, outline.sequenced),
        )
        is_placed = table.open_arrivals() and inserter.insert(outline.visits, scan_starts, self.should_stop)
        return is_placed and self.offer(table.schedule())

    def search_all_work(self) -> None:
        """The last resort, for when work that is placed first must leave room for later work, or keep a deadline."""
        from ofp_greedy.search.placer import BlockPlacer  # Start-up time counts.

        table, budget = Timetable(self.pooled), Budget(self.options.should_stop)
        if self.options.should_stop() or not table.open_arrivals():
            return
        if BlockPlacer(table, budget).place(all_work(self.pooled.problem), 0):
            self.offer(table.schedule())

    def offer(self, schedule: Schedule | None) -> bool:
        """Returns whether the schedule is valid."""
        found = schedule and worth(self.pooled.problem, schedule)
        if not found or found.hard_misses:
            return False
        if self.worth is None or found < self.worth:
            self.worth, self.best = found, schedule
        return True

    def should_retry(self) -> bool:
        """Another order may keep a job's promise at the cost of other jobs, if there are any."""
        is_content = self.worth is not None and not (any(self.worth.broken_promises) and self.pooled.problem.jobs[1:])
        has_work_left = self.budget.spent < _RETRY_WORK and self.outliner.wasted < _RETRY_WALKS
        return not is_content and has_work_left and not self.options.should_stop()

    def should_dispatch(self) -> bool:
        if not can_dispatch(self.pooled.problem):
            return False
        if self.worth is None or self.is_small:
            return True
        stages = zip(self.worth.values, lower_bound(self.pooled.original), strict=True)
        gap = next((1 - bound / value for value, bound in stages if value > bound), 0)
        return gap > _CLOSE_ENOUGH and revisits_bottleneck(self.pooled)


def _still_planned(pooled: Pooled, previous: Schedule) -> Schedule | None:
    """The strands that a partial plan covers whole, timed anew."""
    modes = list(previous.modes)
    for strand in strands(pooled.problem):
        if any(modes[activity] == UNPLANNED for activity in strand.activities):
            for activity in strand.activities:
                modes[activity] = UNPLANNED
    if UNPLANNED not in modes or set(modes) == {UNPLANNED}:
        return None
    kept = retime(pooled.original, replace(previous, modes=tuple(modes)))
    return kept and pooled.shrink(kept)
