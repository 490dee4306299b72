"""Missing soft limits by less, with no change of order: work that is late costs each of its followers a little."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from ofplang.schedule.analysis.stocks import stocks_last
from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import FOREVER, Problem, Schedule
from ofplang.schedule.network import EventId, Solution, event_at, schedule_of

_EFFORT, _LEAST_TRIES = 200_000, 40
"""How many events may be timed in all, and how often even the largest schedule may be."""


def shift(problem: Problem, schedule: Schedule, should_stop: Callable[[], bool]) -> Schedule | None:
    """Like `retime`, but with the least worst miss that the order allows, and then a small total."""
    order = Order(problem, schedule)
    searches = (_AllowanceSearch(order, should_stop, keeps) for keeps in (True, False)[: 1 + bool(problem.spreads)])
    if (search := next((search for search in searches if search.allow({})), None)) is None:
        return None
    for cost in order.network.objective:
        if cost.per_worst:
            search.lower_worst(cost.lags)
        elif cost.per_excess:
            search.lower_total(cost.lags)
    shifted = schedule_of(problem, search.solution)
    return shifted if stocks_last(problem, shifted) else None


class _AllowanceSearch:
    """An allowance is the most by which a soft maximum may be exceeded.

    A smaller one only ever makes events later, so the miss of a maximum that counts from time zero never falls.
    """

    def __init__(self, order: Order, should_stop: Callable[[], bool], keeps_spreads: bool) -> None:
        self._keeps_spreads = keeps_spreads
        self._order, self._lags, self._should_stop = order, order.network.max_lags, should_stop
        self._allowances = {place: FOREVER for place, lag in enumerate(self._lags) if lag.soft}
        self._tries_left = max(_LEAST_TRIES, _EFFORT // len(order.network.events))
        self.solution = Solution(order.network, order.solution.choices, order.not_before)
        """At the earliest times under the allowances."""

    def lower_worst(self, lags: Sequence[int]) -> None:
        """Give them all the least allowance that will do, by bisection."""
        allowance = self._worst([place for place in lags if self._lags[place].since is None])
        too_little = allowance - 1
        while too_little < allowance < self._worst(lags) and self._goes_on():
            if not self.allow(dict.fromkeys(lags, allowance)):
                too_little = allowance
            allowance = (too_little + self._worst(lags)) // 2
        self._allowances.update(dict.fromkeys(lags, self._worst(lags)))

    def lower_total(self, lags: Sequence[int]) -> None:
        """Lower each miss while no other grows. Most can go together, so a group is halved only where that fails."""
        self._allowances.update({place: self.solution.excesses[place] for place in lags})
        groups = deque([[place for place in lags if self._lags[place].since is not None]])
        while groups and self._goes_on():
            missed = [place for place in groups.popleft() if self.solution.excesses[place]]
            if len(missed) == 1:
                self.lower_worst(missed)
            elif missed and not self.allow(dict.fromkeys(missed, 0)):
                groups += missed[: len(missed) // 2], missed[len(missed) // 2 :]

    def allow(self, changes: Mapping[int, int]) -> bool:
        """Returns whether the order has times under these allowances. If not, nothing changes."""
        self._tries_left -= 1
        order, allowances = self._order, {**self._allowances, **changes}
        order.link_maxima(allowances, keeps_spreads=self._keeps_spreads)
        times = order.earliest(dict(enumerate(self.solution.starts)), self._latest_starts(allowances))
        if times is None:
            return False
        self._allowances, self.solution = allowances, Solution(order.network, order.solution.choices, times)
        return True

    def _latest_starts(self, allowances: Mapping[int, int]) -> dict[EventId, int]:
        """By the soft maxima that count from time zero."""
        latest: dict[EventId, int] = {}
        for place, allowance in allowances.items():
            lag = self._lags[place]
            if lag.since is None and self.solution.applies(lag):
                event, start = event_at(lag.until), lag.length + allowance - self.solution.offset(lag.until)
                latest[event] = min(start, latest.get(event, start))
        return latest

    def _worst(self, lags: Sequence[int]) -> int:
        return max([self.solution.excesses[place] for place in lags], default=0)

    def _goes_on(self) -> bool:
        return self._tries_left > 0 and not self._should_stop()
