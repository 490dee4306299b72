"""Which promises to keep: each in roster order, if any schedule keeps it along with those already kept."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.objective import Worth
from ofplang.schedule.analysis.windows import least_completions
from ofplang.schedule.contract import Outcome
from ofplang.schedule.model import JobId, Problem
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
    for job, promise in promises.items():
        if incumbent.best.worth.broken_promises[job] and alone[job] <= promise:
            certain &= _try_to_keep(caller, kept | {job}, incumbent.best.worth, until)
        if not incumbent.best.worth.broken_promises[job]:
            kept.add(job)
    # A later question may have turned up a schedule that keeps a promise that was given up for lack of time.
    return kept_by(problem, incumbent.best.worth)._replace(certain=certain)


def _try_to_keep(caller: Caller, jobs: set[JobId], best: Worth, until: float) -> bool:
    """Returns whether the question was settled."""

    def enough(found: Worth) -> bool:
        return found.soft_misses <= best.soft_misses and not any(found.broken_promises[job] for job in jobs)

    now = time.monotonic()
    if now >= until or caller.options.should_stop():
        return False
    deadline = now + (until - now) / min(3, sum(best.broken_promises[max(jobs) :]))
    result = caller.contribute(caller.chosen, with_promises(caller.incumbent.problem, jobs), enough, deadline=deadline)
    return result.outcome in (Outcome.OPTIMAL, Outcome.INFEASIBLE) or enough(caller.incumbent.candidates[-1].worth)


def _misses_nothing(found: Worth) -> bool:
    return not any(found.soft_misses)
