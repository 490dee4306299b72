"""What a report says of each step: its readings, and the barcodes that were read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Data, did_you_mean, shown
from ofplang.schedule.documents.limits import MAX_BARCODE_LENGTH
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.state.readings import BadReport, checked_readings, output_ports, plain_mapping
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.step_data import objects_of
from ofplang.schedule.phrases import listed


class Findings(NamedTuple):
    outputs: Data
    barcodes: Data
    wrong_barcodes: list[str]
    """In words."""

    def as_data(self) -> Data:
        return {name: found for name, found in (("outputs", self.outputs), ("barcodes", self.barcodes)) if found}


def findings_in(report: Report, attempt: Attempt, state: State) -> dict[Key, Findings]:
    """For the attempt, or for each step of its batch. Raises `BadReport`, but never for news of a failure."""
    try:
        said = by_step(report, attempt)
        return {key: _of_step(said[key], state.attempts[key], state, is_done=report.ok) for key in said}
    except BadReport:
        if report.ok:
            raise
        return dict.fromkeys(attempt.steps_together, Findings({}, {}, []))


def by_step(report: Report, attempt: Attempt) -> dict[Key, StepReport]:
    """What it says of each step, as plain data. Its own outputs and barcodes are those of the step that it is on."""
    steps = attempt.steps_together
    if not isinstance(report.batch, Mapping) or not all(isinstance(one, StepReport) for one in report.batch.values()):
        raise BadReport("batch must map each step's JOB/STEP to a StepReport")
    if others := [key for key in report.batch if key not in steps]:
        raise BadReport(f"batch: {shown(others[0])} is not a step of this work, which is {listed(steps)}")
    said = {key: _plain(report.batch.get(key, StepReport()), key) for key in steps}
    own = _plain(StepReport(report.outputs, report.barcodes), attempt.key)
    if any(own) and any(said[attempt.key]):
        raise BadReport(f"give what was found in {attempt.key} either in batch or beside it")
    return said | {attempt.key: own} if any(own) else said


def _plain(said: StepReport, key: Key) -> StepReport:
    outputs = plain_mapping(said.outputs, f"the outputs of {key}")
    return StepReport(outputs, plain_mapping(said.barcodes, f"the barcodes of {key}"))


def _of_step(said: StepReport, step: Attempt, state: State, *, is_done: bool) -> Findings:
    objects = objects_of(step.entry, state) if said.barcodes else {}
    read = {port: code for port, code in said.barcodes.items() if code is not None}
    barcodes = {port: _barcode(port, code, objects, step.key) for port, code in read.items()}
    wrong = [
        f"{expected['name']} should have the barcode {shown(expected['barcode'])}, but {shown(barcodes[port])} was read"
        for port, expected in objects.items()
        if port in barcodes and expected["barcode"] not in (None, barcodes[port])
    ]
    if not (is_done and (said.outputs or step.needed)):
        return Findings({}, barcodes, wrong)
    ports = output_ports(step.entry, state)
    try:
        return Findings(checked_readings(step.key, said.outputs, ports, () if wrong else step.needed), barcodes, wrong)
    except BadReport:
        if not wrong:
            raise
        return Findings({}, barcodes, wrong)  # a wrong plate must stop, whatever else is amiss


def _barcode(port: str, code: object, objects: Data, key: Key) -> str:
    if port not in objects:
        hint = did_you_mean(port, objects) or (f"; its objects are {listed(objects)}" if objects else "")
        raise BadReport(f"barcodes: {key} has no object {shown(port)}{hint}")
    if not isinstance(code, str) or len(code) > MAX_BARCODE_LENGTH:
        raise BadReport(f"barcodes.{port}: expected text of up to {MAX_BARCODE_LENGTH} characters, not {shown(code)}")
    return code.strip()  # a scanner ends what it sends with a new line
