"""From a plan document to tasks, each of which says what it waits for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution import work
from ofplang.schedule.execution.gaps import spread_watches
from ofplang.schedule.execution.graph import WorkGraph
from ofplang.schedule.execution.reserve.finding import Release, Reserve
from ofplang.schedule.execution.reserve.pieces import Begun
from ofplang.schedule.execution.reserve.temporal import Since
from ofplang.schedule.execution.setups import numbered, work_served
from ofplang.schedule.execution.watches import under_limits
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.plan import Handling, Plan, PlanTask, is_to_do
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State
from ofplang.schedule.lowering.limits.unprotected import not_missed


def as_plan(document: Data, graph: WorkGraph, state: State, handling_of: Callable[[Entry], Handling]) -> Plan:
    """`document` is a verified plan from `state`."""
    opening, within = under_limits(graph.journeys, graph.watches)
    served = work_served(graph.entries)
    within |= {key for key, batch in graph.batches.items() if not within.isdisjoint(batch)}
    within |= {setup for setup, key in served.items() if key in within}
    folders = _folders([entry for entry in document["activities"] if entry["kind"] != "relay"], state)
    tasks = {
        key: PlanTask(
            key=key,
            entry=entry,
            handling=handling_of(entry),
            waits=dict(graph.waits.for_ends.get(key, {})),
            watches=graph.watches.get(key, []),
            opens_limit=key in opening,
            is_within_limit=key in within,
            folder=folders(key),
            waits_for_starts=dict(graph.waits.for_starts.get(key, {})),
            batch=graph.batches.get(key, []),
            serves=served.get(key),
        )
        for key, entry in graph.entries.items()
    }
    return Plan(document, tasks, list(spread_watches(graph.gaps, graph.timed)))


def with_reserve(plan: Plan, reserve: Reserve) -> Plan:
    meta = {name: value for name, value in plan.document["meta"].items() if name != "limits_unprotected"}
    if unprotected := not_missed(reserve.unprotected, meta):
        meta["limits_unprotected"] = unprotected
    tasks = {key: _released(plan.tasks[key], release) for key, release in reserve.releases.items()}
    return plan._replace(document=plan.document | {"meta": meta}, tasks=tasks or plan.tasks)


def loads_and_setups(document: Data, state: State) -> list[Entry]:
    """The work of a plan that its `activities` do not list."""
    return [*_loads(document, state), *_running_setups(document, state), *numbered(document, state.setups_begun)]


def exact_times(state: State) -> dict[Key, Begun]:
    begun = (attempt for attempt in state.attempts.values() if attempt.counts)
    return {one.key: Begun(one.start, one.due if one.key in state.running else one.end) for one in begun}


def _released(task: PlanTask, release: Release) -> PlanTask:
    return task._replace(
        waits=task.waits | release.waits.get(Since.END, {}),
        waits_for_starts=task.waits_for_starts | release.waits.get(Since.START, {}),
        waits_while_running=release.waits.get(Since.START_UNLESS_OVER, {}),
        not_before=release.not_before,
        latest=release.latest,
        not_after=release.not_after,
    )


def _running_setups(document: Data, state: State) -> Iterator[Entry]:
    for attempt in (state.attempts[key] for key in sorted(state.running - state.overdue)):
        if attempt.entry["kind"] in work.SETUPS:
            yield attempt.entry | {"status": "running", "end": expected_end(attempt, document["now"])}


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
