"""A laboratory with every rule of a workcell at once."""

from itertools import combinations

from tests.benchmarks.cases import Case, for_each_plate, not_started
from tests.benchmarks.protocol import Protocol

_PLATES_PER_JOB = 25


def workcell(lab, count):
    """Jobs of up to 25 plates take turns at two assays. The last job is urgent, and comes in the afternoon."""
    steps, hotel = _instruments(lab), lab.rack("hotel", 4)
    inbox, outbox = lab.rack("inbox", count), lab.rack("outbox", count)
    workflows, pairs = {}, set()
    for liquid in "dye", "buffer":
        protocol = Protocol()
        protocol.then(*(steps[name] for name in ("peel", liquid, "seal", "spin", "warm", "peel", "stop", "lyse")))
        protocol.then(steps["read"], steps["inspect"])
        workflows[f"{liquid}.yaml"] = protocol.workflow(lab, one=protocol.composite(), main=for_each_plate({}))
        pairs.update(protocol.pairs(lab, {"plate": inbox}, {"plate": outbox}))
    pairs |= {way for pair in pairs for spot in pair for bay in hotel for way in ((spot, bay), (bay, spot))}
    environment = lab.environment(pairs, arms=1)
    _add_rules(environment, lab)

    roster, jobs = [], {}
    for number, first in enumerate(range(0, count, _PLATES_PER_JOB)):
        bays = slice(first, first + _PLATES_PER_JOB)
        roster.append({"id": f"j{number}", "interface": {"inputs": {"plates": inbox[bays]}}})
        roster[-1]["interface"]["outputs"] = {"plates": outbox[bays]}
        jobs[f"j{number}"] = list(workflows)[number % 2]
    roster[-1] |= {"release": "6h", "x-priority": 1, "x-due": "12h"}
    gaps = [
        {"from": "Each/*/n6", "since": "start", "to": "Each/*/n8", "min": "10m", "max": "15m"},
        {"from": "Each/*/n1", "to": "Each/*/n6", "spread": "10m"},
    ]
    document = not_started(lab, jobs=roster, **{"x-start": "2027-03-22 08:00", "x-gaps": gaps})
    return Case(environment, document, {name: workflows[name] for name in jobs.values()}, jobs, 10 * count)


def _instruments(lab):
    dispenser = lab.pool("dispenser", 1)
    lab.stock("dispenser0", "tips", 96, lab.about(240))
    places = {
        "peel": (lab.pool("peeler", 1), 25),
        "seal": (lab.pool("sealer", 1), 30),
        "spin": (lab.rack("centrifuge", 2), 600),
        "read": (lab.pool("reader", 2), 200),
        "inspect": (lab.pool("bench", 1), 60),
    }
    steps = {name: lab.process(name, spots, lab.about(seconds)) for name, (spots, seconds) in places.items()}
    for liquid in "dye", "buffer", "stop":
        steps[liquid] = lab.process(liquid, dispenser, lab.about(45), draws={"tips": 1} if liquid == "stop" else None)
    steps["warm"] = lab.process("warm", lab.rack("incubator", 12), lab.about(1800), rests=True)
    steps["lyse"] = lab.process("lyse", lab.rack("shaker", 4), lab.about(420), rests=True)
    return steps


def _add_rules(environment, lab):
    processes, devices = environment["processes"], lab.devices
    devices["hotel"]["x-parking"] = True
    devices["sealer0"]["x-recovery"] = 30
    devices["dispenser0"]["x-changeovers"] = [{"duration": 20}, {"from": "dye", "to": "buffer", "duration": 120}]
    for liquid in "dye", "buffer", "stop":
        processes[liquid]["x-state"] = liquid
    any_bay = {side: {"plate": "centrifuge.*"} for side in ("input_spots", "output_spots")}
    processes["spin"] = {"x-batch": 2, "modes": [processes["spin"]["modes"][0] | any_bay]}
    processes["inspect"]["x-attended"] = {"by": "operator"}
    environment["x-zone"] = "Europe/Berlin"
    environment["replenishers"][0]["x-hours"] = ["Mon-Fri 06:00-22:00"]
    position = {device: lab.random.randrange(10) for device in devices} | {"reader0": 5, "reader1": 5}
    environment["transporters"][0]["x-travel"] = [
        {"between": [one, other], "duration": abs(position[one] - position[other])}
        for one, other in combinations(devices, 2)
    ]
