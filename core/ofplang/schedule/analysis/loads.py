"""The least that the work asks of each group of resources, whichever options are taken."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.analysis.paths import Tails
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.stocks import fewest_refills
from ofplang.schedule.analysis.windows import heads_of, tails_of
from ofplang.schedule.model import UNLIMITED, Problem
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import EventId, Network, Occupancy, Option, ResourceId, Use, network_of, with_refills

Group = frozenset[ResourceId]
"""Resources of which a demand takes one."""


class Demand(NamedTuple):
    head: int
    length: int
    tail: int
    """The least time from its end until its job is complete."""
    job: EventId | None
    """That job's completion."""


class Load(NamedTuple):
    """Demands of which no more than `room` can be met at once."""

    room: int
    demands: list[Demand]

    @property
    def time(self) -> float:
        """How long the demands keep all of the room busy."""
        return sum(demand.length for demand in self.demands) / self.room


class Usage(NamedTuple):
    """Every option of a choice uses one of a group."""

    group: Group
    length: int
    overrun: int
    """The most by which the use outlasts its event."""
    sharers: int
    """The most events that can make the use as one."""


@once_per_problem
def loads(problem: Problem) -> list[Load]:
    pooled = pool(problem).problem
    return loads_between(pooled, heads_of(pooled), tails_of(pooled))


def loads_between(problem: Problem, heads: list[int], tails: Tails) -> list[Load]:
    """The loads of a pooled Problem, given the least time before and after each event."""
    network = network_of(problem)
    demands: dict[Group, list[Demand]] = defaultdict(list)
    for group, demand in (*_of_the_work(problem, heads, *tails), *_of_refills(problem, tails.times)):
        demands[group].append(demand)
    by_least: dict[ResourceId, list[Group]] = defaultdict(list)
    for group in demands:
        by_least[min(group)].append(group)
    found = []
    for group in demands:
        within = [inner for resource in group for inner in by_least.get(resource, ()) if inner <= group]
        found.append(Load(room_of(network, group), [demand for inner in within for demand in demands[inner]]))
    return found


def room_of(network: Network, group: Group) -> int:
    return sum(network.resources[resource].capacity for resource in group)


def _of_the_work(
    problem: Problem, heads: list[int], tails: list[int], jobs: list[EventId | None]
) -> Iterator[tuple[Group, Demand]]:
    """Only what must be over before some job is complete."""
    network = network_of(problem)
    shortest = [event.choice.shortest for event in network.events]
    choices = {event.choice for event in network.events}
    usages = {choice: list(groups_used(choice.options)) for choice in choices}
    stays = {choice: list(groups_occupied(network, choice.options)) for choice in choices}
    for owner, event in enumerate(network.events):
        for group, length, overrun, sharers in usages[event.choice] if jobs[owner] is not None else ():
            if share := length // sharers:
                yield group, Demand(heads[owner], share, tails[owner] - shortest[owner] - overrun, jobs[owner])
        for group, opening, closing in stays[event.choice]:
            parts = dict.fromkeys((event.related[opening], owner, event.related[closing]))
            counted = [part for part in parts if jobs[part] is not None]
            if length := sum([shortest[part] for part in counted]):
                head, last = heads[owner] - (shortest[counted[0]] if opening else 0), counted[-1]
                yield group, Demand(head, length, tails[last] - shortest[last], jobs[last])


def _of_refills(problem: Problem, tails: list[int]) -> Iterator[tuple[Group, Demand]]:
    """A refill that is needed comes before some draw."""
    if not (needed := +fewest_refills(problem)):
        return
    network = with_refills(problem, needed, needed)
    after: dict[tuple[EventId, ...], list[int]] = defaultdict(list)
    for event, tail in zip(network.events, tails, strict=False):
        for stock in {stock for option in event.choice.options for stock, _ in option.draws}:
            after[network.stocks[stock].fills].append(tail)
    for fills, following in after.items():
        for group, length, overrun, _ in groups_used(network.events[fills[0]].choice.options) if fills else ():
            yield from [(group, Demand(network.now, length, min(following) - overrun, None))] * len(fills)


def groups_used(options: tuple[Option, ...]) -> Iterator[Usage]:
    """A resource that all options use is a group by itself. Of the rest, the first of each make one, and so on."""
    uses = [{use.resource: use for use in option.uses} for option in options]
    shared = [resource for resource in uses[0] if all(resource in other for other in uses)] if uses else []
    rows: list[tuple[Use, ...]] = [tuple([own[resource] for own in uses]) for resource in shared]
    rows += zip(*([use for use in own.values() if use.resource not in shared] for own in uses), strict=False)
    sharers = max([option.batch.size for option in options if option.batch], default=1)
    for row in rows:
        if length := min([use.length for use in row]):
            overrun = max([use.length - option.duration for use, option in zip(row, options, strict=True)])
            yield Usage(frozenset([use.resource for use in row]), length, overrun, sharers)


def groups_occupied(network: Network, options: tuple[Option, ...]) -> Iterator[tuple[Group, int, int]]:
    """Each group that all options occupy one of, from an opener that they share to a closer or the event itself."""
    alike: dict[tuple[int, int | None], list[Occupancy]] = defaultdict(list)
    for option in options:
        for occupancy in option.occupies:
            alike[occupancy.opener, 0 if occupancy.opener else occupancy.closer].append(occupancy)
    for (opener, _), found in alike.items():
        group, closers = frozenset([one.resource for one in found]), {one.closer or 0 for one in found}
        if len(found) == len(options) and all(network.resources[r].capacity < UNLIMITED for r in group):
            yield group, opener, closers.pop() if len(closers) == 1 else 0
