"""A Network as one matrix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ofp_mip.budget import Budget
from ofp_mip.columns import Columns
from ofp_mip.costs import Excesses, Goal, add_cost, add_max_lags, add_min_lags, add_spread
from ofp_mip.matrix import Matrix, total
from ofp_mip.precedences import Precedences
from ofp_mip.scale import Scale
from ofp_mip.setups import SetupRows
from ofp_mip.sharing import add_exclusion, add_pool_capacity, claims_on_resources
from ofp_mip.stocks import add_stocks
from ofplang.schedule.analysis.successions import successions_in
from ofplang.schedule.network import EventId, Network, Solution


class Formulation(NamedTuple):
    matrix: Matrix
    columns: Columns
    goals: list[Goal]


def formulate(
    network: Network, scale: Scale, start: Solution | None, sequence: Sequence[EventId], budget: Budget
) -> Formulation:
    """No resource may have repeats. Raises `Impossible`, `TooLarge` or `Stopped`."""
    columns = Columns(network, scale, start)
    resources = claims_on_resources(columns)
    budget.allow(sum(resource.count_pairs() * resource.capacity for resource in resources.values()))
    add_ties(columns)
    add_min_lags(columns)
    order = Precedences(columns, sequence)
    for resource in resources.values():
        (add_exclusion if resource.capacity == 1 else add_pool_capacity)(order, resource, budget.checkpoint)
    for successions in successions_in(network, columns.windows, start):
        resource = resources[successions.resource]
        budget.allow(len(successions.visits) * len(resource.claims))
        SetupRows(columns, order, successions, budget.checkpoint).add(resource)
    add_stocks(columns, order, budget.checkpoint)
    excesses = Excesses(add_max_lags(columns), [add_spread(columns, place) for place in range(len(network.spreads))])
    goals = [add_cost(columns, place, excesses) for place in range(len(network.objective))]
    return Formulation(columns.matrix, columns, goals)


def add_ties(columns: Columns) -> None:
    """Tied events take options with the same key."""
    for event, own in zip(columns.network.events, columns.options, strict=True):
        for other, keys, other_keys in event.choice.ties:
            theirs = columns.options[event.related[other]]
            distinct = dict.fromkeys(keys + other_keys)
            for key in distinct if len(distinct) > 1 else ():
                here = total(taken for taken, found in zip(own, keys, strict=True) if found == key)
                there = total(taken for taken, found in zip(theirs, other_keys, strict=True) if found == key)
                columns.matrix.equal(here, there)
