"""What a document says has happened, read without the workflows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ofplang.schedule.documents import (
    Document,
    Entry,
    Environment,
    LegRecord,
    RefillRecord,
    SetupRecord,
    StepRecord,
    did_you_mean,
)
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.plan.entries import echo_of
from ofplang.schedule.workflow import path_text

WorkRecord = StepRecord | LegRecord
Record = WorkRecord | RefillRecord | SetupRecord
_R = TypeVar("_R", StepRecord, LegRecord, RefillRecord, SetupRecord)

_PLANNED_KINDS = ("processing", "transport", "replenishment")
_ECHO = frozenset({"devices", "input_spots", "output_spots", "consumption"})


class Log(NamedTuple):
    """The activities that have started. One that is running ends no sooner than `now` and the margin."""

    now: int
    steps: list[StepRecord]
    legs: list[LegRecord]
    refills: list[RefillRecord]
    setups: list[SetupRecord]
    stopped: frozenset[str | None]
    """The jobs with a failed or cancelled step or move. A refill or a setup belongs to no job."""

    @property
    def work(self) -> list[WorkRecord]:
        return [*self.steps, *self.legs]

    @property
    def records(self) -> list[Record]:
        return [*self.steps, *self.legs, *self.refills, *self.setups]

    def without(self, leaving: Iterable[str]) -> Log:
        jobs = frozenset(leaving)
        steps = [step for step in self.steps if step.job not in jobs]
        legs = [leg for leg in self.legs if leg.job not in jobs]
        return self._replace(steps=steps, legs=legs, stopped=self.stopped.difference(jobs))


def read_log(document: Document, margin: int = 0) -> Log:
    now = document.now or 0

    def started(records: Sequence[_R]) -> list[_R]:
        return [
            record._replace(end=max(record.end, now + margin)) if record.status == "running" else record
            for record in records
            if record.status != "cancelled"
        ]

    work: list[WorkRecord] = [*document.steps, *document.legs]
    stopped = frozenset(record.job for record in work if record.status in ("failed", "cancelled"))
    steps, legs = started(document.steps), started(document.legs)
    return Log(now, steps, legs, started(document.refills), started(document.setups), stopped)


def check_clock(log: Log, document: Document, findings: Findings) -> None:
    """History lies before `now`."""
    records = log.records
    places = {leg.path for leg in log.legs} if document.gate_legs else ()
    records += (leg for legs in document.gate_legs.values() for leg in legs if leg.path not in places)
    if records and document.now is None:
        message = f"{describe(records[0])} is {records[0].status}, so the document must say what time it is: add `now`"
        findings.error("status_missing_now", message, (*records[0].path, "status"))
        return
    for record in records:
        edge, time = ("start", record.start) if record.status == "running" else ("end", record.end)
        if time > log.now:
            message = (
                f"{describe(record)} is {record.status}, but its {edge}, {time}, is after `now`, {log.now}: "
                "correct the time, the status or `now`"
            )
            findings.error("status_time_inconsistent", message, (*record.path, edge), like=edge)


def with_echoes(log: Log, environment: Environment, with_stocks: bool, findings: Findings) -> Log:
    """Give each step that does not echo its mode the echo of the environment's mode of that id."""

    def echoed(step: StepRecord) -> StepRecord:
        modes = environment.processes.get(step.process, ())
        for mode in modes:
            if mode.id == step.mode:
                return step._replace(entry=step.entry | echo_of(mode, with_stocks))
        like = step.process, step.mode
        if findings.repeats("status_mode_unknown", like):
            return step
        message = (
            f"{describe(step)} ran in mode {step.mode!r}, which the environment does not have for {step.process}: "
            f"add the `devices` and the spots that it used{did_you_mean(step.mode, (mode.id for mode in modes))}"
        )
        findings.error("status_mode_unknown", message, (*step.path, "mode"), like=like)
        return step

    return log._replace(steps=[echoed(step) if _ECHO.isdisjoint(step.entry) else step for step in log.steps])


def warn_of_overlaps(log: Log, findings: Findings) -> None:
    """Two activities that the log has on one machine at once are facts, but somebody should look at them."""
    latest: dict[str, Record] = {}
    for record in sorted(log.records, key=attrgetter("start", "end")):
        other: Record | None = None
        for machine in machines_of(record):
            last = latest.get(machine)
            if last and last.end > record.start and last is not other and not _are_one_run(last, record):
                other = last
                message = (
                    f"{describe(last)} ({last.start} to {last.end}) and {describe(record)} ({record.start} to "
                    f"{record.end}) both use {machine}; the plan takes their times as they stand"
                )
                findings.warn("status_overlap", message, record.path, like=machine)
            if not last or record.end > last.end:
                latest[machine] = record


def _are_one_run(one: Record, other: Record) -> bool:
    batch = one.entry.get("x-batched")
    return one is other or (batch is not None and batch == other.entry.get("x-batched"))


def machines_of(record: Record) -> Sequence[str]:
    """Those that it holds from start to end."""
    if isinstance(record, LegRecord):
        devices = device_of(record.origin), device_of(record.destination)
        return (record.transporter, *devices) if record.transporter else devices
    if isinstance(record, RefillRecord):
        return record.device, record.replenisher
    if isinstance(record, SetupRecord):
        return (record.machine,)
    attendant = record.entry.get("x-attendant", {})
    people = [attendant["id"]] if attendant and "for" not in attendant else []
    if record.entry.get("device_access", True) is False:
        return people
    return [*(record.entry.get("devices") or map(device_of, spots_of(record))), *people]


def spots_of(record: WorkRecord) -> Iterator[str]:
    if isinstance(record, LegRecord):
        yield from (record.origin, record.destination)
    else:
        yield from inputs_of(record).values()
        yield from outputs_of(record).values()


def inputs_of(step: StepRecord) -> Mapping[str, str]:
    return step.entry.get("input_spots") or {}


def outputs_of(step: StepRecord) -> Mapping[str, str]:
    return step.entry.get("output_spots") or {}


def is_overdue(record: Record) -> bool:
    return record.status == "running" and record.entry.get("x-overdue", False)


def draws_of(step: StepRecord) -> Mapping[str, int]:
    return step.entry.get("consumption") or {}


def describe(record: Record) -> str:
    if isinstance(record, StepRecord):
        return f"step {path_text(record.node)}{of_job(record.job)}"
    if isinstance(record, LegRecord):
        return f"the move from {record.origin} to {record.destination}{of_job(record.job)}"
    if isinstance(record, SetupRecord):
        return f"the {record.kind} of {record.machine} to {record.until}"
    return f"refill {record.id}"


def pending_entries(document: Document) -> Iterator[tuple[int, Entry]]:
    """The steps, moves and refills that the document still has to do, each with its place in `activities`."""
    for index, entry in document.entries.items():
        if entry.get("status", "pending") == "pending" and entry["kind"] in _PLANNED_KINDS:
            yield index, entry
