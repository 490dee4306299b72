"""From a plan document to pieces of work, each of which says what it waits for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution import work
from ofplang.schedule.execution.gaps import JobGap, minimums
from ofplang.schedule.execution.journeys import Journey, journeys_of
from ofplang.schedule.execution.relations import Relations
from ofplang.schedule.execution.setups import turns_around_setups
from ofplang.schedule.execution.waits import Dependency, Waits
from ofplang.schedule.execution.watches import Watch, watches_of
from ofplang.schedule.execution.work import Key
from ofplang.schedule.lowering.plan.release import ReleaseOrder


class WorkGraph(NamedTuple):
    entries: dict[Key, Entry]
    """The work that is running or still to do, in the order in which it is to start."""
    timed: dict[Key, Entry]
    """The steps, moves and refills whose times count for limits, those that have completed among them."""
    waits: Waits
    watches: dict[Key, list[Watch]]
    batches: dict[Key, list[Key]]
    """For each step that is to share a run, all the steps of that run."""
    journeys: list[Journey]
    gaps: list[JobGap]


def graph_of(
    document: Data, order: ReleaseOrder, relations: Relations, others: Iterable[Entry], shortest: Mapping[str, int]
) -> WorkGraph:
    """`order` covers the steps, moves and refills that were planned, and `others` are the loads and the setups.

    A planner knows of the rest only as facts or as pauses, so what waits for history, for running work, for setups and
    for the loading of inputs is added here.
    """
    listed = (entry for entry in document["activities"] if entry["kind"] != "relay")
    timed = {work.key_of(entry): entry for entry in listed if entry.get("status") not in ("cancelled", "failed")}
    keys = {place: work.key_of(document["activities"][place]) for place in order}
    planned = {keys[place]: {keys[other]: lag for other, lag in over.items()} for place, over in order.items()}
    running = [(key, entry) for key, entry in timed.items() if entry.get("status") == "running"]
    unsorted = [*running, *((key, timed[key]) for key in planned), *((work.key_of(one), one) for one in others)]
    entries = dict(sorted(unsorted, key=lambda item: _place_in_line(item[1])))
    journeys = list(journeys_of(timed).values())
    gaps = [gap.among(timed, shortest) for gap in relations.gaps]

    batches = _batches(entries)
    waits = Waits(entries, batches)
    waits.add(Dependency(before, after, lag) for after, over in planned.items() for before, lag in over.items())
    implied = *_handovers(journeys), *_after_loading(entries), *relations.precedences, *_turns(entries)
    waits.add(one for one in implied if not (one.before in planned and one.after in planned))
    waits.add(turns_around_setups(entries))
    waits.add(_after_partial_uses(entries))
    waits.add_without_circles(one for gap in gaps for one in minimums(gap, timed))
    if relations.has_open_decisions:
        waits.add_without_circles(_entries_in_turn({key: timed[key] for key in planned}))
    return WorkGraph(entries, timed, waits, watches_of(journeys, timed, gaps), batches, journeys, gaps)


def _place_in_line(entry: Entry) -> tuple[int, bool]:
    """Of work with the same start, loads come first. Setups come last, after what takes no time."""
    return -1 if "status" in entry else entry["start"], entry["kind"] != work.LOAD or "status" in entry


def _batches(entries: dict[Key, Entry]) -> dict[Key, list[Key]]:
    by_number: dict[int, list[Key]] = {}
    for key in entries:
        if "x-batched" in entries[key] and "status" not in entries[key]:
            by_number.setdefault(entries[key]["x-batched"], []).append(key)
    return {key: batch for batch in by_number.values() for key in batch}


def _handovers(journeys: list[Journey]) -> Iterator[Dependency]:
    for journey in journeys:
        way = [journey.giver, *journey.legs, *filter(None, [journey.target])]
        yield from (Dependency(before, after) for before, after in pairwise(way))


def _after_loading(entries: dict[Key, Entry]) -> Iterator[Dependency]:
    """Even a step that takes no plate waits, as a job's release moves back until it is loaded."""
    for key, entry in entries.items():
        if entry["kind"] == work.STEP and "status" not in entry and not entry.get("input_spots"):
            yield Dependency(work.load_key(entry["job"]), key)


def _turns(entries: dict[Key, Entry]) -> Iterator[Dependency]:
    """Each use of a machine or a spot, after the use before it."""
    last: dict[str, Key] = {}
    for key in entries:
        for resource in (*work.machines_of(entries[key]), *work.spots_of(entries[key])):
            if resource in last:
                yield Dependency(last[resource], key)
            last[resource] = key


def _entries_in_turn(planned: dict[Key, Entry]) -> Iterator[Dependency]:
    """Plates come to spots in the plan's order. Only that is known to leave a way on, whatever is decided.

    A hand-off takes its turn too, as the plan may count on the decision that it waits for.
    """
    entering = (key for key, entry in planned.items() if work.spots_entered(entry) or work.is_hand_off(entry))
    return (Dependency(before, after, 0, "start") for before, after in pairwise(entering))


def _after_partial_uses(entries: dict[Key, Entry]) -> Iterator[Dependency]:
    """A person may leave a step before its end, and a device must recover after it."""
    attended: dict[str, Dependency] = {}
    recovering: dict[str, Dependency] = {}
    for key, entry in entries.items():
        for machine in work.needs_of(entry) if attended or recovering or "x-attendant" in entry else ():
            if machine in attended:
                yield attended.pop(machine)._replace(after=key)
            if machine in recovering and entry["kind"] == work.STEP and not work.is_rest(entry):
                yield recovering.pop(machine)._replace(after=key)
        if "for" in (attendant := entry.get("x-attendant", {})):
            attended[attendant["id"]] = Dependency(key, key, attendant["for"], "start")
        recovering |= {device: Dependency(key, key, time) for device, time in entry.get("x-recovers", {}).items()}
