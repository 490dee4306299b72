"""The tests that every planner must pass."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import ClassVar

import pytest
from hypothesis import HealthCheck, assume, given, settings

from ofplang.schedule.contract import Cancel, Feature, Outcome, Planner, Role, features_needed
from ofplang.schedule.model import Schedule
from ofplang.schedule.planning.calling import lacks
from ofplang.schedule.planning.counted_misses import with_declared_stages
from ofplang.schedule.planning.registry import installed_planners
from ofplang.schedule.testing.scenario import TIME_LIMIT_SECONDS, Scenario
from ofplang.schedule.testing.strategies import scenarios
from ofplang.schedule.testing.trial import Trial

_SCHEDULES: dict[tuple[str, str], Schedule | None] = {}
"""The starts and witnesses found so far, by planner and Problem. Tests and suites draw many of the same scenarios."""


class PlannerSuite:
    """Subclass it under a name that starts with `Test`, and set `planner`."""

    planner: ClassVar[str]
    """The name of a planner that is installed or registered."""
    options: ClassVar[Mapping[str, str]] = {}
    """As for `--planner-option`."""
    examples: ClassVar[int] = 20
    """How many scenarios each test tries."""
    tiny: ClassVar[bool] = False
    """Whether to keep to scenarios of about four steps, for a slow planner."""
    time_limit_seconds: ClassVar[float] = TIME_LIMIT_SECONDS
    """For each call. An exact planner that runs out of time need not have proved anything."""
    referee: ClassVar[str] = "cpsat"
    """The exact planner whose schedules its claims are held against."""

    @pytest.mark.parametrize("feature", [None, *Feature], ids=lambda feature: str(feature or "any"))
    def test_schedules_are_valid_and_claims_are_true(self, feature: Feature | None) -> None:
        """It is called directly, with no bound: once with no start, and once with the greedy schedule."""

        def check(_: Scenario, trial: Trial) -> None:
            planner, start = self._announced(), _start(trial)
            witness = self._witness(trial)
            if planner.role is not Role.IMPROVER:
                result = trial.solve(planner, self.options, previous=trial.previous)
                trial.check_claims(result, witness)
                settled = result.outcome in (Outcome.OPTIMAL, Outcome.INFEASIBLE) or trial.ran_out_of_time
                assert settled or planner.role is not Role.EXACT, f"it is exact, but ended {result.outcome}"
            if planner.role is not Role.CONSTRUCTOR and start:
                result = trial.solve(planner, self.options, start=start)
                trial.check_claims(result, witness)
                found, started = trial.values(result.schedule), trial.values(start)
                assert not (found and started and found > started), f"it turned a start of {started} into {found}"

        self._for_scenarios(check, feature)

    def test_the_pipeline_finds_no_fault_and_gets_plans(self) -> None:
        planned = []

        def check(scenario: Scenario, trial: Trial) -> None:
            report = scenario.plan(self.planner, **self.options)
            faults = [str(found) for found in report.diagnostics if found.code == "planner_failed"]
            assert not faults, faults
            assert report.plan is None or scenario.verify(report.plan).ok
            planned.append(report.ok and trial.previous is None)  # the core can retime an old plan by itself

        self._for_scenarios(check)
        assert any(planned), "it found no plan for any scenario"

    def test_a_seed_makes_it_repeatable(self) -> None:
        def check(_: Scenario, trial: Trial) -> None:
            start = self._needed_start(trial)
            first, second = (trial.solve(self.planner, self.options, start=start, seed=7) for _ in range(2))
            assume(not trial.ran_out_of_time)
            assert first.schedule == second.schedule, "two calls with one seed gave different schedules"

        self._for_scenarios(check)

    def test_it_claims_nothing_false_when_stopped_at_once(self) -> None:
        def check(_: Scenario, trial: Trial) -> None:
            witness = self._witness(trial)
            start = self._needed_start(trial)
            cancel = Cancel()
            cancel.set()
            trial.check_claims(trial.solve(self.planner, self.options, start=start, cancel=cancel), witness)
            trial.check_claims(trial.solve(self.planner, self.options, start=start, deadline=0), witness)

        self._for_scenarios(check)

    def _announced(self) -> Planner:
        return installed_planners().find(self.planner)

    def _witness(self, trial: Trial) -> Schedule | None:
        """Where the referee lacks a feature, the usual one stands in for it."""
        declines = features_needed(trial.problem) - installed_planners().find(self.referee).features
        return _schedule_by(PlannerSuite.referee if declines else self.referee, trial)

    def _needed_start(self, trial: Trial) -> Schedule | None:
        if self._announced().role is not Role.IMPROVER:
            return None
        start = _start(trial)
        assume(start)
        return start

    def _for_scenarios(self, check: Callable[[Scenario, Trial], None], focus: Feature | None = None) -> None:
        planner = self._announced()
        if focus and focus not in planner.features:
            pytest.skip(f"{planner.name} does not declare {focus}")

        @settings(max_examples=self.examples, deadline=None, suppress_health_check=list(HealthCheck))
        @given(scenarios(planner.features, focus=focus, tiny=self.tiny))
        def run(scenario: Scenario) -> None:
            scenario = replace(scenario, time_limit_seconds=self.time_limit_seconds)
            trial = Trial(scenario)
            assume(not lacks(planner, trial.problem))
            trial.problem = with_declared_stages(planner, trial.problem)
            check(scenario, trial)

        run()


def _start(trial: Trial) -> Schedule | None:
    schedule = _schedule_by("greedy", trial)
    return schedule if schedule and trial.keeps_promises(schedule) else None


def _schedule_by(planner: str, trial: Trial) -> Schedule | None:
    key = planner, repr(trial.problem)
    if key not in _SCHEDULES:
        _SCHEDULES[key] = trial.solve(planner).schedule
    return _SCHEDULES[key]
