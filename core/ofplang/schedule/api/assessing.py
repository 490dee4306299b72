"""What the order of one schedule is worth when work may overrun: its times with a reserve, and what is left exposed."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.objective import Worth, worth
from ofplang.schedule.analysis.settling import entry_events
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.documents.overruns import Overrun
from ofplang.schedule.execution import work
from ofplang.schedule.execution.graph import graph_of
from ofplang.schedule.execution.overruns import NONE, Overruns
from ofplang.schedule.execution.relations import relations_of
from ofplang.schedule.execution.reserve.demands import Conflict
from ofplang.schedule.execution.reserve.finding import Reserve, reserve_of
from ofplang.schedule.execution.reserve.pieces import Begun, Premises
from ofplang.schedule.execution.reserve.temporal import FLOAT_ERROR
from ofplang.schedule.execution.setups import all_setups
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.lowering.plan.planned import without_idle_refills
from ofplang.schedule.model import FOREVER, Schedule
from ofplang.schedule.network import EventId, solution_of

_ROUNDED_SHARE = 0.05


class RunSoFar(NamedTuple):
    """What a live run knows beyond its document."""

    default_overrun: Overrun = NONE
    loads_and_setups: Callable[[Data], Iterable[Entry]] = all_setups
    """Those of a plan."""
    begun: Mapping[work.Key, Begun] = {}
    shares: Mapping[Hashable, float] | None = None
    """What the plan in force, if there is one, leaves to each limit that it does not protect, by `limit_of`."""
    shortest: Mapping[str, int] = {}
    """What that plan chose for each spread."""
    keeps_order: bool = False
    """Whether its order will do, as long as it is no less safe than it was."""


class Assessed(NamedTuple):
    schedule: Schedule
    """With the times that it has if no work is late."""
    worth: Worth
    unprotected: list[Data]
    shortest: Mapping[str, int]

    def rank(self, named: Mapping[Hashable, float] | None) -> tuple[object, ...]:
        """The less the better. A limit that was protected stays so if it can. Then come the misses that are sure."""
        newly = [one for one in self.unprotected if named is not None and limit_of(one) not in named]
        misses = self._misses
        exposures = [
            _exposure(one for one in self.unprotected if (one["kind"] == "deadline") == is_deadline)
            for is_deadline in (False, True)
        ]
        return bool(newly), misses, len(newly), exposures, self.worth

    def is_as_safe_as(self, named: Mapping[Hashable, float] | None) -> bool:
        losses = ((named or {}).get(limit_of(one), math.inf) - one["share"] for one in self.unprotected)
        return not any(self._misses) and all(loss <= _ROUNDED_SHARE for loss in losses)

    @property
    def _misses(self) -> tuple[int, ...]:
        """Where every limit is protected, a miss on paper comes only from the rounding of history."""
        return self.worth.soft_misses if self.unprotected else (0,) * len(self.worth.soft_misses)


def _exposure(limits: Iterable[Data]) -> float:
    """It is rounded, so that a trifle of safety does not outweigh the objective."""
    return round(sum(1.0 - one["share"] for one in limits), 1)


class Assessor:
    def __init__(self, lowered: Lowered, run: RunSoFar) -> None:
        self.overruns = Overruns(lowered.lab.environment, run.default_overrun)
        self._lowered, self._run, self._relations = lowered, run, relations_of(lowered.gap_pairs)
        self._premises = Premises(self.overruns, lowered.problem.machines, run.begun, run.shares or ())
        self._unlimited = replace(lowered.problem, limits=(), spreads=())
        """Here the reserve keeps the limits, and nothing else may put work off."""

    def no_earlier(self, schedule: Schedule) -> Schedule | None:
        """Its times may be out of date."""
        return retime(self._unlimited, schedule, dict(enumerate(solution_of(self._unlimited, schedule).starts)))

    def assess(self, schedule: Schedule, shortest: Mapping[str, int], to_beat: Worth | None) -> Assessed | None:
        """Nothing starts earlier than the schedule says. None if it is not valid.

        With a worth `to_beat`, which is that of a plan that protects every limit, it is None too if it cannot win.
        """
        problem, run = self._lowered.problem, self._run
        schedule = without_idle_refills(problem, schedule)
        if to_beat and worth(problem, schedule) >= to_beat:
            return None
        rendered = self._lowered.render(schedule)
        if (order := rendered.release_order()) is None:
            return None
        plan = rendered.plan if "jobs" in rendered.plan else _as_one_job(rendered.plan)
        graph = graph_of(plan, order, self._relations, run.loads_and_setups(plan), shortest)
        try:
            reserve = reserve_of(graph, plan, self._premises, must_protect=bool(to_beat))
        except Conflict:
            return None
        planned = {rendered.events[place]: work.key_of(plan["activities"][place]) for place in order}
        for timed in filter(None, (self._on_time(schedule, planned, reserve), schedule)):
            if not (found := worth(problem, timed)).hard_misses:
                return Assessed(timed, found, reserve.unprotected, {gap.name: gap.shortest for gap in graph.gaps})
        return None

    def _on_time(
        self, schedule: Schedule, keys: Mapping[EventId | None, work.Key], reserve: Reserve
    ) -> Schedule | None:
        """Objects are fetched as late as can be. Times are rounded down, so that they hold nothing else back."""
        if not reserve.releases:
            return schedule
        releases = {event: reserve.releases[key] for event, key in keys.items() if event is not None}
        starts = {event: release.on_time for event, release in releases.items()}
        fetches = (event for event in entry_events(self._unlimited) if event in releases)
        starts |= {event: releases[event].harmless for event in fetches if releases[event].harmless < FOREVER}
        not_before = {event: math.floor(start + FLOAT_ERROR) for event, start in starts.items()}
        return retime(self._unlimited, schedule, not_before)


def _as_one_job(plan: Data) -> Data:
    named = [entry if entry["kind"] == work.REFILL else entry | {"job": LONE_JOB} for entry in plan["activities"]]
    return plan | {"activities": named}
