"""Downtime that repeats, as busy spans for a planner that knows no other. A cap on them never becomes a proof."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.analysis.objective import makespan
from ofplang.schedule.analysis.paths import LONGEST_PERIOD, common_period
from ofplang.schedule.analysis.windows import horizon
from ofplang.schedule.contract import Options, Outcome, Planner, Result
from ofplang.schedule.model import FOREVER, Problem, Span
from ofplang.schedule.model.lab import merged
from ofplang.schedule.network import network_of

MOST_SPANS = 10_000
"""For one repeat. After them its machine counts as out of service."""
MOST_SPANS_IN_ALL = 500_000
"""Shared equally between the repeats."""


def call_planner(planner: Planner, problem: Problem, options: Options) -> Result:
    """Its answer, less any claim that may hold only of the time that it was shown."""
    if not any(machine.repeats for machine in problem.machines):
        return planner.load()(problem, options)
    saw_all = common_period(network_of(problem)) <= LONGEST_PERIOD
    if not planner.reads_repeats:
        started = makespan(problem, options.start) if options.start else 0
        needed = max(started, horizon(problem))
        problem, shown_until = written_out(problem, needed)
        saw_all &= shown_until > needed
        options = options if shown_until > started else replace(options, start=None)
    result = planner.load()(problem, options)
    if saw_all or not isinstance(result, Result):
        return result
    return replace(result, outcome=Outcome.FEASIBLE if result.schedule else Outcome.UNKNOWN, bound=None)


def written_out(problem: Problem, until: int) -> tuple[Problem, int]:
    """The Problem with no repeats, and the time from which some machine is out of service in their place."""
    count = sum(len(machine.repeats) for machine in problem.machines)
    most, shown_until, machines = min(MOST_SPANS, MOST_SPANS_IN_ALL // max(1, count)), FOREVER, []
    for machine in problem.machines:
        spans: list[Span] = []
        for repeat in machine.repeats:
            last = min(until, repeat.first_ending_after(problem.now)[0] + (most - 1) * repeat.every)
            spans += repeat.spans_between(problem.now, last)
            following = repeat.first_ending_after(max(problem.now, last + repeat.end - repeat.start))[0]
            spans.append((following, FOREVER))
            shown_until = min(shown_until, following)
        machines.append(machine._replace(busy=merged([*machine.busy, *spans], problem.now), repeats=()))
    return replace(problem, machines=tuple(machines)), shown_until
