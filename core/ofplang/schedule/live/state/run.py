"""All that is known of a run at one place in its log."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from immutables import Map

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.documents import Data, Entry, unit_in_milliseconds
from ofplang.schedule.execution.journeys import Journey
from ofplang.schedule.execution.work import LOAD, Key, duration_of, is_rest

MACHINE_SECTIONS = ("devices", "transporters", "replenishers")
REFILL_TRIES = 3
"""After so many failures in a row, a device is not refilled again until a person says so."""


class RunSettings(NamedTuple):
    """How the run is planned. Both times are in seconds of the run's clock."""

    planner: str = "cpsat"
    seed: int | None = None
    workers: int | None = None
    replan_seconds: float = 10
    drift_seconds: float = 60
    max_transport_legs: int = 1
    ignore_resources: bool = False
    allow_missing_readings: bool = False
    """Whether a step may go without a reading that it takes. One that decides a region is needed all the same."""


class Serving(NamedTuple):
    """How the run was last served."""

    executor: str
    simulated: bool
    speed: float
    script_seconds: float | None = None
    """How long a script may run. None if scripts are not allowed."""

    @property
    def is_in_real_time(self) -> bool:
        """A simulation is not, and nor is a rehearsal at another speed."""
        return not self.simulated and self.speed == 1


class Status(Word):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    RETRIED = "retried"
    """It failed, and the work is to be done again."""
    SKIPPED = "skipped"
    """It failed, and the work is left out."""
    REPLACED = "replaced"
    """It completed, but is to be done again, or counts as part of another move."""


class Attempt(NamedTuple):
    """The latest try at a piece of work."""

    key: Key
    number: int
    entry: Entry
    """The work, with the times that were planned for it."""
    command: list[str] | None
    executor: str | None
    """None if it is on offer, to an instrument or a person."""
    start: float
    start_seq: int
    status: Status = Status.RUNNING
    end: float = 0
    end_seq: int = 0
    message: str = ""
    claimant: str | None = None
    claim_id: str | None = None
    timeout: int | None = None
    retries: int = 0
    """How many more failures are tried again without a person."""
    reported: float | None = None
    """When a rest was said to be done, if that was before its time had passed."""
    earlier: tuple[bool, ...] = ()
    """Whether each attempt before it completed."""
    folder: str | None = None
    """Where its logs are, if not under its key."""
    batch: tuple[Key, ...] = ()
    """The steps that share one run of the device, if several do. They start and end together."""
    overrun: float = 0
    outputs: Data = {}  # noqa: RUF012
    """A step's readings, by port."""
    inputs: Data = {}  # noqa: RUF012
    """The values that a step was given, by port. One that nobody has given or reported is left out."""
    needed: Sequence[str] = ()
    """The outputs without which a step cannot complete."""
    extensions: Data = {}  # noqa: RUF012
    """The laboratory's own `x-` keys on a step's mode."""
    barcodes: Data = {}  # noqa: RUF012
    """Those that were read, by port."""
    can_be_accepted: bool = False
    """Whether it was reported as done, and has failed only for a barcode."""
    why_unknown: str = ""
    """What its driver has said, if that cannot tell how it has ended."""

    @property
    def steps_together(self) -> tuple[Key, ...]:
        """Its batch, or else its own work alone."""
        return self.batch or (self.key,)

    @property
    def leads(self) -> bool:
        """A batch is handed out, timed and shown once, under the name of its first step."""
        return self.steps_together[0] == self.key

    @property
    def counts(self) -> bool:
        """Whether it is part of the history that plans are made from."""
        return self.status in (Status.RUNNING, Status.COMPLETED, Status.FAILED)

    @property
    def has_completed(self) -> bool:
        """Even if it has been replaced since."""
        return self.status in (Status.COMPLETED, Status.REPLACED)

    @property
    def outcomes(self) -> tuple[bool, ...]:
        """Whether each attempt at this work that has ended completed, from the first on."""
        return self.earlier if self.status is Status.RUNNING else (*self.earlier, self.has_completed)

    @property
    def due(self) -> float:
        return self.start + duration_of(self.entry)

    @property
    def attended_until(self) -> float:
        """When the person who attends only the start of a step is free again."""
        return self.start + self.entry.get("x-attendant", {}).get("for", 0)

    @property
    def needs_a_report(self) -> bool:
        """A rest that nobody has taken on is ended by the clock alone, unless its readings are needed."""
        is_awaited = not is_rest(self.entry) or self.executor or self.claimant or self.needed
        return self.reported is None and bool(is_awaited)

    @classmethod
    def from_stored(cls, fields: list[Any]) -> Attempt:
        attempt = cls(*fields)
        tuples = {"earlier": tuple(attempt.earlier), "batch": tuple(attempt.batch), "needed": tuple(attempt.needed)}
        return attempt._replace(status=Status(attempt.status), **tuples)  # type: ignore[arg-type]


class Resting(NamedTuple):
    """Something of a job is on a spot, is on its way there, or may be there after a failure."""

    job: str
    since: int


class Delivered(NamedTuple):
    """An output of a retired job, which is still on the spot where it was delivered."""

    job: str
    object: str
    since: int
    barcode: str | None = None


class Workcell(NamedTuple):
    """What the gates need of the environment. Each mapping has only the machines that the rule concerns."""

    changeovers: Data = {}  # noqa: RUF012
    """By device, the fields of its `ChangeoverRow`s."""
    travel: Data = {}  # noqa: RUF012
    """By arm, origin and destination."""
    hours: Data = {}  # noqa: RUF012


class State(NamedTuple):
    """A `Map` shares its structure with the one that it came from, so an event costs no more in a large run."""

    seq: int = 0
    time: float = 0
    wall: float = 0

    settings: RunSettings = RunSettings()
    environment: Data = {}  # noqa: RUF012
    workcell: Workcell = Workcell()
    workflows: Map[str, Data] = Map()
    roster: tuple[Data, ...] = ()
    """The execution document's `jobs`."""
    terms: Data = {}  # noqa: RUF012
    """Its other sections, but for `now` and `activities`."""
    lone_job: str | None = None
    """The name given to a lone workflow that came without one."""
    first_jobs: frozenset[str] = frozenset()
    """Those that the run was created with, whose workflows have not come through the API."""

    attempts: Map[Key, Attempt] = Map()
    running: frozenset[Key] = frozenset()
    failures: Map[Key, str] = Map()
    """The job of each failure that waits for a person."""
    overdue: frozenset[Key] = frozenset()
    failed_refills: Map[str, list[Key]] = Map()
    """For each device, its refills that have failed in a row."""
    spots: Map[str, Resting] = Map()
    machines: Map[str, Key] = Map()
    """The work on each machine that is busy."""
    last_draw: Map[str, int] = Map()
    """When work last drew on each device's stocks."""
    recovering: Map[str, float] = Map()
    """When each device that must recover has done so from its last step."""
    machine_states: Map[str, str | None] = Map()
    """The state that work has left each device in, and the device at which it has left each arm. None is unknown."""
    setups_begun: Map[str, int] = Map()
    """How many, by machine."""
    failed_setups: Map[str, Key] = Map()
    """By machine, the failure that keeps it out of service until a person has looked at it."""
    awaiting_plan: frozenset[str] = frozenset()
    """The jobs that a recovery has changed, so that the plan in force no longer fits them."""
    leaving: frozenset[str] = frozenset()
    """The withdrawn jobs that still have work running."""
    withdrawn: Map[str, Data] = Map()
    """What was asked of each job that has left, until it is retired."""
    retired: tuple[Data, ...] = ()
    """A summary of each of the latest jobs to be retired, and of those with outputs still in the laboratory."""
    retired_count: int = 0
    delivered: Map[str, Delivered] = Map()
    """By spot."""
    folders: Map[str, str] = Map()
    """The name on the disk of each job whose id differs from an earlier one's only in case."""
    loaded_on_request: frozenset[str] = frozenset()
    """The jobs whose inputs go on spots that other work needs first, so that the clock cannot say when."""

    revision: int = 0
    """The last event that changed what a plan must allow for."""
    urgent_revision: int = 0
    """The last of those that may cost a plate if the old plan goes on."""
    last_report: int = 0
    last_retirement: int = 0
    plan_seq: int = 0
    plan_basis: int = 0
    """The last event that the plan in force knew of."""
    plan_revision: int = 0
    plan_slip: float = 0
    """How late that plan already was when it came into force."""
    no_plan: tuple[str, ...] = ()
    """Why the last replan found nothing."""
    missed: tuple[Data, ...] = ()
    acknowledged: frozenset[str] = frozenset()
    """The ids of the missed limits that a person has seen."""
    plan_changes: tuple[Data, ...] = ()
    """The `reason` and `effect` of the latest plans, with their `seq` and `time`."""
    causes_told: tuple[str, ...] = ()
    """What the last `blocked` event gave as causes, as long as the plan in force still has blocked work."""

    serving: Serving | None = None
    served_seq: int = 0
    served_at: float = 0
    wall_at_zero: int | None = None
    """Seconds since 1970 at time 0, while real work is served at the speed of the wall clock."""
    paused: bool = False
    stopping: bool = False
    stopped: bool = False
    stalled: bool = False
    finished: bool = False

    @property
    def jobs(self) -> list[str]:
        return [job["id"] for job in self.roster]

    @property
    def has_begun(self) -> bool:
        return bool(self.attempts or self.retired_count)

    @property
    def names_its_jobs(self) -> bool:
        """The name given to a lone workflow tells nobody anything, until there has been another job."""
        return self.lone_job is None or len(self.roster) + len(self.withdrawn) + self.retired_count > 1

    def goes_on(self, job: str | None) -> bool:
        """Whether a job is open, and has not been withdrawn."""
        return job in self.workflows and job not in self.leaving

    def roster_entry(self, job: str) -> Data:
        return next(entry for entry in self.roster if entry["id"] == job)

    @property
    def allows_scripts(self) -> bool:
        return self.serving is not None and self.serving.script_seconds is not None

    def attempts_on(self, journey: Journey) -> list[Attempt]:
        """At its legs, all of which must have started."""
        return [self.attempts[key] for key in journey.legs]

    def batch_of(self, attempt: Attempt) -> dict[Key, Entry]:
        """The steps of a running batch. Empty for any other work."""
        return {key: self.attempts[key].entry for key in attempt.batch}

    def entries_together(self, attempt: Attempt) -> list[Entry]:
        return [self.attempts[key].entry for key in attempt.steps_together]

    def failed_with(self, attempt: Attempt) -> list[Key]:
        """The other steps of its batch that wait for a decision, and whose plates are as the batch left them."""
        others = (self.attempts[key] for key in attempt.batch if key != attempt.key and key in self.failures)
        return [one.key for one in others if one.counts and one.entry.get("x-batched") == attempt.entry["x-batched"]]

    @property
    def stopped_jobs(self) -> frozenset[str]:
        """Those of which nothing may start: they are leaving, or their inputs have not come."""
        loads = (self.attempts[key].entry for key in (*self.failures, *self.overdue))
        return self.leaving.union(entry["job"] for entry in loads if entry["kind"] == LOAD)

    @property
    def removed(self) -> set[tuple[str, str]]:
        """The job and name of each plate that has been taken out of an open job."""
        return {(entry["job"], entry["object"]) for entry in self.terms.get("x-removed", ())}

    @property
    def no_refills(self) -> list[str]:
        return sorted(device for device, keys in self.failed_refills.items() if len(keys) >= REFILL_TRIES)

    @property
    def unit(self) -> str:
        return str(self.environment["time"]["unit"])

    @property
    def tick_seconds(self) -> float:
        """A unit that is no known length of time is simulated as a second."""
        return (unit_in_milliseconds(self.unit) or 1000) / 1000

    @property
    def speed(self) -> float:
        return self.serving.speed if self.serving else 1

    @property
    def rate(self) -> float:
        """Ticks of the run's clock in a second."""
        return self.speed / self.tick_seconds

    @property
    def machine_names(self) -> list[str]:
        return [machine["id"] for section in MACHINE_SECTIONS for machine in self.environment.get(section, ())]
