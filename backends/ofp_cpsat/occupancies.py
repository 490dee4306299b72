"""A resource has no more occupants than its capacity: one interval each, from its opener to its closer."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from ortools.sat.python.cp_model import IntervalVar

from ofp_cpsat.terms import ALWAYS, Number, constant
from ofp_cpsat.variables import Variables
from ofplang.schedule.network import EventId, Point, ResourceId, end_of, event_at, start_of


def add_occupancies(variables: Variables) -> None:
    network, terms = variables.network, variables.terms
    clock = _FineClock(variables)
    intervals: dict[ResourceId, list[IntervalVar]] = defaultdict(list)
    for owner, _ in variables.each_event():
        spans: dict[tuple[EventId, EventId | None], tuple[Number, Number, Number]] = {}
        for (resource, opener, closer), present in variables.by_key(owner, partial(network.occupancies, owner)).items():
            if (opener, closer) not in spans:
                spans[opener, closer] = clock.span(opener, owner, closer)
            intervals[resource].append(terms.interval(*spans[opener, closer], present))
    for resource, found in intervals.items():
        for start, end in network.resources[resource].busy:
            ticks = min(end * clock.ticks, clock.for_good.most) - start * clock.ticks
            found.append(terms.fixed_interval(constant(start * clock.ticks), ticks, ALWAYS))
        terms.share(found, network.resources[resource].capacity)


class _FineClock:
    """Where occupancies can change hands in no time, an instant has a tick for each change, so that none can swap."""

    def __init__(self, variables: Variables) -> None:
        self.variables, self.network = variables, variables.network
        self.handovers = self.network.instant_handovers()
        self.ticks = len(self.handovers) + 2 if self.handovers else 1
        latest = [time.most for time in variables.times.values()]
        latest += [start for resource in self.network.resources for start, _ in resource.busy]
        self.for_good = constant((max(latest) + 2) * self.ticks)
        self.times: dict[Point | None, Number] = {} if self.handovers else variables.times
        if self.handovers:
            for event in range(len(self.network.events)):
                self.times[start_of(event)], self.times[end_of(event)] = self._on_ticks(event)
            self._keep_sequence()

    def span(self, opener: EventId, owner: EventId, closer: EventId | None) -> tuple[Number, Number, Number]:
        start, end = self.times[start_of(opener)], self.for_good if closer is None else self.times[end_of(closer)]
        parts = {opener} if closer is None else {opener, owner, closer}
        least = sum(self.network.events[part].choice.shortest for part in parts)
        return start, self.variables.terms.length(start, end, max(0, (least - 1) * self.ticks + 1)), end

    def _keep_sequence(self) -> None:
        events = self.network.events
        for since, until, length, when, _ in self.network.min_lags:
            is_plain = since is not None and (since % 2, until % 2, length, when) == (1, 0, 0, None)
            if is_plain and not events[event_at(until)].is_fixed:
                self.variables.terms.after(self.times[until], self.times[since])

    def _on_ticks(self, index: EventId) -> tuple[Number, Number]:
        """A fixed event starts on its instant's first tick, and any other that takes time on the last."""
        terms, ticks, event = self.variables.terms, self.ticks, self.network.events[index]
        first = self.variables.times[start_of(index)].plus(0, ticks)
        opening, closing = first.plus(ticks - 1), self.variables.times[end_of(index)].plus(0, ticks)
        if event.is_fixed:
            return first, closing
        if event.choice.shortest:
            return opening, closing
        start = terms.number(first.least, opening.most, first.hint)
        end = terms.number(closing.least, closing.most + ticks - 1, closing.hint)
        terms.after(start, first)
        terms.after(opening, start)
        for option, taken in zip(event.choice.options, self.variables.options[index], strict=True):
            if option.duration:
                terms.require(start.expression == opening.expression, taken)
                terms.require(end.expression == closing.expression, taken)
            else:
                takes_a_tick = index in self.handovers and not option.stays_put
                terms.require(end.expression == start.expression + takes_a_tick, taken)
                terms.after(opening, end, taken)
        return start, end
