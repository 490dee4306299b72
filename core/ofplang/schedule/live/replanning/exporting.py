"""The run as an execution document: whole and verified, for one job, or as far back as the dashboard looks."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ofplang.schedule.api import Refused
from ofplang.schedule.api.solving import Found
from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.extensions import SECTIONS, ByJob
from ofplang.schedule.execution.work import MOVE, REFILL, STEP, key_of
from ofplang.schedule.live.replanning.answers import reasons_for
from ofplang.schedule.live.replanning.planning import Search, case_of, document_to_plan, plan_document, replan
from ofplang.schedule.live.state import retirement, terms, times
from ofplang.schedule.live.state.apply import after
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.lone_job import without_job_name
from ofplang.schedule.live.state.misses import standing_misses
from ofplang.schedule.live.state.plan import META_BY_JOB, Plan
from ofplang.schedule.live.state.record import cancelled, history_of, setup_history, status_document
from ofplang.schedule.live.state.retirement import Archive, attempts_of, past_jobs, retirement_of
from ofplang.schedule.live.state.run import RunSettings, State
from ofplang.schedule.lowering.plan.regions import with_regions

NO_SEARCH = Search(0)
"""A planner then gives its start, which is the plan in force timed anew unless it can build a better one."""
_OF_ANY_JOB = ("time", "now", "x-keep-going", "x-start", "x-zone", "x-states")
_FILE_NAMES = ("workflow", "environment", "status")


class Export(NamedTuple):
    document: Data
    reasons: tuple[str, ...] = ()
    """Why the rest has no plan, and is listed as cancelled."""


def export(
    state: State, plan: Plan, now: int, archive: Archive, job: str | None = None, *, as_is: bool = False
) -> Export | None:
    """None if the run has had no such job.

    Once anything is late, the plan in force no longer verifies as it stands. So what is left is planned from now.
    """
    events = list(archive(job))
    past = past_jobs(events, state) | _unretired(state, plan, now)
    if job in past:
        return Export(without_job_name(_one_past_job(past[job], state), state))
    if job is not None:
        found = _open_jobs(state, plan, now, as_is) if job in state.workflows else None
        return found and found._replace(
            document=without_job_name(_one_open_job(job, found.document, state, as_is), state)
        )
    whole = _with_finished_jobs(state, past, events)
    document, reasons = _open_jobs(whole, plan, now, as_is)
    if reasons and whole is not state:  # an old job may name what the laboratory no longer has
        whole, (document, reasons) = state, _open_jobs(state, plan, now, as_is)
    others = [one for one in past.values() if one["job"] not in whole.workflows]
    return Export(without_job_name(_with_past_jobs(document, others), state), reasons)


def recent_record(state: State, plan: Plan, now: int, archive: Archive) -> Data:
    """The plan in force as it stands, with the jobs that have ended lately."""
    retired = list(retirement.recent_jobs(state, archive).values())
    past = [*retired, *_unretired(state, plan, now).values()]
    document = _as_it_stands(state, plan, now)
    refills = history_of((refill for one in retired for refill in attempts_of(one["record"], "refills")), now)
    ahead = [*_parkings(document, plan), *_decisions(document, state, plan)]
    document |= {"activities": [*refills, *document["activities"], *ahead]}
    setups = setup_history((setup for one in retired for setup in attempts_of(one["record"], "setups")), now)
    document |= _filled({"x-setups": [*setups, *document.get("x-setups", ())]})
    return without_job_name(_with_past_jobs(document, past), state)


def _parkings(document: Data, plan: Plan) -> list[Entry]:
    """The plan's relays at which a plate parks, each at the time that the document has for the move before it."""
    parked = [entry for entry in plan.document["activities"] if "x-parked" in entry]
    moves = {key_of(entry): entry for entry in document["activities"] if parked and entry["kind"] == MOVE}
    found = ((relay, moves.get(key_of(relay | {"seq": relay["seq"] - 1}))) for relay in parked)
    return [relay | {"start": move["end"], "end": move["end"]} for relay, move in found if move]


def _decisions(document: Data, state: State, plan: Plan) -> list[Entry]:
    if all(decision.is_made for decision in plan.decisions):
        return []
    return [entry for entry in _with_gates(document, state)["activities"] if entry["kind"] == "decision"]


def _unretired(state: State, plan: Plan, now: int) -> dict[str, Data]:
    """A job that has only just been withdrawn, or that release 1.0.0 withdrew, has not been retired yet."""
    return {job: retirement_of(job, state, plan) | {"removals": [], "at": now} for job in sorted(state.withdrawn)}


def _open_jobs(state: State, plan: Plan, now: int, as_is: bool) -> Export:
    if as_is or not state.roster:
        return Export(_with_gates(_as_it_stands(state, plan, now), state))
    try:
        return Export(_written(replan(state, plan, now, NO_SEARCH), state))
    except Refused as refusal:
        return Export(_cut_short(state, plan, now), reasons_for(refusal))


def _as_it_stands(state: State, plan: Plan, now: int) -> Data:
    return _unplanned(status_document(state, plan, now), state, plan)


def _with_gates(status: Data, state: State) -> Data:
    """A status in the form that files have, unless it can no longer be read with the run's workflows."""
    with suppress(Refused):
        if state.roster and (case := case_of(state, status)).document:
            works = {job.id: job.work for job in case.jobs}
            return with_regions(status, works, case.document, case.environment.parking)
    return status


def _cut_short(state: State, plan: Plan, now: int) -> Data:
    """The record that the run would have if nothing more were started."""
    document = document_to_plan(state, plan, now, frozenset(state.jobs))
    with suppress(Refused):
        return _written(plan_document(state, document, NO_SEARCH), state)
    return _with_gates(_unplanned(document, state, plan), state)


def _unplanned(document: Data, state: State, plan: Plan) -> Data:
    """Where nothing was planned, nothing was minimised."""
    blocked = [one.as_data() for one in plan.blocked]
    meta = {"limits_missed": standing_misses(plan.misses, state), "blocked": blocked, "limits_at_risk": plan.risks}
    meta |= {"late": plan.late, "limits_unprotected": plan.unprotected}
    meta = {name: [one for one in entries if one["job"] in state.workflows] for name, entries in meta.items()}
    hours = {"hours": state.workcell.hours} if state.workcell.hours else {}
    written = _filled(meta) | hours | {"times_rounded": True}
    return {name: value for name, value in document.items() if name != "objective"} | {"meta": written}


def _written(found: Found, state: State) -> Data:
    """The whole numbers of a document can show a miss where the service's own clock shows none."""
    plan = found.lowered.as_written(found.rendered.plan)
    meta = {name: value for name, value in plan["meta"].items() if name not in _FILE_NAMES}
    misses = [*meta.pop("limits_missed", ()), *meta.pop("within_rounding", ())]
    real = [miss for miss in standing_misses(misses, state) if miss["job"] in state.workflows]
    split = {"limits_missed": real, "within_rounding": [miss for miss in misses if miss not in real]}
    return plan | {"meta": meta | _filled(split)}


def _with_finished_jobs(state: State, past: dict[str, Data], events: list[Event]) -> State:
    """The state with the finished jobs, refills, setups and outages that retirement took out of it."""
    if not (records := [event.data["record"] for event in events if event.kind is EventKind.RETIRED]):
        return state
    open_jobs = state.roster
    for one in past.values():
        if one["state"] == "finished":
            state = after(state, (EventKind.RESTORED, one), state.time)
    of_the_lab = (one for record in records for part in ("refills", "setups") for one in attempts_of(record, part))
    downtime = [*(entry for record in records for entry in record["downtime"]), *terms.downtime(state)]
    downtime = [entry for entry in downtime if entry["machine"] in state.machine_names]
    return terms.with_sections(state, {"x-downtime": downtime})._replace(
        roster=(*state.roster[len(open_jobs) :], *open_jobs),
        attempts=state.attempts.update({one.key: one for one in of_the_lab}),
    )


def _with_past_jobs(document: Data, past: list[Data]) -> Data:
    if not past:
        return document
    jobs = [{"id": one["job"], "state": one["state"], "activities": _activities(one)} | _barcodes(one) for one in past]
    misses = [miss for one in past for miss in one["record"]["missed"]] + document["meta"].get("limits_missed", [])
    return document | {"x-past-jobs": jobs, "meta": document["meta"] | _filled({"limits_missed": misses})}


def _barcodes(past: Data) -> Data:
    return {key: value for key, value in past["record"]["entry"].items() if key == "x-barcodes"}


def _one_open_job(job: str, whole: Data, state: State, as_is: bool) -> Data:
    """Setups and batches depend on other jobs' work. If it may have any ahead, it is planned as if it were alone."""
    document = _only(job, whole)
    has_setups = bool(state.workcell.changeovers or state.workcell.travel)
    pending = (entry for entry in document["activities"] if _is_pending(entry))
    if as_is or not any(has_setups or "x-batched" in entry for entry in pending):
        return document
    alone = state._replace(roster=tuple(document["jobs"]), settings=_for_one_job(state))
    with suppress(Refused):
        return _written(plan_document(alone, document, NO_SEARCH), alone)
    return document


def _for_one_job(state: State) -> RunSettings:
    return state.settings._replace(ignore_resources=True, planner="greedy")


def _one_past_job(past: Data, state: State) -> Data:
    """It is planned as if it had the laboratory to itself, which fills in its relays and what it has left undone."""
    now = max([past["at"], *(removal["at"] for removal in past["removals"])])
    gaps = [gap for gap in state.terms.get("x-gaps", ()) if "job" not in gap]
    empty = State(environment=state.environment, terms={"x-gaps": gaps, **times.start_of(state)})
    alone = after(empty._replace(settings=_for_one_job(state)), (EventKind.RESTORED, past), now)
    document = status_document(alone, None, now) | {"activities": _activities(past), "meta": {}}
    with suppress(Refused):  # it may name what the laboratory no longer has
        found = plan_document(alone, document, NO_SEARCH)
        is_over = not any(map(_is_pending, found.rendered.plan["activities"]))
        document = _written(found, alone) if is_over else _cut_short(alone, Plan(found.rendered.plan, {}), now)
    return _only(past["job"], document)


def _is_pending(entry: Entry) -> bool:
    return "status" not in entry and entry["kind"] in (STEP, MOVE, REFILL)


def _activities(past: Data) -> list[Entry]:
    history = history_of(attempts_of(past["record"]), past["at"])
    end = max((entry["end"] for entry in history), default=past["at"])
    return [*history, *(cancelled(entry, end) for entry in past["record"]["undone"])]


def _only(job: str, document: Data) -> Data:
    """What belongs to the whole laboratory is left out: its stocks, refills, setups and objective."""

    def own(entries: Iterable[Data]) -> list[Data]:
        return [entry for entry in entries if entry.get("job", job) == job]

    def without_draws(entry: Data) -> Data:
        return {name: value for name, value in entry.items() if name != "consumption" or "status" in entry}

    lists = {section.key: own(document.get(section.key, ())) for section in SECTIONS if section.is_list_by_job}
    mappings = {}
    for section in SECTIONS:
        if section.by_job is ByJob.KEYS:
            stated = document.get(section.key)
            value = stated.get(job) if isinstance(stated, dict) else stated
            if value is not None:
                mappings[section.key] = {job: value}
    return {
        **{name: document[name] for name in _OF_ANY_JOB if name in document},
        "jobs": [entry for entry in document["jobs"] if entry["id"] == job],
        **_filled(lists),
        **mappings,
        "activities": [without_draws(entry) for entry in document["activities"] if entry.get("job") == job],
        "meta": _filled({name: own(document["meta"].get(name, ())) for name in META_BY_JOB}),
    }


def _filled(lists: dict[str, list[Data]]) -> Data:
    return {name: entries for name, entries in lists.items() if entries}
