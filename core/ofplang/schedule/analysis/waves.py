"""Like plates pass through a part of the laboratory in waves: with room for c, the n-th enters once the (n-c)-th has left.

Take any solution, and give the n-th of some like strands the n-th earliest of their times at each point. The minimum
lags still hold, each group of resources is as full at every moment as it was, and the jobs end at the same times. So
a bound that rests on only those may assume that no strand overtakes a like one. A planner may not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.loads import Group, groups_occupied, groups_used, room_of
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.network import EventId, Lag, Network, Point, end_of, event_at, network_of, start_of


class _Stay(NamedTuple):
    group: Group
    opener: EventId
    closer: EventId


class _Section(NamedTuple):
    """No more than `room` like strands can be between the start of `entry` and `length` after `exit`."""

    entry: EventId
    exit: Point
    room: int
    length: int = 0


def in_waves(pooled: Pooled) -> Network:
    """The pooled Network, with the minimum lags that hold between like strands if none overtakes another."""
    network, first_move = network_of(pooled.problem), len(pooled.problem.activities)
    lags: list[Lag] = []
    ranks = [0] * network.completions.start + [len(network.events)] * (len(network.completions) + 1)
    for like in like_strands(pooled):
        strands = [strand.activities + [first_move + move for move in strand.moves] for strand in like]
        places = {event: place for place, event in enumerate(strands[0])}
        for entry, exit, room, length in _sections(network, strands[0], len(strands)):
            entering, leaving = places[entry], places[event_at(exit)]
            for earlier, later in zip(strands, strands[room:], strict=False):
                lags.append(Lag(start_of(earlier[leaving]) + exit % 2, start_of(later[entering]), length))
        for rank, strand in enumerate(strands):
            for event in strand:
                ranks[event] = rank
    return replace(network, min_lags=sorted([*lags, *network.min_lags], key=lambda lag: ranks[event_at(lag.until)]))


def _sections(network: Network, strand: list[EventId], count: int) -> Iterator[_Section]:
    """Each use, and each run of stays that cannot be made longer without taking in more resources."""
    stays = []
    for index in strand:
        event = network.events[index]
        for group, length, _ in groups_used(event.choice.options):
            yield _Section(index, start_of(index), room_of(network, group), length)
        for group, opening, closing in groups_occupied(network, event.choice.options):
            stays.append(_Stay(group, event.related[opening], event.related[closing]))
    opened_by = {stay.opener: stay for stay in stays if stay.opener != stay.closer}
    closed_by = {stay.closer: stay for stay in stays if stay.opener != stay.closer}
    for first in stays:
        before, last = closed_by.get(first.opener), first
        region, needs_a_free_place = first.group, True
        while (room := room_of(network, region)) <= count and not (before and before.group <= region):
            following = opened_by.get(last.closer)
            if not (following and following.group <= region):
                yield _Section(first.opener, end_of(last.closer), room)
                if last is not first and needs_a_free_place and room > 1:
                    # If they filled the region, none of them could go on to its next stay.
                    yield _Section(first.opener, end_of(last.opener), room - 1)
            if following is None:
                break
            region, last = region | following.group, following
            needs_a_free_place &= network.events[last.opener].choice.shortest > 0
