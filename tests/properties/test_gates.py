"""A plan with gates can be turned into a status and fed back, whatever is decided and whatever goes wrong.

`OFP_GATE_RUNS=500 pytest tests/properties/test_gates.py` plays more seeds.
"""

import os
from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest

from ofplang.schedule import derived_holds, views
from ofplang.schedule.documents.gates import join_at_gates
from ofplang.schedule.testing.scenario import Scenario
from tests.properties.regions import generate

RUNS = int(os.environ.get("OFP_GATE_RUNS", 8))
WORK = ("processing", "transport", "replenishment")


def status_of(plan, lab, random):
    """The plan has been followed as far as its first assumed decision, or not as far."""
    status = deepcopy(plan)
    entries = [entry for entry in status["activities"] if entry["kind"] in WORK] + status.get("x-setups", [])
    ends = [entry["end"] for entry in status["activities"] if entry.get("assumed")]
    now = min(ends, default=max(entry["end"] for entry in entries))
    status["now"] = now = max(plan.get("now", 0), now - random.choice([0, 0, 0, 3, 30]))
    for entry in entries:
        if entry["start"] < now and entry.get("status", "pending") in ("pending", "running"):
            entry["status"] = "completed" if entry["end"] <= now else "running"
            if "node" in entry and entry["status"] == "completed":
                entry["x-outputs"] = lab.outputs(entry.get("job"), entry["node"], entry["process"])
    return status


def as_it_is(status, random):
    pass


def without_pending_work(status, random):
    status["activities"] = [entry for entry in status["activities"] if "status" in entry]


def without_gates(status, random):
    entries = join_at_gates(status["activities"]).entries.values()
    status["activities"] = [entry for entry in entries if entry["kind"] in WORK]


def with_a_failure(status, random):
    going = {job["id"] for job in status.get("jobs", ()) if "bound" in job}
    running = [entry for entry in status["activities"] if entry.get("status") == "running" and "x-batched" not in entry]
    if running and (len(going) > 1 or status.get("x-keep-going")):
        random.choice(running).update(status="failed", end=status["now"])


def with_a_plate_removed(status, random):
    if status.get("x-keep-going") and not any(entry.get("status") == "running" for entry in status["activities"]):
        move = random.choice([entry for entry in status["activities"] if entry["kind"] == "transport"])
        job = {"job": move["job"]} if "job" in move else {}
        status.setdefault("x-removed", [{**job, "object": move["x-object"], "at": status["now"]}])


CHANGES = (as_it_is, as_it_is, without_pending_work, without_gates, with_a_failure, with_a_plate_removed)


def history(document):
    started = (entry for entry in document["activities"] if entry.get("status") in ("running", "completed", "failed"))
    keys = ("job", "node", "arc", "status", "start", "from_spot", "to_spot")
    return {repr([entry.get(key) for key in keys]) for entry in started if entry["kind"] in WORK}


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_plan_with_gates_is_replanned_with_its_history_kept(seed):
    lab, random = generate(seed), Random(seed)
    scenario, change = Scenario(lab.workflows, lab.environment, lab.document), as_it_is
    keeps_going = {"x-keep-going": True} if seed % 2 else {}
    for _ in range(6):
        report = scenario.plan("greedy")
        codes = {found.code for found in report.diagnostics}
        assert "planner_failed" not in codes, report.diagnostics
        if report.plan is None:
            has_failed = any(one.get("status") == "failed" for one in scenario.document["activities"])
            assert (has_failed and report.outcome) or codes & {"reservation_deadlocked", "object_not_removable"}
            return
        plan = report.plan
        assert change is without_gates or history(scenario.document) <= history(plan)
        assert not any("x-assumed" in entry for entry in plan["activities"] if "status" in entry)
        assert replace(scenario, document=None).verify(plan).errors == []
        assert views.summarize(plan)["makespan"] == report.makespan
        joined = deepcopy(plan)
        without_gates(joined, random)
        assert derived_holds(plan) == derived_holds(joined)
        status, change = status_of(plan, lab, random) | keeps_going, random.choice(CHANGES)
        change(status, random)
        scenario = replace(scenario, document=status)
