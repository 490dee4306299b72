"""Events, for people to read."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from datetime import datetime, timezone
from operator import itemgetter

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import tolerance_in_words
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.live.state.effect_words import effect_in_words
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.plan import PlanDecision
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.times import duration_text, time_text
from ofplang.schedule.phrases import counted, listed
from ofplang.schedule.workflow import path_text
from ofplang.schedule.workflow.regions import BRANCH, TRAVERSAL

_BULKY = frozenset(
    {"environment", "workflow", "workflows", "terms", "roster", "command", "extensions", "record", "legs", "workcell"}
)

_SENTENCES = {
    EventKind.CREATED: "the run was created",
    EventKind.UPGRADED: "the run's log was brought up to version {version}",
    EventKind.SERVED: "the service started, with the {executor} executor",
    EventKind.STOPPING: "no more work starts, and the service stops once none is running",
    EventKind.STOPPED: "the service stopped: {reason}",
    EventKind.PLANNED: "a plan came into force: {reason}",
    EventKind.OVERTAKEN: "a new plan was dropped, as {reason}",
    EventKind.WORKER_CRASHED: "the planning process ended early: {reason}",
    EventKind.STARTED: "{work} started",
    EventKind.CLAIMED: "{work} was claimed",
    EventKind.COMPLETED: "{work} completed",
    EventKind.REPORTED: "{work} was reported as done, and rests until its time has passed",
    EventKind.FAILED: "{work} failed",
    EventKind.REPORT_REFUSED: "the report on {work} was refused",
    EventKind.ACCEPTED: "{work} counts as completed, in spite of the barcode that was read",
    EventKind.OVERDUE: "{work} is overdue",
    EventKind.SKIPPED: "{work} is skipped",
    EventKind.REDONE: "{work} will be done again",
    EventKind.REMOVED: "{object} of job {job} was removed",
    EventKind.MOVED: "{object} of job {job} was moved by hand to {spot}",
    EventKind.LIMIT_UNPROTECTED: "late work may break a limit",
    EventKind.BLOCKED: "some work is blocked",
    EventKind.RETIRED: "job {job} was retired, as {state}",
    EventKind.RESTORED: "job {job} is open again",
    EventKind.REPEATED: "{name} changed nothing",
    EventKind.RETRIED: "{work} will be tried again",
    EventKind.SUBMITTED: "job {job[id]} was submitted",
    EventKind.WITHDRAWN: "job {job} was withdrawn",
    EventKind.RELOADED: "the environment was reloaded",
    EventKind.NO_PLAN: "no new plan was found",
    EventKind.CLEARED: "{spot} was cleared",
    EventKind.ACKNOWLEDGED: "a missed limit was acknowledged",
    EventKind.DOWN: "{machine} is down",
    EventKind.UP: "{machine} is up",
    EventKind.PAUSED: "the run was paused",
    EventKind.RESUMED: "the run was resumed",
    EventKind.REFUSED: "{name} was refused",
    EventKind.STALLED: "nothing can go on",
    EventKind.FINISHED: "the run finished",
    EventKind.HOOK: "hook {hook} ({action}) on event {event} {outcome}",
}
_LIMITS = {"max_wait": "longest wait", "gap": "gap", "spread": "spread", "deadline": "deadline"}


def sentence(event: Event, state: State) -> str:
    """`state` may be from any time in the run. It gives the unit and the clock."""
    data = event.data
    if event.kind is EventKind.LIMIT_MISSED:
        return miss_in_words(data, state)
    if event.kind is EventKind.DECIDED:
        words = decision_in_words(PlanDecision(**data["decision"]))
        return words + {True: ", as assumed", False: ", which is not as assumed", None: ""}[data["as_assumed"]]
    words = _SENTENCES[event.kind].format_map(data)
    if data.get("attempt", 1) > 1:
        words += f" (attempt {data['attempt']})"
    if others := [key for key in data.get("batch", ()) if key != data["work"]]:
        words += f", in one batch with {listed(others)}"
    if event.kind is EventKind.DOWN and "message" not in data:
        words += _outage_in_words(data, state)
    if "effect" in data:
        words += f"; so {'; '.join(effect_in_words(data['effect'], state))}"
    details = [data.get("message"), *data.get("reasons", ()), *data.get("changes", ())]
    details += (miss_in_words(miss, state) for miss in data.get("misses", ()))
    return ": ".join(filter(None, [words, "; ".join(filter(None, details))]))


def decision_in_words(decision: PlanDecision) -> str:
    region, port = path_text(decision.region), dotted((decision.port, *decision.element))
    if decision.kind == TRAVERSAL:
        found = f"{counted(decision.value, 'element')} in {port}"
        return f"{decision.work} gave {found}, so {region} runs {counted(decision.outcome, 'time')}"
    found, rounds = f"{decision.work} gave {port} = {str(decision.value).lower()}", (decision.iteration or 0) + 1
    if decision.kind == BRANCH:
        return f"{found}, so {region} takes its {'then' if decision.outcome else 'else'} arm"
    if decision.outcome:
        return f"{found}, so {region} goes on to round {rounds + 1}"
    if decision.value:
        return f"{found}, but {region} ends, as it has had its {counted(rounds, 'round')}"
    return f"{found}, so {region} ends after {counted(rounds, 'round')}"


def miss_in_words(miss: Data, state: State) -> str:
    if miss.get("is_open"):
        return f"{_whose(miss)} has run past its {_limit(miss, state)}"
    how = "misses" if miss["actual"] > miss["limit"] else "falls short of"
    return (
        f"{_whose(miss)} {how} its {_limit(miss, state)} by {duration_text(abs(miss['actual'] - miss['limit']), state)}"
    )


def risk_in_words(risk: Data, state: State) -> str:
    when = f", which runs out at {time_text(risk['runs_out'], state)}" if "runs_out" in risk else ""
    return f"{_whose(risk)} may miss its {_limit(risk, state)}{when}"


def running_limit_in_words(limit: Data, state: State, now: float) -> str:
    runs = "runs" if now <= limit["runs_out"] else "ran"
    return f"its {_limit(limit, state)} {runs} out at {time_text(limit['runs_out'], state)}"


def unprotected_in_words(limits: Sequence[Data], state: State) -> list[str]:
    """One sentence for all the plates of a job that have the same limit, with the least that any of them can take."""
    alike: dict[Hashable, list[Data]] = {}
    for one in limits:
        step = tuple(part for part in one.get("node", ()) if isinstance(part, str))
        alike.setdefault((one["kind"], one["job"], one["limit"], step), []).append(one)
    sentences = []
    for copies in alike.values():
        weakest = min(copies, key=itemgetter("share"))
        others = f", and {len(copies) - 1} more like it," if len(copies) > 1 else ""
        limit = f"the {_limit(weakest, state)} for {_whose(weakest)}{others}"
        sentences.append(f"{limit} is not protected: {tolerance_in_words(weakest)}")
    return sentences


def late_in_words(job: str, due: int, by: int, state: State, ends: str = "will end") -> str:
    return f"job {job} {ends} {duration_text(by, state)} after its due time of {time_text(due, state)}"


def _whose(limit: Data) -> str:
    return f"{limit['object']} of job {limit['job']}" if "object" in limit else f"job {limit['job']}"


def _limit(limit: Data, state: State) -> str:
    where = f" at {path_text(tuple(limit['node']))}" if "node" in limit else ""
    amount = (time_text if limit["kind"] == "deadline" else duration_text)(limit["limit"], state)
    return f"{_LIMITS[limit['kind']]} of {amount}{where}"


def _outage_in_words(down: Data, state: State) -> str:
    words = "" if down["until"] is None else f" until {time_text(down['until'], state)}"
    if "other_until" in down:
        words += f", but another outage lasts until {time_text(down['other_until'], state)} unless `up` ends it"
    return words


def as_data(event: Event, state: State, *, whole: bool = False) -> Data:
    """Unless `whole`, without the files and commands that it carries."""
    return {
        "seq": event.seq,
        "time": round(event.time, 3),
        "wall": datetime.fromtimestamp(event.wall, timezone.utc).isoformat(timespec="milliseconds"),
        "kind": str(event.kind),
        "sender": event.sender,
        "text": sentence(event, state),
        "data": {name: value for name, value in event.data.items() if whole or name not in _BULKY},
    }
