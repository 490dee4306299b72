"""The parts of a Network. They know nothing of plates, instruments or the rules that they stand for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from ofplang.schedule.model import UNLIMITED, Batch, Repeat, Setups, Span, Stage, State, StockId

Key = TypeVar("Key", bound=Hashable)
EventId = int
ResourceId = int
Draws = tuple[tuple[StockId, int], ...]
Point = int
"""The start or the end of an event. They are numbered start, end, start, end, so that one list can hold their times."""


def start_of(event: EventId) -> Point:
    return 2 * event


def end_of(event: EventId) -> Point:
    return 2 * event + 1


def event_at(point: Point) -> EventId:
    return point // 2


class Resource(NamedTuple):
    """It serves as many at once as its capacity. A resource is either used or occupied, never both."""

    name: str
    capacity: int = 1
    busy: tuple[Span, ...] = ()
    """Each span takes one of its capacity."""
    repeats: tuple[Repeat, ...] = ()
    """No use may meet these."""
    setups: Setups | None = None
    """Only with a capacity of one. Before each use that needs another state, a setup holds it as a use would.

    That lies after `Network.now`, and after the last use that has a `StateUse` of it.
    """


class Use(NamedTuple):
    """A resource is held for so long from the start of an event. One of no length may not fall inside another."""

    resource: ResourceId
    length: int


class StateUse(NamedTuple):
    """What an option's use of a resource that has setups means for its state. With None, it stays as it is."""

    resource: ResourceId
    needs: State | None
    leaves: State | None


class Occupancy(NamedTuple):
    """A resource is held from the start of one event to the end of another. Both are places in `Event.related`."""

    resource: ResourceId
    opener: int
    closer: int | None
    """None if it is held for good."""


@dataclass(eq=False, slots=True)
class Option:
    """One way for an event to take place."""

    duration: int
    uses: tuple[Use, ...] = ()
    occupies: tuple[Occupancy, ...] = ()
    draws: Draws = ()
    happens: bool = True
    """False for leaving the event out. It then fills no stock, and no cost counts it."""
    stays_put: bool = False
    """Whether the occupancy that it closes and the one that it opens are on one resource, and so are really one."""
    label: Any = None
    """What a Schedule says of it: a move's `Route`, or a refill's `RefillOption`."""
    states: tuple[StateUse, ...] = ()
    batch: Batch | None = None
    """Events that start together, in options with an equal one, make their uses once, if they are within its size."""


class Tie(NamedTuple):
    """Each option of an event and of a related one has a key, and the two that are chosen have the same."""

    other: int
    """A place in `Event.related`."""
    keys: tuple[Hashable, ...]
    other_keys: tuple[Hashable, ...]


@dataclass(eq=False, slots=True)
class Choice:
    """Exactly one of the options is taken. Like events share one Choice, and each takes an option of its own."""

    name: str
    options: tuple[Option, ...]
    ties: tuple[Tie, ...] = ()
    places: Mapping[Any, int] = field(default_factory=dict)
    """For a move, by source mode and target mode, the first option of those routes. For a refill, by replenisher."""
    shortest: int = field(init=False)
    longest: int = field(init=False)
    happening: frozenset[int] | None = field(init=False)
    """The options in which the event happens, or None if it does in all."""

    def __post_init__(self) -> None:
        durations = [option.duration for option in self.options] or [0]
        self.shortest, self.longest = min(durations), max(durations)
        places = [place for place, option in enumerate(self.options) if option.happens]
        self.happening = frozenset(places) if len(places) < len(self.options) else None


class Event(NamedTuple):
    """Something to give an option and a start."""

    name: str
    choice: Choice
    related: tuple[EventId, ...]
    """The event itself, and then the others that its options speak of."""
    earliest: int
    is_fixed: bool = False
    """Whether it starts at exactly `earliest`."""


class Condition(NamedTuple):
    """The event takes one of these options."""

    event: EventId
    options: frozenset[int]


class Lag(NamedTuple):
    """The least or the most time from one point to another."""

    since: Point | None
    """None for time zero."""
    until: Point
    length: int = 0
    when: Condition | None = None
    soft: bool = False
    """Whether a maximum may be exceeded, at a cost."""


class LagSpread(NamedTuple):
    """Each lag has a value: the time between its points, less its length. The values differ by at most `most`."""

    lags: tuple[Lag, ...]
    most: int
    settled: tuple[int, ...] = ()
    """Further values."""
    soft: bool = False


class Reservoir(NamedTuple):
    """A stock. Each fill that happens brings it up to its capacity, and the draws may never take it below zero.

    An event that draws on it comes wholly before or wholly after each fill.
    """

    capacity: int
    level: int
    fills: tuple[EventId, ...] = ()
    """In order of time. Those that do not happen come last."""


class Cost(NamedTuple):
    """One stage of the objective: a sum of terms."""

    stage: Stage
    times: tuple[tuple[Point, int], ...] = ()
    """Each point's time, by a weight."""
    events: tuple[EventId, ...] = ()
    """One for each that happens."""
    per_miss: int = 0
    """For each of the `lags` that is exceeded."""
    per_excess: int = 0
    """For each unit of time by which it is."""
    cap: int | None = None
    """The most that the sum may come to."""
    lags: tuple[int, ...] = ()
    """The soft lags that it counts, as places in `Network.max_lags`."""
    per_worst: int = 0
    """For each unit of the largest excess among them."""
    spreads: tuple[int, ...] = ()
    """The soft spreads, each of which it counts as one more of those lags."""


@dataclass(frozen=True, kw_only=True)
class Network:
    """Events happen in one sequence, even within an instant.

    An occupancy ends before the next one on its resource begins: the event that closes it comes earlier in the
    sequence than the one that opens the next, unless they are one event. Within an instant, a fixed event or a busy
    span takes an occupied resource before anything of no length can leave it. An unconditional minimum from an end to
    a start puts its events in sequence too.
    """

    events: Sequence[Event]
    min_lags: Sequence[Lag]
    """Those that lead to an event are listed before those that lead on from it."""
    max_lags: Sequence[Lag]
    resources: Sequence[Resource]
    stocks: Sequence[Reservoir]
    objective: tuple[Cost, ...]
    now: int
    """Nothing that holds a resource starts earlier, unless it is fixed."""
    completions: range
    """An event of no length for each job, which follows all of its work."""
    makespan: EventId
    """An event of no length that follows all that counts. Whatever else there is need not wait beyond it."""
    spreads: Sequence[LagSpread] = ()

    def conditions(self, event: EventId, keys: Callable[[Option], Iterable[Key]]) -> dict[Key, Condition]:
        """For each key that some of an event's options have, that it takes one of those."""
        having: dict[Key, list[int]] = {}
        for place, option in enumerate(self.events[event].choice.options):
            for key in keys(option):
                having.setdefault(key, []).append(place)
        return {key: Condition(event, frozenset(places)) for key, places in having.items()}

    def draws_by_fills(self, option: Option) -> Iterable[tuple[tuple[EventId, ...], Draws]]:
        """An option's draws, in groups on the stocks that are filled together."""
        groups: dict[tuple[EventId, ...], Draws] = {}
        for draw in option.draws:
            fills = self.stocks[draw[0]].fills
            groups[fills] = (*groups.get(fills, ()), draw)
        return groups.items()

    def occupancies(self, event: EventId, option: Option) -> Iterator[tuple[ResourceId, EventId, EventId | None]]:
        """What an option occupies that could be short of room, each with the events that open and close it."""
        related = self.events[event].related
        for resource, opener, closer in option.occupies:
            if self.resources[resource].capacity < UNLIMITED:
                yield resource, related[opener], None if closer is None else related[closer]

    def instant_handovers(self) -> set[EventId]:
        """The events that may open or close an occupancy in no time. With none, times alone tell the sequence."""
        ends: set[EventId | None] = set()
        for owner, event in enumerate(self.events):
            for option in event.choice.options:
                for _, opener, closer in self.occupancies(owner, option):
                    ends.update((opener, closer))
        return {
            index
            for index, event in enumerate(self.events)
            if index in ends and not event.is_fixed
            if any(not (option.duration or option.stays_put) for option in event.choice.options)
        }
