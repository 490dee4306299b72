"""What the solver decides: an option and a start for each event."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from ofp_cpsat.terms import ALWAYS, NEVER, Boolean, Number, Terms, constant
from ofplang.schedule.analysis.paths import time_windows
from ofplang.schedule.model import Batch
from ofplang.schedule.network import (
    Condition,
    Event,
    EventId,
    Lag,
    Network,
    Option,
    Point,
    ResourceId,
    Solution,
    end_of,
    event_at,
    start_of,
)

Key = TypeVar("Key", bound=Hashable)


class OutOfTime(Exception):
    pass


class Claim(NamedTuple):
    """If it is `present`, a use or a setup holds a resource."""

    resource: ResourceId
    start: Number
    length: int
    present: Boolean


class Variables:
    def __init__(self, network: Network, start: Solution | None, should_stop: Callable[[], bool]) -> None:
        self.network, self.start, self._should_stop = network, start, should_stop
        self.terms = Terms(hinted=start is not None)
        self.windows = time_windows(network, start)
        self.options: list[list[Boolean]] = []
        self.times: dict[Point | None, Number] = {None: constant(0)}
        self._using: dict[EventId, list[Boolean]] = {}
        """For an event that may follow in a batch, whether it takes each option and makes its uses."""
        self._uses_if: dict[Condition, Boolean] = {}

    def checkpoint(self) -> None:
        if self._should_stop():
            raise OutOfTime

    def each_event(self) -> Iterator[tuple[EventId, Event]]:
        """With a checkpoint before each, as one may have thousands of options."""
        for index, event in enumerate(self.network.events):
            self.checkpoint()
            yield index, event

    def add_events(self) -> None:
        """An event that a lag fixes to another needs no variable for its start."""
        network, terms, start = self.network, self.terms, self.start
        maxima = set(network.max_lags)
        exact: dict[EventId, Lag] = {}
        for lag in network.min_lags:
            if lag in maxima and lag.when is None and lag.until == start_of(event_at(lag.until)):
                exact.setdefault(event_at(lag.until), lag)
        for index, event in self.each_event():
            self.options.append(terms.one_of(len(event.choice.options), start.choices[index] if start else None))
            if index not in exact:
                first, last = self.windows[index]
                hint = start.starts[index] if start else 0
                self._add_times(index, terms.number(first, last - event.choice.shortest, hint))
        for index, lag in exact.items():
            self._add_fixed_by(index, lag)

    def by_key(self, event: EventId, keys: Callable[[Option], Iterable[Key]]) -> dict[Key, Boolean]:
        """For each key that an option has, whether the event takes an option that has it."""
        return {key: self.holds(condition) for key, condition in self.network.conditions(event, keys).items()}

    def holds(self, condition: Condition | None) -> Boolean:
        if condition is None:
            return ALWAYS
        options = self.options[condition.event]
        if len(condition.options) == len(options):
            return ALWAYS
        return self.terms.any_of([options[place] for place in sorted(condition.options)])

    def happens(self, event: EventId) -> Boolean:
        return self.by_key(event, lambda option: [option.happens]).get(True, NEVER)

    def make_uses_only_if(self, event: EventId, batch: Batch, leads: Boolean) -> None:
        using = self._using.setdefault(event, self.options[event].copy())
        for place, option in enumerate(self.network.events[event].choice.options):
            if option.batch == batch:
                using[place] = self.terms.both(using[place], leads)

    def makes_uses(self, condition: Condition) -> Boolean:
        """Whether the event takes one of those options, and does not follow in a batch."""
        if condition.event not in self._using:
            return self.holds(condition)
        return self.terms.any_of([self._using[condition.event][place] for place in sorted(condition.options)])

    def uses_if(self, condition: Condition) -> Boolean:
        """As `makes_uses`, with one variable however often it is asked."""
        if condition not in self._uses_if:
            self._uses_if[condition] = self.makes_uses(condition)
        return self._uses_if[condition]

    def _add_fixed_by(self, event: EventId, lag: Lag) -> None:
        start = self.times[lag.since].plus(lag.length)
        first, last = self.windows[event]
        self.terms.after(start, constant(first))
        self.terms.after(constant(last - self.network.events[event].choice.shortest), start)
        self._add_times(event, start)

    def _add_times(self, event: EventId, start: Number) -> None:
        durations = [option.duration for option in self.network.events[event].choice.options]
        self.times[start_of(event)] = start
        self.times[end_of(event)] = self.terms.end_of(start, zip(durations, self.options[event], strict=True))
