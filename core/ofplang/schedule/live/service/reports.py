"""What those who do the work may say: that they take it, and how it ended."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.execution.work import STEP, Key, performers_of
from ofplang.schedule.live.dispatch.gates import machines_are_up
from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.service.endings import ending, for_each_step
from ofplang.schedule.live.service.findings import by_step
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.retirement import latest_attempt
from ofplang.schedule.live.state.run import Attempt, State, Status


class Claim(NamedTuple):
    machines: list[str]
    """Empty for any work."""
    id: str | None
    """Asking again under the same id gives the same attempt for as long as it runs, in case an answer is lost."""
    kinds: Collection[str] | None = None
    """None for every kind of work."""
    processes: Collection[str] | None = None
    """Those of which steps are wanted. None for all."""

    def candidates(self, state: State, now: float) -> Iterator[Attempt]:
        running = (state.attempts[key] for key in state.running if state.attempts[key].leads)
        offered = [one for one in running if one.executor is None and one.reported is None and self._suits(one)]
        yield from (attempt for attempt in offered if self.id and attempt.claim_id == self.id)
        if state.paused or state.stopped:
            return
        for attempt in sorted(offered, key=attrgetter("start_seq")):
            if attempt.claimant is None and not any(machines_are_up(attempt.entry, state, now)):
                yield attempt

    def _suits(self, attempt: Attempt) -> bool:
        entry = attempt.entry
        if self.kinds is not None and entry["kind"] not in self.kinds:
            return False
        if self.processes is not None and entry["kind"] == STEP and entry["process"] not in self.processes:
            return False
        return not self.machines or any(machine in self.machines for machine in performers_of(entry))


def claim(run: Run, wanted: Claim, sender: str) -> Attempt | None:
    attempt = next(wanted.candidates(run.state, run.now), None)
    if attempt and attempt.claimant is None:
        run.record_all(for_each_step(attempt, EventKind.CLAIMED, {"claim_id": wanted.id}, run.state), sender)
    return attempt


def report(run: Run, key: Key, number: int, said: Report, sender: str) -> bool:
    """Whether this was news. Saying the same again is harmless, and saying otherwise raises `UsageError`.

    If that is a `BadReport`, the attempt stays open.
    """
    attempt = latest_attempt(key, run.state, run.archive)
    if attempt is None:
        raise UsageError(f"{key} has not started")
    is_latest = attempt.number == number
    if is_latest and attempt.status is Status.RUNNING and (attempt.reported is None or not said.ok):
        try:
            run.record_all(ending(attempt, said, run.state, run.now), sender)
        except BadReport as refusal:
            _note_refusal(run, attempt, str(refusal), sender)
            raise
        return True
    completed = (*attempt.outcomes, True)[number - 1]  # one that still runs is a rest that has been reported as done
    was_said_to_be_done = completed or (is_latest and attempt.can_be_accepted)
    if was_said_to_be_done != said.ok:
        raise UsageError(f"attempt {number} at {key} has already {'completed' if completed else 'failed'}")
    if is_latest and completed and _has_other_readings(said, attempt, run):
        raise UsageError(f"attempt {number} at {key} has already completed with other readings; `redo` repeats a step")
    return False


def call_a_person(run: Run, key: Key, number: int, why: str, sender: str) -> None:
    """An executor says no more after a report that is refused, so the attempt is overdue at once."""
    if attempt := _unreported(run.state, key, number):
        _note_refusal(run, attempt, why, sender)
        report_unknown(run, key, number, f"its report was refused: {why}", sender)


def report_unknown(run: Run, key: Key, number: int, why: str, sender: str) -> bool:
    """Whether this was news. The attempt is overdue at once, and keeps its machines until somebody ends it.

    A failure would free the machines, and might be retried unasked, while the instrument is still at work.
    """
    attempt = _unreported(run.state, key, number)
    if attempt is None or key in run.state.overdue:
        return False
    data = {"reasons": [why], "limits_at_risk": []}
    run.record_all(for_each_step(attempt, EventKind.OVERDUE, data, run.state), sender)
    return True


def _unreported(state: State, key: Key, number: int) -> Attempt | None:
    attempt = state.attempts[key] if key in state.running else None
    return attempt if attempt and attempt.number == number and attempt.reported is None else None


def _note_refusal(run: Run, attempt: Attempt, why: str, sender: str) -> None:
    """Only once, however often a driver sends the same report."""
    if why != attempt.message:
        run.record_all(for_each_step(attempt, EventKind.REPORT_REFUSED, {"message": why}, run.state), sender)


def _has_other_readings(said: Report, attempt: Attempt, run: Run) -> bool:
    for key, (outputs, _) in by_step(said, attempt).items():
        step = latest_attempt(key, run.state, run.archive)
        if outputs and step and not step.can_be_accepted and _in_floats(step.outputs) != _in_floats(outputs):
            return True
    return False


def _in_floats(readings: object) -> object:
    """A Float port has rounded a long whole number, so the same report would not equal what was kept of it."""
    return json.loads(json.dumps(readings), parse_int=float)
