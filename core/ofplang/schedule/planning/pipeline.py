"""From a Problem to a verified schedule: proofs, a start, the search, the last pass, the verifier."""

from __future__ import annotations

import time
from collections.abc import Iterable

from ofplang.schedule.analysis.objective import count_miss_stages, makespan, worth
from ofplang.schedule.analysis.settling import listed_first, settle
from ofplang.schedule.analysis.shifting import shift
from ofplang.schedule.analysis.shortages import shortages
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.analysis.walk import deadlock
from ofplang.schedule.contract import Outcome, Role
from ofplang.schedule.diagnostics import Diagnostic, warning
from ofplang.schedule.model import UNPLANNED, Kind, Problem, Schedule
from ofplang.schedule.network import solution_of
from ofplang.schedule.planning.calling import Caller, lacks
from ofplang.schedule.planning.conflicts import ConflictSearch
from ofplang.schedule.planning.incumbent import Candidate, Incumbent
from ofplang.schedule.planning.promises import KeptPromises, choose_promises, kept_by
from ofplang.schedule.planning.registry import installed_planners, settings_for
from ofplang.schedule.planning.request import Judge, Planned, Request
from ofplang.schedule.planning.stats import Stats, model_stats

_SETTLING_SECONDS = 40e-6
"""Kept back from the search, for the last pass over each activity and move."""


def check_request(request: Request) -> None:
    """Raises `UsageError` for an unknown planner or planner option."""
    settings_for(installed_planners().find(request.planner), request.planner_options)


def can_plan(request: Request, problem: Problem) -> bool:
    """Whether the planner declares every feature that the Problem needs."""
    return not lacks(installed_planners().find(request.planner), problem)


def plan(problem: Problem, request: Request, *, judge: Judge, previous: Schedule | None = None) -> Planned:
    """Schedules are verified only at the end. If that shows the search was misled, it runs again and verifies each."""
    run = _Run(problem, request, judge)
    planned = run.plan(previous)
    if not run.was_misled or run.caller.options.should_stop():
        return planned
    run = _Run(problem, request, judge)
    run.caller.trusts_assistants = False
    return run.plan(previous)


def constructed(is_proved: bool) -> Diagnostic:
    verdict = "it meets the lower bound, so none is better" if is_proved else "a better one may exist"
    return warning("plan_constructed", f"this plan was built, not searched for; {verdict}")


class _Run:
    def __init__(self, problem: Problem, request: Request, judge: Judge) -> None:
        self.problem, self.chosen = problem, installed_planners().find(request.planner)
        self.incumbent = Incumbent(problem, request, judge)
        reserve = _SETTLING_SECONDS * (len(problem.activities) + len(problem.moves))
        self.caller = Caller(self.incumbent, self.chosen, request.deadline - reserve)
        self.hint_makespan: int | None = None
        self.was_misled = False
        """Whether the search took for its best a schedule that the verifier then rejected."""

    def plan(self, previous: Schedule | None) -> Planned:
        problem, incumbent = self.problem, self.incumbent
        if missing := lacks(self.chosen, problem):
            needs = ", ".join(missing)
            message = f"planner {self.chosen.name} does not handle {needs}, which this plan needs: ask for another"
            return self._no_plan(Outcome.UNKNOWN, [warning("planner_unsupported", message)])
        if refusals := shortages(problem):
            return self._no_plan(Outcome.INFEASIBLE, refusals)
        self._start(previous)
        self.caller.preview()
        if incumbent.best is None and (refusals := deadlock(problem, self.caller.options.should_stop)):
            culprit = ConflictSearch(self.caller).job_in_the_way() if self.chosen.role is Role.EXACT else []
            return self._no_plan(Outcome.INFEASIBLE, refusals + culprit)
        kept = self._search()
        if kept.infeasible and incumbent.best is None:
            return self._no_plan(Outcome.INFEASIBLE, ConflictSearch(self.caller).why_infeasible())
        if (final := self._verified(previous)) is None:
            return self._no_plan(Outcome.UNKNOWN, [self._nothing_found()])
        return self._conclude(final, kept)

    def _start(self, previous: Schedule | None) -> None:
        """The plan being replaced comes first, moved as little as need be, so that it wins any tie."""
        if previous and UNPLANNED not in previous.modes:
            for not_before in dict(enumerate(solution_of(self.problem, previous).starts)), None:
                self._offer(retime(self.problem, previous, not_before), None)
            self._shift(previous, None)
        is_constructor = self.chosen.role is Role.CONSTRUCTOR
        for planner in [self.chosen] if is_constructor else self.caller.assistants(Role.CONSTRUCTOR):
            if built := self.caller.contribute(planner, self.problem, previous=previous).schedule:
                self._shift(built, planner.name)
        self.hint_makespan = self.incumbent.best and makespan(self.problem, self.incumbent.best.schedule)

    def _shift(self, schedule: Schedule, planner: str | None) -> None:
        """Other times for the same order are the cheapest way to miss limits by less."""
        best, should_stop = self.incumbent.best, self.caller.options.should_stop
        if count_miss_stages(self.problem) and (best is None or any(best.worth.soft_misses)):
            self._offer(shift(self.problem, schedule, should_stop), planner)

    def _offer(self, schedule: Schedule | None, planner: str | None) -> None:
        if schedule and (self.caller.trusts_assistants or self.incumbent.passes(schedule, planner)):
            self.incumbent.offer(schedule, planner)

    def _search(self) -> KeptPromises:
        best = self.incumbent.best
        if self.chosen.role is Role.EXACT:
            kept = choose_promises(self.caller)
        else:
            kept = kept_by(self.problem, best.worth) if best else KeptPromises(self.problem, certain=False)
        if kept.infeasible or self.chosen.role is Role.CONSTRUCTOR or (self.chosen.role is Role.IMPROVER and not best):
            return kept
        from ofplang.schedule.planning.rounds import search  # Start-up time counts.

        self.incumbent.raise_bound(self.caller.options.should_stop)
        return kept._replace(infeasible=search(self.caller, kept.problem))

    def _verified(self, previous: Schedule | None) -> Candidate | None:
        """The best candidate that the verifier accepts, after the last pass unless it is the old plan untouched."""
        incumbent = self.incumbent
        for candidate in reversed(incumbent.candidates):
            untouched = (
                previous and candidate.planner is None and _same_steps(self.problem, candidate.schedule, previous)
            )
            searched = candidate.planner is not None and self.chosen.role is not Role.CONSTRUCTOR
            settled = listed_first(self.problem, candidate.schedule) if searched else candidate.schedule
            settled = settled if untouched else settle(self.problem, settled)
            if (found := worth(self.problem, settled)) <= candidate.worth and not incumbent.judge(settled):
                return Candidate(found, settled, candidate.planner)
            if incumbent.passes(candidate.schedule, candidate.planner):
                return candidate
            self.was_misled = True
        return None

    def _conclude(self, final: Candidate, kept: KeptPromises) -> Planned:
        incumbent = self.incumbent
        incumbent.drop_false_claims(final.worth)
        incumbent.show(final.worth)
        stated = self.problem.stated_stages.stop
        proved = kept.certain and final.worth.values[:stated] == incumbent.bound[:stated]
        if self.chosen.role is Role.CONSTRUCTOR:
            incumbent.diagnostics.append(constructed(proved))
        outcome = Outcome.OPTIMAL if proved else Outcome.FEASIBLE
        return Planned(
            outcome=outcome,
            schedule=final.schedule,
            bound=incumbent.bound,
            diagnostics=tuple(incumbent.diagnostics),
            stats=self._stats(),
        )

    def _nothing_found(self) -> Diagnostic:
        if self.chosen.role is not Role.EXACT:
            message = f"planner {self.chosen.name} found no plan, which does not mean that there is none"
            return warning("plan_not_constructed", f"{message}: an exact planner can settle that")
        ended = "before it was stopped" if self.caller.options.should_stop() else "and proved nothing"
        return warning("plan_not_found", f"planner {self.chosen.name} found no plan {ended}; one may still exist")

    def _no_plan(self, outcome: Outcome, why: Iterable[Diagnostic]) -> Planned:
        stats = self._stats() if self.caller.phases else None
        return Planned(
            outcome=outcome, schedule=None, bound=(), diagnostics=(*self.incumbent.diagnostics, *why), stats=stats
        )

    def _stats(self) -> Stats:
        incumbent, phases = self.incumbent, self.caller.phases
        sizes = next((phase.details for phase in phases if phase.name == self.chosen.name), {})
        last = [phase._replace(history=tuple(incumbent.history)) for phase in phases[-1:]]
        return Stats(
            model=model_stats(self.problem, sizes),
            objective_kind=tuple(map(str, self.problem.objective)),
            phases=(*phases[:-1], *last),
            wall_time=time.monotonic() - incumbent.began,
            bound=incumbent.bound,
            hint_makespan=self.hint_makespan,
        )


def _same_steps(problem: Problem, first: Schedule, second: Schedule) -> bool:
    starts = zip(problem.activities, first.starts, second.starts, strict=True)
    return all(one == other for activity, one, other in starts if activity.kind is Kind.STEP)
