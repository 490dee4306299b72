"""Commands that come twice, or too late for the attempt that they mean."""

from __future__ import annotations

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import shown
from ofplang.schedule.live.state.run import Attempt, State


class AlreadyDone(Exception):
    """What a command asks for is so already. That is no fault, and changes nothing."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.data = {"name": name, "message": message}


def attempt_at(work: str, state: State) -> Attempt:
    """No other name is suggested for one that is unknown, as it would be another plate's work."""
    if work not in state.attempts:
        raise UsageError(f"no work of an open job has started that is called {shown(work)}; see `run status`")
    return state.attempts[work]


def check_meant(attempt: Attempt, number: int | None) -> None:
    """A command that gives no number means the latest attempt."""
    if number is not None and number != attempt.number:
        raise UsageError(f"that was meant for attempt {number}, but {attempt.key} is at attempt {attempt.number}")
