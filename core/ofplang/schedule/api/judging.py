"""No plan leaves without passing the verifier."""

from __future__ import annotations

from typing import Any

import ofp_verifier
from ofplang.schedule.api.case import Case
from ofplang.schedule.lowering import Lowered, Rendered
from ofplang.schedule.model import Schedule


def violations(case: Case, plan: dict[str, Any]) -> list[ofp_verifier.Violation]:
    works = {job.id: job.work for job in case.jobs}
    document = case.document.plain if case.document else None
    settings = ofp_verifier.Settings(**case.settings._asdict())
    return ofp_verifier.verify(plan, works, case.environment.plain, document, settings)


class Judge:
    """Renders and verifies schedules. The pipeline mostly returns the last that passed, so that one is kept."""

    def __init__(self, case: Case, lowered: Lowered) -> None:
        self._case = case
        self._lowered = lowered
        self._passed: tuple[Schedule, Rendered] | None = None

    def __call__(self, schedule: Schedule) -> list[str]:
        if self._passed and self._passed[0] == schedule:
            return []
        rendered = self._lowered.render(schedule, meta=self._case.meta)
        broken = [str(violation) for violation in violations(self._case, self._lowered.as_written(rendered.plan))]
        if not broken:
            self._passed = schedule, rendered
        return broken

    def verified(self, schedule: Schedule) -> Rendered:
        """The plan for a schedule that has passed before."""
        broken = self(schedule)
        if broken or self._passed is None:
            raise AssertionError(f"the pipeline returned a schedule that breaks a rule: {broken}")
        return self._passed[1]
