"""What a check needs to know of the rest of its file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents.names import Names
from ofplang.schedule.documents.schema import Check, Fault
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.values import defined, text


class Scope(NamedTuple):
    unit: str
    roster: set[str] | None = None
    """The ids of a document's jobs, if it lists any."""
    names: Names = Names({})
    """What an environment defines."""

    @property
    def job(self) -> Check:
        return _no_roster if self.roster is None else defined("job", self.roster)

    @property
    def job_if_named(self) -> dict[str, Check]:
        """As required fields: `job` if the document lists its jobs, and else none."""
        return {} if self.roster is None else {"job": self.job}


def _no_roster(job: Any) -> Sequence[Fault]:
    return text(job) or [Fault("unknown_job", f"there is no job {shown(job)}: the document has no 'jobs'")]
