"""A new run: its inputs and its first plan."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ofplang.schedule.api import Refused, ScheduleReport
from ofplang.schedule.api.assessing import RunSoFar
from ofplang.schedule.api.case import Case
from ofplang.schedule.api.solving import solve
from ofplang.schedule.diagnostics import Diagnostic, warning
from ofplang.schedule.documents import Data, dump
from ofplang.schedule.documents.extensions import SECTIONS, InNewRun
from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.execution.work import marked
from ofplang.schedule.live.replanning.answers import announcement, newly_unprotected
from ofplang.schedule.live.replanning.data_flow import readings_required, values_not_given
from ofplang.schedule.live.replanning.environments import commands_of, workcell_of
from ofplang.schedule.live.replanning.planning import to_carry_out
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.lone_job import with_job_name
from ofplang.schedule.live.state.run import RunSettings, State
from ofplang.schedule.live.state.terms import with_expansions_of
from ofplang.schedule.live.store.folder import Folder, write_private
from ofplang.schedule.live.store.log import create_log, pack
from ofplang.schedule.live.store.tokens import Tokens
from ofplang.schedule.planning.request import Request

_KEPT_SECTIONS = ("inventories", "occupied", *(one.key for one in SECTIONS if one.in_new_run is InNewRun.KEPT))
_REFUSED_SECTIONS = tuple(one.key for one in SECTIONS if one.in_new_run is InNewRun.REFUSED)


class NewRun(NamedTuple):
    """What a run's log begins with."""

    events: list[Event]
    packed_plan: bytes

    @property
    def state(self) -> State:
        return reduce(apply, self.events, State())


def create(
    folder: Folder, case: Case, request: Request, settings: RunSettings, hooks: Sequence[Data] = ()
) -> ScheduleReport:
    """The folder is made only if the report has a plan. Raises `Refused` or `UsageError`."""
    folder.check_unused()
    report, new = new_run(case, request, settings)
    if new is None:
        return report
    state = new.state
    report = replace(report, diagnostics=[*report.diagnostics, *_warnings_about_data(case, state)])
    with folder.being_made():
        folder.copy_inputs(state)
        if hooks:
            write_private(folder.hooks, dump({"hooks": list(hooks)}, "yaml"))
        Tokens(folder)
        create_log(folder, new.events, {state.plan_seq: new.packed_plan})
    return report


def new_run(case: Case, request: Request, settings: RunSettings) -> tuple[ScheduleReport, NewRun | None]:
    """There is a run only if the report has a plan. Raises `Refused`."""
    commands_of(case.environment)
    _check_no_history(case)
    report, found = solve(case, request, run=RunSoFar(LIVE_DEFAULT))
    if found is None:
        return report, None
    rendered = found.rendered
    is_lone = case.jobs[0].id is None
    document = {"now": 0} | (with_job_name(rendered.plan) if is_lone else rendered.plan)
    if is_lone:
        case = case._replace(jobs=[case.jobs[0]._replace(id=LONE_JOB)])
    now, wall = document["now"], time.time()
    created = Event(1, now, wall, EventKind.CREATED, _inputs(case, document, settings, is_lone))
    state = apply(State(), created)
    plan = to_carry_out(found._replace(rendered=rendered._replace(plan=document)), state)
    events = [created, Event(2, now, wall, EventKind.PLANNED, announcement(plan, state, 1, "it is the first"))]
    notices = [*((EventKind.LIMIT_MISSED, miss) for miss in plan.misses), *newly_unprotected(plan, (), state)]
    events += [Event(seq, now, wall, *notice) for seq, notice in enumerate(notices, 3)]
    return report, NewRun(events, pack(plan))


def _warnings_about_data(case: Case, state: State) -> Iterator[Diagnostic]:
    for entry, job in zip(state.roster, case.jobs, strict=True):
        for words in values_not_given(entry, job.workflow) if job.workflow else ():
            yield replace(warning("value_not_given", words), file=job.file)
    required = {words: job.file for job in case.jobs for words in readings_required(job.work, state.settings)}
    for words, file in required.items():
        yield replace(warning("readings_required", words), file=file)


def _check_no_history(case: Case) -> None:
    document = case.document
    if document and (records := document.steps or document.legs or document.refills or document.setups):
        message = "a run begins before any work has started, and keeps its own history: write `activities: []`"
        raise Refused([document.source.error("run_has_history", message, records[0].path)])
    for key in _REFUSED_SECTIONS:
        if document and document.plain.get(key):
            message = f"a run begins with a plan for all of its work, and sets {key} itself when it must: remove it"
            raise Refused([document.source.error("run_has_history", message, (key,), at_key=True)])


def _inputs(case: Case, plan: Data, settings: RunSettings, is_lone: bool) -> Data:
    places = {workflow: place for place, workflow in enumerate(dict.fromkeys(job.workflow for job in case.jobs))}
    given = case.document.plain if case.document else {}
    asked = given.get("objective")
    objective = {"objective": {"kind": asked["kind"]}} if asked else {}
    first_spelling = {job["id"].lower(): job["id"] for job in reversed(plan["jobs"])}
    respelt = [job["id"] for job in plan["jobs"] if job["id"] != first_spelling[job["id"].lower()]]
    return {
        "folders": {job: marked(job) for job in respelt},
        "settings": settings._asdict(),
        "environment": case.environment.source.data,
        "workcell": workcell_of(case.environment),
        "workflows": [workflow.plain for workflow in places if workflow],
        "workflow_of": {job.id: places[job.workflow] for job in case.jobs},
        "roster": with_expansions_of(given.get("jobs") or [given | {"id": LONE_JOB}], plan["jobs"]),
        "terms": {name: plan[name] for name in _KEPT_SECTIONS if name in plan} | objective,
        "lone_job": LONE_JOB if is_lone else None,
    }
