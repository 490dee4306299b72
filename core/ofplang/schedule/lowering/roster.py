"""Which jobs are planned, in what order, and on what terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ofplang.schedule.documents import (
    Document,
    Interface,
    LegRecord,
    Path,
    RosterEntry,
    StepRecord,
    did_you_mean,
    elements,
    read_document,
)
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.inputs import GivenJob, Settings
from ofplang.schedule.lowering.past.log import Log
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import BOUNDARY, Arc, StepId, Work, Workflow

ArcId = int
"""A position in `Work.arcs`."""

Target = int
"""What an arc leads to: a step by its id or, numbered on from the steps, the delivery of a final output."""

Element = tuple[str, tuple[int, ...]]
"""One Object at the boundary: a port, and an index if the port is an Array."""


@dataclass(kw_only=True, eq=False)
class JobRun:
    """One job: its work, its terms, and how far it has come."""

    id: str | None
    work: Work
    file: str
    workflow: Workflow | None
    entry: RosterEntry | None
    interface: Interface | None
    release: int
    stopped: bool
    started: dict[StepId, StepRecord] = field(default_factory=dict)
    legs: dict[ArcId, list[LegRecord]] = field(default_factory=dict)
    """The legs that each arc's Object has started, in order."""
    gate_legs: dict[ArcId, list[LegRecord]] = field(default_factory=dict)
    """The same as the document has them, where it has split them at gates."""
    gone: set[ArcId] = field(default_factory=set)
    """The arcs of Objects that have been removed, or that now will never be made."""
    dropped: set[Target] = field(default_factory=set)
    """The work that was only for those. It includes a failed step whose Objects are all gone."""
    cancelled: set[Target] = field(default_factory=set)
    """The work that the document itself gives up."""
    blocked: dict[Target, str] = field(default_factory=dict)
    """The work that cannot be planned for now, each with the cause in words."""
    waiting_spots: dict[ArcId, str] = field(default_factory=dict)
    """Where a planned step is to leave an Object whose next work is blocked."""

    @cached_property
    def inputs(self) -> dict[Element, str]:
        return bound_spots(self.interface, "inputs")

    @cached_property
    def outputs(self) -> dict[Element, str]:
        return bound_spots(self.interface, "outputs")

    @cached_property
    def arcs_into(self) -> dict[StepId, list[ArcId]]:
        found: dict[StepId, list[ArcId]] = {}
        for index, arc in enumerate(self.work.arcs):
            found.setdefault(arc.target.step, []).append(index)
        return found

    @cached_property
    def arcs_out(self) -> dict[StepId, list[ArcId]]:
        found: dict[StepId, list[ArcId]] = {}
        for index, arc in enumerate(self.work.arcs):
            found.setdefault(arc.source.step, []).append(index)
        return found

    @property
    def has_begun(self) -> bool:
        return bool(self.started or self.legs)

    def target_of(self, index: ArcId) -> Target:
        step = self.work.arcs[index].target.step
        return len(self.work.steps) + index if step == BOUNDARY else step

    def deciders_of(self, index: ArcId) -> list[StepId]:
        """The steps whose readings decide where an arc's Object goes. One that is skipped is not waited for."""
        if not self.work.regions:
            return []
        nodes = dict.fromkeys(decision.reading.node for decision in self.work.decisions_on(self.work.arcs[index]))
        return [self.work.step_ids[node] for node in nodes if node in self.work.step_ids]

    def arcs_from(self, first: ArcId) -> Iterator[ArcId]:
        """That arc, and the later ones of its Object."""
        arcs = self.work.arcs
        index: ArcId | None = first
        while index is not None:
            yield index
            onward = self.arcs_out.get(self.target_of(index), ())
            index = next((other for other in onward if arcs[other].object == arcs[first].object), None)

    def is_left_out(self, target: Target) -> bool:
        return target in self.blocked or target in self.dropped

    def is_pending(self, target: Target) -> bool:
        return target != BOUNDARY and target not in self.started and not self.is_left_out(target)

    def destination(self, arc: Arc) -> str | None:
        """Where a final output must come to rest, unless the planner chooses. An untouched one stays where it is."""
        bound = self.outputs.get((arc.target.port, arc.target.index))
        if bound is None and arc.source.step == BOUNDARY:
            return self.inputs[arc.source.port, arc.source.index]
        return bound

    def binding_path(self, side: str, element: Element) -> Path:
        return (*(self.interface.path if self.interface else ()), side, element[0], *element[1])


def bound_spots(interface: Interface | None, side: str) -> dict[Element, str]:
    """The spot of each Object that one side of an interface binds."""
    bindings = getattr(interface, side) if interface else {}
    return {(port, index): spot for port, binding in bindings.items() for index, spot in elements(binding)}


def check_roster(ids: Sequence[str | None], document: Document | None, settings: Settings) -> None:
    """Raise `Refused` unless each job of the roster is either handed over or withdrawn. Call it before expanding."""
    document = document or no_document()
    findings = Findings(document.source)
    roster = {entry.id: entry for entry in document.jobs or ()}
    given, leaving = set(ids), dict.fromkeys(settings.withdraw)
    for job in leaving:
        if job not in roster:
            message = f"job {job} cannot leave, as the document's `jobs` do not include it{did_you_mean(job, roster)}"
            findings.error("unknown_withdrawal", message, ("jobs",))
        elif job in given:
            message = f"job {job} cannot both leave and be planned: drop its workflow or its withdrawal"
            findings.error("unknown_withdrawal", message, roster[job].path)
    staying = [job for job in roster if job not in leaving]
    if roster and not staying:
        message = "every job of the document is leaving: keep one, or start a new document for the next jobs"
        findings.error("withdrawal_empties_roster", message, ("jobs",))
    if missing := [job for job in staying if job not in given]:
        hint = did_you_mean(missing[0], [job for job in ids if job and job not in roster])
        message = (
            f"the document's `jobs` include {listed(missing)}, with no workflow given: give one as in "
            f"{missing[0]}=WORKFLOW, or let it leave with --withdraw {missing[0]}{hint}"
        )
        findings.error("job_roster_mismatch", message, roster[missing[0]].path)
    findings.refuse_on_error()


def enrol(jobs: Sequence[GivenJob], document: Document, log: Log, findings: Findings) -> list[JobRun]:
    """The roster's jobs in its order, and then those that arrive now."""
    roster: dict[str | None, RosterEntry] = {entry.id: entry for entry in document.jobs or ()}
    rank = {job: index for index, job in enumerate(roster)}
    runs = []
    for job, work, file, workflow in sorted(jobs, key=lambda given: rank.get(given.id, len(rank))):
        entry = roster.get(job)
        if entry and entry.fingerprint is not None and work.fingerprint not in (None, entry.fingerprint):
            message = (
                f"job {job} was planned with another workflow than {file}, or with lists of other lengths: "
                "give it the same one, or drop its `fingerprint` if the change is meant"
            )
            findings.error("job_workflow_mismatch", message, (*entry.path, "fingerprint"))
        release = (entry.release or 0) if entry else log.now if roster else 0
        interface = entry.interface if entry else document.interface
        stopped = job in log.stopped and not document.keep_going
        runs.append(
            JobRun(
                id=job,
                work=work,
                file=file,
                workflow=workflow,
                entry=entry,
                interface=interface,
                release=release,
                stopped=stopped,
            )
        )
    return runs


def no_document() -> Document:
    return read_document({"activities": []})
