"""What the clock alone brings about for running work: a rest ends, or a report is overdue."""

from __future__ import annotations

import math
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from ofplang.schedule.execution.work import Key, duration_of, is_rest
from ofplang.schedule.live.state.run import Attempt, State

SLACK_SECONDS = 60
"""By default a report may be late by half the planned time, or by this much beyond its overrun if that is more."""
LEAST_SLACK_SECONDS = 1
"""Of real time, so that a rehearsal at speed does not take its own overhead for silence."""
GRACE_SECONDS = 5
"""Of real time after a restart, in which to report what ended while there was no service."""

TimeOf = Callable[[Attempt, State], float]


class Alarm(NamedTuple):
    """An item of a heap. Of two with the same time, the one with the lower `serial` comes first."""

    time: float
    serial: int
    key: Key


class Alarms:
    """The running attempts, in the order of a time that each has. Infinity means that it has none."""

    def __init__(self, time_of: TimeOf, state: State) -> None:
        self._time_of = time_of
        self._heap: list[Alarm] = []
        for key in state.running:
            self.renew(key, state)

    def renew(self, key: Key, state: State) -> None:
        """Call it whenever the time of a running attempt may have changed."""
        attempt = state.attempts[key]
        if attempt.leads and (time := self._time_of(attempt, state)) < math.inf:
            heappush(self._heap, Alarm(time, attempt.start_seq, key))

    def next_time(self, state: State) -> float:
        while self._heap:
            time, _, key = self._heap[0]
            if key in state.running and self._time_of(state.attempts[key], state) == time:
                return time
            heappop(self._heap)
        return math.inf

    def take_due(self, state: State, now: float) -> Attempt | None:
        return state.attempts[heappop(self._heap).key] if self.next_time(state) <= now else None


def end_of_rest(attempt: Attempt, state: State) -> float:
    return math.inf if attempt.needs_a_report else attempt.due


def overdue_at(attempt: Attempt, state: State) -> float:
    """A rest owes no report before its time has passed, whatever timeout it has."""
    if not attempt.needs_a_report or attempt.key in state.overdue:
        return math.inf
    least_slack = LEAST_SLACK_SECONDS * state.rate
    if attempt.timeout is None:
        slack = max(SLACK_SECONDS / state.tick_seconds, least_slack)
        time = attempt.due + max(duration_of(attempt.entry) / 2, attempt.overrun + slack)
    else:
        time = max(attempt.start + attempt.timeout, attempt.due + least_slack if is_rest(attempt.entry) else 0)
    was_unserved = attempt.start_seq < state.served_seq and not (state.serving and state.serving.simulated)
    return max(time, state.served_at + GRACE_SECONDS * state.rate) if was_unserved else time
