"""The columns that make up a solution: an option and a start for each event."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import floor
from typing import TypeVar

from ofp_mip.matrix import ONE, ZERO, Impossible, Linear, Matrix, total
from ofp_mip.scale import Scale
from ofplang.schedule.analysis.paths import time_windows
from ofplang.schedule.network import Condition, EventId, Network, Option, Point, Solution

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False, slots=True)
class Interval:
    """Something with a start and an end, in ticks: an event, a use that is not as long as its event, or a busy span."""

    name: str
    start: Linear
    end: Linear
    is_instant: Linear = ZERO
    """Whether it takes no time."""
    comes_first: bool = False
    """Whether it comes before all that takes no time in its instant."""

    @property
    def may_be_instant(self) -> bool:
        return not self.is_instant.is_always(0)


class Columns:
    def __init__(self, network: Network, scale: Scale, start: Solution | None) -> None:
        self.network, self.scale, self.matrix = network, scale, Matrix()
        hints = start.choices if start else [0] * len(network.events)
        self.options = [
            self.one_of(f"{event.choice.name}_{event.name}", len(event.choice.options), hint)
            for event, hint in zip(network.events, hints, strict=True)
        ]
        self.windows = time_windows(network, start)
        self.events = [
            self._interval(index, *window, start.starts[index] if start else network.now)
            for index, window in enumerate(self.windows)
        ]

    def one_of(self, name: str, count: int, hint: int) -> list[Linear]:
        if not count:
            raise Impossible
        if count == 1:
            return [ONE]
        literals = [self.matrix.binary(f"{name}_{place}", place == hint) for place in range(count)]
        self.matrix.equal(total(literals), 1)
        return literals

    def by_key(self, event: EventId, keys: Callable[[Option], Iterable[Key]]) -> dict[Key, Linear]:
        """For each key that an option has, whether the event takes an option that has it."""
        return {key: self.holds(condition) for key, condition in self.network.conditions(event, keys).items()}

    def holds(self, condition: Condition | None) -> Linear:
        if condition is None or len(condition.options) == len(self.options[condition.event]):
            return ONE
        return total(self.options[condition.event][place] for place in sorted(condition.options))

    def happens(self, event: EventId) -> Linear:
        return self.by_key(event, lambda option: [option.happens]).get(True, ZERO)

    def time(self, point: Point) -> Linear:
        event, is_end = divmod(point, 2)
        return self.events[event].end if is_end else self.events[event].start

    def after(self, point: Point | None, length: int) -> Linear:
        """So long after a point, or after time zero."""
        return ONE * self.scale.tick(length) if point is None else self.time(point) + self.scale.ticks(length)

    def solution_at(self, values: Sequence[float]) -> Solution:
        choices = [max(range(len(options)), key=lambda place: options[place].at(values)) for options in self.options]
        # Rounding all times at one threshold keeps their whole differences. Solvers often land on halves.
        starts = [self.scale.time(floor(event.start.at(values) + 0.41)) for event in self.events]
        return Solution(self.network, choices, starts)

    def _interval(self, index: EventId, earliest_start: int, latest_end: int, hint: int) -> Interval:
        matrix, scale, event = self.matrix, self.scale, self.network.events[index]
        durations = self.by_key(index, lambda option: [scale.ticks(option.duration)])
        first, last, shortest = scale.tick(earliest_start), scale.tick(latest_end), min(durations)
        # A start may leave what does not happen until after the makespan.
        start = matrix.column(f"start_{event.name}", first, last - shortest, min(scale.tick(hint), last))
        end = start + total(taken * duration for duration, taken in durations.items())
        if len(durations) > 1:
            sum_of_parts, end = end, matrix.column(f"end_{event.name}", first + shortest, last, matrix.hint(end))
            matrix.equal(sum_of_parts, end)
        return Interval(event.name, start, end, durations.get(0, ZERO), comes_first=event.is_fixed)
