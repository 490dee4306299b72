"""Laboratories small enough to plan by hand.

Plate i starts on `hotel.s{i}`, goes through the steps in order, and goes back there. An arm joins any two devices in 2.
A move holds the arm, both devices and both spots, so a step of length d keeps its spot for d + 4.
"""

from ofplang.schedule.analysis.stays import stays
from ofplang.schedule.model import Kind
from ofplang.schedule.testing import Scenario, Trial
from tests.api.lab import at
from tests.workflow.building import PLATE, PLATES, atomic, composite, node


def on(places, duration, **more):
    """A process with a mode for each place: a spot, all bays as `oven.*`, or a device with one spot."""
    spots = [place if "." in place else f"{place}.s0" for place in places.split()]
    return {"modes": [_mode(spot, duration) | more for spot in spots]}


def _mode(spot, duration):
    ports = {"input_spots": {"p": spot}, "output_spots": {"p": spot}}
    name = {} if "*" in spot else {"id": f"{spot.replace('.', '_')}_{duration}"}
    return {**name, "devices": [spot.partition(".")[0]], "duration": duration, **ports}


def resting(places, duration, **more):
    """A step that needs its spot and leaves the device free, as in an incubator."""
    return on(places, duration, device_access=False, **more)


def either(*processes):
    return {"modes": [mode for process in processes for mode in process["modes"]]}


def chain(processes):
    """Each plate of a list goes through these processes. The step of `wash` is `Wash`, and of a second one `Wash2`."""
    nodes, source = [], "inputs.p"
    for index, process in enumerate(processes):
        visit = processes[: index + 1].count(process)
        name = process.title() + (str(visit) if visit > 1 else "")
        nodes.append(node(name, process, state={"p": source}))
        source = f"{name}.p"
    each = node("Each", "assay", kind="map", each={"p": "inputs.ps"})
    return workflow(
        {process: atomic(PLATE, PLATE) for process in processes}
        | {"assay": composite(PLATE, PLATE, nodes, p=source), "main": composite(PLATES, PLATES, [each], ps="Each.p")}
    )


def workflow(processes):
    return {"spec_version": "0.5", "types": {"Plate": {"domain": "object"}}, "processes": processes, "entry": "main"}


def environment(processes, bays, arms=1, stocks=None, refill=None, move=2, **more):
    """`stocks` gives the capacity of the `buffer` of some devices, and `refill` how long the operator takes."""
    stocks = stocks or {}
    named = [device for process in processes.values() for mode in process["modes"] for device in mode["devices"]]
    bays = dict.fromkeys(named, 1) | bays
    fleet = [f"arm{index}" for index in range(arms)]
    devices = [{"id": name, "spots": [f"s{index}" for index in range(count)]} for name, count in bays.items()]
    for device in devices:
        if device["id"] in stocks:
            device["resources"] = {"buffer": {"capacity": stocks[device["id"]]}}
    refills = [{"replenisher": "operator", "device": device, "duration": refill} for device in stocks]
    return {
        "time": {"unit": "second"},
        "devices": devices,
        "transporters": [{"id": arm} for arm in fleet],
        "x-routes": [{"transporter": fleet, "between": list(bays), "duration": move}],
        "processes": processes,
        **({"replenishers": [{"id": "operator"}], "replenishments": refills} if refill else {}),
        **more,
    }


def round_trips(bays):
    spots = [f"hotel.s{bay}" for bay in bays]
    return {"inputs": {"ps": spots}, "outputs": {"ps": list(spots)}}


def plates(count, processes, steps=None, *, bays=None, document=None, **lab):
    """One workflow. By default its steps are the processes, once each."""
    return Scenario(
        {None: chain(steps.split() if steps else list(processes))},
        environment(processes, {"hotel": count} | (bays or {}), **lab),
        {"interface": round_trips(range(count)), "activities": []} | (document or {}),
    )


def jobs(steps, processes, *, each=1, terms=None, bays=None, document=None, **lab):
    """`steps` gives each job's processes, in the roster's order, and `terms` the rest of its entry."""
    roster = [
        {"id": job, "interface": round_trips(range(index * each, (index + 1) * each))} | (terms or {}).get(job, {})
        for index, job in enumerate(steps)
    ]
    return Scenario(
        {job: chain(text.split()) for job, text in steps.items()},
        environment(processes, {"hotel": len(steps) * each} | (bays or {}), **lab),
        {"jobs": roster, "activities": []} | (document or {}),
    )


ASSAY = {"wash": on("washer", 10), "read": on("reader", 20)}
"""One plate takes 2 + 10 + 2 + 20 + 2 = 36. Each further one adds the 24 for which it keeps the reader."""


def washes(count, *, capacity, level, refill=30, duration=10, **more):
    """Each wash draws 1 from the washer's buffer."""
    wash = on("washer", duration, consumption={"washer.buffer": 1})
    levels = {"inventories": {"levels": {"washer": {"buffer": level}}}}
    return plates(count, {"wash": wash}, stocks={"washer": capacity}, refill=refill, document=levels, **more)


def changed(scenario, sections):
    return Scenario(scenario.workflows, scenario.environment, scenario.document | sections)


def with_keys(scenario, **machines):
    """The scenario with further keys on some devices and arms."""
    kinds = {kind: scenario.environment[kind] for kind in ("devices", "transporters")}
    keyed = {kind: [one | machines.get(one["id"], {}) for one in listed] for kind, listed in kinds.items()}
    return Scenario(scenario.workflows, scenario.environment | keyed, scenario.document)


def later(scenario, now, planner="greedy"):
    """The scenario once its plan has been followed until `now`."""
    return Scenario(scenario.workflows, scenario.environment, at(now, scenario.plan(planner).plan))


def problem_of(scenario):
    return Trial(scenario).problem


def step_starts(problem, schedule):
    activities = zip(problem.activities, schedule.starts, strict=True)
    return {activity.name: start for activity, start in activities if activity.kind is Kind.STEP}


def stays_on(problem, schedule, device):
    """When Objects are on a device, as (start, end, bay)."""
    named = [(stay, problem.spots[stay.spot].name.split(".")) for stay in stays(problem, schedule)]
    return sorted((stay.start, stay.end, bay) for stay, (owner, bay) in named if owner == device)


def said(findings):
    return [f"{found.code}: {found.message}" for found in findings if found.is_error]
