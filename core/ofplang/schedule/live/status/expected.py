"""When the rest of the plan in force can happen, counted from now, and whether the run has a finish time at all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.execution.work import Key, duration_of
from ofplang.schedule.live.state.decisions import overturned_jobs
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State, Status
from ofplang.schedule.phrases import listed

_STANDSTILLS = {
    "paused": "the run is paused",
    "stopping": "the service is stopping",
    "stopped": "the service has stopped",
    "interrupted": "nothing is serving the run",
}


class Expected(NamedTuple):
    start: float
    end: float


def expected_times(state: State, plan: Plan, now: float) -> dict[Key, Expected]:
    """Of the work that has begun, and of the work to come in the plan's order. It is never earlier than planned."""
    times = {
        key: Expected(one.start, expected_end(one, now) if one.status is Status.RUNNING else one.end)
        for key, one in state.attempts.items()
        if one.counts
    }
    for key, task in plan.tasks.items():
        if is_to_do(key, state) and ("job" not in task.entry or state.goes_on(task.entry["job"])):
            ends = (times[other].end + lag for other, lag in task.waits.items() if other in times)
            starts = (times[other].start + lag for other, lag in task.waits_for_starts.items() if other in times)
            start = max(now, task.entry["start"], *ends, *starts)
            times[key] = Expected(start, start + duration_of(task.entry))
    return times


def why_no_times(state: State, plan: Plan, phase: str) -> str | None:
    """Why nobody can say when any work will happen, if that is so."""
    if state.no_plan:
        return _STANDSTILLS.get(phase, "no new plan has been found")
    is_out_of_date = state.revision > state.plan_revision or overturned_jobs(plan, state)
    return _STANDSTILLS.get(phase, "a new plan is being made" if is_out_of_date else None)


def why_held_up(state: State, plan: Plan) -> Iterator[str]:
    """Why some work has no time, whatever becomes of the rest."""
    if failed := sorted(key for key, job in state.failures.items() if state.goes_on(job)):
        yield f"{listed(failed, most=2)} {'has' if len(failed) == 1 else 'have'} failed"
    if overdue := sorted(key for key in state.overdue if state.attempts[key].leads):
        yield f"{listed(overdue, most=2)} {'is' if len(overdue) == 1 else 'are'} overdue"
    yield from (one.cause for one in plan.blocked if state.goes_on(one.job))
    if state.stalled:
        yield "nothing can go on"
