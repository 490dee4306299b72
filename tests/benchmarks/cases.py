"""A laboratory and its protocols, put together as the inputs of one run."""

from typing import NamedTuple

import yaml

from ofplang.schedule import JobInput
from ofplang.schedule.documents import copy_plain
from tests.benchmarks.laboratory import PLATE
from tests.benchmarks.protocol import composite, reading

PLATES = {"type": "Array<Plate>", "phase": "data"}
DELAY = 60


class Case(NamedTuple):
    environment: dict
    document: dict
    workflows: dict
    """By file name."""
    jobs: dict
    """Each job's file name. It is empty for a lone workflow."""
    steps: int

    def write(self, folder):
        """Write the files, and return the arguments that name them from within the folder."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in {"env.yaml": self.environment, "document.yaml": self.document, **self.workflows}.items():
            text = yaml.dump(data, Dumper=_WithoutAliases, sort_keys=False, default_flow_style=None)
            (folder / name).write_text(text, encoding="utf-8")
        operands = [f"{job}={name}" for job, name in self.jobs.items()] or self.workflows
        return [*operands, "--env", "env.yaml", "--document", "document.yaml"]

    @property
    def work(self):
        """The workflow or the jobs, as the library takes them."""
        jobs = [JobInput(job, self.workflows[name]) for job, name in self.jobs.items()]
        return jobs or self.workflows["workflow.yaml"]


class _WithoutAliases(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


def over_plates(lab, protocol, count, arms):
    """One workflow: a `map` over the plates, or a `fold` if an Object is carried along."""
    shelves = {port: lab.rack(f"{port}_shelf", 1) for port in protocol.returns if port != "plate"}
    inbox, outbox = lab.rack("inbox", count), lab.rack("outbox", count)
    carried = {port: spots[0] for port, spots in shelves.items()}
    interface = {"inputs": {"plates": inbox, **carried}, "outputs": {"plates": outbox, **carried}}
    workflow = protocol.workflow(lab, one=protocol.composite(), main=for_each_plate(carried))
    pairs = set(protocol.pairs(lab, {"plate": inbox, **shelves}, {"plate": outbox, **shelves}))
    document = not_started(lab, interface=interface)
    return Case(lab.environment(pairs, arms), document, {"workflow.yaml": workflow}, {}, count * len(protocol.steps))


def for_each_plate(carried):
    node = {"id": "Each", "kind": "map", "process": "one", "each": reading({"plate": "inputs.plates"})}
    if carried:
        node |= {
            "kind": "fold",
            "carry": reading({port: f"inputs.{port}" for port in carried}),
            "outputs": {"plate": {"mode": "collect"}} | {port: {"mode": "carry"} for port in carried},
        }
    returns = {"plates": "Each.plate"} | {port: f"Each.{port}" for port in carried}
    return composite({"plates": PLATES} | dict.fromkeys(carried, PLATE), [node], returns)


def as_jobs(lab, protocols, arms, *, move_time=None, **sections):
    """A job for each protocol, with a loading and a delivery bay of its own."""
    files = {protocol: f"workflow{i}.yaml" for i, protocol in enumerate(dict.fromkeys(protocols))}
    workflows = {name: protocol.workflow(lab, main=protocol.composite()) for protocol, name in files.items()}
    roster, jobs, pairs = [], {}, set()
    for i, protocol in enumerate(protocols):
        inbox, outbox = lab.rack(f"inbox{i}", 1), lab.rack(f"outbox{i}", 1)
        roster.append({"id": f"j{i}", "interface": {"inputs": {"plate": inbox[0]}, "outputs": {"plate": outbox[0]}}})
        jobs[f"j{i}"] = files[protocol]
        pairs.update(protocol.pairs(lab, {"plate": inbox}, {"plate": outbox}))
    steps = sum(len(protocol.steps) for protocol in protocols)
    document = not_started(lab, jobs=roster, **sections)
    return Case(lab.environment(pairs, arms, move_time), document, workflows, jobs, steps)


def not_started(lab, **sections):
    return sections | ({"inventories": {"levels": lab.levels}} if lab.levels else {}) | {"activities": []}


def halfway(case, plan):
    """The same run at half time, with the running step that ends last a minute late."""
    kept = (key for key in plan if key in ("jobs", "interface", "inventories", "activities") or key.startswith("x-"))
    document = copy_plain({key: plan[key] for key in kept})
    activities = document["activities"]
    now = document["now"] = max(activity["end"] for activity in activities) // 2
    for activity in *activities, *document.get("x-setups", ()):
        if activity["start"] < now:
            activity["status"] = "completed" if activity["end"] <= now else "running"
    if running := [a for a in activities if a.get("status") == "running" and a["kind"] == "processing"]:
        max(running, key=lambda step: step["end"])["end"] += DELAY
    for job in document.get("jobs", ()):  # each tool makes its own promises and digests
        job.pop("bound", None)
        job.pop("fingerprint", None)
    return case._replace(document=document)
