"""Lower bounds on each stage of the objective."""

from __future__ import annotations

import heapq
from collections import defaultdict
from itertools import accumulate

from ofplang.schedule.analysis.loads import Load, loads
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.stocks import fewest_refills
from ofplang.schedule.analysis.windows import heads_of
from ofplang.schedule.model import FOREVER, Problem, Stage
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import network_of


@once_per_problem
def lower_bound(problem: Problem) -> tuple[int, ...]:
    """A value for each stage that no schedule is below, whatever it does about the other stages."""
    pooled = pool(problem).problem
    network, heads = network_of(pooled), heads_of(pooled)
    bounds = dict.fromkeys(Stage, 0)
    bounds[Stage.REPLENISHMENT_COUNT] = fewest_refills(problem).total()
    if Stage.MAKESPAN in problem.objective:
        bounds[Stage.MAKESPAN] = max([heads[network.makespan], *map(least_span, loads(problem))])
    if Stage.COMPLETION_TIME_SUM in problem.objective:
        queueing = max((_queueing(load, heads) for load in loads(problem)), default=0)
        bounds[Stage.COMPLETION_TIME_SUM] = sum(heads[event] for event in network.completions) + queueing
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
    tails: list[int] = []
    for index, (head, length, tail) in enumerate(demands):
        work += length
        shortest, least_tail = min(shortest, length), min(least_tail, tail)
        first_heads += head
        last_tails += tail
        if index < room:
            heapq.heappush(tails, -tail)
        else:
            first_heads -= demands[index - room][0]
            last_tails += heapq.heappushpop(tails, -tail)
        if index + 1 == len(demands) or demands[index + 1][0] < head:
            shared = -(-(first_heads + work + last_tails) // room) if index + 1 >= room else 0
            best = max(best, shared, head + (index // room + 1) * shortest + least_tail)
    return best


def _queueing(load: Load, alone: list[int]) -> int:
    """How much later than alone the jobs must finish, in sum, because they share one bottleneck.

    The n-th job to get through it cannot do so before the n smallest shares of the work are done.
    """
    shares: dict[int, int] = defaultdict(int)
    tails: dict[int, int] = {}
    for demand in load.demands:
        if demand.job is not None:
            shares[demand.job] += demand.length
            tails[demand.job] = min(demand.tail, tails.get(demand.job, FOREVER))
    if len(shares) < 2:
        return 0
    head = min(demand.head for demand in load.demands)
    through = [head - (-work // load.room) for work in accumulate(sorted(shares.values()))]
    own = sorted(alone[job] for job in shares)
    least_tail = min(tails.values())
    in_turn = sum(max(done, time + least_tail) for done, time in zip(own, through, strict=True))
    if len(shares) == sum(demand.job is not None for demand in load.demands):
        through = _shortest_first(head, sorted(shares.values()), load.room)
    return max(in_turn, sum(through) + sum(tails.values())) - sum(own)


def _shortest_first(start: int, lengths: list[int], room: int) -> list[int]:
    """Where each job has one demand, taking the shortest first is optimal."""
    ends: list[int] = []
    for index, length in enumerate(lengths):
        ends.append((ends[index - room] if index >= room else start) + length)
    return ends
