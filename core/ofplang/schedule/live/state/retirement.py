"""Jobs that have ended leave the state, so that plans, restarts and memory follow the work that is open.

A job's `retired` event holds all that was known of it. That is enough to export it, or to bring it back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.state import recovery, stocks, terms
from ofplang.schedule.live.state.decisions import without_void_work
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.misses import standing_misses
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.plates import plates_of
from ofplang.schedule.live.state.progress import without
from ofplang.schedule.live.state.run import Attempt, Delivered, Resting, State, Status

RECENT_JOBS = 20
"""How many retired jobs the status and the chart still show."""
OF_A_PAST_JOB = (EventKind.RETIRED, EventKind.WITHDRAWN, EventKind.REMOVED)
_ATTEMPTS = ("attempts", "refills", "setups")

Archive = Callable[[str | None], Iterable[Event]]
"""Gives the log's events of those kinds, in order: for jobs of one name in any case, or for all."""


def no_archive(job: str | None) -> Iterable[Event]:
    return ()


def finished_jobs(state: State, plan: Plan, now: float) -> Iterator[str]:
    """Those that the plan in force already has as history, so that their missed limits are known.

    An output with no bound spot may yet be moved aside for other work, which keeps its job open.
    """
    open_jobs = {task.entry.get("job") for task in plan.tasks.values()} | {one.job for one in plan.blocked}
    open_jobs |= {*state.failures.values(), *state.awaiting_plan, *state.leaving, *map(work.job_of, state.running)}
    # Levels that are stated for this tick leave out its draws, so those must stay in the history.
    drawing = (one for one in state.attempts.values() if "consumption" in one.entry and one.start >= int(now))
    open_jobs |= {attempt.entry["job"] for attempt in drawing}
    for entry in state.roster:
        if entry["id"] not in open_jobs:
            taken = {spot for spot, resting in state.spots.items() if resting.job == entry["id"]}
            if taken.issubset(work.bound_spots(entry, "outputs").values()):
                yield entry["id"]


def retirement_of(job: str, state: State, plan: Plan) -> Data:
    """The data of the event that retires a job which has finished or been withdrawn."""
    listed = (entry for entry in without_void_work(plan, state) if entry.get("job") == job)
    undone = [entry for entry in listed if entry["kind"] != "relay" and is_to_do(work.key_of(entry), state)]
    plates = [plate for plate in plates_of(state, plan, job) if plate.is_delivered]
    record = (state.withdrawn.get(job) or terms.terms_of(job, state)) | {
        "attempts": [list(attempt) for attempt in state.attempts.values() if attempt.entry.get("job") == job],
        "undone": undone,
        "delivered": {plate.spots[0]: [plate.name, state.spots[plate.spots[0]].since] for plate in plates},
        "missed": [miss for miss in standing_misses(plan.misses, state) if miss["job"] == job],
        "refills": [list(attempt) for attempt in _past_refills(state, plan)],
        "setups": [list(attempt) for attempt in _past_setups(state, plan)],
        "downtime": [entry for entry in terms.downtime(state) if _is_over(entry, state)],
    }
    return {"job": job, "state": "withdrawn" if job in state.withdrawn else "finished", "record": record}


def retired(state: State, event: Event) -> State:
    job, record = event.data["job"], event.data["record"]
    attempts = [attempt for part in _ATTEMPTS for attempt in attempts_of(record, part)]
    state = stocks.forgetting(state, [one for one in attempts if one.entry.get("job") not in state.withdrawn])
    state = terms.without_job(state, job)
    downtime = [down for down in terms.downtime(state) if down not in record["downtime"]]
    state = terms.with_sections(state, {"x-downtime": downtime})
    barcodes, on_spots = barcodes_of(record["entry"]), record["delivered"].items()
    delivered = state.delivered.update(
        {spot: Delivered(job, name, since, barcodes.get(name)) for spot, (name, since) in on_spots}
    )
    with_outputs = {output.job for output in delivered.values()}
    older, recent = state.retired[: 1 - RECENT_JOBS], state.retired[1 - RECENT_JOBS :]
    summaries = (*(one for one in older if one["id"] in with_outputs), *recent, summary_of(event.data))
    still_shown = {*state.workflows, *(one["id"] for one in summaries)}
    return state._replace(
        attempts=without(state.attempts, (attempt.key for attempt in attempts)),
        withdrawn=without(state.withdrawn, [job]),
        folders=without(state.folders, [job]),
        loaded_on_request=state.loaded_on_request - {job},
        missed=tuple(miss for miss in state.missed if miss["job"] != job),
        acknowledged=frozenset(miss for miss in state.acknowledged if work.job_of(miss) in still_shown),
        retired=summaries,
        retired_count=state.retired_count + 1,
        last_retirement=event.seq,
        delivered=delivered,
    )


def restored(state: State, event: Event) -> State:
    """A finished job is open again. `removals` are those of its outputs that have been taken since it was retired."""
    job, record = event.data["job"], event.data["record"]
    outputs = {spot: Resting(job, output.since) for spot, output in state.delivered.items() if output.job == job}
    state = terms.with_job(state, record)._replace(
        attempts=state.attempts.update({attempt.key: attempt for attempt in attempts_of(record)}),
        spots=state.spots.update(outputs),
        delivered=without(state.delivered, outputs),
        missed=(*state.missed, *record["missed"]),
        retired=tuple(summary for summary in state.retired if summary["id"] != job),
        retired_count=state.retired_count - 1,
    )
    for removal in event.data["removals"]:
        state = recovery.noted_removal(state, removal, removal["at"])
    return state


def past_jobs(events: Iterable[Event], state: State) -> dict[str, Data]:
    """The retired jobs among an archive's events, each as the data of the event that would restore it."""
    found: dict[str, Data] = {}
    for event in events:
        job = event.data["job"]
        if event.kind is EventKind.RETIRED:
            found[job] = event.data | {"removals": [], "at": int(event.time)}
        elif job in found and event.kind is EventKind.WITHDRAWN:
            found[job]["state"] = "withdrawn"
        elif job in found:
            found[job]["removals"].append(event.data | {"at": int(event.time)})
    return {job: past for job, past in found.items() if job not in state.workflows and job not in state.withdrawn}


def recent_jobs(state: State, archive: Archive) -> dict[str, Data]:
    names = [summary["id"] for summary in state.retired[-RECENT_JOBS:]]
    return {name: past for name in names if (past := past_jobs(archive(name), state).get(name))}


def latest_attempt(key: work.Key, state: State, archive: Archive) -> Attempt | None:
    """At any work that has started, of an open job or of a past one."""
    if key in state.attempts:
        return state.attempts[key]
    job = work.job_of(key)
    retirements = (event for event in archive(None if job == work.NO_JOB else job) if event.kind is EventKind.RETIRED)
    past = (one for event in retirements for part in _ATTEMPTS for one in attempts_of(event.data["record"], part))
    return {attempt.key: attempt for attempt in past if attempt.key == key}.get(key)


def attempts_of(record: Data, part: str = "attempts") -> list[Attempt]:
    return [Attempt.from_stored(list(fields)) for fields in record.get(part, ())]


def summary_of(retirement: Data) -> Data:
    record = retirement["record"]
    attempts = [attempt for attempt in attempts_of(record) if attempt.counts]
    steps = [attempt for attempt in attempts if attempt.entry["kind"] == work.STEP]
    done = sum(step.status is Status.COMPLETED for step in steps)
    left = sum(entry["kind"] == work.STEP for entry in record["undone"])
    return {
        "id": retirement["job"],
        "state": retirement["state"],
        "steps": len(steps) + left,
        "done": done,
        "end": max((int(attempt.end) for attempt in attempts), default=None),
        "missed": record["missed"],
        "priority": record["entry"].get("x-priority", 0),
        "due": record["entry"].get("x-due"),
    }


def _past_refills(state: State, plan: Plan) -> list[Attempt]:
    """The one with the highest id stays, as new ones are numbered on from it."""
    refills = [attempt for attempt in state.attempts.values() if attempt.entry["kind"] == work.REFILL]
    refills.sort(key=lambda refill: (len(refill.key), refill.key))
    needed = {*state.running, *(key for keys in state.failed_refills.values() for key in keys)}
    return [refill for refill in refills[:-1] if refill.key not in needed and refill.key not in plan.tasks]


def _past_setups(state: State, plan: Plan) -> list[Attempt]:
    """The plan in force must not wait for any of them."""
    needed = {*state.running, *state.failed_setups.values()}
    setups = (attempt for attempt in state.attempts.values() if attempt.entry["kind"] in work.SETUPS)
    return [setup for setup in setups if setup.key not in needed and setup.key not in plan.tasks]


def _is_over(downtime: Data, state: State) -> bool:
    return "every" not in downtime and "end" in downtime and downtime["end"] <= state.time
