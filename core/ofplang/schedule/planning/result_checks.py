"""Whether what a planner returned has the shape of an answer to the Problem at all. The verifier judges the rest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real

from ofplang.schedule.contract import Outcome, Result
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.model import Problem, Refill, Route, Schedule


def result_fault(problem: Problem, result: object) -> str | None:
    """What is wrong with it, in words that follow "returned"."""
    if not isinstance(result, Result):
        return f"{type(result).__name__}, not a Result"
    if not isinstance(result.outcome, Outcome):
        return f"the outcome {result.outcome!r}, which is not an Outcome"
    if result.bound is not None and not _all_of(result.bound, int):
        return f"the bound {result.bound!r}, which is not a tuple of integers"
    if not _all_of(result.notes, Diagnostic):
        return "notes that are not a tuple of Diagnostics"
    if not isinstance(result.statistics, Mapping) or not _all_of(tuple(result.statistics.values()), Real):
        return "statistics that are not numbers by name"
    if result.schedule is None:
        return None
    if not isinstance(result.schedule, Schedule):
        return f"{type(result.schedule).__name__}, not a Schedule"
    fault = _misshapen(problem, result.schedule) or _not_offered(problem, result.schedule)
    return fault and f"a schedule {fault}"


def _all_of(items: object, kind: type) -> bool:
    return isinstance(items, tuple | list) and all(issubclass(found, kind) for found in set(map(type, items)))


def _misshapen(problem: Problem, schedule: Schedule) -> str | None:
    if not _all_of(schedule.routes, Route) or not _all_of(schedule.refills, Refill):
        return "whose routes or refills are not tuples of Route and Refill"
    numbers: Iterable[object] = (schedule.modes, schedule.starts, schedule.departures, *schedule.refills)
    if not all(_all_of(items, int) for items in numbers):
        return "whose modes and times are not all of type int"
    if (len(schedule.modes), len(schedule.routes)) != (len(problem.activities), len(problem.moves)):
        return "that does not have one entry for each activity and each move"
    return None


def _not_offered(problem: Problem, schedule: Schedule) -> str | None:
    modes = schedule.modes
    for activity, mode in zip(problem.activities, modes, strict=True):
        if not 0 <= mode < len(activity.modes):
            return f"in which {activity.name} runs in mode {mode}, which it does not have"
    for move, route in zip(problem.moves, schedule.routes, strict=True):
        if route not in problem.routes_for(move, modes[move.source], modes[move.target]):
            return f"in which {problem.objects[move.object]} takes a route that there is not"
    for device, replenisher, start, end in schedule.refills:
        if (device, replenisher, end - start) not in problem.refill_options:
            return "with a refill that no replenisher offers"
    return None
