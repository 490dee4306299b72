"""Sweeps of generated laboratories, some with a history."""

from random import Random

import pytest

from ofplang.schedule.api.case import read_case
from ofplang.schedule.contract import Feature
from ofplang.schedule.sweeping.calls import sweep_case
from ofplang.schedule.sweeping.planning import Search
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.testing.strategies import any_scenario
from tests.profiles import count


@pytest.mark.parametrize("seed", range(1, 1 + count(6)))
def test_a_further_machine_or_bay_does_no_harm(seed):
    """Any plan of the baseline is still a plan, so a loss would show that something was not carried over."""
    random = Random(seed)
    scenario = any_scenario(Sampler(random.randint, frozenset(Feature), None, True))
    case = read_case(scenario.jobs, scenario.environment, scenario.document, scenario.settings)
    environment = case.environment
    machine = random.choice([*environment.devices, *environment.transporters, *environment.replenishers])
    devices = list(environment.spots.values())
    device = random.choice(devices)
    vary = {machine: [1, 2], f"{device}.bays": [devices.count(device), devices.count(device) + 2]}
    baseline, *others = sweep_case(case, vary, Search("cpsat", {}, 20, 0, 1)).rows
    for row in others if baseline.plan else ():
        assert row.plan and row.gain.verdict != "loss", (row, scenario)
