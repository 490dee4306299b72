"""The last pass over a schedule: nothing is later than it need be, and nothing waits on an instrument needlessly."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from ofplang.schedule.analysis.parking import without_needless_parking
from ofplang.schedule.analysis.pools import pool
from ofplang.schedule.analysis.stocks import without_needless_refills
from ofplang.schedule.analysis.strands import first_step, in_listed_order, like_strands
from ofplang.schedule.analysis.timeline import Timelines
from ofplang.schedule.analysis.timing import Order, retime
from ofplang.schedule.model import FOREVER, Kind, Problem, Schedule
from ofplang.schedule.network import EventId, Point, end_of, event_at, start_of


def settle(problem: Problem, schedule: Schedule) -> Schedule:
    """No worse in any stage, with no needless refill or parking, and each Object fetched or made as late as can be."""
    schedule = without_needless_parking(problem, without_needless_refills(problem, schedule))
    order = Order(problem, schedule)
    early = order.earliest({})
    if early is None:
        return schedule
    late = _latest(order, early, _latest_allowed(order, early))
    fetched = {event: late[event] for event in _entries(problem) if late[event] > early[event]}
    settled = retime(problem, order.schedule_at(late), fetched) if fetched else None
    return settled or order.schedule_at(early)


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


def _entries(problem: Problem) -> list[EventId]:
    """The events by which Objects come into the work."""
    activities = problem.activities
    made = [i for i, a in enumerate(activities) if a.kind is Kind.STEP and a.modes[0].outputs and not a.modes[0].inputs]
    return made + [
        event for event, move in enumerate(problem.moves, len(activities)) if activities[move.source].untouched
    ]


def _latest_allowed(order: Order, early: list[int]) -> list[int]:
    """Completions, refills and whatever takes an Object out of the work stay where they are. No draw passes a fill."""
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
    for lag in network.max_lags:
        if lag.since is None and solution.applies(lag):
            event = event_at(lag.until)
            allowed[event] = min(allowed[event], lag.length - solution.offset(lag.until))
    for lag in (lag for spread in network.spreads for lag in spread.lags if lag.since is None):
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
            times[event] = needs[event].fit_before(latest, times[event])
            needs[event].book(times[event])
    return times
