"""Timing the longest waits, gaps and deadlines on the service's own clock, which no rounding has touched.

A limit is missed when the work that ends it comes too late, or when it runs out while nothing starts or ends to show
it: the plate is blocked or late, or the run is paused.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.execution.watches import Watch
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.plan import Plan, has_completed, has_passed, time_of
from ofplang.schedule.live.state.run import State


class _Expiry(NamedTuple):
    runs_out: float
    ticket: int
    limit: Data
    is_open: Callable[[State], bool]


class Expiries:
    def __init__(self, plan: Plan, state: State, ask_for_replan: Callable[[str], None]) -> None:
        self._ask_for_replan = ask_for_replan
        self._heap: list[_Expiry] = []
        self._tickets = count()
        self._margin = least_miss(state.unit)
        self._tasks = plan.tasks
        self._missed: list[Data] = []
        self._after: dict[tuple[Key, Edge], list[tuple[Key, Watch]]] = {}
        """The watches whose last span begins at that edge, each with the work that ends it."""
        of_job: dict[str, list[Key]] = {}
        for key, task in plan.tasks.items():
            of_job.setdefault(task.entry.get("job", ""), []).append(key)
            for watch in task.watches:
                if _has_begun(watch, state):
                    self._begin(key, watch, state)
                else:
                    self._after.setdefault((watch.earlier[-1], watch.since), []).append((key, watch))
        for job, deadline in terms.deadlines(state).items():
            self._add(deadline, {"kind": "deadline", "job": job, "limit": deadline}, _any_left(of_job.get(job, [])))
        for risk in plan.risks:
            limit = {name: value for name, value in risk.items() if name != "runs_out"}
            self._add(risk["runs_out"] + 1, limit, lambda _: True)  # the times of a plan are rounded down

    def passed(self, key: Key, edge: Edge, state: State) -> None:
        """That work has started, or has completed."""
        for last, watch in self._after.get((key, edge), ()):
            self._begin(last, watch, state)
        for watch in self._tasks[key].watches if key in self._tasks else ():
            if watch.about and watch.until == edge and _has_begun(watch, state):
                actual = time_of(key, edge, state) - _counts_from(watch, state)
                if actual - watch.most >= self._margin:
                    self._missed.append(watch.about | {"limit": watch.most, "actual": round(actual), "measured": True})
                    self._ask_for_replan(f"{key} was too late for a limit")

    def next_time(self, state: State) -> float:
        while self._heap and not self._still_runs(self._heap[0], state):
            heappop(self._heap)
        return self._heap[0].runs_out + self._margin if self._heap else math.inf

    def take_due(self, state: State, now: float) -> list[Data]:
        misses, self._missed = self._missed, []
        while self.next_time(state) <= now:
            runs_out, _, limit, _ = heappop(self._heap)
            actual = limit["limit"] + max(1, round(now - runs_out))
            misses.append(limit | {"actual": actual, "measured": True, "is_open": True})
        return misses

    def _begin(self, last: Key, watch: Watch, state: State) -> None:
        if watch.about:
            limit = watch.about | {"limit": watch.most}
            self._add(
                _counts_from(watch, state) + watch.most, limit, lambda now: not has_passed(last, watch.until, now)
            )

    def _add(self, runs_out: float, limit: Data, is_open: Callable[[State], bool]) -> None:
        heappush(self._heap, _Expiry(runs_out, next(self._tickets), limit, is_open))

    def _still_runs(self, expiry: _Expiry, state: State) -> bool:
        """A job that awaits a plan gets its limits from that one."""
        job = expiry.limit["job"]
        return state.goes_on(job) and job not in state.awaiting_plan and expiry.is_open(state)


def running_limits(plan: Plan, state: State) -> Iterator[Data]:
    """The longest waits and gaps whose time is running, each with when it `runs_out`."""
    for key, task in plan.tasks.items():
        for watch in task.watches:
            if watch.about and _has_begun(watch, state) and not has_passed(key, watch.until, state):
                yield watch.about | {"limit": watch.most, "runs_out": int(_counts_from(watch, state) + watch.most)}


def _counts_from(watch: Watch, state: State) -> float:
    """When its time would have begun if it had run without a break. Its last span must have begun."""
    if not watch.earlier:
        return 0
    chain = [state.attempts[key] for key in watch.earlier]
    idle = sum(after.start - before.end for before, after in pairwise(chain))
    return time_of(watch.earlier[-1], watch.since, state) - idle


def _has_begun(watch: Watch, state: State) -> bool:
    return not watch.earlier or has_passed(watch.earlier[-1], watch.since, state)


def _any_left(keys: list[Key]) -> Callable[[State], bool]:
    """The last in the plan's order is the likeliest to be left."""
    return lambda state: not all(has_completed(key, state) for key in reversed(keys))
