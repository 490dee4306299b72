"""Lower bounds on each stage of the objective."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection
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
from ofplang.schedule.network import Cost, EventId, Network, event_at, network_of

_MOST_EVENTS = 20_000
"""On more, a thorough bound would take too much of the time for the search."""


@once_per_problem
def lower_bound(problem: Problem) -> tuple[int, ...]:
    """A value for each stage that no schedule is below, whatever it does about the other stages."""
    network, earliest = network_of(pool(problem).problem), heads_of(pool(problem).problem)

    def least(cost: Cost) -> int:
        if cost.stage is Stage.REPLENISHMENT_COUNT:
            return fewest_refills(problem).total()
        if cost.stage is Stage.MAKESPAN:
            return max([earliest[network.makespan], *map(least_span, loads(problem))])
        alone = _completions(cost, earliest)
        queueing = max((_queueing(load, earliest) for load in _loads_of(problem, alone)), default=0)
        return sum(alone.values()) + queueing + _lateness(network, cost, earliest)

    return tuple(map(least, network.objective))


def thorough_bound(problem: Problem, should_stop: Callable[[], bool] = lambda: False) -> tuple[int, ...]:
    """At least `lower_bound`, for more work: it sees waves, downtime, hard maxima, and all bottlenecks at once."""
    pooled = pool(problem)
    if len(network_of(pooled.problem).events) > _MOST_EVENTS or should_stop():
        return lower_bound(problem)
    network = in_waves(pooled)
    earliest = EarliestStarts(network).times

    def least(cost: Cost) -> int:
        if should_stop() or not cost.times:
            return _lateness(network, cost, earliest)
        if cost.stage is Stage.MAKESPAN:
            spans = map(least_span, loads_between(pooled.problem, earliest, tails(network)))
            return max([earliest[network.makespan], *spans])
        from ofplang.schedule.analysis.busy_times import least_sum  # NumPy is slow to import.

        alone = _completions(cost, earliest)
        return least_sum(_loads_of(problem, alone), alone, should_stop)

    return tuple(map(max, lower_bound(problem), map(least, network.objective)))


def _completions(cost: Cost, earliest: list[int]) -> dict[EventId, int]:
    return {event_at(point): earliest[event_at(point)] for point, _ in cost.times}


def _lateness(network: Network, cost: Cost, earliest: list[int]) -> int:
    due = (network.max_lags[place] for place in cost.lags if cost.stage is Stage.LATENESS)
    return sum(max(0, earliest[event_at(lag.until)] - lag.length) for lag in due)


def _loads_of(problem: Problem, jobs: Collection[EventId]) -> list[Load]:
    """With only the demands of the jobs that have those completions."""
    if len(jobs) == len(problem.jobs):
        return loads(problem)
    return [Load(room, [one for one in demands if one.job in jobs]) for room, demands in loads(problem) if jobs]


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
