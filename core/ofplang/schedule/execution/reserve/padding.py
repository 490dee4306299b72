"""A Problem in which work takes its overrun too. The order of any schedule of it leaves room for a reserve."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

from ofplang.schedule.analysis.shortages import least_length
from ofplang.schedule.documents.overruns import Overrun
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.model import (
    Activity,
    Edge,
    Job,
    Limit,
    LimitKind,
    Machine,
    Mode,
    Moment,
    Problem,
    Route,
    Schedule,
    Spread,
)
from ofplang.schedule.model.crossings import crossings
from ofplang.schedule.network import network_of


class Padding:
    """`share` is how much of each overrun it allows for."""

    def __init__(self, lowered: Lowered, overruns: Overruns, share: float, *, keeps_deadlines: bool) -> None:
        self._plain, self._overruns, self._share = lowered.problem, overruns, share
        self._lab, self._route = lowered.lab, cache(self._padded_route)
        plain = self._plain
        self._longer = longer = replace(
            plain,
            machines=tuple(map(self._machine, plain.machines)),
            routes={trip: self._routes(routes) for trip, routes in plain.routes.items()},
            activities=self._activities(lowered),
            refill_options=tuple(one._replace(duration=self._general(one.duration)) for one in plain.refill_options),
            jobs=tuple(map(self._job, plain.jobs)),
        )
        self._least_gaps: dict[tuple[str, int], int] = {}
        limits = (self._limit(place, limit) for place, limit in enumerate(plain.limits))
        self.problem: Problem = replace(
            longer,
            limits=tuple(one for one in limits if keeps_deadlines or one.soft or one.kind is not LimitKind.DEADLINE),
            spreads=tuple(map(self._spread, plain.spreads)),
        )

    def padded(self, schedule: Schedule) -> Schedule:
        """Its times still tell its order, but they no longer fit."""
        refills = (one._replace(end=one.start + self._general(one.end - one.start)) for one in schedule.refills)
        return replace(schedule, routes=tuple(map(self._route, schedule.routes)), refills=tuple(refills))

    def unpadded(self, schedule: Schedule) -> Schedule:
        """The same starts, with the work on time."""
        plain = {self._route(route): route for routes in set(self._plain.routes.values()) for route in routes}
        lengths = {(one.device, one.replenisher): one.duration for one in self._plain.refill_options}
        refills = (one._replace(end=one.start + lengths[one.device, one.replenisher]) for one in schedule.refills)
        return replace(schedule, routes=tuple([plain.get(one, one) for one in schedule.routes]), refills=tuple(refills))

    def _with(self, overrun: Overrun, duration: int) -> int:
        return duration + math.ceil(round(self._share * overrun.of(duration), 6))

    def _general(self, duration: int) -> int:
        return self._with(self._overruns.general, duration)

    def _padded_route(self, route: Route) -> Route:
        overrun = self._overruns.of_transporter(self._lab.transporter_of(route))
        return route._replace(duration=self._with(overrun, route.duration))

    def _routes(self, routes: tuple[Route, ...]) -> tuple[Route, ...]:
        padded = tuple(map(self._route, routes))
        return padded if len(padded) == 1 else tuple(sorted(padded, key=lambda route: route.duration))

    def _machine(self, machine: Machine) -> Machine:
        if machine.setups is None:
            return machine
        overrun = self._overruns.of_transporter(machine.name)
        times = tuple(tuple([self._with(overrun, time) for time in row]) for row in machine.setups.times)
        return machine._replace(setups=machine.setups._replace(times=times))

    def _activities(self, lowered: Lowered) -> tuple[Activity, ...]:
        activities = list(self._plain.activities)
        padded: dict[object, tuple[Mode, ...]] = {}
        for activity, _, capability, _ in (task for rest in lowered.remainders for task in rest.tasks):
            if capability:
                if capability not in padded:
                    pairs = zip(capability.modes, map(self._overruns.of_mode, capability.offers), strict=True)
                    padded[capability] = tuple([self._mode(mode, overrun) for mode, overrun in pairs])
                activities[activity] = activities[activity]._replace(modes=padded[capability])
        return tuple(activities)

    def _mode(self, mode: Mode, overrun: Overrun) -> Mode:
        duration, attendance = self._with(overrun, mode.duration), mode.attendance
        if attendance and attendance.duration == mode.duration:
            attendance = attendance._replace(duration=duration)
        return mode._replace(duration=duration, attendance=attendance)

    def _job(self, job: Job) -> Job:
        """A promise is of work that is on time."""
        if job.promise is None or job.promise <= self._plain.now:
            return job
        return job._replace(promise=self._plain.now + self._general(job.promise - self._plain.now))

    def _limit(self, place: int, limit: Limit) -> Limit:
        """What counts from an end must hold even if that work is on time. Where it cannot, it is as tight as can be."""
        if limit.since is None:
            return limit
        return limit._replace(most=max(limit.most - self._padding_before(limit.since), self._least(place, limit)))

    def _least(self, place: int, limit: Limit) -> int:
        if limit.kind is LimitKind.GAP:
            like = limit.label, self._plain.activities[limit.until.of].job
            if like not in self._least_gaps or self._plain.now:
                lag = network_of(self._longer).max_lags[place]
                self._least_gaps[like] = least_length(self._longer, lag)
            return self._least_gaps[like]
        assert limit.since is not None
        if (limit.since.edge, limit.until.edge) != (Edge.MOVE_END, Edge.MOVE_START):
            return 0
        modes = self._longer.activities[self._plain.moves[limit.since.of].target].modes
        return max(modes[mode].duration for mode in (limit.when[1] if limit.when else range(len(modes))))

    def _spread(self, spread: Spread) -> Spread:
        ends = [[moment for moment in (one.since, one.until) if moment] for one in spread.stretches]
        uncertain = max(sum(map(self._padding_before, moments)) for moments in ends)
        settled = max(spread.settled, default=0) - min(spread.settled, default=0)
        return spread._replace(most=max(spread.most - uncertain, min(spread.most, settled)))

    def _padding_before(self, moment: Moment) -> int:
        """The most by which the moment can come before its padded time."""
        if moment.edge is Edge.ACTIVITY_END:
            pairs = zip(self._longer.activities[moment.of].modes, self._plain.activities[moment.of].modes, strict=True)
            return max(longer.duration - plain.duration for longer, plain in pairs)
        if moment.edge is Edge.MOVE_END:
            ways = crossings(self._plain)[moment.of].by_keys.values()
            routes = {route for way in ways for route in way.routes}
            return max((self._route(route).duration - route.duration for route in routes), default=0)
        return 0
