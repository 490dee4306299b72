"""The small ELISA in a workcell with every rule: plates are filled, spun two at a time, washed, stopped and read."""

from tests.live import lab

STEPS = {"Add": "dispense", "Spin": "spin", "Wash": "wash", "Stop": "stop", "Read": "read"}
PLACES = {"hotel": 0, "dispenser": 3, "centrifuge": 5, "incubator": 6, "washer": 8, "reader1": 12}
START = "2027-01-04 08:00"


def workflow():
    return lab.workflow(STEPS)


def environment(command=None, hours="Mon-Fri 08:00-17:00"):
    """The dispenser holds one liquid at a time, and the operator attends the start of each read."""
    cell = lab.environment(command, readers=["reader1"])
    run = {"x-command": command} if command else {}
    devices = {device["id"]: device for device in cell["devices"]}
    devices["hotel"]["x-parking"] = True
    devices["dispenser"] |= {
        "x-changeovers": [{"duration": 25}, {"from": "acid", "to": "sample", "duration": 40}]
    } | run
    cell["devices"].append({"id": "centrifuge", "spots": ["b0", "b1"]})
    cell["transporters"][0]["x-rail"] = {"handling": 4, "positions": PLACES}
    cell["replenishers"][0]["x-hours"] = [hours]
    cell["x-routes"] = [{"transporter": "arm", "from": "hotel", "to": "hotel", "duration": 5}]
    buckets = {"input_spots": {"plate": "centrifuge.*"}, "output_spots": {"plate": "centrifuge.*"}}
    processes = cell["processes"]
    processes["spin"] = {"x-batch": 2, "modes": [{"devices": ["centrifuge"], "duration": 300, **buckets, **run}]}
    processes["stop"] = {"x-state": "acid", "modes": [dict(processes["dispense"]["modes"][0])]}
    processes["dispense"]["x-state"] = "sample"
    processes["read"]["x-attended"] = {"by": ["operator"], "for": 20}
    return cell | {"x-zone": "Europe/Berlin"}


def plates(count, **sections):
    return lab.plates(count, **{"x-start": START} | sections)


def two_jobs(**sections):
    """One plate each."""
    jobs = [{"id": "a", **lab.interface(0)}, {"id": "b", **lab.interface(1)}]
    return lab.document(**{"jobs": jobs, "x-start": START, "x-gaps": []} | sections)
