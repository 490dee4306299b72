"""The beam search as the pipeline calls it: turn after turn, going on where it left off."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from ofp_greedy.beam.compiling import load_kernels
from ofp_greedy.beam.run import Found
from ofp_greedy.beam.search import BeamSearch
from ofp_greedy.beam.writer import write
from ofp_greedy.restrictions.batches import in_batches
from ofp_greedy.restrictions.parking import without_parking
from ofp_greedy.restrictions.restriction import Restriction
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.parking import parked
from ofplang.schedule.analysis.paths import heads
from ofplang.schedule.analysis.pools import Pooled, pool
from ofplang.schedule.analysis.setups import batches_in
from ofplang.schedule.analysis.slack import leading_cost, urgent_costs
from ofplang.schedule.analysis.spreads import shortest_in, with_spreads_from
from ofplang.schedule.analysis.stocks import most_refills, without_needless_refills
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import (
    EventId,
    Lag,
    Network,
    Solution,
    event_at,
    network_of,
    schedule_of,
    solution_of,
    with_refills,
)

_STEPS_PER_SECOND = 30e6
_SECONDS_PER_EVENT = 25e-6
_TURNS_FOR_MISSES, _SHARES_OF_WORST = 0.6, (0, 0.5, 0.9)
_TURNS_FOR_URGENT, _TURNS_TO_PARK, _MOST_TO_PARK_FREELY = 0.3, 0.3, 1000
_SEEDED_LANES = 2
"""A seeded search must not depend on the number of cores."""


class _Running(NamedTuple):
    limits: tuple[list[int], list[Lag]]
    network: Network
    search: BeamSearch


@dataclass
class _Task:
    """What the search works on for as long as the best schedule makes the same `choices`."""

    choices: object
    restriction: Restriction
    running: _Running | None = None


def solve(problem: Problem, options: Options) -> Result:
    start = options.start
    if start is None:
        return Result(Outcome.UNKNOWN)
    start_worth, least = worth(problem, start), _least_cost(problem, options.bound)
    if least and start_worth.values[: len(least)] == least:
        return Result(Outcome.FEASIBLE, start)
    has_time = options.seconds_left() > 2 * _reserve(start)
    # A seeded run must not depend on when the kernels are ready, so it waits for them.
    if not has_time or not load_kernels(lambda: options.seed is None or options.should_stop()):
        return Result(Outcome.FEASIBLE, start, passes=True)
    task = _restricted(problem, start, options)
    found = _search(task, start, least, options) if task else None
    if found is None or worth(problem, found) >= start_worth:
        return Result(Outcome.FEASIBLE, start)
    if options.on_schedule:
        options.on_schedule(found)
    return Result(Outcome.FEASIBLE, found)


def _least_cost(problem: Problem, bound: tuple[int, ...]) -> tuple[int, ...]:
    """The bound as far as the stage that the search ranks by, or nothing if it does not go so far."""
    network = network_of(problem)
    cost = leading_cost(network)
    count = network.objective.index(cost) + 1 if cost else len(network.objective)
    return bound[:count] if len(bound) >= count else ()


def _reserve(schedule: Schedule) -> float:
    """About how long it takes to write the tables, and again to make a schedule of what was found."""
    return _SECONDS_PER_EVENT * (len(schedule.starts) + len(schedule.departures))


def _restricted(problem: Problem, start: Schedule, options: Options) -> _Task | None:
    """The search keeps the start's batches, the lengths of its spreads and, on most turns, its parkings."""
    parks_freely = len(problem.activities) <= _MOST_TO_PARK_FREELY and Random(options.seed).random() < _TURNS_TO_PARK
    parkings = [i for i, move in enumerate(problem.moves) if move.unparks] if parks_freely else parked(problem, start)
    batches = batches_in(solution_of(problem, start))
    choices = parkings, batches, [start.modes[step] for steps in batches for step in steps], shortest_in(problem, start)
    slot = parks_freely and bool(parkings)
    if slot not in options.memory or options.memory[slot].choices != choices:
        direct = without_parking(with_spreads_from(problem, choices[-1]), parkings)
        shrunk = direct.shrink(start)
        batches = batches_in(solution_of(direct.problem, shrunk))
        if (batched := in_batches(direct.problem, list(map(tuple, batches)), shrunk)) is None:
            return None
        options.memory[slot] = _Task(choices, direct.then(batched))
    task: _Task = options.memory[slot]
    return task


def _search(task: _Task, start: Schedule, least: tuple[int, ...], options: Options) -> Schedule | None:
    """A schedule that no earlier turn has given, if any is found."""
    pooled, start = pool(task.restriction.problem), task.restriction.shrink(start)
    known, chance = solution_of(pooled.problem, pooled.shrink(start)), Random(options.seed)
    limits = _allowances(known, chance), _urgent_ends(known, chance)
    if task.running is None or task.running.limits != limits:
        network = _with_spare_refills(pooled.problem)
        network = replace(network, max_lags=[*network.max_lags, *limits[1]])
        written = write(network, _like_events(pooled), limits[0] + [0] * len(limits[1]))
        lanes = options.workers if options.seed is None else _SEEDED_LANES
        task.running = _Running(limits, network, BeamSearch(written, lanes, options.seed))
    _, network, search = task.running
    starts = np.zeros(len(network.events), dtype=np.int64)
    starts[: network.makespan] = known.starts[: network.makespan]
    before = search.best

    def should_stop() -> bool:
        meets_bound = search.best is not None and search.best is not before and search.best.cost in least[-1:]
        return meets_bound or options.should_stop() or options.seconds_left() < _reserve(start)

    search.advance(options.effort * _STEPS_PER_SECOND, starts, options.workers, should_stop)
    if search.best is None or search.best is before:
        return None
    schedule = _schedule(pooled, network, search.best, start)
    return schedule and task.restriction.expand(schedule)


def _allowances(known: Solution, chance: Random) -> list[int]:
    """By how much each maximum may be exceeded: by no more than in the known solution.

    In the first stage that has misses, all may instead be exceeded by some share of its worst.
    """
    allowances = known.excesses.copy()
    missed = next((cost.lags for cost in known.network.objective if cost.lags and known.value(cost)), ())
    if missed and chance.random() < _TURNS_FOR_MISSES:
        allowance = int(chance.choice(_SHARES_OF_WORST) * max(allowances[lag] for lag in missed))
        for lag in missed:
            allowances[lag] = allowance
    return allowances


def _urgent_ends(known: Solution, chance: Random) -> list[Lag]:
    """The search ranks by the stated objective, so urgent jobs may end no later, and on some turns must end sooner."""
    points = [point for cost in urgent_costs(known.network) for point, _ in cost.times]
    ends = {point: known.time(point) for point in points}
    if points and chance.random() < _TURNS_FOR_URGENT:
        point = chance.choice(points)
        ends[point] -= int(chance.random() * (ends[point] - heads(known.network)[event_at(point)]))
    return [Lag(None, point, end) for point, end in ends.items()]


def _with_spare_refills(problem: Problem) -> Network:
    """Refills that are made early do not last as long."""
    counts = {option.device: 2 * most_refills(problem, option.device) for option in problem.refill_options}
    return with_refills(problem, counts, counts)


def _like_events(pooled: Pooled) -> dict[EventId, EventId]:
    like: dict[EventId, EventId] = {}
    for strands in like_strands(pooled):
        for strand in strands:
            like.update(zip(strand.events(pooled.problem), strands[0].events(pooled.problem), strict=True))
    return like


def _schedule(pooled: Pooled, network: Network, found: Found, like: Schedule) -> Schedule | None:
    schedule = schedule_of(pooled.problem, Solution(network, found.choices.tolist(), found.starts.tolist()))
    return retime(pooled.original, pooled.spread(without_needless_refills(pooled.problem, schedule), like))
