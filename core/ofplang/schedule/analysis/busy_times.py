"""A bound on the sum of completions from all bottlenecks at once, by the mean busy times of Goemans and Queyranne.

A job's mean busy time on a load is the average of the moments at which the load works for it. The job ends no sooner
than that plus its average tail. So its completion is at least any weighted mean of those estimates, one for each load.
For given weights the loads are independent, and each does best to serve the jobs by Smith's rule. Every choice of
weights therefore gives a bound, and the best is that of a linear programme, which mirror ascent approaches.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from ofplang.schedule.analysis.loads import Load
from ofplang.schedule.network import EventId

Table = NDArray[np.float64]
"""A row for each load, and a column for each job."""

_MOST_LOADS = 16
_MOST_ROUNDS, _ROUNDS_PER_JOB = 400, 10
_MOST_CELLS = 1_000_000
"""For all rounds together."""
_FIRST_STEP, _LAST_STEP = 2.0, 0.01
_ROUNDING = 1e-12
"""The share of the figures that is taken off, so that no rounding error can make the bound too high."""


def least_sum(loads: list[Load], alone: Mapping[EventId, int], should_stop: Callable[[], bool]) -> int:
    """`alone` is the earliest time of each job's completion."""
    shared = [load for load in loads if len({demand.job for demand in load.demands} - {None}) > 1]
    if not shared:
        return sum(alone.values())
    shares, offsets = _tables(sorted(shared, key=lambda load: -load.time)[:_MOST_LOADS], alone)
    best = 0.0
    # A weight of zero stays zero, as it must where a job does not use a load.
    weights = shares / shares.max() + 0.001 * (shares > 0)
    weights[-1] = 0.1
    rounds = min(_MOST_ROUNDS, _ROUNDS_PER_JOB * len(alone), _MOST_CELLS // shares.size)
    for step in np.geomspace(_FIRST_STEP, _LAST_STEP, rounds):
        if should_stop():
            break
        weights /= weights.sum(axis=0)
        ends = _mean_busy_times(shares, weights) + offsets
        completions = (weights * ends).sum(axis=0)
        best = max(best, completions.sum())
        gains = (ends - completions) / np.maximum(completions - offsets.min(), 1)
        weights *= np.exp(np.clip(gains * step, -1, 1))
    error = _ROUNDING * len(alone) * (shares.sum() + np.abs(offsets).max())
    return max(sum(alone.values()), math.ceil(best - error))


def _tables(loads: list[Load], alone: Mapping[EventId, int]) -> tuple[Table, Table]:
    """For how long each job needs all of a load's room, and the load's least head plus the job's average tail.

    A last row, with no work, stands for each job by itself.
    """
    columns = {job: column for column, job in enumerate(alone)}
    shares, offsets = np.zeros((2, len(loads) + 1, len(alone)))
    for row, load in enumerate(loads):
        first = min(demand.head for demand in load.demands)
        for _, length, tail, job in load.demands:
            if job is not None:
                shares[row, columns[job]] += length / load.room
                offsets[row, columns[job]] += length / load.room * (first + length / 2 + tail)
    np.divide(offsets, shares, out=offsets, where=shares > 0)
    offsets[-1] = list(alone.values())
    return shares, offsets


def _mean_busy_times(shares: Table, weights: Table) -> Table:
    """Each load serves first the job with the most weight for its share."""
    order = np.argsort(-np.divide(weights, shares, out=np.zeros_like(shares), where=shares > 0), axis=1, kind="stable")
    in_turn = np.take_along_axis(shares, order, axis=1)
    times = np.empty_like(shares)
    np.put_along_axis(times, order, in_turn.cumsum(axis=1) - in_turn / 2, axis=1)
    return times
