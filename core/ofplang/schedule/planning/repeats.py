"""Downtime that repeats, as busy spans for a planner that knows no other. A cap on them never becomes a proof."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.objective import makespan, stage_values
from ofplang.schedule.analysis.paths import LONGEST_PERIOD, common_period
from ofplang.schedule.analysis.windows import horizon
from ofplang.schedule.contract import Options, Outcome, Planner, Result
from ofplang.schedule.diagnostics import warning
from ofplang.schedule.model import FOREVER, Problem, Span
from ofplang.schedule.model.lab import merged
from ofplang.schedule.network import network_of
from ofplang.schedule.planning.counted_misses import CODE as COUNTED_CODE
from ofplang.schedule.planning.counted_misses import solve_in_declared_stages
from ofplang.schedule.planning.result_checks import result_fault

MOST_SPANS = 10_000
"""For one repeat. After them its machine counts as out of service."""
MOST_SPANS_IN_ALL = 500_000
"""Shared equally between the repeats."""
_CODE = "horizon_cut_short"


def call_planner(planner: Planner, problem: Problem, options: Options) -> Result:
    """Its answer, less any claim that may hold only of the time that it looked at."""
    if not any(machine.repeats for machine in problem.machines):
        return solve_in_declared_stages(planner, problem, options)
    given, seen_until = problem, FOREVER
    if common_period(network_of(problem)) > LONGEST_PERIOD:
        seen_until = problem.now + LONGEST_PERIOD * len(problem.activities)
    if not planner.reads_repeats:
        started = makespan(problem, options.start) if options.start else 0
        needed = max(started, horizon(problem))
        given, shown_until = repeats_as_spans(problem, needed)
        seen_until = seen_until if shown_until > needed else min(seen_until, shown_until)
        options = options if shown_until > started else replace(options, start=None)
    result = solve_in_declared_stages(planner, given, options)
    if seen_until == FOREVER or result_fault(problem, result) or _only_sooner_is_better(problem, result, seen_until):
        return result
    notes = tuple(result.notes)
    if result.outcome in (Outcome.OPTIMAL, Outcome.INFEASIBLE):
        message = f"planner {planner.name} followed the downtime that repeats only until {seen_until}"
        notes += (warning(_CODE, f"{message}, so it proves nothing: give the entries one period, or fewer spans"),)
    return replace(result, outcome=Outcome.FEASIBLE if result.schedule else Outcome.UNKNOWN, bound=None, notes=notes)


def was_cut_short(result: Result) -> bool:
    """Whether the planner finished its search, and the claim was taken away."""
    return any(note.code in (_CODE, COUNTED_CODE) for note in result.notes)


def _only_sooner_is_better(problem: Problem, result: Result, time: int) -> bool:
    """Whether any schedule that is better than the result's must end before that time."""
    if result.schedule is None:
        return False
    values = stage_values(problem, result.schedule)
    for cost, value, least in zip(network_of(problem).objective, values, lower_bound(problem), strict=True):
        if cost.times:
            return value < time
        if value > least:
            return False
    return True


def without_repeats(problem: Problem) -> Problem:
    """As a planner gets it that does not read repeats."""
    return repeats_as_spans(problem, horizon(problem))[0] if any(m.repeats for m in problem.machines) else problem


def repeats_as_spans(problem: Problem, until: int) -> tuple[Problem, int]:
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
