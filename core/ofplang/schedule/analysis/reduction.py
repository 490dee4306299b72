"""What an exact planner is given: a Network with an optimal solution left in it, and as little else as can be."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from ofplang.schedule.analysis.pools import Pooled, pool
from ofplang.schedule.analysis.stocks import fewest_refills, most_refills, without_needless_refills
from ofplang.schedule.analysis.strands import first_tied_step, in_listed_order, like_strands
from ofplang.schedule.analysis.timing import Order
from ofplang.schedule.analysis.windows import heads_of
from ofplang.schedule.model import UNLIMITED, Problem, Schedule, Stage
from ofplang.schedule.model.caching import once_per_problem
from ofplang.schedule.model.lab import merged
from ofplang.schedule.network import (
    Choice,
    EventId,
    Lag,
    Network,
    Solution,
    end_of,
    event_at,
    network_of,
    schedule_of,
    solution_of,
    start_of,
    with_refills,
)


class Reduction:
    """With `pools`, like resources are counted. With `symmetry`, like plates and jobs take one step in turn."""

    def __init__(self, problem: Problem, *, pools: bool = True, symmetry: bool = True) -> None:
        self.pooled = pool(problem) if pools else Pooled(problem)
        self.problem = self.pooled.problem
        self.like = like_strands(self.pooled) if symmetry else []

    def network(self, start: Schedule | None = None, stages: int = 0) -> tuple[Network, Solution | None]:
        """The Network, with its first `stages` capped at what `start` comes to, and the start as a solution of it."""
        problem = self.problem
        caps: list[int | None] = [None] * len(problem.objective)
        if start:
            start = without_needless_refills(problem, self.pooled.shrink(start))
            start = schedule_of(problem, prompt(problem, solution_of(problem, start)))
            start = in_listed_order(problem, self.like, start, first_tied_step)
            valued = solution_of(problem, start)
            caps[:stages] = map(valued.value, valued.network.objective[:stages])
        refill_cap = dict(zip(problem.objective, caps, strict=True)).get(Stage.REPLENISHMENT_COUNT)
        network = with_refills(problem, self._refill_counts(start, refill_cap), fewest_refills(problem))
        leads = [[start_of(first_tied_step(problem, strand)) for strand in strands] for strands in self.like]
        network = replace(
            network,
            min_lags=[*network.min_lags, *(Lag(*pair) for starts in leads for pair in pairwise(starts))],
            max_lags=[*network.max_lags, *needless_waits(problem)],
            objective=tuple(cost._replace(cap=cap) for cost, cap in zip(network.objective, caps, strict=True)),
        )
        return network, solution_of(problem, start, network) if start else None

    def schedule(self, solution: Solution, like: Schedule | None = None) -> Schedule:
        """A Schedule of the Problem as it was given, with the members of pools that `like` uses where they are free."""
        return self.pooled.spread(without_needless_refills(self.problem, schedule_of(self.problem, solution)), like)

    def sequence(self, solution: Solution | None) -> list[EventId]:
        """An order in which a solution's events, but for its refills, can happen, even within an instant."""
        if solution is None:
            return []
        order = Order(self.pooled.original, self.pooled.spread(schedule_of(self.problem, solution)))
        return [event for event in order.events if event <= solution.network.makespan]

    def _refill_counts(self, start: Schedule | None, cap: int | None) -> dict[int, int]:
        made = Counter(refill.device for refill in start.refills) if start else Counter[int]()
        devices = {option.device for option in self.problem.refill_options}
        counts = {device: max(made[device], most_refills(self.problem, device)) for device in devices}
        return {device: count if cap is None else min(count, cap) for device, count in counts.items()}


@once_per_problem
def needless_waits(problem: Problem) -> list[Lag]:
    """A maximum of nothing before each event that follows just one other, and takes up no resource by starting."""
    network, heads = network_of(problem), heads_of(problem)
    may_wait = {event_at(lag.since) for lag in network.max_lags if lag.since is not None}
    may_wait |= {event_at(lag.until) for lag in network.min_lags if lag.until % 2}
    may_wait |= {
        event_at(point)
        for spread in network.spreads
        for lag in spread.lags
        for point in (lag.since, lag.until)
        if point is not None
    }
    takers = {choice: _takers(network, choice) for choice in {event.choice for event in network.events}}
    for index, event in enumerate(network.events):
        takes_up, openers = takers[event.choice]
        if takes_up:
            may_wait.add(index)
        for opener in map(event.related.__getitem__, openers):
            if not all(way.stays_put for way in network.events[opener].choice.options):
                may_wait.add(opener)
    lags_into = Counter(lag.until for lag in network.min_lags)
    found = []
    for lag in network.min_lags:
        before, after = event_at(lag.since or 0), event_at(lag.until)
        if after in may_wait or after >= network.completions.start or lags_into[lag.until] > 1:
            continue
        is_ready = network.events[after].earliest <= heads[before] + network.events[before].choice.shortest
        if is_ready and lag == Lag(end_of(before), start_of(after)):
            found.append(lag)
    return found


def _takers(network: Network, choice: Choice) -> tuple[bool, set[int]]:
    """Whether an option uses or draws on anything, and the related events that may open an occupancy that counts."""
    occupancies = (one for option in choice.options for one in option.occupies)
    openers = {one.opener for one in occupancies if network.resources[one.resource].capacity < UNLIMITED}
    return any(option.uses or option.draws for option in choice.options), openers


def prompt(problem: Problem, solution: Solution) -> Solution:
    """The same solution without its needless waits."""
    solution = replace(solution, starts=solution.starts.copy())
    for lag in needless_waits(problem):
        solution.starts[event_at(lag.until)] = solution.time(lag.since)
    return solution


def count_repeats(network: Network, until: int) -> int:
    """How many spans of the downtime that repeats start by then."""
    repeats = (repeat for resource in network.resources for repeat in resource.repeats)
    return sum(len(repeat.starts_between(network.now, until)) for repeat in repeats)


def seen_until(network: Network, until: int) -> Network:
    """The Network with only the downtime that uses which start by then can meet, all as busy spans."""
    uses = (use for choice in {event.choice for event in network.events} for way in choice.options for use in way.uses)
    until += max((use.length for use in uses), default=0)
    occupied = {one.resource for event in network.events for way in event.choice.options for one in way.occupies}
    resources = []
    for index, resource in enumerate(network.resources):
        spans = [span for repeat in resource.repeats for span in repeat.spans_between(network.now, until)]
        busy = merged([*resource.busy, *spans], network.now) if spans else resource.busy
        if index not in occupied:
            busy = tuple([span for span in busy if span[0] <= until])
        resources.append(resource._replace(busy=busy, repeats=()))
    return replace(network, resources=resources)


def written_out(network: Network, until: int) -> Network:
    """The Network with its repeats as busy spans, and only the solutions that end by then."""
    in_time = Lag(None, start_of(network.makespan), until)
    return replace(seen_until(network, until), max_lags=[*network.max_lags, in_time])


def model_sizes(network: Network, variables: int, constraints: int) -> dict[str, float]:
    """The statistics that the core reads of a planner's model."""
    options: Counter[str] = Counter()
    for event in network.events:
        options[event.choice.name] += len(event.choice.options)
    return {
        "variables": variables,
        "constraints": constraints,
        "encoded_modes": options["mode"],
        "encoded_transport_options": options["way"],
    }
