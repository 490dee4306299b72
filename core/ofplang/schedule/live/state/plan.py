"""A plan, as it is carried out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.document import Edge, NodePath
from ofplang.schedule.documents.meta import Blocked
from ofplang.schedule.execution.gaps import SpreadWatch
from ofplang.schedule.execution.watches import Watch
from ofplang.schedule.execution.work import Key, job_of
from ofplang.schedule.live.state.run import State, Status

META_BY_JOB = ("limits_missed", "within_rounding", "limits_at_risk", "limits_unprotected", "blocked", "late")
"""The lists of a plan's `meta` whose entries name a job."""


class Handling(NamedTuple):
    """What the environment says of how a piece of work is carried out."""

    command: list[str] | None = None
    timeout: int | None = None
    retries: int = 0
    overrun: float = 0
    """How much longer than planned it may take."""
    extensions: Data = {}  # noqa: RUF012
    """The laboratory's own `x-` keys on a step's mode and its process."""


class PlanTask(NamedTuple):
    key: Key
    entry: Entry
    handling: Handling
    waits: dict[Key, float]
    """The work that must have completed first, and how long before."""
    watches: list[Watch]
    opens_limit: bool = False
    """Whether it starts the time of a longest wait or a gap for a plate."""
    is_within_limit: bool = False
    """Whether such a time is already running for its plate, or for another of its batch."""
    folder: str | None = None
    """Where its logs go, if its key differs from another's only in case."""
    waits_for_starts: dict[Key, float] = {}  # noqa: RUF012
    """The work that must have started first, and how long before."""
    batch: Sequence[Key] = ()
    """The steps that share its run of the device, if several do. They all wait for the same work."""
    serves: Key | None = None
    """The step or move that a setup is for."""
    waits_while_running: dict[Key, float] = {}  # noqa: RUF012
    """The same as `waits_for_starts`, but each wait is over as soon as that work has completed."""
    not_before: float | None = None
    """If not its planned start. This and the next two are those of its `Release`, in a plan that has a reserve."""
    latest: float | None = None
    not_after: float | None = None
    sources: Data = {}  # noqa: RUF012
    """Where a step's data inputs come from, by port, as `inputs_from` takes them."""


class PlanDecision(NamedTuple):
    """A `Decision`, with the value that the plan counts on."""

    work: Key
    """The step that makes the reading."""
    port: str
    element: tuple[int, ...]
    value: int
    """True or false, or the length of a list."""
    region: NodePath
    kind: str
    iteration: int | None
    outcome: int
    is_assumed: bool
    is_made: bool
    """A decision whose reading is known is still not made while it lies in work that is only assumed."""

    @property
    def job(self) -> str:
        return job_of(self.work)

    @property
    def reading(self) -> tuple[Key, str, tuple[int, ...]]:
        return self.work, self.port, self.element

    @classmethod
    def from_stored(cls, fields: list[Any]) -> PlanDecision:
        work, port, element, value, region, *rest = fields
        return cls(work, port, tuple(element), value, tuple(region), *rest)


class Plan(NamedTuple):
    document: Data
    tasks: dict[Key, PlanTask]
    """The work that was running or still to do when the plan was made, in the order in which it is to start."""
    spreads: Sequence[SpreadWatch] = ()
    decisions: Sequence[PlanDecision] = ()
    waits_for_decisions: Mapping[Key, Sequence[int]] = {}
    """By their places in `decisions`, for the steps and the journeys that had not begun."""
    deciding: Sequence[Key] = ()
    """The steps whose readings may change what work there is."""
    needed: Mapping[Key, Mapping[str, str]] = {}
    """The type of each output that later work needs, by step and port. A blocked step has them too, but no task."""

    def together_with(self, task: PlanTask) -> list[PlanTask]:
        """Its batch, or else the task alone."""
        return [self.tasks[key] for key in task.batch] or [task]

    @property
    def blocked(self) -> list[Blocked]:
        return [Blocked.from_data(data) for data in self.document["meta"].get("blocked", ())]

    @property
    def risks(self) -> list[Data]:
        return list(self.document["meta"].get("limits_at_risk", ()))

    @property
    def unprotected(self) -> list[Data]:
        return list(self.document["meta"].get("limits_unprotected", ()))

    @property
    def late(self) -> list[Data]:
        return list(self.document["meta"].get("late", ()))

    @property
    def misses(self) -> list[Data]:
        return list(self.document["meta"].get("limits_missed", ()))


def is_to_do(key: Key, state: State) -> bool:
    attempt = state.attempts.get(key)
    return attempt is None or not attempt.counts


def has_completed(key: Key, state: State) -> bool:
    attempt = state.attempts.get(key)
    return attempt is not None and attempt.status is Status.COMPLETED


def has_passed(key: Key, edge: Edge, state: State) -> bool:
    return has_completed(key, state) if edge == "end" else not is_to_do(key, state)


def time_of(key: Key, edge: Edge, state: State) -> float:
    """Of an edge that has passed."""
    attempt = state.attempts[key]
    return attempt.end if edge == "end" else attempt.start
