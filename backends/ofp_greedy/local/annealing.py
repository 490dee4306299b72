"""Ruin and recreate on one stretch: take a few pieces out, put them back, and now and then accept a step back."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random

from ofp_greedy.local.best_first import Reinserter
from ofp_greedy.local.layout import Layout
from ofp_greedy.local.pieces import Piece, pieces
from ofp_greedy.local.stretch import Stretch
from ofplang.schedule.model import Schedule

_HEAT = 0.45
"""The step back that is often accepted at first, as a share of a typical step's duration."""
_MOST_TAKEN = 4
_NEAR = 0.4
"""How often the pieces taken are neighbours in time."""
_SECONDS_PER_NODE, _SECONDS_PER_STEP = 5e-6, 50e-6
"""Effort is counted, not timed, so that a seeded search is repeatable."""


class Annealer:
    def __init__(self, stretch: Stretch, chance: Random) -> None:
        self.stretch, self.chance = stretch, chance
        self.reinserter, self.pieces = Reinserter(stretch), pieces(stretch)
        self.reinsertions = 1
        self.reinserter.paths.take(stretch.layout)
        self.began = {
            piece.operations[0].node: self.reinserter.paths.times.item(piece.operations[0].node)
            for piece in self.pieces
        }

    @property
    def spent(self) -> float:
        return self.reinsertions * self.stretch.size * _SECONDS_PER_NODE + self.reinserter.steps * _SECONDS_PER_STEP

    def run(self, effort: float, should_stop: Callable[[], bool]) -> Schedule | None:
        """The best schedule seen, if it is another."""
        stretch, paths = self.stretch, self.reinserter.paths
        best = layout = stretch.layout
        best_worth = worth = self.reinserter.evaluator.worth(paths.times)
        gaps = [gap for shape in layout.shapes for other, gap in shape.onward if other < stretch.size]
        heat = _HEAT * sum(gaps) / max(1, len(gaps)) * math.sqrt(sum(stretch.sinks.weights))
        while len(self.pieces) > 1 and self.spent < effort and not should_stop():
            allowance = 0.5 - heat * (1 - self.spent / effort) * math.log(1 - self.chance.random())
            if found := self._recreate(layout, worth + allowance):
                layout, worth = found
                if worth <= best_worth:
                    best, best_worth = layout, worth
        if best is stretch.layout:
            return None
        paths.take(best)
        return stretch.paste(best, paths.times)

    def _recreate(self, layout: Layout, limit: float) -> tuple[Layout, float] | None:
        taken, began, worth = self._choose(), {}, limit
        trial = layout.without([operation.node for piece in taken for operation in piece.operations])
        for piece in taken:
            self.reinsertions += 1
            if (reinserted := self.reinserter.reinsert(trial, piece, limit)) is None:
                return None
            worth, began[piece.operations[0].node] = reinserted
        self.began |= began
        self.pieces.sort(key=lambda piece: self.began[piece.operations[0].node])
        return trial, worth

    def _choose(self) -> list[Piece]:
        """Either any few, or a few that begin at about the same time."""
        chance, among = self.chance, self.pieces
        count = min(len(among), chance.randint(1 + (chance.random() < 0.8), _MOST_TAKEN))
        if chance.random() < _NEAR:
            first = max(0, min(chance.randint(-1, len(among) - count + 1), len(among) - count - 1))
            among = among[first : first + count + 1]
        return chance.sample(among, count)
