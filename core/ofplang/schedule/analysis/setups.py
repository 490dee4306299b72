"""A schedule's setups and batches. It does not list them: its order of work says which, and its times say when."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ofplang.schedule.analysis.timeline import calendar_of
from ofplang.schedule.model import Batch, Setups, State
from ofplang.schedule.network import EventId, ResourceId, Solution, StateUse


class Setup(NamedTuple):
    """A changeover, or an arm's empty travel. It may take no time."""

    resource: ResourceId
    event: EventId
    """The work that it is for: the first listed, if that is a batch."""
    since: State
    until: State
    start: int
    length: int
    follows: tuple[tuple[EventId, int], ...]
    """The uses of the resource that come just before it, each with its length."""
    precedes: tuple[EventId, ...]
    """Those that come just after it."""
    is_attached: bool = False


class _Turn(NamedTuple):
    """The uses of a resource that are made as one: a single use, or those of a batch."""

    start: int
    length: int
    events: list[EventId]
    state: StateUse | None


def setups_in(solution: Solution) -> list[Setup]:
    """Resource by resource, in order. Where the times leave a setup no room, it overlaps the work before it."""
    resources = solution.network.resources
    if not any(resource.setups for resource in resources):
        return []
    turns: dict[ResourceId, dict[tuple[int, ...], _Turn]] = defaultdict(dict)
    for event, (option, start) in enumerate(zip(solution.options, solution.starts, strict=True)):
        for resource, length in option.uses:
            if resources[resource].setups:
                state = next((one for one in option.states if one.resource == resource), None)
                key = _place_in_queue(solution, event, length)
                turns[resource].setdefault(key, _Turn(start, length, [], state)).events.append(event)
    return [
        setup
        for resource, found in turns.items()
        for setup in _setups_of(solution, resource, [found[key] for key in sorted(found)])
    ]


def batches_in(solution: Solution) -> list[list[EventId]]:
    """The events that share each run of more than one, in ascending order."""
    runs: dict[tuple[Batch, int], list[EventId]] = defaultdict(list)
    for event, option in enumerate(solution.options):
        if option.batch:
            runs[option.batch, solution.starts[event]].append(event)
    return [events for events in runs.values() if len(events) > 1]


def _place_in_queue(solution: Solution, event: EventId, length: int) -> tuple[int, ...]:
    """Equal for the steps of one batch. Times that are out of date may coincide, which alone does not make one."""
    batch = solution.options[event].batch
    return 2 * solution.starts[event] + length, *((-1, batch.group) if batch else (event, 0))


def _setups_of(solution: Solution, resource: ResourceId, turns: list[_Turn]) -> Iterator[Setup]:
    setups = solution.network.resources[resource].setups
    assert setups is not None
    state, first_gap = setups.state, 0
    for place, turn in enumerate(turns):
        if turn.state is None:
            continue
        if turn.state.needs is not None and turn.state.leaves is not None:
            length = setups.times[state][turn.state.needs]
            gap, start = _room(solution, resource, setups, turns, range(first_gap, place + 1), length)
            follows = [(event, one.length) for one in _nearest(turns, count(gap - 1, -1)) for event in one.events]
            precedes = [event for one in _nearest(turns, count(gap)) for event in one.events]
            neighbours = tuple(follows), tuple(precedes)
            yield Setup(
                resource, turn.events[0], state, turn.state.needs, start, length, *neighbours, setups.is_attached
            )
            state = turn.state.leaves
        first_gap = place + 1


def _room(
    solution: Solution, resource: ResourceId, setups: Setups, turns: Sequence[_Turn], gaps: range, length: int
) -> tuple[int, int]:
    """The longest gap that has room, by the turn after it, and the latest start there."""
    if setups.is_attached or not length:
        return gaps[-1], turns[gaps[-1]].start - length
    network = solution.network
    calendar = calendar_of(network.resources[resource], length)

    def opening(gap: int) -> int:
        return max(network.now, turns[gap - 1].start + turns[gap - 1].length if gap else 0)

    def has_room(gap: int) -> bool:
        return calendar.fit(opening(gap)) + length <= turns[gap].start

    gap = max(gaps, key=lambda gap: (has_room(gap), turns[gap].start - opening(gap), gap))
    latest = turns[gap].start - length
    return gap, calendar.fit_before(latest, calendar.fit(opening(gap))) if has_room(gap) else latest


def _nearest(turns: Sequence[_Turn], places: Iterator[int]) -> Iterator[_Turn]:
    """As far as the first that takes time, since those of no length keep no order among themselves."""
    for place in places:
        if not 0 <= place < len(turns):
            return
        yield turns[place]
        if turns[place].length:
            return
