"""What a report on an attempt leads to. What is said of one step of a batch holds for them all."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ofplang.schedule.documents import Data
from ofplang.schedule.execution import work
from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.run import Attempt, State


def ending(attempt: Attempt, report: Report, state: State, now: float) -> list[Change]:
    """A rest goes on until its time has passed, whatever is said of it. A failure uses up a retry, if it has one."""
    said = {"message": report.message}
    if report.ok:
        still_rests = work.is_rest(attempt.entry) and now < attempt.due
        ended = for_each_step(attempt, EventKind.REPORTED if still_rests else EventKind.COMPLETED, said, state)
        outputs = {attempt.key: report.outputs} | {key: step.outputs for key, step in report.batch.items()}
        return [(kind, data | _as_data(outputs.get(data["work"]))) for kind, data in ended]
    retried = [key for key in attempt.steps_together if attempt.retries and work.job_of(key) not in state.leaving]
    failures = for_each_step(attempt, EventKind.FAILED, said | {"is_retried": True} if retried else said, state)
    return [*failures, *((EventKind.RETRIED, {"work": key}) for key in retried)]


def for_each_step(attempt: Attempt, kind: EventKind, data: Data, state: State) -> list[Change]:
    """One event for the attempt, or one for each step of its batch."""
    batch = {"batch": list(attempt.batch)} if attempt.batch else {}
    which = ({"work": key, "attempt": state.attempts[key].number} for key in attempt.steps_together)
    return [(kind, one | batch | data) for one in which]


def _as_data(outputs: Mapping[str, Any] | None) -> Data:
    return {"outputs": dict(outputs)} if outputs else {}
