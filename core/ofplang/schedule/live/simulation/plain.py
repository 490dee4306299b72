"""A simulation as plain data, with times in the environment's unit."""

from __future__ import annotations

from ofplang.schedule.documents import Data
from ofplang.schedule.live.simulation.measuring import Limit, Margin, RunResult
from ofplang.schedule.live.simulation.summary import Chance, Finishes, JobFigures, LimitFigures, RegionFigures, Summary
from ofplang.schedule.views.words import path_text
from ofplang.schedule.workflow.regions import BRANCH, LOOP

_DIGITS = 6


def as_data(summary: Summary) -> Data:
    clock = summary.clock
    return {
        "unit": clock.unit,
        "start": clock.stamp(0) if clock.wall else None,
        "zone": clock.wall and str(clock.wall.zone),
        "conditions": summary.conditions._asdict(),
        "asked": summary.asked,
        "finished": len(summary.finished),
        "stalled": len(summary.stalled),
        "interrupted": summary.was_interrupted,
        "finish": summary.finishes and _finishes(summary.finishes, summary),
        "jobs": [_job(job, summary) for job in summary.jobs],
        "any_limit_missed": summary.any_missed and _chance(summary.any_missed),
        "limits": [_limit_figures(one) for one in summary.limits],
        "queues": [
            one.queue._asdict() | {"mean": one.mean, "planned": one.planned, "longest": one.longest}
            for one in summary.queues
        ],
        "regions": [_region(one, summary) for one in summary.regions],
        "runs": [_run(number, run, summary) for number, run in summary.runs.items()],
    }


def _finishes(finishes: Finishes, summary: Summary) -> Data:
    times = {"planned": finishes.planned} | finishes.percentiles
    stamps = {name: summary.clock.stamp(time) for name, time in times.items()}
    return {**times, "clock_times": stamps if summary.clock.wall else None}


def _chance(chance: Chance) -> Data:
    low, high = (round(share, _DIGITS) for share in chance.interval)
    return {"runs": chance.times, "chance": round(chance.share, _DIGITS), "low": low, "high": high}


def _job(job: JobFigures, summary: Summary) -> Data:
    late = job.late and _chance(job.late)
    return {"id": job.id, "finish": _finishes(job.finishes, summary), "due": job.due, "late": late}


def _region(figures: RegionFigures, summary: Summary) -> Data:
    outcomes = [
        _outcome(figures.kind, outcome)
        | {"times": times, "runs": len(finishes.times), "finish": _finishes(finishes, summary)}
        for outcome, times, finishes in figures.outcomes
    ]
    return {"job": figures.job, "node": figures.region, "kind": figures.kind, "outcomes": outcomes}


def _outcome(kind: str, outcome: int) -> Data:
    """In the words of `x-assume`."""
    if kind == BRANCH:
        return {"arm": "then" if outcome else "else"}
    return {"count" if kind == LOOP else "length": outcome}


def _limit(limit: Limit) -> Data:
    return {
        "kind": limit.kind,
        "job": limit.job,
        "from": path_text(limit.gap.before) if limit.gap and limit.gap.before else None,
        "step": limit.step or None,
        "bound": "min" if limit.is_minimum else "max",
        "limit": limit.value,
    }


def _limit_figures(figures: LimitFigures) -> Data:
    return _limit(figures.limit) | {
        "missed": _chance(figures.missed),
        "least_spare": figures.least_spare,
        "unprotected": figures.is_unprotected,
        "missed_unnamed": figures.missed_unnamed,
        "plates": figures.plates,
    }


def _run(number: int, run: RunResult, summary: Summary) -> Data:
    return {
        "number": number,
        "seed": summary.conditions.of_run(number).seed,
        "finish": round(run.measures.finish) if run.stall is None else None,
        "stall": run.stall,
        "replans": run.replans,
        "failures": run.failures,
        "outcomes": [
            {"job": one.job, "node": path_text(one.region), **_outcome(one.kind, one.outcome)} for one in run.outcomes
        ],
        "limits_missed": [_miss(miss, run) for miss in run.measures.misses],
    }


def _miss(miss: Margin, run: RunResult) -> Data:
    where = {"step": path_text(miss.node) or miss.limit.step or None, "plate": miss.plate}
    return _limit(miss.limit) | where | {"by": round(-miss.spare), "unprotected": miss.is_among(run.unprotected)}
