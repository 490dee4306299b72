"""Whatever work is late within its overrun, no limit is missed unless the first plan named it as unprotected."""

import os
from dataclasses import replace
from random import Random

import pytest

from ofplang.schedule.api.case import read_case
from ofplang.schedule.api.solving import make_request
from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import copy_plain
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.live.executors.simulate import Simulator
from ofplang.schedule.live.replanning.creating import new_run
from ofplang.schedule.live.simulation import playing
from ofplang.schedule.live.simulation.measuring import result_of
from ofplang.schedule.live.state.run import RunSettings
from ofplang.schedule.live.store.log import unpack
from ofplang.schedule.testing import events
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from tests.properties.protocols import protocol

LABORATORIES = int(os.environ.get("OFP_LATE_LABORATORIES", 30))
FOCUS = (Feature.GAPS, Feature.MAX_WAIT, Feature.SPREADS, Feature.GAP_EDGES, Feature.DEADLINES)


def laboratory(seed):
    """Mostly a small case with any of the rules, and sometimes a protocol of several plates with tight limits."""
    random = Random(seed)
    if seed % 5 == 4:
        scenario = protocol(seed, random.randint(1, 3))
    else:
        scenario = first_plan(Sampler(random.randint, focus=random.choice(FOCUS)))
    environment = copy_plain(scenario.environment)
    for owner in (environment, *environment["processes"].values(), *environment.get("transporters", ())):
        if random.random() < 0.2:
            owner["x-overrun"] = random.choice([0, "5%", "30%", "100%", 2])
    return replace(scenario, environment=environment)


class Extremes(Simulator):
    """Work is on time or as late as it may be, which is harder on limits than anything in between."""

    def forecast(self, work, attempt, activity):
        is_late = Random(f"{self.seed} {work}").random() < (0.5, 0.15, 0.85, 1)[self.seed % 4]
        return super().forecast(work, attempt, activity)._replace(stretch=1 + is_late * self._most_delay(activity))


def days_of(scenario, count):
    """The first plan, and what came of each day. None if there is no plan."""
    case = read_case(scenario.jobs, scenario.environment, scenario.document, scenario.settings)
    drift = 30 if len(case.jobs[0].work.steps) > 8 else 2
    settings = RunSettings(
        "greedy",
        max_transport_legs=scenario.settings.max_transport_legs,
        drift_seconds=drift,
    )
    _, new = new_run(case, make_request("greedy", None, float("inf"), 0, 1), settings)
    if new is None:
        return None, []
    plan = unpack(new.packed_plan)
    return plan, [result_of(playing.play(new, playing.Conditions(day)), plan.document) for day in range(count)]


def worst_miss(scenario, overrun):
    report = replace(scenario, environment=scenario.environment | {"x-overrun": overrun}).plan("greedy")
    return max((miss["actual"] - miss["limit"] for miss in report.plan["meta"].get("limits_missed", ())), default=0)


@pytest.mark.parametrize("seed", [474, 679, 784, 819, 879])
def test_a_reserve_does_not_add_to_the_misses_that_an_outage_causes(seed):
    """In these laboratories it could, by keeping a plate back until the outage is over."""
    random, scenario = Random(seed), laboratory(seed)
    scenario = replace(scenario, environment=scenario.environment | {"x-overrun": "10%"})
    first = scenario.plan("greedy")
    now = random.randint(1, first.makespan)
    start = now + random.randint(0, (first.makespan - now) // 2)
    machine = random.choice(scenario.environment["devices"])["id"]
    later = events.advance(scenario, first.plan, now)
    outage = {"machine": machine, "start": start, "end": start + 1 + first.makespan // 4}
    later.document["x-downtime"] = [*later.document.get("x-downtime", ()), outage]
    assert worst_miss(later, "10%") <= 1.1 * worst_miss(later, 0)


@pytest.mark.parametrize("seed", range(LABORATORIES))
def test_only_limits_that_were_named_are_missed(seed, monkeypatch):
    monkeypatch.setattr(playing, "Simulator", Extremes)
    plan, days = days_of(laboratory(seed), 4)
    for day in days:
        named = set(map(limit_of, plan.unprotected))
        assert [miss for miss in day.measures.misses if not miss.is_among(named)] == []
