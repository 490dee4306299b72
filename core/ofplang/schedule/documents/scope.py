"""What a check needs to know of the rest of its file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ofplang.schedule.documents.clock import Clock
from ofplang.schedule.documents.limits import MAX_TIME
from ofplang.schedule.documents.names import Names
from ofplang.schedule.documents.schema import Check, Fault, Key, Keys, accepts
from ofplang.schedule.documents.spelling import shown
from ofplang.schedule.documents.spot_ranges import SpotRanges
from ofplang.schedule.documents.times import moment
from ofplang.schedule.documents.values import defined, identifier, text


class Scope(NamedTuple):
    unit: str
    ranges: SpotRanges
    roster: set[str] | None = None
    """The ids of a document's jobs, if it lists any."""
    names: Names = Names({})
    """What an environment defines."""
    zone: str | None = None
    """The zone of a document's clock times, if the environment or the document states one."""
    has_start: bool = False
    clock: Clock | None = None

    def moment(self, most: int = MAX_TIME) -> Check:
        return moment(self.unit, self.clock, self.has_start, most)

    @property
    def job(self) -> Key:
        check = _no_roster if self.roster is None else defined("job", self.roster)
        return Key(check, "The id of the job that it belongs to, if the document has `jobs`.")

    @property
    def job_if_named(self) -> Keys:
        """As required keys: `job` if the document lists its jobs, and else none."""
        return {} if self.roster is None else {"job": self.job}


@accepts(identifier.shape)
def _no_roster(job: Any) -> Sequence[Fault]:
    return text(job) or [Fault("unknown_job", f"there is no job {shown(job)}: the document has no 'jobs'")]
