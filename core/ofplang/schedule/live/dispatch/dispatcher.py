"""Carrying out one plan: what is due, and whether the run has strayed far enough to need another."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import Enum, auto
from heapq import heappop, heappush
from typing import Protocol

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.dispatch.gates import Obstacle, obstacle
from ofplang.schedule.live.dispatch.ready_queue import ReadyQueue
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.plan import Plan, PlanTask, has_completed, has_passed, is_to_do
from ofplang.schedule.live.state.run import State

LEAST_DRIFT_SECONDS = 0.25
"""Of real time. A fast simulation would otherwise take its own overhead for drift."""
_CAUTION = ""
"""In place of the name of a job, machine or spot, as what a task is parked for."""


class AskForReplan(Protocol):
    def __call__(self, reason: str, *, keeps_order: bool = False) -> None: ...


class Caution(Enum):
    """How far the plan in force can still be trusted."""

    NONE = auto()
    NO_NEW_LIMITS = auto()
    """It is out of date and there is no other, so no plate enters a timed stretch that it might not get through."""
    ONLY_WITHIN_LIMITS = auto()
    """A new plan is on its way. Only the plates whose time is running go on meanwhile."""

    def allows(self, together: list[PlanTask]) -> bool:
        """A batch goes on for the sake of any one plate whose time is running."""
        if self is Caution.NONE or together[0].is_within_limit:
            return True
        return self is Caution.NO_NEW_LIMITS and not any(task.opens_limit for task in together)


class Dispatcher:
    """It holds nothing that is not in the plan or the state, so a restart just makes a new one."""

    def __init__(self, plan: Plan, state: State, ask_for_replan: AskForReplan) -> None:
        self.plan = plan
        self._queue = ReadyQueue(plan, state)
        self._ask_for_replan = ask_for_replan
        self._caution = Caution.NONE
        self._drift = max(1, state.settings.drift_seconds / state.tick_seconds, LEAST_DRIFT_SECONDS * state.rate)
        self._lateness = state.plan_slip + self._drift
        self._late: list[tuple[float, Key]] = []
        for key, task in plan.tasks.items():
            if key in state.running:
                self._watch_end(task, state)
            elif has_completed(key, state):
                self._note_end(task, state)

    def observe(self, event: Event, state: State) -> None:
        """`state` is the one after the event."""
        if state.revision == event.seq:
            self._queue.wake_all(state)
        task = self.plan.tasks.get(event.data.get("work", ""))
        if task and event.kind is EventKind.STARTED:
            self._queue.passed(task.key, "start", state)
            self._note_start(task, state)
        elif task and event.kind is EventKind.COMPLETED:
            self._queue.passed(task.key, "end", state)
            for cause in (task.key, *work.needs_of(task.entry), *work.spots_of(task.entry)):
                self._queue.wake(cause, state)
            self._note_end(task, state)

    def release(self, state: State, now: float, caution: Caution) -> list[PlanTask]:
        """The next task that may start now, with the rest of its batch. It must start before another is asked for."""
        if caution is not self._caution:
            self._caution = caution
            self._queue.wake(_CAUTION, state)
        while task := self._queue.take_due(state, now):
            together = self.plan.together_with(task)
            if not caution.allows(together):
                self._queue.park(task, _CAUTION, math.inf)
            elif found := obstacle(together, self.plan, state, now):
                self._set_aside(task, found, now)
            else:
                return together
        return []

    def note_late_work(self, state: State, now: float) -> None:
        while self.next_late(state) <= now:
            self._ask_for_replan(f"{heappop(self._late)[1]} is running late")

    def next_release(self) -> float:
        return self._queue.next_time()

    def next_late(self, state: State) -> float:
        while self._late and (self._late[0][1] not in state.running or self._late[0][1] in state.overdue):
            heappop(self._late)
        return self._late[0][0] if self._late else math.inf

    def limits_behind(self, key: Key, state: State) -> Iterator[Data]:
        """The limits whose time is running, and which the plan keeps only by work that waits for that one."""
        silent = state.attempts[key].steps_together
        behind = set(silent).union(*map(self._queue.waiting_on, silent))
        for task in self.plan.tasks.values():
            for watch in task.watches if task.key in behind else ():
                has_begun = not (watch.earlier and is_to_do(watch.earlier[0], state))
                if watch.about and has_begun and not has_passed(task.key, watch.until, state):
                    yield watch.about | {"limit": watch.most}
        jobs = set(map(work.job_of, behind))
        for job, deadline in terms.deadlines(state).items():
            if job in jobs:
                yield {"kind": "deadline", "job": job, "limit": deadline}

    def _set_aside(self, task: PlanTask, found: Obstacle, now: float) -> None:
        """A document does not give the order of what happened within its last tick, so a replan awaits the next."""
        next_tick = self.plan.document["now"] + 1
        is_too_soon = found.calls_for_replan and now < next_tick
        self._queue.park(task, found.cause, min(found.until, next_tick) if is_too_soon else found.until)
        if found.calls_for_replan and not is_too_soon:
            self._ask_for_replan(found.reason)

    def _note_start(self, task: PlanTask, state: State) -> None:
        self._watch_end(task, state)
        if state.time > task.entry["start"] + self._lateness:
            is_in_range = task.latest is not None and state.time <= task.latest + self._lateness
            self._ask_for_replan(f"{task.key} started late", keeps_order=is_in_range)

    def _watch_end(self, task: PlanTask, state: State) -> None:
        """Under a reserve, work that is within its overrun calls for no other order."""
        attempt, late = state.attempts[task.key], task.entry["end"] + self._lateness
        if task.latest is not None:
            late = max(late, attempt.due + attempt.overrun + least_miss(state.unit))
        heappush(self._late, (late, task.key))

    def _note_end(self, task: PlanTask, state: State) -> None:
        if state.attempts[task.key].end < task.entry["end"] - self._drift:
            self._ask_for_replan(f"{task.key} ended early")
