"""When the rest of the plan in force can happen, counted from now. A plan's own times fall behind as work is late."""

from __future__ import annotations

import math
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution.work import Key, duration_of
from ofplang.schedule.live.dispatch.gates import machines_are_up
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State, Status

_MOST_POSTPONEMENTS = 10
"""Two machines that are down by turns would otherwise put work off for ever."""


class Expected(NamedTuple):
    start: float
    end: float


def expected_times(state: State, plan: Plan, now: float, *, heeds_downtime: bool = True) -> dict[Key, Expected]:
    """Of the work that has begun, and of the work to come in the plan's order. It is never earlier than planned."""
    heeds_downtime = heeds_downtime and bool(terms.all_downtime(state) or state.workcell.hours)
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
            if heeds_downtime and start > task.entry["start"]:
                start = _after_downtime(task.entry, state, start)
            times[key] = Expected(start, start + duration_of(task.entry))
    return times


def as_expected(plan: Plan, state: State, now: float, *, heeds_downtime: bool = True) -> Plan:
    """The plan with those times for its work. It is only to be looked at, as nothing has verified it."""
    times = expected_times(state, plan, now, heeds_downtime=heeds_downtime)
    moved: dict[int, Entry] = {}
    for key, task in plan.tasks.items():
        if key in times:
            moved[id(task.entry)] = task.entry | {"start": int(times[key].start), "end": int(times[key].end)}
    activities = [moved.get(id(entry), entry) for entry in plan.document["activities"]]
    tasks = {key: task._replace(entry=moved.get(id(task.entry), task.entry)) for key, task in plan.tasks.items()}
    return plan._replace(document=plan.document | {"activities": activities}, tasks=tasks)


def _after_downtime(entry: Entry, state: State, start: float) -> float:
    for _ in range(_MOST_POSTPONEMENTS):
        ends = [found.until for found in machines_are_up(entry, state, start) if found.until < math.inf]
        if not ends:
            break
        start = max(ends)
    return start
