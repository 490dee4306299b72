"""Where Objects wait for blocked work: after the last step at which that does no harm.

An Object may wait on a step's spot if the step has no longest wait, if it keeps no other planned work from the spot,
and if all the waiting Objects can still get to their ends once the obstacles are gone. That last condition gives
way to a limit that is already running.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Entry, NodePath, ProcessMode
from ofplang.schedule.lowering.past.history import whereabouts
from ofplang.schedule.lowering.recovery.blocking import Blocker
from ofplang.schedule.lowering.recovery.obstacles import Obstacles, Spots
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.workflow import BOUNDARY, StepId

OldSteps = Mapping[tuple[str | None, NodePath], Entry]
"""The steps of the plan that is being replaced."""


class RestOfWay(NamedTuple):
    """One Object's way, as the spots that it could take at each step."""

    start: str | None
    """Where it is now, if it has been made."""
    planned: list[Spots]
    blocked: list[Spots]
    meets_another: bool
    """Whether a blocked step takes it together with another Object, so that it cannot get out of the way by itself."""


class SpotDemand:
    """The sets of spots of which some work needs one."""

    def __init__(self, needs: Iterable[Spots]) -> None:
        self.counts = Counter(needs)
        self._with: dict[str, list[Spots]] = {}
        for need in self.counts:
            for spot in need:
                self._with.setdefault(spot, []).append(need)

    def is_cut_off_by(self, spot: str | None, taken: Collection[str], own: Sequence[Spots] = ()) -> bool:
        """Whether a need other than those `own` has no free spot but that one."""
        others = (need for need in self._with.get(spot or "", ()) if self.counts[need] > own.count(need))
        return any(all(other == spot or other in taken for other in need) for need in others)


class WaitingSpots:
    """One pass over the Objects, those nearest their end first. A step after which one may not wait is blocked."""

    def __init__(self, blockers: Sequence[Blocker], obstacles: Obstacles, old_steps: OldSteps) -> None:
        self._blockers, self._environment, self._old_steps = blockers, obstacles.lab.environment, old_steps
        self._known: dict[tuple[str, str], list[Spots]] = {}
        self._taken = set(obstacles.spots)
        self._waiting = {
            spots[0]: self._route(blocker, index).blocked
            for blocker in blockers
            for index, spots, _ in blocker.standstills()
            if spots
        }
        """What each Object that waits has still to do, by its spot."""
        runs = [blocker.run for blocker in blockers]
        arcs = [(blocker, index) for blocker in blockers for index in range(len(blocker.run.work.arcs))]
        ahead = [(b, i) for b, i in arcs if i not in b.run.gone and b.run.target_of(i) not in b.run.started]
        self._planned = SpotDemand(
            need for b, i in ahead if b.run.is_pending(b.run.target_of(i)) for need in self._needs(b.run, i)
        )
        self._later = SpotDemand(need for b, i in ahead for need in self._needs(b.run, i))
        self._in_use = {resting.spot for b, i in ahead if (resting := whereabouts(b.run, i))}
        self._bound = {spot for run in runs for spot in run.outputs.values()}
        self._reserved = {spot for b, i in ahead for spot in _reserved(b, i)}

    def choose(self) -> None:
        last_steps = []
        for blocker in self._blockers:
            blocker.run.waiting_spots.clear()
            for step in filter(blocker.run.is_pending, blocker.order):
                if routes := [self._route(blocker, index) for index in _arcs_to_blocked(blocker.run, step)]:
                    self._planned.counts.subtract(need for route in routes for need in route.planned)
                    last_steps.append((len(routes[0].blocked), len(routes[0].planned), blocker, step))
        for *_, blocker, step in sorted(last_steps, key=lambda last: last[:2]):
            self._go_back_from(blocker, step)

    def _go_back_from(self, blocker: Blocker, last: StepId) -> None:
        run, steps = blocker.run, [last]
        while steps:
            step = steps.pop()
            arcs = _arcs_to_blocked(run, step) if blocker.run.is_pending(step) else []
            if not run.waiting_spots.keys() >= set(arcs) and not self._wait_after(blocker, step, arcs):
                blocker.block(step, run.blocked[run.target_of(arcs[0])])
                steps += (run.work.arcs[index].source.step for index in run.arcs_into.get(step, ()))

    def _wait_after(self, blocker: Blocker, step: StepId, arcs: list[ArcId]) -> bool:
        run = blocker.run
        routes = {run.work.arcs[index].source.port: self._route(blocker, index) for index in arcs}
        modes = [mode for mode in blocker.modes[step] if mode.max_wait is None]
        modes.sort(key=lambda mode: self._drawbacks(run, step, mode, routes))

        def passing(test: Callable[[str, RestOfWay], bool], among: list[ProcessMode]) -> Iterator[ProcessMode]:
            return (mode for mode in among if all(test(mode.output_spots[port], routes[port]) for port in routes))

        possible = list(passing(self._can_wait, modes))
        # A deadlock that a person can undo is better than a spoiled plate.
        last_resort = possible[0] if possible and blocker.ends_running_limit(step) else None
        mode = next(passing(self._can_go_on_later, possible), None) or _mode_in_place(run, step, modes) or last_resort
        if mode is None:
            return False
        for index, (port, route) in zip(arcs, routes.items(), strict=True):
            run.waiting_spots[index] = spot = mode.output_spots[port]
            self._taken.add(spot)
            self._waiting[spot] = route.blocked
            self._planned.counts.update(route.planned[:-1])
        return True

    def _drawbacks(
        self, run: JobRun, step: StepId, mode: ProcessMode, routes: Mapping[str, RestOfWay]
    ) -> tuple[bool, ...]:
        port, route = next(iter(routes.items()))
        spot = mode.output_spots[port]
        is_its_own = route.blocked[-1:] == [{spot}]
        return (
            spot != route.start,
            spot in self._bound and not is_its_own,
            spot in self._in_use,
            mode.id != self._old_steps.get((run.id, run.work.steps[step].path), {}).get("mode"),
            not is_its_own,
        )

    def _can_wait(self, spot: str, route: RestOfWay) -> bool:
        if spot in self._taken or (spot in self._reserved and spot != route.start):
            return False
        if any(self._taken >= need for need in route.planned):
            return False
        # It can let other work have the spot first only if it is in nobody's way meanwhile.
        return not all(self._planned.is_cut_off_by(place, self._taken) for place in (spot, route.start))

    def _can_go_on_later(self, spot: str, route: RestOfWay) -> bool:
        if not self._later.is_cut_off_by(spot, self._taken, route.planned + route.blocked):
            return True
        if route.meets_another or route.start is None:
            return False
        return _deadlocked(self._waiting | {spot: route.blocked}) <= _deadlocked(self._waiting)

    def _route(self, blocker: Blocker, index: ArcId) -> RestOfWay:
        """Of the Object on an arc: from where it is up to that arc, and from there to its end."""
        run, behind = blocker.run, [index]
        while blocker.run.is_pending(run.work.arcs[behind[-1]].source.step):
            if (before := _arc_before(run, behind[-1])) is None:
                break
            behind.append(before)
        resting = whereabouts(run, behind[-1])
        planned = [need for arc in reversed(behind[1:]) for need in self._needs(run, arc)]
        ahead = list(run.arcs_from(index))
        blocked = [need for arc in ahead for need in self._needs(run, arc)]
        meets_another = any(len(run.arcs_into.get(run.target_of(arc), ())) > 1 for arc in ahead)
        return RestOfWay(resting.spot if resting else None, planned, blocked, meets_another)

    def _needs(self, run: JobRun, index: ArcId) -> list[Spots]:
        """The spots for each port of the step that an arc leads to, with the arc's own port last."""
        arc = run.work.arcs[index]
        if arc.target.step == BOUNDARY:
            destination = run.destination(arc)
            return [frozenset([destination])] if destination else []
        key = process, port = run.work.steps[arc.target.step].process, arc.target.port
        if key not in self._known:
            modes = self._environment.processes[process]
            inputs = {name: frozenset(mode.input_spots[name] for mode in modes) for name in modes[0].input_spots}
            outputs = [frozenset(mode.output_spots[name] for mode in modes) for name in modes[0].output_spots]
            others = [need for need in dict.fromkeys([*outputs, *inputs.values()]) if need != inputs[port]]
            self._known[key] = [*others, inputs[port]]
        return self._known[key]


def _arcs_to_blocked(run: JobRun, step: StepId) -> list[ArcId]:
    return [index for index in run.arcs_out.get(step, ()) if run.target_of(index) in run.blocked]


def _mode_in_place(run: JobRun, step: StepId, modes: Sequence[ProcessMode]) -> ProcessMode | None:
    """One that leaves the Objects where they have already arrived. They would stay there without the step too."""
    arcs = run.arcs_into.get(step, ())
    arrived = {run.work.arcs[index].target.port: run.legs[index][-1].destination for index in arcs if index in run.legs}
    return next((mode for mode in modes if arrived and mode.input_spots == mode.output_spots == arrived), None)


def _reserved(blocker: Blocker, index: ArcId) -> Iterator[str]:
    """The spots on which a planned output comes to rest, or entry material has yet to be fetched from."""
    run, arc = blocker.run, blocker.run.work.arcs[index]
    if arc.target.step == BOUNDARY and blocker.run.is_pending(run.target_of(index)) and (spot := run.destination(arc)):
        yield spot
    if arc.source.step == BOUNDARY and index not in run.legs:
        yield run.inputs[arc.source.port, arc.source.index]


def _arc_before(run: JobRun, index: ArcId) -> ArcId | None:
    arcs = run.work.arcs
    return next(
        (i for i in run.arcs_into.get(arcs[index].source.step, ()) if arcs[i].object == arcs[index].object), None
    )


def _deadlocked(waiting: Mapping[str, list[Spots]]) -> set[str]:
    """The spots of the Objects that cannot be shown to get to their ends, by the banker's algorithm.

    An Object that cannot go all the way may still step aside, to a place where it leaves room for others.
    """
    left = {start: (start, needs) for start, needs in waiting.items()}
    taken, has_moved = set(waiting), True
    while has_moved:
        has_moved = False
        for start, (spot, needs) in list(left.items()):
            taken.remove(spot)
            for count, need in enumerate(needs, 1):
                if not (free := need - taken):
                    taken.add(left[start][0])
                    break
                if len(free) > 1:
                    left[start], has_moved = (min(free), needs[count:]), True
            else:
                del left[start]
                has_moved = True
    return set(left)
