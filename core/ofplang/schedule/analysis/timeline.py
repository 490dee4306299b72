"""The bookings of each resource, for finding gaps."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ofplang.schedule.model import FOREVER, Repeat, Span
from ofplang.schedule.network import Option, Resource, ResourceId

_MOST_SPANS_PASSED = 1000
"""Downtime that repeats may never leave a gap. To give up after so many spans proves nothing."""


class SingleTimeline:
    """A resource that serves one use at a time. A use of no length may touch another but not fall inside it."""

    __slots__ = ("ends", "starts")

    def __init__(self) -> None:
        self.starts, self.ends = [FOREVER], [FOREVER]

    def fit(self, start: int, duration: int) -> int:
        """The earliest time from `start` on that leaves room for `duration`, or FOREVER."""
        starts, ends = self.starts, self.ends
        index = bisect_right(ends, start)
        while start < FOREVER and starts[index] < start + duration:
            start = ends[index]
            index += 1
        return start

    def fit_before(self, start: int, duration: int) -> int:
        """The latest time up to `start` that leaves room for `duration`."""
        starts, ends = self.starts, self.ends
        index = bisect_left(starts, start + duration) - 1
        while index >= 0 and ends[index] > start:
            start = starts[index] - duration
            index -= 1
        return start

    def free_until(self, time: int) -> int:
        """When it is next full: no later than `time` if it is full then."""
        return self.starts[bisect_right(self.ends, time)]

    def book(self, start: int, end: int) -> None:
        index = bisect_right(self.ends, start)
        self.starts.insert(index, start)
        self.ends.insert(index, end)

    def release(self, start: int, end: int) -> None:
        """Of the uses that end together, those of no length come last."""
        index = bisect_left(self.ends, end) if start < end else bisect_right(self.ends, end) - 1
        del self.starts[index], self.ends[index]


class PoolTimeline:
    """A resource with room for several uses, each of some length. `counts[i]` uses are under way from `times[i]`."""

    __slots__ = ("capacity", "counts", "times")

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.times, self.counts = [-1, FOREVER], [0, capacity]

    def fit(self, start: int, duration: int) -> int:
        times, counts = self.times, self.counts
        index = bisect_right(times, start) - 1
        while start < FOREVER:
            index = counts.index(self.capacity, index)
            if times[index] >= start + duration:
                break
            index += 1
            start = times[index] if index < len(times) else FOREVER
        return start

    def free_until(self, time: int) -> int:
        return self.times[self.counts.index(self.capacity, bisect_right(self.times, time) - 1)]

    def load_at(self, time: int) -> tuple[int, int]:
        """How many uses are under way, and when that next changes."""
        index = bisect_right(self.times, time)
        return self.counts[index - 1], self.times[index]

    def book(self, start: int, end: int) -> None:
        self._add(start, end, 1)

    def release(self, start: int, end: int) -> None:
        self._add(start, end, -1)

    def _add(self, start: int, end: int, change: int) -> None:
        times, counts = self.times, self.counts
        first = bisect_left(times, start)
        if times[first] != start:
            times.insert(first, start)
            counts.insert(first, counts[first - 1])
        last = bisect_left(times, end, first)
        if times[last] != end:
            times.insert(last, end)
            counts.insert(last, counts[last - 1])
        for index in range(first, last):
            counts[index] += change
        if end < FOREVER and counts[last] == counts[last - 1]:
            del times[last], counts[last]
        if first < last and counts[first] == counts[first - 1]:
            del times[first], counts[first]


Timeline = SingleTimeline | PoolTimeline


def timeline(capacity: int, busy: Iterable[Span]) -> Timeline:
    line = SingleTimeline() if capacity == 1 else PoolTimeline(capacity)
    for start, end in busy:
        line.book(start, end)
    return line


class Needs:
    """The timelines that an option uses, each for so long from its start, and the repeating downtime among them."""

    __slots__ = ("lines", "repeats")

    def __init__(self, lines: list[tuple[Timeline, int]], repeats: list[tuple[Repeat, int]]) -> None:
        self.lines, self.repeats = lines, repeats

    def fit(self, start: int) -> int:
        """The earliest time from `start` on at which all have room, or FOREVER."""
        outages = 0
        while True:
            time = start
            for line, length in self.lines:
                time = line.fit(time, length)
            if self.repeats and (after := self._after_downtime(time)) > time:
                outages += 1
                time = after if outages < _MOST_SPANS_PASSED else FOREVER
            if time == start or time >= FOREVER:
                return time
            start = time

    def fit_before(self, start: int, earliest: int) -> int:
        """The latest time up to `start` at which all have room, as they do at `earliest`. None may be a pool."""
        while True:
            time = start
            for line, length in self.lines:
                assert isinstance(line, SingleTimeline)
                time = line.fit_before(time, length)
            for repeat, length in self.repeats:
                time = min(time, repeat.first_ending_after(time)[0] - length)
            if time == start or time <= earliest:
                return max(time, earliest)
            start = time

    def clear_until(self, start: int) -> int:
        """The latest time up to which all have room without a break, as they do at `start`."""
        by_bookings = [line.free_until(start) - length for line, length in self.lines]
        by_repeats = [repeat.first_ending_after(start)[0] - length for repeat, length in self.repeats]
        return min([FOREVER, *by_bookings, *by_repeats])

    def book(self, start: int) -> None:
        for line, length in self.lines:
            line.book(start, start + length)

    def release(self, start: int) -> None:
        for line, length in self.lines:
            line.release(start, start + length)

    def _after_downtime(self, start: int) -> int:
        for _ in range(_MOST_SPANS_PASSED):
            time = start
            for repeat, length in self.repeats:
                since, until = repeat.first_ending_after(time)
                if since < time + length:
                    time = until
            if time == start:
                return time
            start = time
        return FOREVER


def always_there(resources: Sequence[Resource]) -> frozenset[ResourceId]:
    """Those with no busy span and no downtime."""
    return frozenset(index for index, resource in enumerate(resources) if not (resource.busy or resource.repeats))


class Timelines(dict[Option, Needs]):
    """What each option needs of one set of timelines, which begin with the resources' busy spans."""

    def __init__(self, resources: Sequence[Resource], ignored: frozenset[ResourceId] = frozenset()) -> None:
        self._resources, self._ignored = resources, ignored
        self._lines: dict[ResourceId, Timeline] = {}

    def __missing__(self, option: Option) -> Needs:
        needs = self[option] = Needs([], [])
        for used, length in option.uses:
            if used not in self._ignored:
                resource = self._resources[used]
                if used not in self._lines:
                    self._lines[used] = timeline(resource.capacity, resource.busy)
                needs.lines.append((self._lines[used], length))
                needs.repeats += [(repeat, length) for repeat in resource.repeats]
        return needs


def calendar_of(resource: Resource, length: int) -> Needs:
    """Where a use of that length is clear of the resource's busy spans and downtime."""
    return Needs([(_busy_line(resource.busy), length)], [(repeat, length) for repeat in resource.repeats])


@lru_cache(maxsize=64)
def _busy_line(busy: tuple[Span, ...]) -> Timeline:
    return timeline(1, busy)
