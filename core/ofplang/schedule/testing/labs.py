"""Small random environments.

Modes and routes are drawn for whole stations, so that like bays, devices and arms are common. A small change then
often makes one member differ, which is where counting them instead of choosing among them goes wrong.
"""

from __future__ import annotations

from itertools import combinations, permutations, product
from typing import NamedTuple

from ofplang.schedule.contract import Feature
from ofplang.schedule.documents import Data
from ofplang.schedule.testing.sampler import Sampler

Station = list[str]
"""Spots that serve one purpose: the bays of a device, or those of like devices."""

PORTS = {
    "wash": ("p", "p"),
    "heat": ("p", "p"),
    "read": ("p", "p"),
    "fetch": ("", "p"),
    "discard": ("p", ""),
    "pour": ("pq", "p"),
    "split": ("p", "pq"),
    "stamp": ("pq", "pq"),
    "prime": ("", ""),
    "compute": ("", ""),
}
"""The Object ports of each process, going in and coming out."""


class _TransportKey(NamedTuple):
    arm: str | None
    origin: str
    destination: str


class Laboratory(NamedTuple):
    environment: Data
    most_legs: int


def laboratory(sampler: Sampler, processes: list[str], bays: int) -> Laboratory:
    """A laboratory that can run those processes, with a hotel of so many bays."""
    station_count = sampler.pick((2, 1, 2, 3))
    stations = [_station(sampler, name) for name in ("washer", "oven", "reader")[:station_count]]
    if sum(map(len, stations)) < 2:
        stations.append(["bench.s0"])
    stores = [_bays("hotel", bays)]
    if sampler.chance(40):
        stores.append(_bays("rack", bays))
    bridge = _bays("bridge", sampler.pick((1, 1, 2))) if sampler.uses(Feature.RELAYS, 15) else []
    rows = _transports(sampler, [*stores, *stations[::-1]], bridge)
    spots = [spot for station in (*stores, *stations, bridge) for spot in station]
    environment: Data = {
        "time": {"unit": "second"},
        "devices": [*_devices(spots), {"id": "pump"}],
        "transporters": [{"id": "arm0"}, {"id": "arm1"}],
        "transports": rows,
        "processes": {name: _process(sampler, name, stations) for name in processes},
    }
    if sampler.uses(Feature.REFILLS, 20) or sampler.uses(Feature.STOCKS, 10):
        _add_stocks(sampler, environment)
    if sampler.uses(Feature.MAX_WAIT, 20):
        _add_longest_waits(sampler, environment["processes"])
    if sampler.uses(Feature.RECOVERY, 15):
        _add_recovery(sampler, environment)
    if sampler.uses(Feature.ATTENDANCE, 15):
        _add_attendance(sampler, environment)
    return Laboratory(environment, sampler.pick((2, 2, 3)) if bridge else 1)


def spots_of(environment: Data, device: str) -> Station:
    return [f"{device}.{spot}" for found in environment["devices"] if found["id"] == device for spot in found["spots"]]


def machines_of(environment: Data) -> list[Data]:
    return [machine for kind in ("transporters", "devices", "replenishers") for machine in environment.get(kind, ())]


def add_bay(environment: Data, device: str) -> str:
    """It is reached as the device's first is."""
    bays = spots_of(environment, device)
    next(found for found in environment["devices"] if found["id"] == device)["spots"].append(f"s{len(bays)}")
    bay = f"{device}.s{len(bays)}"
    rows = environment["transports"]
    rows += [row | {end: bay} for row in rows for end in ("from", "to") if row[end] == bays[0]]
    return bay


def _device(spot: str) -> str:
    return spot.partition(".")[0]


def _bays(device: str, count: int) -> Station:
    return [f"{device}.s{bay}" for bay in range(count)]


def _station(sampler: Sampler, name: str) -> Station:
    shapes = [(1, 1), (1, 2), (2, 1)] * 2
    if not sampler.tiny:
        shapes += [(1, 3), (3, 1), (2, 2)]
    devices, bays = sampler.pick(shapes)
    return [spot for number in range(devices) for spot in _bays(f"{name}{number}", bays)]


def _devices(spots: list[str]) -> list[Data]:
    names = dict.fromkeys(map(_device, spots))
    return [{"id": name, "spots": [s.partition(".")[2] for s in spots if _device(s) == name]} for name in names]


def _transports(sampler: Sampler, stations: list[Station], bridge: Station) -> list[Data]:
    """With a bridge, the last station is reached only over it."""
    links = list(combinations([*stations[:-1], bridge] if bridge else stations, 2))
    if bridge:
        links.append((bridge, stations[-1]))
    links += [(station, station) for station in stations if len(station) > 1 and sampler.chance(50)]
    arm_sets: list[list[str | None]] = [["arm0"], ["arm0", "arm1"], ["arm1"], [None]]
    usual_arms = sampler.pick(arm_sets[:2])
    arms_vary = sampler.chance(20)
    has_instant_moves = sampler.uses(Feature.INSTANT_MOVES, 20)
    durations: dict[_TransportKey, int] = {}
    for here, there in links:
        duration = 0 if has_instant_moves and not sampler.chance(40) else sampler.time(1, 4)
        arms = sampler.pick(arm_sets) if arms_vary else usual_arms
        for arm, origin, destination in product(arms, here, there):
            if origin != destination:
                durations[_TransportKey(arm, origin, destination)] = duration
                durations[_TransportKey(arm, destination, origin)] = duration
    while durations and sampler.chance(15):
        changed = sampler.pick(list(durations))
        if sampler.chance(50):
            del durations[changed]
        else:
            durations[changed] = sampler.time(0 if has_instant_moves else 1, 6)
    return [
        {"transporter": key.arm, "from": key.origin, "to": key.destination, "duration": duration}
        for key, duration in durations.items()
    ]


def _process(sampler: Sampler, name: str, stations: list[Station]) -> Data:
    inputs, outputs = PORTS[name]
    if name == "compute":
        modes: list[Data] = [{"duration": sampler.time(0, 5)}]
    elif name == "prime":
        devices = dict.fromkeys(map(_device, sampler.pick([*stations, ["pump"]])))
        duration = sampler.time(1, 6)
        modes = [{"devices": [device], "duration": duration} for device in devices]
    else:
        places = sampler.shuffled(stations)
        modes = _modes(sampler, inputs, outputs, places)
        if len(places) > 1 and len(modes) < 4 and sampler.chance(20):
            modes += _modes(sampler, inputs, outputs, places[::-1])
    if sampler.chance(10):
        sampler.pick(modes)["duration"] += 1
    return {"modes": [{"id": f"m{number}", **mode} for number, mode in enumerate(modes)]}


def _modes(sampler: Sampler, inputs: str, outputs: str, stations: list[Station]) -> list[Data]:
    """A mode for each choice of spots at the first station, or at the first two if the process takes two spots."""
    carries = inputs == outputs == "p" and sampler.chance(10)
    choices: list[tuple[str, ...]] = [(spot,) for spot in stations[0]]
    if carries or "q" in inputs + outputs:
        within = len(stations) == 1 or (len(stations[0]) > 1 and sampler.chance(50))
        choices = list(permutations(stations[0], 2) if within else product(*stations[:2]))[:6]
    helpers = [sampler.pick(["pump", _device(stations[-1][0])])] if sampler.chance(15) else []
    shared: Data = {"duration": sampler.time(1, 9)}
    if sampler.chance(25):
        shared["device_access"] = False
    return [
        {
            "devices": list(dict.fromkeys([*map(_device, spots), *helpers])),
            "input_spots": {port: spots["pq".index(port)] for port in inputs},
            "output_spots": {port: spots["pq".index(port) + carries] for port in outputs},
            **shared,
        }
        for spots in choices
    ]


def _add_stocks(sampler: Sampler, environment: Data) -> None:
    refills = sampler.uses(Feature.REFILLS, 80)
    capacity = sampler.between(2, 5) if refills else 12
    devices = {device["id"]: device for device in environment["devices"]}
    for process in environment["processes"].values():
        working = [mode for mode in process["modes"] if "devices" in mode and mode.get("device_access", True)]
        if working and not sampler.chance(25):
            stocks = ("buffer", "tips")[: sampler.pick((1, 1, 2))]
            draws = {name: sampler.between(1, min(3, capacity)) for name in stocks}
            for mode in working:
                device = mode["devices"][0]
                devices[device].setdefault("resources", {}).update({name: {"capacity": capacity} for name in draws})
                mode["consumption"] = {f"{device}.{name}": amount for name, amount in draws.items()}
    if refills:
        replenishers = ("operator", "robot")[: sampler.pick((1, 1, 2))]
        durations = {name: sampler.time(1, 6) for name in replenishers}
        environment["replenishers"] = [{"id": name} for name in replenishers]
        environment["replenishments"] = [
            {"replenisher": name, "device": device["id"], "duration": duration}
            for (name, duration), device in product(durations.items(), devices.values())
            if "resources" in device
        ]


def _add_attendance(sampler: Sampler, environment: Data) -> None:
    """The operator may have refills to make too."""
    people = ["operator", "student"][: sampler.pick((1, 2))]
    known = [person["id"] for person in environment.get("replenishers", ())]
    environment["replenishers"] = [{"id": name} for name in dict.fromkeys(known + people)]
    for process in environment["processes"].values():
        if not sampler.chance(30):
            attended = sampler.pick(process["modes"]) if sampler.chance(20) else process
            part = {"for": sampler.time(1, 6)} if sampler.chance(50) else {}
            attended["x-attended"] = {"by": people[: sampler.pick((2, 1))], **part}


def _add_recovery(sampler: Sampler, environment: Data) -> None:
    """Like devices often get the same, and must still not be counted as one."""
    modes = (mode for process in environment["processes"].values() for mode in process["modes"])
    working = {device for mode in modes for device in mode.get("devices", ())}
    recovery = sampler.time(1, 9)
    for device in environment["devices"]:
        if device["id"] in working and not sampler.chance(30):
            device["x-recovery"] = recovery


def _add_longest_waits(sampler: Sampler, processes: Data) -> None:
    for name, process in processes.items():
        if any(PORTS[name]) and not sampler.chance(40):
            longest_wait = sampler.time(0, 4)
            limited = sampler.pick(process["modes"]) if sampler.chance(20) else process
            limited["x-max-wait"] = longest_wait
