"""A plan, as it is carried out."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.meta import Blocked
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Key

META_BY_JOB = ("limits_missed", "within_rounding", "limits_at_risk", "blocked")
"""The lists of a plan's `meta` whose entries name a job."""


class Watch(NamedTuple):
    """A longest wait or gap: the idle time from the first of `earlier`, through the others, to the task's start."""

    most: int
    earlier: list[Key]
    about: Data | None = None
    """Its `kind`, `job`, `object` and `node`. A plan that release 1.0.0 stored does not say."""


class Handling(NamedTuple):
    """What the environment says of how a piece of work is carried out."""

    command: list[str] | None = None
    timeout: int | None = None
    retries: int = 0


class PlanTask(NamedTuple):
    key: Key
    entry: Entry
    handling: Handling
    waits: dict[Key, int]
    """The work that must have completed first, and how long before."""
    watches: list[Watch]
    opens_limit: bool = False
    """Whether it starts the time of a longest wait or a gap for a plate."""
    is_within_limit: bool = False
    """Whether such a time is already running for its plate."""
    folder: str | None = None
    """Where its logs go, if its key differs from another's only in case."""


class Plan(NamedTuple):
    document: Data
    tasks: dict[Key, PlanTask]
    """The work that was running or still to do when the plan was made, in the order in which it is to start."""

    @property
    def blocked(self) -> list[Blocked]:
        return [Blocked.from_data(data) for data in self.document["meta"].get("blocked", ())]

    @property
    def risks(self) -> list[Data]:
        return list(self.document["meta"].get("limits_at_risk", ()))

    @property
    def misses(self) -> list[Data]:
        return list(self.document["meta"].get("limits_missed", ()))


def is_to_do(key: Key, state: State) -> bool:
    attempt = state.attempts.get(key)
    return attempt is None or not attempt.counts
