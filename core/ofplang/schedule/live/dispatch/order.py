"""From a plan document to tasks, each of which says what it waits for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.live.dispatch.gaps import JobGap, minimums, spread_watches
from ofplang.schedule.live.dispatch.setups import setups_of, turns_around_setups, work_served
from ofplang.schedule.live.dispatch.waits import Dependency, Waits
from ofplang.schedule.live.dispatch.watches import under_limits, watches_of
from ofplang.schedule.live.state import terms, work
from ofplang.schedule.live.state.journeys import Journey, journeys_of
from ofplang.schedule.live.state.plan import Handling, Plan, PlanTask, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Key
from ofplang.schedule.lowering.plan.release import ReleaseOrder


class Relations(NamedTuple):
    """What a plan does not show of its steps."""

    precedences: Sequence[Dependency] = ()
    """One step reads another's data."""
    gaps: Sequence[JobGap] = ()


def as_plan(
    document: Data,
    order: ReleaseOrder,
    relations: Relations,
    state: State,
    handling_of: Callable[[Entry], Handling],
) -> Plan:
    """`document` is a verified plan from `state`.

    `order` covers the steps, moves and refills that were planned. A planner knows of the rest only as facts or as
    pauses, so what waits for history, for running work, for setups and for the loading of inputs is added here.
    """
    listed = [entry for entry in document["activities"] if entry["kind"] != "relay"]
    everything = {work.key_of(entry): entry for entry in listed if entry.get("status") not in ("cancelled", "failed")}
    keys = {place: work.key_of(document["activities"][place]) for place in order}
    planned = {keys[place]: {keys[other]: lag for other, lag in over.items()} for place, over in order.items()}
    running = {key: entry for key, entry in everything.items() if entry.get("status") == "running"}
    loads = {work.key_of(load): load for load in _loads(document, state)}
    setups = {work.key_of(setup): setup for setup in setups_of(document, state)}
    # Of work with the same start, what takes no time must come before a setup.
    entries = running | loads | {key: everything[key] for key in planned} | setups
    sequence = sorted(entries, key=lambda key: -1 if "status" in entries[key] else entries[key]["start"])
    journeys = list(journeys_of(everything).values())
    gaps = [gap.among(everything) for gap in relations.gaps]

    batches = _batches(sequence, entries)
    waits = Waits(entries, batches)
    waits.add(Dependency(before, after, lag) for after, over in planned.items() for before, lag in over.items())
    implied = *_handovers(journeys), *_after_loading(entries), *relations.precedences, *_turns(sequence, entries)
    waits.add(one for one in implied if not (one.before in planned and one.after in planned))
    waits.add(turns_around_setups(sequence, entries))
    waits.add_without_circles(one for gap in gaps for one in minimums(gap, everything))

    watches = watches_of(journeys, everything, gaps)
    opening, within = under_limits(journeys, watches)
    served = work_served(sequence, entries) if setups else {}
    within |= {key for key, batch in batches.items() if not within.isdisjoint(batch)}
    within |= {setup for setup, key in served.items() if key in within}
    folders = _folders(listed, state)
    tasks = {
        key: PlanTask(
            key=key,
            entry=entries[key],
            handling=handling_of(entries[key]),
            waits=waits.for_ends.get(key, {}),
            watches=watches.get(key, []),
            opens_limit=key in opening,
            is_within_limit=key in within,
            folder=folders(key),
            waits_for_starts=waits.for_starts.get(key, {}),
            batch=batches.get(key, []),
            serves=served.get(key),
        )
        for key in sequence
    }
    return Plan(document, tasks, list(spread_watches(gaps, everything)))


def _batches(sequence: list[Key], entries: dict[Key, Entry]) -> dict[Key, list[Key]]:
    """For each step that is to share a run, all the steps of that run."""
    by_number: dict[int, list[Key]] = {}
    for key in sequence:
        if "x-batched" in entries[key] and "status" not in entries[key]:
            by_number.setdefault(entries[key]["x-batched"], []).append(key)
    return {key: batch for batch in by_number.values() for key in batch}


def _loads(document: Data, state: State) -> Iterator[Entry]:
    """Entry material takes its turn on a spot like anything else."""
    stopped = state.stopped_jobs
    for job in document["jobs"]:
        key = work.load_key(job["id"])
        if key in state.running:
            attempt = state.attempts[key]
            if key not in state.overdue:
                yield attempt.entry | {"status": "running", "end": expected_end(attempt, document["now"])}
        elif job["id"] not in stopped and is_to_do(key, state) and (spots := terms.spots_to_load(job, state)):
            start = max(job["release"], document["now"])
            yield {"kind": work.LOAD, "job": job["id"], "start": start, "end": start, "spots": spots}


def _folders(listed: list[Entry], state: State) -> Callable[[Key], str | None]:
    """Some file systems ignore case, so names that differ in nothing else are marked."""
    names = {work.journey_key(entry) if entry["kind"] == work.MOVE else work.key_of(entry) for entry in listed}
    names |= {f"{work.NO_JOB}/{kind}-{machine}" for kind in work.SETUPS for machine in state.machine_names}
    spellings = Counter((work.job_of(name), name.lower()) for name in names)

    def folder_of(key: Key) -> str | None:
        job, _, step = key.partition("/")
        without_seq = re.sub(r"-[0-9]+$", "", key)
        step = work.marked(step) if spellings[job, without_seq.lower()] > 1 else step
        folder = f"{state.folders.get(job, job)}/{step}"
        return None if folder == key else folder

    return folder_of


def _handovers(journeys: list[Journey]) -> Iterator[Dependency]:
    for journey in journeys:
        way = [journey.giver, *journey.legs, *filter(None, [journey.target])]
        yield from (Dependency(before, after) for before, after in pairwise(way))


def _after_loading(entries: dict[Key, Entry]) -> Iterator[Dependency]:
    """Even a step that takes no plate waits, as a job's release moves back until it is loaded."""
    for key, entry in entries.items():
        if entry["kind"] == work.STEP and "status" not in entry and not entry.get("input_spots"):
            yield Dependency(work.load_key(entry["job"]), key)


def _turns(sequence: Iterable[Key], entries: dict[Key, Entry]) -> Iterator[Dependency]:
    """Each use of a machine or a spot, after the use before it."""
    last: dict[str, Key] = {}
    for key in sequence:
        for resource in (*work.machines_of(entries[key]), *work.spots_of(entries[key])):
            if resource in last:
                yield Dependency(last[resource], key)
            last[resource] = key
