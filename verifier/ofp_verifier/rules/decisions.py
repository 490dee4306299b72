"""Nothing starts before the decisions that it depends on, and the plan says where each decision falls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ofp_verifier.case import Case
from ofp_verifier.jobs import Job
from ofp_verifier.joining import GATE
from ofp_verifier.question import Data, Decision, NodePath
from ofp_verifier.timetable import Leg, Marker, Step, leads_nowhere, of_job, path_text
from ofp_verifier.violation import Violation, broken


def check_waits(case: Case) -> Iterator[Violation]:
    """A decision is made when the step that makes its reading ends."""
    for job in case.with_regions:
        for work, decisions in _waiting(case, job):
            readers = job.steps_at(dict.fromkeys(decision.reading[0] for decision in decisions))
            for reader in readers if work.status == "pending" else ():
                if not leads_nowhere(reader):
                    if work.start < reader.end:
                        yield broken("decision", f"{work} starts before {reader} has decided it", work, reader)
                elif case.keep_going and isinstance(work, Leg) and work.origin != work.destination:
                    yield broken("blocked", f"{work} is planned, but {reader}, which decides it, is not done", work)


def _waiting(case: Case, job: Job) -> Iterator[tuple[Step | Leg, Sequence[Decision]]]:
    """Another tool may take an Object into a gate early, as that move is the same whichever way the gate leads."""
    of_steps = job.work.regions.of_steps if job.work.regions else {}
    yield from ((step, of_steps[step.node]) for step in job.steps_at(of_steps))
    for journey in job.journeys:
        decisions = job.decisions_on(journey)
        for leg in case.ways.get((job.id, journey.arc[0][1:]), journey.legs):
            is_early = case.is_plain and leg.arc[3] in job.gates_on(journey)
            yield leg, [one for one in decisions if not is_early or _leads_to(one, leg.arc[3])]


def _leads_to(decision: Decision, gate: NodePath) -> bool:
    """Whether the way to a gate depends on the decision: it is the gate of that region, or lies within it."""
    depth = len(decision.region)
    if gate[:depth] != decision.region:
        return False
    iteration = gate[depth]
    return decision.iteration is None or (isinstance(iteration, int) and iteration > decision.iteration)


def check_entries(case: Case) -> Iterator[Violation]:
    """Each decision that is still to come has one entry. A loop needs one only after the round planned as its last."""
    stated: dict[str | None, list[Marker]] = defaultdict(list)
    for marker in case.planned.markers:
        if marker.entry["kind"] == "decision":
            stated[marker.job].append(marker)
    for job in case.with_regions:
        left: dict[tuple[NodePath, int | None], list[Decision]] = defaultdict(list)
        for decision in job.work.regions.decisions if job.work.regions else ():
            left[decision.region, decision.iteration].append(decision)
        for marker in stated[job.id]:
            if decisions := left.pop((marker.node, marker.entry.get("iteration")), None):
                yield from _check_entry(case, job, marker, decisions)
            elif GATE not in marker.entry["condition"]["node"]:  # What a gate hands on may need no reading.
                yield broken("decision", f"{marker} is not one of the workflow's, or is in the plan twice", marker)
        for (region, iteration), decisions in left.items():
            readers = job.steps_at(decision.reading[0] for decision in decisions)
            is_to_come = any(step.status in ("pending", "running") for step in readers)
            goes_on = iteration is not None and decisions[0].outcome
            if is_to_come and not (goes_on or job.stopped or any(map(leads_nowhere, readers))):
                yield broken("decision", f"the decision {path_text(region)}{of_job(job.id)} is missing", *readers)


def _check_entry(case: Case, job: Job, marker: Marker, decisions: list[Decision]) -> Iterator[Violation]:
    """A condition that is read from a gate is known only when that is passed, which may be later than its reading."""
    entry, condition = marker.entry, marker.entry["condition"]
    # Another tool calls a loop's end assumed until the document states it, even after the most rounds that it may run.
    is_exempt = case.is_plain and decisions[0].iteration is not None and entry["assumed"]
    for key, due in _outcome(decisions[0]).items():
        if entry.get(key) != due and not (key == "assumed" and is_exempt):
            yield broken("decision", f"{marker} gives its {key} as {entry.get(key)}, but it is {due}", marker)
    is_gated = GATE in condition["node"]
    reading = tuple(condition["node"]), condition["port"], tuple(condition.get("index", ()))
    if not is_gated and all(reading != decision.reading for decision in decisions):
        yield broken(
            "decision", f"{marker} does not read its condition from {path_text(reading[0])}.{reading[1]}", marker
        )
    for reader in job.steps_at(decision.reading[0] for decision in decisions):
        is_late = marker.start > reader.end and reader.node == reading[0] and len(decisions) == 1
        if marker.start < reader.end or is_late or entry["end"] != marker.start:
            yield broken("decision", f"{marker} must start and end when {reader} ends", marker, reader)


def _outcome(decision: Decision) -> Data:
    arms = {"branch": ("else", "then"), "do_while": ("exit", "continue")}.get(decision.kind)
    outcome = {"arm": arms[decision.outcome]} if arms else {"length": decision.outcome}
    return {**outcome, "assumed": decision.is_assumed}
