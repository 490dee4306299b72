"""A resource is set up for each visit, which takes a time that depends on the visit before."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ofp_mip.columns import Columns, Interval
from ofp_mip.matrix import ONE, Linear, total
from ofp_mip.precedences import Precedences
from ofp_mip.sharing import Checkpoint, Claims, claim_of, keep_apart
from ofplang.schedule.analysis.successions import Successions, Visit
from ofplang.schedule.model import State
from ofplang.schedule.network import EventId


class _Link(NamedTuple):
    """Whether a visit comes directly after something that leaves this state."""

    state: State
    taken: Linear


class SetupRows:
    """Those of one resource, once its uses are kept apart."""

    def __init__(self, columns: Columns, order: Precedences, successions: Successions, checkpoint: Checkpoint) -> None:
        self.columns, self.matrix, self.order = columns, columns.matrix, order
        self.successions, self.checkpoint = successions, checkpoint

    def add(self, resource: Claims) -> None:
        successions = self.successions
        for visit in successions.visits:
            self.checkpoint()
            self._leave_time_from_the_beginning(visit)
            for successor in successions.successors(visit):
                self._leave_time(visit, successor)
        if not successions.pairs_suffice:
            setups = {visit.event: self._new_setup(visit) for visit in successions.visits}
            links = self._link_neighbours(setups)
            for visit in successions.visits:
                self.checkpoint()
                self._last_long_enough(visit, setups[visit.event], links[visit.event])
                self._keep_clear(visit, setups[visit.event], resource)

    def _leave_time_from_the_beginning(self, visit: Visit) -> None:
        columns, successions = self.columns, self.successions
        soonest = columns.after(None, successions.ready) + self._least_time(successions.state, visit)
        self.matrix.at_most(soonest, columns.events[visit.event].start, when=columns.holds(visit.made))

    def _leave_time(self, first: Visit, second: Visit) -> None:
        """Unless the first leaves a state, that state's row asks only for the order of the two."""
        columns = self.columns
        earlier, later = columns.events[first.event], columns.events[second.event]
        for state, condition in first.leaves.items():
            longest = max(self.successions.least[state, needed] for needed in second.needs)
            if longest:
                waived = (ONE - columns.holds(condition)) * columns.scale.ticks(longest)
                soonest = earlier.end + self._least_time(state, second) - waived
                self.matrix.at_most(soonest, later.start, when=self.order.before(earlier, later))

    def _least_time(self, state: State, visit: Visit) -> Linear:
        columns, least = self.columns, self.successions.least
        needs = visit.needs.items()
        return total(columns.holds(when) * columns.scale.ticks(least[state, needed]) for needed, when in needs)

    def _new_setup(self, visit: Visit) -> Interval:
        """One that takes no time, or is not made, can lie at the start of its visit."""
        matrix, scale, event = self.matrix, self.columns.scale, self.columns.events[visit.event]
        name, hint = f"setup{self.successions.resource}_{event.name}", self.successions.hints.get(visit.event)
        ready, last = scale.tick(self.successions.ready), matrix.most(event.start)
        first = min(ready, matrix.least(event.start))
        hinted_start = scale.tick(hint.start) if hint else matrix.hint(event.start)
        start, end = matrix.column(f"start_{name}", first, last, hinted_start), event.start
        if not self.successions.setups.is_attached:
            end = matrix.column(f"end_{name}", first, last, hinted_start + scale.ticks(hint.length if hint else 0))
            matrix.at_most(end, event.start)
        matrix.at_most(start, end)
        matrix.at_most(ONE * ready, start, when=self.columns.holds(visit.made))
        return Interval(name, start, end)

    def _link_neighbours(self, setups: dict[EventId, Interval]) -> dict[EventId, list[_Link]]:
        """Each visit that is made comes first, or directly after one other. Returns the links into each."""
        columns, matrix, successions = self.columns, self.matrix, self.successions
        hinted = set(pairwise([None, *successions.hints]))
        links: dict[EventId, list[_Link]] = defaultdict(list)
        for event, setup in setups.items():
            links[event].append(_Link(successions.state, matrix.binary(f"{setup.name}_first", (None, event) in hinted)))
        matrix.at_most(total(first.taken for (first,) in links.values()), 1)
        for visit in successions.visits:
            self.checkpoint()
            earlier, successors = columns.events[visit.event], successions.successors(visit)
            for state, condition in visit.leaves.items():
                leaves, onward = columns.holds(condition), []
                for successor in successors:
                    is_hinted = (visit.event, successor.event) in hinted and matrix.hint(leaves) == 1
                    taken = matrix.binary(f"{setups[successor.event].name}_after_{earlier.name}_{state}", is_hinted)
                    matrix.at_most(taken, self.order.before(earlier, columns.events[successor.event]))
                    links[successor.event].append(_Link(state, taken))
                    onward.append(taken)
                matrix.at_most(total(onward), leaves)
            for successor in successors:
                self._start_after(earlier, columns.holds(visit.made), successor, setups[successor.event])
        return links

    def _last_long_enough(self, visit: Visit, setup: Interval, links: list[_Link]) -> None:
        columns, times = self.columns, self.successions.setups.times
        self.matrix.equal(total(link.taken for link in links), columns.holds(visit.made))
        for needed, condition in visit.needs.items():
            lengths = [columns.scale.ticks(times[link.state][needed]) for link in links]
            length = total(link.taken * ticks for link, ticks in zip(links, lengths, strict=True))
            self.matrix.at_most(length - (ONE - columns.holds(condition)) * max(lengths), setup.end - setup.start)

    def _keep_clear(self, visit: Visit, setup: Interval, resource: Claims) -> None:
        """Of the uses that need no state, of all other uses, and of the busy spans."""
        columns, successions = self.columns, self.successions
        for event, condition in successions.stateless.items():
            self._start_after(columns.events[event], columns.holds(condition), visit, setup)
        in_order = {columns.events[event] for event in (*successions.stateless, *(v.event for v in successions.visits))}
        own = claim_of(columns, setup, setup, setup, columns.holds(visit.made))
        for other in resource.claims:
            is_later = self.order.known(columns.events[visit.event], other.opener) is ONE
            if not (is_later or other.owner in in_order):
                keep_apart(self.order, own, other, [(own.present, other.present)])

    def _start_after(self, earlier: Interval, present: Linear, visit: Visit, setup: Interval) -> None:
        """A setup follows a use that comes before its visit."""
        later = self.columns.events[visit.event]
        if earlier is not later:
            self.matrix.at_most(earlier.end, setup.start, when=self.order.before(earlier, later) + present - 1)
