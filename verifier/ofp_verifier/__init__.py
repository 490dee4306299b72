"""A second reading of the rules of a plan, which shares no code with the scheduler."""

from __future__ import annotations

from collections.abc import Mapping

from ofp_verifier.case import Case
from ofp_verifier.cautions import cautions
from ofp_verifier.question import Data, Settings, Work
from ofp_verifier.rules import CHECKS
from ofp_verifier.violation import Violation

__all__ = ["Settings", "Violation", "Work", "cautions", "verify"]


def verify(
    plan: Data,
    works: Mapping[str | None, Work],
    environment: Data,
    document: Data | None = None,
    settings: Settings | None = None,
) -> list[Violation]:
    """Every way in which `plan` fails to answer `document`. An empty list means that it can be run.

    `works` has each job's expanded workflow under its id, or under None for a lone job with no name, and leaves out
    the jobs that are withdrawn. The environment has no short forms. The plan need only have passed its schema.
    """
    case = Case(plan, works, environment, document or {}, settings or Settings())
    return [violation for check in CHECKS for violation in check(case)]
