"""A schedule seen from the resources: who holds each spot and each machine, and when."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ofplang.schedule.model import FOREVER, UNPLANNED, ActivityId, MachineId, Problem, Schedule, SpotId
from ofplang.schedule.network import EventId, ResourceId, Solution, solution_of
from ofplang.schedule.network.compiler import spot_resource
from ofplang.schedule.network.solutions import refill_events


@dataclass(slots=True)
class Stay:
    """A spot is held from the start of one event to the end of another, across any moves that stay put."""

    spot: SpotId
    opener: EventId
    closer: EventId | None
    """None if the Object never leaves."""
    start: int
    end: int
    activities: list[ActivityId]


def stays(problem: Problem, schedule: Schedule) -> list[Stay]:
    return stays_in(problem, solution_of(problem, schedule))


def stays_in(problem: Problem, solution: Solution) -> list[Stay]:
    found: list[Stay] = []
    closed_by: dict[tuple[EventId, ResourceId], Stay] = {}
    first_spot, options, starts = spot_resource(problem, 0), solution.options, solution.starts
    for owner, event in enumerate(solution.network.events[: len(problem.activities)]):
        for resource, opening, closing in options[owner].occupies:
            opener = event.related[opening]
            stay = closed_by.get((opener, resource)) if options[opener].stays_put else None
            if stay is None:
                stay = Stay(resource - first_spot, opener, None, starts[opener], FOREVER, [])
                found.append(stay)
            stay.activities.append(owner)
            if closing is None or solution.choices[closer := event.related[closing]] == UNPLANNED:
                stay.closer, stay.end = None, FOREVER
            else:
                stay.closer, stay.end = closer, starts[closer] + options[closer].duration
                if options[closer].stays_put:
                    closed_by[closer, resource] = stay
    return found


def machine_uses(problem: Problem, schedule: Schedule) -> Iterator[tuple[int, int, int, tuple[MachineId, ...]]]:
    """Each planned activity, move and refill, numbered in one run, with its start, duration and machines throughout."""
    solution, refills = solution_of(problem, schedule), refill_events(problem, schedule)
    work = [*range(solution.network.completions.start), *(refills[refill] for refill in schedule.refills)]
    for number, event in enumerate(work):
        if solution.choices[event] != UNPLANNED:
            option = solution.options[event]
            held = [used for used, length in option.uses if used < len(problem.machines) and length == option.duration]
            yield number, solution.starts[event], option.duration, tuple(held)
