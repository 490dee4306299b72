"""Events that start together may make their uses once. The first listed leads the batch, and makes them."""

from __future__ import annotations

from collections import defaultdict

from ofp_cpsat.terms import Boolean
from ofp_cpsat.variables import Variables
from ofplang.schedule.model import Batch
from ofplang.schedule.network import EventId, start_of


def add_batches(variables: Variables) -> None:
    groups: dict[Batch, dict[EventId, Boolean]] = defaultdict(dict)
    for event, _ in variables.each_event():
        for batch, taken in variables.by_key(event, lambda option: [option.batch] if option.batch else []).items():
            groups[batch][event] = taken
    for batch, members in groups.items():
        _add_group(variables, batch, members)


def _add_group(variables: Variables, batch: Batch, members: dict[EventId, Boolean]) -> None:
    """`members` says whether each event takes an option of the group."""
    terms = variables.terms
    starts = {event: variables.times[start_of(event)] for event in members}
    hinted_leaders: dict[int, EventId] = {}
    followers: dict[EventId, list[Boolean]] = {}
    leads: dict[EventId, Boolean] = {}
    for event, taken in members.items():
        variables.checkpoint()
        start, follows = starts[event], []
        hinted = hinted_leaders.setdefault(start.hint, event) if taken.hint else None
        for leader, following in followers.items():
            if starts[leader].least <= start.most and start.least <= starts[leader].most:
                joins = terms.boolean(leader == hinted)
                terms.require(start.expression == starts[leader].expression, joins)
                follows.append(joins)
                following.append(joins)
        followers[event], leads[event] = [], terms.boolean(event == hinted)
        terms.require(leads[event].literal + sum(joins.literal for joins in follows) == taken.literal)
        variables.make_uses_only_if(event, batch, leads[event])
    for leader, following in followers.items():
        terms.require(sum(joins.literal for joins in following) <= (batch.size - 1) * leads[leader].literal)
