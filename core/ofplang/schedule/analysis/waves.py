"""Like plates pass through a part of the laboratory in waves: with room for c, number n enters once n - c has left.

Take any solution, and give the n-th of some like strands the n-th earliest of their times at each point. The lags and
the downtime are still kept, each group of resources is as full at every moment as it was, and the jobs end at the same
times. So a bound that rests on only those may assume that no strand overtakes a like one. A planner may not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ofplang.schedule.analysis.loads import Group, groups_occupied, groups_used, room_of
from ofplang.schedule.analysis.pools import Pooled
from ofplang.schedule.analysis.strands import like_strands
from ofplang.schedule.network import EventId, Lag, Network, Point, end_of, event_at, network_of, start_of

_SECTIONS_PER_EVENT = 4
"""A plate that returns to one device between many others has a section for each pair of its visits."""


class _Stay(NamedTuple):
    group: Group
    opener: EventId
    closer: EventId


class _Section(NamedTuple):
    """No more than `room` like strands can be between the start of `entry` and `length` after `exit`."""

    room: int
    entry: EventId
    exit: Point
    length: int = 0


def in_waves(pooled: Pooled) -> Network:
    """The pooled Network, with the minimum lags that hold between like strands if none overtakes another."""
    network = network_of(pooled.problem)
    lags: list[Lag] = []
    turns = dict.fromkeys([*network.completions, network.makespan], len(network.events))
    for like in like_strands(pooled):
        strands = [strand.events(pooled.problem) for strand in like]
        lags += _lags_between(network, strands)
        turns.update((event, turn) for turn, strand in enumerate(strands) for event in strand)
    # Strand by strand, so that the lags that lead to an event still come before those that lead on from it.
    in_order = sorted([*lags, *network.min_lags], key=lambda lag: turns.get(event_at(lag.until), 0))
    return replace(network, min_lags=in_order)


def _lags_between(network: Network, strands: list[list[EventId]]) -> Iterator[Lag]:
    places = {event: place for place, event in enumerate(strands[0])}
    sections = sorted(_sections(network, strands[0], len(strands)))
    for section in sections[: _SECTIONS_PER_EVENT * len(places)]:
        leaving, at_end = divmod(section.exit, 2)
        for earlier, later in zip(strands, strands[section.room :], strict=False):
            left = start_of(earlier[places[leaving]]) + at_end
            yield Lag(left, start_of(later[places[section.entry]]), section.length)


def _sections(network: Network, strand: list[EventId], count: int) -> Iterator[_Section]:
    """Each use, each stay, and the runs of stays that come back to a resource."""
    stays = []
    for index in strand:
        event = network.events[index]
        for group, length, _, sharers in groups_used(event.choice.options):
            yield _Section(sharers * room_of(network, group), index, start_of(index), length)
        for group, opening, closing in groups_occupied(network, event.choice.options):
            stays.append(_Stay(group, event.related[opening], event.related[closing]))
    opened_by = {stay.opener: stay for stay in stays if stay.opener != stay.closer}
    closed_by = {stay.closer: stay for stay in stays if stay.opener != stay.closer}
    for stay in stays:
        yield _Section(room_of(network, stay.group), stay.opener, end_of(stay.closer))
        yield from _runs(network, stay, closed_by.get(stay.opener), opened_by, count)


def _runs(
    network: Network, first: _Stay, before: _Stay | None, opened_by: dict[EventId, _Stay], count: int
) -> Iterator[_Section]:
    """Those from one stay on that cannot be made longer, at either end, without taking in more resources."""
    last, region = first, first.group
    while following := opened_by.get(last.closer):
        comes_back = not region.isdisjoint(following.group)
        last, region = following, region | following.group
        room = room_of(network, region)
        if room > count or (before and before.group <= region):
            return
        after = opened_by.get(last.closer)
        if comes_back and not (after and after.group <= region):
            yield _Section(room, first.opener, end_of(last.closer))
            if room > 1 and network.events[last.opener].choice.shortest:
                # If they filled the region, none of them would have a free place for that last move.
                yield _Section(room - 1, first.opener, end_of(last.opener))
