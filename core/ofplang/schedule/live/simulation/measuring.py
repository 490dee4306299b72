"""What one run came to, read from the times at which its work really started and ended.

The plans of a run foresee misses that may never happen, and nothing in a run watches a gap's `min`. So no word of
theirs is taken: the run's record is measured as a chart measures a plan.
"""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterator, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry, Gap, NodePath
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.documents.rounding import least_miss
from ofplang.schedule.execution import work
from ofplang.schedule.live.simulation.playing import PlayedRun
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.plan import PlanDecision
from ofplang.schedule.views.gaps import MeasuredGap
from ofplang.schedule.views.plates import Plate
from ofplang.schedule.views.stays import Wait
from ofplang.schedule.views.timeline import PlanTimeline, timeline_of
from ofplang.schedule.views.words import path_text


class Limit(NamedTuple):
    """A limit as it is stated, for all the plates of one job. `kind` is `max_wait`, `gap`, `spread` or `deadline`."""

    kind: str
    job: str
    value: int
    step: str = ""
    """With `*` for each iteration index."""
    gap: Gap | None = None
    is_minimum: bool = False


class Margin(NamedTuple):
    """How much of a limit one plate had to spare. It is negative if the plate went past the limit."""

    limit: Limit
    spare: float
    node: NodePath = ()
    plate: str | None = None

    def is_among(self, named: Container[Hashable]) -> bool:
        """`named` holds the `limit_of` of limits that a plan lists."""
        kind, job, value, *_ = self.limit
        return limit_of({"kind": kind, "job": job, "object": self.plate, "node": self.node, "limit": value}) in named


class Queue(NamedTuple):
    """Where plates stand idle, and the process that they wait for. It is None if they wait to be delivered."""

    device: str
    process: str | None


class Waiting(NamedTuple):
    total: float = 0
    longest: float = 0


class Measures(NamedTuple):
    finish: float
    job_finishes: dict[str, float]
    least_spare: dict[Limit, float]
    misses: list[Margin]
    waiting: dict[Queue, Waiting]


class RegionOutcome(NamedTuple):
    """How one region went."""

    job: str
    region: NodePath
    kind: str
    outcome: int
    """Whether a branch took `then`, how many rounds a loop had, or how long a traversal was."""


class RunResult(NamedTuple):
    measures: Measures
    unprotected: set[Hashable]
    """The `limit_of` of each limit that one of its plans named as unprotected."""
    replans: int
    failures: int
    stall: list[str] | None
    outcomes: Sequence[RegionOutcome] = ()


def result_of(played: PlayedRun, first_plan: Data) -> RunResult:
    kinds = [event.kind for event in played.events]
    record = first_plan | {"activities": _history(played.events), "x-setups": [], "meta": {}, "now": played.end}
    return RunResult(
        measures=measure(timeline_of(record)),
        unprotected=set(map(limit_of, played.unprotected)),
        replans=kinds.count(EventKind.PLANNED) - 1,
        failures=kinds.count(EventKind.FAILED),
        stall=played.stall,
        outcomes=_outcomes(played.events),
    )


def measure(timeline: PlanTimeline) -> Measures:
    """As in a live run, a limit is missed only by a unit of time or more."""
    margins = list(margins_of(timeline))
    least_spare: dict[Limit, float] = {}
    for margin in margins:
        least_spare[margin.limit] = min(margin.spare, least_spare.get(margin.limit, margin.spare))
    tolerance = least_miss(timeline.clock.unit or "")
    return Measures(
        finish=timeline.makespan,
        job_finishes={job.id: job.finish for job in timeline.jobs if job.id and job.finish is not None},
        least_spare=least_spare,
        misses=[margin for margin in margins if -margin.spare >= tolerance],
        waiting=_waiting(timeline),
    )


def margins_of(timeline: PlanTimeline) -> Iterator[Margin]:
    for measured in timeline.gaps:
        yield from _gap_margins(measured)
    for stay in timeline.stays:
        if stay.step and stay.limit is not None:
            limit = Limit("max_wait", stay.step.job or "", stay.limit, stay.step.pattern)
            yield Margin(limit, stay.limit - stay.waited, stay.step.path, stay.plate.name)
    for job in timeline.jobs:
        if job.deadline is not None and job.earliest_finish is not None:
            yield Margin(Limit("deadline", job.id or "", job.deadline), job.deadline - job.earliest_finish)


def _gap_margins(measured: MeasuredGap) -> Iterator[Margin]:
    gap, step = measured.gap, path_text(measured.gap.after)
    for span in measured.spans:
        job, plate = span.job or "", span.plate.name if span.plate else None
        if gap.least and not span.is_open:
            limit = Limit("gap", job, gap.least, step, gap._replace(most=None), is_minimum=True)
            yield Margin(limit, span.length - gap.least, span.after, plate)
        if gap.most is not None:
            limit = Limit("gap", job, gap.most, step, gap._replace(least=0))
            yield Margin(limit, gap.most - span.length, span.after, plate)
    for spread in measured.spreads:
        most = gap.spread or 0
        yield Margin(Limit("spread", spread.longest.job or "", most, step, gap), most - spread.width)


def _outcomes(events: list[Event]) -> list[RegionOutcome]:
    """A loop has a decision after each round, and the last one counts."""
    found = {}
    for one in (PlanDecision(**event.data["decision"]) for event in events if event.kind is EventKind.DECIDED):
        outcome = one.outcome if one.iteration is None else one.iteration + 1 + one.outcome
        found[one.job, one.region] = RegionOutcome(one.job, one.region, one.kind, int(outcome))
    return list(found.values())


def _history(events: list[Event]) -> list[Entry]:
    """The steps, moves and refills that completed. Their times are not rounded, as that could make or hide a miss."""
    starts: dict[work.Key, Event] = {}
    history = []
    for event in events:
        if event.kind is EventKind.STARTED:
            starts[event.data["work"]] = event
        elif event.kind is EventKind.COMPLETED:
            started = starts[event.data["work"]]
            history.append(started.data["entry"] | {"status": "completed", "start": started.time, "end": event.time})
    return [entry for entry in history if entry["kind"] in (work.STEP, work.MOVE, work.REFILL)]


def _waiting(timeline: PlanTimeline) -> dict[Queue, Waiting]:
    found: dict[Queue, Waiting] = {}
    for wait, process in _waits(timeline):
        queue, length = Queue(device_of(wait.spot), process), wait.end - wait.start
        so_far = found.get(queue, Waiting())
        found[queue] = Waiting(so_far.total + length, max(so_far.longest, length))
    return found


def _waits(timeline: PlanTimeline) -> Iterator[tuple[Wait, str | None]]:
    """Each with the process of its plate's next step."""
    next_process: dict[Plate, str] = {}
    for stay in reversed(timeline.stays):
        if stay.after:
            yield stay.after, next_process.get(stay.plate)
        if stay.step:
            next_process[stay.plate] = stay.step.process
        if stay.before:
            yield stay.before, next_process.get(stay.plate)
