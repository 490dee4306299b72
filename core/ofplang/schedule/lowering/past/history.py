"""Lining the log up with the workflows, and checking that it tells a story that could have happened."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from ofplang.schedule.documents import Document, Endpoint, LegRecord, StepRecord, did_you_mean
from ofplang.schedule.documents.node_paths import GATE, pattern_of
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.past.log import Log, WorkRecord, describe, inputs_of, outputs_of
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.workflow import BOUNDARY, Arc, End, path_text


class Whereabouts(NamedTuple):
    """Where the facts put an Object, and from when it may leave. A faulty log may not say where."""

    spot: str | None
    since: int


def match_history(runs: Sequence[JobRun], log: Log, document: Document, findings: Findings) -> None:
    """Fill in each run's `started`, `legs` and `gate_legs`."""
    steps: dict[str | None, list[StepRecord]] = {}
    legs: dict[str | None, list[LegRecord]] = {}
    for step in log.steps:
        steps.setdefault(step.job, []).append(step)
    for leg in log.legs:
        legs.setdefault(leg.job, []).append(leg)
    gate_legs: dict[str | None, dict[Endpoint, list[LegRecord]]] = {}
    for (job, source), reported in document.gate_legs.items():
        gate_legs.setdefault(job, {})[source] = reported
    for run in runs:
        if run.id in steps:
            _match_steps(run, steps.pop(run.id), findings)
        if run.id in legs:
            _match_legs(run, legs.pop(run.id), findings)
        if run.id in gate_legs:
            _match_gate_legs(run, gate_legs[run.id], findings)
    if strays := steps.get(None) or legs.get(None):
        message = "the history belongs to no job, as the document has no `jobs`: give its one workflow without a name"
        findings.error("job_roster_mismatch", message, strays[0].path)


def check_history(run: JobRun, findings: Findings) -> None:
    """Nothing started before its release, or before what it waits for; no Object jumped from spot to spot."""
    if not (run.has_begun or run.gate_legs):
        return
    _check_release(run, findings)
    for before, after in run.work.precedences:
        goes_on_without = before in run.dropped and after not in run.arcs_into
        if (step := run.started.get(after)) and not goes_on_without:
            _check_after(step, run, before, "status_time_inconsistent", findings)
    for index, arc in enumerate(run.work.arcs):
        if legs := run.gate_legs.get(index) or run.legs.get(index):
            _check_departure(run, arc, legs[0], findings)
            for earlier, later in pairwise(legs):
                _check_handover(earlier, earlier.destination, later, later.origin, findings)
        if step := run.started.get(arc.target.step):
            _check_arrival(arc, run.legs.get(index), step, findings)


def whereabouts(run: JobRun, index: ArcId) -> Whereabouts | None:
    """None if the step that gives the arc's Object has yet to start."""
    if legs := run.legs.get(index):
        return Whereabouts(legs[-1].destination, legs[-1].end)
    source = run.work.arcs[index].source
    if source.step == BOUNDARY:
        return Whereabouts(run.inputs[source.port, source.index], run.release)
    step = run.started.get(source.step)
    return Whereabouts(outputs_of(step).get(source.port), step.end) if step else None


def legs_until_delivered(run: JobRun, index: ArcId) -> int | None:
    """How many completed legs first took a final output where it may rest. Later ones are not the job's work."""
    arc = run.work.arcs[index]
    if arc.target.step == BOUNDARY:
        destination = run.destination(arc)
        for count, leg in enumerate(run.legs.get(index, ()), 1):
            if leg.status == "completed" and destination in (None, leg.destination):
                return count
    return None


def completion_reached(run: JobRun) -> int:
    ends = [legs[(legs_until_delivered(run, index) or len(legs)) - 1].end for index, legs in run.legs.items()]
    return max([0, *ends, *(step.end for step in run.started.values())])


def _match_steps(run: JobRun, records: list[StepRecord], findings: Findings) -> None:
    for record in records:
        index = run.work.step_ids.get(record.node)
        if index is None:
            _report_unknown_step(run, record, findings)
        elif (process := run.work.steps[index].process) != record.process:
            message = f"{describe(record)} runs {process}, not {record.process}: correct its `process` or `node`"
            findings.error(
                "status_process_mismatch", message, (*record.path, "process"), like=(process, record.process)
            )
        elif run.started.setdefault(index, record) is not record:
            _report_duplicate(record, findings)


def _report_unknown_step(run: JobRun, record: StepRecord, findings: Findings) -> None:
    like = run.file, pattern_of(record.node)
    if not findings.repeats("status_node_unknown", like):
        message = f"{run.file} has no {describe(record)}: correct the `node`{_nearest_step(run, record)}"
        findings.error("status_node_unknown", message, (*record.path, "node"), like=like)


def _nearest_step(run: JobRun, record: StepRecord) -> str:
    indices = [part for part in record.node if isinstance(part, int)]
    paths = (step.path for step in run.work.steps if [i for i in step.path if isinstance(i, int)] == indices)
    return did_you_mean(path_text(record.node), map(path_text, paths))


def _match_legs(run: JobRun, records: list[LegRecord], findings: Findings) -> None:
    arcs = run.work.arcs
    ids = {arc.source[1:]: index for index, arc in enumerate(arcs)}
    for record in sorted(records, key=attrgetter("seq")):
        index = ids.get(record.arc[0])
        # Where a decision lies on an arc, a move may have been reported before its target was known.
        if index is None or (record.arc[1] != arcs[index].target[1:] and not run.work.decisions_on(arcs[index])):
            _report_unknown_arc(run, record, findings)
        elif (legs := run.legs.setdefault(index, [])) and legs[-1].seq == record.seq:
            _report_duplicate(record, findings)
        else:
            legs.append(record)


def _match_gate_legs(run: JobRun, reported: Mapping[Endpoint, list[LegRecord]], findings: Findings) -> None:
    ids = {arc.source[1:]: index for index, arc in enumerate(run.work.arcs)}
    for source, legs in reported.items():
        index = ids.get(source)
        sections = [] if index is None else run.work.sections_of(run.work.arcs[index])
        if stray := next((leg for leg in legs if leg.arc not in sections), None):
            _report_unknown_arc(run, stray, findings)
        elif index is not None:
            run.gate_legs[index] = legs


def _report_unknown_arc(run: JobRun, record: LegRecord, findings: Findings) -> None:
    source, target = (End(BOUNDARY, *end) for end in record.arc)
    message = f"no Object goes from {source} to {target}{of_job(run.id)} in {run.file}: correct the `arc`"
    if GATE in source.node:
        message += ", or report the move into that gate, even if it stays on one spot"
    like = pattern_of(source.node), source.port, pattern_of(target.node), target.port
    findings.error("status_arc_unknown", message, (*record.path, "arc"), like=like)


def _report_duplicate(record: WorkRecord, findings: Findings) -> None:
    remedy = "keep one entry" if isinstance(record, StepRecord) else "keep one entry, or give each leg its own `seq`"
    findings.error("status_duplicate", f"{describe(record)} is reported twice: {remedy}", record.path, like=remedy)


def _check_release(run: JobRun, findings: Findings) -> None:
    records: list[WorkRecord] = [*run.started.values(), *(legs[0] for legs in (run.legs | run.gate_legs).values())]
    first = min(records, key=attrgetter("start"))
    if run.entry and first.start < run.release:
        message = (
            f"job {run.id} is released at {run.release}, but {describe(first)} started at {first.start}: "
            f"make its `release` {first.start} or less"
        )
        findings.error("release_after_history", message, (*run.entry.path, "release"))


def _check_departure(run: JobRun, arc: Arc, leg: LegRecord, findings: Findings) -> None:
    if arc.source.step == BOUNDARY:
        return
    if step := run.started.get(arc.source.step):
        _check_handover(step, outputs_of(step).get(arc.source.port), leg, leg.origin, findings)
    else:
        _check_after(leg, run, arc.source.step, "broken_transport_chain", findings)


def _check_arrival(arc: Arc, legs: list[LegRecord] | None, step: StepRecord, findings: Findings) -> None:
    if legs:
        _check_handover(legs[-1], legs[-1].destination, step, inputs_of(step).get(arc.target.port), findings)
        return
    message = (
        f"{describe(step)} is {step.status}, but no move has brought {arc.object} to it: "
        "report that move as completed, even if it stays on one spot"
    )
    findings.error("broken_transport_chain", message, step.path, like="no move")


def _check_handover(
    giver: WorkRecord,
    left: str | None,
    taker: WorkRecord,
    found: str | None,
    findings: Findings,
) -> None:
    _check_order(giver, taker, "broken_transport_chain", findings)
    if left and found and left != found:
        message = (
            f"{describe(taker)} takes its Object from {found}, but {describe(giver)} left it on {left}: "
            "correct the spot, or report the move between them"
        )
        findings.error("broken_transport_chain", message, taker.path, like="jump")


def _check_after(record: WorkRecord, run: JobRun, before: int, code: str, findings: Findings) -> None:
    if earlier := run.started.get(before):
        _check_order(earlier, record, code, findings)
        return
    message = (
        f"{describe(record)} is {record.status}, but {path_text(run.work.steps[before].path)}, "
        "which it waits for, has not started: report that step as completed"
    )
    findings.error(code, message, record.path, like="not started")


def _check_order(earlier: WorkRecord, later: WorkRecord, code: str, findings: Findings) -> None:
    if earlier.status != "completed":
        message = (
            f"{describe(later)} is {later.status}, but {describe(earlier)}, which it waits for, is "
            f"{earlier.status}: correct the status of one of them"
        )
        findings.error(code, message, later.path, like="not completed")
    elif earlier.end > later.start:
        message = (
            f"{describe(later)} starts at {later.start}, but {describe(earlier)}, which it waits for, ends at "
            f"{earlier.end}: correct one of the times"
        )
        findings.error("status_time_inconsistent", message, (*later.path, "start"), like="too early")
