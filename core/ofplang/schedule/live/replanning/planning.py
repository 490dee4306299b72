"""From a run's state to its next plan."""

from __future__ import annotations

import json
from collections.abc import Container, Hashable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from ofplang.schedule import lowering
from ofplang.schedule.api import Cancel, JobInput, Outcome, Refused
from ofplang.schedule.api.assessing import RunSoFar
from ofplang.schedule.api.case import Case, read_case
from ofplang.schedule.api.solving import Found, make_request, solve
from ofplang.schedule.documents import Data, Environment, Source, load, read_environment
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.execution.graph import graph_of
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.execution.relations import Relations, relations_of
from ofplang.schedule.execution.reserve.finding import reserve_of
from ofplang.schedule.execution.reserve.pieces import Premises
from ofplang.schedule.execution.work import load_key
from ofplang.schedule.live.dispatch.order import as_plan, exact_times, loads_and_setups, with_reserve
from ofplang.schedule.live.replanning.answers import THE_RUN
from ofplang.schedule.live.replanning.data_flow import with_data_flow, without_bulky_readings
from ofplang.schedule.live.replanning.environments import handling_in
from ofplang.schedule.live.replanning.plan_decisions import with_decisions
from ofplang.schedule.live.state.decisions import overturned_jobs
from ofplang.schedule.live.state.plan import Handling, Plan, is_to_do
from ofplang.schedule.live.state.record import status_document
from ofplang.schedule.live.state.run import State
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.limits import gaps
from ofplang.schedule.lowering.past.log import read_log
from ofplang.schedule.lowering.roster import JobRun, enrol, no_document

QUICK_PLANNER = "greedy"
_LOADING_TRIES = 12
_FIRST_DELAY_SECONDS = 30


class Search(NamedTuple):
    seconds: float
    cancel: Cancel | None = None
    may_hold_back: bool = True
    """Whether plates that have not begun may be left out, if there is no plan with them."""
    keeps_order: bool = False
    """Whether the plan in force is only timed anew, as long as that leaves its limits no less safe."""
    is_quick: bool = False
    """Whether the plan is only built, by `QUICK_PLANNER`, and is given up if that finds none."""


QUICKLY = Search(0, is_quick=True)


def next_plan(state: State, plan: Plan, now: int, search: Search) -> Plan:
    """Raises `Refused` if there is none."""
    if not state.roster:
        document: Data = status_document(state, None, now) | {"meta": {}}
        graph = graph_of(document, {}, Relations(), loads_and_setups(document, state), {})
        return as_plan(document, graph, state, lambda _: Handling())
    return to_carry_out(replan(without_bulky_readings(state), plan, now, search), state, _shares_left_by(plan))


def replan(state: State, plan: Plan, now: int, search: Search) -> Found:
    """Raises `Refused` if there is no plan."""
    documents = list(_with_loading_put_off(document_to_plan(state, plan, now), state))
    if len(documents) > 1:
        for document in documents:
            with suppress(Refused):
                return plan_document(state, document, search._replace(may_hold_back=False), plan)
    return plan_document(state, documents[0], search, plan)


def document_to_plan(state: State, plan: Plan, now: int, given_up: frozenset[str] = frozenset()) -> Data:
    """A job is stopped by cancelling its work. Where a decision has changed that work, a first plan lists it."""
    document = status_document(state, plan, now, given_up)
    if not overturned_jobs(plan, state).isdisjoint(state.stopped_jobs | given_up):
        with suppress(Refused):
            listing = plan_document(state, document, Search(0)).rendered.plan
            return status_document(state, Plan(listing, {}), now, given_up)
    return document


def plan_document(state: State, document: Data, search: Search, old: Plan | None = None) -> Found:
    """If the seconds are too few to find any plan, the usual time limit is allowed. Raises `Refused`."""
    case, settings = case_of(state, document), state.settings
    run = RunSoFar(
        default_overrun=LIVE_DEFAULT,
        loads_and_setups=partial(loads_and_setups, state=state),
        begun=exact_times(state),
        shares=old and _shares_left_by(old),
        shortest={spread.name: spread.shortest for spread in old.spreads} if old else {},
        keeps_order=search.keeps_order and state.revision == state.plan_revision,
    )
    planner = QUICK_PLANNER if search.is_quick else settings.planner
    for limit in (search.seconds,) if search.is_quick else (search.seconds, None):
        request = make_request(planner, None, limit, settings.seed, settings.workers, cancel=search.cancel)
        report, found = solve(case, request, may_hold_back=search.may_hold_back, run=run)
        if found:
            return found
        if report.outcome != Outcome.UNKNOWN:
            break
    raise Refused(report.diagnostics)


def to_carry_out(found: Found, state: State, exposed: Container[Hashable] = ()) -> Plan:
    """Raises `Refused` if the moves of some instant are too entangled to be put in order."""
    document, environment = found.rendered.plan, found.lowered.lab.environment
    order = found.rendered.release_order()
    if order is None:
        message = "the plan has too many moves of no length at one time to carry out: give the routes a duration"
        raise Refused([environment.source.error("plan_not_found", message, ("transports",))])
    relations = relations_of(found.lowered.gap_pairs)
    graph = graph_of(document, order, relations, loads_and_setups(document, state), found.shortest)
    overruns, machines = Overruns(environment, LIVE_DEFAULT), found.lowered.problem.machines
    reserve = reserve_of(graph, document, Premises(overruns, machines, exact_times(state), exposed))
    plan = with_reserve(as_plan(document, graph, state, handling_in(environment)), reserve)
    return with_decisions(with_data_flow(plan, found.lowered.runs, state.settings), found.lowered.runs, state)


def _shares_left_by(plan: Plan) -> dict[Hashable, float]:
    return {limit_of(one): one.get("share", 0) for one in (*plan.misses, *plan.unprotected)}


def case_of(state: State, document: Data) -> Case:
    jobs = [JobInput(job, state.workflows[job], f"the workflow of {job}") for job in state.jobs]
    settings = lowering.Settings(0, state.settings.ignore_resources, state.settings.max_transport_legs)
    environment = _environment(json.dumps(state.environment))
    case = read_case(jobs, environment, load(document, THE_RUN), settings)
    if any("job" not in gap for gap in document.get("x-gaps", ())):
        # A gap for any job may have been meant for one that has left. It still holds for those to come.
        used = {pair.gap.path[-1] for gap_pairs in _gaps(case).values() for pair in gap_pairs}
        kept = [gap for place, gap in enumerate(document["x-gaps"]) if place in used or "job" in gap]
        if kept != document["x-gaps"]:
            return read_case(jobs, environment, Source(THE_RUN, document | {"x-gaps": kept}), settings)
    return case


@lru_cache(maxsize=1)
def _environment(text: str) -> Environment:
    """It seldom changes between plans, and a laboratory with many bays has very many routes to write out."""
    return read_environment(load(json.loads(text), "the environment"))


def _gaps(case: Case) -> dict[JobRun, list[gaps.GapPair]]:
    document = case.document or no_document()
    unheeded = Findings(document.source)  # planning reports them
    return gaps.match_gaps(enrol(case.jobs, document, read_log(document), unheeded), document, (), unheeded)


def _with_loading_put_off(document: Data, state: State) -> Iterator[Data]:
    """A job's inputs cannot be put on a spot that other work has not left, so its release moves back with that work.

    It moves not at all, then as far as the work under way is late, and then twice as far each time.
    """
    now = document["now"]
    unloaded = {job for job in state.loaded_on_request if is_to_do(load_key(job), state)}
    releases = [job["release"] for job in document["jobs"] if job["id"] in unloaded]
    if not releases:
        yield document
        return
    rest = [entry for entry in document["activities"] if entry.get("status") in (None, "running")]
    under_way = max((entry["end"] for entry in rest if "status" in entry), default=now)
    late = under_way - min((entry["start"] for entry in rest if "status" not in entry), default=under_way)
    overdue = max(0, now + 1 - min(releases))
    first = late if late > 0 else max(1, int(_FIRST_DELAY_SECONDS / state.tick_seconds))
    for delay in (0, *(first * 2**count for count in range(_LOADING_TRIES))):
        jobs = [
            job | {"release": job["release"] + overdue + delay} if job["id"] in unloaded else job
            for job in document["jobs"]
        ]
        yield document | {"jobs": jobs}
