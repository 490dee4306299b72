"""A plan's activities, typed. Every text is made printable here, so no view has to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ofplang.schedule.documents import Data, Entry, NodePath, as_boolean
from ofplang.schedule.documents.entries import EntryPort
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.words import path_text, pattern_text


class ArcEnd(NamedTuple):
    """One end of an arc. `node` is empty at the workflow's boundary, and `element` is as in `[3]`."""

    node: str
    name: str
    element: str = ""

    def __str__(self) -> str:
        return f"{self.node}.{self.name}{self.element}" if self.node else self.name + self.element


@dataclass(eq=False, slots=True)
class PlanActivity:
    """`machines` are those it keeps from other work."""

    kind: str
    status: str
    start: int
    end: int
    job: str | None
    machines: tuple[str, ...]
    blocked: bool = field(default=False, kw_only=True)
    """It is listed as cancelled, but only waits for an obstacle to go."""
    assumed: bool = field(default=False, kw_only=True)
    """It is still to do, and the run may decide against it."""
    overdue: bool = field(default=False, kw_only=True)
    """It is running, and nobody knows when it ends."""
    cause: str | None = field(default=None, kw_only=True)
    """Why it is cancelled."""
    delay: int = field(default=0, kw_only=True)
    """How much later than listed it must end, as the run has fallen behind the document's times."""

    @property
    def cancelled(self) -> bool:
        return self.status == "cancelled"

    @property
    def is_to_end(self) -> bool:
        return self.status in ("pending", "running")

    @property
    def earliest_start(self) -> int:
        return self.start + self.delay if self.status == "pending" else self.start

    @property
    def earliest_end(self) -> int:
        return self.end + self.delay

    @property
    def subject(self) -> str:
        """What to call it in a sentence."""
        raise NotImplementedError

    @property
    def spots(self) -> list[str]:
        return []


@dataclass(eq=False, slots=True)
class PlanStep(PlanActivity):
    path: NodePath
    node: str
    """The path as text."""
    pattern: str
    """The node, with `*` for each iteration index."""
    process: str
    mode: str
    devices: tuple[str, ...]
    inputs: dict[str, str]
    outputs: dict[str, str]
    max_wait: int | None
    recovers: dict[str, int] = field(default_factory=dict)
    """How long each device must then recover."""
    attendant: str | None = None
    attended_until: int = 0
    state: str | None = None
    """The one that it needs its devices in."""
    batch: int | None = None

    @property
    def spots(self) -> list[str]:
        return list(dict.fromkeys([*self.inputs.values(), *self.outputs.values()]))

    @property
    def subject(self) -> str:
        return self.node


@dataclass(eq=False, slots=True)
class PlanMove(PlanActivity):
    """A transport, or a relay between two of them."""

    source: ArcEnd
    target: ArcEnd
    seq: int
    origin: str
    destination: str
    arm: str | None
    plate_name: str | None
    parks: bool = False
    """It is a relay at which the plate is parked."""

    @property
    def spots(self) -> list[str]:
        return [self.origin, self.destination]

    @property
    def travels(self) -> bool:
        return self.origin != self.destination

    @property
    def subject(self) -> str:
        return f"move from {self.origin} to {self.destination}"


@dataclass(eq=False, slots=True)
class PlanRefill(PlanActivity):
    id: str
    device: str
    replenisher: str
    amounts: dict[str, int]

    @property
    def contents(self) -> str:
        return ", ".join(f"{resource} +{amount}" for resource, amount in self.amounts.items())

    @property
    def subject(self) -> str:
        return f"refill of {self.device}"


@dataclass(eq=False, slots=True)
class PlanSetup(PlanActivity):
    """A device's `changeover` between two states, or an arm's empty `travel` between two devices."""

    machine: str
    origin: str | None
    """None if it is not known."""
    destination: str

    @property
    def name(self) -> str:
        return "changeover" if self.kind == "changeover" else "empty travel"

    @property
    def way(self) -> str:
        return f"from {self.origin or 'an unknown state'} to {self.destination}"

    @property
    def subject(self) -> str:
        return f"{self.name} of {self.machine} {self.way}"


def read_activities(entries: list[Entry], setups: list[Data]) -> list[PlanActivity]:
    """The activities and setups of a checked document, in order of start. Its arcs must be joined at their gates."""
    readers = {"processing": _step, "transport": _move, "relay": _move, "replenishment": _refill}
    activities = [readers[entry["kind"]](entry) for entry in entries if entry["kind"] in readers]
    activities += map(_setup, setups)
    activities.sort(key=lambda activity: (activity.start, activity.end))
    _restore_echoes(activities)
    return activities


def find_batches(activities: list[PlanActivity]) -> dict[PlanStep, list[PlanStep]]:
    """For each step that shares a run, all the steps of that run. A past job's numbers may have been used again."""
    runs: dict[tuple[int, int], list[PlanStep]] = {}
    for step in activities:
        if isinstance(step, PlanStep) and step.batch is not None and not step.cancelled:
            runs.setdefault((step.batch, step.start), []).append(step)
    return {step: run for run in runs.values() if len(run) > 1 for step in run}


def optional_text(entry: Mapping[str, Any], key: str) -> str | None:
    return None if entry.get(key) is None else printable(entry[key])


def _common(entry: Mapping[str, Any]) -> tuple[str, str, int, int, str | None]:
    status = printable(entry.get("status") or "pending")
    return entry["kind"], status, entry["start"], entry["end"], optional_text(entry, "job")


def _step(entry: Entry) -> PlanStep:
    devices = tuple(map(printable, entry.get("devices") or ()))
    attendant = entry.get("x-attendant", {})
    return PlanStep(
        *_common(entry),
        machines=devices if as_boolean(entry.get("device_access", True)) else (),
        path=tuple(entry["node"]),
        node=path_text(entry["node"]),
        pattern=pattern_text(entry["node"]),
        process=optional_text(entry, "process") or "",
        mode=optional_text(entry, "mode") or "",
        devices=devices,
        inputs=_printable_spots(entry.get("input_spots")),
        outputs=_printable_spots(entry.get("output_spots")),
        max_wait=entry.get("x-max-wait"),
        recovers=entry.get("x-recovers", {}),
        attendant=attendant.get("id"),
        attended_until=min(entry["end"], entry["start"] + attendant["for"]) if "for" in attendant else entry["end"],
        state=optional_text(entry, "x-state"),
        batch=entry.get("x-batched"),
        **_marks(entry),
    )


def _marks(entry: Entry) -> dict[str, Any]:
    status = entry.get("status", "pending")
    return {
        "blocked": bool(as_boolean(entry.get("x-blocked"))),
        "assumed": status == "pending" and bool(as_boolean(entry.get("x-assumed"))),
        "overdue": status == "running" and bool(as_boolean(entry.get("x-overdue"))),
        "cause": optional_text(entry, "x-cause"),
    }


def _printable_spots(spots: Mapping[str, str] | None) -> dict[str, str]:
    return {printable(port): printable(spot) for port, spot in (spots or {}).items()}


def _move(entry: Entry) -> PlanMove:
    is_relay = entry["kind"] == "relay"
    origin, destination = (printable(entry["spot" if is_relay else key]) for key in ("from_spot", "to_spot"))
    arm = optional_text(entry, "transporter")
    machines = dict.fromkeys(filter(None, (arm, device_of(origin), device_of(destination))))
    return PlanMove(
        *_common(entry),
        machines=() if is_relay else tuple(machines),
        source=_port(entry["arc"]["from"]),
        target=_port(entry["arc"]["to"]),
        seq=entry.get("seq") or 0,
        origin=origin,
        destination=destination,
        arm=arm,
        plate_name=optional_text(entry, "x-object"),
        parks=is_relay and bool(as_boolean(entry.get("x-parked"))),
        **_marks(entry),
    )


def _port(end: EntryPort) -> ArcEnd:
    return ArcEnd(path_text(end["node"]), printable(end["port"]), "".join(f"[{i}]" for i in end.get("index") or ()))


def _refill(entry: Entry) -> PlanRefill:
    device, replenisher = printable(entry["device"]), printable(entry["replenisher"])
    amounts = {printable(resource): amount for resource, amount in entry["amounts"].items()}
    name = printable(entry["id"])
    return PlanRefill(*_common(entry), (replenisher, device), name, device, replenisher, amounts, **_marks(entry))


def _setup(entry: Data) -> PlanSetup:
    machine = printable(entry["machine"])
    kind, status, start, end, _ = _common(entry)
    return PlanSetup(
        kind, status, start, end, None, (machine,), machine, optional_text(entry, "from"), printable(entry["to"])
    )


def _restore_echoes(activities: list[PlanActivity]) -> None:
    """A step need not repeat its mode's spots and devices. Its moves then tell where it ran."""
    bare = {(a.job, a.node): a for a in activities if isinstance(a, PlanStep) and not a.spots}
    for move in sorted((a for a in activities if isinstance(a, PlanMove)), key=lambda m: m.seq):
        if step := bare.get((move.job, move.source.node)):
            step.outputs.setdefault(move.source.name, move.origin)
        if step := bare.get((move.job, move.target.node)):
            step.inputs[move.target.name] = move.destination
    for step in bare.values():
        if not step.devices:
            step.machines = step.devices = tuple(dict.fromkeys(map(device_of, step.spots)))
