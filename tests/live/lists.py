"""Two steps each make a list, and a map runs through both."""


def workflow():
    def step(inputs=(), outputs=()):
        takes = {port: {"type": "Int", "phase": "data"} for port in inputs}
        makes = {port: {"type": "Array<Int>", "phase": "data"} for port in outputs}
        return {"kind": "atomic", "inputs": takes, "outputs": makes}

    each = {"well": {"from": "Pick.wells"}, "volume": {"from": "Dose.volumes"}}
    nodes = [
        {"id": "Pick", "process": "pick"},
        {"id": "Dose", "process": "dose"},
        {"id": "Each", "kind": "map", "process": "fill", "each": each},
    ]
    processes = {"pick": step(outputs=["wells"]), "dose": step(outputs=["volumes"]), "fill": step(each)}
    processes["main"] = {"kind": "composite", "inputs": {}, "outputs": {}, "body": {"nodes": nodes, "returns": {}}}
    return {"spec_version": "0.5", "processes": processes, "entry": "main"}


def environment():
    durations = {"pick": 10, "dose": 20, "fill": 5}
    processes = {name: {"modes": [{"duration": duration}]} for name, duration in durations.items()}
    return {"time": {"unit": "second"}, "devices": [{"id": "bench", "spots": ["top"]}], "processes": processes}
