"""What happens in a run. Each event takes a scenario whose document is a status, and gives the next one.

An event that cannot happen in that state gives the scenario back as it is.
"""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace

from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import Data
from ofplang.schedule.testing.first_plans import downtime, interface
from ofplang.schedule.testing.labs import add_bay
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.testing.scenario import Scenario
from ofplang.schedule.testing.workcells import urgency


def advance(scenario: Scenario, plan: Data, now: int) -> Scenario:
    """The run has followed the plan until `now`."""
    status: Data = deepcopy(plan) | {"now": now}
    for entry in _entries(status):
        if entry["start"] < now and entry.get("status", "pending") in ("pending", "running"):
            entry["status"] = "completed" if entry["end"] <= now else "running"
    return replace(scenario, document=status, settings=scenario.settings._replace(running_margin=0, withdraw=()))


def overrun(sampler: Sampler, scenario: Scenario) -> Scenario:
    """Something that is running will take longer, or everything is given a margin."""
    if sampler.chance(20):
        return replace(scenario, settings=scenario.settings._replace(running_margin=sampler.time(1, 6)))
    status = deepcopy(scenario.document)
    if running := _with_status(status, "running"):
        delay = sampler.time(1, 9)
        for entry in _with_its_batch(sampler.pick(running), running):
            entry["end"] += delay
    return replace(scenario, document=status)


def fail(sampler: Sampler, scenario: Scenario) -> Scenario:
    """A step, move, refill or setup fails, or a job is given up. Another job is left to go on."""
    status = deepcopy(scenario.document)
    going = scenario.workflows.keys() - _stopped(status)
    running = _with_status(status, "running")
    running = [entry for entry in running if going - {other.get("job") for other in _with_its_batch(entry, running)}]
    pending = [entry for entry in _with_status(status, "pending") if entry["kind"] == "processing"]
    if running:
        for entry in _with_its_batch(sampler.pick(running), running):
            entry.update(status="failed", end=status["now"])
    elif pending and len(going) > 1:
        sampler.pick(pending)["status"] = "cancelled"
    return replace(scenario, document=status)


def outage(sampler: Sampler, scenario: Scenario) -> Scenario:
    """A machine goes down, or a mode or a route can no longer be used."""
    status, environment = deepcopy(scenario.document), deepcopy(scenario.environment)
    choices = [process["modes"] for process in environment["processes"].values() if len(process["modes"]) > 1]
    if environment["transports"]:
        choices.append(environment["transports"])
    if sampler.uses(Feature.DOWNTIME, 40):
        status.setdefault("x-downtime", []).append(downtime(sampler, environment, status["now"]))
    elif choices:
        rows = sampler.pick(choices)
        rows.remove(sampler.pick(rows))
    return replace(scenario, document=status, environment=environment)


def arrive(sampler: Sampler, scenario: Scenario) -> Scenario:
    """Another job like one of those in the run, with new hotel bays that are reached as the first is."""
    status, environment = deepcopy(scenario.document), deepcopy(scenario.environment)
    if None in scenario.workflows:
        return scenario
    workflow = sampler.pick(list(scenario.workflows.values()))
    plates = len(workflow["processes"]["main"]["body"]["nodes"][-1]["each"]["n"]["value"])
    bays = [add_bay(environment, "hotel") for _ in range(plates)]
    job = f"late_{bays[0].partition('.')[2]}"
    bound = interface(workflow, bays, None if sampler.chance(30) else bays)
    release = status["now"] + sampler.pick((0, 0, 3))
    terms = urgency(sampler, release) if sampler.uses(Feature.PRIORITIES, 25) else {}
    status["jobs"].append({"id": job, "release": release, "interface": bound, **terms})
    return replace(scenario, workflows=scenario.workflows | {job: workflow}, document=status, environment=environment)


def withdraw(sampler: Sampler, scenario: Scenario) -> Scenario:
    """A job that has finished or stopped leaves."""
    status, stopped = scenario.document, _stopped(scenario.document)
    busy = {entry.get("job") for word in ("running", "pending") for entry in _with_status(status, word)}
    planned = {entry.get("job") for entry in status["activities"]}
    going = scenario.workflows.keys() - stopped
    idle = [job for job in scenario.workflows if job and job in planned - busy and going - {job}]
    if not idle:
        return scenario
    job = sampler.pick(idle)
    leaving = scenario.settings._replace(withdraw=(*scenario.settings.withdraw, job), carry_levels_to_now=True)
    workflows = {other: workflow for other, workflow in scenario.workflows.items() if other != job}
    return replace(scenario, workflows=workflows, settings=leaving)


def forget(sampler: Sampler, scenario: Scenario) -> Scenario:
    """The status leaves out the pending entries, so there is no plan to start from."""
    started = [entry for entry in scenario.document["activities"] if entry.get("status", "pending") != "pending"]
    return replace(scenario, document=scenario.document | {"activities": started})


EVENTS = (overrun, outage, fail, arrive, withdraw, forget)


def _entries(status: Data) -> list[Data]:
    return [*status["activities"], *status.get("x-setups", ())]


def _with_status(status: Data, wanted: str) -> list[Data]:
    return [entry for entry in _entries(status) if entry.get("status", "pending") == wanted]


def _with_its_batch(entry: Data, entries: list[Data]) -> list[Data]:
    if "x-batched" not in entry:
        return [entry]
    return [other for other in entries if other.get("x-batched") == entry["x-batched"]]


def _stopped(status: Data) -> set[str | None]:
    return {entry["job"] for word in ("failed", "cancelled") for entry in _with_status(status, word) if "job" in entry}
