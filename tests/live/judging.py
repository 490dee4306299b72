"""Whether a run of the small ELISA that has come to rest could have done more, judged from what it shows."""


def needlessly_stopped(status, record, environment):
    """The plates that stand still, although their whole way is free to the end."""
    machines = {one["id"] for one in status["machines"] if one["state"] != "idle"}
    if "arm" in machines:
        return []
    taken = {spot for plate in status["plates"] for spot in plate["spots"]}
    taken |= {held["spot"] for held in record.get("occupied", ())}
    failed = {item["work"] for item in status["to_do"] if item["kind"] == "failed"}
    leaving = {job["id"] for job in status["jobs"] if job["state"] == "leaving"}
    dry = "operator" in machines or any(item["kind"] == "refill_failed" for item in status["to_do"])
    devices = {
        device["id"]: [f"{device['id']}.{spot}" for spot in device["spots"]] for device in environment["devices"]
    }

    def is_free(step, own):
        modes = environment["processes"][step["process"]]["modes"]
        usable = [mode["devices"][0] for mode in modes if mode["devices"][0] not in machines]
        has_room = any(spot not in taken or spot == own for device in usable for spot in devices[device])
        return has_room and not (dry and step["process"] == "wash")

    found = []
    for plate in status["plates"]:
        job, _, name = plate["plate"].partition("/")
        spot = plate["spots"][0]
        if plate["state"] != "waiting" or plate["next"] in failed or job in leaving or spot.split(".")[0] in machines:
            continue
        ahead = [
            entry
            for entry in record["activities"]
            if entry.get("status") == "cancelled" and entry["kind"] == "processing"
            if entry.get("job", job) == job and f"plates[{entry['node'][1]}]" == name
        ]
        entry = next((one for one in record.get("jobs", ()) if one["id"] == job), record)
        home = entry["interface"]["outputs"]["plates"][int(name[7:-1])]
        can_get_home = "hotel" not in machines and (home == spot or home not in taken)
        if can_get_home and all(is_free(step, spot) for step in ahead):
            found.append(plate["plate"])
    return found
