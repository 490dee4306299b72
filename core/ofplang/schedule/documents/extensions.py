"""Our `x-` keys. Each is declared once, in `EXTENSIONS`.

A declaration gives the key's check, the warning for a key in the wrong place, and its row in docs/formats.md. A key at
the top of an execution document is a *section*. Every plan repeats the sections, and the declaration also says what
becomes of one when a job is withdrawn or a live run begins.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from ofplang.schedule.documents.limits import MAX_RETRIES
from ofplang.schedule.documents.names import Names
from ofplang.schedule.documents.node_paths import node_path, step_pattern
from ofplang.schedule.documents.schema import (
    Check,
    Fault,
    anything,
    as_mapping,
    either,
    list_of,
    map_of,
    missing,
    or_null,
    record,
)
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import (
    as_boolean,
    boolean,
    defined,
    identifier,
    one_of,
    qualified,
    text,
    time,
    whole,
)


class Home(Enum):
    """A mapping in a file on which an `x-` key can stand."""

    ENVIRONMENT = auto()
    DEVICE = auto()
    TRANSPORTER = auto()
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


class Scope(NamedTuple):
    """What a check needs to know of the rest of its file."""

    unit: str
    roster: set[str] | None = None
    """The ids of a document's jobs, if it lists any."""
    names: Names = Names({})
    """What an environment defines."""

    @property
    def job(self) -> Check:
        return _no_roster if self.roster is None else defined("job", self.roster)

    @property
    def job_if_named(self) -> dict[str, Check]:
        """As required fields: `job` if the document lists its jobs, and else none."""
        return {} if self.roster is None else {"job": self.job}


class Extension(NamedTuple):
    key: str
    homes: set[Home]
    where: str
    """The homes in words. It follows "it belongs" in a warning."""
    meaning: str
    """In Markdown, for docs/formats.md."""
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


def extension_checks(home: Home, scope: Scope) -> dict[str, Check]:
    """The optional fields that our keys add to a mapping."""
    return {extension.key: extension.check(scope) for extension in EXTENSIONS if home in extension.homes}


def removals_need_keep_going(document: dict[str, Any]) -> Iterator[Fault]:
    if document.get("x-removed") and not as_boolean(document.get("x-keep-going")):
        yield missing("x-keep-going", " with 'x-removed'; write `x-keep-going: true`")


_SPOTS = list_of(qualified("spot"))


def _no_roster(job: Any) -> Sequence[Fault]:
    return text(job) or [Fault("unknown_job", f"there is no job {shown(job)}: the document has no 'jobs'")]


def _flag(scope: Scope) -> Check:
    return boolean


def _time(scope: Scope) -> Check:
    return time(scope.unit)


def _length(scope: Scope) -> Check:
    return time(scope.unit, 1, too_small="nonpositive_duration")


def _times_by_device(scope: Scope) -> Check:
    return map_of(identifier, time(scope.unit))


def _attended(scope: Scope) -> Check:
    nobody = Fault("wrong_type", "the list is empty; name at least one")
    people = list_of(scope.names.machine("replenisher"), empty=nobody)
    return record({"by": either(list, people, scope.names.machine("replenisher"))}, {"for": _length(scope)})


def _attendant(scope: Scope) -> Check:
    return record({"id": identifier}, {"for": _length(scope)})


def _routes(scope: Scope) -> Check:
    def one_or_more(check: Check) -> Check:
        return either(list, list_of(check, empty=Fault("wrong_type", "the list is empty; name at least one")), check)

    names = scope.names
    places = one_or_more(names.place)
    row = record(
        {"transporter": one_or_more(or_null(names.machine("transporter"))), "duration": time(scope.unit)},
        {"between": list_of(names.place), "from": places, "to": places},
        _route_ends,
    )
    return list_of(row)


def _route_ends(row: dict[str, Any]) -> Iterator[Fault]:
    if "between" not in row:
        yield from (missing(key, ", unless 'between' is given") for key in ("from", "to") if key not in row)
    elif "from" in row or "to" in row:
        yield Fault("malformed_route", "give either 'between', or 'from' and 'to'")


def _gaps(scope: Scope) -> Check:
    required = {"from": step_pattern, "to": step_pattern}
    optional = {"min": time(scope.unit), "max": time(scope.unit), "job": identifier}
    return list_of(record(required, optional, _gap_has_room))


def _gap_has_room(gap: dict[str, Any]) -> Iterator[Fault]:
    least, most = gap.get("min"), gap.get("max")
    if type(least) is int and type(most) is int and least > most >= 0:
        yield Fault("max_below_min", f"{most} is less than min, which is {least}", ("max",))


def _downtime(scope: Scope) -> Check:
    optional = {"start": time(scope.unit), "end": time(scope.unit), "every": time(scope.unit, 1)}
    return list_of(record({"machine": identifier}, optional, _down_span))


def _down_span(downtime: dict[str, Any]) -> Iterator[Fault]:
    start, end, every = downtime.get("start", 0), downtime.get("end"), downtime.get("every")
    if "every" in downtime and "end" not in downtime:
        yield missing("end", " with 'every'")
    if type(start) is not int or type(end) is not int:
        return
    if end <= start:
        advice = "; for a span over midnight, add a day to its end" if every else ""
        yield Fault("end_before_start", f"must be later than start, which is {start}{advice}", ("end",))
    elif type(every) is int and 0 < every < end - start:
        message = f"it would repeat after {every}, before its {end - start} are over; leave out 'end' for no end"
        yield Fault("downtime_overlaps_itself", message, ("every",))


def _deadline(scope: Scope) -> Check:
    return either(dict, map_of(identifier, time(scope.unit)), time(scope.unit))


def _skipped(scope: Scope) -> Check:
    optional = {"at": time(scope.unit), "reason": text, "job": scope.job}
    return list_of(record(scope.job_if_named | {"node": node_path}, optional))


def _removed(scope: Scope) -> Check:
    optional = {"at": time(scope.unit), "reason": text, "job": scope.job, "spots": _SPOTS}
    return list_of(record(scope.job_if_named | {"object": text}, optional))


def _past_jobs(scope: Scope) -> Check:
    # Activities have `x-` keys of their own, so their schema imports this module.
    from ofplang.schedule.documents.activity_schema import activities

    state = one_of("unknown_status", "finished", "withdrawn")

    def past_job(job: Any) -> Sequence[Fault]:
        name = as_mapping(job).get("id")
        alone = scope._replace(roster={name} if type(name) is str else set())
        return record({"id": identifier, "state": state, "activities": activities(alone)})(job)

    return list_of(past_job)


EXTENSIONS = (
    Extension(
        "x-max-wait",
        homes={Home.PROCESS, Home.MODE, Home.STEP},
        where="on a process or a mode of an environment",
        meaning="The longest that an Object may wait on the step's spot, before and after the step together. A mode's "
        "own wins, and a plan repeats it on its steps",
        check=_time,
    ),
    Extension(
        "x-recovery",
        homes={Home.DEVICE},
        where="on a device of an environment",
        meaning="The least time from the end of one step on the device to the start of the next, its "
        "[recovery](workcell.md#recovery)",
        check=_time,
    ),
    Extension(
        "x-attended",
        homes={Home.PROCESS, Home.MODE},
        where="on a process or a mode of an environment",
        meaning="The step [needs a person](workcell.md#people): one of the replenishers **`by`**, `for` so long "
        "from its start. A mode's own wins",
        check=_attended,
    ),
    Extension(
        "x-routes",
        homes={Home.ENVIRONMENT},
        where="at the top of an environment",
        meaning="A [short form](#short-forms) of `transports`",
        check=_routes,
    ),
    Extension(
        "x-command",
        homes={Home.MODE, Home.TRANSPORTER},
        where="on a mode or a transporter of an environment",
        meaning="What a live run [executes](live-api.md#commands)",
        check=lambda _: anything,
    ),
    Extension(
        "x-timeout",
        homes={Home.MODE, Home.PROCESS, Home.TRANSPORTER, Home.ENVIRONMENT},
        where="on a mode, a process or a transporter of an environment, or at its top",
        meaning="When work in a live run is [overdue](recovery.md#work-that-does-not-report)",
        check=_length,
    ),
    Extension(
        "x-retries",
        homes={Home.PROCESS, Home.MODE},
        where="on a process or a mode of an environment",
        meaning="How often a live run [retries](recovery.md#let-the-run-retry-by-itself) a failed step unasked",
        check=lambda _: whole(most=MAX_RETRIES),
    ),
    Extension(
        "x-gaps",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="From the end of step **`from`** to the start of step **`to`**: at least `min` (default 0) and at "
        "most `max`. `job` limits it to one job",
        check=_gaps,
        by_job=ByJob.SOME_ITEMS,
    ),
    Extension(
        "x-downtime",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="No work or move uses **`machine`** from `start` (default 0) to `end`, though Objects may rest on it. "
        "With no `end` it is out of service. `every` repeats the span",
        check=_downtime,
    ),
    Extension(
        "x-deadline",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="When each job must be complete: a time, or a mapping from job to time",
        check=_deadline,
        by_job=ByJob.KEYS,
    ),
    Extension(
        "x-keep-going",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="`true` if a failure is to stop [only the work that depends on it](replanning.md#keep-going)",
        check=_flag,
        in_new_run=InNewRun.REFUSED,
    ),
    Extension(
        "x-skipped",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The steps that are [left out](replanning.md#skipped-steps-and-removed-plates): **`node`**, `job`, "
        "`at`, `reason`",
        check=_skipped,
        by_job=ByJob.EVERY_ITEM,
    ),
    Extension(
        "x-removed",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="The Objects that have been taken out of their jobs: **`object`**, `job`, `at`, `spots`, `reason`",
        check=_removed,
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
        check=_times_by_device,
    ),
    Extension(
        "x-past-jobs",
        homes={Home.DOCUMENT},
        where="at the top of an execution document",
        meaning="Jobs that are no longer planned, for charts and reports: **`id`**, **`state`** (`finished` or "
        "`withdrawn`), **`activities`**",
        check=_past_jobs,
        in_new_run=InNewRun.DROPPED,
    ),
    Extension(
        "x-taken-over",
        homes={Home.JOB},
        where="on an entry of jobs",
        meaning="The input spots on which an earlier job delivered the plate. A live run writes it for the record",
        check=lambda _: _SPOTS,
    ),
    Extension(
        "x-until",
        homes={Home.OCCUPIED},
        where="on an entry of occupied",
        meaning="When the spot is free again. Without it, the spot is taken for good",
        check=_time,
    ),
    Extension(
        "x-recovers",
        homes={Home.STEP},
        where="on a step of a plan",
        meaning="A mapping from each device that must recover from the step to its `x-recovery`",
        check=_times_by_device,
    ),
    Extension(
        "x-attendant",
        homes={Home.STEP},
        where="on a step of a plan",
        meaning="Who attends it: the replenisher's **`id`**, and `for` how long if that is less than the whole step",
        check=_attendant,
    ),
    Extension(
        "x-blocked",
        homes={Home.STEP, Home.TRANSPORT},
        where="on a cancelled step or transport",
        meaning="`true` if it was left out only for now",
        check=_flag,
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
        check=_flag,
    ),
    Extension(
        "x-by-hand",
        homes={Home.TRANSPORT},
        where="on a completed transport",
        meaning="`true` if a person made the move",
        check=_flag,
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
BOOLEAN_KEYS = tuple(extension.key for extension in EXTENSIONS if extension.check is _flag)
