"""Why a run has no finish time, if it has none."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.live.state.decisions import overturned_jobs
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import State
from ofplang.schedule.phrases import listed

_STANDSTILLS = {
    "paused": "the run is paused",
    "stopping": "the service is stopping",
    "stopped": "the service has stopped",
    "interrupted": "nothing is serving the run",
}


def why_no_times(state: State, plan: Plan, phase: str) -> str | None:
    """Why nobody can say when any work will happen, if that is so."""
    if phase in _STANDSTILLS:
        return _STANDSTILLS[phase]
    if state.no_plan:
        return "no new plan has been found"
    if state.revision > state.plan_revision or overturned_jobs(plan, state):
        return "a new plan is being made"
    return None


def why_held_up(state: State, plan: Plan) -> Iterator[str]:
    """Why some work has no time, whatever becomes of the rest."""
    if failed := sorted(key for key, job in state.failures.items() if state.goes_on(job)):
        yield f"{listed(failed, most=2)} {'has' if len(failed) == 1 else 'have'} failed"
    if overdue := sorted(key for key in state.overdue if state.attempts[key].leads):
        yield f"{listed(overdue, most=2)} {'is' if len(overdue) == 1 else 'are'} overdue"
    yield from (one.cause for one in plan.blocked if state.goes_on(one.job))
    if state.stalled:
        yield "nothing can go on"
