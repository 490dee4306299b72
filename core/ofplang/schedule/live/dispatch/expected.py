"""When the rest of the plan in force can happen, counted from now. A plan's own times fall behind as work is late."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution.work import Key, duration_of
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State, Status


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


def as_expected(plan: Plan, state: State, now: float) -> Plan:
    """The plan with those times for its work. It is only to be looked at, as it allows for no downtime."""
    times = expected_times(state, plan, now)
    moved: dict[int, Entry] = {}
    for key, task in plan.tasks.items():
        if key in times:
            moved[id(task.entry)] = task.entry | {"start": int(times[key].start), "end": int(times[key].end)}
    activities = [moved.get(id(entry), entry) for entry in plan.document["activities"]]
    tasks = {key: task._replace(entry=moved.get(id(task.entry), task.entry)) for key, task in plan.tasks.items()}
    return plan._replace(document=plan.document | {"activities": activities}, tasks=tasks)
