"""Events, for people to read."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone

from ofplang.schedule.live.state.events import Data, Event, Kind
from ofplang.schedule.phrases import listed
from ofplang.schedule.views.clock import Clock

_BULKY = frozenset({"environment", "workflow", "workflows", "terms", "roster", "command", "record", "legs"})

_SENTENCES = {
    Kind.CREATED: "the run was created",
    Kind.UPGRADED: "the run's log was brought up to version {version}",
    Kind.SERVED: "the service started, with the {executor} executor",
    Kind.STOPPING: "no more work starts, and the service stops once none is running",
    Kind.STOPPED: "the service stopped: {reason}",
    Kind.PLANNED: "a plan came into force: {reason}",
    Kind.OVERTAKEN: "a new plan was dropped, as {reason}",
    Kind.WORKER_CRASHED: "the planning process ended early: {reason}",
    Kind.STARTED: "{work} started",
    Kind.CLAIMED: "{work} was claimed",
    Kind.COMPLETED: "{work} completed",
    Kind.REPORTED: "{work} was reported as done, and rests until its time has passed",
    Kind.FAILED: "{work} failed",
    Kind.OVERDUE: "{work} is overdue",
    Kind.SKIPPED: "{work} is skipped",
    Kind.REDONE: "{work} will be done again",
    Kind.REMOVED: "{object} of job {job} was removed",
    Kind.MOVED: "{object} of job {job} was moved by hand to {spot}",
    Kind.BLOCKED: "some work is blocked",
    Kind.RETIRED: "job {job} was retired, as {state}",
    Kind.RESTORED: "job {job} is open again",
    Kind.REPEATED: "{name} changed nothing",
    Kind.RETRIED: "{work} will be tried again",
    Kind.SUBMITTED: "job {job[id]} was submitted",
    Kind.WITHDRAWN: "job {job} was withdrawn",
    Kind.RELOADED: "the environment was reloaded",
    Kind.NO_PLAN: "no new plan was found",
    Kind.CLEARED: "{spot} was cleared",
    Kind.DOWN: "{machine} is down",
    Kind.UP: "{machine} is up",
    Kind.PAUSED: "the run was paused",
    Kind.RESUMED: "the run was resumed",
    Kind.REFUSED: "{name} was refused",
    Kind.STALLED: "nothing can go on",
    Kind.FINISHED: "the run finished",
    Kind.HOOK: "hook {hook} ({action}) on event {event} {outcome}",
}
_LIMITS = {"max_wait": "longest wait", "gap": "gap", "deadline": "deadline"}


def sentence(event: Event) -> str:
    data = event.data
    if event.kind is Kind.LIMIT_MISSED:
        return miss_in_words(data)
    words = _SENTENCES[event.kind].format_map(data)
    if data.get("attempt", 1) > 1:
        words += f" (attempt {data['attempt']})"
    details = [data.get("message"), *data.get("reasons", ()), *data.get("changes", ())]
    return ": ".join(filter(None, [words, "; ".join(filter(None, details))]))


def miss_in_words(miss: Data) -> str:
    if miss.get("is_open"):
        return f"{_whose(miss)} has run past its {_limit(miss)}"
    return f"{_whose(miss)} misses its {_limit(miss)}, with {miss['actual']}"


def risk_in_words(risk: Data, unit: str) -> str:
    when = f", which runs out at {Clock.of(unit).text(risk['runs_out'])}" if "runs_out" in risk else ""
    return f"{_whose(risk)} may miss its {_limit(risk)}{when}"


def blocked_by_cause(blocked: Iterable[Data]) -> dict[str, list[Data]]:
    groups: dict[str, list[Data]] = {}
    for entry in blocked:
        groups.setdefault(entry["cause"], []).append(entry)
    return groups


def blocked_in_words(group: list[Data]) -> str:
    """Of the entries of a plan's `meta.blocked` that have one cause."""
    names = (f"{one.get('object') or '/'.join(map(str, one['node']))} of job {one['job']}" for one in group)
    return f"{listed(names)} cannot go on, as {group[0]['cause']}"


def _whose(limit: Data) -> str:
    return f"{limit['object']} of job {limit['job']}" if "object" in limit else f"job {limit['job']}"


def _limit(limit: Data) -> str:
    where = f" at {'/'.join(map(str, limit['node']))}" if "node" in limit else ""
    return f"{_LIMITS[limit['kind']]} of {limit['limit']}{where}"


def as_data(event: Event, *, whole: bool = False) -> Data:
    """Unless `whole`, without the files and commands that it carries."""
    return {
        "seq": event.seq,
        "time": round(event.time, 3),
        "wall": datetime.fromtimestamp(event.wall, timezone.utc).isoformat(timespec="milliseconds"),
        "kind": str(event.kind),
        "sender": event.sender,
        "text": sentence(event),
        "data": {name: value for name, value in event.data.items() if whole or name not in _BULKY},
    }
