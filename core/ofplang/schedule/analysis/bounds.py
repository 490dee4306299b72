"""Lower bounds on each stage of the objective."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate

from ofplang.schedule.analysis.earliest import EarliestStarts
from ofplang.schedule.analysis.loads import Load, loads, loads_between
from ofplang.schedule.analysis.paths import tails
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.stocks import fewest_refills
from ofplang.schedule.analysis.waves import in_waves
from ofplang.schedule.analysis.windows import heads_of
from ofplang.schedule.model import FOREVER, Problem, Stage
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import network_of

_MOST_EVENTS = 20_000
"""On more, a thorough bound would take too much of the time for the search."""


@once_per_problem
def lower_bound(problem: Problem) -> tuple[int, ...]:
    """A value for each stage that no schedule is below, whatever it does about the other stages."""
    pooled = pool(problem).problem
    network, earliest = network_of(pooled), heads_of(pooled)
    bounds = dict.fromkeys(Stage, 0)
    bounds[Stage.REPLENISHMENT_COUNT] = fewest_refills(problem).total()
    if Stage.MAKESPAN in problem.objective:
        bounds[Stage.MAKESPAN] = max([earliest[network.makespan], *map(least_span, loads(problem))])
    if Stage.COMPLETION_TIME_SUM in problem.objective:
        queueing = max((_queueing(load, earliest) for load in loads(problem)), default=0)
        bounds[Stage.COMPLETION_TIME_SUM] = sum(earliest[event] for event in network.completions) + queueing
    return tuple(bounds[stage] for stage in problem.objective)


def thorough_bound(problem: Problem, should_stop: Callable[[], bool] = lambda: False) -> tuple[int, ...]:
    """At least `lower_bound`, for more work: it sees waves, downtime, hard maxima, and all bottlenecks at once."""
    pooled, bounds = pool(problem), dict(zip(problem.objective, lower_bound(problem), strict=True))
    if len(network_of(pooled.problem).events) > _MOST_EVENTS or should_stop():
        return lower_bound(problem)
    network = in_waves(pooled)
    earliest = EarliestStarts(network).times
    if Stage.MAKESPAN in bounds and not should_stop():
        spans = map(least_span, loads_between(pooled.problem, earliest, tails(network)))
        bounds[Stage.MAKESPAN] = max(bounds[Stage.MAKESPAN], earliest[network.makespan], *spans)
    if Stage.COMPLETION_TIME_SUM in bounds and not should_stop():
        from ofplang.schedule.analysis.busy_times import least_sum  # NumPy is slow to import.

        alone = {completion: earliest[completion] for completion in network.completions}
        together = least_sum(loads(problem), alone, should_stop)
        bounds[Stage.COMPLETION_TIME_SUM] = max(bounds[Stage.COMPLETION_TIME_SUM], together)
    return tuple(bounds[stage] for stage in problem.objective)


def least_span(load: Load) -> int:
    """The earliest that all of a bottleneck's demands, and what must follow them, can be over."""
    forward = [(demand.head, demand.length, demand.tail) for demand in load.demands]
    backward = [(tail, length, head) for head, length, tail in forward]
    return max(_least_span(forward, load.room), _least_span(backward, load.room))


def _least_span(demands: list[tuple[int, int, int]], room: int) -> int:
    """Try the demands whose heads are at least some value, for every such value.

    Each of the members starts after some demand's head, works its share, and is followed by some demand's tail.
    """
    demands.sort(reverse=True)
    best = work = first_heads = last_tails = 0
    shortest = least_tail = FOREVER
    least_tails: list[int] = []
    for index, (head, length, tail) in enumerate(demands):
        work += length
        shortest, least_tail = min(shortest, length), min(least_tail, tail)
        first_heads += head
        last_tails += tail
        if index < room:
            heapq.heappush(least_tails, -tail)
        else:
            first_heads -= demands[index - room][0]
            last_tails += heapq.heappushpop(least_tails, -tail)
        if index + 1 == len(demands) or demands[index + 1][0] < head:
            shared = -(-(first_heads + work + last_tails) // room) if index + 1 >= room else 0
            best = max(best, shared, head + (index // room + 1) * shortest + least_tail)
    return best


def _queueing(load: Load, alone: list[int]) -> int:
    """How much later than alone the jobs must finish, in sum, because they share one bottleneck.

    The n-th job to get through it cannot do so before the n smallest shares of the work are done.
    """
    shares: dict[int, int] = defaultdict(int)
    job_tails: dict[int, int] = {}
    for demand in load.demands:
        if demand.job is not None:
            shares[demand.job] += demand.length
            job_tails[demand.job] = min(demand.tail, job_tails.get(demand.job, FOREVER))
    if len(shares) < 2:
        return 0
    head = min(demand.head for demand in load.demands)
    through = [head - (-work // load.room) for work in accumulate(sorted(shares.values()))]
    own = sorted(alone[job] for job in shares)
    least_tail = min(job_tails.values())
    in_turn = sum(max(done, time + least_tail) for done, time in zip(own, through, strict=True))
    if len(shares) == sum(demand.job is not None for demand in load.demands):
        through = _shortest_first(head, sorted(shares.values()), load.room)
    return max(in_turn, sum(through) + sum(job_tails.values())) - sum(own)


def _shortest_first(start: int, lengths: list[int], room: int) -> list[int]:
    """Where each job has one demand, taking the shortest first is optimal."""
    ends: list[int] = []
    for index, length in enumerate(lengths):
        ends.append((ends[index - room] if index >= room else start) + length)
    return ends
