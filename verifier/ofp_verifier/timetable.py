"""The activities of a plan or a document, sorted by kind."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ofp_verifier.joining import AT_GATE
from ofp_verifier.lab import ECHO, Lab, Mode, device_of, read_mode
from ofp_verifier.question import Data, NodePath

STARTED = frozenset({"running", "completed", "failed"})

ArcKey = tuple[NodePath, str, tuple[int, ...], NodePath, str, tuple[int, ...]]
"""(node, port, index) of the source, and then of the target."""


class Step(NamedTuple):
    position: int
    entry: Data
    status: str
    start: int
    end: int
    job: str | None
    machines: Iterable[str]
    node: NodePath
    mode: Mode | None
    """History goes by its echo, as the environment may have changed since. None if the mode is unknown."""

    def __str__(self) -> str:
        return f"step {path_text(self.node)}{of_job(self.job)} ({self.start} to {self.end})"


class Leg(NamedTuple):
    position: int
    entry: Data
    status: str
    start: int
    end: int
    job: str | None
    machines: Iterable[str]
    arc: ArcKey
    seq: int
    origin: str
    destination: str

    @property
    def ends_at_gate(self) -> bool:
        return bool(self.entry.get(AT_GATE))

    def __str__(self) -> str:
        return f"the move {arc_text(self.arc)}{of_job(self.job)} ({self.start} to {self.end})"


class Refill(NamedTuple):
    position: int
    entry: Data
    status: str
    start: int
    end: int
    job: None
    machines: Iterable[str]

    def __str__(self) -> str:
        return f"refill {self.entry['id']} ({self.start} to {self.end})"


class Relay(NamedTuple):
    position: int
    start: int
    job: str | None
    arc: ArcKey
    seq: int
    spot: str
    is_parked: bool
    is_gate: bool

    def __str__(self) -> str:
        return f"the relay of {arc_text(self.arc)}{of_job(self.job)} (at {self.start})"


class Marker(NamedTuple):
    """A gate, a decision or a reservation. Nothing carries one out."""

    position: int
    entry: Data
    start: int
    job: str | None
    node: NodePath

    def __str__(self) -> str:
        return f"the {self.entry['kind']} {path_text(self.node)}{of_job(self.job)} (at {self.start})"


class Setup(NamedTuple):
    """An entry of `x-setups`: a changeover, or a transporter's empty travel."""

    position: None
    entry: Data
    status: str
    start: int
    end: int
    job: None
    machines: Iterable[str]

    def __str__(self) -> str:
        entry = self.entry
        return f"the {entry['kind']} of {entry['machine']} to {entry['to']} ({self.start} to {self.end})"


Activity = Step | Leg | Refill | Setup
"""Whatever takes a machine's time."""


def is_overdue(activity: Activity) -> bool:
    return activity.status == "running" and activity.entry.get("x-overdue") is True


def leads_nowhere(activity: Activity | None) -> bool:
    """Whether nothing can be planned to follow it."""
    return activity is not None and (activity.status in ("failed", "cancelled") or is_overdue(activity))


class Timetable:
    def __init__(self, entries: Iterable[tuple[int, Data]], lab: Lab) -> None:
        self.steps: list[Step] = []
        self.legs: list[Leg] = []
        self.refills: list[Refill] = []
        self.relays: list[Relay] = []
        self.markers: list[Marker] = []
        for position, entry in entries:
            kind = entry["kind"]
            if kind == "transport":
                self.legs.append(read_leg(position, entry))
            elif kind == "processing":
                self.steps.append(_read_step(position, entry, lab))
            elif kind == "replenishment":
                self.refills.append(_read_refill(position, entry))
            elif kind == "relay":
                self.relays.append(_read_relay(position, entry))
            else:
                self.markers.append(Marker(position, entry, entry["start"], entry.get("job"), tuple(entry["node"])))
        self.of_jobs: list[Step | Leg] = [*self.steps, *self.legs]
        self.activities: list[Activity] = [*self.of_jobs, *self.refills]

    def started(self) -> Iterator[Activity]:
        return (activity for activity in self.activities if activity.status in STARTED)


def _read_step(position: int, entry: Data, lab: Lab) -> Step:
    status = entry.get("status", "pending")
    modes = lab.modes.get(entry["process"])
    mode = modes.get(entry["mode"]) if modes else None
    if status in STARTED:
        mode = _mode_that_ran(entry, mode)
    machines = mode.devices if mode and mode.device_access else ()
    node = tuple(entry["node"])
    return Step(position, entry, status, entry["start"], entry["end"], entry.get("job"), machines, node, mode)


def _mode_that_ran(entry: Data, offered: Mode | None) -> Mode | None:
    mode = offered if entry.keys().isdisjoint(ECHO) else read_mode(entry)
    max_wait = entry.get("x-max-wait")
    if not isinstance(max_wait, int):  # no schema looks inside an `x-` key
        max_wait = offered.max_wait if offered else None
    return mode if mode is None or mode.max_wait == max_wait else mode._replace(max_wait=max_wait)


def read_leg(position: int, entry: Data) -> Leg:
    origin, destination = entry["from_spot"], entry["to_spot"]
    return Leg(
        position,
        entry,
        entry.get("status", "pending"),
        entry["start"],
        entry["end"],
        entry.get("job"),
        _machines_of_move(origin, destination, entry.get("transporter")),
        _arc_key(entry["arc"]),
        entry.get("seq", 0),
        origin,
        destination,
    )


@lru_cache(maxsize=4096)
def _machines_of_move(origin: str, destination: str, transporter: str | None) -> tuple[str, ...]:
    carriers = [transporter] if transporter and origin != destination else []
    return tuple(dict.fromkeys([device_of(origin), device_of(destination), *carriers]))


def _read_refill(position: int, entry: Data) -> Refill:
    machines = dict.fromkeys([entry["device"], entry["replenisher"]])
    return Refill(position, entry, entry.get("status", "pending"), entry["start"], entry["end"], None, machines)


def _read_relay(position: int, entry: Data) -> Relay:
    arc, is_parked = _arc_key(entry["arc"]), entry.get("x-parked") is True
    return Relay(
        position,
        entry["start"],
        entry.get("job"),
        arc,
        entry["seq"],
        entry["spot"],
        is_parked,
        bool(entry.get(AT_GATE)),
    )


def read_setups(document: Data) -> list[Setup]:
    return [
        Setup(None, entry, entry.get("status", "pending"), entry["start"], entry["end"], None, (entry["machine"],))
        for entry in document.get("x-setups", ())
    ]


def _arc_key(arc: Data) -> ArcKey:
    source, target = arc["from"], arc["to"]
    return (
        tuple(source["node"]),
        source["port"],
        tuple(source["index"]) if "index" in source else (),
        tuple(target["node"]),
        target["port"],
        tuple(target["index"]) if "index" in target else (),
    )


def path_text(node: NodePath) -> str:
    return "/".join(map(str, node))


def arc_text(arc: ArcKey) -> str:
    """`from plates[3] to Each/3/Wash.plate`."""
    return f"from {_port_text(*arc[:3])} to {_port_text(*arc[3:])}"


def _port_text(node: NodePath, port: str, index: tuple[int, ...]) -> str:
    return (f"{path_text(node)}." if node else "") + port + "".join(f"[{i}]" for i in index)


def of_job(job: str | None) -> str:
    return "" if job is None else f" of job {job}"
