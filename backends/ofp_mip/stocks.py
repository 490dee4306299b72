"""A fill brings a stock up to its capacity, so the fills cut time into periods, each of which may draw so much."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from math import gcd

from ofp_mip.columns import Columns
from ofp_mip.matrix import ONE, Linear, total
from ofp_mip.precedences import Precedences
from ofp_mip.sharing import Checkpoint
from ofplang.schedule.model import StockId
from ofplang.schedule.network import EventId


def add_stocks(columns: Columns, order: Precedences, checkpoint: Checkpoint) -> None:
    """The first period draws no more than the level, and each later one no more than the capacity."""
    network, matrix = columns.network, columns.matrix
    for fills in dict.fromkeys(stock.fills for stock in network.stocks):
        for earlier, later in pairwise(fills):
            matrix.at_most(columns.happens(later), columns.happens(earlier))
    drawn: dict[tuple[StockId, int], list[tuple[Linear, int]]] = defaultdict(list)
    for index, event in enumerate(network.events):
        for count, ((fills, draws), present) in enumerate(columns.by_key(index, network.draws_by_fills).items()):
            checkpoint()
            periods = _periods(columns, order, f"period_{event.name}_{count}", index, present, fills)
            for period, within in enumerate(periods):
                for stock_id, amount in draws:
                    drawn[stock_id, period].append((within, amount))
    for (stock_id, period), amounts in drawn.items():
        stock, portion = network.stocks[stock_id], gcd(*(amount for _, amount in amounts)) or 1
        is_open = columns.happens(stock.fills[period - 1]) if period else ONE
        held = min(stock.capacity if period else stock.level, sum(amount for _, amount in amounts))
        matrix.at_most(total(within * (amount // portion) for within, amount in amounts), is_open * (held // portion))


def _periods(
    columns: Columns, order: Precedences, name: str, event: EventId, present: Linear, fills: tuple[EventId, ...]
) -> list[Linear]:
    """Whether an event draws in each period."""
    matrix, drawing = columns.matrix, columns.events[event]
    made = [(columns.events[fill], columns.happens(fill)) for fill in fills]
    passed = sum(matrix.hint(happens) == 1 and matrix.hint(f.end) <= matrix.hint(drawing.start) for f, happens in made)
    _, *within = columns.one_of(name, len(fills) + 2, passed + 1 if matrix.hint(present) else 0)
    matrix.equal(total(within), present)
    for index, (fill, happens) in enumerate(made, 1):
        matrix.at_most(total(within[index:]), order.before(fill, drawing))
        matrix.at_most(total(within[:index]) + happens - 1, order.before(drawing, fill))
    return within
