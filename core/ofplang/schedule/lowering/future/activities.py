"""The work that is left, as the model's activities and moves."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.future.batches import BatchKind, BatchKinds
from ofplang.schedule.lowering.future.capabilities import Capabilities, Capability, Modes
from ofplang.schedule.lowering.future.chains import DIRECT, Chain, Chains
from ofplang.schedule.lowering.future.parking import may_park
from ofplang.schedule.lowering.future.reach import report_lost, report_unreachable
from ofplang.schedule.lowering.future.shortcuts import working_spots
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.limits.gaps import GapPair, is_precedence
from ofplang.schedule.lowering.past.history import completion_reached, legs_until_delivered, whereabouts
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.model import Activity, ActivityId, Job, Kind, Mode, Move, MoveId, ObjectId, Precedence, SpotId
from ofplang.schedule.workflow import BOUNDARY, StepId, path_text

if TYPE_CHECKING:
    from ofplang.schedule.lowering.contingency.prospects import Prospects


class JourneyMoves(NamedTuple):
    """The moves that are left of an arc."""

    first: MoveId
    chain: Chain
    to_gate: MoveId | None = None
    """If the Object waits for a decision first, the move that stays put and leads to the relay at which it does."""

    @property
    def last(self) -> MoveId:
        return self.first + len(self.chain.relays)

    @property
    def moves(self) -> range:
        return range(self.first, self.last + 1)


class PendingWork(NamedTuple):
    """A step still to do or, with the step BOUNDARY and no capability, a delivery or a wait for blocked work."""

    activity: ActivityId
    step: StepId
    capability: Capability | None
    arcs: Sequence[ArcId]
    """Those that lead to it."""


class Remainder(NamedTuple):
    """Where in the Problem the rest of one job is."""

    run: JobRun
    job: int
    tasks: list[PendingWork]
    steps: dict[StepId, PendingWork]
    journeys: dict[ArcId, JourneyMoves]


class Future:
    """Collects the jobs' activities, each after everything that it waits for."""

    def __init__(
        self,
        lab: Lab,
        capabilities: Capabilities,
        most_legs: int,
        now: int,
        findings: Findings,
        prospects: Prospects | None,
    ) -> None:
        self.lab = lab
        self.prospects = prospects
        self.capabilities = capabilities
        self.chains = Chains(lab, capabilities, most_legs)
        self.now = now
        self.findings = findings
        self.jobs: list[Job] = []
        self.activities: list[Activity] = []
        self.moves: list[Move] = []
        self.objects: list[str] = []
        self.precedences: list[Precedence] = []
        self._resting_modes: dict[tuple[SpotId, ...], Modes] = {}

    def add_job(
        self, run: JobRun, order: Sequence[StepId], gap_pairs: Sequence[GapPair], batch_kinds: BatchKinds
    ) -> Remainder:
        remainder = _JobBuilder(self, run, gap_pairs, batch_kinds).build(order)
        # A completion that rests on assumed outcomes is a forecast, which must not outrank other jobs' work.
        promise = run.entry.bound if run.entry and not (run.blocked or run.work.outcomes) else None
        priority, due = (run.entry.priority, run.entry.due) if run.entry else (0, None)
        self.jobs.append(Job(run.id or "", completion_reached(run), promise, priority, due))
        return remainder

    def delivery_modes(self, spots: Sequence[SpotId]) -> Modes:
        return self.capabilities.shared(tuple(Mode(0, (), (spot,)) for spot in spots))

    def resting_modes(self, modes: Modes, port: int) -> Modes:
        """Where an unbound output may come to rest: where it is, or one move away."""
        spots = tuple([mode.outputs[port] for mode in modes])
        if spots not in self._resting_modes:
            nearby = (other for spot in dict.fromkeys(spots) for other in self.chains.next_to(spot))
            self._resting_modes[spots] = self.delivery_modes(list(dict.fromkeys((*spots, *nearby))))
        return self._resting_modes[spots]


class _JobBuilder:
    def __init__(self, future: Future, run: JobRun, gap_pairs: Sequence[GapPair], batch_kinds: BatchKinds) -> None:
        self.future, self.run, self.arcs, self.batch_kinds = future, run, run.work.arcs, batch_kinds
        self.rest = Remainder(run, len(future.jobs), [], {}, {})
        self.earliest = max(future.now, run.release)
        self.capabilities: dict[tuple[str, BatchKind | None], Capability] = {}
        self.objects: dict[str, int] = {}
        self.gate_spots = working_spots(run.work, future.lab) if run.work.regions else frozenset()
        self.moves_to_gates: dict[ArcId, MoveId] = {}
        self.lags: dict[StepId, dict[StepId, int]] = {}
        for before, after in run.work.precedences:
            self.lags.setdefault(after, {})[before] = 0
        for pair in gap_pairs:
            if pair.before is not None and is_precedence(pair.gap):
                lags = self.lags.setdefault(pair.after, {})
                lags[pair.before] = max(lags.get(pair.before, 0), pair.gap.least)

    def build(self, order: Sequence[StepId]) -> Remainder:
        finals: dict[StepId, list[ArcId]] = {}
        ranks = {step: rank for rank, step in enumerate((BOUNDARY, *order))} if self.run.work.regions else {}
        for index in self.run.arcs_into.get(BOUNDARY, ()):
            if index not in self.run.gone and self.run.target_of(index) not in self.run.blocked:
                awaited = self.arcs[index].source.step, *self.run.deciders_of(index)
                finals.setdefault(max(awaited, key=lambda step: ranks.get(step, 0)), []).append(index)
        for step in (BOUNDARY, *order):
            if self.run.is_pending(step):
                self._add_step(step)
            for index in finals.get(step, ()):
                self._add_delivery(index)
        self.future.objects += self.objects
        return self.rest

    def _add_step(self, step: StepId) -> None:
        path, process = self.run.work.steps[step]
        batch_kind = self.batch_kinds.get(step)
        capability = self.capabilities.get((process, batch_kind))
        if capability is None:
            capability = self.future.capabilities.of(process, self.run.work.signatures[process], batch_kind)
            self.capabilities[process, batch_kind] = capability
        if (prospects := self.future.prospects) and prospects.rules_out_modes(self.run, step):
            capability = self.future.capabilities.only(capability, partial(prospects.allows, self.run, step))
        waiting_spots = self.run.waiting_spots
        waiting = (
            [index for index in self.run.arcs_out.get(step, ()) if index in waiting_spots] if waiting_spots else []
        )
        if waiting:
            spots = {self.arcs[index].source.port: waiting_spots[index] for index in waiting}
            capability = self.future.capabilities.leaving_on(capability, spots)
        arcs = self.run.arcs_into.get(step, ())
        sources = [self._departure(index) for index in arcs]
        ports = [capability.inputs.index(self.arcs[index].target.port) for index in arcs]
        activity = self._add_journeys(arcs, sources, capability.modes, ports)
        earliest = self._wait_for_steps(self.lags[step], activity) if step in self.lags else self.earliest
        self.future.activities.append(Activity(path_text(path), Kind.STEP, self.rest.job, capability.modes, earliest))
        self.rest.steps[step] = task = PendingWork(activity, step, capability, arcs)
        self.rest.tasks.append(task)
        for index in waiting:
            self._add_wait(index)

    def _wait_for_steps(self, lags: Mapping[StepId, int], activity: ActivityId) -> int:
        earliest = self.earliest
        for before, lag in lags.items():
            if started := self.run.started.get(before):
                earliest = max(earliest, started.end + lag)
            elif before not in self.run.dropped:
                self.future.precedences.append(Precedence(self.rest.steps[before].activity, activity, lag))
        return earliest

    def _add_delivery(self, index: ArcId) -> None:
        future, arc = self.future, self.arcs[index]
        destination = self.run.destination(arc)
        if legs := self.run.legs.get(index):
            spot = legs[-1].destination
            if spot == destination or (destination is None and spot not in future.lab.spot_ids):
                return
        source, port = self._departure(index)
        if destination is None:
            modes = future.resting_modes(future.activities[source].modes, port)
        else:
            modes = future.delivery_modes([future.lab.spot_ids[destination]])
        completes = legs_until_delivered(self.run, index) is None
        activity = self._add_journeys([index], [(source, port)], modes, [0], completes)
        future.activities.append(Activity(str(arc.target), Kind.DELIVERY, self.rest.job, modes, self.earliest))
        self.rest.tasks.append(PendingWork(activity, BOUNDARY, None, (index,)))

    def _add_wait(self, index: ArcId) -> None:
        """An Object whose next work is blocked stays on its last step's spot."""
        future, arc, spot = self.future, self.arcs[index], self.run.waiting_spots[index]
        activity, modes = len(future.activities), future.delivery_modes([future.lab.spot_ids[spot]])
        self.rest.journeys[index] = JourneyMoves(len(future.moves), DIRECT)
        future.moves.append(
            Move(*self._source(index), activity, 0, self._object(arc.object), completes=False, folds=True)
        )
        future.activities.append(Activity(arc.object, Kind.DELIVERY, self.rest.job, modes, self.earliest))
        self.rest.tasks.append(PendingWork(activity, BOUNDARY, None, (index,)))

    def _object(self, name: str) -> ObjectId:
        return self.objects.setdefault(name, len(self.future.objects) + len(self.objects))

    def _departure(self, index: ArcId) -> tuple[ActivityId, int]:
        """The source or, if the Object must wait there for a decision, a relay that follows the deciding steps."""
        future, (source, port) = self.future, self._source(index)
        if not (deciders := self._deciders_to_wait_for(index)):
            return source, port
        (relay,), (pairs,), _ = future.chains.staying(future.activities[source].modes, port)
        gate, name = len(future.activities), self.arcs[index].object
        self.moves_to_gates[index] = len(future.moves)
        future.moves.append(Move(source, port, gate, 0, self._object(name), completes=False, folds=True, pairs=pairs))
        earliest = self._wait_for_steps(dict.fromkeys(deciders, 0), gate)
        future.activities.append(Activity(name, Kind.RELAY, self.rest.job, relay.modes, earliest))
        return gate, 0

    def _deciders_to_wait_for(self, index: ArcId) -> list[StepId]:
        """Not those that have ended, or that the Object's last step is known to follow."""
        run, arc = self.run, self.arcs[index]

        def is_over(step: StepId) -> bool:
            has_ended = step in run.started and run.started[step].end <= self.earliest
            had_object = any(self.arcs[other].object == arc.object for other in run.arcs_out.get(step, ()))
            return has_ended or step in self.lags.get(arc.source.step, ()) or (had_object and step <= arc.source.step)

        return [step for step in run.deciders_of(index) if not is_over(step)]

    def _source(self, index: ArcId) -> tuple[ActivityId, int]:
        """The activity and port that an arc's Object leaves: a step still to do, or a new arrival."""
        future, arc = self.future, self.arcs[index]
        task = self.rest.steps.get(arc.source.step)
        if task and task.capability:
            return task.activity, task.capability.outputs.index(arc.source.port)
        spot, since = whereabouts(self.run, index) or (None, 0)
        if spot not in future.lab.spot_ids:
            report_lost(self.run, index, spot, future.findings)
        mode = Mode(max(since - self.earliest, 0), (), (), (future.lab.spot_ids[spot],))
        modes = future.capabilities.shared((mode,))
        untouched = arc.source.step == BOUNDARY and index not in self.run.legs
        future.activities.append(Activity(arc.object, Kind.ARRIVAL, self.rest.job, modes, self.earliest, untouched))
        return len(future.activities) - 1, 0

    def _add_journeys(
        self,
        arcs: Sequence[ArcId],
        sources: Sequence[tuple[ActivityId, int]],
        modes: Modes,
        ports: Sequence[int],
        completes: bool = True,
    ) -> ActivityId:
        """Add the relays and moves that lead to the next activity, and return the id that it will have."""
        activities, moves = self.future.activities, self.future.moves
        chains = [self._chain(*way, modes) for way in zip(arcs, sources, ports, strict=True)]
        target = len(activities) + sum([len(chain.relays) for chain in chains])
        for index, (source, source_port), port, chain in zip(arcs, sources, ports, chains, strict=True):
            name, folds = self.arcs[index].object, index in self.run.legs
            thing = self._object(name)
            self.rest.journeys[index] = JourneyMoves(len(moves), chain, self.moves_to_gates.get(index))
            for relay, pairs in zip(chain.relays, chain.pairs, strict=False):
                moves.append(Move(source, source_port, len(activities), 0, thing, completes, folds, pairs))
                source, source_port, folds = len(activities), 0, True
                activities.append(Activity(name, Kind.RELAY, self.rest.job, relay.modes, self.earliest))
            moves.append(
                Move(source, source_port, target, port, thing, completes, folds, chain.pairs[-1], chain.unparks)
            )
        return target

    def _chain(self, index: ArcId, source: tuple[ActivityId, int], port: int, modes: Modes) -> Chain:
        future = self.future
        source_modes, source_port = future.activities[source[0]].modes, source[1]
        parks = may_park(self.run, index, future.lab)
        has_gate = index not in self.run.legs and self.run.work.passage_of(self.arcs[index]).gates
        gate_spots = self.gate_spots if has_gate else frozenset()
        chain = future.chains.between(source_modes, source_port, modes, port, may_park=parks, gate_spots=gate_spots)
        if chain is None:
            origins = [mode.outputs[source_port] for mode in source_modes]
            destinations = [mode.inputs[port] for mode in modes]
            report_unreachable(self.run, index, origins, destinations, future.lab, future.chains, future.findings)
        return chain or DIRECT
