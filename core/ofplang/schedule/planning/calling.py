"""Calling planners, and believing no more than can be checked."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ofplang.schedule.analysis.objective import Worth, worth
from ofplang.schedule.contract import Cancel, Options, Outcome, Planner, Result, Role, features_needed
from ofplang.schedule.cores import default_workers
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.planning.counted_misses import with_declared_stages
from ofplang.schedule.planning.incumbent import Incumbent
from ofplang.schedule.planning.registry import installed_planners, settings_for
from ofplang.schedule.planning.repeats import call_planner, without_repeats
from ofplang.schedule.planning.result_checks import result_fault
from ofplang.schedule.planning.stats import PhaseStats


def lacks(planner: Planner, problem: Problem) -> list[str]:
    """The features and objective stages that a Problem needs and a planner does not declare."""
    stages = set(with_declared_stages(planner, problem).objective)
    return sorted(map(str, (features_needed(problem) - planner.features) | (stages - planner.stages)))


def as_given_to(planner: Planner, problem: Problem) -> Problem:
    return with_declared_stages(planner, problem if planner.reads_repeats else without_repeats(problem))


class Caller:
    def __init__(self, incumbent: Incumbent, chosen: Planner, deadline: float) -> None:
        request = incumbent.request
        self.incumbent, self.chosen = incumbent, chosen
        self.options = Options(
            deadline=deadline, seed=request.seed, workers=request.workers or default_workers(), cancel=request.cancel
        )
        self.phases: list[PhaseStats] = []
        self.failed: set[str] = set()
        self.trusts_assistants = True

    def assistants(self, role: Role) -> list[Planner]:
        """An exact planner is helped by all that offer to; any other only by its partners."""
        installed = [found.planner for found in installed_planners().planners.values() if found.planner.assists]
        offered = [planner for planner in installed if role is Role.CONSTRUCTOR or self.chosen.role is Role.EXACT]
        return [
            planner
            for planner in (*(p for other in offered for p in (other, *other.partners)), *self.chosen.partners)
            if planner.role is role and planner is not self.chosen and not lacks(planner, self.incumbent.problem)
        ]

    def contribute(
        self, planner: Planner, problem: Problem, enough: Callable[[Worth], bool] | None = None, **changes: Any
    ) -> Result:
        """Call a planner on the Problem, or on it with fewer promises, and offer what it finds.

        An assistant's schedule is verified only if it turns out the best, to save time. The first schedule that is
        `enough` ends the call and is its answer: what a planner finds while it stops depends on the clock.
        """
        incumbent, cancel = self.incumbent, Cancel(self.options.cancel)
        sufficient: list[Schedule] = []

        def on_schedule(schedule: Schedule) -> None:
            if not sufficient:
                incumbent.show(found := worth(incumbent.problem, schedule))
                if enough and enough(found):
                    sufficient.append(schedule)
                    cancel.set()

        start = self._start_for(problem)
        result = self.call(planner, problem, start=start, cancel=cancel, on_schedule=on_schedule, **changes)
        if sufficient and result.schedule is not None:
            result = self._if_it_fits(planner, problem, Result(Outcome.FEASIBLE, sufficient[0]))
        if result.outcome is Outcome.INFEASIBLE and start:
            return self._distrust(planner, "claimed that there is no plan, although it was given one")
        if result.schedule is not None and result.schedule != start:
            is_trusted = self.trusts_assistants and (planner.assists or planner is not self.chosen)
            if not is_trusted and not incumbent.passes(result.schedule, planner.name):
                return self._distrust(planner, None)
            if planner.role is not Role.CONSTRUCTOR and any(worth(problem, result.schedule).broken_promises):
                return self._distrust(planner, "returned a schedule that breaks a promise")
            incumbent.offer(result.schedule, planner.name, wins_ties=planner.role is Role.FINISHER)
        self.phases[-1] = self.phases[-1]._replace(objective_values=incumbent.best and incumbent.best.worth.values)
        return result

    def call(self, planner: Planner, problem: Problem, **changes: Any) -> Result:
        if planner.name in self.failed:
            return Result(Outcome.UNKNOWN)
        incumbent, began = self.incumbent, time.monotonic()
        given = incumbent.request.planner_options if planner is self.chosen else {}
        try:
            options = replace(self.options, settings=settings_for(planner, given), **changes)
            result = self._if_it_fits(planner, problem, call_planner(planner, problem, options))
        except UsageError:
            raise
        except (Exception, SystemExit) as fault:
            result = self._distrust(planner, f"raised {type(fault).__name__}: {fault}")
        incumbent.diagnostics += [note for note in result.notes if note not in incumbent.diagnostics]
        work, bound = result.statistics.get("deterministic_time", 0.0), (result.bound or incumbent.bound)[0]
        self.phases.append(
            PhaseStats(planner.name, result.outcome, time.monotonic() - began, work, None, bound, (), result.statistics)
        )
        return result

    def preview(self) -> None:
        planner, incumbent = self.chosen, self.incumbent
        if planner.preview is None:
            return
        settings = settings_for(planner, incumbent.request.planner_options)
        options = replace(self.options, start=self._start_for(incumbent.problem), settings=settings)
        problem = as_given_to(planner, incumbent.problem)
        try:
            incumbent.diagnostics += planner.preview(problem, options)
        except UsageError:
            raise
        except (Exception, SystemExit) as fault:
            self._distrust(planner, f"raised {type(fault).__name__}: {fault}")

    def _if_it_fits(self, planner: Planner, problem: Problem, result: Result) -> Result:
        wrong = result_fault(problem, result)
        return self._distrust(planner, f"returned {wrong}") if wrong else result

    def _start_for(self, problem: Problem) -> Schedule | None:
        best = self.incumbent.best
        return best.schedule if best and not any(worth(problem, best.schedule).broken_promises) else None

    def _distrust(self, planner: Planner, fault: str | None) -> Result:
        self.failed.add(planner.name)
        if fault:
            self.incumbent.report_fault(planner.name, fault)
        return Result(Outcome.UNKNOWN)
