"""Laboratories busy enough for a search to gain, each with something that a search could get wrong."""

from functools import cache

from ofplang.schedule.testing import Scenario, Trial
from tests.analysis.labs import chain, either, environment, later, on, resting, round_trips, with_keys, workflow
from tests.workflow.building import PLATE, PLATES, atomic, composite, node

KINDS = ["plain", "makespan", "stocks", "limits", "two ports", "history", "everything"]
KINDS += ["setups", "batches", "parking", "urgent", "workcell"]
_WITHIN = {"everything": KINDS[:6], "workcell": ["stocks", "limits", "history", *KINDS[7:]]}


def _dosed():
    """A reagent is made for each plate, poured into it beside it on the mixer, and thrown away."""
    pair = PLATE | {"q": "Plate"}
    nodes = [
        node("Wash", "wash", state={"p": "inputs.p"}),
        node("Make", "make"),
        node("Pour", "pour", state={"p": "Wash.p", "q": "Make.p"}),
        node("Discard", "discard", state={"p": "Pour.q"}),
        node("Read", "read", state={"p": "Pour.p"}),
    ]
    each = node("Each", "assay", kind="map", each={"p": "inputs.ps"})
    steps = {"wash": (PLATE, PLATE), "read": (PLATE, PLATE), "make": ({}, PLATE), "pour": (pair, pair)}
    processes = {name: atomic(*ports) for name, ports in (steps | {"discard": (PLATE, {})}).items()}
    main = composite(PLATES, PLATES, [each], ps="Each.p")
    return workflow(processes | {"assay": composite(PLATE, PLATE, nodes, p="Read.p"), "main": main})


def _processes(has):
    both = {"p": "mixer.s0", "q": "mixer.s1"}
    draw = {"consumption": {"washer.buffer": 1}} if has("stocks") else {}
    return {
        "wash": on("washer", 11, **draw) | ({"x-max-wait": 9} if has("limits") else {}),
        "bake": on("oven.*", 61) | {"x-batch": 2} if has("batches") else resting("oven.*", 61),
        "read": either(on("reader", 23), on("spare", 37)),
        "shake": on("shaker", 17) | ({"x-state": "fast"} if has("setups") else {}),
        "stir": on("shaker", 5) | ({"x-state": "slow"} if has("setups") else {}),
        "make": {"modes": [{"devices": ["fridge"], "duration": 7, "output_spots": {"p": "fridge.s0"}}]},
        "pour": {"modes": [{"devices": ["mixer"], "duration": 13, "input_spots": both, "output_spots": both}]},
        "discard": {"modes": [{"devices": ["bin"], "duration": 3, "input_spots": {"p": "bin.s0"}}]},
    }


def workload(kind, jobs):
    """So many jobs of two plates each."""

    def has(feature):
        return feature in _WITHIN.get(kind, [kind])

    flows = [chain(steps.split()) for steps in ("wash bake read", "shake read wash", "bake wash shake bake")]
    flows += [chain(["stir", "read", "shake"])] * has("setups")
    flows += [_dosed()] * has("two ports")
    stocks = {"stocks": {"washer": 3}, "refill": 19} if has("stocks") else {}
    roster = [{"id": f"j{job}", "interface": round_trips([2 * job, 2 * job + 1])} for job in range(jobs)]
    document = {"jobs": roster, "activities": []}
    if has("stocks"):
        document["inventories"] = {"levels": {"washer": {"buffer": 1}}}
    if has("limits"):
        document["x-gaps"] = [{"from": "Each/*/Shake", "to": "Each/*/Read", "min": 3, "max": 30, "job": "j1"}]
        document["x-downtime"] = [{"machine": "reader", "start": 100, "end": 130}]
    if has("urgent"):
        roster[2] |= {"x-priority": 1, "x-due": 300}
        document["x-gaps"] = [{"from": "Each/*/Wash", "since": "start", "to": "Each/*/Bake", "spread": 10, "job": "j0"}]
    if kind == "makespan":
        document["objective"] = {"kind": "makespan"}
    scenario = Scenario(
        {entry["id"]: flows[index % len(flows)] for index, entry in enumerate(roster)},
        environment(_processes(has), {"hotel": 2 * jobs, "oven": 3, "mixer": 2, "shelf": 1}, arms=2, **stocks),
        document,
    )
    if has("setups"):
        travel = [
            {"between": ["hotel", "washer", "oven"], "duration": 3},
            {"from": "reader", "to": "hotel", "duration": 9},
        ]
        scenario = with_keys(scenario, arm0={"x-travel": travel}, shaker={"x-changeovers": [{"duration": 20}]})
    if has("parking"):
        scenario = with_keys(scenario, shelf={"x-parking": True})
    if has("history"):
        scenario = later(scenario, 50)
        for entry in scenario.document["jobs"][1:]:
            del entry["bound"]
    return scenario


@cache
def started(kind, jobs):
    """A workload's trial, and a schedule for a search to start from."""
    trial = Trial(workload(kind, jobs))
    return trial, trial.solve("greedy").schedule
