"""A small ELISA: each plate is filled, incubated, washed, stopped and read. The washer needs refills."""

import json

STEPS = {"Add": "dispense", "Incubate": "incubate", "Wash": "wash", "Stop": "dispense", "Read": "read"}
_PLATE = {"plate": {"type": "Plate", "phase": "data"}}
_PLATES = {"plates": {"type": "Array<Plate>", "phase": "data"}}


def workflow(steps=STEPS):
    atomic = {"kind": "atomic", "inputs": _PLATE, "outputs": _PLATE}
    nodes, source = [], "inputs.plate"
    for name, process in steps.items():
        nodes.append({"id": name, "process": process, "state": {"plate": {"from": source}}})
        source = f"{name}.plate"
    each = {"id": "Each", "kind": "map", "process": "assay", "each": {"plate": {"from": "inputs.plates"}}}
    processes = {name: atomic | {"objects": {"map": {"outputs.plate": "inputs.plate"}}} for name in steps.values()}
    processes["assay"] = _composite(_PLATE, nodes, {"plate": {"from": source}})
    processes["main"] = _composite(_PLATES, [each], {"plates": {"from": "Each.plate"}})
    whole = {"spec_version": "0.5", "types": {"Plate": {"domain": "object"}}, "processes": processes, "entry": "main"}
    return json.loads(json.dumps(whole))


def environment(command=None, move=10, readers=("reader1", "reader2"), unit="second"):
    """`command` is given to every mode and to the arm."""
    run = {"x-command": command} if command else {}

    def mode(spot, duration, **more):
        device, spots = spot.partition(".")[0], {"plate": spot}
        stated = {"id": device, "devices": [device], "duration": duration}
        return stated | {"input_spots": spots, "output_spots": dict(spots)} | run | more

    devices = [
        {"id": "hotel", "spots": [f"s{number}" for number in range(8)]},
        {"id": "dispenser", "spots": ["stage"]},
        {"id": "incubator", "spots": ["s0", "s1", "s2"]},
        {"id": "washer", "spots": ["stage"], "resources": {"buffer": {"capacity": 200}}},
        *({"id": reader, "spots": ["stage"]} for reader in readers),
    ]
    return {
        "time": {"unit": unit},
        "devices": devices,
        "transporters": [{"id": "arm", **run}],
        "replenishers": [{"id": "operator"}],
        "replenishments": [{"replenisher": "operator", "device": "washer", "duration": 30}],
        "x-routes": [{"transporter": "arm", "between": [device["id"] for device in devices], "duration": move}],
        "processes": {
            "dispense": {"modes": [mode("dispenser.stage", 20)]},
            "incubate": {"modes": [mode("incubator.*", 200, device_access=False)], "x-max-wait": 100},
            "wash": {"modes": [mode("washer.stage", 40, consumption={"washer.buffer": 100})]},
            "read": {"modes": [mode(f"{reader}.stage", 60) for reader in readers]},
        },
    }


def interface(*bays):
    spots = [f"hotel.s{bay}" for bay in bays]
    return {"interface": {"inputs": {"plates": spots}, "outputs": {"plates": list(spots)}}}


def document(**sections):
    """With `jobs` it has no interface of its own."""
    gaps = [{"from": "Each/*/Stop", "to": "Each/*/Read", "min": 15, "max": 200}]
    whole = {"inventories": {"levels": {"washer": {"buffer": 200}}}, "x-gaps": gaps, "activities": []}
    return ({} if "jobs" in sections else interface(0, 1, 2)) | whole | sections


def two_jobs(**sections):
    return document(jobs=[{"id": "a", **interface(0, 1)}, {"id": "b", **interface(2)}], **sections)


def plates(count, **sections):
    """With no gap, unless `sections` has one."""
    return document(**{**interface(*range(count)), "x-gaps": []} | sections)


def _composite(ports, nodes, returns):
    return {"kind": "composite", "inputs": ports, "outputs": ports, "body": {"nodes": nodes, "returns": returns}}
