"""An order of visits, cut wherever no Object is on its way and no limit is running."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from ofp_greedy.booking.placing import Visit
from ofp_greedy.search.placement import Block, Domain
from ofplang.schedule.model import Problem
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import EventId, Lag, event_at, network_of


class Blocks:
    def __init__(self, problem: Problem, visits: Sequence[Visit]) -> None:
        self.problem, self.visits = problem, visits
        self.min_lags, self.max_lags = _lags_into(problem)
        first_visit: dict[EventId, int] = {}
        reaches_back = []
        for index, visit in enumerate(visits):
            first_visit.setdefault(visit.activity, index)
            first_visit.update({len(problem.activities) + move: index for move in visit.moves})
            tied = [visit.activity, *(problem.moves[move].source for move in visit.moves)]
            for event in visit.events(problem):
                tied += [event_at(lag.since) for lag in self.max_lags.get(event, ()) if lag.since is not None]
            reaches_back.append(min(first_visit.get(event, index) for event in tied))
        self.cuts: list[int] = []
        for index, back in enumerate(reaches_back):
            del self.cuts[bisect_right(self.cuts, back) :]
            if back == index:
                self.cuts.append(index)
        self.cuts.append(len(visits))

    def around(self, visit: int) -> range:
        """The visits of the block that has this one."""
        after = bisect_right(self.cuts, visit)
        return range(self.cuts[after - 1], self.cuts[after])

    def block(self, span: range) -> Block:
        problem, events = self.problem, network_of(self.problem).events
        domains: dict[EventId, Domain] = {}
        modes: dict[EventId, Domain] = {}
        for visit in self.visits[span.start : span.stop]:
            modes.setdefault(visit.activity, tuple(visit.modes))
            for move in visit.moves:
                event = len(problem.activities) + move
                domains.setdefault(problem.moves[move].source, (0,))
                domains[event] = tuple(range(len(events[event].choice.options)))
            if visit.runs:
                domains[visit.activity] = modes[visit.activity]
        return Block(
            domains,
            [lag for event in domains for lag in self.min_lags.get(event, ())],
            [lag for event in domains for lag in self.max_lags.get(event, ())],
        )


@once_per_problem
def _lags_into(problem: Problem) -> list[dict[EventId, list[Lag]]]:
    """The minima and the maxima that lead to each event."""
    network = network_of(problem)
    found: list[dict[EventId, list[Lag]]] = [defaultdict(list), defaultdict(list)]
    for into, lags in zip(found, (network.min_lags, network.max_lags), strict=True):
        for lag in lags:
            into[event_at(lag.until)].append(lag)
    return found
