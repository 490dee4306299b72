"""`x-removed`: the Objects that have been taken out of a job, and the work that goes with them."""

from __future__ import annotations

from ofplang.schedule.documents import Document, Removed, did_you_mean
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.past.history import legs_until_delivered
from ofplang.schedule.lowering.past.log import WorkRecord, describe
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.workflow import BOUNDARY, StepId


def drop_removed(run: JobRun, document: Document, findings: Findings) -> None:
    """Fill in the run's `gone` and `dropped`."""
    removed = [entry for entry in document.removed if entry.job in (run.id, None)]
    if not removed:
        return
    arcs_of: dict[str, list[ArcId]] = {}
    for index, arc in enumerate(run.work.arcs):
        arcs_of.setdefault(arc.object, []).append(index)
    for entry in removed:
        _check_removal(run, entry, arcs_of, findings)
        run.gone.update(arcs_of.get(entry.object, ()))
    data_sources: dict[StepId, list[StepId]] = {}
    for before, after in run.work.precedences:
        data_sources.setdefault(after, []).append(before)
    for step in range(len(run.work.steps)):
        has_run = step in run.started and run.started[step].status != "failed"
        if not has_run and _serves_nothing(run, step, data_sources.get(step, [])):
            run.dropped.add(step)
            run.gone.update(run.arcs_out.get(step, ()))
    finals = run.gone.intersection(run.arcs_into.get(BOUNDARY, ()))
    run.dropped.update(run.target_of(index) for index in finals if legs_until_delivered(run, index) is None)


def _serves_nothing(run: JobRun, step: StepId, data_sources: list[StepId]) -> bool:
    """A step is judged by the Objects that it takes or, with none, by what it makes and the data that it reads."""
    if arcs := run.arcs_into.get(step):
        return run.gone.issuperset(arcs)
    if (made := run.arcs_out.get(step)) and run.gone.issuperset(made):
        return True
    return bool(data_sources) and run.dropped.issuperset(data_sources)


def _check_removal(run: JobRun, entry: Removed, arcs_of: dict[str, list[ArcId]], findings: Findings) -> None:
    name, path = f"{entry.object}{of_job(run.id)}", (*entry.path, "object")
    if entry.object not in arcs_of:
        findings.error("unknown_object", f"there is no Object {name}{did_you_mean(entry.object, arcs_of)}", path)
        return
    arcs = arcs_of[entry.object]
    maker = run.work.arcs[arcs[0]].source.step
    steps = {maker, *(run.work.arcs[index].target.step for index in arcs)}
    records: list[WorkRecord] = [run.started[step] for step in steps if step in run.started]
    records += [leg for index in arcs for leg in run.legs.get(index, ())]
    if maker != BOUNDARY and maker not in run.started:
        findings.error("object_not_removable", f"{name} has not been made yet: cancel the step that makes it", path)
    elif running := next((record for record in records if record.status == "running"), None):
        message = f"{name} cannot be removed while {describe(running)} is running: report how that ended"
        findings.error("object_not_removable", message, path)
