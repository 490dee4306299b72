"""The run's clock."""

from __future__ import annotations

import math
import time

from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.clock_mark import uptime, write_mark
from ofplang.schedule.live.store.folder import Folder

LONGEST_SLEEP = 1
"""Seconds. The event loop's timers stand still in a suspend, so a longer one would oversleep what fell due in it."""
_WALL_STEP_SECONDS = 0.5


class RunClock:
    """A laboratory's time, in the environment's unit. It counts a suspend, and ignores a step of the wall clock.

    If it starts before `earliest`, it shows that time until it has got there.
    """

    def __init__(self, folder: Folder, start: float, rate: float, earliest: float = 0) -> None:
        self._folder, self._start, self._rate, self._earliest = folder, start, rate, earliest
        self._origin = uptime()
        self._wall_offset = math.inf

    @property
    def is_early(self) -> bool:
        return self._counted() < self._earliest

    def now(self) -> float:
        return max(self._earliest, self._counted())

    def sleep_for(self, state: State, now: float, due: float, is_computing: bool) -> float:
        """The seconds until the next turn. After a restart of the computer, only the wall clock tells the time."""
        offset = time.time() - uptime()
        if abs(offset - self._wall_offset) > _WALL_STEP_SECONDS:
            self._wall_offset = offset
            write_mark(self._folder, state.served_seq, self._counted(), None, self._rate)
        due = self._earliest if self.is_early else due
        return max(0.0, min((due - self._counted()) / self._rate, LONGEST_SLEEP))

    def _counted(self) -> float:
        return self._start + (uptime() - self._origin) * self._rate


class SimulatedClock(RunClock):
    """It waits at each time that something is due, so the service's own delays are no part of the simulation.

    It never passes the limit in its mark, from which the next service goes on.
    """

    def __init__(self, folder: Folder, start: float, rate: float, *, slows_for_plans: bool) -> None:
        super().__init__(folder, start, rate)
        self._limit, self._slows_for_plans = start, slows_for_plans

    def now(self) -> float:
        return min(super().now(), self._limit)

    def sleep_for(self, state: State, now: float, due: float, is_computing: bool) -> float:
        """A search or a script takes its real time, so that a fast simulation does not stretch it into minutes."""
        self._start, self._origin = min(self.now(), max(now, due)), uptime()
        self._rate = state.rate / max(1, state.speed) if is_computing and self._slows_for_plans else state.rate
        self._limit = max(self._start, min(due, self._start + self._rate * LONGEST_SLEEP / 2))
        write_mark(self._folder, state.served_seq, self._start, self._limit, self._rate)
        return max(0.0, (self._limit - super().now()) / self._rate)
