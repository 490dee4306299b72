"""An order of visits, cut wherever no Object is on its way and no limit is running."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ofp_greedy.booking.placing import Visit
from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.model import Problem
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.network import EventId, Lag, event_at, network_of

Domain = tuple[int, ...]
"""The places of the options that an event may still take."""


class Block(NamedTuple):
    """The events of some visits in the order of the work, with all the lags that lead to them."""

    visits: range
    domains: dict[EventId, Domain]
    min_lags: list[Lag]
    max_lags: list[Lag]


def blocks_from(problem: Problem, visits: Sequence[Visit], first: int) -> Iterator[Block]:
    """The block that has the visit `first`, and those after it."""
    cuts = _cuts(problem, visits)
    for start, stop in pairwise(cuts[bisect_right(cuts, first) - 1 :]):
        yield _block(problem, range(start, stop), _domains(problem, visits[start:stop]))


def all_work(problem: Problem) -> Block:
    """With every mode open, and with the completions, so that deadlines are among its lags. Promises are not."""
    visits = [
        Visit(index, modes, problem.moves_in[index], runs=True) for index, modes in enumerate(viable_modes(problem))
    ]
    network = network_of(problem)
    block = _block(problem, range(len(visits)), _domains(problem, visits) | dict.fromkeys(network.completions, (0,)))
    return block._replace(max_lags=list(network.max_lags[: len(problem.limits)]))


@once_per_problem
def max_lags_into(problem: Problem) -> dict[EventId, list[Lag]]:
    return _by_later_event(network_of(problem).max_lags)


@once_per_problem
def _min_lags_into(problem: Problem) -> dict[EventId, list[Lag]]:
    return _by_later_event(network_of(problem).min_lags)


def _block(problem: Problem, visits: range, domains: dict[EventId, Domain]) -> Block:
    min_lags, max_lags = _min_lags_into(problem), max_lags_into(problem)
    return Block(
        visits,
        domains,
        [lag for event in domains for lag in min_lags.get(event, ())],
        [lag for event in domains for lag in max_lags.get(event, ())],
    )


def _by_later_event(lags: Iterable[Lag]) -> dict[EventId, list[Lag]]:
    found: dict[EventId, list[Lag]] = defaultdict(list)
    for lag in lags:
        found[event_at(lag.until)].append(lag)
    return dict(found)


def _cuts(problem: Problem, visits: Sequence[Visit]) -> list[int]:
    """The first visit of each block, and then the end."""
    max_lags = max_lags_into(problem)
    first_visit: dict[EventId, int] = {}
    cuts: list[int] = []
    for index, visit in enumerate(visits):
        cuts.append(index)
        tied = [visit.activity, *(problem.moves[move].source for move in visit.moves)]
        first_visit.setdefault(visit.activity, index)
        for event in visit.events(problem):
            first_visit.setdefault(event, index)
            tied += [event_at(lag.since) for lag in max_lags.get(event, ()) if lag.since is not None]
        reaches_back_to = min(first_visit.get(event, index) for event in tied)
        del cuts[bisect_right(cuts, reaches_back_to) :]
    return [*cuts, len(visits)]


def _domains(problem: Problem, visits: Iterable[Visit]) -> dict[EventId, Domain]:
    """A move's source that no visit runs is an arrival, which has one mode."""
    events = network_of(problem).events
    domains: dict[EventId, Domain] = {}
    modes: dict[EventId, Domain] = {}
    for visit in visits:
        modes.setdefault(visit.activity, tuple(visit.modes))
        for move in visit.moves:
            event = len(problem.activities) + move
            domains.setdefault(problem.moves[move].source, (0,))
            domains[event] = tuple(range(len(events[event].choice.options)))
        if visit.runs:
            domains[visit.activity] = modes[visit.activity]
    return domains
