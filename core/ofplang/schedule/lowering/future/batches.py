"""`x-batch`: which of the steps still to do could share a run with another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

from ofplang.schedule.documents import Environment
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.workflow import StepId

BatchKind = int
"""Equal for the steps of one process whose data inputs are known to be equal."""

BatchKinds = Mapping[StepId, BatchKind]
"""Of one job. A step that is the only one of its kind is not listed."""


def batch_kinds(runs: Iterable[JobRun], environment: Environment) -> dict[JobRun, BatchKinds]:
    processes = {name for name, offers in environment.processes.items() if any(offer.batch > 1 for offer in offers)}
    kinds: dict[JobRun, dict[StepId, BatchKind]] = {run: {} for run in runs}
    alike: dict[tuple[str, Hashable], list[tuple[JobRun, StepId]]] = defaultdict(list)
    for run in kinds if processes else ():
        for step, (_, process) in enumerate(run.work.steps):
            if process in processes and run.is_pending(step):
                alike[process, run.work.data_key(step, run.id)].append((run, step))
    for kind, steps in enumerate(steps for steps in alike.values() if len(steps) > 1):
        for run, step in steps:
            kinds[run][step] = kind
    return dict(kinds)
