"""The work still to do: activities, the moves between them, and the jobs that they belong to."""

from enum import Enum
from typing import NamedTuple

from ofplang.schedule.model.lab import MachineId, SpotId, State, StockId

ActivityId = int
MoveId = int
JobId = int
ObjectId = int


class Attendance(NamedTuple):
    """A person is held for so long from the start of a step."""

    person: MachineId
    duration: int


class Batch(NamedTuple):
    """Up to `size` steps whose modes have an equal Batch may start together, and then hold their machines as one."""

    group: int
    """Modes of one group have the same duration, machines, state and attendance."""
    size: int


class Mode(NamedTuple):
    """One way to run an activity. It holds `machines` and all of its spots from start to end."""

    duration: int
    machines: tuple[MachineId, ...] = ()
    inputs: tuple[SpotId, ...] = ()
    """A spot for each Object input port."""
    outputs: tuple[SpotId, ...] = ()
    """A spot for each Object output port."""
    draws: tuple[tuple[StockId, int], ...] = ()
    attendance: Attendance | None = None
    """A mode that any of several people can attend is one mode for each."""
    state: State | None = None
    """What its machines must be set up for. With None they stay as they are."""
    batch: Batch | None = None
    parks: bool = False
    """Whether it is a relay's mode in which the Object is parked. Neither the move in nor the move out stays put."""


class Kind(Enum):
    STEP = "step"
    """Real work. A mode that holds a machine or a spot takes time."""
    ARRIVAL = "arrival"
    """An Object is on a spot from exactly `earliest`, and may leave once the duration is over.

    Entry material and Objects that history has left somewhere are arrivals. There is one mode, with one output.
    """
    RELAY = "relay"
    """An Object between two legs of a journey. Each mode has one spot, as input and output, and takes no time.

    The modes that park are listed last.
    """
    DELIVERY = "delivery"
    """An Object comes to rest for good. Each mode has one input and takes no time."""


class Activity(NamedTuple):
    """Something to give a mode and a start. Invocations of one process share one tuple of modes."""

    name: str
    kind: Kind
    job: JobId
    modes: tuple[Mode, ...]
    earliest: int = 0
    """Never before `Problem.now`."""
    untouched: bool = False
    """Whether an arrival is entry material still where it was loaded, and so does no harm by waiting there."""


class Move(NamedTuple):
    """An Object goes from an output port to an input port. Every port has exactly one move.

    It starts once the source has ended, and ends before the target starts. It holds the spot that it leaves until
    it ends, and the spot that it enters from when it starts.
    """

    source: ActivityId
    source_port: int
    target: ActivityId
    target_port: int
    object: ObjectId
    completes: bool = True
    """Whether its end counts towards the job's completion. Shifting a delivered Object aside does not."""
    folds: bool = False
    """Whether staying put is no move at all: it then holds no device and counts towards no objective."""
    pairs: frozenset[tuple[int, int]] | None = None
    """The only (source mode, target mode) pairs allowed, where having a route is not enough."""
    unparks: bool = False
    """Whether its source is a relay that is there only for parking. From a mode that does not park, it stays put."""


class Precedence(NamedTuple):
    """`after` starts at least `lag` after `before` ends. Both are steps, unless `after` is a gate's relay."""

    before: ActivityId
    after: ActivityId
    lag: int = 0


class Job(NamedTuple):
    """One workflow's run. It is complete when its last step, or last move that `completes`, ends."""

    name: str
    reached: int = 0
    """The completion that its history has already reached."""
    promise: int | None = None
    """It must be complete by then."""
    priority: int = 0
    """Higher comes first."""
    due: int | None = None
    """It should be complete by then."""
