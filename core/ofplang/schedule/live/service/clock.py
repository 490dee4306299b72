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
    """A laboratory's time, in the environment's unit. It counts a suspend, and ignores a step of the wall clock."""

    def __init__(self, folder: Folder, start: float, rate: float) -> None:
        self._folder, self._start, self._rate = folder, start, rate
        self._origin = uptime()
        self._wall_offset = math.inf

    def now(self) -> float:
        return self._start + (uptime() - self._origin) * self._rate

    def sleep_for(self, state: State, now: float, due: float, is_planning: bool) -> float:
        """The seconds until the next turn. After a restart of the computer, only the wall clock tells the time."""
        offset = time.time() - uptime()
        if abs(offset - self._wall_offset) > _WALL_STEP_SECONDS:
            self._wall_offset = offset
            write_mark(self._folder, state.served_seq, self.now(), None, self._rate)
        return max(0.0, min((due - self.now()) / self._rate, LONGEST_SLEEP))


class SimulatedClock(RunClock):
    """It waits at each time that something is due, so the service's own delays are no part of the simulation.

    It never passes the limit in its mark, from which the next service goes on.
    """

    def __init__(self, folder: Folder, start: float, rate: float, *, slows_for_plans: bool) -> None:
        super().__init__(folder, start, rate)
        self._limit, self._slows_for_plans = start, slows_for_plans

    def now(self) -> float:
        return min(super().now(), self._limit)

    def sleep_for(self, state: State, now: float, due: float, is_planning: bool) -> float:
        """A search takes its real time, so that a fast simulation does not stretch it into minutes."""
        self._start, self._origin = min(self.now(), max(now, due)), uptime()
        self._rate = state.rate / max(1, state.speed) if is_planning and self._slows_for_plans else state.rate
        self._limit = max(self._start, min(due, self._start + self._rate * LONGEST_SLEEP / 2))
        write_mark(self._folder, state.served_seq, self._start, self._limit, self._rate)
        return max(0.0, (self._limit - super().now()) / self._rate)
