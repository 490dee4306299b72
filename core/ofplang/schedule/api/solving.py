"""From a case to its report."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ofplang.schedule import planning
from ofplang.schedule.api.case import Case, check_whole
from ofplang.schedule.api.interrupting import cancel_on_interrupt
from ofplang.schedule.api.judging import Judge
from ofplang.schedule.api.locating import located
from ofplang.schedule.api.report import ScheduleReport
from ofplang.schedule.contract import Cancel, Outcome
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.lowering.lowered import Lowered, Rendered
from ofplang.schedule.model import Problem
from ofplang.schedule.planning.request import Planned, Progress, Request

if TYPE_CHECKING:
    from ofplang.schedule.api.assessing import Assessed, RunSoFar

DEFAULT_SECONDS = 60
MAX_WORKERS = 1024
MAX_SEED = 2**31 - 1
MOST_HELD_BACK_ALONE = 4
"""Each try is a search of its own, so only the last few jobs are tried."""
SECONDS_PER_ACTIVITY = 60e-6
"""Kept back from the search, for rendering, verifying and writing each activity of the plan."""
SAFEGUARDING_SECONDS = 350e-6
"""The same, for reordering it where decisions are open."""


def make_request(
    planner: str,
    planner_options: Mapping[str, object] | None,
    max_time_seconds: float | None,
    random_seed: int | None,
    workers: int | None,
    *,
    collect_solutions: bool = False,
    cancel: Cancel | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Request:
    """The time limit runs from now. Raises `UsageError` for a bad value."""
    seconds = DEFAULT_SECONDS if max_time_seconds is None else max_time_seconds
    if not isinstance(seconds, int | float) or math.isnan(seconds) or seconds < 0:
        raise UsageError(f"the time limit must be 0 seconds or more, not {seconds!r}")
    if random_seed is not None:
        check_whole("the seed", random_seed, 0, MAX_SEED)
    if workers is not None:
        check_whole("the number of workers", workers, 1, MAX_WORKERS)
    request = Request(
        planner=planner,
        planner_options={key: str(value) for key, value in (planner_options or {}).items()},
        deadline=time.monotonic() + seconds,
        seed=random_seed,
        workers=workers,
        collect_solutions=collect_solutions,
        cancel=cancel or Cancel(),
        on_progress=on_progress,
    )
    planning.check_request(request)
    return request


class Found(NamedTuple):
    """A plan, with what it takes to carry it out."""

    rendered: Rendered
    lowered: Lowered
    shortest: Mapping[str, int]
    """What its reserve counts on for each spread."""


class Solved(NamedTuple):
    report: ScheduleReport
    found: Found | None = None
    """None if the report has no plan."""


def solve(case: Case, request: Request, *, may_hold_back: bool = True, run: RunSoFar | None = None) -> Solved:
    """A plan for a live `run` always has a reserve for late work. Raises `Refused` if the case cannot be lowered."""
    lowered = case.lower()
    solved = _solve(case, lowered, request, run)
    if solved.report.outcome is not Outcome.INFEASIBLE:
        return solved
    # Only a proof that the laboratory cannot go on by itself justifies a plan that needs a person.
    if helped := lowered.counting_on_clearing():
        return _solve(case, helped, request, run)
    return _holding_back(case, request, solved, run) if may_hold_back and lowered.document.keep_going else solved


def _holding_back(case: Case, request: Request, refusal: Solved, run: RunSoFar | None) -> Solved:
    """Go on with the Objects that are under way, and begin no more: in one job if that is enough, or else in all."""
    reason = next(found.message for found in refusal.report.diagnostics if found.is_error)
    jobs = [job.id for job in case.jobs]
    tries = [[job] for job in reversed(jobs[-MOST_HELD_BACK_ALONE:])]
    if len(jobs) > 1:
        tries.append(jobs)
    for held in tries:
        lowered = case.lower(dict.fromkeys(held, f"there is no plan for all the work ({reason})"))
        solved = _solve(case, lowered, request, run)
        if solved.found:
            return solved
    return refusal


def _solve(case: Case, lowered: Lowered, request: Request, run: RunSoFar | None) -> Solved:
    problem, judge = lowered.problem, Judge(case, lowered)
    history = len(case.document.steps) + len(case.document.legs) if case.document else 0
    reserve = SECONDS_PER_ACTIVITY * (len(problem.activities) + len(problem.moves) + history)
    reserve += SAFEGUARDING_SECONDS * (len(problem.activities) + len(problem.moves)) if lowered.prospects else 0
    request = replace(request, deadline=request.deadline - reserve, on_progress=_as_in_plan(request, problem))
    with cancel_on_interrupt(request.cancel):
        planned, assessed = _plan(lowered, request, judge, run)
        if planned.schedule and not lowered.is_safe(planned.schedule):
            from ofplang.schedule.api.safeguarding import safeguarded  # Start-up time counts.

            planned, assessed = safeguarded(planned, planned.schedule, lowered, judge), None
        diagnostics = [*case.warnings, *lowered.warnings]
        diagnostics += [located(found, case, lowered) for found in planned.diagnostics]
        if planned.schedule is None:
            return Solved(ScheduleReport(planned.outcome, diagnostics=diagnostics, stats=planned.stats))
        rendered = judge.verified(planned.schedule)
        lowered.conclude(rendered, str(planned.outcome), planned.bound)
        rendered.plan["meta"]["planner"] = request.planner
        diagnostics += rendered.warnings
        diagnostics += lowered.name_unprotected(rendered, assessed.unprotected) if assessed else ()
        changes = lowered.changes(planned.schedule)
    plan = lowered.as_written(rendered.plan)
    report = ScheduleReport(planned.outcome, rendered.makespan, plan, diagnostics, planned.stats, changes)
    return Solved(report, Found(rendered, lowered, assessed.shortest if assessed else {}))


def _plan(lowered: Lowered, request: Request, judge: Judge, run: RunSoFar | None) -> tuple[Planned, Assessed | None]:
    problem = lowered.problem
    has_limits = problem.limits or problem.spreads or problem.min_gaps
    if has_limits and (run or lowered.lab.environment.states_overruns) and planning.can_plan(request, problem):
        from ofplang.schedule.api.reserving import plan_with_reserve  # Start-up time counts.

        return plan_with_reserve(lowered, request, judge, run)
    return planning.plan(problem, request, judge=judge, previous=lowered.previous), None


def _as_in_plan(request: Request, problem: Problem) -> Callable[[Progress], None] | None:
    """Report progress over the stages that the plan will state."""
    tell, stated = request.on_progress, problem.stated_stages
    if tell is None or problem.objective[stated] == problem.objective:
        return tell

    def tell_shown(progress: Progress) -> None:
        values, bound = progress
        holds = values is not None and values[: stated.start] == bound[: stated.start]
        tell(Progress(values and values[stated], bound[stated] if holds else ()))

    return tell_shown
