"""Bounds and proofs against CP-SAT, on more like plates and longer protocols than `scenarios` has."""

from random import Random

import pytest

from ofplang.schedule.analysis.bounds import lower_bound, thorough_bound
from ofplang.schedule.analysis.shortages import work_between_downtime
from ofplang.schedule.testing import Trial
from tests.analysis.labs import changed, either, jobs, later, on, plates, resting
from tests.profiles import count

PLACES = ["washer", "oven.*", "reader0 reader1", "shaker"]


def any_process(random, longest_wait):
    def offer(places):
        return random.choice([on, resting])(places, random.choice([1, 2, 3, 5, 8, 13, 30]))

    process = either(*map(offer, random.sample(PLACES, random.choice([1, 1, 1, 1, 2]))))
    return process | ({"x-max-wait": random.randint(0, 4)} if random.random() < longest_wait else {})


def any_downtime(random, scenario, repeats):
    machines = [machine["id"] for kind in ("devices", "transporters") for machine in scenario.environment[kind]]
    start, length = random.randint(0, 30), random.randint(1, 20)
    entry = {"machine": random.choice(machines), "start": start, "end": start + length}
    return entry | ({"every": length + random.choice([10, 20, 40])} if random.random() < repeats else {})


def queueing_plates(random):
    """Up to five plates, most of them alike, that may come back to a device."""
    longest_wait = random.choice([0, 0, 0.7])
    processes = {name: any_process(random, longest_wait) for name in "abc"}
    usual, other = (" ".join(random.choices("abc", k=random.randint(2, 4))) for _ in range(2))
    lab = {"bays": {"oven": random.randint(1, 3)}, "arms": random.randint(1, 2), "move": random.choice([0, 1, 1, 3])}
    number = random.randint(3, 5)
    if random.random() < 0.4:
        scenario = plates(number, processes, usual, **lab)
    else:
        steps = {f"job{job}": random.choice([usual, usual, usual, other]) for job in range(number)}
        terms = {"job0": {"release": random.choice([0, 0, 20])}}
        objective = {"objective": {"kind": random.choice(["makespan", "completion_time_sum"])}}
        scenario = jobs(steps, processes, terms=terms, document=objective, **lab)
    if random.random() < 0.3:
        scenario = changed(scenario, {"x-downtime": [any_downtime(random, scenario, repeats=0.5)]})
    if random.random() < 0.3 and scenario.plan("greedy").plan:
        scenario = later(scenario, random.randint(1, 20))
    return scenario


def tied_plate(random):
    """One plate that may hardly wait, among outages that repeat."""
    processes = {name: any_process(random, 0.9) for name in "abc"}
    steps = " ".join(random.choices("abc", k=random.randint(3, 12)))
    scenario = plates(1, processes, steps, bays={"oven": 2}, move=random.randint(0, 2))
    return changed(scenario, {"x-downtime": [any_downtime(random, scenario, repeats) for repeats in (1, 0.5)]})


@pytest.mark.parametrize("family", [queueing_plates, tied_plate])
@pytest.mark.parametrize("seed", range(count(30)))
def test_no_bound_or_proof_contradicts_the_best_plan(family, seed):
    trial = Trial(family(Random(seed)))
    problem, best = trial.problem, trial.solve("cpsat", effort=0.1).schedule
    stages = zip(lower_bound(problem), thorough_bound(problem), trial.values(best) or (), strict=False)
    assert all(quick <= thorough <= value for quick, thorough, value in stages)
    assert not (best and work_between_downtime(problem))
