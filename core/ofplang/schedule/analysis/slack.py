"""A schedule between its earliest and its latest times, for searches that rework one stretch of it."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import PRIORITY_STAGES, Problem, Schedule
from ofplang.schedule.network import Cost, EventId, Network, event_at


class Slack(NamedTuple):
    order: Order
    schedule: Schedule
    """At its earliest times."""
    early: list[int]
    late: list[int]
    """The latest times that keep the order, the makespan and every time that counts as far as the leading cost."""
    events: list[EventId]
    """By earliest time, with the makespan last. Every link leads forward."""
    settled: int
    """How many events come first because they are Objects that are there already."""

    @property
    def makespan(self) -> int:
        return self.early[self.order.network.makespan]

    def any_stretch(self, size: int, chance: Random) -> range:
        """Ranks in `events`. The two ends are as likely to be in it as the middle."""
        count = len(self.events)
        first = chance.randint(self.settled - size // 2, count - size // 2)
        first = max(self.settled, min(first, count - size))
        stop = min(count, first + size)
        while self._may_split_batch(first):
            first -= 1
        while stop < count and self._may_split_batch(stop):
            stop += 1
        return range(first, stop)

    def _may_split_batch(self, rank: int) -> bool:
        if not self.order.batches or rank <= self.settled:
            return False
        time = self.early[self.events[rank]]
        return time == self.early[self.events[rank - 1]] and any(self.early[e] == time for e, *_ in self.order.batches)


def leading_cost(network: Network) -> Cost | None:
    """The first stage of the stated objective that counts time."""
    return next((cost for cost in network.objective if cost.times and cost.stage not in PRIORITY_STAGES), None)


def urgent_costs(network: Network) -> list[Cost]:
    """The stages that count time for the jobs of a higher priority."""
    return [cost for cost in network.objective if cost.times and cost.stage in PRIORITY_STAGES]


def slack(problem: Problem, schedule: Schedule) -> Slack | None:
    order = Order(problem, schedule)
    network, early = order.network, order.earliest({})
    if early is None:
        return None
    late = [early[network.makespan] - duration for duration in order.durations]
    for cost in filter(None, (*urgent_costs(network), leading_cost(network))):
        for point, _ in cost.times:
            late[event_at(point)] = early[event_at(point)]
    for event in reversed(order.events):
        for later, gap in (*order.follows[event].items(), *order.queues[event].items()):
            late[event] = min(late[event], late[later] - gap)
        late[event] = max(late[event], early[event])
    resting = [i for i, event in enumerate(network.events) if event.is_fixed and event.earliest <= network.now]
    apart = {*resting, network.makespan}
    others = sorted((event for event in order.events if event not in apart), key=early.__getitem__)
    return Slack(order, order.schedule_at(early), early, late, [*resting, *others, network.makespan], len(resting))
