"""Timelines that keep room for setups. No setup is booked, as the next booking may change which are needed."""

from __future__ import annotations

from bisect import bisect_left, insort
from functools import cache
from typing import NamedTuple, cast

from ofplang.schedule.analysis.timeline import Needs, SingleTimeline, Timeline, Timelines, calendar_of
from ofplang.schedule.model import FOREVER, State
from ofplang.schedule.network import Network, Option, Resource, ResourceId, StateUse


class _Booking(NamedTuple):
    start: int
    end: int
    needs: State
    leaves: State


class _States:
    """What the uses of one resource that has setups do to its state."""

    def __init__(self, resource: Resource, line: SingleTimeline, now: int) -> None:
        assert resource.setups is not None
        self.resource, self.line = resource, line
        self.times, state, self.is_attached = resource.setups
        self.changes = [_Booking(-1, now, state, state)]
        """The uses that need a state, in order, after one that stands for the past."""
        self.step_ends = [now]
        """Of the uses that no setup for a later one may come before."""
        self.calendar = cache(lambda length: calendar_of(resource, length))

    def attached_start(self, start: int, length: int, needs: State, leaves: State) -> int:
        """`start` if the setups just before this use and just before the next have room, or else a later time."""
        place = bisect_left(self.changes, (start,))
        last = self.changes[place - 1]
        lead = self.times[last.leaves][needs]
        earliest = self._clear_of_downtime(max(start - lead, last.end), lead + length) + lead
        if place == len(self.changes):
            return earliest
        following = self.changes[place]
        setup_start = following.start - (lead := self.times[leaves][following.needs])
        if earliest + length > setup_start or self._clear_of_downtime(setup_start, lead) > setup_start:
            return following.end
        return earliest

    def floating_start(self, start: int, length: int, use: StateUse | None) -> int:
        """Likewise, where a setup may lie in any gap since the last step."""
        place = bisect_left(self.changes, (start + length,))
        state = self.changes[place - 1].leaves
        if use and use.needs is not None and (ready := self._ready(start, state, use.needs)) > start:
            # After another step, it may need less.
            later = bisect_left(self.step_ends, start + 1)
            return min([ready, *self.step_ends[later : later + 1]])
        if place == len(self.changes):
            return start
        following = self.changes[place]
        self.line.book(start, start + length)
        state = use.leaves if use and use.leaves is not None else state
        ready = self._ready(following.start, state, following.needs, start + length if use else 0)
        self.line.release(start, start + length)
        if ready <= following.start:
            return start
        ready = self._ready(following.start, self.changes[place - 1].leaves, following.needs)
        return ready if ready > start and not use else self.line.ends[bisect_left(self.line.ends, start + 1)]

    def _ready(self, time: int, state: State, needs: State, not_before: int = 0) -> int:
        """When a setup for a step at that time can be over."""
        if not (length := self.times[state][needs]):
            return 0
        last_end = self.step_ends[bisect_left(self.step_ends, time + 1) - 1]
        gaps = Needs([(self.line, length)], [(repeat, length) for repeat in self.resource.repeats])
        return min(FOREVER, gaps.fit(max(last_end, not_before)) + length)

    def _clear_of_downtime(self, start: int, length: int) -> int:
        is_ever_out = self.resource.busy or self.resource.repeats
        return self.calendar(length).fit(start) if length and is_ever_out else start


class SetupTimeline:
    """The timeline of a resource that has setups, as one kind of use sees it."""

    __slots__ = ("states", "use")

    def __init__(self, states: _States, use: StateUse | None) -> None:
        self.states, self.use = states, use

    @property
    def leaves_a_state(self) -> bool:
        return self.use is not None and self.use.leaves is not None

    def fit(self, start: int, duration: int) -> int:
        states, use = self.states, self.use
        while (start := states.line.fit(start, duration)) < FOREVER:
            if states.is_attached and use and use.needs is not None and use.leaves is not None:
                time = states.attached_start(start, duration, use.needs, use.leaves)
            else:
                time = states.floating_start(start, duration, use)
            if time == start:
                return start
            start = time
        return FOREVER

    def setup_before(self, later: SetupTimeline) -> int:
        """From a use of this kind to one of that, with nothing in between."""
        if self.use is None or later.use is None or self.use.leaves is None or later.use.needs is None:
            return 0
        return self.states.times[self.use.leaves][later.use.needs]

    def book(self, start: int, end: int) -> None:
        states, use = self.states, self.use
        states.line.book(start, end)
        if use and not states.is_attached:
            insort(states.step_ends, end)
        if use and use.needs is not None and use.leaves is not None:
            insort(states.changes, _Booking(start, end, use.needs, use.leaves))

    def release(self, start: int, end: int) -> None:
        states, use = self.states, self.use
        states.line.release(start, end)
        if use and not states.is_attached:
            del states.step_ends[bisect_left(states.step_ends, end)]
        if use and use.needs is not None:
            del states.changes[bisect_left(states.changes, (start,))]


class TimelinesWithSetups(Timelines):
    def __init__(self, network: Network) -> None:
        super().__init__(network.resources)
        self._network = network
        self._states: dict[ResourceId, _States] = {}

    def __missing__(self, option: Option) -> Needs:
        needs = super().__missing__(option)
        for place, (used, length) in enumerate(option.uses):
            if (resource := self._network.resources[used]).setups:
                if used not in self._states:
                    line = cast(SingleTimeline, needs.lines[place][0])
                    self._states[used] = _States(resource, line, self._network.now)
                use = next((one for one in option.states if one.resource == used), None)
                needs.lines[place] = cast(Timeline, SetupTimeline(self._states[used], use)), length
        return needs
