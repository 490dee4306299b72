"""The random choices from which a scenario is made."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ofplang.schedule.contract import Feature

_T = TypeVar("_T")


@dataclass(frozen=True)
class Sampler:
    """The lowest number always gives the plainest scenario, which is what hypothesis shrinks towards."""

    between: Callable[[int, int], int]
    """Draws a whole number from the first to the second, both included."""
    features: frozenset[Feature] = frozenset(Feature)
    focus: Feature | None = None
    """A feature to use wherever there is the choice."""
    tiny: bool = False

    def chance(self, percent: int) -> bool:
        return self.between(0, 19) >= 20 - percent // 5

    def uses(self, feature: Feature, percent: int) -> bool:
        return feature in self.features and (feature is self.focus or self.chance(percent))

    def pick(self, items: Sequence[_T]) -> _T:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[_T]) -> list[_T]:
        left = list(items)
        return [left.pop(self.between(0, len(left) - 1)) for _ in items]

    def time(self, least: int, most: int) -> int:
        """Times are short in a tiny scenario, so that every instant can be tried."""
        if self.tiny:
            most = max(least, (most + 2) // 3)
        return self.between(least, most)
