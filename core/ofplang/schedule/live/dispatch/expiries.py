"""Limits that run out while nothing starts or ends to show it: the plate is blocked or late, or the run is paused."""

from __future__ import annotations

import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.live.dispatch.ready_queue import has_completed
from ofplang.schedule.live.dispatch.watches import idle_time
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.plan import Plan, Watch, is_to_do
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Key


class _Expiry(NamedTuple):
    runs_out: float
    ticket: int
    limit: Data
    is_open: Callable[[State], bool]


class Expiries:
    def __init__(self, plan: Plan, state: State) -> None:
        self._heap: list[_Expiry] = []
        self._tickets = count()
        self._margin = least_miss(state.unit)
        self._after: dict[Key, list[tuple[Key, Watch]]] = {}
        """The watches whose last span begins when that work ends, each with the work that ends it."""
        of_job: dict[str, list[Key]] = {}
        for key, task in plan.tasks.items():
            of_job.setdefault(task.entry.get("job", ""), []).append(key)
            for watch in task.watches:
                self._after.setdefault(watch.earlier[-1], []).append((key, watch))
        for key in self._after:
            if has_completed(key, state):
                self.note_end(key, state)
        for job, deadline in terms.deadlines(state).items():
            self._add(deadline, {"kind": "deadline", "job": job, "limit": deadline}, _any_left(of_job.get(job, [])))
        for risk in plan.risks:
            limit = {name: value for name, value in risk.items() if name != "runs_out"}
            self._add(risk["runs_out"] + 1, limit, lambda _: True)  # the times of a plan are rounded down

    def note_end(self, key: Key, state: State) -> None:
        for last, (most, earlier, about) in self._after.get(key, ()):
            if about:
                runs_out = state.attempts[key].end + most - idle_time(earlier, state)
                self._add(runs_out, about | {"limit": most}, _has_not_started(last))

    def next_time(self, state: State) -> float:
        while self._heap and not self._still_runs(self._heap[0], state):
            heappop(self._heap)
        return self._heap[0].runs_out + self._margin if self._heap else math.inf

    def take_due(self, state: State, now: float) -> list[Data]:
        misses = []
        while self.next_time(state) <= now:
            runs_out, _, limit, _ = heappop(self._heap)
            actual = limit["limit"] + max(1, round(now - runs_out))
            misses.append(limit | {"actual": actual, "measured": True, "is_open": True})
        return misses

    def _add(self, runs_out: float, limit: Data, is_open: Callable[[State], bool]) -> None:
        heappush(self._heap, _Expiry(runs_out, next(self._tickets), limit, is_open))

    def _still_runs(self, expiry: _Expiry, state: State) -> bool:
        """A job that awaits a plan gets its limits from that one."""
        job = expiry.limit["job"]
        return state.goes_on(job) and job not in state.awaiting_plan and expiry.is_open(state)


def _has_not_started(key: Key) -> Callable[[State], bool]:
    return lambda state: is_to_do(key, state)


def _any_left(keys: list[Key]) -> Callable[[State], bool]:
    """The last in the plan's order is the likeliest to be left."""
    return lambda state: not all(has_completed(key, state) for key in reversed(keys))
