"""The order in which a live run releases a plan's work. The Network says what must wait for what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import EventId

ReleaseOrder = dict[int, dict[int, int]]
"""The pending entries by their places in the plan, in order, each with those that must be over, and how long before."""


def release_order(problem: Problem, schedule: Schedule, events: Sequence[EventId | None]) -> ReleaseOrder | None:
    """`events` has the event of each entry. None if no order is found for the moves of some instant.

    Work that may begin while an earlier piece still runs does not wait for its end, and is not listed as waiting.
    """
    order = Order(_without_timed_waits(problem), schedule)
    if len(order.events) < len(order.durations):
        return None
    places = {event: place for place, event in enumerate(events) if event is not None}
    waits: list[dict[int, int]] = [{} for _ in order.events]
    for event in order.events:
        # Whatever has no entry, such as a relay, hands on what it waits for.
        over = {places[event]: -order.durations[event]} if event in places else waits[event]
        for later, gap in (*order.follows[event].items(), *order.queues[event].items()):
            for place, lag in over.items() if later not in order.network.completions else ():
                if lag + gap >= waits[later].get(place, 0):
                    waits[later][place] = lag + gap
    return {places[event]: waits[event] for event in order.in_sequence() if event in places}


@once_per_problem
def _without_timed_waits(problem: Problem) -> Problem:
    """A run waits for a setup itself, and for the edge that a gap counts from, not for their planned times."""
    if not problem.min_gaps and not any(machine.setups for machine in problem.machines):
        return problem
    machines = tuple(machine._replace(setups=None) for machine in problem.machines)
    return replace(problem, machines=machines, min_gaps=())
