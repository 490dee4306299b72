"""The work that waits for a person: what depends on a failure, and what needs something that is out of use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import LegRecord, Path, ProcessMode, StepRecord
from ofplang.schedule.lowering.findings import of_job
from ofplang.schedule.lowering.future.parking import may_park
from ofplang.schedule.lowering.limits.gaps import GapPair
from ofplang.schedule.lowering.past.history import legs_until_delivered, whereabouts
from ofplang.schedule.lowering.past.log import WorkRecord, describe, inputs_of, is_overdue, outputs_of, spots_of
from ofplang.schedule.lowering.recovery.obstacles import Obstacles, Origin, Spots
from ofplang.schedule.lowering.roster import ArcId, JobRun, Target
from ofplang.schedule.workflow import BOUNDARY, StepId, path_text


class Standstill(NamedTuple):
    """An Object that stays where history has left it. After a failure it may be on any of its `spots`."""

    arc: ArcId
    spots: tuple[str, ...]
    trouble: WorkRecord | None
    """The work on it that has failed or is overdue."""


class Blocker:
    """Fills in one run's `blocked`. Work is only ever added to it, so going over the job again comes to an end."""

    def __init__(self, run: JobRun, gap_pairs: Sequence[GapPair], order: Sequence[StepId]) -> None:
        self.run, self.order = run, order
        self.modes: dict[StepId, tuple[ProcessMode, ...]] = {}
        """Those that are open to each step that is not blocked."""
        self._followers: dict[StepId, list[Target]] = {}
        for index, arc in enumerate(run.work.arcs):
            for before in (arc.source.step, *run.deciders_of(index)):
                self._followers.setdefault(before, []).append(run.target_of(index))
        between_steps = [(before, after, gap) for before, after, gap in gap_pairs if before is not None]
        for before, after in (*run.work.precedences, *(pair[:2] for pair in between_steps)):
            self._followers.setdefault(before, []).append(after)
        self._gaps_ending: dict[StepId, list[tuple[StepId, Path]]] = {}
        for before, after, gap in between_steps:
            if gap.most is not None and after not in run.dropped:
                self._gaps_ending.setdefault(after, []).append((before, gap.path))
        self._ends_left = Counter(start for starts in self._gaps_ending.values() for start in starts)

    def ends_running_limit(self, step: StepId) -> bool:
        """Whether getting to a step ends a gap, or a longest wait, whose time has already begun."""
        run = self.run
        unfetched = (run.work.arcs[i].source.step for i in run.arcs_into.get(step, ()) if i not in run.legs)
        ends_wait = any("x-max-wait" in run.started[source].entry for source in unfetched if source in run.started)
        return ends_wait or any(before in run.started for before, _ in self._gaps_ending.get(step, ()))

    def block(self, first: Target, cause: str) -> None:
        """Also what follows it, and a step that would start a gap which then nothing could end."""
        stack = [first]
        while stack:
            target = stack.pop()
            if self.run.is_pending(target):
                self.run.blocked[target] = cause
                stack += self._followers.get(target, ())
                for start in self._gaps_ending.get(target, ()):
                    self._ends_left[start] -= 1
                    if not self._ends_left[start]:
                        stack.append(start[0])

    def block_after_history(self, given_up: Sequence[WorkRecord]) -> None:
        """What depends on work that has failed, is overdue or is cancelled, or on an Object that is gone."""
        run = self.run
        for step, record in run.started.items():
            if _is_trouble(record) and step not in run.dropped:
                for follower in self._followers.get(step, ()):
                    self.block(follower, _trouble_in_words(record))
        for index, legs in run.legs.items():
            if _is_trouble(legs[-1]) and index not in run.gone:
                self.block(run.target_of(index), _trouble_in_words(legs[-1]))
        for target, cancelled in _targets_of(given_up, run):
            if target not in run.started and target not in run.dropped:
                run.cancelled.add(target)
                self.block(target, cancelled.entry.get("x-cause") or f"{describe(cancelled)} is cancelled")
        for index in sorted(run.gone):
            if (arc := run.work.arcs[index]).target.step != BOUNDARY:
                self.block(arc.target.step, f"{path_text(arc.target.node)} needs {arc.object}, which is gone")
        for before, after in run.work.precedences:
            if before in run.dropped and after in run.arcs_into:
                reader, maker = (path_text(run.work.steps[step].path) for step in (after, before))
                self.block(after, f"{reader} needs the result of {maker}, whose Object is gone")
        for index in run.arcs_into.get(BOUNDARY, ()) if run.dropped else ():
            for decider in run.dropped.intersection(run.deciders_of(index)):
                name, maker = run.work.arcs[index].object, path_text(run.work.steps[decider].path)
                self.block(run.target_of(index), f"{name} needs the result of {maker}, whose Object is gone")

    def block_unbegun(self, cause: str) -> None:
        """All the work that no Object joins to work that has started."""
        run, arcs = self.run, self.run.work.arcs
        begun = {*run.started, *map(run.target_of, run.legs)}
        stack = list(begun)
        while stack:
            step = stack.pop()
            joined = {run.target_of(index) for index in run.arcs_out.get(step, ())}
            joined.update(arcs[index].source.step for index in run.arcs_into.get(step, ()))
            new = joined - begun - {BOUNDARY}
            stack += new
            begun |= new
        for index in range(len(arcs)):
            if run.target_of(index) not in begun:
                self.block(run.target_of(index), cause)

    def block_at_obstacles(self, obstacles: Obstacles, levels: dict[str, int]) -> None:
        """Follow the job forward. `levels` are those of the stocks that nothing refills, and are drawn on."""
        run, arcs = self.run, self.run.work.arcs
        places: dict[ArcId, Spots] = {}

        def origin_of(index: ArcId) -> Origin:
            return Origin(places.get(index) or self._place(index), may_park(run, index, obstacles.lab))

        self._block_if_not_loaded(obstacles)
        for step in filter(self.run.is_pending, self.order):
            origins = [(arcs[index].target.port, origin_of(index)) for index in run.arcs_into.get(step, ())]
            offers = obstacles.offers(run.work.steps[step].process, origins)
            if cause := offers.cause or _draw(offers.modes, levels):
                self.block(step, cause)
            else:
                self.modes[step] = offers.modes
                places |= {index: offers.outputs[arcs[index].source.port] for index in run.arcs_out.get(step, ())}
        for index in run.arcs_into.get(BOUNDARY, ()):
            if self.run.is_pending(run.target_of(index)) and index not in run.gone and not self.is_at_rest(index):
                origin, destination = origin_of(index), run.destination(arcs[index])
                ends = [destination] if destination else origin.spots
                causes = [obstacles.against_move(origin, spot) for spot in ends]
                if all(causes):
                    self.block(run.target_of(index), min(causes))

    def _block_if_not_loaded(self, obstacles: Obstacles) -> None:
        """A job's inputs are loaded together, so all of them wait if the spot of one is taken."""
        run = self.run
        if not run.legs:
            for index in run.arcs_out.get(BOUNDARY, ()):
                source = run.work.arcs[index].source
                spot = run.inputs[source.port, source.index]
                if spot in obstacles.spots and self.run.is_pending(run.target_of(index)):
                    self.block_unbegun(obstacles.spots[spot])

    def standstills(self) -> Iterator[Standstill]:
        run = self.run
        for index, arc in enumerate(run.work.arcs):
            if index in run.gone:
                continue
            legs, source, target = run.legs.get(index), *(run.started.get(end.step) for end in arc[:2])
            if target:
                if _is_trouble(target) and legs:
                    yield Standstill(index, (inputs_of(target).get(arc.target.port, legs[-1].destination),), target)
            elif legs and _is_trouble(legs[-1]):
                yield Standstill(index, tuple(spots_of(legs[-1])), legs[-1])
            elif source and _is_trouble(source):
                yield Standstill(index, tuple(filter(None, [outputs_of(source).get(arc.source.port)])), source)
            elif run.target_of(index) in run.blocked and (spots := self._place(index)):
                yield Standstill(index, tuple(spots), None)

    def held_spots(self, now: int) -> Iterator[tuple[str, str]]:
        """The spots on which the job has something that stays for good, each with what that is."""
        run, arcs = self.run, self.run.work.arcs
        for index in run.arcs_into.get(BOUNDARY, ()):
            if index not in run.gone and self.is_at_rest(index) and (spot := run.destination(arcs[index])):
                yield spot, f"the finished {arcs[index].object}{of_job(run.id)}"
        if run.release <= now:
            for index, spots, _ in self.standstills():
                yield from ((spot, f"{arcs[index].object}{of_job(run.id)}") for spot in spots)
        for index, spot in run.waiting_spots.items():
            brought = (run.legs.get(arc, ()) for arc in run.arcs_into.get(arcs[index].source.step, ()))
            if any(legs and legs[-1].destination == spot for legs in brought):
                yield spot, f"{arcs[index].object}{of_job(run.id)}"

    def is_at_rest(self, index: ArcId) -> bool:
        """Whether a final output has been sent where it may stay."""
        if not (legs := self.run.legs.get(index)):
            return False
        destination = self.run.destination(self.run.work.arcs[index])
        return destination == legs[-1].destination or (not destination and bool(legs_until_delivered(self.run, index)))

    def _place(self, index: ArcId) -> Spots:
        resting = whereabouts(self.run, index)
        return frozenset([resting.spot] if resting and resting.spot else [])


def _is_trouble(record: WorkRecord) -> bool:
    return record.status == "failed" or is_overdue(record)


def _trouble_in_words(record: WorkRecord) -> str:
    return f"{describe(record)} {'has failed' if record.status == 'failed' else 'is overdue'}"


def _targets_of(records: Sequence[WorkRecord], run: JobRun) -> Iterator[tuple[Target, WorkRecord]]:
    if steps := {record.node: record for record in records if isinstance(record, StepRecord)}:
        yield from ((index, steps[step.path]) for index, step in enumerate(run.work.steps) if step.path in steps)
    if legs := {record.arc[1]: record for record in records if isinstance(record, LegRecord)}:
        ends = ((index, arc.target[1:]) for index, arc in enumerate(run.work.arcs))
        yield from ((run.target_of(index), legs[end]) for index, end in ends if end in legs)


def _draw(modes: Sequence[ProcessMode], levels: dict[str, int]) -> str:
    """Take what a step draws in every one of its modes, or say what it lacks."""
    least: Mapping[str, int] = {
        stock: min(mode.consumption.get(stock, 0) for mode in modes)
        for stock in modes[0].consumption
        if stock in levels
    }
    for stock, amount in least.items():
        if amount > levels[stock]:
            return f"{stock} runs out, and nothing refills it"
    for stock, amount in least.items():
        levels[stock] -= amount
    return ""
