"""Each job's workflow, expanded with what the document says of that job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ofplang.schedule.api.diagnostic_set import DiagnosticSet
from ofplang.schedule.diagnostics import Diagnostic, Refused
from ofplang.schedule.documents import Data, Document, Path, RosterEntry
from ofplang.schedule.documents.barcodes import barcodes_shared_by_jobs
from ofplang.schedule.documents.extensions import JOB_SECTIONS
from ofplang.schedule.documents.node_paths import pattern_steps
from ofplang.schedule.lowering import GivenJob
from ofplang.schedule.workflow import MAX_STEPS, NodePath, Work, Workflow, expand
from ofplang.schedule.workflow.known import Assumption, Known, StatedValues
from ofplang.schedule.workflow.regions import BRANCH, LOOP, TRAVERSAL
from ofplang.schedule.workflow.skipping import apply_skips

Readings = dict[NodePath, StatedValues]

IN_MEMORY = "<in-memory>"
MAX_REFUSED_JOBS = 10
"""Jobs are mostly alike, so more would only say the same again."""


def expand_jobs(
    ids: Sequence[str | None], workflows: Sequence[Workflow], document: Document | None, findings: DiagnosticSet
) -> list[GivenJob]:
    """Raises `Refused` with all the findings if there is an error among them."""
    roster = {entry.id: entry for entry in document.jobs or ()} if document else {}
    if document and ids[0] is not None:
        findings.add(_misplaced_sections(document))
        findings.add(barcodes_shared_by_jobs(document))
    readings = _readings(document) if document else {}
    jobs, steps, refused = [], 0, 0
    for job, workflow in zip(ids, workflows, strict=True):
        try:
            work = expand_job(workflow, roster.get(job or ""), document, readings.get(job, {}))
            if document and (skips := [skip for skip in document.skipped if skip.job in (job, None)]):
                work = apply_skips(work, skips, workflow.processes, document.source)
        except Refused as refusal:
            findings.add(_of_job(job, found) for found in refusal.diagnostics)
            refused += 1
            if refused == MAX_REFUSED_JOBS or any(found.code == "workflow_too_large" for found in refusal.diagnostics):
                break
            continue
        jobs.append(GivenJob(job, work, workflow.name or IN_MEMORY, workflow))
        steps += len(work.steps)
        if steps > MAX_STEPS:
            message = f"with job {job!r} there are more than {MAX_STEPS:,} steps; plan fewer jobs at once"
            findings.add([Diagnostic("workflow_too_large", message, file=workflow.name)])
            break
    if findings.has_errors:
        raise Refused(findings)
    return jobs


def expand_job(workflow: Workflow, entry: RosterEntry | None, document: Document | None, readings: Readings) -> Work:
    """A section misplaced at the top still stands in for a job's own, so that it is checked and not missed."""
    if document is None:
        return expand(workflow)
    terms, at = (document.plain["jobs"][entry.path[-1]], entry.path) if entry else (document.plain, ())
    known = _known(terms, at, readings)
    if known.values or "x-barcodes" in terms:
        from ofplang.schedule.workflow.stated_data import check_data  # Start-up time counts.

        check_data(workflow.processes, known, terms, at, document.source)
    if entry is None:
        return expand(workflow, document.interface, document.expansion, document.source, (), known)
    interface, expansion = entry.interface or document.interface, entry.expansion or document.expansion
    return expand(workflow, interface, expansion, document.source, entry.path, known)


def _readings(document: Document) -> dict[str | None, Readings]:
    """By job. Those of a skipped step were entered by a person."""
    found: dict[str | None, Readings] = {}
    for step in document.steps:
        if step.status == "completed" and "x-outputs" in step.entry:
            found.setdefault(step.job, {})[step.node] = StatedValues(step.entry["x-outputs"], (*step.path, "x-outputs"))
    for skip, written in zip(document.skipped, document.plain.get("x-skipped", ()), strict=True):
        if "outputs" in written:
            found.setdefault(skip.job, {})[skip.node] = StatedValues(written["outputs"], (*skip.path, "outputs"))
    return found


def _known(terms: Data, at: Path, readings: Readings) -> Known:
    entering: Readings = {(): StatedValues(terms["x-values"], (*at, "x-values"))} if "x-values" in terms else {}
    items = enumerate(terms.get("x-assume", ()))
    return Known({**readings, **entering}, tuple(_assumption(item, (*at, "x-assume", place)) for place, item in items))


def _assumption(item: Data, path: Path) -> Assumption:
    pattern = pattern_steps(item["node"])
    if "arm" in item:
        return Assumption(pattern, BRANCH, item["arm"] == "then", path)
    if "count" in item:
        return Assumption(pattern, LOOP, item["count"], path)
    return Assumption(pattern, TRAVERSAL, item["length"], path)


def _misplaced_sections(document: Document) -> Iterator[Diagnostic]:
    for key in JOB_SECTIONS:
        if key in document.plain:
            name = key.removeprefix("x-")
            message = f"named jobs each have their own {key}; move it into their entries under jobs"
            yield document.source.error(f"multi_job_{name}", message, (key,), at_key=True)


def _of_job(job: str | None, found: Diagnostic) -> Diagnostic:
    """What a workflow cannot do is the same for every job that runs it."""
    if job is None or found.code == "unsupported_feature":
        return found
    return replace(found, message=f"job {job!r}: {found.message}")
