"""Judging a plan that came from anywhere."""

from __future__ import annotations

from collections.abc import Sequence

from ofp_verifier import cautions
from ofplang.schedule.api.case import JobInput, read_case
from ofplang.schedule.api.judging import violations
from ofplang.schedule.documents import Loadable, Source, ValidationResult, read_document
from ofplang.schedule.lowering import Settings


def verify_plan(
    plan: Source,
    jobs: Sequence[JobInput],
    environment_path: Loadable,
    document_path: Loadable | None,
    settings: Settings,
    *,
    validate_workflows: bool = False,
) -> ValidationResult:
    """Raises `Refused` if the plan cannot be judged.

    With no document, the plan is its own: it echoes its interface, its history and its limits.
    """
    if document_path is None:
        # The jobs that were withdrawn have left no trace in the plan.
        document_path, settings = plan, settings._replace(withdraw=())
    case = read_case(jobs, environment_path, document_path, settings, validate_workflows=validate_workflows)
    unit, zone = case.environment.unit, case.environment.zone
    written = case.document if case.document and document_path is plan else read_document(plan, unit, zone)
    errors = [
        plan.error(broken.rule, broken.message, ("activities", broken.activities[0]) if broken.activities else ())
        for broken in violations(case, written.plain)
    ]
    cut_short = [
        plan.warning("rest_cut_short", caution.message, ("activities", caution.activities[0]))
        for caution in cautions(written.plain, case.environment.plain)
    ]
    return ValidationResult((*case.warnings, *cut_short, *errors))
