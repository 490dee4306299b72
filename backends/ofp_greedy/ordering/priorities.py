"""Orders in which to take the strands of work."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator

from ofplang.schedule.analysis.equivalence import is_resting
from ofplang.schedule.analysis.objective import sums_completions
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import Strand
from ofplang.schedule.analysis.windows import windows
from ofplang.schedule.model import FOREVER, Kind, Problem
from ofplang.schedule.network import event_at, network_of


def by_priority(pooled: Pooled, strands: list[Strand]) -> list[Strand]:
    """Objects that have begun go with the highest priority.

    Within one come Objects under way, then what is due first, then the shortest job or else the longest way.
    """
    problem = pooled.problem
    durations, _, heads, tails = windows(problem)
    due, activities = _due_times(problem), problem.activities
    highest = max((job.priority for job in problem.jobs), default=0)
    work: Counter[int] = Counter()
    if sums_completions(problem):
        for activity, duration in zip(problem.activities, durations, strict=True):
            work[activity.job] += duration

    def priority(strand: Strand) -> tuple[int, ...]:
        first = strand.activities[0]
        job, length = problem.activities[first].job, max(tails[a] for a in strand.activities)
        rank = highest - problem.jobs[job].priority
        if rank and any(activities[a].kind is Kind.ARRIVAL and not activities[a].untouched for a in strand.activities):
            rank = 0
        if is_under_way(pooled, strand):
            return rank, 0, length
        return rank, 1, due[job], heads[first] + work[job], job if work else 0, -length

    return sorted(strands, key=priority)


def by_urgency(problem: Problem, order: list[Strand]) -> list[Strand]:
    """The same order, but with jobs of a higher priority ahead even of Objects under way."""
    return sorted(order, key=lambda strand: -problem.jobs[problem.activities[strand.activities[0]].job].priority)


def shuffled(strands: list[Strand]) -> Iterator[list[Strand]]:
    """Other orders to try when the natural one comes to nothing, always the same ones."""
    chance = random.Random(0)
    while True:
        yield chance.sample(strands, len(strands))


def is_under_way(pooled: Pooled, strand: Strand) -> bool:
    problem = pooled.problem
    return any(
        is_resting(problem, activity) and (not activity.untouched or pooled.contended[activity.modes[0].outputs[0]])
        for activity in map(problem.activities.__getitem__, strand.activities)
        if activity.kind is Kind.ARRIVAL
    )


def _due_times(problem: Problem) -> list[int]:
    """For each job, the earliest time by which it should be complete."""
    network = network_of(problem)
    due = dict.fromkeys(network.completions, FOREVER)
    for lag in network.max_lags:
        if event_at(lag.until) in due:
            due[event_at(lag.until)] = min(due[event_at(lag.until)], lag.length)
    return list(due.values())
