"""What has happened to plates and steps, gathered from a run's log."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state import times
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.run import State, Status
from ofplang.schedule.live.state.step_data import objects_of, signature_of
from ofplang.schedule.workflow import Signature, path_text
from ofplang.schedule.workflow.regions import element_at


class Moment(NamedTuple):
    time: float
    """On the run's clock."""
    clock_time: str


@dataclass(kw_only=True)
class Record:
    """An attempt, or something that took no time."""

    kind: str
    job: str
    plates: Mapping[str, str | None]
    """By name, each with its spot before."""
    about: Collection[str] = ()
    """For a computation, the plates whose readings it has taken."""
    start: Moment
    end: Moment | None = None
    status: str | None = None
    work: Key | None = None
    attempt: int | None = None
    entry: Entry = field(default_factory=Entry)
    signature: Signature | None = None
    inputs: Data = field(default_factory=dict)
    outputs: Data = field(default_factory=dict)
    to_spot: str | None = None
    sender: str | None = None
    message: str = ""


@dataclass
class Plate:
    barcode: str | None
    """The one that was given or, failing that, the first that was read."""
    history: list[Record] = field(default_factory=list)
    exit: Record | None = None
    """Its delivery, for as long as it is not fetched back."""


class Records:
    def __init__(self) -> None:
        self.state = State()
        self.jobs: dict[str, Data] = {}
        self.plates: dict[tuple[str, str], Plate] = {}
        """By job and name."""
        self.steps: list[Record] = []
        self._latest: dict[Key, Record] = {}

    def hear(self, event: Event) -> None:
        """It is noted before it is applied, as a job that is leaving is gone after its last report."""
        kind, data = event.kind, event.data
        if kind in (EventKind.CREATED, EventKind.SUBMITTED):
            self._add_jobs(data["roster"] if kind is EventKind.CREATED else [data["job"]], event)
        elif kind is EventKind.STARTED and "job" in data["entry"]:
            self._start(data["entry"], event)
        elif kind is EventKind.SKIPPED:
            self._skip(event)
        elif kind in (EventKind.MOVED, EventKind.REMOVED):
            self._by_hand(event)
        elif kind is EventKind.WITHDRAWN:
            inside = [name for (job, name), plate in self.plates.items() if job == data["job"] and not plate.exit]
            self._add(self._instant("withdrawn", data["job"], dict.fromkeys(inside), event))
        elif record := self._latest.get(data.get("work", "")):
            self._hear_of(record, event)
        self.state = apply(self.state, event)

    def _add_jobs(self, jobs: list[Data], event: Event) -> None:
        for job in jobs:
            self.jobs[job["id"]], barcodes = job, barcodes_of(job)
            for place, spot in work.bound_spots(job, "inputs").items():
                self.plates[job["id"], dotted(place)] = Plate(barcodes.get(dotted(place)))
                if spot in job.get("x-taken-over", ()):
                    self._add(self._instant("entry", job["id"], {dotted(place): spot}, event))

    def _start(self, entry: Entry, event: Event) -> None:
        data, job = event.data, entry["job"]
        self._latest[data["work"]] = record = Record(
            kind={work.STEP: "step", work.MOVE: "move", work.LOAD: "entry"}[entry["kind"]],
            job=job,
            plates={one["name"]: one["spot"] for one in objects_of(entry, self.state).values()},
            start=self._moment(event.time, event),
            status=Status.RUNNING,
            work=data["work"],
            attempt=data.get("attempt", 1),
            entry=entry,
            inputs=data.get("inputs", {}),
            to_spot=entry.get("to_spot"),
        )
        if entry["kind"] == work.STEP:
            record.signature = signature_of(entry["process"], self.state.workflows[job])
            read = (self._latest[key] for key in data.get("reads", ()) if key in self._latest)
            record.about = {name for step in read for name in step.plates or step.about}
            self.steps.append(record)
        if not work.is_hand_off(entry):
            self._add(record)

    def _hear_of(self, record: Record, event: Event) -> None:
        kind, data = event.kind, event.data
        if kind is EventKind.REDONE:
            record.status = Status.REPLACED
        if kind not in (EventKind.REPORTED, EventKind.COMPLETED, EventKind.FAILED, EventKind.ACCEPTED):
            return
        record.outputs = data.get("outputs", record.outputs)
        record.sender = record.sender or event.sender
        acceptance = f"accepted by {event.sender}" if kind is EventKind.ACCEPTED else ""
        record.message = "; ".join(filter(None, [record.message, acceptance, data.get("message")]))
        for port, code in data.get("barcodes", {}).items():
            plate = self.plates.get((record.job, objects_of(record.entry, self.state)[port]["name"]))
            if plate and code:
                plate.barcode = plate.barcode or code
        if kind is not EventKind.REPORTED:
            record.end = record.end or self._moment(data.get("at", event.time), event)
            record.status = Status.FAILED if kind is EventKind.FAILED else Status.COMPLETED
            if kind is not EventKind.FAILED:
                self._complete(record, record.end)

    def _complete(self, record: Record, end: Moment) -> None:
        """A step may make a plate or use one up, and a move may deliver one."""
        if record.kind == "move":
            self._note_delivery(record.entry, end)
        if record.signature is None:
            return
        entry, kept = record.entry, record.signature.kept
        for port, one in objects_of(entry, self.state).items():
            if port in entry.get("input_spots", ()) and port not in kept.values():
                used_up = Record(kind="exit", job=record.job, plates={one["name"]: one["spot"]}, start=end, end=end)
                used_up.message = "it was used up"
                self.plates[record.job, one["name"]].exit = used_up
        for port, spot in entry.get("output_spots", {}).items():
            if port not in kept:
                made = {f"{path_text(tuple(entry['node']))}.{port}": spot}
                self._add(Record(kind="entry", job=record.job, plates=made, start=end, end=end, work=record.work))

    def _note_delivery(self, leg: Entry, end: Moment) -> None:
        job, target, spot = leg["job"], leg["arc"]["to"], leg["to_spot"]
        if not target["node"] and (job, leg["x-object"]) in self.plates:
            bound = self.jobs[job].get("interface", {}).get("outputs", {}).get(target["port"])
            if (element_at(bound, tuple(target.get("index", ()))) or spot) == spot:
                delivery = Record(kind="exit", job=job, plates={leg["x-object"]: spot}, start=end, end=end)
                self.plates[job, leg["x-object"]].exit = delivery

    def _skip(self, event: Event) -> None:
        data = event.data
        record = self._instant("step", data["job"], dict.fromkeys(data["plates"]), event)
        record.status, record.work, record.outputs = Status.SKIPPED, data["work"], data.get("outputs", {})
        record.entry = {"node": data["node"]}
        if "process" in data:
            record.entry["process"] = data["process"]
            record.signature = signature_of(data["process"], self.state.workflows[data["job"]])
        self._latest[data["work"]] = record
        self.steps.append(record)
        self._add(record)
        for leg in data["legs"]:
            self._note_delivery(leg["entry"], record.start)

    def _by_hand(self, event: Event) -> None:
        data = event.data
        plates = {data["object"]: next(iter(data["spots"]), None)}
        record = self._instant("move" if event.kind is EventKind.MOVED else "removed", data["job"], plates, event)
        record.to_spot = data.get("spot")
        self._add(record)
        for leg in data.get("legs", ()):
            self._note_delivery(leg["entry"], record.start)

    def _add(self, record: Record) -> None:
        for name in record.plates:
            plate = self.plates.setdefault((record.job, name), Plate(None))
            if plate.exit and record.kind == "removed":
                plate.history.append(plate.exit)
            plate.history.append(record)
            plate.exit = None

    def _instant(self, kind: str, job: str, plates: dict[str, str | None], event: Event) -> Record:
        now, message = self._moment(event.time, event), event.data.get("message", "")
        return Record(kind=kind, job=job, plates=plates, start=now, end=now, sender=event.sender, message=message)

    def _moment(self, time: float, event: Event) -> Moment:
        """By the run's `x-start` if it has one, as in its charts, and otherwise by the computer's clock."""
        if clock := times.wall_clock(self.state):
            moment = clock.at(int(time))
        else:
            moment = datetime.fromtimestamp(event.wall - (event.time - time) / self.state.rate, timezone.utc)
        return Moment(round(time, 3), moment.isoformat(timespec="seconds"))
