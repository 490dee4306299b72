"""What a plan does not show of its steps: which reads another's data, and which pairs each gap matches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Path
from ofplang.schedule.documents.names import LONE_JOB
from ofplang.schedule.execution.gaps import JobGap
from ofplang.schedule.execution.waits import Dependency
from ofplang.schedule.execution.work import step_key
from ofplang.schedule.lowering.limits.gaps import GapPair
from ofplang.schedule.lowering.roster import JobRun


class Relations(NamedTuple):
    precedences: Sequence[Dependency] = ()
    gaps: Sequence[JobGap] = ()
    has_open_decisions: bool = False


def relations_of(gap_pairs: Mapping[JobRun, Sequence[GapPair]]) -> Relations:
    precedences: list[Dependency] = []
    job_gaps: dict[tuple[str, Path], JobGap] = {}
    for run, matched in gap_pairs.items():
        job = run.id or LONE_JOB
        keys = [step_key(job, step.path) for step in run.work.steps]
        precedences += [Dependency(keys[before], keys[after]) for before, after in run.work.precedences]
        for before, after, gap in matched:
            pairs = job_gaps.setdefault((job, gap.path), JobGap(job, gap, [])).pairs
            pairs.append((None if before is None else keys[before], keys[after]))
    return Relations(precedences, list(job_gaps.values()), any(run.work.outcomes for run in gap_pairs))
