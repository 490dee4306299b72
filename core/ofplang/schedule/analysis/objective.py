"""What a schedule is worth."""

from __future__ import annotations

from itertools import compress
from typing import NamedTuple

from ofplang.schedule.model import MISS_STAGES, Problem, Schedule, Stage, priority_stages
from ofplang.schedule.network import solution_of


def completions(problem: Problem, schedule: Schedule) -> list[int]:
    """When each job is complete."""
    solution = solution_of(problem, schedule)
    return [solution.starts[event] for event in solution.network.completions]


def makespan(problem: Problem, schedule: Schedule) -> int:
    solution = solution_of(problem, schedule)
    return solution.starts[solution.network.makespan]


def sums_completions(problem: Problem) -> bool:
    """Whether the sum of completions matters more than the makespan."""
    timed = [stage for stage in problem.objective if stage in (Stage.COMPLETION_TIME_SUM, Stage.MAKESPAN)]
    return timed[:1] == [Stage.COMPLETION_TIME_SUM]


def count_miss_stages(problem: Problem) -> int:
    """How many stages of missed limits lead the objective."""
    return sum(stage in MISS_STAGES for stage in problem.objective)


class Worth(NamedTuple):
    """Of two schedules, the one whose worth compares less is the better."""

    hard_misses: int
    """A schedule with any is not valid."""
    soft_misses: tuple[int, ...]
    """The values of the stages of missed limits, which lead the objective."""
    by_priority: tuple[tuple[int, ...], ...]
    """For each priority but the lowest, from the highest: its jobs' broken promises, and the values of its stages."""
    broken_promises: tuple[bool, ...]
    """For each job."""
    values: tuple[int, ...]
    """Of each stage of the objective."""


def stage_values(problem: Problem, schedule: Schedule) -> tuple[int, ...]:
    return worth(problem, schedule).values


def worth(problem: Problem, schedule: Schedule) -> Worth:
    solution = solution_of(problem, schedule)
    network = solution.network
    broken = tuple(
        job.promise is not None and solution.starts[completion] > job.promise
        for job, completion in zip(problem.jobs, network.completions, strict=True)
    )
    exceeded = sum([not lag.soft for lag in compress(network.max_lags, solution.excesses)])
    exceeded += sum(not spread.soft for spread in compress(network.spreads, solution.spread_excesses))
    values, misses = tuple(map(solution.value, network.objective)), count_miss_stages(problem)
    return Worth(
        exceeded - sum(broken), values[:misses], _by_priority(problem, broken, values[misses:]), broken, values
    )


def _by_priority(problem: Problem, broken: tuple[bool, ...], values: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    found: list[tuple[int, ...]] = []
    lateness: tuple[int, ...] = ()
    for (stage, _, jobs), value in zip(priority_stages(problem.jobs), values, strict=False):
        if stage is Stage.LATENESS:
            lateness = (value,)
        else:
            found.append((*(broken[job] for job in jobs), *lateness, value))
            lateness = ()
    return tuple(found)
