"""What a region hands on leaves it through the workflow's gates, each passed after its decision."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ofp_verifier.case import Case
from ofp_verifier.jobs import Job, Journey
from ofp_verifier.joining import GATE
from ofp_verifier.question import NodePath
from ofp_verifier.timetable import Leg, Marker, Step, of_job, path_text
from ofp_verifier.violation import Violation, broken


def check_gates(case: Case) -> Iterator[Violation]:
    """Each gate is in the plan once."""
    stated: dict[str | None, dict[NodePath, Marker]] = defaultdict(dict)
    for marker in (marker for marker in case.planned.markers if marker.entry["kind"] == "gate"):
        if stated[marker.job].setdefault(marker.node, marker) is not marker:
            yield broken("gate", f"{marker} is in the plan twice", marker)
        if marker.entry["end"] != marker.start:
            yield broken("gate", f"{marker} must take no time", marker)
    for job in case.jobs:
        gates = stated[job.id]
        for journey in job.journeys if job.work.regions or case.ways else ():
            passed = {node: gates.pop(node, None) for node in job.gates_on(journey)}
            yield from _check_way(case, job, journey, passed)
        for node, steps in job.work.regions.data_gates if job.work.regions else ():
            yield from _check_gate(job, node, gates.pop(node, None), None, job.steps_at(steps))
        for marker in gates.values() if job.work.regions else ():
            yield broken("gate", f"{marker} is not one of the workflow's", marker)


def _check_way(case: Case, job: Job, journey: Journey, gates: dict[NodePath, Marker | None]) -> Iterator[Violation]:
    legs = case.ways.get((job.id, journey.arc[0][1:]), [])
    if not journey.legs or not (legs or gates):
        return
    sections = [list(section) for _, section in groupby(legs, key=lambda leg: leg.arc)]
    ends = [(section[0].arc[3:], after[0].arc[:3]) for section, after in pairwise(sections)]
    if ends != [((node, "in", ()), (node, "out", ())) for node in gates]:
        names = ", ".join(map(path_text, gates))
        due = f"the ports in and out of {names}" if gates else "no gate"
        yield broken("gate", f"the moves of {journey} must pass {due}", *journey.legs)
        return
    yield from _check_hand_offs(case, journey, legs)
    for (node, marker), (into, out) in zip(gates.items(), pairwise(sections), strict=True):
        if len(planned := [leg for leg in into if leg.status == "pending"]) > 1:
            yield broken("gate", f"{journey} must be moved into {path_text(node)} in one leg", *planned)
        region = node[: node.index(GATE)]
        own = (one for one in job.decisions_on(journey) if region in (one.region, (*one.region, one.iteration)))
        readers = job.steps_at(one.reading[0] for one in own) if out[0].status == "pending" else []
        yield from _check_gate(job, node, marker, into[-1].destination, [into[-1], *readers])
        if marker and out[0].status == "pending" and out[0].start < marker.start:
            yield broken("gate", f"{out[0]} starts before {marker}", out[0], marker)


def _check_gate(
    job: Job, node: NodePath, marker: Marker | None, spot: str | None, earlier: Sequence[Step | Leg]
) -> Iterator[Violation]:
    if marker is None:
        yield broken("gate", f"the gate {path_text(node)}{of_job(job.id)} is missing")
    elif all(work.status != "cancelled" for work in earlier):
        if marker.entry.get("spot") != spot:
            yield broken("gate", f"{marker} must be on {spot or 'no spot'}", marker, resource=spot)
        for work in earlier:
            if marker.start < work.end:
                yield broken("gate", f"{marker} is passed before {work} ends", marker, work)


def _check_hand_offs(case: Case, journey: Journey, legs: list[Leg]) -> Iterator[Violation]:
    """No other rule sees a hand-off at a gate. It takes no time, and happens where and while the Object waits."""
    seen = {leg.position for leg in journey.legs}
    for number, leg in enumerate(legs):
        if leg.position in seen or leg.status != "pending":
            continue
        before = legs[number - 1] if number else journey.source
        after = legs[number + 1] if number + 1 < len(legs) else journey.target
        spot = before.destination if isinstance(before, Leg) else journey.origin
        if spot and leg.origin != spot:
            yield broken("continuity", f"{leg} sets off from {leg.origin}, but {journey} is on {spot}", leg)
        if leg.end != leg.start:
            yield broken("duration", f"{leg} stays on one spot, so it must take no time", leg)
        if leg.start < case.now:
            yield broken("now", f"{leg} starts in the past: now is {case.now}", leg)
        if before and leg.start < before.end:
            yield broken("precedence", f"{leg} starts before {before} ends", leg, before)
        if after and after.status == "pending" and after.start < leg.end:
            yield broken("precedence", f"{after} starts before {leg} ends", after, leg)
