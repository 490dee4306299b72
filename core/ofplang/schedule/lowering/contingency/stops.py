"""Where each Object of a job may yet have to go, as a graph of stops."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from ofplang.schedule.documents import ProcessMode
from ofplang.schedule.lowering.contingency.places import Place, Places
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.workflow import BOUNDARY, End, NodePath, Signature, StepId, Work
from ofplang.schedule.workflow.work import JUNCTION, Outcomes

NOWHERE: Place = -1
"""Where an Object is before it is made, and once it is used up or delivered."""
MOST_AWAITED = 20
"""Where an Object waits for more others than this, the rest are taken to get there."""
Passes = Mapping[Place, tuple[Place, ...]]
ObjectName = tuple[JobRun, str]
PortName = tuple[NodePath, str, tuple[int, ...]]


@dataclass(eq=False, slots=True)
class Stop:
    """One Object at one step, or at its delivery."""

    step: StepId
    """Its place among the steps of all outcomes, or `BOUNDARY`."""
    name: str
    passes: Passes | None
    """For each place that it can come to, where the step can leave it. None for an output that may rest anywhere."""
    onward: tuple[Stop, ...] = ()
    """The next stop under each outcome."""
    object: ObjectName | None = None
    awaits: tuple[Stop, ...] = ()
    """The stops of other Objects that come to its step, or whose readings it needs."""


class Stops:
    """Each stop keeps only the passes from which its Object could finish, with the laboratory to itself."""

    def __init__(self, run: JobRun, work: Work | Outcomes, places: Places, usable: UsableModes) -> None:
        self._run, self._work, self._places, self._usable = run, work, places, usable
        self._targets: dict[End, list[End]] = {}
        for source, target, _ in work.arcs:
            self._targets.setdefault(source, []).append(target)
        skipped = run.work.whole.step_ids.keys() - run.work.step_ids.keys() if run.work.whole else set()
        self._skipped: Container[NodePath] = skipped
        self._stops: dict[End, Stop] = {}
        self.making: list[Stop] = []
        """The stops at which an Object is made."""
        leaving = dict(self._add_steps())
        onward = {source: tuple(self._after(source)) for source in self._targets}
        for stop, source in leaving.items():
            stop.onward = onward.get(source, ())
        self._link_objects()
        # Of the ends with one name, the first is the one that is assumed.
        self.at: dict[PortName, Stop] = {end[1:]: self._stops[end] for end in sorted(self._stops, reverse=True)}
        self.after: dict[PortName, tuple[Stop, ...]] = {end[1:]: onward[end] for end in sorted(onward, reverse=True)}
        self.dead_ends: list[tuple[Stop, Stop]] = []
        """Stops that have lost their last pass, each with the one that it cannot get to."""
        self.narrowed: set[NodePath] = set()
        """The steps that have lost a pass."""
        self._drop_dead_ends([*reversed(leaving)])

    def can_reach(self, place: Place, stop: Stop) -> bool:
        return stop.passes is None or any(self._places.ways(place, entry) for entry in stop.passes)

    def can_finish(self, place: Place, stops: tuple[Stop, ...]) -> bool:
        return all(self.can_reach(place, stop) for stop in stops)

    def _add_steps(self) -> Iterator[tuple[Stop, End]]:
        """Yields the stops that an Object leaves, each with the port."""
        for step, (path, process) in enumerate(self._work.steps):
            if process == JUNCTION or path in self._skipped:
                continue
            for entering, leaving in _paired_ports(self._work.signatures[process]):
                name = str(End(step, path, entering or leaving or ""))
                stop = Stop(step, name, self._usable.passes(process, entering, leaving))
                if entering:
                    self._stops[End(step, path, entering)] = stop
                else:
                    self.making.append(stop)
                if leaving:
                    yield stop, End(step, path, leaving)

    def _link_objects(self) -> None:
        by_step: dict[StepId, list[Stop]] = {}
        for _, target, name in self._work.arcs:
            if (stop := self._stops.get(target)) and target.step != BOUNDARY and stop.object is None:
                stop.object = self._run, name
                by_step.setdefault(target.step, []).append(stop)
        read: dict[StepId, dict[Stop, None]] = {}
        for before, after in self._work.precedences:
            if len(known := read.setdefault(after, {})) < MOST_AWAITED:
                known.update(dict.fromkeys(by_step[before] if before in by_step else read.get(before, {})))
        for step, stops in by_step.items():
            for stop in stops:
                stop.awaits = tuple(other for other in (*stops, *read.get(step, ())) if other.object != stop.object)

    def _after(self, source: End) -> Iterator[Stop]:
        seen, ends = set(), list(self._targets[source])
        for end in ends:
            if end in seen:
                continue
            seen.add(end)
            if end.step == BOUNDARY:
                yield self._delivery(end)
            elif end in self._stops:
                yield self._stops[end]
            else:
                ends += self._targets.get(self._way_through(end), ())

    def _way_through(self, end: End) -> End:
        """Of a junction or a skipped step."""
        process = self._work.steps[end.step].process
        kept = {} if process == JUNCTION else self._work.signatures[process].kept
        return end._replace(port=next((output for output, port in kept.items() if port == end.port), end.port))

    def _delivery(self, end: End) -> Stop:
        if end not in self._stops:
            spot = self._run.outputs.get((end.port, end.index))
            passes = {self._places.by_name[spot]: (NOWHERE,)} if spot else None
            self._stops[end] = Stop(BOUNDARY, str(end), passes)
        return self._stops[end]

    def _drop_dead_ends(self, latest_first: list[Stop]) -> None:
        """Only a loop calls for more than two rounds of this."""
        is_changed = True
        while is_changed:
            is_changed = False
            for stop in latest_first:
                passes = stop.passes or {}
                good = {out for outs in passes.values() for out in outs if self.can_finish(out, stop.onward)}
                if any(out not in good for outs in passes.values() for out in outs):
                    kept = {entry: tuple(filter(good.__contains__, outs)) for entry, outs in passes.items()}
                    stop.passes, is_changed = {entry: outs for entry, outs in kept.items() if outs}, True
                    self.narrowed.add(self._work.steps[stop.step].path)
                    if not good:
                        out = next(iter(passes.values()))[0]
                        self.dead_ends.append((stop, next(o for o in stop.onward if not self.can_reach(out, o))))


class UsableModes:
    """The modes of each process, without those that draw more than a stock can ever hold."""

    def __init__(self, lab: Lab, places: Places, with_stocks: bool) -> None:
        self._environment, self._places, self._with_stocks = lab.environment, places, with_stocks
        self._passes: dict[tuple[str, str | None, str | None], Passes] = {}

    def of(self, process: str) -> list[ProcessMode]:
        capacities, offers = self._environment.capacities, self._environment.processes.get(process, ())
        return [
            offer
            for offer in offers
            if not self._with_stocks or all(amount <= capacities[stock] for stock, amount in offer.consumption.items())
        ]

    def passes(self, process: str, entering: str | None, leaving: str | None) -> Passes:
        if (key := (process, entering, leaving)) not in self._passes:
            found: dict[Place, dict[Place, None]] = {}
            for offer in self.of(process):
                entry = self._places.by_name[offer.input_spots[entering]] if entering else NOWHERE
                out = self._places.by_name[offer.output_spots[leaving]] if leaving else NOWHERE
                found.setdefault(entry, {})[out] = None
            self._passes[key] = {entry: tuple(outs) for entry, outs in found.items()}
        return self._passes[key]


def _paired_ports(signature: Signature) -> Iterator[tuple[str | None, str | None]]:
    """An Object that a step makes takes up room as if it were one that the step has used up."""
    yield from ((entering, leaving) for leaving, entering in signature.kept.items())
    used_up = [
        name for name, port in signature.inputs.items() if port.is_object and name not in signature.kept.values()
    ]
    made = [name for name, port in signature.outputs.items() if port.is_object and name not in signature.kept]
    yield from zip_longest(used_up, made)
