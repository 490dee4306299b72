"""Planned against actual durations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.execution.work import duration_of
from ofplang.schedule.live.durations.samples import DECIMALS, Sample
from ofplang.schedule.live.durations.stated import Stated, StatedDurations

Seen = Mapping[Stated, Sequence[Sample]]


def pooled(samples: Iterable[Sample], durations: StatedDurations) -> Seen:
    """The samples of each stated duration that has any, in the environment's order.

    Work that was planned with another duration may have been another protocol, so it counts only if it fits this one.
    """
    found: dict[Stated, list[Sample]] = {stated: [] for stated in durations.all}
    for sample in samples:
        if stated := durations.of(sample.entry):
            fits = stated.duration <= sample.actual <= _allowed(sample, stated, durations)
            if fits or duration_of(sample.entry) == stated.duration:
                found[stated].append(sample)
    return {stated: samples for stated, samples in found.items() if samples}


def comparison(stated: Stated, samples: Sequence[Sample], durations: StatedDurations) -> Data:
    actual = [sample.actual for sample in samples]
    allowed = [_allowed(sample, stated, durations) for sample in samples]
    return {
        "kind": stated.kind,
        "work": stated.name,
        "stated_at": list(map(dotted, stated.paths)),
        "count": len(samples),
        "planned": stated.duration,
        "allowed": max(allowed),
        "shortest": min(actual),
        "median": round(median(actual), DECIMALS),
        "longest": max(actual),
        "late": sum(time > most for time, most in zip(actual, allowed, strict=True)),
    }


def _allowed(sample: Sample, stated: Stated, durations: StatedDurations) -> float:
    """The duration and its overrun."""
    return round(stated.duration + durations.overruns.of(sample.entry).of(stated.duration), DECIMALS)
