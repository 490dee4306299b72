"""From a plan document to tasks, each of which says what it waits for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.live.dispatch.watches import Dependency, under_limits, watches_of
from ofplang.schedule.live.state import terms, work
from ofplang.schedule.live.state.journeys import Journey, journeys_of
from ofplang.schedule.live.state.plan import Handling, Plan, PlanTask, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Key
from ofplang.schedule.lowering.plan.release import ReleaseOrder


def as_plan(
    document: Data,
    order: ReleaseOrder,
    dependencies: list[Dependency],
    state: State,
    handling_of: Callable[[Entry], Handling],
) -> Plan:
    """`document` is a verified plan from `state`.

    `order` covers the work that was planned. A planner knows of the rest only as facts, so what waits for history,
    for running work and for the loading of inputs is added here.
    """
    listed = [entry for entry in document["activities"] if entry["kind"] != "relay"]
    everything = {work.key_of(entry): entry for entry in listed if entry.get("status") not in ("cancelled", "failed")}
    keys = {place: work.key_of(document["activities"][place]) for place in order}
    planned = {keys[place]: {keys[other]: lag for other, lag in over.items()} for place, over in order.items()}
    running = {key: entry for key, entry in everything.items() if entry.get("status") == "running"}
    loads = {work.key_of(load): load for load in _loads(document, state)}
    entries = running | loads | {key: everything[key] for key in planned}
    sequence = sorted(entries, key=lambda key: -1 if "status" in entries[key] else entries[key]["start"])
    journeys = list(journeys_of(everything).values())
    dependencies = [dependency for dependency in dependencies if dependency.before in everything]
    waits = {key: planned.get(key, {}) for key in entries}
    others = *_handovers(journeys), *_after_loading(entries), *dependencies, *_turns(sequence, entries)
    for before, after, least, _ in others:
        if after in entries and (before in entries or least) and not (before in planned and after in planned):
            waits[after][before] = max(least, waits[after].get(before, 0))
    watches = watches_of(journeys, everything, dependencies)
    opening, within = under_limits(journeys, watches)
    folders = _folders(listed, state)
    tasks = {
        key: PlanTask(
            key=key,
            entry=entries[key],
            handling=handling_of(entries[key]),
            waits=waits[key],
            watches=watches.get(key, []),
            opens_limit=key in opening,
            is_within_limit=key in within,
            folder=folders(key),
        )
        for key in sequence
    }
    return Plan(document, tasks)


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
        chain = [journey.giver, *journey.legs, *filter(None, [journey.target])]
        yield from (Dependency(before, after) for before, after in pairwise(chain))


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
