"""How one run searches. No setting suits every laboratory, so the search tries them out on the work in hand."""

from __future__ import annotations

from random import Random
from typing import Any, NamedTuple

from ofp_greedy.beam.kernels.tables import NONE
from ofp_greedy.beam.writer import Written, column


class Settings(NamedTuple):
    sharpness: float = 4.0
    """A resource's price is its load to this power."""
    markup: float = 1.0
    """The sum of all prices. No schedule keeps its resources busy all the time, so work costs more than its length."""
    pace: float = 0.1
    """The share of all prices that is put on time under way, and not on resources."""
    tail_weight: float = 0.3
    """How much more the price of work is if much of its job must follow it."""
    noise: float = 0.0
    """How far prices, and the order of entries, are changed at random."""
    follows_best: bool = False
    """Whether entries are tried in the order of the best schedule, and not by their work."""
    evenness: float = 0.8
    """How far a partial schedule is compared only with those that have as many events under way."""
    keeps_each_class: bool = True
    """Whether the best with each number of events under way is kept, whatever the width."""
    keeps_each_order: bool = False
    """Whether partial schedules with every Object in the same place are both kept if their last events differ."""
    memory: int = 150
    """A partial schedule is dropped once it has parted from the best so many levels ago."""
    branches: int = 3
    """How many of the events under way are tried next."""
    entries: int = 10
    """How many kinds of entry are."""
    lookahead: int = 0
    """An entry is made only if the work under way can then go on for so many events."""
    defers_sides: bool = False
    """Whether that goes for side chains too, so that the work under way must get on without new ones where it can."""
    refills_early: bool = True
    """Whether a stock that is half used is refilled where that delays nothing."""


_CAUTIOUS = Settings(lookahead=200, keeps_each_class=False, tail_weight=0.0)
_FIRST = (
    Settings(keeps_each_order=True),
    _CAUTIOUS._replace(markup=1.15, evenness=0.5, entries=30, branches=4),
    Settings(sharpness=1.0, keeps_each_class=False, memory=40, entries=3, tail_weight=0.0),
    Settings(sharpness=8.0, pace=0.6, memory=400, tail_weight=1.0, keeps_each_order=True),
    _CAUTIOUS._replace(sharpness=16.0, markup=1.6, defers_sides=True, branches=2),
    Settings(sharpness=2.0, markup=1.3, memory=400, entries=30, tail_weight=0.1),
    Settings(sharpness=2.0, markup=1.6, pace=0.3, memory=400, evenness=0.5),
)
"""They differ widely, so that one of them is a fair start."""
_LONG = 600
"""With so many levels, a short memory can save much time."""


class Tuning:
    """The values that are worth trying on some work. A setting that cannot help there has only one."""

    def __init__(self, written: Written) -> None:
        tables = written.tables
        has_sides = bool(column(tables.events, "is_side").any())
        has_like_entries = len(tables.kinds) < (column(tables.events, "kind") != NONE).sum()
        has_order = len(tables.kinds) > 1
        self._values: dict[str, tuple[Any, ...]] = {
            "sharpness": (1.0, 2.0, 4.0, 8.0, 16.0),
            "markup": (1.0, 1.15, 1.3, 1.6, 2.0),
            "pace": (0.0, 0.03, 0.1, 0.3, 0.6),
            "tail_weight": (0.0, 0.1, 0.3, 1.0, 1.8),
            "noise": (0.0, 0.03, 0.1),
            "follows_best": (False, True) if has_order else (False,),
            "evenness": (0.0, 0.5, 0.8, 1.0),
            "keeps_each_class": (False, True),
            "keeps_each_order": (False, True) if has_like_entries or not has_order else (False,),
            "memory": (40, 150, 400) if written.levels > _LONG else (150, 400),
            "branches": (2, 3, 4, 6),
            "entries": (3, 10, 30) if has_order else (1,),
            "lookahead": (0, 30, 200) if has_sides or tables.has_maxima or written.levels > _LONG else (0,),
            "defers_sides": (False, True) if has_sides else (False,),
            "refills_early": (False, True) if len(tables.draws) else (False,),
        }

    def first(self) -> list[Settings]:
        return [Settings._make(map(self._nearest, Settings._fields, settings)) for settings in _FIRST]

    def varied(self, settings: Settings, count: int, chance: Random) -> Settings:
        """With another value for so many of them."""
        changes = {}
        for name in chance.sample([name for name, values in self._values.items() if len(values) > 1], count):
            changes[name] = chance.choice([value for value in self._values[name] if value != getattr(settings, name)])
        return settings._replace(**changes)

    def _nearest(self, name: str, wanted: float) -> Any:
        return min(self._values[name], key=lambda value: abs(value - wanted))
