"""How early each activity can be, and how much must follow it, in an empty laboratory."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.analysis.paths import Tails, heads, network_horizon, tails
from ofplang.schedule.analysis.stocks import most_refills
from ofplang.schedule.model import Problem
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import network_of, with_refills


class Windows(NamedTuple):
    durations: list[int]
    """The shortest duration of each activity."""
    travels: list[int]
    """The shortest duration of each move; 0 if the move does not count towards its job."""
    heads: list[int]
    """The earliest start of each activity."""
    tails: list[int]
    """The least time from the start of each activity until its job is complete."""


@once_per_problem
def heads_of(problem: Problem) -> list[int]:
    return heads(network_of(problem))


@once_per_problem
def tails_of(problem: Problem) -> Tails:
    return tails(network_of(problem))


@once_per_problem
def windows(problem: Problem) -> Windows:
    count, shortest = len(problem.activities), [event.choice.shortest for event in network_of(problem).events]
    travels = [shortest[event] if move.completes else 0 for event, move in enumerate(problem.moves, count)]
    return Windows(shortest[:count], travels, heads_of(problem)[:count], tails_of(problem).times[:count])


def horizon(problem: Problem) -> int:
    """If there is a schedule, an optimal one ends by then: all work in a row, after the last fixed time."""
    refills = {option.device: most_refills(problem, option.device) for option in problem.refill_options}
    return network_horizon(with_refills(problem, refills, {}))


def least_completions(problem: Problem) -> list[int]:
    """When each job would be complete if it had the laboratory to itself."""
    return [heads_of(problem)[event] for event in network_of(problem).completions]
