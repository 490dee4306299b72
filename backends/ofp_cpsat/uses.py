"""A resource serves no more uses and setups at once than its capacity, and none in its downtime."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from ortools.sat.python.cp_model import IntervalVar

from ofp_cpsat.setups import add_setups
from ofp_cpsat.terms import ALWAYS, Terms, constant
from ofp_cpsat.variables import Claim, Variables
from ofplang.schedule.model import FOREVER, Repeat
from ofplang.schedule.network import ResourceId, start_of


def add_uses(variables: Variables) -> None:
    """Downtime that no claim can reach is left out."""
    network, terms = variables.network, variables.terms
    last = max(time.most for time in variables.times.values()) + 1
    intervals: dict[ResourceId, list[IntervalVar]] = defaultdict(list)
    latest_ends: dict[ResourceId, int] = defaultdict(int)
    for claim in chain(_uses(variables), add_setups(variables)):
        resource, start, length, present = claim
        intervals[resource].append(terms.fixed_interval(start, last if length == FOREVER else length, present))
        latest_ends[resource] = max(latest_ends[resource], start.most + length)
        for repeat in network.resources[resource].repeats if length < FOREVER else ():
            if repeat.start < start.most + length:
                _keep_between(terms, repeat, claim)
    for resource, found in intervals.items():
        for since, until in network.resources[resource].busy:
            if since < latest_ends[resource]:
                found.append(terms.fixed_interval(constant(since), min(until, since + last) - since, ALWAYS))
        terms.share(found, network.resources[resource].capacity)


def _uses(variables: Variables) -> Iterator[Claim]:
    for event, _ in variables.each_event():
        conditions = variables.network.conditions(event, lambda option: option.uses)
        made = {use: variables.makes_uses(condition) for use, condition in conditions.items()}
        for (resource, length), present in made.items():
            yield Claim(resource, variables.times[start_of(event)], length, present)


def _keep_between(terms: Terms, repeat: Repeat, claim: Claim) -> None:
    """A use ends before some span of the repeat starts, and begins once any span before that one is over."""
    _, start, length, present = claim

    def spans_over_by(time: int) -> int:
        return (repeat.first_ending_after(time)[0] - repeat.start) // repeat.every

    passed = terms.number(spans_over_by(start.least), spans_over_by(start.most), spans_over_by(start.hint))
    terms.after(passed.plus(repeat.start, repeat.every), start.plus(length), present)
    terms.after(start, passed.plus(repeat.end - repeat.every, repeat.every), present, terms.unless_zero(passed))
