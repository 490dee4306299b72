"""What a report on an attempt leads to. What is said of one step of a batch holds for them all."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.documents import Data
from ofplang.schedule.execution import work
from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.service.findings import Findings, findings_in
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.run import Attempt, State


def ending(attempt: Attempt, report: Report, state: State, now: float) -> list[Change]:
    """A rest goes on until its time has passed, whatever is said of it. Raises `BadReport`."""
    still_rests = work.is_rest(attempt.entry) and now < attempt.due
    if report.ok:
        return success(attempt, report, state, EventKind.REPORTED if still_rests else EventKind.COMPLETED)
    return _failure(attempt, report, state)


def success(attempt: Attempt, report: Report, state: State, kind: EventKind) -> list[Change]:
    """A step on whose plate another barcode was read fails, and the others of its batch complete without it.

    A rest whose time has not passed cannot be completed, so it fails as a whole.
    """
    found = findings_in(report, attempt, state)
    if kind is EventKind.REPORTED and any(own.wrong_barcodes for own in found.values()):
        return _failure(attempt, replace(report, ok=False), state)
    going_on = [key for key in attempt.steps_together if not found[key].wrong_barcodes]
    changes: list[Change] = []
    for key, own in found.items():
        data = _about(key, state) | own.as_data()
        if own.wrong_barcodes:
            data |= {"message": _with_wrong_barcodes(report, [own]), "can_be_accepted": True}
            changes.append((EventKind.FAILED, data))
        else:
            changes.append((kind, data | {"message": report.message} | ({"batch": going_on} if attempt.batch else {})))
    return changes


def for_each_step(attempt: Attempt, kind: EventKind, data: Data, state: State) -> list[Change]:
    """One event for the attempt, or one for each step of its batch."""
    batch = {"batch": list(attempt.batch)} if attempt.batch else {}
    return [(kind, _about(key, state) | batch | data) for key in attempt.steps_together]


def _failure(attempt: Attempt, report: Report, state: State) -> list[Change]:
    """It uses up a retry, if it has one. Another try would not make a wrong plate the right one."""
    found = findings_in(report, attempt, state)
    may_retry = attempt.retries and not any(own.wrong_barcodes for own in found.values())
    retried = [key for key in attempt.steps_together if may_retry and work.job_of(key) not in state.leaving]
    said = {"message": _with_wrong_barcodes(report, list(found.values()))} | ({"is_retried": True} if retried else {})
    failures = [
        (kind, data | found[data["work"]].as_data())
        for kind, data in for_each_step(attempt, EventKind.FAILED, said, state)
    ]
    return [*failures, *((EventKind.RETRIED, {"work": key}) for key in retried)]


def _about(key: work.Key, state: State) -> Data:
    return {"work": key, "attempt": state.attempts[key].number}


def _with_wrong_barcodes(report: Report, found: list[Findings]) -> str:
    return "; ".join(filter(None, [*(wrong for own in found for wrong in own.wrong_barcodes), report.message]))
