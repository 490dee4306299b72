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
    UNPLANNED,
    Activity,
    ActivityId,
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
    SpotId,
    Spread,
)
from ofplang.schedule.model.crossings import crossings
from ofplang.schedule.network import network_of


class Padding:
    """`share` is how much of each overrun it allows for.

    A step may overrun by more than a limit lets its plate wait afterwards. The move out of it must then be ready to
    start at any time in between. So that move is padded in the step's place, which keeps the arm free for it.
    """

    def __init__(self, lowered: Lowered, overruns: Overruns, share: float, *, keeps_deadlines: bool) -> None:
        self._plain, self._lowered, self._overruns, self._share = lowered.problem, lowered, overruns, share
        self._route = cache(self._padded_route)
        self._passed_on: dict[SpotId, int] = {}
        """How much longer still the moves out of a spot take."""
        self._longer = self._lengthened()
        self._least_gaps: dict[tuple[str, int], int] = {}
        if passed_on := self._excess_by_spot():
            self._passed_on = passed_on
            self._longer, self._least_gaps = self._lengthened(), {}
        limits = (self._limit(place, limit) for place, limit in enumerate(self._plain.limits))
        self.problem: Problem = replace(
            self._longer,
            limits=tuple(one for one in limits if keeps_deadlines or one.soft or one.kind is not LimitKind.DEADLINE),
            spreads=tuple(map(self._spread, self._plain.spreads)),
        )

    def padded(self, schedule: Schedule) -> Schedule:
        """Its times still tell its order, but they no longer fit."""
        refills = (one._replace(end=one.start + self._general(one.end - one.start)) for one in schedule.refills)
        return replace(schedule, routes=_same_routes(schedule, self._plain, self._longer), refills=tuple(refills))

    def unpadded(self, schedule: Schedule) -> Schedule:
        """The same starts, with the work on time."""
        lengths = {(one.device, one.replenisher): one.duration for one in self._plain.refill_options}
        refills = (one._replace(end=one.start + lengths[one.device, one.replenisher]) for one in schedule.refills)
        return replace(schedule, routes=_same_routes(schedule, self._longer, self._plain), refills=tuple(refills))

    def _lengthened(self) -> Problem:
        plain = self._plain
        routes = cache(self._routes)
        return replace(
            plain,
            machines=tuple(map(self._machine, plain.machines)),
            routes={trip: routes(own, self._passed_on.get(trip[0], 0)) for trip, own in plain.routes.items()},
            activities=self._activities(),
            refill_options=tuple(one._replace(duration=self._general(one.duration)) for one in plain.refill_options),
            jobs=tuple(map(self._job, plain.jobs)),
        )

    def _excess_by_spot(self) -> dict[SpotId, int]:
        """By how much the end of the work on each spot is less certain than its limits allow."""
        found: dict[SpotId, int] = {}
        uncertain: dict[Moment, int] = {}
        for place, limit in enumerate(self._plain.limits):
            if limit.since and (step := self._step_at(limit.since)) is not None:
                inherited = uncertain.get(limit.since, 0)
                excess = self._least(place, limit) + self._padding_before(limit.since) - limit.most
                if (excess := inherited + min(excess, self._padding_before(Moment(Edge.ACTIVITY_END, step)))) > 0:
                    if limit.until.edge is Edge.MOVE_START:
                        uncertain[Moment(Edge.MOVE_END, limit.until.of)] = excess
                    spots = (spot for mode in self._plain.activities[step].modes for spot in mode.outputs)
                    found |= {spot: max(excess, found.get(spot, 0)) for spot in spots}
        return found

    def _step_at(self, moment: Moment) -> ActivityId | None:
        """The step whose overrun a limit from that moment has to take in."""
        if moment.edge is Edge.MOVE_END:
            return self._plain.moves[moment.of].target
        return moment.of if moment.edge is Edge.ACTIVITY_END else None

    def _with(self, overrun: Overrun, duration: int) -> int:
        return duration + math.ceil(round(self._share * overrun.of(duration), 6))

    def _general(self, duration: int) -> int:
        return self._with(self._overruns.general, duration)

    def _padded_route(self, route: Route) -> Route:
        overrun = self._overruns.of_transporter(self._lowered.lab.transporter_of(route))
        return route._replace(duration=self._with(overrun, route.duration))

    def _routes(self, routes: tuple[Route, ...], passed_on: int) -> tuple[Route, ...]:
        padded = (route._replace(duration=route.duration + passed_on) for route in map(self._route, routes))
        return tuple(sorted(padded, key=lambda route: route.duration))

    def _machine(self, machine: Machine) -> Machine:
        if machine.setups is None:
            return machine
        overrun = self._overruns.of_transporter(machine.name)
        times = tuple(tuple([self._with(overrun, time) for time in row]) for row in machine.setups.times)
        return machine._replace(setups=machine.setups._replace(times=times))

    def _activities(self) -> tuple[Activity, ...]:
        activities = list(self._plain.activities)
        padded: dict[object, tuple[Mode, ...]] = {}
        for activity, _, capability, _ in (task for rest in self._lowered.remainders for task in rest.tasks):
            if capability:
                if capability not in padded:
                    pairs = zip(capability.modes, map(self._overruns.of_mode, capability.offers), strict=True)
                    padded[capability] = tuple([self._mode(mode, overrun) for mode, overrun in pairs])
                activities[activity] = activities[activity]._replace(modes=padded[capability])
        return tuple(activities)

    def _mode(self, mode: Mode, overrun: Overrun) -> Mode:
        passed_on = min((self._passed_on.get(spot, 0) for spot in mode.outputs), default=0)
        duration, attendance = max(mode.duration, self._with(overrun, mode.duration) - passed_on), mode.attendance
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


def _same_routes(schedule: Schedule, source: Problem, target: Problem) -> tuple[Route, ...]:
    """A schedule's routes in one Problem, as those of another that differs in their durations."""
    routes = []
    for move, route in zip(source.moves, schedule.routes, strict=True):
        modes = schedule.modes[move.source], schedule.modes[move.target]
        ways = () if UNPLANNED in modes else target.routes_between(*source.spots_of(move, *modes))
        routes.append(next((way for way in ways if way.transporter == route.transporter), route))
    return tuple(routes)
