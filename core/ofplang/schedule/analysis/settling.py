"""The last pass: nothing waits on an instrument needlessly, or is needlessly near the edge of a limit."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

from ofplang.schedule.analysis.margins import widen_margins
from ofplang.schedule.analysis.parking import parked, without_needless_parking
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.stocks import stocks_last, without_needless_refills
from ofplang.schedule.analysis.strands import first_step, in_listed_order, like_strands
from ofplang.schedule.analysis.timeline import Timelines
from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import FOREVER, Kind, Problem, Schedule
from ofplang.schedule.network import EventId, Point, end_of, event_at, start_of


def settle(problem: Problem, schedule: Schedule) -> Schedule:
    """No worse in any stage, with no needless refill or parking, and each Object fetched or made as late as can be.

    The slack that is left goes to the limits that have the least margin.
    """
    schedule = without_needless_parking(problem, without_needless_refills(problem, schedule))
    order = Order(problem, schedule)
    early = order.earliest({})
    if early is None:
        return schedule
    late = _latest(order, early, _latest_allowed(order, early))
    fetched = {event: late[event] for event in entry_events(problem) if late[event] > early[event]}
    if fetched:
        requeued = order.requeued(late)
        if (times := requeued.earliest(fetched)) and stocks_last(problem, requeued.schedule_at(times)):
            return _with_margins(requeued, times)
    return _with_margins(order, early)


def listed_first(problem: Problem, schedule: Schedule) -> Schedule:
    """The same schedule, with like plates and jobs starting in the order in which they are listed."""
    pooled = pool(problem)
    shrunk = pooled.shrink(schedule)
    relabelled = in_listed_order(pooled.problem, like_strands(pooled), shrunk, first_step)
    return schedule if relabelled == shrunk else pooled.spread(relabelled)


def waits(problem: Problem) -> Iterator[tuple[Point, Point]]:
    """From when until when an Object may be waiting on an instrument."""
    for event, move in enumerate(problem.moves, len(problem.activities)):
        source, target = problem.activities[move.source], problem.activities[move.target]
        if source.kind is not Kind.RELAY and not source.untouched:
            yield end_of(move.source), start_of(event)
        if target.kind is Kind.STEP:
            yield end_of(event), start_of(move.target)


def _with_margins(order: Order, times: list[int]) -> Schedule:
    def find_latest() -> list[int]:
        """An Object that parked later would wait on an instrument instead."""
        problem, latest = order.problem, _latest_allowed(order, times)
        for leaving in parked(problem, order.schedule_at(times)):
            (arriving,) = problem.moves_in[problem.moves[leaving].source]
            event = len(problem.activities) + arriving
            latest[event] = times[event]
        return latest

    return order.schedule_at(widen_margins(order, times, find_latest))


def entry_events(problem: Problem) -> list[EventId]:
    """The events by which Objects come into the work."""
    activities = problem.activities
    made = [i for i, a in enumerate(activities) if a.kind is Kind.STEP and a.modes[0].outputs and not a.modes[0].inputs]
    return made + [
        event for event, move in enumerate(problem.moves, len(activities)) if activities[move.source].untouched
    ]


def _latest_allowed(order: Order, early: list[int]) -> list[int]:
    """Completions, refills and whatever takes an Object out of the work stay where they are. No draw passes a fill.

    The end of a limit that counts from time zero stays too, as nothing could give its margin back.
    """
    network, solution = order.network, order.solution
    allowed = [FOREVER] * network.completions.start + early[network.completions.start :]
    for index, activity in enumerate(order.problem.activities):
        if activity.modes[0].inputs and not activity.modes[0].outputs:
            allowed[index] = early[index]
    fills = [[early[fill] for fill in stock.fills] for stock in network.stocks]
    for event, option in enumerate(solution.options if fills else ()):
        for stock, _ in option.draws:
            following = bisect_right(fills[stock], early[event])
            if following < len(fills[stock]):
                allowed[event] = min(allowed[event], fills[stock][following] - option.duration)
    for event, time in order.not_after.items():
        allowed[event] = min(allowed[event], time)
    for lag in chain(network.max_lags, *(spread.lags for spread in network.spreads)):
        if lag.since is None and solution.applies(lag):
            allowed[event_at(lag.until)] = early[event_at(lag.until)]
    return allowed


def _latest(order: Order, early: list[int], allowed: list[int]) -> list[int]:
    """Move each event, last first, to the latest gap on its resources that what follows it allows."""
    times, timelines = early.copy(), Timelines(order.network.resources, order.ignored)
    needs = [timelines[option] for option in order.solution.options]
    for event in sorted(order.events, key=times.__getitem__):
        needs[event].book(times[event])
    for event in reversed(order.events):
        latest = allowed[event]
        for successors in order.follows[event], order.pulls.get(event, {}):
            for other, gap in successors.items():
                latest = min(latest, times[other] - gap)
        if latest > times[event]:
            needs[event].release(times[event])
            time = needs[event].fit_before(latest, times[event])
            if order.setups and not order.is_clear(event, time, times):
                time = needs[event].fit_before(min(time, order.clear_until(event, times[event])), times[event])
            times[event] = time
            needs[event].book(time)
    return times
