"""Cases that gap insertion cannot plan, or plans badly, and that a search of a block can."""

import math

import pytest

from ofplang.schedule.network import solution_of
from ofplang.schedule.testing import Scenario, Trial
from ofplang.schedule.testing.events import advance
from tests.analysis.labs import either, environment, jobs, on, plates, resting, stays_on, workflow
from tests.properties.protocols import protocol
from tests.workflow.building import atomic, composite, node


def built(scenario, **options):
    trial = Trial(scenario)
    return trial, trial.solve("greedy", **options).schedule


def test_a_slower_mode_is_taken_to_keep_a_gap():
    """Only the slow oven fills the 34 between the wash and the read, as the plate may not wait anywhere."""
    processes = {
        "wash": on("washer", 10) | {"x-max-wait": 0},
        "bake": either(on("quick", 10), on("slow", 30)) | {"x-max-wait": 0},
        "read": on("reader", 20) | {"x-max-wait": 0},
    }
    gaps = [{"from": "Each/*/Wash", "to": "Each/*/Read", "min": 34}]
    trial, schedule = built(plates(1, processes, document={"x-gaps": gaps}))
    assert stays_on(trial.problem, schedule, "slow") == [(12, 46, "s0")]


def test_a_plate_pauses_over_an_outage_and_not_until_it():
    """The second read is due at 226, and the reader is down until 300. The three waits before it share the 74."""
    processes = {"rest": resting("oven", 100) | {"x-max-wait": 0}, "read": on("reader", 20) | {"x-max-wait": 0}}
    scenario = plates(1, processes, "rest read rest read")
    running = advance(scenario, scenario.plan("greedy").plan, now=50)
    running.document["x-downtime"] = [{"machine": "reader", "start": 200, "end": 300}]
    trial, schedule = built(running)
    assert [start for start, _, _ in stays_on(trial.problem, schedule, "reader")] == [126, 300]
    assert sorted(filter(None, solution_of(trial.problem, schedule).excesses)) == [24, 25, 25]


def test_a_deadline_is_kept_though_the_first_step_must_take_its_slower_mode():
    """The long step needs the first machine for all of the 30, so the short one must leave it alone."""
    short = {"modes": [{"devices": ["first"], "duration": 5}, {"devices": ["second"], "duration": 6}]}
    processes = {
        "short": short,
        "follow": {"modes": [{"devices": ["third"], "duration": 26}]},
        "long": {"modes": [{"devices": ["first"], "duration": 30}]},
        "last": {"modes": [{"devices": ["third"], "duration": 1}]},
    }
    nodes = [node(name.title(), name) for name in processes]
    flow = workflow(dict.fromkeys(processes, atomic({}, {})) | {"main": composite({}, {}, nodes)})
    pairs = [("Short", "Follow"), ("Follow", "Last"), ("Long", "Last")]
    gaps = [{"from": first, "to": second, "min": 0} for first, second in pairs]
    document = {"activities": [], "x-gaps": gaps, "x-deadline": 33}
    trial, schedule = built(Scenario({None: flow}, environment(processes, {}), document))
    assert trial.values(schedule) == (33,)


@pytest.mark.parametrize("seed", [2, 5, 6, 8])
def test_a_search_that_is_short_goes_on_when_time_is_up(seed):
    trial, schedule = built(protocol(seed, units=3), deadline=-math.inf)
    assert trial.violations(schedule) == []


def test_no_plate_passes_over_one_that_stays_put():
    """Job b's plate appears under job a's, which never leaves, and could be gone again within the instant."""
    terms = {"b": {"release": 1, "interface": {"inputs": {"ps": ["hotel.s0"]}, "outputs": {"ps": ["hotel.s1"]}}}}
    scenario = jobs({"a": "", "b": "wash"}, {"wash": on("washer", 1)}, terms=terms, move=0)
    assert Trial(scenario).solve("greedy").schedule is None
