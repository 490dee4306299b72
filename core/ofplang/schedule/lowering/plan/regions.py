"""A plan in the form that files have: with its decisions and its gates, and its arcs split at the gates."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

from ofplang.schedule.documents import Data, Document, Endpoint, Entry, LegRecord, NodePath, copy_plain
from ofplang.schedule.documents.document import ends_of
from ofplang.schedule.documents.entries import as_history
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.plan.entries import arc_entry, new_entry, port_entry, relay_entry
from ofplang.schedule.workflow import Arc, Work
from ofplang.schedule.workflow.regions import BRANCH, LOOP, Decision, Regions, any_assumed

Section = list[Entry]
"""The legs that take an Object into a gate, or from the last gate to its target."""

_ARMS = {BRANCH: ("else", "then"), LOOP: ("exit", "continue")}


def with_regions(plan: Data, works: Mapping[str | None, Work], document: Document, parking: Collection[str]) -> Data:
    """`plan` answers `document`, and its arcs run from step to step. `parking` has the devices with `x-parking`.

    The plan is not changed, and shares structure with the result.
    """
    writers = {
        job: _JobWriter(job, work, work.regions, document, parking) for job, work in works.items() if work.regions
    }
    if not writers:
        return plan
    kept: list[Entry] = []
    for entry in plan["activities"]:
        writer = writers.get(entry.get("job"))
        kept += writer.take(entry) if writer else [entry]
    added = [entry for writer in writers.values() for entry in writer.write()]
    return plan | {"activities": sorted([*added, *kept], key=lambda entry: (entry["start"], entry["end"]))}


class _JobWriter:
    def __init__(
        self, job: str | None, work: Work, regions: Regions, document: Document, parking: Collection[str]
    ) -> None:
        self._job, self._work, self._regions = job, work, regions
        self._document, self._parking = document, parking
        self._now = document.now or 0
        self._steps: dict[NodePath, Entry] = {}
        self._ways: dict[tuple[object, ...], list[Entry]] = {
            (arc.source[1:], arc.target[1:]): [] for arc in work.arcs if work.passage_of(arc).gates
        }
        """The legs and relays of each arc that has a gate."""

    def take(self, entry: Entry) -> list[Entry]:
        """What stands in its place. A leg is a copy that `write` will put on its section; a relay is written anew."""
        if entry["kind"] == "processing":
            self._steps[tuple(entry["node"])] = entry
        way = self._ways.get(ends_of(entry)) if "arc" in entry else None
        if way is None:
            return [entry]
        way.append(entry.copy())
        return way[-1:] if entry["kind"] == "transport" else []

    def write(self) -> Iterator[Entry]:
        """All that is added to the entries that were taken."""
        yield from self._decisions()
        for arc in self._work.arcs:
            if way := self._ways.get((arc.source[1:], arc.target[1:])):
                taken = set(map(id, way))
                yield from (entry for entry in self._split(arc, way) if id(entry) not in taken)
        for node, after in self._regions.data_gates:
            yield self._marker("gate", node, max((step["end"] for step in self._steps_at(after)), default=self._now))

    def _decisions(self) -> Iterator[Entry]:
        """Those still to come. A traversal of several lists is decided by the last of them."""
        alike: dict[tuple[NodePath, int | None], list[Decision]] = {}
        for decision in self._regions.decisions:
            is_known_to_go_on = decision.kind == LOOP and decision.outcome and not decision.is_assumed
            if decision.reading.node in self._steps and not is_known_to_go_on:
                alike.setdefault((decision.region, decision.iteration), []).append(decision)
        for decisions in alike.values():
            statuses = {step.get("status", "pending") for step in self._readers(decisions)}
            if statuses != {"completed"} and statuses.isdisjoint(("failed", "cancelled")):
                yield self._decision(max(decisions, key=lambda one: self._steps[one.reading.node]["end"]))

    def _decision(self, decision: Decision) -> Entry:
        entry = self._marker("decision", decision.region, self._steps[decision.reading.node]["end"])
        if decision.iteration is not None:
            entry["iteration"] = decision.iteration
        if decision.kind in _ARMS:
            entry["arm"] = _ARMS[decision.kind][decision.outcome]
        else:
            entry["length"] = decision.outcome
        return entry | {"assumed": decision.is_assumed, "condition": port_entry(*decision.reading)}

    def _split(self, arc: Arc, way: list[Entry]) -> Iterator[Entry]:
        """An arc's legs, relays and gates, in order."""
        parked = {entry["spot"] for entry in way if entry.get("x-parked")}
        gate_spots = {spot for spot in parked if device_of(spot) not in self._parking}
        legs = sorted((entry for entry in way if entry["kind"] == "transport"), key=lambda leg: leg.get("seq", 0))
        ends = self._work.sections_of(arc)
        sections = self._shared_out(arc, legs, ends, gate_spots)
        self._add_hand_offs(arc, sections)
        decided = self._time_decided(arc)
        for section, onward, (source, target) in zip(sections, [*sections[1:], None], ends, strict=True):
            for leg in section:
                leg["arc"] = {"from": port_entry(*source), "to": port_entry(*target)}
            yield section[0]
            for before, leg in pairwise(section):
                leg.setdefault("seq", before.setdefault("seq", 0) + 2)
                yield self._relay_after(before, arc, parked - gate_spots)
                yield leg
            if onward:
                time = max(section[-1]["end"], min(decided, onward[0]["start"]))
                yield self._marker("gate", target.node, time) | {"spot": section[-1]["to_spot"]}

    def _shared_out(
        self, arc: Arc, legs: list[Entry], ends: list[tuple[Endpoint, Endpoint]], gate_spots: Collection[str]
    ) -> list[Section]:
        """A leg stays on the section that the document reports it on. Any other comes after the last gate, unless it
        leads to a gate's own spot or was made before the decision.
        """
        sections: list[Section] = [[] for _ in ends]
        unreported = {_route_and_start(leg): leg for leg in legs if "status" in leg}
        ahead, last = 0, len(ends) - 1
        for leg in legs:
            leg.pop("seq", None)
        for record in self._document.gate_legs.get((self._job, Endpoint(*arc.source[1:])), ()):
            place = ends.index(record.arc)
            sections[place].append(_as_reported(record, unreported, arc))
            ahead = min(place + 1, last)
        reported = {id(leg) for section in sections for leg in section}
        for leg in (leg for leg in legs if id(leg) not in reported):
            is_early = _has_started(leg) and not self._is_decided(arc, leg["start"])
            stops_at_gate = leg is not legs[-1] and leg["to_spot"] in gate_spots
            sections[ahead if is_early or stops_at_gate else last].append(leg)
        return sections

    def _add_hand_offs(self, arc: Arc, sections: list[Section]) -> None:
        """Where no leg takes the Object to a gate or from one, it is handed off on its spot just before it goes on."""
        last = [leg for section in sections for leg in section][-1]
        unplanned: Entry = {"start": max(self._now, last["end"], self._time_decided(arc))}
        following, spot = self._steps.get(arc.target.node, unplanned), last["to_spot"]
        for section in reversed(sections):
            if not section:
                section.append(self._hand_off(arc, spot, following))
            following, spot = section[0], section[0]["from_spot"]

    def _hand_off(self, arc: Arc, spot: str, following: Entry) -> Entry:
        status = "completed" if _has_started(following) else following.get("status")
        entry = new_entry("transport", self._job, status, following["start"], following["start"])
        entry |= {"from_spot": spot, "to_spot": spot, "arc": arc_entry(arc), "x-object": arc.object}
        if status is None and any_assumed(self._work.decisions_on(arc)):
            entry["x-assumed"] = True
        if status == "cancelled" and following.get("x-blocked"):
            entry["x-blocked"] = True
        return entry

    def _relay_after(self, leg: Entry, arc: Arc, parked: Collection[str]) -> Entry:
        status = "completed" if leg.get("status") == "completed" else None
        spot = leg["to_spot"]
        relay = relay_entry(self._job, arc, leg["seq"] + 1, spot, leg["end"], status, is_parked=spot in parked)
        relay["arc"] = copy_plain(leg["arc"])
        return relay

    def _marker(self, kind: str, node: NodePath, time: int) -> Entry:
        return new_entry(kind, self._job, None, time, time) | {"node": list(node)}

    def _time_decided(self, arc: Arc) -> int:
        return max((step["end"] for step in self._readers(self._work.decisions_on(arc))), default=0)

    def _is_decided(self, arc: Arc, time: int) -> bool:
        readers = self._readers(self._work.decisions_on(arc))
        return all(step.get("status") == "completed" and step["end"] <= time for step in readers)

    def _readers(self, decisions: Iterable[Decision]) -> list[Entry]:
        return self._steps_at(decision.reading.node for decision in decisions)

    def _steps_at(self, nodes: Iterable[NodePath]) -> list[Entry]:
        """A skipped step has no entry."""
        return [self._steps[node] for node in nodes if node in self._steps]


def _has_started(entry: Entry) -> bool:
    return entry.get("status") in ("running", "completed", "failed")


def _route_and_start(leg: Entry) -> tuple[object, ...]:
    return leg["from_spot"], leg["to_spot"], leg["start"], leg.get("status")


def _as_reported(record: LegRecord, legs: dict[tuple[object, ...], Entry], arc: Arc) -> Entry:
    """The plan's own leg for it, if there is one: a hand-off has none."""
    leg: Entry = legs.pop(_route_and_start(record.entry), as_history(record.entry))
    leg["seq"], leg["x-object"] = record.seq, arc.object
    return leg
