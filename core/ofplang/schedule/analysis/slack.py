"""A schedule between its earliest and its latest times, for searches that rework one stretch of it."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import Cost, EventId, Network, event_at


class Slack(NamedTuple):
    order: Order
    schedule: Schedule
    """At its earliest times."""
    early: list[int]
    late: list[int]
    """The latest times that keep the order, the makespan and every time that the leading cost counts."""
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
        return range(first, min(count, first + size))


def leading_cost(network: Network) -> Cost | None:
    """The first stage that counts time."""
    return next((cost for cost in network.objective if cost.times), None)


def slack(problem: Problem, schedule: Schedule) -> Slack | None:
    order = Order(problem, schedule)
    network, early = order.network, order.earliest({})
    if early is None:
        return None
    late = [early[network.makespan] - duration for duration in order.durations]
    cost = leading_cost(network)
    for point, _ in cost.times if cost else ():
        late[event_at(point)] = early[event_at(point)]
    for event in reversed(order.events):
        for later, gap in (*order.follows[event].items(), *order.queues[event].items()):
            late[event] = min(late[event], late[later] - gap)
        late[event] = max(late[event], early[event])
    resting = [i for i, event in enumerate(network.events) if event.is_fixed and event.earliest <= network.now]
    apart = {*resting, network.makespan}
    others = sorted((event for event in order.events if event not in apart), key=early.__getitem__)
    return Slack(order, order.schedule_at(early), early, late, [*resting, *others, network.makespan], len(resting))
