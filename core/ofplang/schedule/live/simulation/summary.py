"""Many runs in a few figures. Each figure is of the runs that finished, and those that stalled are listed apart."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.live.simulation.measuring import Limit, Measures, Queue, RunResult, Waiting, margins_of, measure
from ofplang.schedule.live.simulation.playing import Conditions
from ofplang.schedule.views.clock import Clock
from ofplang.schedule.views.timeline import PlanTimeline

CONFIDENCE = 0.95


class Chance(NamedTuple):
    """Something happened so many `times` in `runs`, of which there is at least one."""

    times: int
    runs: int

    @property
    def share(self) -> float:
        return self.times / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval for the true chance, which is not empty even if it never happened."""
        z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
        middle = self.times + z**2 / 2
        half = z * math.sqrt(self.times * (1 - self.share) + z**2 / 4)
        return max(0, (middle - half) / (self.runs + z**2)), min(1, (middle + half) / (self.runs + z**2))


class Finishes(NamedTuple):
    planned: int
    times: list[int]
    """One for each run, from the earliest on."""

    @property
    def percentiles(self) -> dict[str, int]:
        percents = {"earliest": 0, "median": 50, "p90": 90, "latest": 100}
        return {name: self.percentile(percent) for name, percent in percents.items()}

    def percentile(self, percent: int) -> int:
        """The earliest time by which that percentage of the runs had finished."""
        return self.times[max(0, math.ceil(len(self.times) * percent / 100) - 1)]


class JobFigures(NamedTuple):
    id: str
    finishes: Finishes
    due: int | None
    late: Chance | None


class LimitFigures(NamedTuple):
    limit: Limit
    missed: Chance
    least_spare: int
    """Over all its plates and runs. If it is negative, it is the worst miss."""
    is_unprotected: bool
    """Whether the first plan names it as unprotected, for any plate."""
    missed_unnamed: int
    """The runs in which it was missed for a plate that none of the run's plans had named."""
    plates: dict[str, int]
    """The runs in which each plate missed it."""


class QueueFigures(NamedTuple):
    queue: Queue
    planned: int
    """The waits of all plates in the first plan, added up."""
    mean: int
    """The same in a run, on average."""
    longest: int


class OutcomeFigures(NamedTuple):
    outcome: int
    times: int
    """Over all plates and runs."""
    finishes: Finishes
    """Of the runs in which it came up at least once."""


class RegionFigures(NamedTuple):
    job: str
    region: str
    """With `*` for each iteration index."""
    kind: str
    outcomes: list[OutcomeFigures]

    @property
    def times(self) -> int:
        return sum(one.times for one in self.outcomes)


class Summary(NamedTuple):
    """Times are rounded to the environment's unit."""

    clock: Clock
    conditions: Conditions
    asked: int
    runs: Mapping[int, RunResult]
    """Those that were played, by their numbers from 1."""
    was_interrupted: bool
    finishes: Finishes | None = None
    """None if no run finished, and then there are no other figures."""
    any_missed: Chance | None = None
    jobs: Sequence[JobFigures] = ()
    limits: Sequence[LimitFigures] = ()
    """The most often missed first, and then the nearest to a miss."""
    queues: Sequence[QueueFigures] = ()
    """The longest first."""
    regions: Sequence[RegionFigures] = ()

    @property
    def finished(self) -> list[RunResult]:
        return [run for run in self.runs.values() if run.stall is None]

    @property
    def stalled(self) -> dict[int, RunResult]:
        return {number: run for number, run in self.runs.items() if run.stall is not None}


def with_figures(summary: Summary, plan: PlanTimeline, unprotected: Iterable[Data]) -> Summary:
    """`plan` is the first plan, and `unprotected` its list of such limits."""
    runs, planned = summary.finished, measure(plan)
    if not runs:
        return summary
    named = set(map(limit_of, unprotected))
    exposed = {margin.limit for margin in margins_of(plan) if margin.is_among(named)}
    with_work = {job for measures in (planned, *(run.measures for run in runs)) for job in measures.job_finishes}
    every_limit = dict.fromkeys(limit for run in runs for limit in run.measures.least_spare)
    limits = [_limit_figures(limit, runs, limit in exposed) for limit in every_limit]
    every_queue = dict.fromkeys(queue for run in runs for queue in run.measures.waiting)
    queues = [_queue_figures(queue, runs, planned) for queue in every_queue]
    return summary._replace(
        finishes=_finishes(planned.finish, (run.measures.finish for run in runs)),
        any_missed=Chance(sum(bool(run.measures.misses) for run in runs), len(runs)),
        jobs=[_job_figures(job.id, job.due, runs, planned) for job in plan.jobs if job.id in with_work],
        limits=sorted(limits, key=lambda one: (-one.missed.times, one.least_spare)),
        queues=sorted((one for one in queues if one.mean), key=lambda one: -one.mean),
        regions=_region_figures(runs, planned),
    )


def _finishes(planned: float, times: Iterable[float]) -> Finishes:
    return Finishes(round(planned), sorted(map(round, times)))


def _job_figures(job: str, due: int | None, runs: list[RunResult], planned: Measures) -> JobFigures:
    """Under an outcome that leaves a job no work, it finishes at 0."""
    finishes = _finishes(planned.job_finishes.get(job, 0), (run.measures.job_finishes.get(job, 0) for run in runs))
    late = None if due is None else Chance(sum(time > due for time in finishes.times), len(runs))
    return JobFigures(job, finishes, due, late)


def _limit_figures(limit: Limit, runs: list[RunResult], is_unprotected: bool) -> LimitFigures:
    missed = unnamed = 0
    plates: Counter[str] = Counter()
    for run in runs:
        misses = [miss for miss in run.measures.misses if miss.limit == limit]
        missed += bool(misses)
        unnamed += not all(miss.is_among(run.unprotected) for miss in misses)
        plates.update(sorted({miss.plate for miss in misses if miss.plate}))
    least_spare = round(min(run.measures.least_spare.get(limit, math.inf) for run in runs))
    return LimitFigures(
        limit=limit,
        missed=Chance(missed, len(runs)),
        least_spare=least_spare if missed else max(0, least_spare),
        is_unprotected=is_unprotected,
        missed_unnamed=unnamed,
        plates=dict(plates.most_common()),
    )


def _region_figures(runs: list[RunResult], planned: Measures) -> list[RegionFigures]:
    found: dict[tuple[str, str, str], dict[int, list[int]]] = {}
    for place, run in enumerate(runs):
        for job, region, kind, outcome in run.outcomes:
            pattern = "/".join(pattern_of(region))
            found.setdefault((job, pattern, kind), {}).setdefault(outcome, []).append(place)

    def figures(outcome: int, places: list[int]) -> OutcomeFigures:
        finishes = _finishes(planned.finish, (runs[place].measures.finish for place in set(places)))
        return OutcomeFigures(outcome, len(places), finishes)

    return [
        RegionFigures(*name, [figures(*one) for one in sorted(by_outcome.items())])
        for name, by_outcome in sorted(found.items())
    ]


def _queue_figures(queue: Queue, runs: list[RunResult], planned: Measures) -> QueueFigures:
    waits = [run.measures.waiting.get(queue, Waiting()) for run in runs]
    return QueueFigures(
        queue=queue,
        planned=round(planned.waiting.get(queue, Waiting()).total),
        mean=round(fmean(wait.total for wait in waits)),
        longest=round(max(wait.longest for wait in waits)),
    )
