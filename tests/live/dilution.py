"""Each plate is read, a script works out a volume, and that is dispensed. Another script takes the mean reading."""

import json

from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.service.reports import report
from tests.live import lab
from tests.live.rehearsal import Rehearsal

READ, WORK_OUT, ADD = (f"job1/Each.0.{step}" for step in ("Read", "WorkOut", "Add"))
FIRST_MOVE = "job1/move-Each.0.Read-plate"
VOLUME = "return {'volume': target / od}"
MEAN = "known = [od for od in ods if od is not None]\nreturn {'mean': sum(known) / len(known)}"


def _ports(**types):
    return {name: {"type": kind, "phase": "data"} for name, kind in types.items()}


def _sources(**sources):
    return {port: {"from": source} for port, source in sources.items()}


def _step(inputs, outputs):
    ports = {"inputs": _ports(plate="Plate", **inputs), "outputs": _ports(plate="Plate", **outputs)}
    return {"kind": "atomic", **ports, "objects": {"map": {"outputs.plate": "inputs.plate"}}}


def _script(inputs, outputs, code):
    ports = {"inputs": _ports(**inputs), "outputs": _ports(**outputs)}
    return {"kind": "atomic", **ports, "script": {"language": "python", "code": code}}


def _composite(inputs, outputs, nodes, **returns):
    body = {"nodes": nodes, "returns": _sources(**returns)}
    return {"kind": "composite", "inputs": _ports(**inputs), "outputs": _ports(**outputs), "body": body}


def workflow(code=VOLUME):
    add = {"id": "Add", "process": "dispense", "state": _sources(plate="Read.plate")}
    assay = [
        {"id": "Read", "process": "read", "state": _sources(plate="inputs.plate"), "bind": {"nm": {"value": 600}}},
        {"id": "WorkOut", "process": "work_out", "bind": _sources(od="Read.od", target="inputs.target")},
        add | {"bind": _sources(volume="WorkOut.volume")},
    ]
    each = {"id": "Each", "kind": "map", "process": "assay", "each": _sources(plate="inputs.plates")}
    main = [
        each | {"bind": _sources(target="inputs.target")},
        {"id": "Mean", "process": "mean", "bind": _sources(ods="Each.od")},
    ]
    readings = {
        "od": "Float",
        "wells": "Array<Float>",
        "note": "String",
        "count": "Int",
        "ok": "Bool",
        "image": "Image",
    }
    plate, plates = {"plate": "Plate"}, {"plates": "Array<Plate>"}
    processes = {
        "read": _step({"nm": "Int"}, readings),
        "work_out": _script({"od": "Float", "target": "Float"}, {"volume": "Float"}, code),
        "dispense": _step({"volume": "Float"}, {}),
        "mean": _script({"ods": "Array<Float>"}, {"mean": "Float"}, MEAN),
        "assay": _composite(
            plate | {"target": "Float"}, plate | {"od": "Float"}, assay, plate="Add.plate", od="Read.od"
        ),
        "main": _composite(plates | {"target": "Float"}, plates, main, plates="Each.plate"),
    }
    types = {"Plate": {"domain": "object"}, "Image": {"domain": "data"}}
    return json.loads(json.dumps({"spec_version": "0.5", "types": types, "processes": processes, "entry": "main"}))


def environment(command=None, **on_read):
    """The reader has two bays, and `on_read` goes on its mode."""
    cell = lab.environment(command)
    cell["devices"][-2]["spots"] = ["a", "b"]
    bays = {"input_spots": {"plate": "reader1.*"}, "output_spots": {"plate": "reader1.*"}}
    read = {"devices": ["reader1"], "duration": 60, **bays, **({"x-command": command} if command else {})}
    computing = {"modes": [{"duration": 1}]}
    cell["processes"] |= {"read": {"modes": [read | on_read]}, "work_out": computing, "mean": computing}
    return json.loads(json.dumps(cell))


def job(*bays):
    return lab.interface(*bays) | {"x-values": {"target": 10}, "x-barcodes": {"plates": [f"BC{bay}" for bay in bays]}}


def document(plates=2, **sections):
    return lab.plates(plates, **job(*range(plates)) | sections)


class Driven(Rehearsal):
    """Its instruments report what later work needs: 2.0 for a number, and `answers` or else false for a Bool."""

    def __init__(self, plates=2, on_read=None, **given):
        self.answers = {}
        inputs = {"document": document(plates), "environment": environment(**on_read or {}), "workflow": workflow()}
        super().__init__(**inputs | given)

    @classmethod
    def in_batches(cls):
        return cls(on_read={"x-batch": 2, "duration": 600}, planner="cpsat")

    def say(self, work, ok=True, **found):
        try:
            return report(self.run, work, self.state.attempts[work].number, Report(ok, **found), "test")
        finally:
            self.turn()

    def finish(self):
        assert self.go().state.finished, (self.status()["to_do"], self.reasons)
        return self.verified_export()

    def inputs(self, work):
        return [event.data.get("inputs", {}) for event in self.kinds("started") if event.data["work"] == work][-1]

    def reading(self, work, port):
        return self.answers.get(work, False) if port in ("thin", "healthy") else super().reading(work, port)
