"""A run as a standard execution document."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.entries import as_history
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state import setups, terms
from ofplang.schedule.live.state.decisions import overturned_jobs, without_void_work
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.run import Attempt, State, Status

_DOCUMENT_KINDS = (work.STEP, work.MOVE, work.REFILL)


def status_document(state: State, plan: Plan | None, now: int, given_up: frozenset[str] = frozenset()) -> Data:
    """What has happened, and what the plan in force has left to do. The jobs `given_up` are written as stopped."""
    attempts = [attempt for attempt in state.attempts.values() if _is_written(attempt.entry, state)]
    history = history_of(attempts, now, state.overdue)
    stopped = state.stopped_jobs | given_up
    rest = list(_not_started(state, plan, now, stopped, with_refills=not given_up and bool(set(state.jobs) - stopped)))
    activities = [*history, *rest]
    unfinished = {entry.get("job") for entry in activities if entry.get("status") in ("failed", "cancelled")}
    unfinished |= overturned_jobs(plan, state) if plan else set()
    roster = [{k: v for k, v in job.items() if k != "bound" or job["id"] not in unfinished} for job in state.roster]
    derived: Data = {"occupied": terms.taken_spots(state, now), "x-keep-going": True, "x-no-refills": state.no_refills}
    derived["x-recovering"] = {device: int(time) for device, time in terms.recovering(state, now).items()}
    derived["x-downtime"] = [*terms.all_downtime(state), *_silent_machines(state, now)]
    derived["x-states"] = setups.states_section(state, now)
    derived["x-setups"] = [*setup_history(state.attempts.values(), now), *_setups_not_started(state, plan, rest)]
    sections = terms.with_sections(state, derived).terms
    return {"time": {"unit": state.unit}, "now": now, "jobs": roster, **sections, "activities": activities}


def history_of(attempts: Iterable[Attempt], now: int, overdue: Collection[Key] = ()) -> list[Entry]:
    """The entries of `activities` for those attempts."""
    history = []
    for attempt in sorted(attempts, key=attrgetter("start_seq")):
        if attempt.counts and attempt.entry["kind"] in _DOCUMENT_KINDS:
            entry = _entry_of(attempt, now)
            if attempt.key in overdue:
                entry["x-overdue"] = True
            history.append(entry)
    return history


def setup_history(attempts: Iterable[Attempt], now: int) -> list[Data]:
    """The entries of `x-setups` for those attempts."""
    begun = sorted((one for one in attempts if one.entry["kind"] in work.SETUPS), key=attrgetter("start_seq"))
    return [_without_id(_entry_of(attempt, now)) for attempt in begun]


def cancelled(entry: Entry, now: int, *, is_blocked: bool = False) -> Entry:
    """Work that is only blocked is judged anew by the next plan."""
    undone = as_history(entry) | {"status": "cancelled", "start": now, "end": now}
    undone.pop("x-blocked", None)
    undone.pop("x-batched", None)
    undone.pop("x-outputs", None)
    if is_blocked:
        undone["x-blocked"] = True
    return undone


def expected_end(attempt: Attempt, now: float) -> int:
    """Within its overrun it may end at any moment. Beyond that it is given half as long again, to save replans."""
    due = int(attempt.start) + work.duration_of(attempt.entry)
    return max(due, int(now if now < attempt.due + attempt.overrun else now + (now - due) / 2))


def _entry_of(attempt: Attempt, now: int) -> Entry:
    """Times are rounded down, which keeps their order and every least gap."""
    end = expected_end(attempt, now) if attempt.status is Status.RUNNING else int(attempt.end)
    entry = as_history(attempt.entry) | {"status": str(attempt.status), "start": int(attempt.start), "end": end}
    if attempt.outputs and attempt.status is Status.COMPLETED:
        entry["x-outputs"] = attempt.outputs
    return entry


def _without_id(setup: Entry) -> Data:
    return {name: value for name, value in setup.items() if name != "id"}


def _silent_machines(state: State, now: int) -> list[Data]:
    """No plan may count on a machine whose setup is overdue, so it is written as down with no end."""
    overdue = (state.attempts[key].entry for key in sorted(state.overdue))
    return [{"machine": entry["machine"], "start": now} for entry in overdue if entry["kind"] in work.SETUPS]


def _setups_not_started(state: State, plan: Plan | None, rest: list[Entry]) -> list[Data]:
    setups = [task for task in plan.tasks.values() if task.serves and is_to_do(task.key, state)] if plan else []
    pending = {work.key_of(entry) for entry in rest if "status" not in entry} if setups else set()
    return [_without_id(task.entry) for task in setups if task.serves in pending]


def _is_written(entry: Entry, state: State) -> bool:
    return entry["kind"] in _DOCUMENT_KINDS and ("job" not in entry or entry["job"] in state.workflows)


def _not_started(
    state: State, plan: Plan | None, now: int, stopped: frozenset[str], with_refills: bool
) -> Iterator[Entry]:
    """The plan in force may still have as history what a recovery has set aside since."""
    if plan is None:
        return
    unloaded = state.stopped_jobs - state.leaving
    for entry in without_void_work(plan, state):
        if not _is_written(entry, state):
            continue
        key = work.key_of(entry)
        if not is_to_do(key, state):
            continue
        job, status = entry.get("job"), entry.get("status")
        if key in state.failures:
            yield cancelled(entry, now) | {"x-cause": f"{key} has failed"}
        elif job in stopped:
            cause = "waits for its inputs" if job in unloaded else "has stopped"
            yield cancelled(entry, now) | {"x-cause": f"job {job} {cause}"}
        elif status is None and "x-batched" in entry:
            # A batch that has begun has the number of an event, which this must not repeat.
            yield entry | {"x-batched": state.seq + 1 + entry["x-batched"]}
        elif status is None and (job or with_refills):
            yield entry
        elif job:
            yield cancelled(entry, now, is_blocked=True)
