"""What a report on an attempt leads to."""

from __future__ import annotations

from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.run import Attempt, State


def ending(attempt: Attempt, report: Report, state: State, now: float) -> list[Change]:
    """A rest goes on until its time has passed, whatever is said of it. A failure uses up a retry, if it has one."""
    which = {"work": attempt.key, "attempt": attempt.number}
    data = which | {"message": report.message}
    if report.ok:
        still_rests = work.is_rest(attempt.entry) and now < attempt.due
        return [(EventKind.REPORTED if still_rests else EventKind.COMPLETED, data)]
    if attempt.retries and attempt.entry["job"] not in state.leaving:
        return [(EventKind.FAILED, data | {"is_retried": True}), (EventKind.RETRIED, {"work": attempt.key})]
    return [(EventKind.FAILED, data)]
