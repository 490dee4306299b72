"""Whether a plan that was made from an earlier state can take over now."""

from __future__ import annotations

from ofplang.schedule.execution.work import untimed
from ofplang.schedule.live.dispatch.ready_queue import free_from, has_its_turn
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import Attempt, State


def overtaken(plan: Plan, basis: int, state: State) -> str | None:
    """Why not, if it cannot. `basis` is the last event that the plan knew of.

    Work that has ended since does no harm, as a plan is followed by its order. Work that has started since does none
    if the new plan has it too, and would have released it: the run is then just where that plan would have led.
    """
    if state.revision > basis:
        return f"event {state.revision} changed what it must allow for"
    if state.plan_basis > basis:
        return "a later one has come into force"
    if state.last_retirement > basis:
        return "it has a job that has been retired since"
    for attempt in state.attempts.values():
        if attempt.start_seq > basis and not _would_have_released(plan, attempt, state):
            return f"{attempt.key} started meanwhile, which it has differently"
    return None


def _would_have_released(plan: Plan, attempt: Attempt, state: State) -> bool:
    task = plan.tasks.get(attempt.key)
    return (
        task is not None
        and untimed(task.entry) == untimed(attempt.entry)
        and set(task.batch) == set(attempt.batch)
        and has_its_turn(task, state)
        and all(state.attempts[key].end_seq < attempt.start_seq for key in task.waits)
        and free_from(task, state) <= attempt.start
    )
