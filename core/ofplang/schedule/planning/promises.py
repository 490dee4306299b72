"""Which promises to keep: each in turn, if any schedule keeps it along with those already kept.

They go by priority, and then in the order of the roster. None is kept at the cost of a job of higher priority.
"""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.objective import Worth, count_miss_stages
from ofplang.schedule.analysis.windows import least_completions
from ofplang.schedule.contract import Outcome
from ofplang.schedule.model import JobId, Problem, priority_stages
from ofplang.schedule.planning.calling import Caller


class KeptPromises(NamedTuple):
    problem: Problem
    """With only the promises that are kept."""
    certain: bool
    """Whether the others are proved impossible."""
    infeasible: bool = False
    """Whether there is no schedule even with no promise."""


def with_promises(problem: Problem, jobs: Collection[JobId]) -> Problem:
    kept = tuple(job if index in jobs else job._replace(promise=None) for index, job in enumerate(problem.jobs))
    return problem if kept == problem.jobs else replace(problem, jobs=kept)


def kept_by(problem: Problem, found: Worth) -> KeptPromises:
    """The promises that one schedule keeps, for a planner that cannot prove what is possible."""
    alone = least_completions(problem) if any(found.broken_promises) else []
    broken = [index for index, is_broken in enumerate(found.broken_promises) if is_broken]
    certain = all(alone[index] > (problem.jobs[index].promise or 0) for index in broken)
    return KeptPromises(with_promises(problem, set(range(len(problem.jobs))).difference(broken)), certain)


def choose_promises(caller: Caller) -> KeptPromises:
    """Ask an exact planner. A limit outranks a promise: no assay is spoilt to keep one."""
    incumbent, problem = caller.incumbent, caller.incumbent.problem
    promises = {index: job.promise for index, job in enumerate(problem.jobs) if job.promise is not None}
    if not promises:
        return KeptPromises(problem, certain=True)
    # Half of the time is left for the objective.
    until = time.monotonic() + caller.options.seconds_left() / 2
    certain = True
    if incumbent.best is None or any(incumbent.best.worth.soft_misses):
        free = with_promises(problem, ())
        result = caller.contribute(caller.chosen, free, _misses_nothing, deadline=until)
        if incumbent.best is None:
            # Under its promises, a proof that there is no schedule would not show that there is no plan.
            return KeptPromises(free, certain=False, infeasible=result.outcome is Outcome.INFEASIBLE)
        certain = _misses_nothing(incumbent.best.worth) or result.outcome is Outcome.OPTIMAL
    kept: set[JobId] = set()
    alone = least_completions(problem)
    for place, priority in enumerate(sorted({job.priority for job in problem.jobs}, reverse=True)):
        peers = [job for job in promises if problem.jobs[job].priority == priority]
        if place and peers:
            certain &= _serve_higher_priorities(caller, kept, priority, until)
        for job in peers:
            if incumbent.best.worth.broken_promises[job] and alone[job] <= promises[job]:
                certain &= _try_to_keep(caller, kept | {job}, place, incumbent.best.worth, until)
            if not incumbent.best.worth.broken_promises[job]:
                kept.add(job)
    # A later question may have turned up a schedule that keeps a promise that was given up for lack of time.
    return kept_by(problem, incumbent.best.worth)._replace(certain=certain)


def _serve_higher_priorities(caller: Caller, kept: set[JobId], priority: int, until: float) -> bool:
    """Solve for their stages alone, with no further promise in the way. Returns whether that was finished."""
    incumbent, problem = caller.incumbent, with_promises(caller.incumbent.problem, kept)
    count = count_miss_stages(problem) + sum(stage.priority > priority for stage in priority_stages(problem.jobs))

    def is_least(found: Worth) -> bool:
        return found.values[:count] <= incumbent.bound[:count]

    if is_least(incumbent.candidates[-1].worth):
        return True
    halfway = (time.monotonic() + until) / 2
    result = caller.contribute(
        caller.chosen, replace(problem, objective=problem.objective[:count]), is_least, deadline=halfway
    )
    return result.outcome is Outcome.OPTIMAL or is_least(incumbent.candidates[-1].worth)


def _try_to_keep(caller: Caller, jobs: set[JobId], higher: int, best: Worth, until: float) -> bool:
    """So many priorities are `higher` than that of the promise in question. Returns whether it was settled."""

    def enough(found: Worth) -> bool:
        is_as_good = (found.soft_misses, found.by_priority[:higher]) <= (best.soft_misses, best.by_priority[:higher])
        return is_as_good and not any(found.broken_promises[job] for job in jobs)

    now = time.monotonic()
    if now >= until or caller.options.should_stop():
        return False
    deadline = now + (until - now) / min(3, max(1, sum(best.broken_promises[max(jobs) :])))
    result = caller.contribute(caller.chosen, with_promises(caller.incumbent.problem, jobs), enough, deadline=deadline)
    return result.outcome in (Outcome.OPTIMAL, Outcome.INFEASIBLE) or enough(caller.incumbent.candidates[-1].worth)


def _misses_nothing(found: Worth) -> bool:
    return not any(found.soft_misses)
