"""What an executor is, and how a package announces one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

import pluggy

from ofplang.schedule.contract import Setting
from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.workflow import Port

ENTRY_POINT_GROUP = "ofplang.schedule.executors"

hookspec = pluggy.HookspecMarker(ENTRY_POINT_GROUP)
hookimpl = pluggy.HookimplMarker(ENTRY_POINT_GROUP)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """One attempt at one piece of work. Its start is already on the disk."""

    work: str
    """`JOB/STEP`."""
    attempt: int
    activity: Entry
    """As the plan lists it."""
    batch: Mapping[str, Entry] = field(default_factory=dict)
    """If steps share this run of the device, the activity of each by its `JOB/STEP`. `work` is the first of them."""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """The value of each of a step's inputs that is Pure Data, by port."""
    objects: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The `name`, `barcode` and `spot` of each Object, by port."""
    extensions: Mapping[str, Any] = field(default_factory=dict)
    """The laboratory's own `x-` keys on a step's mode."""
    steps: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The `inputs` and `objects` of each step of `batch`."""
    command: list[str] | None
    resumed: bool
    """An earlier service was given this attempt, and may have begun it. It must not be begun twice."""
    seconds: float
    """How long it is planned to take, in real time."""
    elapsed: float
    """How much of that had passed when this was handed over."""
    logs: Path
    """A folder, whose files `out` and `err` the dashboard shows."""
    scratch: Path
    """A place for what must outlast a restart. Removing the logs leaves it alone. It is not made for you."""
    url: str
    token: str = field(repr=False)
    """With `url`, for job messages about this attempt."""


class StepReport(NamedTuple):
    """What a report says of one step of a batch. The fields are those of `Report`."""

    outputs: Mapping[str, Any] = {}
    barcodes: Mapping[str, str] = {}


@dataclass(frozen=True)
class Report:
    """It unpacks as `ok, message`, and an executor may return that pair in its place."""

    ok: bool
    message: str = ""
    outputs: Mapping[str, Any] = field(default_factory=dict)
    """The step's readings, by port."""
    barcodes: Mapping[str, str] = field(default_factory=dict)
    """Those that were read, by the names that the assignment's `objects` have."""
    batch: Mapping[str, StepReport] = field(default_factory=dict)
    """The same for each step of a batch, by its `JOB/STEP`."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.ok, self.message))


class Executor(Protocol):
    def takes(self, activity: Entry, command: list[str] | None) -> bool:
        """What it does not take is put on offer, for an instrument or a person to claim and report."""

    async def perform(self, assignment: Assignment) -> Report:
        """It runs on the service's event loop, so it must not block. If it raises, the attempt has failed.

        It is cancelled when the service stops, and called again with `resumed` when the next one starts.
        """


class Forecast(NamedTuple):
    stretch: float
    """How long the attempt takes, as a multiple of its planned time."""
    report: Report


@runtime_checkable
class Forecaster(Protocol):
    """A simulator that knows each attempt's fate beforehand, so that the service can end it at the exact time."""

    def forecast(self, work: str, attempt: int, activity: Entry) -> Forecast:
        """The same every time that it is asked."""

    def readings(self, work: str, attempt: int, activity: Entry, ports: Mapping[str, Port]) -> Data:
        """A value for each of a step's data outputs."""


@dataclass(frozen=True, kw_only=True)
class ExecutorType:
    name: str
    summary: str
    make: Callable[[Mapping[str, Any]], Executor | Forecaster]
    """Is given a value for each of `settings`."""
    settings: tuple[Setting, ...] = ()
    simulated: bool = False
    """Whether it only pretends. A run is never served both by such an executor and by a real one."""


@hookspec
def ofp_schedule_executors() -> Iterable[ExecutorType]:
    """Announce this package's executors."""
    raise NotImplementedError
