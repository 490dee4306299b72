"""Stocks last: each draw falls between two fills, and no such period draws more than there is.

CP-SAT's reservoir constraint would do, but its neighbourhood search has been seen to abort on it.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import Any

from ofp_cpsat.terms import Boolean
from ofp_cpsat.variables import Variables
from ofplang.schedule.model import StockId
from ofplang.schedule.network import EventId, end_of, start_of


def add_stocks(variables: Variables) -> None:
    network, terms = variables.network, variables.terms
    groups = dict.fromkeys(stock.fills for stock in network.stocks)
    made = {fills: {fill: variables.happens(fill) for fill in fills} for fills in groups}
    for each in made.values():
        for earlier, later in pairwise(each.values()):
            terms.require(later.literal <= earlier.literal)
    drawn: dict[tuple[StockId, int], list[Any]] = defaultdict(list)
    for event in range(len(network.events)) if network.stocks else ():
        for (fills, draws), happens in variables.by_key(event, network.draws_by_fills).items():
            follows = [after.literal for after in _follows(variables, event, happens, made[fills])]
            for period, (since, until) in enumerate(pairwise([*follows, 0])):
                for stock, amount in draws:
                    drawn[stock, period].append(amount * (since - until))
    for (stock, period), amounts in drawn.items():
        terms.require(sum(amounts) <= (network.stocks[stock].capacity if period else network.stocks[stock].level))


def _follows(variables: Variables, event: EventId, happens: Boolean, made: dict[EventId, Boolean]) -> list[Boolean]:
    """Whether a draw happens at all, and then whether it follows each fill."""
    terms, times, follows = variables.terms, variables.times, [happens]
    for fill, is_made in made.items():
        after = terms.boolean(happens.hint and is_made.hint and times[end_of(fill)].hint <= times[start_of(event)].hint)
        terms.model.add_bool_and([follows[-1].literal, is_made.literal]).only_enforce_if(after.literal)
        terms.after(times[start_of(event)], times[end_of(fill)], after)
        terms.after(times[start_of(fill)], times[end_of(event)], happens, is_made, after.negated())
        follows.append(after)
    return follows
