"""Run after run of the beam, on several threads. Runs grow wider, and vary the settings that have done best."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np

from ofp_greedy.beam.kernels.state import Integers
from ofp_greedy.beam.kernels.tree import EVENT
from ofp_greedy.beam.pricing import Pricing
from ofp_greedy.beam.run import ROOT, Found, Run, TreePath
from ofp_greedy.beam.settings import Settings, Tuning
from ofp_greedy.beam.writer import Written
from ofplang.schedule.interruptible import result_of

_LEAST_BUDGET, _BUDGET_PER_LEVEL = 200_000, 3000
"""In steps. A narrower run says little of its settings."""
_GROWTH = 0.35
"""A run's budget is this share of the steps that its lane has taken so far."""
_PROBES, _PROBE_CHANGES, _PROBE_BUDGET = 0.6, 4, 1 / 6
"""The share of runs that try very different settings, how many they change, and their share of a budget."""
_RESTARTS = 0.3
"""The share of the other runs that keep a first part of the best sequence."""
_STEPS_PER_ROUND, _STEPS_PER_CALL = 3_000_000, 500_000
"""How often the lanes share what they have found, and how often each looks at the clock."""
_MOST_BYTES = 200_000_000
"""For the trees of all lanes together."""
_STEPS_PER_START = 50_000
"""As many could be taken while a run is set up."""


class _Trial(NamedTuple):
    """How a run from the root did. The less, the better."""

    levels_left: int
    cost: int
    settings: Settings


class _Attempt(NamedTuple):
    run: Run
    settings: Settings
    is_from_root: bool


@dataclass
class _Lane:
    """One run after another."""

    chance: Random
    untried: list[Settings]
    attempt: _Attempt | None = None


class BeamSearch:
    """Lanes learn from each other only between rounds of counted steps, so the clock never changes what they find."""

    def __init__(self, written: Written, lanes: int, seed: int | None) -> None:
        self.best: Found | None = None
        self._written, self._pricing, self._tuning = written, Pricing(written), Tuning(written)
        chance, first = Random(seed), self._tuning.first()
        self._lanes = [_Lane(Random(chance.getrandbits(64)), first[lane::lanes]) for lane in range(lanes)]
        self._leader = _Trial(written.levels + 2, 0, first[0])
        self._least_budget = _LEAST_BUDGET
        self._steps = 0
        """Of each lane."""

    def advance(self, steps: float, starts: Integers, threads: int, should_stop: Callable[[], bool]) -> None:
        """`starts` are those of the best schedule that is known elsewhere."""
        until = self._steps + steps
        self._least_budget = int(max(_LEAST_BUDGET, min(_BUDGET_PER_LEVEL * self._written.levels, steps / 2)))
        with ThreadPoolExecutor(threads) as executor:
            while self._steps < until and not should_stop():
                size = ceil(min(until - self._steps, _STEPS_PER_ROUND, max(self._least_budget, self._steps / 4)))
                futures = [executor.submit(self._work, lane, size, starts, should_stop) for lane in self._lanes]
                for results in [result_of(future) for future in futures]:
                    for trial, found in results:
                        self._learn(trial, found)
                self._steps += size

    def _learn(self, trial: _Trial | None, found: Found | None) -> None:
        if trial and trial < self._leader:
            self._leader = trial
        if found and (self.best is None or found.cost < self.best.cost):
            self.best = found

    def _work(
        self, lane: _Lane, steps: int, starts: Integers, should_stop: Callable[[], bool]
    ) -> list[tuple[_Trial | None, Found | None]]:
        """One lane's round. Returns what came of the runs that ended in it."""
        results = []
        while steps > 0 and not should_stop():
            lane.attempt = lane.attempt or self._new_attempt(lane, self.best.starts if self.best else starts)
            run, settings, is_from_root = lane.attempt
            steps -= run.advance(min(steps, _STEPS_PER_CALL))
            if run.is_over:
                found, lane.attempt = run.found(), None
                trial = _Trial(0, found.cost, settings) if found else _Trial(run.levels_left, 0, settings)
                results.append((trial if is_from_root else None, found))
                steps -= _STEPS_PER_START
        return results

    def _new_attempt(self, lane: _Lane, starts: Integers) -> _Attempt:
        settings, share, prefix = self._next_run(lane)
        since = 0 if prefix is ROOT else starts[prefix[-1, EVENT]]
        guide = self._pricing.guide(settings, starts, since, np.random.default_rng(lane.chance.getrandbits(32)))
        budget = max(self._least_budget, int(share * _GROWTH * self._steps))
        run = Run(self._written, guide, budget, _MOST_BYTES // len(self._lanes), prefix)
        return _Attempt(run, settings, prefix is ROOT)

    def _next_run(self, lane: _Lane) -> tuple[Settings, float, TreePath]:
        """Its settings, its share of a budget, and the path that it goes on from."""
        if lane.untried:
            return lane.untried.pop(0), 1, ROOT
        chance, leader = lane.chance, self._leader.settings
        if chance.random() < _PROBES:
            return self._tuning.varied(leader, _PROBE_CHANGES, chance), _PROBE_BUDGET, ROOT
        settings = self._tuning.varied(leader, chance.randint(1, 2), chance)
        if self.best and chance.random() < _RESTARTS:
            kept, settings = chance.random(), settings._replace(refills_early=self.best.refills_early)
            return settings, 1 - kept, self.best.path[: 1 + int(kept * self._written.levels)]
        return settings, 1, ROOT
