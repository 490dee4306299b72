"""Planning with a reserve for late work: several orders are tried, and the one that protects the most limits wins."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule import planning
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.api.assessing import Assessed, Assessor, RunSoFar
from ofplang.schedule.api.judging import Judge
from ofplang.schedule.contract import Outcome, Role
from ofplang.schedule.execution.reserve.padding import Padding
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.model import UNPLANNED, LimitKind, Schedule
from ofplang.schedule.planning.pipeline import constructed
from ofplang.schedule.planning.request import Planned, Progress, Request

_OF_ONE_TRY = ("plan_constructed", "plan_not_constructed", "plan_not_found")


class _Trial(NamedTuple):
    assessed: Assessed
    padding: Padding | None = None
    planned: Planned | None = None
    """None for the order of the plan that is being replaced."""


def plan_with_reserve(
    lowered: Lowered, request: Request, judge: Judge, run: RunSoFar | None
) -> tuple[Planned, Assessed | None]:
    """The assessment is that of the schedule, if there is one."""
    return _Search(lowered, request, judge, run or RunSoFar()).plan()


class _Search:
    def __init__(self, lowered: Lowered, request: Request, judge: Judge, run: RunSoFar) -> None:
        self._lowered, self._problem, self._request, self._judge = lowered, lowered.problem, request, judge
        self._run, self._assessor = run, Assessor(lowered, run)
        self._is_constructor = planning.installed_planners().find(request.planner).role is Role.CONSTRUCTOR
        self._quick = request if self._is_constructor else replace(request, planner="greedy", planner_options={})
        self._trials: list[_Trial] = []
        """The best first, and of equals the earliest."""
        self._bound = lower_bound(self._problem)
        self._assessing_seconds = 0.0

    def plan(self) -> tuple[Planned, Assessed | None]:
        previous = self._lowered.previous
        if previous and UNPLANNED not in previous.modes:
            # With nothing earlier than before, it is as safe as it was while all work has stayed within its overrun.
            self._offer(self._assessor.no_earlier(previous), shortest=self._run.shortest)
            if self._run.keeps_order and self._is_as_safe_as_before and (kept := self._concluded(None)):
                return kept
            if self._has_time or not self._is_protected:
                self._offer(retime(self._problem, previous))
        plain = self._plan(None, self._quick)
        has_searched = plain.schedule is None and not self._is_constructor
        if has_searched:
            plain = self._plan(None, self._request)
        if plain.schedule is None:
            return self._concluded(plain) or (plain, None)
        padding = self._build_with_padding(plain)
        if not self._is_constructor:
            self._search(padding, has_searched=has_searched)
        return self._concluded(plain) or (planning.plan(self._problem, self._request, judge=self._judge), None)

    @property
    def _is_protected(self) -> bool:
        return bool(self._trials) and not self._trials[0].assessed.unprotected

    @property
    def _is_as_safe_as_before(self) -> bool:
        """Before a first plan, no limit has been named as unprotected."""
        return bool(self._trials) and self._trials[0].assessed.is_as_safe_as(self._run.shares)

    @property
    def _is_closed(self) -> bool:
        """Whether nothing can be better."""
        return self._is_protected and self._trials[0].assessed.worth.values <= self._bound

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._request.deadline - self._assessing_seconds and not self._request.cancel.is_set

    def _build_with_padding(self, plain: Planned) -> Padding:
        """From the most padding to the least, until every limit is protected. Returns the one to search with."""
        overruns = self._assessor.overruns
        most = Padding(self._lowered, overruns, 1, keeps_deadlines=True)
        if not self._is_closed:
            self._try(most, self._quick)
        if self._has_time or not self._is_protected:
            self._offer(plain.schedule, planned=plain)
        has_deadlines = any(limit.kind is LimitKind.DEADLINE and not limit.soft for limit in self._problem.limits)
        for share in (1, 0.5) if has_deadlines else (0.5,):
            is_missing = bool(self._trials) and any(self._trials[0].assessed.worth.soft_misses)
            if self._has_time and not (self._is_as_safe_as_before or is_missing):
                self._try(Padding(self._lowered, overruns, share, keeps_deadlines=False), self._quick)
        return (self._is_protected and self._trials[0].padding) or most

    def _search(self, padding: Padding, *, has_searched: bool) -> None:
        """With padding, and then without it if time is left, as that may need no reserve and has the true bound."""
        if self._has_time and not self._is_closed:
            self._try(padding, self._request, 1 if self._is_protected or has_searched else 0.5)
        if self._has_time and not (self._is_closed or has_searched):
            self._try(None, self._request)

    def _try(self, padding: Padding | None, request: Request, share_of_time: float = 1) -> None:
        planned = self._plan(padding, request, share_of_time)
        if schedule := planned.schedule:
            self._offer(retime(self._problem, padding.unpadded(schedule)) if padding else schedule, padding, planned)

    def _plan(self, padding: Padding | None, request: Request, share_of_time: float = 1) -> Planned:
        """Only the plan that wins is verified."""
        now, previous = time.monotonic(), self._lowered.previous
        deadline = now + share_of_time * (request.deadline - self._assessing_seconds - now)
        request = replace(request, deadline=deadline, on_progress=None)
        if padding:
            previous = previous and padding.padded(previous)
            return planning.plan(padding.problem, request, judge=lambda _: (), previous=previous)
        planned = planning.plan(self._problem, request, judge=lambda _: (), previous=previous)
        self._bound = max(self._bound, planned.bound)
        return planned

    def _offer(
        self,
        schedule: Schedule | None,
        padding: Padding | None = None,
        planned: Planned | None = None,
        shortest: Mapping[str, int] | None = None,
    ) -> None:
        began, to_beat = time.monotonic(), self._trials[0].assessed.worth if self._is_protected else None
        schedule = schedule and self._lowered.made_safe(schedule)
        if assessed := schedule and self._assessor.assess(schedule, shortest or {}, to_beat):
            self._trials.append(_Trial(assessed, padding, planned))
            self._trials.sort(key=lambda trial: trial.assessed.rank(self._run.shares))
            if self._request.on_progress:
                self._request.on_progress(Progress(self._trials[0].assessed.worth.values, self._bound))
        self._assessing_seconds = max(self._assessing_seconds, 2 * (time.monotonic() - began))

    def _concluded(self, plain: Planned | None) -> tuple[Planned, Assessed] | None:
        """The best that the verifier accepts."""
        for assessed, _, planned in self._trials:
            if self._lowered.is_safe(assessed.schedule) and not self._judge(assessed.schedule):
                stated, found = self._problem.stated_stages.stop, planned or plain
                is_proved = assessed.worth.values[:stated] == self._bound[:stated]
                is_proved &= not any(assessed.worth.broken_promises)
                notes = [one for one in found.diagnostics if one.code not in _OF_ONE_TRY] if found else []
                return Planned(
                    outcome=Outcome.OPTIMAL if is_proved else Outcome.FEASIBLE,
                    schedule=assessed.schedule,
                    bound=self._bound,
                    diagnostics=(*notes, *[constructed(is_proved)] * self._is_constructor),
                    stats=found.stats and found.stats._replace(bound=self._bound) if found else None,
                ), assessed
        return None
