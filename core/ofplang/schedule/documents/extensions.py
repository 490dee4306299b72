"""Our `x-` keys. Each is declared once, in `EXTENSIONS`.

A declaration gives the key's check, the warning for a key in the wrong place, its row in docs/formats.md and its
place in the JSON Schemas. A key at the top of an execution document is a *section*. Every plan repeats the sections,
and the declaration also says what becomes of one when a job is withdrawn or a live run begins.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from ofplang.schedule.documents import data_schema
from ofplang.schedule.documents import extension_schema as checks
from ofplang.schedule.documents.limits import MAX_RETRIES
from ofplang.schedule.documents.overruns import overrun
from ofplang.schedule.documents.schema import (
    Check,
    Fault,
    Key,
    Keys,
    Shape,
    accepts,
    anything,
    as_mapping,
    list_of,
    record,
)
from ofplang.schedule.documents.scope import Scope
from ofplang.schedule.documents.spot_ranges import SpotRanges, bay_count
from ofplang.schedule.documents.values import (
    identifier,
    one_of,
    text,
    whole,
)


class Home(Enum):
    """A mapping in a file on which an `x-` key can stand."""

    ENVIRONMENT = auto()
    DEVICE = auto()
    TRANSPORTER = auto()
    REPLENISHER = auto()
    PROCESS = auto()
    MODE = auto()

    DOCUMENT = auto()
    JOB = auto()
    OCCUPIED = auto()
    STEP = auto()
    TRANSPORT = auto()
    RELAY = auto()
    REFILL = auto()


class ByJob(Enum):
    """Which parts of a section belong to one job. They leave the plan when that job is withdrawn."""

    NOTHING = auto()
    EVERY_ITEM = auto()
    """It is a list, and each item names its `job` if the document has `jobs`."""
    SOME_ITEMS = auto()
    """It is a list, and an item that names no `job` holds for all."""
    KEYS = auto()
    """It is a mapping from job to value, or one value for all."""


class InNewRun(Enum):
    """What a live run does with a section of the document that it begins with."""

    KEPT = auto()
    REFUSED = auto()
    """The run writes the section itself, from what happens."""
    DROPPED = auto()


class Extension(NamedTuple):
    key: str
    homes: set[Home]
    where: str
    """The homes in words. It follows "it belongs" in a warning."""
    meaning: str
    """In Markdown, for docs/formats.md. An editor shows its first sentence."""
    check: Callable[[Scope], Check]
    by_job: ByJob = ByJob.NOTHING
    in_new_run: InNewRun = InNewRun.KEPT

    @property
    def is_list_by_job(self) -> bool:
        return self.by_job in (ByJob.EVERY_ITEM, ByJob.SOME_ITEMS)

    def without_jobs(self, section: Any, jobs: Collection[str]) -> Any:
        """The section once those jobs have left, or None if nothing remains of it."""
        if self.is_list_by_job:
            return [item for item in section if item.get("job") not in jobs] or None
        if self.by_job is ByJob.KEYS and isinstance(section, dict):
            return {job: value for job, value in section.items() if job not in jobs} or None
        return section


def extension_keys(home: Home, scope: Scope) -> Keys:
    """The optional keys that we add to a mapping."""
    return {one.key: Key(one.check(scope), one.meaning) for one in EXTENSIONS if home in one.homes}


def _past_jobs(scope: Scope) -> Check:
    @accepts(_shape_of_a_past_job())
    def past_job(job: Any) -> Sequence[Fault]:
        name = as_mapping(job).get("id")
        return _past_job(scope._replace(roster={name} if type(name) is str else set()))(job)

    return list_of(past_job)


@cache
def _shape_of_a_past_job() -> Shape:
    return _past_job(Scope("", SpotRanges(), roster=set())).shape


def _past_job(scope: Scope) -> Check:
    # Activities have `x-` keys of their own, so their schema imports this module.
    from ofplang.schedule.documents.activity_schema import activities

    required = {
        "id": Key(identifier, "The id that the job had."),
        "state": Key(one_of("unknown_status", "finished", "withdrawn"), "Why it is no longer planned."),
        "activities": Key(activities(scope), "What was done for it."),
    }
    return record(required, {"x-barcodes": Key(data_schema.barcodes_by_port, "The barcodes of its Objects.")})


EXTENSIONS = (
    Extension(
        "x-max-wait",
        homes={Home.PROCESS, Home.MODE, Home.STEP},
        where="on a process or a mode of an environment",
        meaning="The longest that an Object may wait on the step's spot, before and after the step together. A mode's "
        "own wins, and a plan repeats it on its steps",
        check=checks.duration,
    ),
    Extension(
        "x-recovery",
        homes={Home.DEVICE},
        where="on a device of an environment",
        meaning="The least time from the end of one step on the device to the start of the next, its "
        "[recovery](workcell.md#let-a-device-recover)",
        check=checks.duration,
    ),
    Extension(
        "x-attended",
        homes={Home.PROCESS, Home.MODE},
        where="on a process or a mode of an environment",
        meaning="The step [needs a person](workcell.md#assign-a-person): one of the replenishers **`by`**, `for` "
        "so long from its start. A mode's own wins",
        check=checks.attended,
    ),
    Extension(
        "x-parking",
        homes={Home.DEVICE},
        where="on a device of an environment",
        meaning="`true` if an Object may be [parked](workcell.md#park-a-plate) on its free spots between two steps",
        check=checks.flag,
    ),
    Extension(
        "x-changeovers",
        homes={Home.DEVICE},
        where="on a device of an environment",
        meaning="Rows of **`duration`**, `from` and `to`: how long it takes to [change its "
        "state](workcell.md#allow-for-changeovers)",
        check=checks.changeovers,
    ),
    Extension(
        "x-state",
        homes={Home.PROCESS, Home.MODE, Home.STEP},
        where="on a process or a mode of an environment",
        meaning="The state that the step needs its devices in. A mode's own wins, and a plan repeats it on its steps",
        check=checks.state,
    ),
    Extension(
        "x-batch",
        homes={Home.PROCESS, Home.MODE},
        where="on a process or a mode of an environment",
        meaning="How many steps may [share one run](workcell.md#run-plates-in-batches) of the device. "
        "A mode's own wins",
        check=lambda _: whole(1),
    ),
    Extension(
        "x-batch-group",
        homes={Home.MODE},
        where="on a mode of an environment",
        meaning="A name for modes that differ only in their bays, and count as one in a batch. `expand` writes it",
        check=lambda _: identifier,
    ),
    Extension(
        "x-rail",
        homes={Home.TRANSPORTER},
        where="on a transporter of an environment",
        meaning="Its routes and its [empty travel](workcell.md#count-empty-travel), from a **`handling`** time and "
        "the **`positions`** of devices",
        check=checks.rail,
    ),
    Extension(
        "x-travel",
        homes={Home.TRANSPORTER},
        where="on a transporter of an environment",
        meaning="Its empty travel between devices: rows of **`duration`**, with `between`, or `from` and `to`",
        check=checks.travel,
    ),
    Extension(
        "x-hours",
        homes={Home.DEVICE, Home.TRANSPORTER, Home.REPLENISHER},
        where="on a device, a transporter or a replenisher of an environment",
        meaning="Its [working hours](workcell.md#set-working-hours), such as `[Mon-Fri 08:00-17:00]`",
        check=checks.hours,
    ),
    Extension(
        "x-zone",
        homes={Home.ENVIRONMENT, Home.DOCUMENT},
        where="at the top of an environment or an execution document",
        meaning="The time zone of [clock times](#clock-times), such as `Europe/Berlin`. The environment's wins",
        check=checks.zone,
    ),
    Extension(
        "x-routes",
        homes={Home.ENVIRONMENT},
        where="at the top of an environment",
        meaning="A [short form](#short-forms) of `transports`",
        check=checks.routes,
    ),
    Extension(
        "x-bays",
        homes={Home.DEVICE},
        where="on a device of an environment",
        meaning="A [short form](#short-forms) of `spots`: how many there are",
        check=lambda _: bay_count,
    ),
    Extension(
        "x-command",
        homes={Home.MODE, Home.TRANSPORTER, Home.DEVICE},
        where="on a mode, a transporter or a device of an environment",
        meaning="What a live run [executes](live-api.md#commands). A device's is for its changeovers",
        check=lambda _: anything,
    ),
    Extension(
        "x-overrun",
        homes={Home.MODE, Home.PROCESS, Home.TRANSPORTER, Home.ENVIRONMENT},
        where="on a mode, a process or a transporter of an environment, or at its top",
        meaning="How much [longer than planned](lateness.md) the work may take: a percentage such as `10%`, or a "
        "duration",
        check=overrun,
    ),
    Extension(
        "x-timeout",
        homes={Home.MODE, Home.PROCESS, Home.TRANSPORTER, Home.DEVICE, Home.ENVIRONMENT},
        where="on a mode, a process, a transporter or a device of an environment, or at its top",
        meaning="When work in a live run is [overdue](recovery.md#deal-with-overdue-work)",
        check=checks.positive_duration,
    ),
    Extension(
        "x-retries",
        homes={Home.PROCESS, Home.MODE},
        where="on a process or a mode of an environment",
        meaning="How often a live run [retries](recovery.md#let-the-run-retry-by-itself) a failed step unasked",
        check=lambda _: whole(most=MAX_RETRIES),
    ),
    Extension(
        "x-start",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The [clock time](#clock-times) of time 0, such as `2027-01-04 08:00`",
        check=checks.start,
    ),
    Extension(
        "x-gaps",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="From the end of step `from`, or else time 0, to the start of step **`to`**: at least `min` (default "
        "0), at most `max`, and alike to within `spread`. `since` and `until` pick the other edge of each step, and "
        "`job` limits it to one job",
        check=checks.gaps,
        by_job=ByJob.SOME_ITEMS,
    ),
    Extension(
        "x-downtime",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="No work or move uses **`machine`** from `start` (default 0) to `end`, though Objects may rest on it. "
        "With no `end` it is out of service. `every` repeats the span",
        check=checks.downtime,
    ),
    Extension(
        "x-deadline",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="When each job must be complete: a time, or a mapping from job to time",
        check=checks.deadline,
        by_job=ByJob.KEYS,
    ),
    Extension(
        "x-keep-going",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="`true` if a failure is to stop [only the work that depends on it](replanning.md#keep-going)",
        check=checks.flag,
        in_new_run=InNewRun.REFUSED,
    ),
    Extension(
        "x-skipped",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The steps that are [left out](replanning.md#skip-a-step-or-remove-a-plate): **`node`**, `job`, "
        "`at`, `reason`, and the `outputs` that stand in for its readings",
        check=checks.skipped,
        by_job=ByJob.EVERY_ITEM,
    ),
    Extension(
        "x-removed",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The Objects that have been taken out of their jobs: **`object`**, `job`, `at`, `spots`, `reason`",
        check=checks.removed,
        by_job=ByJob.EVERY_ITEM,
        in_new_run=InNewRun.REFUSED,
    ),
    Extension(
        "x-no-refills",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="A list of devices for which no refill is planned",
        check=lambda _: list_of(identifier),
        in_new_run=InNewRun.REFUSED,
    ),
    Extension(
        "x-recovering",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="A mapping from device to the time before which no step starts on it, for steps that the history no "
        "longer has",
        check=checks.moments_by_device,
    ),
    Extension(
        "x-states",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="A mapping from device to its state at time 0. `{state: cold, at: 400}` gives a device's state, or "
        "the device that an arm is at, as of a later time",
        check=checks.states,
    ),
    Extension(
        "x-setups",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The changeovers and empty travel of a plan: **`kind`** (`changeover` or `travel`), **`machine`**, "
        "`from`, **`to`**, **`start`**, **`end`**, and a `status` once it has begun",
        check=checks.setups,
        in_new_run=InNewRun.DROPPED,
    ),
    Extension(
        "x-past-jobs",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="Jobs that are no longer planned, for charts and reports: **`id`**, **`state`** (`finished` or "
        "`withdrawn`), **`activities`**, `x-barcodes`",
        check=_past_jobs,
        in_new_run=InNewRun.DROPPED,
    ),
    Extension(
        "x-values",
        homes={Home.DOCUMENT, Home.JOB},
        where="beside the interface",
        meaning="The [value](data.md#give-a-job-its-values-and-barcodes) of each input of the workflow that is Pure "
        "Data",
        check=lambda _: data_schema.values_by_port,
    ),
    Extension(
        "x-barcodes",
        homes={Home.DOCUMENT, Home.JOB},
        where="beside the interface",
        meaning="The [barcode](data.md#give-a-job-its-values-and-barcodes) of each Object that enters, in the shape "
        "of `interface.inputs`",
        check=lambda _: data_schema.barcodes_by_port,
    ),
    Extension(
        "x-assume",
        homes={Home.DOCUMENT, Home.JOB},
        where="beside the interface",
        meaning="The outcomes to plan on until the run decides: a **`node`**, such as `Each/*/Days`, with its `arm`, "
        "`count` or `length`",
        check=lambda _: data_schema.assumptions,
    ),
    Extension(
        "x-priority",
        homes={Home.JOB},
        where="on an entry of jobs",
        meaning="Its [priority](workcell.md#put-urgent-jobs-first): an integer, 0 by default, and the higher goes "
        "first",
        check=checks.priority,
    ),
    Extension(
        "x-due",
        homes={Home.JOB},
        where="on an entry of jobs",
        meaning="When it should be complete. Unlike a deadline, it may be missed",
        check=checks.moment,
    ),
    Extension(
        "x-taken-over",
        homes={Home.JOB},
        where="on an entry of jobs",
        meaning="The input spots on which an earlier job delivered the plate. A live run writes it for the record",
        check=checks.spots,
    ),
    Extension(
        "x-until",
        homes={Home.OCCUPIED},
        where="on an entry of occupied",
        meaning="When the spot is free again. Without it, the spot is taken for good",
        check=checks.moment,
    ),
    Extension(
        "x-outputs",
        homes={Home.STEP},
        where="on a completed step",
        meaning="Its [readings](data.md#report-readings): the value of each output that is Pure Data",
        check=lambda _: data_schema.values_by_port,
    ),
    Extension(
        "x-recovers",
        homes={Home.STEP},
        where="on a step of a plan",
        meaning="A mapping from each device that must recover from the step to its `x-recovery`",
        check=checks.durations_by_device,
    ),
    Extension(
        "x-attendant",
        homes={Home.STEP},
        where="on a step of a plan",
        meaning="Who attends it: the replenisher's **`id`**, and `for` how long if that is less than the whole step",
        check=checks.attendant,
    ),
    Extension(
        "x-batched",
        homes={Home.STEP},
        where="on a step of a plan",
        meaning="A number that the steps of one batch share",
        check=lambda _: whole(),
    ),
    Extension(
        "x-parked",
        homes={Home.RELAY},
        where="on a relay of a plan",
        meaning="`true` if the Object is parked there",
        check=checks.flag,
    ),
    Extension(
        "x-assumed",
        homes={Home.STEP, Home.TRANSPORT},
        where="on a pending step or transport of a plan",
        meaning="`true` if it is planned on an assumed outcome, so that the run may decide against it",
        check=checks.flag,
    ),
    Extension(
        "x-blocked",
        homes={Home.STEP, Home.TRANSPORT},
        where="on a cancelled step or transport",
        meaning="`true` if it was left out only for now",
        check=checks.flag,
    ),
    Extension(
        "x-cause",
        homes={Home.STEP, Home.TRANSPORT},
        where="on a cancelled step or transport",
        meaning="Why, in words for the plan's `meta.blocked`",
        check=lambda _: text,
    ),
    Extension(
        "x-overdue",
        homes={Home.STEP, Home.TRANSPORT, Home.REFILL},
        where="on a running step, transport or replenishment",
        meaning="`true` if nobody knows when it ends. It counts only with `x-keep-going`",
        check=checks.flag,
    ),
    Extension(
        "x-by-hand",
        homes={Home.TRANSPORT},
        where="on a completed transport",
        meaning="`true` if a person made the move",
        check=checks.flag,
    ),
    Extension(
        "x-object",
        homes={Home.TRANSPORT, Home.RELAY},
        where="on a transport or a relay of a plan",
        meaning="The name of the Object that is moved, such as `plates[3]`",
        check=lambda _: text,
    ),
)

SECTIONS = tuple(extension for extension in EXTENSIONS if Home.DOCUMENT in extension.homes)
"""In the order in which a plan writes them."""
JOB_SECTIONS = ("interface", "expansion", *(section.key for section in SECTIONS if Home.JOB in section.homes))
"""These stand at the top of a lone workflow's document, and otherwise in the job's item of `jobs`."""
BOOLEAN_KEYS = tuple(extension.key for extension in EXTENSIONS if extension.check is checks.flag)
