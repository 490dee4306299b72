"""An execution document: what is asked of a run, what has happened in it, or a plan for it.

Each `path` is the entry's place in the file, for `Source.error`.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents.entries import Entry
from ofplang.schedule.documents.extensions import BOOLEAN_KEYS
from ofplang.schedule.documents.gates import Entries, join_at_gates
from ofplang.schedule.documents.node_paths import pattern_steps
from ofplang.schedule.documents.plain import Data
from ofplang.schedule.documents.source import Path, Source
from ofplang.schedule.documents.values import as_boolean
from ofplang.schedule.model import Stage

NodePath = tuple[str | int, ...]
"""Node ids from the entry process down, each perhaps followed by an iteration index. Empty for the boundary."""

Binding = str | list["Binding"]
"""The spot of an Object, or the bindings of an Array's elements."""

Edge = Literal["start", "end"]

RecordStatus = Literal["running", "completed", "failed", "cancelled"]


class Interface(NamedTuple):
    inputs: Mapping[str, Binding]
    outputs: Mapping[str, Binding]
    path: Path


class Length(NamedTuple):
    node: NodePath
    port: str
    element: tuple[int, ...]
    """The file's `index`; empty for the whole port."""
    length: int
    path: Path


class Arm(NamedTuple):
    node: NodePath
    arm: Literal["then", "else"]
    path: Path


class LoopRounds(NamedTuple):
    node: NodePath
    rounds: int
    """The file's `count`."""
    ended: bool
    path: Path


class Expansion(NamedTuple):
    lengths: tuple[Length, ...]
    arms: tuple[Arm, ...]
    loops: tuple[LoopRounds, ...]
    path: Path


class RosterEntry(NamedTuple):
    id: str
    release: int | None
    bound: int | None
    fingerprint: str | None
    interface: Interface | None
    expansion: Expansion | None
    priority: int
    due: int | None
    path: Path


class Inventories(NamedTuple):
    levels: Mapping[str, Mapping[str, int]]
    """By device, then by resource."""
    at: int


class Occupied(NamedTuple):
    spot: str
    since: int
    until: int | None
    path: Path


class Skipped(NamedTuple):
    job: str | None
    node: NodePath
    path: Path


class Removed(NamedTuple):
    """An Object that was taken out of its job. `spots` are those that this freed, if the file says."""

    job: str | None
    object: str
    at: int | None
    spots: tuple[str, ...]
    path: Path


class Gap(NamedTuple):
    """From the edge `since` of the steps that match `before` to the edge `until` of those that match `after`.

    A pattern is a node path in which "*" stands for one iteration index.
    """

    before: NodePath | None
    """None if the gap counts from time 0."""
    after: NodePath
    least: int
    most: int | None
    spread: int | None
    since: Edge
    until: Edge
    job: str | None
    path: Path


class Downtime(NamedTuple):
    """With no `end` the machine stays down. `every` comes only with an `end`, and is at least `end - start`."""

    machine: str
    start: int
    end: int | None
    every: int | None
    path: Path


class Endpoint(NamedTuple):
    node: NodePath
    port: str
    element: tuple[int, ...]
    """The file's `index`; empty for the whole port."""


class StepRecord(NamedTuple):
    """A `processing` activity. `entry` is the activity as written, with any echo of its mode."""

    status: RecordStatus
    start: int
    end: int
    job: str | None
    node: NodePath
    process: str
    mode: str
    entry: Entry
    path: Path


class LegRecord(NamedTuple):
    """A `transport` activity."""

    status: RecordStatus
    start: int
    end: int
    job: str | None
    arc: tuple[Endpoint, Endpoint]
    seq: int
    """0 where the file leaves it out."""
    origin: str
    destination: str
    transporter: str | None
    entry: Entry
    path: Path


class RefillRecord(NamedTuple):
    """A `replenishment` activity. `amounts` goes by the resource's name alone."""

    status: RecordStatus
    start: int
    end: int
    id: str
    device: str
    replenisher: str
    amounts: Mapping[str, int]
    entry: Entry
    path: Path


class SetupRecord(NamedTuple):
    """An entry of `x-setups` that has begun. For travel, `since` and `until` are devices."""

    status: RecordStatus
    start: int
    end: int
    kind: Literal["changeover", "travel"]
    machine: str
    since: str | None
    """The file's `from`; None if the state was unknown."""
    until: str
    entry: Data
    path: Path


class KnownState(NamedTuple):
    """A device's state, or the device that an arm is at, as of a time. None if nobody knew."""

    state: str | None
    at: int


class Document(NamedTuple):
    """A checked document. What the file leaves out is None, or empty.

    `steps`, `legs`, `refills` and `setups` are its history. Pending activities, relays and the other kinds that a plan
    derives anew are only in `entries`. In all of these an arc runs from step to step, through any gates.
    """

    unit: str | None
    start: str | None
    """The clock time of time 0."""
    zone: str | None
    """With a `start` there is always one: the environment's, or else the document's, or else this computer's."""
    now: int | None
    objective: tuple[Stage, ...] | None
    jobs: tuple[RosterEntry, ...] | None
    interface: Interface | None
    expansion: Expansion | None
    inventories: Inventories | None
    occupied: tuple[Occupied, ...]
    gaps: tuple[Gap, ...]
    downtime: tuple[Downtime, ...]
    deadline: int | Mapping[str, int] | None
    """One for every job, or one by job id."""
    keep_going: bool
    skipped: tuple[Skipped, ...]
    removed: tuple[Removed, ...]
    no_refills: tuple[str, ...]
    """The devices that are not to be refilled."""
    recovering: Mapping[str, int]
    """By device, the time before which no step starts on it."""
    states: Mapping[str, KnownState]
    """By machine."""
    steps: tuple[StepRecord, ...]
    legs: tuple[LegRecord, ...]
    refills: tuple[RefillRecord, ...]
    setups: tuple[SetupRecord, ...]
    entries: Entries
    gate_legs: Mapping[tuple[str | None, Endpoint], list[LegRecord]]
    """The started legs into and out of gates as the file has them, in order, by their job and their arc's source."""
    plain: Data
    """The whole document as plain data. Do not change it."""
    source: Source
    warnings: tuple[Diagnostic, ...]


_BOOLEANS = ("device_access", "assumed", *BOOLEAN_KEYS)


def build_document(source: Source, warnings: tuple[Diagnostic, ...]) -> Document:
    """From a checked file. Its `yes` and `no` become true booleans in `source.data`, for whoever echoes them."""
    data = source.data
    kind = data.get("objective", {}).get("kind")
    inventories = data.get("inventories")
    _make_booleans(data)
    for entry in data["activities"]:
        _make_booleans(entry)
    entries, ways = join_at_gates(data["activities"])
    steps, legs, refills = _history(entries)
    return Document(
        unit=data.get("time", {}).get("unit"),
        start=data.get("x-start"),
        zone=data.get("x-zone"),
        now=data.get("now"),
        objective=kind and tuple(map(Stage, kind if type(kind) is list else [kind])),
        jobs=tuple(_job(job, path) for job, path in _each(data, (), "jobs")) if "jobs" in data else None,
        interface=_interface(data, ()),
        expansion=_expansion(data, ()),
        inventories=inventories and Inventories(inventories["levels"], inventories.get("at", 0)),
        occupied=tuple(
            Occupied(held["spot"], held["since"], held.get("x-until"), path)
            for held, path in _each(data, (), "occupied")
        ),
        gaps=read_gaps(data),
        downtime=read_downtime(data),
        deadline=data.get("x-deadline"),
        keep_going=data.get("x-keep-going", False),
        skipped=tuple(Skipped(one.get("job"), tuple(one["node"]), path) for one, path in _each(data, (), "x-skipped")),
        removed=tuple(
            Removed(one.get("job"), one["object"], one.get("at"), tuple(one.get("spots", ())), path)
            for one, path in _each(data, (), "x-removed")
        ),
        no_refills=tuple(data.get("x-no-refills", ())),
        recovering=data.get("x-recovering", {}),
        states={machine: known_state(stated) for machine, stated in data.get("x-states", {}).items()},
        steps=tuple(steps),
        legs=tuple(legs),
        refills=tuple(refills),
        setups=tuple(_begun_setups(data)),
        entries=entries,
        gate_legs=dict(_gate_legs(data["activities"], ways)),
        plain=data,
        source=source,
        warnings=warnings,
    )


def read_gaps(document: Data) -> tuple[Gap, ...]:
    return tuple(_gap(gap, path) for gap, path in _each(document, (), "x-gaps"))


def read_downtime(document: Data) -> tuple[Downtime, ...]:
    return tuple(
        Downtime(down["machine"], down.get("start", 0), down.get("end"), down.get("every"), path)
        for down, path in _each(document, (), "x-downtime")
    )


def _each(owner: Data, path: Path, key: str) -> Iterator[tuple[Data, Path]]:
    return ((entry, (*path, key, index)) for index, entry in enumerate(owner.get(key, ())))


def _job(job: Data, path: Path) -> RosterEntry:
    stated = job["id"], job.get("release"), job.get("bound"), job.get("fingerprint")
    urgency = job.get("x-priority", 0), job.get("x-due")
    return RosterEntry(*stated, _interface(job, path), _expansion(job, path), *urgency, path)


def _interface(owner: Data, path: Path) -> Interface | None:
    if "interface" not in owner:
        return None
    return Interface(owner["interface"].get("inputs", {}), owner["interface"].get("outputs", {}), (*path, "interface"))


def _expansion(owner: Data, path: Path) -> Expansion | None:
    if "expansion" not in owner:
        return None
    section, path = owner["expansion"], (*path, "expansion")
    for loop in section.get("loops", ()):
        loop["ended"] = as_boolean(loop["ended"])
    return Expansion(
        tuple(Length(*_endpoint(entry), entry["length"], at) for entry, at in _each(section, path, "lengths")),
        tuple(Arm(tuple(entry["node"]), entry["arm"], at) for entry, at in _each(section, path, "arms")),
        tuple(
            LoopRounds(tuple(loop["node"]), loop["count"], loop["ended"], at)
            for loop, at in _each(section, path, "loops")
        ),
        path,
    )


def _gap(gap: Data, path: Path) -> Gap:
    return Gap(
        before=pattern_steps(gap["from"]) if "from" in gap else None,
        after=pattern_steps(gap["to"]),
        least=gap.get("min", 0),
        most=gap.get("max"),
        spread=gap.get("spread"),
        since=gap.get("since", "end"),
        until=gap.get("until", "start"),
        job=gap.get("job"),
        path=path,
    )


def known_state(stated: Data | str | None) -> KnownState:
    return KnownState(stated["state"], stated.get("at", 0)) if isinstance(stated, dict) else KnownState(stated, 0)


def _begun_setups(data: Data) -> Iterator[SetupRecord]:
    for entry, path in _each(data, (), "x-setups"):
        if entry.get("status", "pending") != "pending":
            when = entry["status"], entry["start"], entry["end"]
            yield SetupRecord(*when, entry["kind"], entry["machine"], entry.get("from"), entry["to"], entry, path)


def _endpoint(entry: Mapping[str, Any]) -> Endpoint:
    return Endpoint(tuple(entry["node"]), entry["port"], tuple(entry.get("index", ())))


def ends_of(move: Entry) -> tuple[Endpoint, Endpoint]:
    """The source and the target of a transport's or a relay's arc."""
    return _endpoint(move["arc"]["from"]), _endpoint(move["arc"]["to"])


def _make_booleans(entry: Data) -> None:
    for key in _BOOLEANS:
        if key in entry:
            entry[key] = as_boolean(entry[key])


def _gate_legs(
    activities: list[Entry], ways: list[list[int]]
) -> Iterator[tuple[tuple[str | None, Endpoint], list[LegRecord]]]:
    for places in ways:
        _, legs, _ = _history({place: activities[place] for place in places})
        if started := [leg for leg in legs if leg.status != "cancelled"]:
            first = activities[places[0]]
            yield (first.get("job"), ends_of(first)[0]), started


def _history(entries: Mapping[int, Any]) -> tuple[list[StepRecord], list[LegRecord], list[RefillRecord]]:
    steps, legs, refills = [], [], []
    for index, entry in entries.items():
        if entry.get("status", "pending") == "pending":
            continue
        kind, path = entry["kind"], ("activities", index)
        when = entry["status"], entry["start"], entry["end"]
        if kind == "processing":
            what = tuple(entry["node"]), entry["process"], entry["mode"]
            steps.append(StepRecord(*when, entry.get("job"), *what, entry, path))
        elif kind == "transport":
            route = entry["from_spot"], entry["to_spot"], entry.get("transporter")
            legs.append(LegRecord(*when, entry.get("job"), ends_of(entry), entry.get("seq", 0), *route, entry, path))
        elif kind == "replenishment":
            refill = entry["id"], entry["device"], entry["replenisher"], entry["amounts"]
            refills.append(RefillRecord(*when, *refill, entry, path))
    return steps, legs, refills
