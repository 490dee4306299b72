"""Each job's workflow, expanded with what the document says of that job."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ofplang.schedule.api.diagnostic_set import DiagnosticSet
from ofplang.schedule.diagnostics import Diagnostic, Refused
from ofplang.schedule.documents import Document, RosterEntry
from ofplang.schedule.documents.extensions import JOB_SECTIONS
from ofplang.schedule.lowering import GivenJob
from ofplang.schedule.workflow import MAX_STEPS, Work, Workflow, expand
from ofplang.schedule.workflow.skipping import apply_skips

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
    jobs, steps, refused = [], 0, 0
    for job, workflow in zip(ids, workflows, strict=True):
        try:
            work = _expand(workflow, roster.get(job or ""), document)
            if document and (skips := [skip for skip in document.skipped if skip.job in (job, None)]):
                work = apply_skips(work, skips, document.source)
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


def _expand(workflow: Workflow, entry: RosterEntry | None, document: Document | None) -> Work:
    """A section misplaced at the top still stands in for a job's own, so that it is checked and not missed."""
    if document is None:
        return expand(workflow)
    if entry is None:
        return expand(workflow, document.interface, document.expansion, document.source)
    interface, expansion = entry.interface or document.interface, entry.expansion or document.expansion
    return expand(workflow, interface, expansion, document.source, entry.path)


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
