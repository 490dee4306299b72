"""A resource is set up for each visit, which takes a time that depends on the visit before."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

from ofp_cpsat.terms import ALWAYS, Boolean, Number, constant
from ofp_cpsat.variables import Claim, Variables
from ofplang.schedule.analysis.successions import Successions, Visit, successions_in
from ofplang.schedule.model import State
from ofplang.schedule.network import EventId, end_of, start_of

_Order = dict[tuple[EventId, EventId], Boolean]
"""Whether one visit comes before another, for those that may be neighbours."""


def add_setups(variables: Variables) -> Iterator[Claim]:
    """Yields the setups that have to be kept apart from other uses and from downtime."""
    for successions in successions_in(variables.network, variables.windows, variables.start):
        for visit in successions.visits:
            for state, condition in visit.needs.items():
                soonest = constant(successions.ready + successions.least[successions.state, state])
                variables.terms.after(variables.times[start_of(visit.event)], soonest, variables.uses_if(condition))
        comes_first = _order_pairs(variables, successions)
        if not successions.pairs_suffice:
            yield from _Circuit(variables, successions, comes_first).claims()


def _order_pairs(variables: Variables, successions: Successions) -> _Order:
    """Of two visits, one comes first, and leaves the least time that lies between their states."""
    hints = {visit.event: variables.times[start_of(visit.event)].hint for visit in successions.visits}
    comes_first: _Order = {}
    for first in successions.visits:
        variables.checkpoint()
        for second in successions.successors(first):
            if not successions.may_precede(second, first):
                comes_first[first.event, second.event] = ALWAYS
                _leave_time(variables, successions, first, second, ALWAYS)
            elif (second.event, first.event) not in comes_first:
                is_first = variables.terms.boolean(hints[first.event] < hints[second.event])
                comes_first[first.event, second.event] = is_first
                comes_first[second.event, first.event] = is_first.negated()
                _leave_time(variables, successions, first, second, is_first)
                _leave_time(variables, successions, second, first, is_first.negated())
    return comes_first


def _leave_time(variables: Variables, successions: Successions, first: Visit, second: Visit, when: Boolean) -> None:
    """The least of the times holds before the options are known."""
    terms, uses_if = variables.terms, variables.uses_if
    end, start = variables.times[end_of(first.event)], variables.times[start_of(second.event)]
    times = {states: successions.least[states] for states in product(first.leaves, second.needs)}
    least = min(times.values())
    terms.after(start, end.plus(least), when, uses_if(first.made), uses_if(second.made))
    for (left, needed), time in times.items():
        if time > least:
            terms.after(start, end.plus(time), when, uses_if(first.leaves[left]), uses_if(second.needs[needed]))


class _Setup(NamedTuple):
    start: Number
    lengths: dict[int, Boolean]
    """Whether it takes so long. All are false if the visit is not made."""


class _Circuit:
    """The visits in order, as a circuit through a node that stands for the beginning and the end."""

    def __init__(self, variables: Variables, successions: Successions, comes_first: _Order) -> None:
        self._comes_first = comes_first
        self.variables, self.terms, self.successions = variables, variables.terms, successions
        self.setups = {visit.event: self._new_setup(visit) for visit in successions.visits}
        self._hinted = set(pairwise([None, *successions.hints, None]))
        self._nodes = {event: node for node, event in enumerate([None, *self.setups])}
        self._arcs: list[tuple[int, int, Any]] = []
        self._new_arc(None, None)
        for visit in successions.visits:
            variables.checkpoint()
            self._add_arcs(visit)
        self.terms.model.add_circuit(self._arcs)
        if successions.stateless:
            self._keep_stateless_uses_out()

    def claims(self) -> Iterator[Claim]:
        for event, setup in self.setups.items():
            for length, taken in setup.lengths.items():
                attached = self.variables.times[start_of(event)].plus(-length)
                start = attached if self.successions.setups.is_attached else setup.start
                if length:
                    yield Claim(self.successions.resource, start, length, taken)

    def _new_setup(self, visit: Visit) -> _Setup:
        """One that takes no time, or is not made, starts as its visit does."""
        terms, successions = self.terms, self.successions
        end, made = self.variables.times[start_of(visit.event)], self.variables.uses_if(visit.made)
        hint = successions.hints.get(visit.event)
        start = terms.number(min(successions.ready, end.least), end.most, hint.start if hint else end.hint)
        terms.after(start, constant(successions.ready), made)
        lengths = {n: terms.boolean(hint is not None and hint.length == n) for n in successions.lengths(visit)}
        terms.require(sum(taken.literal for taken in lengths.values()) == made.literal)
        terms.after(end, start)
        terms.after(start, end, *(taken.negated() for length, taken in lengths.items() if length))
        # CP-SAT sees a circle of differences at once. Given one sum of all lengths, it moves times bit by bit.
        for length, taken in lengths.items():
            terms.after(end, start.plus(length), taken)
            if successions.setups.is_attached:
                terms.after(start.plus(length), end, taken)
        return _Setup(start, lengths)

    def _new_arc(self, first: EventId | None, second: EventId | None) -> Boolean:
        taken = self.terms.boolean((first, second) in self._hinted)
        self._arcs.append((self._nodes[first], self._nodes[second], taken.literal))
        return taken

    def _add_arcs(self, visit: Visit) -> None:
        variables, node = self.variables, self._nodes[visit.event]
        if (made := variables.uses_if(visit.made)) is not ALWAYS:
            self._arcs.append((node, node, made.negated().literal))
        self._set_up_from(self.successions.state, visit, self._new_arc(None, visit.event))
        self._new_arc(visit.event, None)
        for successor in self.successions.successors(visit):
            is_next = self._new_arc(visit.event, successor.event)
            self.terms.model.add_implication(is_next.literal, self._comes_first[visit.event, successor.event].literal)
            self.terms.after(self.setups[successor.event].start, variables.times[end_of(visit.event)], is_next)
            for state, condition in visit.leaves.items():
                self._set_up_from(state, successor, is_next, variables.uses_if(condition))

    def _set_up_from(self, state: State, visit: Visit, *when: Boolean) -> None:
        for needed, condition in visit.needs.items():
            taken = self.setups[visit.event].lengths[self.successions.setups.times[state][needed]]
            self.terms.require(taken.literal == 1, *when, self.variables.uses_if(condition))

    def _keep_stateless_uses_out(self) -> None:
        """None lies between the start of a setup and the start of its visit."""
        variables, terms, intervals = self.variables, self.terms, []
        for visit in self.successions.visits:
            start, end = self.setups[visit.event].start, variables.times[start_of(visit.event)]
            intervals.append(terms.interval(start, terms.length(start, end, 0), end, variables.uses_if(visit.made)))
        for event, condition in self.successions.stateless.items():
            start, end = variables.times[start_of(event)], variables.times[end_of(event)]
            intervals.append(terms.interval(start, terms.length(start, end, 0), end, variables.uses_if(condition)))
        terms.share(intervals, 1)
