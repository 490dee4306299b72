"""A job's work, lined up with the activities that the plan has for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from ofp_verifier.question import Arc, Data, Decision, NodePath, Work
from ofp_verifier.timetable import STARTED, ArcKey, Leg, Step, leads_nowhere, of_job

Bindings = dict[tuple[str, tuple[int, ...]], str]
"""The spot of each (port, element index) at a workflow's boundary."""


def bindings(terms: Data, side: str) -> Bindings:
    """One side, `inputs` or `outputs`, of the `interface` in a roster entry or a document."""
    ports = terms.get("interface", {}).get(side, {})
    return {(port, index): spot for port, binding in ports.items() for index, spot in _elements(binding, ())}


def _elements(binding: Any, index: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], str]]:
    if isinstance(binding, str):
        yield index, binding
    else:
        for i, element in enumerate(binding):
            yield from _elements(element, (*index, i))


class Journey:
    """An Object's way along one arc. Whatever the plan leaves unknown is None, and another rule says why."""

    __slots__ = ("ahead", "arc", "behind", "goal", "job", "legs", "origin", "source", "target")

    def __init__(self, job: Job, arc: Arc, legs: list[Leg]) -> None:
        (source_id, source_node, source_port, source_index), (target_id, target_node, target_port, target_index), _ = (
            arc
        )
        self.job = job.id
        self.arc = arc
        self.source = source = job.steps[source_id] if source_node else None
        self.target = target = job.steps[target_id] if target_node else None
        self.origin: str | None
        """Where the Object is made, or enters."""
        self.goal: str | None
        """Where it must get to. An unbound output may rest anywhere, unless it is returned untouched."""
        if source_node:
            self.origin = source.mode.output_spots.get(source_port) if source and source.mode else None
        else:
            self.origin = job.inputs.get((source_port, source_index))
        if target_node:
            self.goal = target.mode.input_spots.get(target_port) if target and target.mode else None
        else:
            self.goal = job.outputs.get((target_port, target_index), None if source_node else self.origin)
        self.legs = legs
        self.behind: Leg | None = None
        """The last leg that has started."""
        self.ahead = legs
        """The legs after that one."""
        if len(legs) > 1:
            legs.sort(key=attrgetter("seq"))
        for leg in legs:
            if leg.status in STARTED:
                self.behind = leg
        if self.behind:
            self.ahead = legs[legs.index(self.behind) + 1 :]

    def __str__(self) -> str:
        return f"{self.arc[2]}{of_job(self.job)}"

    @property
    def enters(self) -> bool:
        return not self.arc[0][1]

    @property
    def leaves(self) -> bool:
        return not self.arc[1][1]

    @property
    def delivery(self) -> Leg:
        """The leg that brings a final output to rest. Moving it aside afterwards is not its job's work."""
        arrivals = (leg for leg in self.legs if leg.status == "completed" and self.goal in (None, leg.destination))
        return next(arrivals, self.legs[-1])

    @property
    def resting_spots(self) -> list[str]:
        """Where its Object stays if it goes no further: nowhere if it is never made, both ends of a failed move."""
        if self.behind:
            unsure = [self.behind.origin] if leads_nowhere(self.behind) else []
            return [*unsure, self.behind.destination]
        is_made = self.source is None or self.source.status != "cancelled"
        return [self.origin] if self.origin and is_made else []


class Job:
    def __init__(self, id: str | None, work: Work, terms: Data, release: int, stopped: bool) -> None:
        self.id = id
        self.work = work
        self.terms = terms
        """What the document says of the job: its roster entry, or the top level for a lone job."""
        self.release = release
        self.stopped = stopped
        self.inputs = bindings(terms, "inputs")
        self.outputs = bindings(terms, "outputs")
        self.steps: list[Step | None] = []
        """The plan's activity for each of the work's steps."""
        self.journeys: list[Journey] = []
        """One for each of the work's arcs."""
        self.halted: set[Journey] = set()
        """Under `x-keep-going`, those that go no further."""
        self.gone: set[Journey] = set()
        """Those of Objects that have been removed, or will never be made."""
        self.dropped: set[int] = set()
        """The positions in `steps` of the work that was for those alone."""

    def take(self, steps: dict[NodePath, Step], legs: dict[ArcKey, list[Leg]]) -> None:
        """Takes its own activities out of those that bear its name."""
        self.steps = [steps.pop(node, None) for node, _ in self.work.steps]
        self.journeys = [Journey(self, arc, legs.pop(arc_key(arc), [])) for arc in self.work.arcs]

    def decisions_on(self, journey: Journey) -> Sequence[Decision]:
        return self._passage(journey)[0]

    def gates_on(self, journey: Journey) -> Sequence[NodePath]:
        return self._passage(journey)[1]

    def _passage(self, journey: Journey) -> tuple[Sequence[Decision], Sequence[NodePath]]:
        return self.work.regions.passages.get(journey.arc[1][1:], ((), ())) if self.work.regions else ((), ())

    def steps_at(self, nodes: Iterable[NodePath]) -> list[Step]:
        """Those that the plan has. A skipped step has none."""
        return [self._by_node[node] for node in nodes if node in self._by_node]

    @cached_property
    def _by_node(self) -> dict[NodePath, Step]:
        return {step.node: step for step in self.steps if step}

    def find_halts(self, removed: Collection[str]) -> None:
        self.gone = {journey for journey in self.journeys if journey.arc[2] in removed}
        if self.gone:
            self._drop_steps()
        self.halted = self.gone | {
            journey
            for journey in self.journeys
            if any(map(leads_nowhere, [journey.source, *journey.legs]))
            or (journey.target and journey.target.status == "cancelled")
        }

    def _drop_steps(self) -> None:
        taken: dict[int, list[Journey]] = defaultdict(list)
        given: dict[int, list[Journey]] = defaultdict(list)
        read: dict[int, list[int]] = defaultdict(list)
        for journey in self.journeys:
            given[journey.arc[0][0]].append(journey)
            taken[journey.arc[1][0]].append(journey)
        for before, after in self.work.precedences:
            read[after].append(before)
        for number, step in enumerate(self.steps):
            if step and step.status in ("running", "completed"):
                continue
            if taken[number]:
                is_dropped = self.gone.issuperset(taken[number])
            else:
                makes_nothing = bool(given[number]) and self.gone.issuperset(given[number])
                is_dropped = makes_nothing or (bool(read[number]) and self.dropped.issuperset(read[number]))
            if is_dropped:
                self.dropped.add(number)
                self.gone.update(given[number])


def arc_key(arc: Arc) -> ArcKey:
    return arc[0][1:] + arc[1][1:]


def roster(document: Data) -> Mapping[str, Data]:
    return {entry["id"]: entry for entry in document.get("jobs", ())}
