"""The longest waits and gaps of a plan, as spans between pieces of work that the service can time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.live.state.events import Data
from ofplang.schedule.live.state.plan import Watch
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Entry, Key


class Dependency(NamedTuple):
    """What a plan does not show: that one step reads another's data, or is kept a gap apart from it."""

    before: Key
    after: Key
    least: int = 0
    most: int | None = None


class Way(NamedTuple):
    """The legs of one arc, between the work that gives its Object and the step that takes it."""

    giver: Key
    taker: Key | None
    move: Entry
    legs: list[Key]

    @property
    def plate(self) -> str:
        return str(self.move["x-object"])


def watches_of(ways: list[Way], entries: Mapping[Key, Entry], links: list[Dependency]) -> dict[Key, list[Watch]]:
    """By the work whose start ends the span."""
    watches: dict[Key, list[Watch]] = {}
    for key, watch in (*_gaps(ways, entries, links), *_waits(ways, entries)):
        watches.setdefault(key, []).append(watch)
    return watches


def under_limits(ways: list[Way], watches: Mapping[Key, list[Watch]]) -> tuple[set[Key], set[Key]]:
    """The work that starts a limit's time for a plate that has none running, and the work while one runs."""
    if not watches:
        return set(), set()
    way_from = {(way.giver, way.plate): way for way in ways}
    way_of = {leg: way for way in ways for leg in way.legs}
    within: set[Key] = set(watches)
    for last, watch in ((key, watch) for key, own in watches.items() for watch in own):
        first = watch.earlier[0]
        within.update(watch.earlier[1:])
        if first not in way_of and last not in way_of and watch.about and "object" in watch.about:
            within.update(_between(first, last, watch.about["object"], way_from))
    return {watch.earlier[0] for own in watches.values() for watch in own} - within, within


def idle_time(keys: list[Key], state: State) -> float:
    """The time that has passed between those pieces of work, all of which have started."""
    chain = [state.attempts[key] for key in keys]
    return sum(after.start - before.end for before, after in pairwise(chain))


def _between(first: Key, last: Key, plate: str, way_from: Mapping[tuple[Key, str], Way]) -> list[Key]:
    """A plate's work from one of its steps to a later one. Empty if it does not pass through both."""
    found: list[Key] = []
    step: Key | None = first
    while step and (way := way_from.get((step, plate))):
        found += [*way.legs, *filter(None, [way.taker])]
        if (step := way.taker) == last:
            return found
    return []


def _gaps(ways: list[Way], entries: Mapping[Key, Entry], links: list[Dependency]) -> Iterator[tuple[Key, Watch]]:
    plates: dict[Key | None, list[str]] = {}
    for way in ways:
        plates.setdefault(way.taker, []).append(way.plate)
    for before, after, _, most in links:
        if most is not None and after in entries:
            first, second = plates.get(before, []), plates.get(after, [])
            plate = next(iter([name for name in second if name in first] or second or first), None)
            yield after, Watch(most, [before], _about("gap", entries[after], plate))


def _waits(ways: list[Way], entries: Mapping[Key, Entry]) -> Iterator[tuple[Key, Watch]]:
    limits = {key: entry["x-max-wait"] for key, entry in entries.items() if "x-max-wait" in entry}
    came_by = {(way.taker, way.plate): way.legs[-1] for way in ways}
    for way in ways if limits else ():
        if way.taker and way.taker in limits:
            yield way.taker, Watch(limits[way.taker], way.legs[-1:], _about("max_wait", entries[way.taker], way.plate))
        if way.giver in limits:
            earlier = [*filter(None, [came_by.get((way.giver, way.plate))]), way.giver]
            yield way.legs[0], Watch(limits[way.giver], earlier, _about("max_wait", entries[way.giver], way.plate))


def _about(kind: str, step: Entry, plate: str | None) -> Data:
    return {"kind": kind, **({"object": plate} if plate else {}), "job": step["job"], "node": step["node"]}
