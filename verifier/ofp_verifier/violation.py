"""What the verifier answers."""

from __future__ import annotations

from typing import NamedTuple, Protocol


class Violation(NamedTuple):
    """One way in which a plan breaks a rule."""

    rule: str
    message: str
    activities: tuple[int, ...] = ()
    """Positions in the plan's `activities`."""
    resource: str | None = None
    """A machine, a spot or a stock."""
    time: int | None = None

    def __str__(self) -> str:
        return f"{self.rule}: {self.message}"


class Listed(Protocol):
    """An activity of the plan, or a setup, which has no position."""

    @property
    def position(self) -> int | None: ...

    @property
    def start(self) -> int: ...


def broken(
    rule: str, message: str, *involved: Listed | None, resource: str | None = None, time: int | None = None
) -> Violation:
    """A violation that falls, unless told otherwise, at the start of the first activity involved."""
    activities = [activity for activity in involved if activity]
    if time is None and activities:
        time = activities[0].start
    positions = tuple(activity.position for activity in activities if activity.position is not None)
    return Violation(rule, message, positions, resource, time)
