"""Small random runs that have not begun: the jobs, where their plates start and end, the stocks and the limits."""

from __future__ import annotations

from itertools import combinations

from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import Data
from ofplang.schedule.lowering import Settings
from ofplang.schedule.testing.labs import laboratory, machines_of, spots_of
from ofplang.schedule.testing.sampler import Sampler
from ofplang.schedule.testing.scenario import Scenario
from ofplang.schedule.testing.workcells import add_rules
from ofplang.schedule.testing.workflows import RandomWorkflow, random_workflow

_STAGES = ("makespan", "completion_time_sum", "replenishment_count")


def first_plan(sampler: Sampler, *, named: bool = False) -> Scenario:
    """Unless jobs must be `named`, there is often a lone workflow."""
    named = named or sampler.focus in (Feature.PROMISES, Feature.PRIORITIES) or sampler.chance(45)
    job_count = sampler.pick((2, 1, 2, 2 if sampler.tiny else 3)) if named else 1
    jobs = _jobs(sampler, job_count)
    processes = list(dict.fromkeys(name for job in jobs for name in job.processes))
    bays = sum(job.plates for job in jobs) + sampler.pick((0, 0, 1))
    environment, most_legs = laboratory(sampler, processes, bays)
    entries = _roster(sampler, jobs, environment)
    document: Data = {"jobs": entries} if named else {"interface": entries[0]["interface"]}
    document |= _levels(sampler, environment)
    document |= _limits(sampler, jobs, named)
    document |= _obstacles(sampler, environment)
    if sampler.chance(30):
        document["objective"] = {"kind": sampler.shuffled(_STAGES)[: sampler.between(1, 3)]}
    add_rules(sampler, environment, document)
    workflows = {entry["id"] if named else None: job.workflow for entry, job in zip(entries, jobs, strict=True)}
    return Scenario(workflows, environment, document | {"activities": []}, Settings(max_transport_legs=most_legs))


def interface(workflow: Data, starts: list[str], ends: list[str] | None) -> Data:
    """Binds the plates that the workflow has. With no `ends`, the planner picks where they come to rest."""
    main = workflow["processes"]["main"]
    return {
        "inputs": {"plates": starts} if main["inputs"] else {},
        "outputs": {"plates": ends} if main["outputs"] and ends else {},
    }


def downtime(sampler: Sampler, environment: Data, since: int) -> Data:
    machines = [machine["id"] for machine in machines_of(environment)]
    start = since + sampler.time(0, 12)
    entry = {"machine": sampler.pick(machines), "start": start, "end": start + sampler.time(1, 8)}
    if sampler.chance(10):
        del entry["end"]
    elif not sampler.tiny and sampler.chance(15):
        entry["every"] = sampler.between(20, 40)
    return entry


def _jobs(sampler: Sampler, count: int) -> list[RandomWorkflow]:
    most_steps = (4 if sampler.tiny else 8) // count
    first = random_workflow(sampler, most_steps)
    return [first, *(random_workflow(sampler, most_steps) if sampler.chance(50) else first for _ in range(count - 1))]


def _roster(sampler: Sampler, jobs: list[RandomWorkflow], environment: Data) -> list[Data]:
    """A job that is released late may load its plates into the bays of the first."""
    hotel = spots_of(environment, "hotel")
    exits = spots_of(environment, "rack") or hotel
    if sampler.chance(15):
        exits = sampler.shuffled(exits)
    mostly_unbound = sampler.chance(35)
    entries = []
    bays_used = 0
    for number, job in enumerate(jobs):
        entry: Data = {"id": f"job{number}"}
        own_bays = slice(bays_used, bays_used + job.plates)
        bays_used += job.plates
        starts = hotel[own_bays]
        if number and sampler.chance(35):
            entry["release"] = sampler.time(1, 20)
            if sampler.chance(50):
                starts = hotel[: job.plates]
        if sampler.uses(Feature.PROMISES, 10):
            entry["bound"] = sampler.time(15, 60)
        is_unbound = not mostly_unbound if sampler.chance(10) else mostly_unbound
        ends = None if is_unbound else exits[own_bays]
        entries.append(entry | {"interface": interface(job.workflow, starts, ends)})
    return entries


def _levels(sampler: Sampler, environment: Data) -> Data:
    stocked = [device for device in environment["devices"] if "resources" in device]
    levels = {
        device["id"]: {name: max(0, r["capacity"] - sampler.between(0, 6)) for name, r in device["resources"].items()}
        for device in stocked
    }
    return {"inventories": {"levels": levels}} if levels else {}


def _limits(sampler: Sampler, jobs: list[RandomWorkflow], named: bool) -> Data:
    limits: Data = {}
    number = sampler.between(0, len(jobs) - 1)
    gaps = _gaps(sampler, jobs[number]) if sampler.uses(Feature.GAPS, 25) else []
    if sampler.uses(Feature.GAP_EDGES, 5):
        gaps += [_with_other_edges(sampler, gap) for gap in _gaps(sampler, jobs[number])]
        gaps += _gaps_from_zero(sampler, jobs[number])
    if sampler.uses(Feature.SPREADS, 5):
        gaps += _spreads(sampler, jobs[number])
    if gaps:
        alike = all(job is jobs[0] for job in jobs) and not sampler.chance(25)
        if named and not alike:
            gaps = [gap | {"job": f"job{number}"} for gap in gaps]
        limits["x-gaps"] = gaps
    if sampler.uses(Feature.DEADLINES, 15):
        deadline = sampler.time(20, 70)
        limits["x-deadline"] = {f"job{number}": deadline} if named and sampler.chance(60) else deadline
    return limits


def _gaps(sampler: Sampler, job: RandomWorkflow) -> list[Data]:
    steps = job.steps
    pairs = [(f"Each/*/{first}", f"Each/*/{second}") for first, second in combinations(steps, 2)]
    if steps and job.plates > 1:
        pairs.append((f"Each/1/{sampler.pick(steps)}", f"Each/0/{sampler.pick(steps)}"))
    gaps = []
    for first, second in sampler.shuffled(pairs)[: sampler.pick((1, 1, 2))]:
        least = sampler.time(1, 6) if sampler.chance(40) else 0
        most = {} if least and sampler.chance(40) else {"max": least + sampler.time(2, 16)}
        gaps.append({"from": first, "to": second, "min": least, **most})
    return gaps


def _with_other_edges(sampler: Sampler, gap: Data) -> Data:
    """It then takes in a step or two, and so needs a greater `max`."""
    since, until = sampler.pick((("start", "start"), ("end", "end"), ("start", "end")))
    most = {"max": gap["max"] + sampler.time(3, 12)} if "max" in gap else {}
    return gap | {"since": since, "until": until, **most}


def _gaps_from_zero(sampler: Sampler, job: RandomWorkflow) -> list[Data]:
    if not job.steps or not sampler.chance(30):
        return []
    least = sampler.time(0, 15)
    most = {"max": least + sampler.time(15, 45)} if sampler.chance(50) else {}
    return [{"to": f"Each/*/{sampler.pick(job.steps)}", "until": sampler.pick(("start", "end")), "min": least, **most}]


def _spreads(sampler: Sampler, job: RandomWorkflow) -> list[Data]:
    """Counted from zero, a spread must leave the plates time to take turns."""
    pairs = list(combinations(job.steps, 2))
    if pairs and not sampler.chance(30):
        first, second = sampler.pick(pairs)
        gap = {"from": f"Each/*/{first}", "to": f"Each/*/{second}", "spread": sampler.time(0, 3)}
        return [_with_other_edges(sampler, gap) if sampler.uses(Feature.GAP_EDGES, 25) else gap]
    return [{"to": f"Each/*/{step}", "spread": sampler.time(0, 30)} for step in sampler.shuffled(job.steps)[:1]]


def _obstacles(sampler: Sampler, environment: Data) -> Data:
    obstacles: Data = {}
    if Feature.BUSY in sampler.features and sampler.uses(Feature.DOWNTIME, 20):
        obstacles["x-downtime"] = [downtime(sampler, environment, 0) for _ in range(sampler.pick((1, 1, 2)))]
    if sampler.uses(Feature.BUSY, 10):
        spots = [f"{d['id']}.{spot}" for d in environment["devices"][1:] for spot in d.get("spots", ())]
        obstacles["occupied"] = [{"spot": sampler.pick(spots), "since": sampler.pick((0, sampler.time(1, 40)))}]
    return obstacles
