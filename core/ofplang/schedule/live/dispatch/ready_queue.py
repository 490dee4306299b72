"""Who waits on what. An event touches only the tasks that depend on it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count

from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.dispatch.alarms import Alarm
from ofplang.schedule.live.state.plan import Plan, PlanTask, has_passed, is_to_do, time_of
from ofplang.schedule.live.state.run import State


class ReadyQueue:
    """Each task that has not started waits for earlier work, or for a time, or is parked until something changes."""

    def __init__(self, plan: Plan, state: State) -> None:
        self._tasks = plan.tasks
        self._unmet: dict[Key, int] = {}
        self._dependants: dict[tuple[Key, Edge], list[Key]] = {}
        self._cut_short_by: dict[Key, list[Key]] = {}
        self._timed: list[Alarm] = []
        self._parked: dict[str, dict[Key, None]] = {}
        self._serials = count()
        self._serial_of: dict[Key, int] = {}
        for key, task in plan.tasks.items():
            if is_to_do(key, state):
                self._enter(task, state)

    def passed(self, key: Key, edge: Edge, state: State) -> None:
        """That work has started, or has completed."""
        for dependant in self._dependants.pop((key, edge), ()):
            self._unmet[dependant] -= 1
            if not self._unmet[dependant]:
                self._ready(self._tasks[dependant], state)
        for dependant in self._cut_short_by.pop(key, ()) if edge == "end" else ():
            if not self._unmet[dependant] and is_to_do(dependant, state):
                self._ready(self._tasks[dependant], state)

    def waiting_on(self, first: Key) -> set[Key]:
        """The tasks that cannot start until that one has completed, however far behind it they are."""
        found, stack = set[Key](), [first]
        while stack:
            key = stack.pop()
            new = {*self._dependants.get((key, "start"), ()), *self._dependants.get((key, "end"), ())} - found
            found |= new
            stack += new
        return found

    def take_due(self, state: State, now: float) -> PlanTask | None:
        while self.next_time() <= now:
            key = heappop(self._timed).key
            del self._serial_of[key]
            if is_to_do(key, state):  # it may have started with its batch
                return self._tasks[key]
        return None

    def next_time(self) -> float:
        while self._timed and self._serial_of.get(self._timed[0].key) != self._timed[0].serial:
            heappop(self._timed)
        return self._timed[0].time if self._timed else math.inf

    def park(self, task: PlanTask, cause: str, until: float) -> None:
        """Set a task aside until `wake(cause)`, or until a time."""
        self._parked.setdefault(cause, {})[task.key] = None
        if until < math.inf:
            self._set_time(task.key, until)

    def wake(self, cause: str, state: State) -> None:
        for key in self._parked.pop(cause, ()):
            if is_to_do(key, state):
                self._ready(self._tasks[key], state)

    def wake_all(self, state: State) -> None:
        for cause in list(self._parked):
            self.wake(cause, state)

    def _enter(self, task: PlanTask, state: State) -> None:
        unmet = [(key, edge) for key, edge in awaited_by(task) if not has_passed(key, edge, state)]
        self._unmet[task.key] = len(unmet)
        for awaited in unmet:
            self._dependants.setdefault(awaited, []).append(task.key)
        for key in task.waits_while_running:
            self._cut_short_by.setdefault(key, []).append(task.key)
        if not unmet:
            self._ready(task, state)

    def _ready(self, task: PlanTask, state: State) -> None:
        """Nothing starts before its planned time: the plan may be keeping a plate from waiting later on."""
        not_before = task.entry["start"] if task.not_before is None else task.not_before
        self._set_time(task.key, max(not_before, free_from(task, state)))

    def _set_time(self, key: Key, time: float) -> None:
        """It replaces any earlier alarm for the task, which stays in the heap until it comes to the top."""
        self._serial_of[key] = next(self._serials)
        heappush(self._timed, Alarm(time, self._serial_of[key], key))


def awaited_by(task: PlanTask) -> Iterator[tuple[Key, Edge]]:
    """Each edge of other work that must have passed."""
    yield from ((key, "end") for key in task.waits)
    yield from ((key, "start") for key in task.waits_for_starts | task.waits_while_running)


def has_its_turn(task: PlanTask, state: State) -> bool:
    return all(has_passed(key, edge, state) for key, edge in awaited_by(task))


def free_from(task: PlanTask, state: State) -> float:
    """When a task that has its turn may start, counting least gaps and the reserve."""
    times = [time_of(key, "end", state) + lag for key, lag in task.waits.items()]
    times += [time_of(key, "start", state) + lag for key, lag in task.waits_for_starts.items()]
    for key, lag in task.waits_while_running.items():
        end = time_of(key, "end", state) if has_passed(key, "end", state) else math.inf
        times.append(min(time_of(key, "start", state) + lag, end))
    return max(times, default=0)
