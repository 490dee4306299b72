"""A small laboratory, and plans for it that are written out in full so that a test can break them."""

from copy import deepcopy
from types import SimpleNamespace

from ofp_verifier import Settings, verify

SPOTS = ["rack.a", "rack.b", "rack.c", "rack.d", "oven.left", "oven.right", "reader.stage", "hub.deck"]


def mode(spot, duration, **more):
    spots = {"input_spots": {"plate": spot}, "output_spots": {"plate": spot}}
    return {"devices": [spot.split(".")[0]], "duration": duration, **spots, **more}


def laboratory():
    """Both arms go anywhere in 2, and a chute in no time. Reading draws 3 of the reader's 5 tips."""
    carriers = {"arm": 2, "crane": 2, None: 0}
    return {
        "time": {"unit": "second"},
        "devices": [
            {"id": "rack", "spots": ["a", "b", "c", "d"]},
            {"id": "oven", "spots": ["left", "right"]},
            {"id": "reader", "spots": ["stage"], "resources": {"tips": {"capacity": 5}}},
            {"id": "hub", "spots": ["deck"]},
        ],
        "transporters": [{"id": "arm"}, {"id": "crane"}],
        "transports": [
            {"transporter": carrier, "from": origin, "to": destination, "duration": duration}
            for carrier, duration in carriers.items()
            for origin in SPOTS
            for destination in SPOTS
            if origin != destination
        ],
        "replenishers": [{"id": "operator"}],
        "replenishments": [{"replenisher": "operator", "device": "reader", "duration": 4}],
        "processes": {
            "heat": {"modes": [mode(f"oven.{bay}", 10, id=bay, device_access=False) for bay in ("left", "right")]},
            "read": {"modes": [mode("reader.stage", 5, consumption={"reader.tips": 3})]},
            "think": {"modes": [{"duration": 1}]},
        },
    }


def node_of(name):
    return tuple(int(part) if part.isdigit() else part for part in name.split("/") if part)


def process_of(name):
    return name.split("/")[-1].lower()


def work(*lines, data=()):
    """A plate for each line of steps such as "Heat Read". `data` pairs steps of which the second reads the first."""
    names = list(dict.fromkeys([*(name for line in lines for name in line.split()), *sum(data, ())]))
    arcs = []
    for number, line in enumerate(lines):
        boundary = (-1, (), "plates", (number,))
        ends = [boundary, *((names.index(name), node_of(name), "plate", ()) for name in line.split()), boundary]
        arcs += [(ends[i], ends[i + 1], f"plates[{number}]") for i in range(len(ends) - 1)]
    return SimpleNamespace(
        steps=[(node_of(name), process_of(name)) for name in names],
        arcs=arcs,
        precedences=[(names.index(before), names.index(after)) for before, after in data],
        signatures={process: SimpleNamespace(kept={"plate": "plate"}) for process in ("heat", "read")},
        data_key=lambda step, job: None,
        fingerprint="0123456789abcdef",
        regions=None,
        expansion=None,
    )


def step(name, start, end, mode="0", **more):
    node = list(node_of(name))
    return {"kind": "processing", "node": node, "process": process_of(name), "mode": mode, **_times(start, end), **more}


def arc(source, target):
    """Each end is a step's name, or the number of a plate at the boundary."""
    ends = [
        {"node": [], "port": "plates", "index": [end]}
        if isinstance(end, int)
        else {"node": list(node_of(end)), "port": "plate"}
        for end in (source, target)
    ]
    return dict(zip(("from", "to"), ends, strict=True))


def move(source, target, origin, destination, start, end, **more):
    spots = {"from_spot": origin, "to_spot": destination}
    carrier = {} if origin == destination else {"transporter": "arm" if end > start else None}
    return {"kind": "transport", "arc": arc(source, target), **spots, **carrier, **_times(start, end), **more}


def relay(source, target, spot, time, seq=1, **more):
    return {"kind": "relay", "arc": arc(source, target), "spot": spot, "seq": seq, **_times(time, time), **more}


def refill(start, end, tips, **more):
    machines = {"device": "reader", "replenisher": "operator"}
    return {"kind": "replenishment", "id": "r0", **machines, "amounts": {"tips": tips}, **_times(start, end), **more}


def setup(kind, machine, since, until, start, end, **more):
    origin = {"from": since} if since else {}
    return {"kind": kind, "machine": machine, **origin, "to": until, **_times(start, end), **more}


def machine(run, name):
    """Its entry in the environment."""
    kinds = "devices", "transporters", "replenishers"
    return next(entry for kind in kinds for entry in run.environment[kind] if entry["id"] == name)


def _times(start, end):
    return {"start": start, "end": end}


def interface(inputs, outputs=None):
    return {"inputs": {"plates": inputs}, **({"outputs": {"plates": outputs}} if outputs else {})}


class Run:
    """A question and its plan. `run[name]` is an activity of the plan."""

    def __init__(self, works, document, **activities):
        self.works = works
        self.environment = laboratory()
        self.document = {**document, "activities": []}
        self.plan = deepcopy(document)
        self.activities = activities
        self.settings = {}

    def __getitem__(self, name):
        return self.activities[name]

    def state(self, key, value):
        """Puts a term in the document, and echoes it in the plan."""
        self.document[key], self.plan[key] = value, deepcopy(value)

    def sign(self):
        """Makes it one of our plans. Those of other tools have no `x-` keys in their activities."""
        *_, last = (entry for entry in self.activities.values() if entry["kind"] == "transport")
        last["x-object"] = "plates[0]"

    def set_terms(self, job, **terms):
        for document in (self.document, self.plan):
            next(entry for entry in document["jobs"] if entry["id"] == job).update(deepcopy(terms))

    def promise(self, **bounds):
        for entry in self.plan["jobs"]:
            entry.pop("bound", None)
            if entry["id"] in bounds:
                entry["bound"] = bounds[entry["id"]]

    def delay(self, by, *names):
        for name in names:
            self[name].update(start=self[name]["start"] + by, end=self[name]["end"] + by)

    def drop(self, *names):
        for name in names:
            del self.activities[name]

    def drop_route(self, origin, destination):
        rows = self.environment["transports"]
        rows[:] = [row for row in rows if (row["from"], row["to"]) != (origin, destination)]

    def report(self, now, **statuses):
        """Makes history of the named activities, in the document and the plan alike."""
        self.state("now", now)
        for status, names in statuses.items():
            for name in names.split():
                self[name]["status"] = status
                self.document["activities"].append(deepcopy(self[name]))

    def cancel(self, time, names):
        for name in names.split():
            self[name].update(status="cancelled", start=time, end=time)

    def violations(self):
        plan = {**self.plan, "activities": list(self.activities.values())}
        return verify(plan, self.works, self.environment, self.document, Settings(**self.settings))

    def broken(self):
        return {violation.rule for violation in self.violations()}


FULL = {"levels": {"reader": {"tips": 5}}}


def one_plate():
    """Heated from 2 to 12, read from 14 to 19, and back in the rack at 21."""
    return Run(
        {None: work("Heat Read")},
        {"interface": interface(["rack.a"], ["rack.b"]), "inventories": deepcopy(FULL)},
        fetch=move(0, "Heat", "rack.a", "oven.left", 0, 2),
        heat=step("Heat", 2, 12, "left"),
        carry=move("Heat", "Read", "oven.left", "reader.stage", 12, 14),
        read=step("Read", 14, 19),
        store=move("Read", 0, "reader.stage", "rack.b", 19, 21),
    )


def two_jobs():
    """Job a heats its plate from 2 to 12 and is done at 14. Job b follows it into the same bay, and is done at 28."""
    roster = [
        {"id": "a", "release": 0, "interface": interface(["rack.a"], ["rack.c"])},
        {"id": "b", "release": 0, "interface": interface(["rack.b"], ["rack.d"])},
    ]
    run = Run(
        {"a": work("Heat"), "b": work("Heat")},
        {"jobs": roster},
        fetch_a=move(0, "Heat", "rack.a", "oven.left", 0, 2, job="a"),
        heat_a=step("Heat", 2, 12, "left", job="a"),
        store_a=move("Heat", 0, "oven.left", "rack.c", 12, 14, job="a"),
        fetch_b=move(0, "Heat", "rack.b", "oven.left", 14, 16, job="b"),
        heat_b=step("Heat", 16, 26, "left", job="b"),
        store_b=move("Heat", 0, "oven.left", "rack.d", 26, 28, job="b"),
    )
    run.promise(a=14, b=28)
    return run


def use_right_bay(run):
    """Keeps job b of `two_jobs` out of job a's bay."""
    run["fetch_b"]["to_spot"] = run["store_b"]["from_spot"] = "oven.right"
    run["heat_b"]["mode"] = "right"


def transfers(*paths):
    """Plates that are only moved, all at time 0 and by chute. Each path lists a plate's spots."""
    activities = {}
    for plate, path in enumerate(paths):
        for i in range(len(path) - 1):
            activities[f"leg{plate}_{i}"] = move(plate, plate, path[i], path[i + 1], 0, 0, seq=2 * i)
            if i:
                activities[f"relay{plate}_{i}"] = relay(plate, plate, path[i], 0, seq=2 * i - 1)
    terms = {"interface": interface([path[0] for path in paths], [path[-1] for path in paths])}
    run = Run({None: work(*[""] * len(paths))}, terms, **activities)
    run.settings["max_transport_legs"] = 2
    for path in paths:
        if len(path) > 2:
            run.drop_route(path[0], path[-1])
    return run
