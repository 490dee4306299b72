"""The beam search as the pipeline calls it: turn after turn, going on where it left off."""

from __future__ import annotations

from random import Random

import numpy as np

from ofp_greedy.beam.compiling import load_kernels
from ofp_greedy.beam.run import Found
from ofp_greedy.beam.search import BeamSearch
from ofp_greedy.beam.writer import write
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.pools import Pooled, pool
from ofplang.schedule.analysis.slack import leading_cost
from ofplang.schedule.analysis.stocks import most_refills, without_needless_refills
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import EventId, Network, Solution, network_of, schedule_of, solution_of, with_refills

_STEPS_PER_SECOND = 30e6
_SECONDS_PER_EVENT = 25e-6
_TURNS_FOR_MISSES, _SHARES_OF_WORST = 0.6, (0, 0.5, 0.9)
_SEEDED_LANES = 2
"""A seeded search must not depend on the number of cores."""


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
    found = _search(pool(problem), start, least, options)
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


def _search(pooled: Pooled, start: Schedule, least: tuple[int, ...], options: Options) -> Schedule | None:
    """A schedule that no earlier turn has given, if any is found."""
    known = solution_of(pooled.problem, pooled.shrink(start))
    allowances = _allowances(known, Random(options.seed))
    if options.memory.get("allowances") != allowances:
        network = _with_spare_refills(pooled.problem)
        lanes = options.workers if options.seed is None else _SEEDED_LANES
        search = BeamSearch(write(network, _like_events(pooled), allowances), lanes, options.seed)
        options.memory.update(allowances=allowances, network=network, search=search)
    network, search = options.memory["network"], options.memory["search"]
    starts = np.zeros(len(network.events), dtype=np.int64)
    starts[: network.makespan] = known.starts[: network.makespan]
    before = search.best

    def should_stop() -> bool:
        meets_bound = search.best is not before and search.best.cost in least[-1:]
        return meets_bound or options.should_stop() or options.seconds_left() < _reserve(start)

    search.advance(options.effort * _STEPS_PER_SECOND, starts, options.workers, should_stop)
    return None if search.best is before else _schedule(pooled, network, search.best, start)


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
