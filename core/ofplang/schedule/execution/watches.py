"""The longest waits and gaps of a plan, as spans between pieces of work that can be timed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution.gaps import JobGap
from ofplang.schedule.execution.journeys import Journey
from ofplang.schedule.execution.work import Key


class Watch(NamedTuple):
    """A longest wait or gap: the idle time from the first of `earlier`, through the others, to the task.

    With nothing `earlier`, it counts from time 0.
    """

    most: int
    earlier: list[Key]
    about: Data | None = None
    """Its `kind`, `job`, `object` and `node`. A plan that release 1.0.0 stored does not say."""
    since: Edge = "end"
    """Of the last of `earlier`."""
    until: Edge = "start"
    """Of the task."""


def watches_of(journeys: list[Journey], entries: Mapping[Key, Entry], gaps: list[JobGap]) -> dict[Key, list[Watch]]:
    """By the work that ends the span."""
    watches: dict[Key, list[Watch]] = {}
    for key, watch in (*_gaps(journeys, entries, gaps), *_waits(journeys, entries)):
        watches.setdefault(key, []).append(watch)
    return watches


def under_limits(journeys: list[Journey], watches: Mapping[Key, list[Watch]]) -> tuple[set[Key], set[Key]]:
    """The work that starts a limit's time for a plate that has none running, and the work while one runs."""
    if not watches:
        return set(), set()
    journey_from = {(journey.giver, journey.plate): journey for journey in journeys}
    journey_of = {leg: journey for journey in journeys for leg in journey.legs}
    timed = [(key, watch) for key, own in watches.items() for watch in own if watch.earlier]
    within = {key for key, _ in timed}
    for last, watch in timed:
        first = watch.earlier[0]
        within.update(watch.earlier[1:])
        if first not in journey_of and last not in journey_of and watch.about and "object" in watch.about:
            within.update(_between(first, last, watch.about["object"], journey_from))
    return {watch.earlier[0] for _, watch in timed} - within, within


def _between(first: Key, last: Key, plate: str, journey_from: Mapping[tuple[Key, str], Journey]) -> list[Key]:
    """A plate's work from one of its steps to a later one. Empty if it does not pass through both."""
    found: list[Key] = []
    step: Key | None = first
    while step and (journey := journey_from.get((step, plate))):
        found += [*journey.legs, *filter(None, [journey.target])]
        if (step := journey.target) == last:
            return found
    return []


def _gaps(journeys: list[Journey], entries: Mapping[Key, Entry], gaps: list[JobGap]) -> Iterator[tuple[Key, Watch]]:
    plates: dict[Key | None, list[str]] = {}
    for journey in journeys:
        plates.setdefault(journey.target, []).append(journey.plate)
    for _, gap, pairs, _ in gaps:
        if gap.most is None:
            continue
        for before, after in pairs:
            first, second = plates.get(before, []) if before else [], plates.get(after, [])
            plate = next(iter([name for name in second if name in first] or second or first), None)
            about = about_step("gap", entries[after], plate)
            yield after, Watch(gap.most, [before] if before else [], about, gap.since, gap.until)


def _waits(journeys: list[Journey], entries: Mapping[Key, Entry]) -> Iterator[tuple[Key, Watch]]:
    limits = {key: entry["x-max-wait"] for key, entry in entries.items() if "x-max-wait" in entry}
    if not limits:
        return
    came_by = {(journey.target, journey.plate): journey.legs[-1] for journey in journeys}
    for journey in journeys:
        giver, target, plate = journey.giver, journey.target, journey.plate
        if target and target in limits:
            yield target, Watch(limits[target], journey.legs[-1:], about_step("max_wait", entries[target], plate))
        if giver in limits:
            earlier = [came_by[giver, plate], giver] if (giver, plate) in came_by else [giver]
            yield journey.legs[0], Watch(limits[giver], earlier, about_step("max_wait", entries[giver], plate))


def about_step(kind: str, step: Entry, plate: str | None) -> Data:
    return {"kind": kind, **({"object": plate} if plate else {}), "job": step["job"], "node": step["node"]}
