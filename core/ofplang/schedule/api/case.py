"""A case: the workflows, the environment and the document of one call, read and expanded."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ofplang.schedule.api.diagnostic_set import DiagnosticSet
from ofplang.schedule.api.jobs import IN_MEMORY, expand_jobs
from ofplang.schedule.diagnostics import Diagnostic, Refused, UsageError
from ofplang.schedule.documents import (
    MAX_TIME,
    Document,
    Environment,
    Loadable,
    read_document,
    read_environment,
    validate_document,
)
from ofplang.schedule.documents.values import is_identifier
from ofplang.schedule.lowering import GivenJob, Lowered, Settings, check_roster, lower
from ofplang.schedule.workflow import Workflow, read_workflow


@dataclass(frozen=True)
class JobInput:
    """A workflow, as a path or a mapping, to be planned as the job `id`. `source` names a mapping's origin."""

    id: str | None
    """None only for a lone workflow, whose plan then has no roster."""
    workflow: Loadable | Workflow
    source: str | None = None


class Case(NamedTuple):
    jobs: Sequence[GivenJob]
    environment: Environment
    document: Document | None
    settings: Settings
    warnings: Sequence[Diagnostic]
    files: Sequence[str]
    """The workflows, what they import, and the environment."""

    @property
    def meta(self) -> dict[str, Any]:
        workflows = [job.file for job in self.jobs]
        return {
            "workflow": workflows[0] if self.jobs[0].id is None else workflows,
            "environment": self.environment.source.name or IN_MEMORY,
            **({"status": self.document.source.name or IN_MEMORY} if self.document else {}),
        }

    def lower(self, held_back: Mapping[str | None, str] | None = None) -> Lowered:
        """Its warnings are the lowering's own, but a refusal carries the case's too."""
        try:
            return lower(self.jobs, self.environment, self.document, self.settings, held_back)
        except Refused as refusal:
            raise Refused([*self.warnings, *refusal.diagnostics]) from None


def read_case(
    jobs: Sequence[JobInput],
    environment_path: Loadable | Environment,
    document_path: Loadable | None,
    settings: Settings,
    *,
    validate_workflows: bool = False,
) -> Case:
    """Raises `Refused` for what the files say, and `UsageError` for the call or for a file that cannot be parsed."""
    _check_call(jobs, settings)
    findings = DiagnosticSet()
    workflows = _read_workflows(jobs, validate_workflows, findings)
    if isinstance(environment_path, Environment):
        environment: Environment | None = environment_path
    else:
        environment = findings.attempt(read_environment, environment_path)
    document = None
    if document_path is not None and environment:
        document = findings.attempt(read_document, document_path, environment.unit, environment.zone)
    elif document_path is not None:
        findings.add(validate_document(document_path).diagnostics)
    for read in (environment, document, *dict.fromkeys(workflows)):
        findings.add(read.warnings if read else ())
    if environment is None or findings.has_errors:
        raise Refused(findings)
    findings.attempt(check_roster, [job.id for job in jobs], document, settings)
    if findings.has_errors:
        raise Refused(findings)
    given = expand_jobs([job.id for job in jobs], workflows, document, findings)
    files = [file for workflow in dict.fromkeys(workflows) for file in workflow.files]
    files += [environment.source.file] if environment.source.file else []
    return Case(given, environment, document, settings, list(findings), files)


def _check_call(jobs: Sequence[JobInput], settings: Settings) -> None:
    if not jobs or not all(isinstance(job, JobInput) for job in jobs):
        raise UsageError("give at least one job, and each as JobInput(id, workflow)")
    for name, count in Counter(job.id for job in jobs).items():
        if count > 1:
            raise UsageError(f"the job id {name!r} is given {count} times")
        if not (is_identifier(name) or (name is None and len(jobs) == 1)):
            raise UsageError(f"{name!r} cannot be a job id: use letters, digits and '_', and no digit first")
    check_whole("the running margin", settings.running_margin, 0, MAX_TIME)
    check_whole("the number of transport legs", settings.max_transport_legs, 1, MAX_TIME)


def check_whole(what: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise UsageError(f"{what} must be a whole number from {least:,} to {most:,}, not {value!r}")


def _read_workflows(jobs: Sequence[JobInput], validate: bool, findings: DiagnosticSet) -> list[Workflow]:
    """One for each job, unless some are refused. A file or a mapping is read once, however many jobs run it."""
    read: dict[Hashable, Workflow | None] = {}
    keys = []
    for job in jobs:
        given = job.workflow
        key = (os.fspath(given) if isinstance(given, str | os.PathLike) else id(given), job.source)
        keys.append(key)
        if isinstance(given, Workflow):
            read[key] = given
        elif key not in read:
            read[key] = findings.attempt(read_workflow, given, job.source, validate=validate)
    return [workflow for key in keys if (workflow := read[key])]
