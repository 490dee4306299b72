"""What a report says of each step: its readings, and the barcodes that were read."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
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
    found = dict.fromkeys(attempt.steps_together, Findings({}, {}, []))
    with suppress(*() if report.ok else [BadReport]):
        said = by_step(report, attempt)
        for key in found:
            found[key] = _of_step(said.get(key, StepReport()), state.attempts[key], state, is_done=report.ok)
    return found


def by_step(report: Report, attempt: Attempt) -> dict[Key, StepReport]:
    """A report's own outputs and barcodes are those of the step that it is on. Raises `BadReport`."""
    if not isinstance(report.batch, Mapping) or not all(isinstance(one, StepReport) for one in report.batch.values()):
        raise BadReport("batch must map each step's JOB/STEP to a StepReport")
    if others := [key for key in report.batch if key not in attempt.steps_together]:
        raise BadReport(
            f"batch: {shown(others[0])} is not a step of this work, which is {listed(attempt.steps_together)}"
        )
    if not (report.outputs or report.barcodes):
        return dict(report.batch)
    if attempt.key in report.batch:
        raise BadReport(f"give what was found in {attempt.key} either in batch or beside it")
    return {**report.batch, attempt.key: StepReport(report.outputs, report.barcodes)}


def _of_step(said: StepReport, step: Attempt, state: State, *, is_done: bool) -> Findings:
    """A wrong plate must stop whatever else is amiss, so its readings are then only kept if they are sound."""
    barcodes, wrong = _barcodes(said, step, state)
    outputs: Data = {}
    if is_done and (said.outputs or step.needed):
        with suppress(*[BadReport] if wrong else ()):
            outputs = checked_readings(
                step.key, said.outputs, output_ports(step.entry, state), () if wrong else step.needed
            )
    return Findings(outputs, barcodes, wrong)


def _barcodes(said: StepReport, step: Attempt, state: State) -> tuple[Data, list[str]]:
    if not said.barcodes:
        return {}, []
    barcodes, objects = plain_mapping(said.barcodes, f"the barcodes of {step.key}"), objects_of(step.entry, state)
    wrong = []
    for port, code in barcodes.items():
        if port not in objects:
            hint = did_you_mean(port, objects) or (f"; its objects are {listed(objects)}" if objects else "")
            raise BadReport(f"barcodes: {step.key} has no object {shown(port)}{hint}")
        if not isinstance(code, str) or len(code) > MAX_BARCODE_LENGTH:
            raise BadReport(
                f"barcodes.{port}: expected text of up to {MAX_BARCODE_LENGTH} characters, not {shown(code)}"
            )
        barcodes[port] = code = code.strip()  # a scanner ends what it sends with a new line
        if objects[port]["barcode"] not in (None, code):
            name, expected = objects[port]["name"], objects[port]["barcode"]
            wrong.append(f"{name} should have the barcode {shown(expected)}, but {shown(code)} was read")
    return barcodes, wrong
