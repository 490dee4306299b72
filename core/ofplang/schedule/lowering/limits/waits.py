"""`x-max-wait`: how long an Object may sit at a step, before and after the work itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Document, Environment, ProcessMode, StepRecord
from ofplang.schedule.lowering.future.activities import JourneyMoves, Remainder
from ofplang.schedule.lowering.future.capabilities import Capability
from ofplang.schedule.lowering.limits.stated import Limits, StatedLimit, Subject
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.model import Edge, Limit, LimitKind, Moment, Move
from ofplang.schedule.workflow import StepId


class _Visit(NamedTuple):
    """One Object at one step: the arc that it comes by, the arc that it leaves by, or both."""

    subject: Subject
    arriving: ArcId | None
    leaving: ArcId | None


class _Case(NamedTuple):
    """Modes of a step under which a visit's limit reads the same."""

    rule: StatedLimit
    duration: int
    stays: bool
    """Whether the Object is already on the mode's spot, so that it has waited since its last move in history."""
    modes: frozenset[int] | None


class Waits:
    """Adds each job's longest waits to the limits."""

    def __init__(self, environment: Environment, document: Document, moves: list[Move], limits: Limits) -> None:
        self._environment, self._document, self._moves, self._limits = environment, document, moves, limits
        self._limited = {
            process for process, offers in environment.processes.items() if any(o.max_wait is not None for o in offers)
        }
        self._limited.update(step.process for step in document.steps if "x-max-wait" in step.entry)
        self._cases: dict[tuple[Capability, bool, str, str | None], list[_Case]] = {}

    def add_job(self, run: JobRun, rest: Remainder | None) -> None:
        if not self._limited:
            return
        for step, visit in self._visits(run):
            if record := run.started.get(step):
                self._started(run, rest, record, visit)
            elif run.is_left_out(step):
                self._left_out(run, step, visit)
            elif rest and (capability := rest.steps[step].capability):
                self._pending(rest, rest.steps[step].activity, capability, visit)

    def _visits(self, run: JobRun) -> Iterator[tuple[StepId, _Visit]]:
        arcs = run.work.arcs
        for step, (path, process) in enumerate(run.work.steps):
            if process not in self._limited:
                continue
            kept = run.work.signatures[process].kept
            arriving = {arcs[index].target.port: index for index in run.arcs_into.get(step, ())}
            for index in run.arcs_out.get(step, ()):
                came_by = arriving.pop(kept.get(arcs[index].source.port, ""), None)
                yield step, _Visit(Subject(run.id, arcs[index].object, path), came_by, index)
            for index in arriving.values():
                yield step, _Visit(Subject(run.id, arcs[index].object, path), index, None)

    def _started(self, run: JobRun, rest: Remainder | None, step: StepRecord, visit: _Visit) -> None:
        if (rule := self._rule_echoed(step)) is None:
            return
        subject, arriving, leaving = visit
        waited = 0 if arriving is None else step.start - run.legs[arriving][-1].end
        if leaving is not None and leaving in run.legs:
            self._limits.settle(rule, subject, waited + run.legs[leaving][0].start - step.end)
        elif leaving is not None and run.target_of(leaving) in run.blocked:
            self._limits.settle(rule, subject, waited)
            if waited <= rule.limit and leaving not in run.gone:
                self._limits.add_risk(rule, subject, step.end + rule.limit - waited)
        elif leaving is not None and rest and leaving not in run.gone:
            leaves = Moment(Edge.MOVE_START, rest.journeys[leaving].first)
            self._limits.add(rule, subject, None, leaves, step.end + rule.limit - waited)
        else:
            self._limits.settle(rule, subject, waited)

    def _left_out(self, run: JobRun, step: StepId, visit: _Visit) -> None:
        """An Object that has reached a blocked step is waiting at it already."""
        subject, arriving, _ = visit
        if arriving is None or arriving in run.gone or not (legs := run.legs.get(arriving)):
            return
        process, port = run.work.steps[step].process, run.work.arcs[arriving].target.port
        for offer in self._environment.processes[process]:
            if offer.max_wait is not None and offer.input_spots[port] == legs[-1].destination:
                rule = self._rule_offered(process, offer, offer.max_wait)
                self._limits.add_risk(rule, subject, legs[-1].end + offer.max_wait)
                return

    def _pending(self, rest: Remainder, activity: int, capability: Capability, visit: _Visit) -> None:
        subject, arriving, leaving = visit
        since, until = Moment(Edge.ACTIVITY_END, activity), Moment(Edge.ACTIVITY_START, activity)
        port, resting, rested_since = "", None, 0
        if leaving is not None:
            until = Moment(Edge.MOVE_START, rest.journeys[leaving].first)
        if arriving is not None:
            since, port = Moment(Edge.MOVE_END, rest.journeys[arriving].last), rest.run.work.arcs[arriving].target.port
            if legs := rest.run.legs.get(arriving):
                resting, rested_since = legs[-1].destination, legs[-1].end
        key = capability, arriving is not None and leaving is not None, port, resting
        if key not in self._cases:
            self._cases[key] = self._find_cases(*key)
        for rule, duration, stays, modes in self._cases[key]:
            most = rule.limit + duration + (rested_since if stays else 0)
            self._limits.add(rule, subject, None if stays else since, until, most, (activity, modes) if modes else None)
        if arriving is not None and self._cases[key]:
            self._glue_padding(rest.journeys[arriving], self._cases[key][0].rule)

    def _find_cases(self, capability: Capability, spans_work: bool, port: str, resting: str | None) -> list[_Case]:
        groups: dict[tuple[int, int, bool], list[int]] = {}
        for index, offer in enumerate(capability.offers):
            if offer.max_wait is not None:
                stays = resting is not None and offer.input_spots[port] == resting
                groups.setdefault((offer.max_wait, offer.duration if spans_work else 0, stays), []).append(index)
        return [
            _Case(
                self._rule_offered(capability.process, capability.offers[modes[0]], limit),
                duration,
                stays,
                frozenset(modes) if len(modes) < len(capability.offers) else None,
            )
            for (limit, duration, stays), modes in groups.items()
        ]

    def _glue_padding(self, journey: JourneyMoves, rule: StatedLimit) -> None:
        """A padding leg follows at once on the leg before it, so that the last leg ends when the Object arrives."""
        for move, relay in zip(journey.moves, journey.chain.relays, strict=False):
            if relay.arrived:
                ends, when = Moment(Edge.MOVE_END, move), (self._moves[move].target, relay.arrived)
                self._limits.limits.append(
                    Limit(rule.kind, ends, Moment(Edge.MOVE_START, move + 1), 0, rule.label, when)
                )

    def _rule_offered(self, process: str, offer: ProcessMode, limit: int) -> StatedLimit:
        return StatedLimit(LimitKind.MAX_WAIT, limit, _label(process, limit), self._environment.source, offer.path)

    def _rule_echoed(self, step: StepRecord) -> StatedLimit | None:
        """A started step is held to the limit that it echoes or, failing that, to its mode's."""
        limit = step.entry.get("x-max-wait")
        if type(limit) is int:
            return StatedLimit(LimitKind.MAX_WAIT, limit, _label(step.process, limit), self._document.source, step.path)
        for offer in self._environment.processes.get(step.process, ()):
            if offer.id == step.mode and offer.max_wait is not None:
                return self._rule_offered(step.process, offer, offer.max_wait)
        return None


def _label(process: str, limit: int) -> str:
    return f"the longest wait of {limit} at {process}"
