"""What each job's Objects may yet need, and the refusal of an outcome that could never be planned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ofplang.schedule.documents import Document, ProcessMode
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.lowering.contingency.places import Places
from ofplang.schedule.lowering.contingency.stocks import check_stocks
from ofplang.schedule.lowering.contingency.stops import Stop, Stops, UsableModes
from ofplang.schedule.lowering.findings import Findings, of_job
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.history import whereabouts
from ofplang.schedule.lowering.roster import ArcId, JobRun
from ofplang.schedule.workflow import StepId, path_text
from ofplang.schedule.workflow.work import JUNCTION, Outcomes


class Prospects:
    def __init__(
        self,
        runs: Sequence[JobRun],
        lab: Lab,
        document: Document,
        most_legs: int,
        levels: Mapping[str, int],
        findings: Findings,
    ) -> None:
        self._lab, self._findings = lab, findings
        processes = {process for run in runs for process in run.work.possible_signatures}
        self.places = Places(lab, processes, _awaited_outputs(runs), most_legs)
        self._usable = UsableModes(lab, self.places, bool(levels))
        for run in runs:
            _warn_of_missing_readings(run, findings)
        self.stops = {run: self._stops_of(run) for run in runs}
        refilled = {refill.device for refill in lab.environment.replenishments}.difference(document.no_refills)
        unrefilled = {stock: level for stock, level in levels.items() if device_of(stock) not in refilled}
        check_stocks(runs, unrefilled, self._usable, findings)

    def ahead_of(self, run: JobRun, index: ArcId, stops: Stops | None = None) -> tuple[Stop, ...]:
        """The next stop of an arc's Object under each outcome, until it sets off."""
        arc, stops = run.work.arcs[index], stops or self.stops[run]
        return (stops.at[arc.target[1:]],) if index in run.legs else stops.after[arc.source[1:]]

    def rules_out_modes(self, run: JobRun, step: StepId) -> bool:
        return bool(run.work.outcomes) and run.work.steps[step].path in self.stops[run].narrowed

    def allows(self, run: JobRun, step: StepId, offer: ProcessMode) -> bool:
        """Whether a mode leaves each Object where it can go on from, under every outcome."""
        for index in run.arcs_out.get(step, ()):
            place = self.places.by_name[offer.output_spots[run.work.arcs[index].source.port]]
            if not self.stops[run].can_finish(place, self.ahead_of(run, index)):
                return False
        return True

    def _stops_of(self, run: JobRun) -> Stops:
        """A job that has begun goes on, even if the laboratory has changed so that it cannot meet every outcome."""
        outcomes, fault = run.work.outcomes, None
        if outcomes and self._has_every_process(run, outcomes):
            stops = Stops(run, outcomes, self.places, self._usable)
            if (fault := next(self._dead_ends(run, outcomes, stops), None)) is None:
                return stops
        assumed = Stops(run, run.work, self.places, self._usable)
        if fault and not any(self._dead_ends(run, None, assumed)):
            code = "outcome_unprotected" if run.has_begun else "arm_unplannable"
            report = self._findings.warn if run.has_begun else self._findings.error
            report(code, fault, (), source=self._lab.environment.source, like=run.file)
        return assumed

    def _has_every_process(self, run: JobRun, outcomes: Outcomes) -> bool:
        """Reports each that it lacks."""
        environment, has_all = self._lab.environment, True
        for step, cause in outcomes.causes.items():
            path, process = outcomes.steps[step]
            if process != JUNCTION and not self._usable.of(process):
                lack = "each of its modes draws more than a stock holds" if process in environment.processes else None
                message = (
                    f"if {cause}{of_job(run.id)}, {process} must run, but "
                    f"{lack or 'the environment has no modes for it: add it under `processes`'}"
                )
                like = run.file, pattern_of(path)
                self._findings.error("arm_unplannable", message, ("processes",), source=environment.source, like=like)
                has_all = False
        return has_all

    def _dead_ends(self, run: JobRun, outcomes: Outcomes | None, stops: Stops) -> Iterator[str]:
        """In words, for each Object that could not finish even if it had the laboratory to itself."""
        lost = [(stop.name, stop) for stop in stops.making if not stop.passes]
        for index, arc in enumerate(run.work.arcs):
            resting = whereabouts(run, index) if run.is_pending(run.target_of(index)) else None
            if resting and resting.spot in self.places.by_name and index not in run.gone:
                ahead = self.ahead_of(run, index, stops)
                place = self.places.by_name[resting.spot]
                lost += [
                    (f"{arc.object} on {resting.spot}", stop) for stop in ahead if not stops.can_reach(place, stop)
                ]
        beyond = dict(stops.dead_ends)
        for origin, stop in lost:
            while stop in beyond:
                origin, stop = stop.name, beyond.pop(stop)
            cause = outcomes and outcomes.causes.get(stop.step)
            yield (
                f"if {cause or 'the run decides otherwise than is assumed'}{of_job(run.id)}, no route leads from "
                f"{origin} to {stop.name} and on from there: add one to `transports`"
            )


def _warn_of_missing_readings(run: JobRun, findings: Findings) -> None:
    """The plan would send the Object on at once, as if the outcome were known."""
    for decision in run.work.regions.decisions if run.work.regions else ():
        node, port, _ = decision.reading
        step = run.work.step_ids.get(node)
        record = None if step is None else run.started.get(step)
        if decision.is_assumed and (step is None or (record and record.status == "completed")):
            message = (
                f"{path_text(node)}{of_job(run.id)} is {'completed' if record else 'skipped'}, but nothing gives its "
                f"{port}, so {path_text(decision.region)} is still planned on an assumption: add the reading, as "
                f"{'x-outputs' if record else 'outputs'}"
            )
            findings.warn("reading_missing", message, record.path if record else ("x-skipped",), like=pattern_of(node))


def _awaited_outputs(runs: Sequence[JobRun]) -> Iterator[str]:
    """The spots on which one Object starts and another ends."""
    owners = {spot: (run, run.work.arcs[i].object) for run in runs for i, spot in _entry_spots(run)}
    for run in runs:
        for arc in run.work.arcs:
            spot = None if arc.target.node else run.destination(arc)
            if spot and owners.get(spot, (run, arc.object)) != (run, arc.object):
                yield spot


def _entry_spots(run: JobRun) -> Iterator[tuple[ArcId, str]]:
    for index, (source, _, _) in enumerate(run.work.arcs):
        if not source.node and index not in run.legs:
            yield index, run.inputs[source.port, source.index]
