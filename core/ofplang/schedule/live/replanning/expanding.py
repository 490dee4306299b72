"""A job's work as it would be with more readings. The service must know that before it takes them."""

from __future__ import annotations

from collections.abc import Mapping

from ofplang.schedule.api.jobs import expand_job
from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Data, load, read_document
from ofplang.schedule.documents.extensions import JOB_SECTIONS
from ofplang.schedule.execution.work import STEP, Key, job_of
from ofplang.schedule.live.replanning.answers import THE_RUN
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.run import State, Status
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import MAX_STEPS, Work, read_workflow
from ofplang.schedule.workflow.known import StatedValues


def check_expands(readings: Mapping[Key, Data], state: State, plan: Plan) -> None:
    """Raises `BadReport` if the run could not be planned with those readings, which are by step."""
    jobs = sorted(set(map(job_of, readings)))
    try:
        steps = sum(len(work_with(readings, job, state).steps) for job in jobs)
    except Refused as refusal:
        reason = next(found.message for found in refusal.diagnostics if found.is_error)
    else:
        steps += sum(entry["kind"] == STEP and entry["job"] not in jobs for entry in plan.document["activities"])
        if steps <= MAX_STEPS:
            return
        reason = f"the run would have more than {MAX_STEPS:,} steps"
    ports = listed(port for outputs in readings.values() for port in outputs)
    raise BadReport(f"the workflow cannot go on with {ports} from {listed(readings)}: {reason}")


def work_with(readings: Mapping[Key, Data], job: str, state: State) -> Work:
    """Skipped steps are still in it. A rest that has reported counts as completed. Raises `Refused`."""
    known = {
        tuple(skip["node"]): skip.get("outputs", {}) for skip in state.terms.get("x-skipped", ()) if skip["job"] == job
    }
    for key, attempt in state.attempts.items():
        outputs = readings.get(key, attempt.outputs if attempt.status in (Status.RUNNING, Status.COMPLETED) else {})
        if outputs and job_of(key) == job:
            known[tuple(attempt.entry["node"])] = outputs
    entry = state.roster_entry(job)
    terms = {name: entry[name] for name in JOB_SECTIONS if name in entry}
    document = read_document(load(terms | {"activities": []}, THE_RUN))
    workflow = read_workflow(state.workflows[job], f"the workflow of {job}")
    return expand_job(workflow, None, document, {node: StatedValues(outputs, ()) for node, outputs in known.items()})
