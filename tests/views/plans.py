"""Small plans written by hand, and an assay of any size."""

from itertools import pairwise


def step(node, start, end, spot=None, process="work", **extra):
    echo = (
        {"devices": [spot.split(".")[0]], "input_spots": {"plate": spot}, "output_spots": {"plate": spot}}
        if spot
        else {}
    )
    entry = {"kind": "processing", "start": start, "end": end, "process": process, "mode": "m", "node": _node(node)}
    return entry | echo | _keys(extra)


def move(source, target, start, end, origin, destination, **extra):
    """An end of the arc is `Node.port`, or `port` or `port[3]` at the boundary."""
    entry = {"kind": "transport", "start": start, "end": end, "from_spot": origin, "to_spot": destination}
    arm = {"transporter": "arm"} if origin != destination else {}
    return entry | arm | {"arc": {"from": _end(source), "to": _end(target)}} | _keys(extra)


def refill(start, end, **extra):
    entry = {"kind": "replenishment", "id": f"r{start}", "start": start, "end": end}
    return entry | {"device": "washer", "replenisher": "operator", "amounts": {"buffer": 40}} | extra


def plan(*activities, unit="second", **extra):
    return {"time": {"unit": unit}, "activities": list(activities)} | _keys(extra)


def one_plate(**heat):
    """It waits 20 before it is heated and 300 after, and is delivered at 1000."""
    return [
        move("sample", "Heat.plate", 0, 10, "hotel.s1", "oven.rack"),
        step("Heat", 30, 630, "oven.rack", "heat", **heat),
        move("Heat.plate", "Read.plate", 930, 940, "oven.rack", "reader.stage"),
        step("Read", 940, 990, "reader.stage", "read"),
        move("Read.plate", "sample", 990, 1000, "reader.stage", "hotel.s1"),
    ]


def assay(count, **extra):
    """A plate sets off every 600 s, is filled, rests in one of four bays, waits there for 60 s, and is read."""
    return plan(*(activity for index in range(count) for activity in _assay_plate(index)), **extra)


def _assay_plate(index):
    stages = [
        ("Fill", "dispenser.stage", 120, 0),
        ("Rest", f"incubator.s{index % 4}", 1800, 60),
        ("Read", "reader.stage", 200, 0),
    ]
    home = (f"plates[{index}]", f"hotel.s{index}")
    ends = [home, *((f"Each/{index}/{name}.plate", spot) for name, spot, _, _ in stages), home]
    time = 600 * index
    for ((source, origin), (target, destination)), stage in zip(pairwise(ends), [*stages, None], strict=True):
        yield move(source, target, time, time + 20, origin, destination)
        if stage:
            name, spot, duration, wait = stage
            rests = {"device_access": False} if name == "Rest" else {}
            yield step(f"Each/{index}/{name}", time + 20, time + 20 + duration, spot, name.lower(), **rests)
            time += 20 + duration + wait


def troubled():
    """At 700, job `bad` has failed on the shaker, and job `good` is running late for its deadline."""
    statuses = ["completed", "completed", "pending", "pending", "pending"]
    good = [entry | {"job": "good", "status": s} for entry, s in zip(one_plate(x_max_wait=60), statuses, strict=True)]
    return plan(
        *good,
        move("tube", "Shake.plate", 10, 20, "hotel.s2", "shaker.stage", job="bad", status="completed"),
        step("Shake", 20, 500, "shaker.stage", "shake", job="bad", status="failed"),
        move("Shake.plate", "Read.plate", 700, 700, "shaker.stage", "reader.stage", job="bad", status="cancelled"),
        step("Read", 700, 700, "reader.stage", "read", job="bad", status="cancelled"),
        step("Fit", 600, 800, process="fit", job="good", status="running"),
        refill(100, 200, status="completed"),
        refill(800, 900),
        now=700,
        jobs=[{"id": "good", "bound": 950}, {"id": "bad"}],
        occupied=[{"spot": "sealer.stage", "since": 300}],
        x_deadline={"good": 900},
        x_downtime=[
            {"machine": "operator", "start": 250, "end": 350, "every": 400},
            {"machine": "peeler", "start": 500},
        ],
    )


def workcell(**extra):
    """In minutes from Monday 08:00. Two plates are spun together and read; `urgent` is late, and `bulk` is parked."""

    def of(job, *entries):
        return [entry | {"job": job} for entry in entries]

    spin = {"process": "spin", "x_batched": 1, "x_attendant": {"id": "tech", "for": 10}}
    parked = move("Spin.plate", "Read.plate", 100, 110, "centrifuge.b2", "hotel.s2", seq=0)
    relay = {"kind": "relay", "start": 110, "end": 110, "spot": "hotel.s2", "seq": 1, "x-parked": True}
    rules = {
        "x_start": "2027-01-04 08:00",
        "x_zone": "Europe/Berlin",
        "jobs": [{"id": "urgent", "x-priority": 1, "x-due": 240}, {"id": "bulk", "x-due": 1500}],
        "x_setups": [
            {"kind": "travel", "machine": "arm", "from": "centrifuge", "to": "inbox", "start": 10, "end": 20},
            {"kind": "changeover", "machine": "reader", "to": "blue", "start": 20, "end": 80},
            {"kind": "changeover", "machine": "reader", "from": "blue", "to": "red", "start": 270, "end": 570},
        ],
        "meta": {"planner": "greedy", "hours": {"tech": ["Mon-Fri 08:00-17:00"]}},
    }
    return plan(
        *of(
            "urgent",
            move("tube", "Spin.plate", 0, 10, "inbox.s1", "centrifuge.b1"),
            step("Spin", 30, 90, "centrifuge.b1", **spin),
            move("Spin.plate", "Read.plate", 90, 100, "centrifuge.b1", "reader.stage"),
            step("Read", 100, 260, "reader.stage", "read", x_state="blue"),
            move("Read.plate", "tube", 260, 270, "reader.stage", "inbox.s1"),
        ),
        *of(
            "bulk",
            move("rack", "Spin.plate", 20, 30, "inbox.s2", "centrifuge.b2"),
            step("Spin", 30, 90, "centrifuge.b2", **spin),
            parked,
            relay | {"arc": parked["arc"]},
            move("Spin.plate", "Read.plate", 570, 580, "hotel.s2", "reader.stage", seq=2),
            step("Read", 580, 1190, "reader.stage", "read", x_state="red"),
            move("Read.plate", "rack", 1190, 1200, "reader.stage", "inbox.s2"),
        ),
        unit="minute",
        **rules | extra,
    )


def _node(path):
    return [int(part) if part.isdigit() else part for part in path.split("/")] if path else []


def _end(text):
    node, _, port = text.rpartition(".")
    port, _, index = port.rstrip("]").partition("[")
    return {"node": _node(node), "port": port} | ({"index": [int(index)]} if index else {})


def _keys(extra):
    return {key.replace("_", "-") if key.startswith("x_") else key: value for key, value in extra.items()}
