"""The laboratory: machines, spots, routes and stocks. An id is a position in the Problem's tuple of that kind."""

from collections.abc import Iterable
from typing import NamedTuple

MachineId = int
SpotId = int
StockId = int
State = int
"""What a machine is set up for: a place in `Problem.states` for a device, and the device that a transporter is at."""

UNKNOWN_STATE = -1

Span = tuple[int, int]
"""From a start up to an end. Spans that only touch do not overlap."""

FOREVER = 2**62
"""The end of a span that has none."""

UNLIMITED = 2**31
"""The capacity of something that can never be short of room."""


class Repeat(NamedTuple):
    """A span of some length that comes again `every` so long, without end. There is time between two of them."""

    start: int
    end: int
    every: int

    def first_ending_after(self, time: int) -> Span:
        shift = max(0, (time - self.end) // self.every + 1) * self.every
        return self.start + shift, self.end + shift

    def starts_between(self, since: int, until: int) -> range:
        """Of the spans that end after one time and start no later than another."""
        return range(self.first_ending_after(since)[0], until + 1, self.every)

    def spans_between(self, since: int, until: int) -> list[Span]:
        return [(start, start + self.end - self.start) for start in self.starts_between(since, until)]


class Setups(NamedTuple):
    """The time that a machine needs between two pieces of work: a device's changeovers, or an arm's empty travel."""

    times: tuple[tuple[int, ...], ...]
    """From each state to each. A last row, which `UNKNOWN_STATE` picks, is for a machine in no known state."""
    state: State = UNKNOWN_STATE
    """Once the work under way is over."""
    is_attached: bool = False
    """Whether a setup ends just as its work starts, as travel does. If not, it may come any time after the last."""


class Machine(NamedTuple):
    """A device, a transporter or a replenisher. It serves one use at a time.

    A use of no length may not fall strictly inside another use, or inside a `busy` span.
    """

    name: str
    busy: tuple[Span, ...] = ()
    """When work under way or downtime takes it: in order, not overlapping, each of some length."""
    has_downtime: bool = False
    repeats: tuple[Repeat, ...] = ()
    """Downtime that repeats. It may overlap other downtime."""
    capacity: int = 1
    """Anything else is found only in a pooled Problem."""
    recovery: int = 0
    """The least time from the end of one step that holds it to the start of the next."""
    recovers_until: int = 0
    """No step that holds it starts earlier, because of one in history."""
    setups: Setups | None = None
    """Every route of a transporter that has them takes time."""
    longest_shift: int | None = None
    """If it has working hours, the longest that they go on. The rest of the week is in `busy` and `repeats`."""

    @property
    def is_ever_down(self) -> bool:
        return self.has_downtime or self.longest_shift is not None


class Spot(NamedTuple):
    """A place for one Object, on a device."""

    name: str
    device: MachineId
    busy: tuple[Span, ...] = ()
    """When something that the Problem does not move is on it: in order, not overlapping, each of some length."""
    held_by: str = ""
    """What holds it for good, in words for a message."""
    capacity: int = 1
    """Anything else is found only in a pooled Problem."""


class Route(NamedTuple):
    """One way between two spots. A move holds the transporter, if there is one, and the devices of both spots."""

    transporter: MachineId | None
    duration: int


STAY_PUT = Route(None, 0)
"""The only route from a spot to itself."""


class Stock(NamedTuple):
    """A consumable on a device. A step draws on it as it starts, and may not take it below zero."""

    name: str
    device: MachineId
    capacity: int
    level: int
    """Refills under way are counted in: they hold the device until they land, so nothing can draw sooner."""


class RefillOption(NamedTuple):
    """A replenisher can fill every stock of a device to capacity, holding both machines for `duration`."""

    device: MachineId
    replenisher: MachineId
    duration: int


def merged(spans: Iterable[Span], now: int) -> tuple[Span, ...]:
    """In order, without those that are over. Spans that only touch stay apart, as a use of no length fits there."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start < found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        elif end > max(start, now):
            found.append((start, end))
    return tuple(found)
