"""Hypothesis strategies. They make documents and not Problems, so reading and lowering are tested too."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from hypothesis import assume
from hypothesis import strategies as st

from ofplang.schedule.api import ScheduleReport
from ofplang.schedule.contract import Feature, features_needed
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.testing.events import EVENTS, advance
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.testing.scenario import Scenario
from ofplang.schedule.testing.trial import Trial


@st.composite
def scenarios(
    draw: st.DrawFn, features: Iterable[Feature] = Feature, *, focus: Feature | None = None, tiny: bool = False
) -> Scenario:
    """First plans and replans of about eight steps, or four if `tiny`, that are not refused. Most have a plan.

    They need no features but those given, and always need `focus`.
    """
    sampler = Sampler(lambda least, most: draw(st.integers(least, most)), frozenset(features), focus, tiny)
    scenario = any_scenario(sampler)
    try:
        needed = features_needed(Trial(scenario).problem)
    except Refused:
        assume(False)
    assume(needed <= sampler.features and (focus is None or focus in needed))
    return scenario


def any_scenario(sampler: Sampler) -> Scenario:
    """A history comes from following the greedy plan for a while, and then disturbing it."""
    rounds = sampler.pick((0, 0, 0, 1, 1, 2)) if Feature.BUSY in sampler.features else 0
    named = rounds > 0 and Feature.PROMISES in sampler.features and sampler.chance(50)
    scenario = first_plan(sampler, named=named)
    for _ in range(rounds):
        report = _greedy_report(scenario)
        if report.plan is None or report.makespan is None:
            break
        now = scenario.document.get("now", 0)
        time_left = max(0, report.makespan - now)
        tenths = sampler.between(0, 8)
        scenario = advance(scenario, report.plan, now + 1 + time_left * tenths // 10)
        for event in EVENTS:
            if sampler.chance(30):
                scenario = event(sampler, scenario)
    return scenario


@lru_cache(maxsize=1024)
def _greedy_report(scenario: Scenario) -> ScheduleReport:
    """Hypothesis varies what it has drawn before, so many scenarios have the same past."""
    return scenario.plan("greedy")
