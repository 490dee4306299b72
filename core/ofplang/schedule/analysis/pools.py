"""Like resources as one resource with room for several, and handing out its members afterwards.

Intervals that never overlap more than k deep can always be shared out among k members, earliest first. So a
planner may count the members of a pool and leave the choice to `Pooled.spread`.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.equivalence import Equivalences, equivalences, mode_tags
from ofplang.schedule.analysis.stays import Stay, stays
from ofplang.schedule.model import (
    STAY_PUT,
    UNLIMITED,
    UNPLANNED,
    Activity,
    Kind,
    Machine,
    Mode,
    Problem,
    Route,
    Schedule,
    Span,
    Spot,
    SpotId,
)
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import network_of

Pools = dict[int, tuple[int, ...]]
"""The members of each pool, by the first of them, which stands for all."""


class PoolOverfull(ValueError):
    """A schedule has more uses of a pool at once than the pool has members."""


class _Merged(NamedTuple):
    """A tuple of modes with like members merged, and the way there and back."""

    modes: tuple[Mode, ...]
    inward: tuple[int, ...]
    outward: dict[tuple[int, frozenset[SpotId]], int]


class Pooled:
    """A Problem with each pool written as its first member.

    In `problem`, a resource serves as many uses at once as its capacity, and each of its busy spans is one use.
    """

    def __init__(self, original: Problem, like: Equivalences | None = None) -> None:
        """With no `like`, nothing is pooled."""
        self.original = original
        self.spot_pools: Pools = {c.members[0]: c.members for c in like.spots if c.poolable} if like else {}
        self.arm_pools: Pools = {c.members[0]: c.members for c in like.arms if c.poolable} if like else {}
        self.implied = like.implied if like else frozenset()
        self.spot_capacity = [len(self.spot_pools.get(spot, (spot,))) for spot in range(len(original.spots))]
        self.first_spot = {member: first for first, members in self.spot_pools.items() for member in members}
        self.first_arm = {member: first for first, members in self.arm_pools.items() for member in members}
        self._merged = self._merge_modes()
        self.contended = self._contended()
        """For each spot, whether more Objects may want it than it has room for."""
        self.problem = self._reduce(like.trips if like else original.routes)

    def shrink(self, schedule: Schedule) -> Schedule:
        """The same schedule, for `problem`. A change of member becomes staying put."""
        modes = tuple(
            mode if mode == UNPLANNED else merged.inward[mode]
            for merged, mode in zip(self._merged, schedule.modes, strict=True)
        )
        routes = []
        for move, route in zip(self.problem.moves, schedule.routes, strict=True):
            origin, destination = self.problem.spots_of(move, modes[move.source], modes[move.target])
            routes.append(STAY_PUT if origin == destination else self._pooled_route(route))
        return replace(schedule, modes=modes, routes=tuple(routes))

    def spread(self, schedule: Schedule, like: Schedule | None = None) -> Schedule:
        """The same schedule, for `original`, with the members that `like` uses wherever they are free."""
        return replace(schedule, modes=self._spread_modes(schedule, like), routes=self._spread_routes(schedule, like))

    def _merge_modes(self) -> list[_Merged]:
        tags = mode_tags(self.original)
        shared: dict[tuple[Mode, ...], tuple[Mode, ...]] = {}
        known = {}
        choices = [event.choice for event in network_of(self.original).events[: len(self.original.activities)]]
        for key, activity in dict(zip(choices, self.original.activities, strict=True)).items():
            kept: dict[object, tuple[int, Mode]] = {}
            inward, outward = [], {}
            for index, mode in enumerate(activity.modes):
                members = frozenset(spot for spot in mode.inputs + mode.outputs if spot in self.first_spot)
                pooled = self._pooled_mode(mode)
                identity = (pooled, *(index in tag for tag in tags.get(key, ()))) if members else index
                inward.append(kept.setdefault(identity, (len(kept), pooled))[0])
                outward[inward[-1], members] = index
            merged = tuple(mode for _, mode in kept.values())
            known[key] = _Merged(shared.setdefault(merged, merged), tuple(inward), outward)
        return [known[choice] for choice in choices]

    def _pooled_mode(self, mode: Mode) -> Mode:
        first = self.first_spot.get
        machines = tuple(sorted([machine for machine in mode.machines if machine not in self.implied]))
        inputs, outputs = tuple([first(s, s) for s in mode.inputs]), tuple([first(s, s) for s in mode.outputs])
        state = mode.state if any(self.original.machines[machine].setups for machine in machines) else None
        return mode._replace(machines=machines, inputs=inputs, outputs=outputs, state=state)

    def _pooled_route(self, route: Route) -> Route:
        arm = route.transporter
        return route if arm is None else Route(self.first_arm.get(arm, arm), route.duration)

    def _reduce(self, trips: Iterable[tuple[SpotId, SpotId]]) -> Problem:
        original, first = self.original, self.first_spot.get
        ways = {(first(p, p), first(q, q)): original.routes[p, q] for p, q in trips if first(p, p) != first(q, q)}
        merged = {routes: tuple(dict.fromkeys(map(self._pooled_route, routes))) for routes in set(ways.values())}
        spots, machines = list(original.spots), list(original.machines)
        for spot, members in self.spot_pools.items():
            spots[spot] = spots[spot]._replace(busy=_all_spans(original.spots, members), capacity=len(members))
        for arm, members in self.arm_pools.items():
            machines[arm] = machines[arm]._replace(busy=_all_spans(original.machines, members), capacity=len(members))
        for device in self.implied:
            machines[device] = machines[device]._replace(capacity=UNLIMITED)
        return replace(
            original,
            spots=tuple(
                spot if is_contended else spot._replace(capacity=UNLIMITED)
                for spot, is_contended in zip(spots, self.contended, strict=True)
            ),
            machines=tuple(machines),
            routes={trip: merged[routes] for trip, routes in ways.items()},
            activities=tuple(
                Activity(name, kind, job, new.modes, earliest, untouched)
                for (name, kind, job, _, earliest, untouched), new in zip(
                    original.activities, self._merged, strict=True
                )
            ),
            limits=tuple(
                limit._replace(when=(when[0], frozenset(self._merged[when[0]].inward[mode] for mode in when[1])))
                if (when := limit.when)
                else limit
                for limit in original.limits
            ),
        )

    def _contended(self) -> list[bool]:
        problem, merged = self.original, self._merged
        carried: dict[int, set[int]] = defaultdict(set)
        for move in problem.moves:
            carried[id(merged[move.source].modes)].add(move.object)
            carried[id(merged[move.target].modes)].add(move.object)
        visitors: list[set[int]] = [set() for _ in problem.spots]
        room = self.spot_capacity.copy()
        for index, spot in enumerate(problem.spots):
            first = self.first_spot.get(index, index)
            room[first] = max(0, room[first] - len(spot.busy))
        for key, modes in {id(new.modes): new.modes for new in merged}.items():
            for wanted in {spot for mode in modes for spot in mode.inputs + mode.outputs}:
                if len(visitors[wanted]) <= room[wanted]:
                    visitors[wanted] |= carried[key]
        return [len(objects) > free for objects, free in zip(visitors, room, strict=True)]

    def _spread_modes(self, schedule: Schedule, like: Schedule | None) -> tuple[int, ...]:
        by_pool: dict[SpotId, list[Stay]] = defaultdict(list)
        for stay in stays(self.problem, schedule) if self.spot_pools else ():
            if stay.spot in self.spot_pools:
                by_pool[stay.spot].append(stay)
        given: dict[int, list[SpotId]] = defaultdict(list)
        for pool, found in by_pool.items():
            found.sort(
                key=lambda stay: (stay.start, self.problem.activities[stay.activities[0]].kind is not Kind.ARRIVAL)
            )
            uses = [(stay.start, stay.end, self._wanted_member(stay, like)) for stay in found]
            members = _hand_out(self._free_from(self.original.spots, self.spot_pools[pool]), uses)
            for stay, member in zip(found, members, strict=True):
                for activity in stay.activities:
                    given[activity].append(member)
        return tuple(
            merged.outward[mode, frozenset(given.get(index, ()))]
            for index, (merged, mode) in enumerate(zip(self._merged, schedule.modes, strict=True))
        )

    def _wanted_member(self, stay: Stay, like: Schedule | None) -> SpotId | None:
        activity = self.original.activities[index := stay.activities[0]]
        choice = 0 if activity.kind is Kind.ARRIVAL else like.modes[index] if like else UNPLANNED
        if choice == UNPLANNED:
            return None
        mode = activity.modes[choice]
        return next((spot for spot in mode.inputs + mode.outputs if self.first_spot.get(spot) == stay.spot), None)

    def _spread_routes(self, schedule: Schedule, like: Schedule | None) -> tuple[Route, ...]:
        routes, starts = list(schedule.routes), schedule.departures
        for pool, members in self.arm_pools.items():
            moves = sorted(
                (i for i, route in enumerate(schedule.routes) if route.transporter == pool), key=starts.__getitem__
            )
            uses = [
                (starts[i], starts[i] + routes[i].duration, like.routes[i].transporter if like else None) for i in moves
            ]
            for move, arm in zip(moves, _hand_out(self._free_from(self.original.machines, members), uses), strict=True):
                routes[move] = Route(arm, routes[move].duration)
        return tuple(routes)

    def _free_from(self, resources: Sequence[Spot | Machine], members: Iterable[int]) -> dict[int, int]:
        """Spans that start later are the same for all members, so nothing is planned in them."""
        now = self.original.now
        return {m: max([now, *(end for start, end in resources[m].busy if start <= now)]) for m in members}


@once_per_problem
def pool(problem: Problem) -> Pooled:
    """The Problem with every class of like resources pooled where that cannot change the optimum."""
    return Pooled(problem, equivalences(problem))


def _all_spans(resources: Sequence[Spot | Machine], members: Iterable[int]) -> tuple[Span, ...]:
    return tuple(sorted(span for member in members for span in resources[member].busy))


def _hand_out(free_from: Mapping[int, int], uses: Iterable[tuple[int, int, int | None]]) -> Iterator[int]:
    """A member for each use, in order of start: the one that it wants, or else the one that has been free longest."""
    taken = sorted((time, member) for member, time in free_from.items())
    free: dict[int, None] = {}
    for start, end, wanted in uses:
        while taken and taken[0][0] <= start:
            free[heapq.heappop(taken)[1]] = None
        if not free:
            raise PoolOverfull(f"no member is free at {start}")
        member = wanted if wanted in free else next(iter(free))
        del free[member]
        heapq.heappush(taken, (end, member))
        yield member
