"""What a layout is worth, and what it would be if some of its nodes were delayed."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ofp_greedy.local.layout import LongestPaths, Node, Times
from ofp_greedy.local.stretch import Stretch
from ofplang.schedule.analysis.objective import sums_completions
from ofplang.schedule.model import FOREVER

Delays = Sequence[tuple[Node, float]]
"""Nodes that may not start before a time."""

_LATENESS_WEIGHT = 1000


class MakespanEvaluator:
    """There is one sink. The piece being reinserted is on none of the paths, so its own end is given apart."""

    def __init__(self, stretch: Stretch, paths: LongestPaths) -> None:
        self.size, self.paths = stretch.size, paths
        self.counted = np.array(stretch.sinks.weights) > 0
        self.sink, self.base = self.size, 0.0
        self.latest: list[float] = []
        """When each node can start without making anything worse."""

    def prepare(self, sink: Node) -> None:
        """For a piece that ends in `sink`, once the paths are known."""
        times, paths = self.paths.times, self.paths.lengths
        self.sink, self.base = sink, self.worth(times)
        self.latest = (
            (times[self.size :] - paths[:, self.size :])[:, self.counted].min(axis=1, initial=math.inf).tolist()
        )

    def worth(self, times: Times) -> float:
        return float(times.item(self.size))

    def total(self, times: Times, others: float, own_end: float) -> float:
        """`others` is the worth of `times`."""
        return max(others, own_end)

    def least(self, times: Times, others: float, own_end: float, delays: Delays) -> float:
        """A quick bound on the total after the delays."""
        for node, time in delays:
            if (delayed := self.base + time - self.latest[node]) > others:
                others = delayed
        return self.total(times, others, own_end)

    def closer_look(self, times: Times, least: float, own_end: float, delays: Delays) -> float:
        return least


class SumEvaluator(MakespanEvaluator):
    """There is a sink for each job."""

    def __init__(self, stretch: Stretch, paths: LongestPaths) -> None:
        super().__init__(stretch, paths)
        self.sinks = stretch.sinks
        self.weights = np.array(self.sinks.weights, dtype=np.float64)
        self.dues = np.array(self.sinks.dues, dtype=np.float64) if min(self.sinks.dues) < FOREVER // 2 else None

    def worth(self, times: Times) -> float:
        return self._sum(times[self.size :])

    def total(self, times: Times, others: float, own_end: float) -> float:
        return others + self._own_share(times.item(self.sink), own_end)

    def closer_look(self, times: Times, least: float, own_end: float, delays: Delays) -> float:
        ends = before = times[self.size :]
        for node, time in delays:
            if time > self.latest[node]:
                ends = np.maximum(ends, self.paths.rows[node][self.size :] + time)
        if ends is before:
            return least
        return max(least, self._sum(ends) + self._own_share(ends.item(self.sink - self.size), own_end))

    def _sum(self, ends: Times) -> float:
        lateness = 0 if self.dues is None else np.maximum(ends - self.dues, 0).sum()
        return float(ends.dot(self.weights) + _LATENESS_WEIGHT * lateness)

    def _own_share(self, without: float, own_end: float) -> float:
        if own_end <= without:
            return 0
        index = self.sink - self.size
        lateness = max(0, own_end - max(without, self.sinks.dues[index]))
        return (own_end - without) * self.sinks.weights[index] + _LATENESS_WEIGHT * lateness


def evaluator(stretch: Stretch, paths: LongestPaths) -> MakespanEvaluator:
    return (SumEvaluator if sums_completions(stretch.problem) else MakespanEvaluator)(stretch, paths)
