"""A property is only as good as its cases, so the scenarios must really have what they are meant to have."""

from collections import Counter
from contextlib import suppress
from random import Random

from hypothesis import given, settings

from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.cli import main
from ofplang.schedule.contract import Feature, features_needed
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import load
from ofplang.schedule.testing import Trial, scenarios
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from tests.conformance.test_declared_features import RULES
from tests.profiles import count, examples

BASICS = [feature for feature in Feature if feature not in RULES]


def traits(scenario):
    trial = Trial(scenario)
    problem, pooled, document = trial.problem, pool(trial.problem), scenario.document
    modes = [mode for activity in problem.activities for mode in activity.modes]
    pools = [{problem.spots[spot].device for spot in members} for members in pooled.spot_pools.values()]
    bays = [bay for job in document.get("jobs", ()) for bay in job["interface"]["inputs"].get("plates", ())]
    statuses = {entry.get("status") for entry in document["activities"]}
    found = {
        "a greedy plan": trial.solve("greedy").schedule,
        "pooled bays": any(len(devices) == 1 for devices in pools),
        "pooled devices": any(len(devices) > 1 for devices in pools),
        "a contended pool": any(pooled.contended[spot] for spot in pooled.spot_pools),
        "pooled arms": pooled.arm_pools,
        "like strands": like_strands(pooled),
        "several jobs": len(problem.jobs) > 1,
        "several ports": any(len(mode.inputs) > 1 or len(mode.outputs) > 1 for mode in modes),
        "several devices": any(len(mode.machines) > 1 for mode in modes),
        "shared bays": len(set(bays)) < len(bays),
        "unbound outputs": any(a.kind.value == "delivery" and len(a.modes) > 1 for a in problem.activities),
        "history": document.get("now"),
        "a stopped job": statuses & {"failed", "cancelled"},
        "soft limits": any(limit.soft for limit in problem.limits),
    }
    return {name: bool(has) for name, has in found.items()} | {str(f): f in features_needed(problem) for f in BASICS}


def test_every_feature_occurs_and_pools_and_plans_are_common():
    seen, total = Counter(), count(200)

    @settings(max_examples=total)
    @given(scenarios(BASICS))
    def note(scenario):
        seen.update(traits(scenario))

    note()
    shares = {name: round(100 * times / total) for name, times in seen.items()}
    print(shares)
    assert min(seen.values()) > 0, shares
    assert min(shares[name] for name in ("pooled bays", "pooled devices", "pooled arms", "like strands")) >= 5, shares
    assert shares["a greedy plan"] >= 70, shares


def test_working_hours_occur_and_so_do_several_rules_of_a_workcell_at_once():
    with_hours, most_rules = 0, 0
    for seed in range(100):
        scenario = first_plan(Sampler(Random(seed).randint))
        with_hours += "x-start" in scenario.document
        with suppress(Refused):
            most_rules = max(most_rules, len(features_needed(Trial(scenario).problem).intersection(RULES)))
    assert with_hours > 0
    assert most_rules >= 3


def test_the_saved_files_are_valid_and_give_the_same_plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @examples(20)
    @given(scenarios())
    def check(scenario):
        plan = scenario.plan("greedy").plan
        status = main(["schedule", *scenario.save("."), "--planner", "greedy", "--seed", "0", "-o", "plan.yaml"])
        assert status == (0 if plan else 1)
        assert plan is None or load("plan.yaml").data["activities"] == plan["activities"]

    check()
