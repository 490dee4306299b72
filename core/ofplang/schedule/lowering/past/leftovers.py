"""What the running work of a stopped job will leave behind, as the move that was to fetch it is cancelled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Source
from ofplang.schedule.lowering.findings import of_job
from ofplang.schedule.lowering.past.busy import SpotUse
from ofplang.schedule.lowering.past.history import whereabouts
from ofplang.schedule.lowering.past.log import WorkRecord
from ofplang.schedule.lowering.roster import JobRun
from ofplang.schedule.model import FOREVER, Problem, Schedule


class Leftover(NamedTuple):
    spot: str
    object: str
    work: WorkRecord

    @property
    def for_good(self) -> SpotUse:
        return SpotUse(self.spot, self.work.start, FOREVER, f"{self.object} of stopped job {self.work.job}")


class Clearing(NamedTuple):
    """A leftover that a person must take away, as the plan needs its spot."""

    leftover: Leftover
    needed_at: int

    def as_data(self) -> dict[str, Any]:
        spot, name, work = self.leftover
        return {"spot": spot, "job": work.job, "object": name, "free_from": work.end, "needed_at": self.needed_at}

    def as_warning(self, document: Source) -> Diagnostic:
        spot, name, work = self.leftover
        when = f"between {work.end} and {self.needed_at}" if work.end < self.needed_at else f"at once at {work.end}"
        message = (
            f"someone must take {name}{of_job(work.job)} off {spot} {when}: "
            "the job has stopped, and there is no plan while its material stays"
        )
        return document.warning("spot_must_be_cleared", message, work.path)


def leftovers_of(run: JobRun) -> Iterator[Leftover]:
    if not run.stopped:
        return
    for index, arc in enumerate(run.work.arcs):
        work = run.legs[index][-1] if index in run.legs else run.started.get(arc.source.step)
        if work and work.status == "running" and (resting := whereabouts(run, index)) and resting.spot:
            yield Leftover(resting.spot, arc.object, work)


def clearings(leftovers: Sequence[Leftover], problem: Problem, schedule: Schedule) -> list[Clearing]:
    """The leftovers whose spots a schedule uses, each with when it first does."""
    if not leftovers:
        return []
    uses = [
        (departure, problem.spots_of(move, schedule.modes[move.source], schedule.modes[move.target])[1])
        for move, departure in zip(problem.moves, schedule.departures, strict=True)
    ]
    for activity, mode, start in zip(problem.activities, schedule.modes, schedule.starts, strict=True):
        uses += [(start, spot) for spot in activity.modes[mode].outputs]
    first = {problem.spots[spot].name: time for time, spot in sorted(uses, reverse=True)}
    return [Clearing(leftover, first[leftover.spot]) for leftover in leftovers if leftover.spot in first]
