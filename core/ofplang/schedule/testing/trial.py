"""Calling a planner directly, with nothing in between to help it or to drop its false claims."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from ofplang.schedule.analysis.objective import stage_values, worth
from ofplang.schedule.api.case import read_case
from ofplang.schedule.api.judging import Judge
from ofplang.schedule.contract import Options, Outcome, Planner, Result, Role
from ofplang.schedule.model import Schedule
from ofplang.schedule.planning.registry import installed_planners, settings_for
from ofplang.schedule.planning.repeats import call_planner
from ofplang.schedule.testing.scenario import Scenario

_EFFORT = 0.02
"""For a planner that is not exact, and would otherwise go on until the deadline."""


class Trial:
    """A scenario's Problem, and the verifier to judge schedules of it. Raises `Refused` if there is no Problem."""

    def __init__(self, scenario: Scenario) -> None:
        case = read_case(scenario.jobs, scenario.environment, scenario.document, scenario.settings)
        lowered = case.lower()
        self.problem, self.previous = lowered.problem, lowered.previous
        self.violations = Judge(case, lowered)
        """The rules that a schedule breaks. A broken promise is not among them."""
        self.ran_out_of_time = False
        """Whether some call took most of its time, and so may have been cut short. That is nobody's fault."""
        self._time_limit = scenario.time_limit_seconds

    def solve(self, planner: Planner | str, settings: Mapping[str, str] | None = None, **options: Any) -> Result:
        """Fails unless every schedule that the planner shows or returns is valid. `options` are those of `Options`."""
        found = installed_planners().find(planner) if isinstance(planner, str) else planner
        shown: list[Schedule] = []
        defaults: dict[str, Any] = {
            "deadline": time.monotonic() + self._time_limit,
            "seed": 0,
            "on_schedule": shown.append,
        }
        if found.role is not Role.EXACT:
            defaults["effort"] = _EFFORT
        given = Options(settings=settings_for(found, settings or {}), **defaults | options)
        result = call_planner(found, self.problem, given)
        self.ran_out_of_time |= given.seconds_left() < self._time_limit / 2
        for schedule in filter(None, [*shown, result.schedule]):
            broken = self.violations(schedule)
            assert not broken, f"{found.name} gave a schedule that breaks a rule: {broken}"
            assert found.role is Role.CONSTRUCTOR or self.keeps_promises(schedule), f"{found.name} broke a promise"
        self.check_claims(result, result.schedule)
        return result

    def values(self, schedule: Schedule | None) -> tuple[int, ...] | None:
        return None if schedule is None else stage_values(self.problem, schedule)

    def keeps_promises(self, schedule: Schedule) -> bool:
        return not any(worth(self.problem, schedule).broken_promises)

    def check_claims(self, result: Result, witness: Schedule | None) -> None:
        """Fails if a valid schedule contradicts what the result says is impossible."""
        if witness is None or not self.keeps_promises(witness):
            return
        values = stage_values(self.problem, witness)
        assert result.outcome is not Outcome.INFEASIBLE, f"said to be infeasible, but a schedule has {values}"
        assert tuple(result.bound or ()) <= values, f"the bound is {result.bound}, but a schedule has {values}"
        if result.outcome is Outcome.OPTIMAL and (claimed := self.values(result.schedule)):
            assert claimed <= values, f"{claimed} is said to be optimal, but a schedule has {values}"
