"""A run's Guide: prices that favour the resources with most work left, and an order for the entries."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ofp_greedy.beam.kernels.ranking import WORK_SCALE, Guide
from ofp_greedy.beam.kernels.state import DURATION, Integers
from ofp_greedy.beam.kernels.tables import Tables
from ofp_greedy.beam.settings import Settings
from ofp_greedy.beam.writer import Written, column

Floats = NDArray[np.float64]

_PRICE_NOISE, _ORDER_NOISE = 0.3, 30
"""With a noise of one: the spread of a load's logarithm, and of an entry's place."""
_TINY = 1e-9


class Pricing:
    """Like events share their ways, and each is expected to take all of them equally often."""

    def __init__(self, written: Written) -> None:
        self.tables = tables = written.tables
        self.count = len(tables.events) - 2
        self.durations = written.values[DURATION, : self.count]
        self.tails = column(tables.events, "tail")[: self.count]
        end_ways, self.listings = np.unique(column(tables.events, "end_way")[: self.count], return_inverse=True)
        way_counts = np.diff(end_ways, prepend=0)
        claim_counts = column(tables.ways, "end_claim") - column(tables.ways, "first_claim")
        self.claim_listings = np.repeat(np.repeat(np.arange(len(end_ways)), way_counts), claim_counts)
        self.claim_times = column(tables.claims, "length") / way_counts[self.claim_listings]
        self.claim_resources = column(tables.claims, "resource")
        self.unit_resources = column(tables.units, "resource")
        self.unit_counts = np.maximum(1, np.bincount(self.unit_resources, minlength=len(tables.resources)))
        self.first_entries = np.asarray(tables.numbers)[column(tables.kinds, "first_entry")]

    def guide(self, settings: Settings, best_starts: Integers, since: int, chance: np.random.Generator) -> Guide:
        """The prices are for what the best schedule starts `since` that time."""
        loads = self._loads(best_starts >= since)
        loads *= np.exp(chance.normal(size=len(loads)) * settings.noise * _PRICE_NOISE)
        shares = (loads / loads.max(initial=_TINY)) ** settings.sharpness
        prices = settings.markup * (1 - settings.pace) * shares / max(_TINY, shares.sum()) / self.unit_counts
        # About half of all units are held by what is under way.
        pace = 2 * settings.markup * settings.pace / max(1, len(self.unit_resources))
        work = self._work(prices, pace, settings.tail_weight)
        places = np.argsort(np.argsort(self._entry_keys(settings, work, best_starts), kind="stable"))
        order = np.argsort(places + chance.normal(size=len(places)) * settings.noise * _ORDER_NOISE)
        shared: dict[str, Any] = {name: value for name, value in settings._asdict().items() if name in Guide._fields}
        shared["pace"] = pace
        return Guide(**shared, prices=prices[self.unit_resources], work=work, kinds=order)

    def _work(self, prices: Floats, pace: float, tail_weight: float) -> Integers:
        claim_prices = prices[self.claim_resources] * self.claim_times
        listing_prices = _sums(self.claim_listings, claim_prices, self.listings.max() + 1)
        weights = 1 + tail_weight * (self.tails / self.tails.max(initial=1) - 0.5)
        work: Floats = (listing_prices[self.listings] + pace * self.durations) * weights
        return (WORK_SCALE * work).astype(np.int64)

    def _loads(self, is_left: NDArray[np.bool_]) -> Floats:
        """For each unit of each resource."""
        events = _sums(self.listings, is_left, 0)
        loads = _sums(self.claim_resources, self.claim_times * events[self.claim_listings], len(self.unit_counts))
        return loads / self.unit_counts

    def _entry_keys(self, settings: Settings, work: Integers, best_starts: Integers) -> NDArray[Any]:
        """For a sum of terms the least work goes first, and for a makespan the longest chain."""
        keys: NDArray[Any] = -self.tails
        if settings.follows_best:
            keys = best_starts
        elif self.tables.terms > 1:
            keys = work_by_term(self.tables, work)[column(self.tables.events, "term")]
        return keys.take(self.first_entries)


def work_by_term(tables: Tables, work: Integers) -> Floats:
    return _sums(column(tables.events, "term")[: len(work)], work, tables.terms)


def _sums(groups: Integers, values: NDArray[Any], count: int) -> Floats:
    return np.bincount(groups, values, count).astype(float)
