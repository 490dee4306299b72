"""Stocks: what the work draws, and the refills that it needs."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from dataclasses import replace
from math import gcd

from ofplang.schedule.model import UNPLANNED, MachineId, Problem, Schedule, StockId
from ofplang.schedule.model.caching import once_per_problem


def refill_amounts(problem: Problem, schedule: Schedule) -> list[dict[StockId, int]]:
    """What each refill adds to each stock of its device. A stock that is already full is left out."""
    return _replay(problem, schedule)[0] if schedule.refills else []


def stocks_last(problem: Problem, schedule: Schedule) -> bool:
    return not problem.stocks or _replay(problem, schedule)[1] >= 0


def without_needless_refills(problem: Problem, schedule: Schedule) -> Schedule:
    """Drop each refill that the stocks would last without, earliest first."""
    if not schedule.refills:
        return schedule
    kept = []
    for device in sorted({refill.device for refill in schedule.refills}):
        refills = sorted((refill for refill in schedule.refills if refill.device == device), key=lambda r: r.end)
        first, *periods = _drawn_between(problem, schedule, device, [refill.end for refill in refills])
        drawn = first + Counter({i: s.capacity - s.level for i, s in enumerate(problem.stocks) if s.device == device})
        for refill, period in zip(refills, periods, strict=True):
            drawn += period
            if any(amount > problem.stocks[stock].capacity for stock, amount in drawn.items()):
                kept.append(refill)
                drawn = period
    return replace(schedule, refills=tuple(kept))


def most_refills(problem: Problem, device: MachineId) -> int:
    """How many refills of a device an optimal schedule can need.

    If none is needless, any two neighbouring periods together draw more of some stock than it holds.
    """
    demand = {i: stock.capacity - stock.level for i, stock in enumerate(problem.stocks) if stock.device == device}
    drawers = 0
    for activity in problem.activities:
        draws = [draw for mode in activity.modes for draw in mode.draws if draw[0] in demand]
        drawers += bool(draws)
        for stock, amount in dict(sorted(draws)).items():
            demand[stock] += amount
    return min(drawers, 2 * sum(amount // (problem.stocks[stock].capacity + 1) for stock, amount in demand.items()))


@once_per_problem
def fewest_refills(problem: Problem) -> Counter[MachineId]:
    """How many refills each device needs, whichever modes are chosen."""
    portions: dict[StockId, int] = {}
    for modes in {id(activity.modes): activity.modes for activity in problem.activities}.values():
        for stock_id, amount in (draw for mode in modes for draw in mode.draws):
            portions[stock_id] = gcd(amount, portions.get(stock_id, 0))
    fewest: Counter[MachineId] = Counter()
    for stock_id, needed in least_draws(problem).items():
        stock, portion = problem.stocks[stock_id], portions[stock_id]
        short = needed // portion - stock.level // portion
        fewest[stock.device] = max(fewest[stock.device], -(-short // (stock.capacity // portion)))
    return fewest


def least_draws(problem: Problem) -> Counter[StockId]:
    """What the work takes from each stock, whichever modes are chosen."""
    needed: Counter[StockId] = Counter()
    for activity in problem.activities if problem.stocks else ():
        for stock, _ in activity.modes[0].draws:
            needed[stock] += min(dict(mode.draws).get(stock, 0) for mode in activity.modes)
    return needed


def _replay(problem: Problem, schedule: Schedule) -> tuple[list[dict[StockId, int]], int]:
    """What each refill adds, and how far below zero any stock falls."""
    amounts: list[dict[StockId, int]] = [{} for _ in schedule.refills]
    levels, lowest = [stock.level for stock in problem.stocks], 0
    events = [(refill.end, False, index) for index, refill in enumerate(schedule.refills)]
    events += [(start, True, i) for i, start in enumerate(schedule.starts) if schedule.modes[i] != UNPLANNED]
    for _, is_draw, index in sorted(events):
        if is_draw:
            for stock_id, amount in problem.activities[index].modes[schedule.modes[index]].draws:
                levels[stock_id] -= amount
                lowest = min(lowest, levels[stock_id])
            continue
        for stock_id, stock in enumerate(problem.stocks):
            if stock.device == schedule.refills[index].device and levels[stock_id] < stock.capacity:
                amounts[index][stock_id] = stock.capacity - levels[stock_id]
                levels[stock_id] = stock.capacity
    return amounts, lowest


def _drawn_between(problem: Problem, schedule: Schedule, device: MachineId, times: list[int]) -> list[Counter[StockId]]:
    periods: list[Counter[StockId]] = [Counter() for _ in range(len(times) + 1)]
    for activity, mode, start in zip(problem.activities, schedule.modes, schedule.starts, strict=True):
        for stock, amount in activity.modes[mode].draws:
            if problem.stocks[stock].device == device:
                periods[bisect_right(times, start)][stock] += amount
    return periods
