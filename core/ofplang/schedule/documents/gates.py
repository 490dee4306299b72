"""Reading moves across gates.

A file splits an arc into sections, one into each gate and one out of the last. Everywhere else an arc runs from step to
step, so its sections are joined as a document is read. That takes no workflow.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ofplang.schedule.documents.entries import Entry, EntryArc, EntryPort
from ofplang.schedule.documents.node_paths import GATE

Entries = Mapping[int, Entry]
"""By their places in the file's `activities`."""


class Joined(NamedTuple):
    entries: Entries
    """The arcs of those that had a gate are joined, and their hand-offs on one spot are left out."""
    ways: list[list[int]]
    """For each joined arc, the places of all its legs in the order of travel."""


def join_at_gates(activities: Sequence[Entry]) -> Joined:
    """An arc whose moves stop short of a step ends at a gate. Moves that nothing leads to stay as they are."""
    entries = dict(enumerate(activities))
    sections: dict[tuple[object, ...], list[int]] = {}
    for place, entry in entries.items():
        if "arc" in entry and (GATE in entry["arc"]["to"]["node"] or GATE in entry["arc"]["from"]["node"]):
            sections.setdefault(_origin(entry, entry["arc"]["from"]), []).append(place)
    ways = []
    for first in [origin for origin in sections if GATE not in origin]:
        way = {place: entries.pop(place) for place in _follow(first, sections, activities)}
        ways.append([place for place, entry in way.items() if entry["kind"] == "transport"])
        entries.update(_as_one_arc(way))
    return Joined(dict(sorted(entries.items())) if ways else entries, ways)


def _origin(entry: Entry, end: EntryPort) -> tuple[object, ...]:
    """Only one arc starts from any port. A gate has one way out, so it needs no port."""
    port = None if GATE in end["node"] else (end["port"], *end.get("index", ()))
    return entry.get("job"), port, *end["node"]


def _follow(
    origin: tuple[object, ...], sections: dict[tuple[object, ...], list[int]], activities: Sequence[Entry]
) -> Iterator[int]:
    """Takes each section that it passes out of `sections`, so gates that lead in a circle cannot hold it up."""
    while places := sections.pop(origin, None):
        places.sort(key=lambda place: activities[place].get("seq", 0))
        yield from places
        last = activities[places[-1]]
        if GATE not in last["arc"]["to"]["node"]:
            return
        origin = _origin(last, last["arc"]["to"])


def _as_one_arc(way: Entries) -> Iterator[tuple[int, Entry]]:
    """The legs are numbered anew, and a relay stays with the leg before it."""
    in_order = list(way.values())
    arc: EntryArc = {"from": in_order[0]["arc"]["from"], "to": in_order[-1]["arc"]["to"]}
    telling = set(_telling_legs({place: entry for place, entry in way.items() if entry["kind"] == "transport"}))
    seq = 0
    for place, entry in way.items():
        if place in telling:
            yield place, entry | {"arc": arc, "seq": seq}
            seq += 2
        elif entry["kind"] == "relay" and seq:
            yield place, entry | {"arc": arc, "seq": seq - 1}


def _telling_legs(legs: Entries) -> list[int]:
    """All but the hand-offs on one spot. Of those, one is kept if it alone shows that the Object arrives or stops."""
    kept: list[int] = []
    statuses = [leg.get("status", "pending") for leg in legs.values()]
    for (place, leg), status, following in zip_longest(legs.items(), statuses, statuses[1:]):
        is_at_gate = GATE in leg["arc"]["to"]["node"] or (kept and GATE in legs[kept[-1]]["arc"]["to"]["node"])
        stops = status not in ("pending", "completed", following)
        if leg["from_spot"] != leg["to_spot"] or not is_at_gate or stops:
            kept.append(place)
    return kept
