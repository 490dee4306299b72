"""The rules of a workcell, added at random to a first plan: parking, setups, batches, hours and priorities."""

from __future__ import annotations

from itertools import permutations

from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import Data
from ofplang.schedule.testing.labs import PORTS, add_bay, machines_of
from ofplang.schedule.testing.sampler import Sampler

_STATES = ("hot", "cold", "warm")


def add_rules(sampler: Sampler, environment: Data, document: Data) -> None:
    """Mostly there are few, so that each occurs alone. Now and then most of them come together."""
    percent = 60 if sampler.chance(5) else 5
    for feature, add in (
        (Feature.BATCHES, _add_batches),
        (Feature.PARKING, _add_parking),
        (Feature.CHANGEOVERS, _add_changeovers),
        (Feature.EMPTY_TRAVEL, _add_travel),
        (Feature.PRIORITIES, _add_priorities),
    ):
        if sampler.uses(feature, percent):
            add(sampler, environment, document)
    if Feature.BUSY in sampler.features and not sampler.tiny and sampler.uses(Feature.DOWNTIME, min(percent, 20)):
        _add_hours(sampler, environment, document)


def urgency(sampler: Sampler, release: int) -> Data:
    """Keys for a job's entry in the roster."""
    due = {"x-due": release + sampler.time(5, 50)} if not sampler.chance(40) else {}
    return {"x-priority": sampler.pick((0, 1, 1, 2, -1)), **due}


def _add_batches(sampler: Sampler, environment: Data, document: Data) -> None:
    """Steps share a run only within one written mode, so the modes for the bays of a device become one."""
    for name, process in environment["processes"].items():
        if name == "compute" or "q" in "".join(PORTS[name]) or sampler.chance(20):
            continue
        by_devices = {tuple(mode["devices"]): mode for mode in process["modes"]}
        process["modes"] = [_on_any_bay(mode, environment) for mode in by_devices.values()]
        batched = sampler.pick(process["modes"]) if sampler.chance(20) else process
        batched["x-batch"] = sampler.pick((2, 2, 3))


def _on_any_bay(mode: Data, environment: Data) -> Data:
    """Each of its devices gets a second bay if it has just one."""
    mode = {key: value for key, value in mode.items() if key != "device_access"}
    if len({*mode.get("input_spots", {}).values(), *mode.get("output_spots", {}).values()}) != 1:
        return mode
    device = next(device for device in environment["devices"] if device["id"] == mode["devices"][0])
    if len(device["spots"]) == 1:
        add_bay(environment, device["id"])
    return mode | {side: dict.fromkeys(mode[side], f"{device['id']}.*") for side in ("input_spots", "output_spots")}


def _add_parking(sampler: Sampler, environment: Data, document: Data) -> None:
    """On a device that has other uses, or on a shelf that is reached from everywhere."""
    devices = _with_spots(environment)
    if sampler.chance(50):
        sampler.pick(devices)["x-parking"] = True
        return
    bays = [f"s{bay}" for bay in range(sampler.pick((1, 1, 2)))]
    environment["devices"].append({"id": "shelf", "spots": bays, "x-parking": True})
    arm, duration = sampler.pick(("arm0", "arm0", "arm1")), sampler.time(1, 2)
    environment["transports"] += [
        {"transporter": arm, "from": origin, "to": destination, "duration": duration}
        for device in devices
        for spot in device["spots"]
        for bay in bays
        for origin, destination in permutations((f"{device['id']}.{spot}", f"shelf.{bay}"))
    ]


def _add_changeovers(sampler: Sampler, environment: Data, document: Data) -> None:
    """Like devices get the same rows, and often differ only in the state in which they begin."""
    working: set[str] = set()
    for process in environment["processes"].values():
        modes = [mode for mode in process["modes"] if mode.get("devices") and mode.get("device_access", True)]
        working.update(device for mode in modes for device in mode["devices"])
        if modes and not sampler.chance(25):
            for owner in modes if len(modes) < len(process["modes"]) or sampler.chance(20) else [process]:
                owner["x-state"] = sampler.pick(_STATES)
    ends = [{}, {"to": "cold"}, {"from": "hot"}, {"from": "hot", "to": "cold"}, {"from": "warm", "to": "hot"}]
    rows = [row | {"duration": sampler.time(1, 12)} for row in ends if sampler.chance(35) == bool(row)]
    for device in environment["devices"]:
        if rows and device["id"] in working and not sampler.chance(15):
            device["x-changeovers"] = [dict(row) for row in rows]
            if sampler.chance(40):
                document.setdefault("x-states", {})[device["id"]] = sampler.pick(_STATES)


def _add_travel(sampler: Sampler, environment: Data, document: Data) -> None:
    """Along a rail, or by a table in which a detour may be quicker. An arm with a route of no length has none."""
    devices = [device["id"] for device in _with_spots(environment)]
    places = {device: sampler.time(0, 6) for device in devices}
    times = {(here, there): abs(places[here] - places[there]) for here, there in permutations(devices, 2)}
    if sampler.chance(40):
        times = {pair: sampler.time(0, 9) for pair in times}
    instant = {row["transporter"] for row in environment["transports"] if not row["duration"]}
    for arm in environment["transporters"]:
        if arm["id"] not in instant and not sampler.chance(15):
            arm["x-travel"] = [{"from": here, "to": there, "duration": time} for (here, there), time in times.items()]
            if any(times.values()) and sampler.chance(20):
                document.setdefault("x-states", {})[arm["id"]] = sampler.pick(devices)


def _add_priorities(sampler: Sampler, environment: Data, document: Data) -> None:
    for job in document.get("jobs", ()):
        job |= urgency(sampler, job.get("release", 0))


def _add_hours(sampler: Sampler, environment: Data, document: Data) -> None:
    """A machine has a break soon after the start, which may be just before the clocks go back."""
    environment |= {"time": {"unit": "minute"}, "x-zone": "Europe/Berlin"}
    document["x-start"] = sampler.pick(("2027-01-04 02:00", "2027-10-31 01:59"))
    closes = sampler.between(0, 15)
    opens = closes + sampler.between(1, 10)
    sampler.pick(machines_of(environment))["x-hours"] = [f"Mon-Sun 02:{opens:02}-02:{closes:02}"]


def _with_spots(environment: Data) -> list[Data]:
    return [device for device in environment["devices"] if device.get("spots")]
