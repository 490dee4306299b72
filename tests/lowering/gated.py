"""Small workflows with decisions, in a laboratory where every step takes 5, `judge` takes 9 and every move takes 2."""

from copy import deepcopy

from ofplang.schedule.testing.scenario import Scenario
from tests.workflow.building import PLATE, atomic, composite, node, workflow

DEVICES = {"read": "reader", "wash": "washer", "dry": "dryer"}
JUDGE = atomic({"x": "Float"}, {"go": "Bool"})


def laboratory():
    def process(device):
        spots = {"input_spots": {"p": f"{device}.s1"}, "output_spots": {"p": f"{device}.s1"}}
        return {"modes": [{"devices": [device], "duration": 5, **spots}]}

    devices = [{"id": name, "x-bays": 2 if name == "hotel" else 1} for name in ("hotel", *DEVICES.values())]
    return {
        "time": {"unit": "second"},
        "devices": devices,
        "transporters": [{"id": "arm"}],
        "x-routes": [{"transporter": "arm", "between": [device["id"] for device in devices], "duration": 2}],
        "processes": {name: process(device) for name, device in DEVICES.items()}
        | {"judge": {"modes": [{"duration": 9}]}},
    }


def scenario_of(nodes, last, **processes):
    written = workflow(composite(PLATE, PLATE, nodes, p=f"{last}.p"), judge=JUDGE, **processes) | {"entry": "main"}
    document = {"interface": {"inputs": {"p": "hotel.s1"}, "outputs": {"p": "hotel.s1"}}, "activities": []}
    return Scenario({None: written}, laboratory(), document)


def branch():
    """Read from 2 to 7, washed from 9 to 14 if the reading says so, and dried from 16 to 21."""
    choice = node("Wash", kind="branch", condition="Read.go", args={"p": "Read.p"}, then="wash")
    nodes = [node("Read", "read", state={"p": "inputs.p"}), choice, node("Dry", "dry", state={"p": "Wash.p"})]
    return scenario_of(nodes, "Dry")


def loop(most=5):
    """Read from 2 to 7, and judged from 7 to 16 by a step that takes no plate. Then it is read again, or dried."""
    nodes = [node("Read", "read", state={"p": "inputs.p"}), node("Judge", "judge", bind={"x": "Read.x"})]
    body = composite(PLATE, PLATE | {"go": "Bool"}, nodes, p="Read.p", go="Judge.go")
    again = node("Loop", "round", kind="do_while", carry={"p": "inputs.p"}, until="go", max_iterations=most)
    return scenario_of([again, node("Dry", "dry", state={"p": "Loop.p"})], "Dry", round=body)


def with_document(scenario, document, **sections):
    return Scenario(scenario.workflows, scenario.environment, document | sections, scenario.settings)


def planned(scenario, planner="greedy"):
    report = scenario.plan(planner)
    assert report.plan, report.diagnostics
    assert "planner_failed" not in [found.code for found in report.diagnostics]
    return report.plan


def followed(plan, now):
    """The plan as a status. What takes no time at `now` has not happened yet."""
    status = deepcopy(plan) | {"now": now}
    for entry in status["activities"]:
        if entry["kind"] in ("processing", "transport") and entry["start"] < now:
            entry["status"] = "completed" if entry["end"] <= now else "running"
    return status


def name(entry):
    """`Read`, `gate Wash/@out/p`, or `Read>Wash` for a move, where the boundary has no name."""
    if "arc" in entry:
        text = ">".join("/".join(map(str, entry["arc"][end]["node"])) for end in ("from", "to"))
    else:
        text = "/".join(map(str, entry["node"]))
    return text if entry["kind"] in ("processing", "transport") else f"{entry['kind']} {text}"


def find(plan, wanted):
    return next(entry for entry in plan["activities"] if name(entry) == wanted)


def lines(plan, since=0):
    """Each entry's times, name, spots and status, with `?` if it is assumed."""

    def line(entry):
        spots = [entry[key].partition(".")[0] for key in ("from_spot", "to_spot", "spot") if key in entry]
        marks = entry.get("status"), "?" * entry.get("x-assumed", 0), "blocked" * entry.get("x-blocked", 0)
        return " ".join(filter(None, [f"{entry['start']}-{entry['end']}", name(entry), *spots, *marks]))

    return [line(entry) for entry in plan["activities"] if entry["start"] >= since]


def moved_early():
    """Another tool's plan of `loop`, in which the plate waits for the decision on the washer."""
    plan = deepcopy(planned(loop()))
    find(plan, "Loop/0/Read>Loop/0/@out/p").update(start=7, end=9, to_spot="washer.s1", transporter="arm")
    find(plan, "gate Loop/0/@out/p")["spot"] = find(plan, "Loop/0/@out/p>Dry")["from_spot"] = "washer.s1"
    plan["activities"] = [{k: v for k, v in one.items() if not k.startswith("x-")} for one in plan["activities"]]
    return plan
