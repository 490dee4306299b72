"""The entries of a plan that no schedule changes: history, its relays, and the work that is left out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, cast

from ofplang.schedule.documents import Document, Entry, LegRecord, RouteKey
from ofplang.schedule.documents.entries import as_history
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.history import whereabouts
from ofplang.schedule.lowering.past.log import Log
from ofplang.schedule.lowering.plan.entries import arc_entry, echo_of, leg_entry, relay_entry, step_entry
from ofplang.schedule.lowering.roster import JobRun, Target
from ofplang.schedule.workflow import BOUNDARY, Arc, NodePath, StepId

_NOT_ASSIGNMENT = ("kind", "job", "status", "start", "end", "process", "mode", "node", "x-batched", "x-assumed")


def settled_entries(runs: list[JobRun], lab: Lab, document: Document, log: Log, with_stocks: bool) -> list[Entry]:
    """History keeps the document's order. The entries still share structure with the document."""
    placed: list[tuple[Any, Entry]] = [(refill.path[-1], {**refill.entry, "end": refill.end}) for refill in log.refills]
    for run in runs:
        placed += [(step.path[-1], as_history(step.entry) | {"end": step.end}) for step in run.started.values()]
        for index, legs in run.legs.items():
            arc = run.work.arcs[index]
            for count, leg in enumerate(legs):
                if count:
                    placed.append((leg.path[-1], relay_after(legs[count - 1], arc, lab)))
                entry = as_history(leg.entry) | {"end": leg.end, "arc": arc_entry(arc), "x-object": arc.object}
                placed.append((leg.path[-1], entry))
    entries = [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]
    cut_short = [run for run in runs if run.stopped or run.blocked or run.dropped]
    old = _old_steps(document) if cut_short else {}
    for run in cut_short:
        entries += _cancelled(run, lab, old, _time_of_cancelling(run, document, log.now), with_stocks)
    return entries


def relay_after(leg: LegRecord, arc: Arc, lab: Lab) -> Entry:
    status = "completed" if leg.status == "completed" else None
    is_parked = leg.destination in lab.parking_spots
    return relay_entry(leg.job, arc, leg.seq + 1, leg.destination, leg.end, status, is_parked=is_parked)


def _old_steps(document: Document) -> dict[tuple[str | None, NodePath], Entry]:
    steps = (entry for entry in document.plain["activities"] if entry["kind"] == "processing")
    return {(entry.get("job"), tuple(entry["node"])): entry for entry in steps}


def _time_of_cancelling(run: JobRun, document: Document, now: int) -> int:
    """A stopped job ends with the last of its running work. Work for a removed Object adds nothing to the makespan."""
    if run.stopped:
        return max([now, *(step.end for step in run.started.values()), *(legs[-1].end for legs in run.legs.values())])
    if run.blocked:
        return now
    return min(now, max(entry.at or 0 for entry in document.removed if entry.job in (run.id, None)))


def _mark(run: JobRun, target: Target) -> Entry:
    return {"x-blocked": True} if target in run.blocked and target not in run.cancelled else {}


def _cancelled(
    run: JobRun, lab: Lab, old: Mapping[tuple[str | None, NodePath], Entry], time: int, with_stocks: bool
) -> list[Entry]:
    steps: dict[StepId, Entry] = {}
    for index, step in enumerate(run.work.steps):
        if index in run.started or not (run.stopped or run.is_left_out(index)):
            continue
        if offers := lab.environment.processes.get(step.process):
            mode, echo = offers[0].id, echo_of(offers[0], with_stocks)
        else:  # The failure has taken the process out of the environment.
            planned = old.get((run.id, step.path), {"mode": "0"})
            mode = planned["mode"]
            echo = cast(Entry, {key: value for key, value in planned.items() if key not in _NOT_ASSIGNMENT})
        steps[index] = step_entry(run.id, step, mode, time, time, "cancelled") | echo | _mark(run, index)
    return [*steps.values(), *_cancelled_legs(run, steps, lab, time)]


def _cancelled_legs(run: JobRun, steps: Mapping[StepId, Entry], lab: Lab, time: int) -> Iterator[Entry]:
    for index, arc in enumerate(run.work.arcs):
        source, target, _ = arc
        if target.step in run.started or not (run.stopped or run.is_left_out(run.target_of(index))):
            continue
        if resting := whereabouts(run, index):
            origin = resting.spot
        else:
            origin = run.waiting_spots.get(index) or steps[source.step].get("output_spots", {}).get(source.port)
        if target.step == BOUNDARY:
            needed = run.destination(arc)
        else:
            needed = steps[target.step].get("input_spots", {}).get(target.port)
        origin, destination = origin or needed, needed or origin
        legs = run.legs.get(index)
        if origin is None or destination is None or (legs and origin == destination):
            continue
        if legs:
            yield relay_after(legs[-1], arc, lab)
        routes = lab.routes.get((lab.spot_ids.get(origin, -1), lab.spot_ids.get(destination, -1)))
        way = RouteKey(lab.transporter_of(routes[0]) if routes else None, origin, destination)
        leg = leg_entry(run.id, arc, legs[-1].seq + 2 if legs else None, way, time, time, "cancelled")
        yield leg | _mark(run, run.target_of(index))
