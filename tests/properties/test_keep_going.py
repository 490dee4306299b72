"""Generated runs in which work fails, hangs or loses its machine, planned under `x-keep-going`."""

from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest

from ofplang.schedule.testing import events
from ofplang.schedule.testing.first_plans import first_plan
from ofplang.schedule.testing.sampler import Sampler
from tests.profiles import count


def with_status(document, status):
    return [entry for entry in document["activities"] if entry.get("status", "pending") == status]


def troubled(seed):
    """A run that is under way and has just met trouble. None if its laboratory has no first plan."""
    random = Random(seed)
    scenario = first_plan(Sampler(random.randint), named=seed % 3 > 0)
    report = scenario.plan("greedy")
    if not report.ok:
        return None
    scenario = events.advance(scenario, report.plan, 1 + report.makespan * random.randint(0, 6) // 10)
    status = scenario.document | {"x-keep-going": True}
    running = [entry for entry in with_status(status, "running") if entry["kind"] != "replenishment"]
    trouble = random.choice(["failed", "failed", "overdue", "removed", "down"]) if running else "down"
    if trouble == "down":
        machines = [*scenario.environment["devices"], *scenario.environment["transporters"]]
        status["x-downtime"] = [*status.get("x-downtime", ()), {"machine": random.choice(machines)["id"]}]
    elif trouble == "overdue":
        random.choice(running)["x-overdue"] = True
    else:
        (failed := random.choice(running)).update(status="failed", end=status["now"])
        legs = [leg for leg in status["activities"] if "x-object" in leg and leg.get("job") == failed.get("job")]
        own = [leg for leg in legs if leg is failed or leg["arc"]["to"]["node"] == failed.get("node")]
        if trouble == "removed" and own:
            job = {"job": failed["job"]} if "job" in failed else {}
            status["x-removed"] = [job | {"object": own[0]["x-object"], "at": status["now"]}]
    return replace(scenario, document=status)


def mended(scenario, plan):
    """The plan has been followed to its end, and then a person has put everything right."""
    status = deepcopy(events.advance(scenario, plan, max(entry["end"] for entry in plan["activities"]) + 1).document)
    for job in status.get("jobs", ()):  # one that shares a loading bay is loaded when that is free again
        if not any(
            entry.get("job") == job["id"] and entry.get("status") != "cancelled" for entry in plan["activities"]
        ):
            job["release"] = status["now"] + 1000 * status["jobs"].index(job)
    status["activities"] = [entry for entry in status["activities"] if entry.get("status") != "failed"]
    status["x-downtime"] = [entry for entry in status.get("x-downtime", ()) if "end" in entry]
    return replace(scenario, document=status, settings=scenario.settings._replace(ignore_resources=True))


def planned(scenario, planner):
    report = scenario.plan(planner)
    assert "planner_failed" not in [found.code for found in report.diagnostics], (report.diagnostics, scenario)
    return report


@pytest.mark.parametrize("seed", range(count(40)))
def test_the_rest_is_planned_and_can_be_finished_once_the_trouble_is_over(seed):
    if not (scenario := troubled(seed)):
        return
    planned(scenario, ("greedy", "local", "mip")[seed % 3] if seed % 4 == 0 else "greedy")
    report = planned(scenario, "cpsat")
    assert report.ok, (report.diagnostics, scenario)
    assert scenario.verify(report.plan).errors == []
    again = planned(replace(scenario, document=report.plan), "cpsat")
    assert len(with_status(again.plan, "cancelled")) == len(with_status(report.plan, "cancelled"))
    finished = planned(mended(scenario, report.plan), "cpsat")
    assert finished.ok, (finished.diagnostics, scenario)
