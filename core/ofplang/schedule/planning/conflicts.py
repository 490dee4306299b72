"""Once there is proved to be no schedule: which limits and obstacles conflict, or which job is in the way."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from ofplang.schedule.analysis.blockages import entry_clash
from ofplang.schedule.analysis.excerpts import excerpt
from ofplang.schedule.analysis.findings import Culprit, Finding, downtime_of, holding, limits_conflict
from ofplang.schedule.analysis.shortages import shortages
from ofplang.schedule.analysis.walk import deadlock
from ofplang.schedule.contract import Cancel, Outcome, Role
from ofplang.schedule.model import FOREVER, JobId, Machine, Mode, Problem, Span, Stock
from ofplang.schedule.phrases import listed
from ofplang.schedule.planning.calling import Caller
from ofplang.schedule.planning.promises import with_promises

_SECONDS = 10
"""The user already has the answer, and waits only for the explanation."""
_MINIMUMS = Culprit("minimums", "")


class ConflictSearch:
    def __init__(self, caller: Caller) -> None:
        self.caller, self.problem = caller, with_promises(caller.incumbent.problem, ())
        self.deadline = min(caller.options.deadline, time.monotonic() + _SECONDS)

    def why_infeasible(self) -> list[Finding]:
        if clash := entry_clash(self.problem):
            return [clash, *self.job_in_the_way()]
        words = _suspects(self.problem)
        if not (conflict := self._conflict(list(words))):
            message = f"planner {self.caller.chosen.name} proved that no plan exists"
            return [Finding("infeasible", message), *self.job_in_the_way()]
        limits = [words[culprit] for culprit in conflict if culprit.kind == "limit"]
        obstacles = [words[culprit] for culprit in conflict if culprit.kind != "limit"]
        if limits:
            return [limits_conflict(limits, obstacles)]
        message = f"no plan exists while {listed(obstacles)}"
        return [Finding("infeasible", message, culprit=conflict[0]), *self.job_in_the_way()]

    def job_in_the_way(self) -> list[Finding]:
        """The last job in the roster without which the others can be planned."""
        jobs = {activity.job for activity in self.problem.activities}
        if len(jobs) < 2:
            return []
        for job in sorted(jobs, reverse=True):
            possible = self._is_possible(self._only(jobs - {job}))
            if possible is None:
                return []
            if possible:
                name = self.problem.jobs[job].name
                how = "even by itself" if self._is_possible(self._only({job})) is False else "beside the others"
                message = f"job {name} cannot be planned {how}; without it the rest can"
                return [Finding("jobs_not_plannable_together", message, culprit=Culprit("job", name))]
        return [Finding("jobs_not_plannable_together", "taking out any one job is not enough to plan the rest")]

    def _conflict(self, suspects: list[Culprit]) -> list[Culprit]:
        """Leave out each suspect in turn, for good if the rest still leave no schedule. Empty if none is the cause."""
        if not suspects or not self._is_possible(_with_only(self.problem, ())):
            return []
        conflict = dict.fromkeys(suspects)
        for suspect in reversed(suspects):
            if len(conflict) == 1 or self._should_stop():
                break
            if self._is_possible(_with_only(self.problem, conflict.keys() - {suspect})) is False:
                del conflict[suspect]
        return list(conflict)

    def _only(self, jobs: set[JobId]) -> Problem:
        activities = enumerate(self.problem.activities)
        return excerpt(self.problem, [index for index, activity in activities if activity.job in jobs])

    def _is_possible(self, problem: Problem) -> bool | None:
        """None if that could not be settled in time."""
        caller = self.caller
        if self._should_stop():
            return None
        if shortages(problem):
            return False
        for planner in caller.assistants(Role.CONSTRUCTOR):
            if caller.call(planner, problem, deadline=self.deadline).schedule:
                return True
        if deadlock(problem, self._should_stop):
            return False
        found = Cancel(caller.options.cancel)
        result = caller.call(
            caller.chosen, problem, deadline=self.deadline, cancel=found, on_schedule=lambda _: found.set()
        )
        return None if result.outcome is Outcome.UNKNOWN else result.schedule is not None

    def _should_stop(self) -> bool:
        return self.caller.options.should_stop() or time.monotonic() >= self.deadline


def _suspects(problem: Problem) -> dict[Culprit, str]:
    """What the user has stated and could lift, each in words for a message. Limits come first."""
    words = {Culprit("limit", limit.label): limit.label for limit in problem.limits if not limit.soft}
    words |= {Culprit("limit", spread.label): spread.label for spread in problem.spreads if not spread.soft}
    if any(precedence.lag for precedence in problem.precedences) or any(gap.least for gap in problem.min_gaps):
        words[_MINIMUMS] = "each gap keeps its `min`"
    words |= {Culprit("spot", spot.name): holding(spot) for spot in problem.spots if spot.held_by}
    words |= {Culprit("machine", m.name): downtime_of(m) for m in problem.machines if m.is_ever_down}
    recovering = (machine for machine in problem.machines if machine.recovery or machine.recovers_until > problem.now)
    words |= {Culprit("recovery", machine.name): f"{machine.name} has its recovery" for machine in recovering}
    for machine in problem.machines:
        if machine.setups:
            setups = "empty travel" if machine.setups.is_attached else "changeovers"
            words[Culprit("setups", machine.name)] = f"{machine.name} has its {setups}"
    people = {mode.attendance.person for activity in problem.activities for mode in activity.modes if mode.attendance}
    for name in (problem.machines[person].name for person in sorted(people)):
        words[Culprit("attendant", name)] = f"{name} must attend steps"
    return words | {Culprit("stock", s.name): f"{s.name} is down to {s.level}" for s in problem.stocks}


def _with_only(problem: Problem, suspects: Collection[Culprit]) -> Problem:
    """The Problem with every other suspect lifted."""
    most = sum(amount for activity in problem.activities for mode in activity.modes for _, amount in mode.draws)

    def plenty(stock: Stock) -> Stock:
        return stock._replace(level=stock.level + most, capacity=stock.capacity + most)

    def lifted(machine: Machine) -> Machine:
        if machine.is_ever_down and ("machine", machine.name) not in suspects:
            machine = machine._replace(busy=(), repeats=(), has_downtime=False, longest_shift=None)
        if ("recovery", machine.name) not in suspects:
            machine = machine._replace(recovery=0, recovers_until=0)
        return machine if ("setups", machine.name) in suspects else machine._replace(setups=None)

    @cache
    def unattended(modes: tuple[Mode, ...]) -> tuple[Mode, ...]:
        return tuple(
            mode._replace(attendance=None)
            if mode.attendance and ("attendant", problem.machines[mode.attendance.person].name) not in suspects
            else mode
            for mode in modes
        )

    return replace(
        problem,
        activities=tuple(activity._replace(modes=unattended(activity.modes)) for activity in problem.activities),
        limits=tuple(limit for limit in problem.limits if not limit.soft and ("limit", limit.label) in suspects),
        spreads=tuple(spread for spread in problem.spreads if not spread.soft and ("limit", spread.label) in suspects),
        precedences=tuple(one if _MINIMUMS in suspects else one._replace(lag=0) for one in problem.precedences),
        min_gaps=tuple(gap if _MINIMUMS in suspects else gap._replace(least=0) for gap in problem.min_gaps),
        spots=tuple(
            spot if ("spot", spot.name) in suspects else spot._replace(busy=_passing(spot.busy), held_by="")
            for spot in problem.spots
        ),
        machines=tuple(map(lifted, problem.machines)),
        stocks=tuple(stock if ("stock", stock.name) in suspects else plenty(stock) for stock in problem.stocks),
    )


def _passing(busy: tuple[Span, ...]) -> tuple[Span, ...]:
    return tuple(span for span in busy if span[1] < FOREVER)
