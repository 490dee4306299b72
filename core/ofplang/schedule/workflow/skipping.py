"""A job's work without the steps that are skipped."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Skipped, Source, did_you_mean
from ofplang.schedule.workflow.processes import Processes
from ofplang.schedule.workflow.regions import Passage, Regions
from ofplang.schedule.workflow.work import BOUNDARY, Arc, End, Signature, StepId, Work, path_text


def apply_skips(work: Work, skips: Sequence[Skipped], processes: Processes, document: Source) -> Work:
    """Raises `Refused` for a step that the job lacks, or that cannot be skipped."""
    ids, faults = work.step_ids, []
    if work.regions:  # a step may have been skipped while it was only assumed
        skips = [skip for skip in skips if skip.node in ids or not processes.steps_at(skip.node)]
    for _, node, path in skips:
        name = path_text(node)
        if node not in ids:
            message = f"the workflow has no step {name}{did_you_mean(name, map(path_text, ids))}"
            faults.append(document.error("status_node_unknown", message, (*path, "node")))
        elif not can_be_skipped(work.signatures[work.steps[ids[node]].process]):
            message = f"{name} makes or uses up an Object, so it cannot be skipped: remove that Object instead"
            faults.append(document.error("step_not_skippable", message, (*path, "node")))
    if faults:
        raise Refused(faults)
    return without_steps(work, {ids[skip.node] for skip in skips})


def can_be_skipped(signature: Signature) -> bool:
    """Whether every Object that goes in comes out again, and no other does."""
    inputs = {name for name, port in signature.inputs.items() if port.is_object}
    outputs = {name for name, port in signature.outputs.items() if port.is_object}
    return outputs <= signature.kept.keys() and inputs == {signature.kept[name] for name in outputs}


def without_steps(work: Work, skipped: Collection[StepId]) -> Work:
    """Each Object goes straight from the step before a skipped one to the step after it."""
    kept = [index for index in range(len(work.steps)) if index not in skipped]
    new_id = {BOUNDARY: BOUNDARY} | {old: new for new, old in enumerate(kept)}
    arcs = (
        Arc(source._replace(step=new_id[source.step]), target._replace(step=new_id[target.step]), name)
        for source, target, name in _joined_arcs(work, skipped)
    )
    processes = {work.steps[index].process for index in kept}
    return replace(
        work,
        steps=tuple(work.steps[index] for index in kept),
        arcs=tuple(arcs),
        precedences=tuple(
            (new_id[before], new_id[after]) for before, after in work.precedences if {before, after} <= new_id.keys()
        ),
        signatures={name: signature for name, signature in work.signatures.items() if name in processes},
        whole=work.whole or work,
        regions=work.regions and _with_joined_passages(work.regions, work, skipped),
    )


def _with_joined_passages(regions: Regions, work: Work, skipped: Collection[StepId]) -> Regions:
    passages = dict(regions.passages)
    for source, target, _ in work.arcs:
        if source.step in skipped:
            port = work.signatures[work.steps[source.step].process].kept[source.port]
            if earlier := passages.pop((source.node, port, ()), None):
                later = passages.get(target[1:], Passage())
                passages[target[1:]] = earlier.then(later.decisions, *later.gates)
    return regions._replace(passages=passages)


def _joined_arcs(work: Work, skipped: Collection[StepId]) -> list[Arc]:
    came_from: dict[tuple[StepId, str], End] = {}
    arcs = []
    for source, target, name in work.arcs:
        if source.step in skipped:
            signature = work.signatures[work.steps[source.step].process]
            source = came_from[source.step, signature.kept[source.port]]
        if target.step in skipped:
            came_from[target.step, target.port] = source
        else:
            arcs.append(Arc(source, target, name))
    return arcs
