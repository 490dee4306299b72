"""A depth-first search for a block's options and the order of its claims, with conflict-directed backjumping."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import permutations

from ofp_greedy.booking.timetable import Shortage
from ofp_greedy.search.overloads import Held, Overload, first_overload, held_by_resource
from ofp_greedy.search.placement import Claim, Placed, Placement, PlacementMark
from ofp_greedy.search.temporal import Contradiction, Reasons
from ofplang.schedule.analysis.windows import tails_of
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import EventId, ResourceId

Decision = Callable[[Reasons], None]
"""It is given its own bit, to mark what follows from it."""

_WAITS_FOR_STOCK = 3
"""Past all other work, a draw that has been put off so often has pulled the draws before it along."""
_WORK_PER_BOOKING = 3
_EVENTS_PER_CHOICE = 100
"""Looking for overloads takes linear time, so a large block makes one choice more in between for so many events."""


@dataclass
class _Branch:
    """One of the decisions must be made, as long as the `reasons` stand."""

    decisions: list[Decision]
    reasons: Reasons
    before: PlacementMark
    waits_for_stock: EventId | None = None


class BacktrackingSearch:
    """Whatever is open first in time is decided first: an event's option, or which of two claims gives way."""

    def __init__(self, placement: Placement, has_work_left: Callable[[], bool], guide: Placed | None) -> None:
        """What the `guide` decided is tried first."""
        self.placement, self.temporal = placement, placement.temporal
        self.has_work_left, self.guide = has_work_left, guide
        self.tails = tails_of(placement.table.problem).times
        self.branches: list[_Branch] = []
        self.held: dict[ResourceId, list[Held]] = {}
        self.to_choose: list[EventId] = []

    def run(self) -> Placed | None:
        """Afterwards the placement must go back to a mark."""
        while self.has_work_left():
            try:
                if self.branches:
                    self._decide()
                if not self.temporal.propagate(self.has_work_left):
                    return None
            except Contradiction as contradiction:
                if not self._jump_back(contradiction.reasons):
                    return None
            else:
                if (branch := self._next_branch()) is None:
                    return self.placement.placed()
                self.branches.append(branch)
        return None

    def _decide(self) -> None:
        branch, depth = self.branches[-1], len(self.branches) - 1
        if not branch.decisions:
            raise Contradiction(branch.reasons & _all_before(depth))
        decide = branch.decisions.pop(0)
        decide(1 << depth)

    def _jump_back(self, reasons: Reasons) -> bool:
        """Take back the latest of the decisions that are to blame, if any is."""
        reasons &= _all_before(len(self.branches))
        if not reasons:
            return False
        del self.branches[reasons.bit_length() :]
        self.branches[-1].reasons |= reasons
        self.placement.go_back(self.branches[-1].before)
        self.to_choose.clear()
        self.temporal.work += 1
        return True

    def _next_branch(self) -> _Branch | None:
        placement, domains = self.placement, self.placement.domains
        while self.to_choose:
            if len(domains[event := self.to_choose.pop()]) > 1:
                return self._choose(event)
        self.temporal.work += len(domains) // 2
        self.held = held_by_resource(placement)
        overload = first_overload(self.held)
        undecided = sorted((self._turn(event), event) for event, domain in domains.items() if len(domain) > 1)
        due = [event for time, event in undecided if overload is None or time <= overload.time]
        if due:
            self.to_choose = list(reversed(due[: 1 + len(domains) // _EVENTS_PER_CHOICE]))
            return self._choose(self.to_choose.pop())
        if overload:
            return self._relieve(overload)
        shortage = self._shortage()
        return shortage and self._wait_for_stock(shortage)

    def _shortage(self) -> Shortage | None:
        """Refills and changeovers are not searched for: they go into the gaps that the block leaves."""
        table = self.placement.table
        if not (table.periods or table.has_setups):
            return None
        before, placed = table.mark(), self.placement.placed()
        self.temporal.work += _WORK_PER_BOOKING * len(placed.choices)
        shortage = table.book_events(placed.choices, placed.starts)
        table.go_back(before)
        return shortage

    def _turn(self, event: EventId) -> int:
        """A move's route is chosen after the mode that it leads to, which in turn is chosen as the move begins."""
        _, choice, related, _, _ = self.placement.events[event]
        if choice.ties:
            waits_for_mode = any(len(self.placement.domains[end]) > 1 for end in related[1:])
            return self.placement.start(event) + int(waits_for_mode)
        return min(map(self.placement.start, related))

    def _choose(self, event: EventId) -> _Branch:
        placement, known = self.placement, self.guide and self.guide.choices[event]
        self.temporal.work += len(placement.domains[event])
        places = sorted(placement.domains[event], key=lambda place: (place != known, self._cost(event, place)))
        decisions: list[Decision] = [partial(placement.narrow, event, (place,)) for place in places]
        return _Branch(decisions, placement.narrowed_by[event], placement.mark())

    def _cost(self, event: EventId, place: int) -> int:
        """About how much time an option would take, with its waiting and its moves."""
        placement, times = self.placement, self.temporal.times
        waits = [time - times[node] for node, time in placement.delays(event, place).items()]
        _, uses, stays = placement.demand(event, place)
        for claim in uses + stays:
            start, end = times[claim.start], placement.end(claim)
            others = self.held.get(claim.resource, ())
            waits += [other.end - start for other in others if other.start < end and start < other.end]
        moves = sum(min(option.duration for option in left) for left in placement.tied_options(event, place))
        return max(waits, default=0) + placement.events[event].choice.options[place].duration + moves

    def _relieve(self, overload: Overload) -> _Branch:
        """Spans that overlap two by two share an instant. So two must part, or one wait for other work to end."""
        placement, temporal = self.placement, self.temporal
        ranked: list[tuple[tuple[bool, int], Decision]] = []
        reasons = 0
        for first, second in permutations(overload.claims, 2):
            is_unlike = self.guide is not None and self.guide.starts[first.opener] > self.guide.starts[second.opener]
            rank = is_unlike, placement.end(first) + self.tails[second.opener]
            ranked.append((rank, partial(placement.order, first, second)))
        for claim in overload.claims:
            reasons |= self._reasons_for(claim)
            if overload.changes_at < FOREVER:
                rank = False, overload.changes_at + self.tails[claim.opener]
                ranked.append((rank, partial(temporal.delay, claim.start, overload.changes_at)))
                reasons |= temporal.reasons[claim.end.node]
        ranked.sort(key=lambda entry: entry[0])
        return _Branch([decision for _, decision in ranked], reasons, placement.mark())

    def _reasons_for(self, claim: Claim) -> Reasons:
        """None if every option makes the same claim, as every route may hold the one arm."""
        placement = self.placement
        for place in placement.block.domains[claim.owner]:
            _, uses, stays = placement.demand(claim.owner, place)
            if claim not in uses and claim not in stays:
                return placement.narrowed_by[claim.owner]
        return 0

    def _wait_for_stock(self, shortage: Shortage) -> _Branch:
        """Any decision may be why a stock is short, or a refill or a setup has no room."""
        placement, (event, until) = self.placement, shortage
        is_past_all = placement.start(event) >= self.temporal.calendar.regular_from
        waits = sum(branch.waits_for_stock == event for branch in self.branches)
        decisions: list[Decision] = []
        if waits < _WAITS_FOR_STOCK:
            decisions.append(partial(self.temporal.delay, placement.node(event), until))
        return _Branch(decisions, _all_before(len(self.branches)), placement.mark(), event if is_past_all else None)


def _all_before(depth: int) -> Reasons:
    return (1 << depth) - 1
