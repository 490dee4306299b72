"""Which events must be sequenced before which, and which of them leave the search anything to decide."""

from __future__ import annotations

from collections.abc import Sequence

from ofp_greedy.beam.kernels.tables import NONE, LagRow
from ofplang.schedule.analysis.paths import heads, start_lags, tails
from ofplang.schedule.model import FOREVER
from ofplang.schedule.network import EventId, Lag, Network, event_at

_NO_LIMIT = FOREVER // 2
_SIDE_LEAD = 3
"""A side chain starts no longer before its join than so many times its own length."""


class Precedence:
    """Refills are left out, as each is sequenced when it is needed."""

    def __init__(self, network: Network, allowances: Sequence[int], numbers: list[int]) -> None:
        """Each maximum may be exceeded by its allowance."""
        self.network, self.numbers = network, numbers
        self.heads, (self.tails, self.completions) = heads(network), tails(network)
        self.lags: list[list[LagRow]] = [[] for _ in network.events]
        self.before: list[list[EventId]] = [[] for _ in network.events]
        self.latest = [event.earliest if event.is_fixed else FOREVER for event in network.events]
        self.past = {index for index, event in enumerate(network.events) if event.is_fixed and self._is_free(index)}
        """Fixed events that are in nobody's way, and so count as sequenced from the start."""
        for lag in network.min_lags:
            self._add_minimum(lag)
        for lag, allowance in zip(network.max_lags, allowances, strict=True):
            self._add_maximum(lag, lag.length + allowance)
        for before, after, gap in reversed(list(start_lags(network))):
            self.latest[before] = min(self.latest[before], self.latest[after] - gap)
        self.prompt = [self._is_prompt(event) for event in range(len(network.events))]
        self.sides: set[EventId] = set()
        self._hold_side_chains()

    def is_limited(self, event: EventId) -> bool:
        return self.latest[event] < _NO_LIMIT or any(lag.is_maximum for lag in self.lags[event])

    def is_under_way(self, event: EventId) -> bool:
        """Whether an event that waits for no other has a clock running, so that it cannot be left for later."""
        return self.network.events[event].is_fixed or any(lag.is_maximum for lag in self.lags[event])

    def _is_free(self, event: EventId) -> bool:
        options = self.network.events[event].choice.options
        return len(options) == 1 and not options[0].uses and not any(self.network.occupancies(event, options[0]))

    def _add_minimum(self, lag: Lag) -> None:
        """One that counts from time zero is in the heads."""
        if lag.since is None:
            return
        (before, from_end), (after, to_end) = divmod(lag.since, 2), divmod(lag.until, 2)
        if before <= self.network.makespan and before not in self.past:
            self.lags[before].append(LagRow(after, lag.length, from_end, to_end))
            self.before[after].append(before)

    def _add_maximum(self, lag: Lag, length: int) -> None:
        events = self.network.events
        event, is_end = divmod(lag.until, 2)
        if lag.since is None and lag.when is None:
            self.latest[event] = min(self.latest[event], length - is_end * events[event].choice.shortest)
            if not is_end:
                return
        condition, applies = NONE, len(self.numbers)
        if lag.when:
            condition = lag.when.event
            self.numbers += [place in lag.when.options for place in range(len(events[condition].choice.options))]
        time_zero = len(events)
        other, to_end = (time_zero, 0) if lag.since is None else (event_at(lag.since), lag.since % 2)
        self.lags[event].append(LagRow(other, -length, is_end, to_end, True, condition, applies))

    def _is_move(self, event: EventId) -> bool:
        return bool(self.network.events[event].choice.ties)

    def _is_prompt(self, event: EventId) -> bool:
        """A step follows its moves in at once, and so does whatever needs no resource."""
        options, before = self.network.events[event].choice.options, self.before[event]
        if self._is_move(event) or not before:
            return False
        if any(opener == event for option in options for _, opener, _ in self.network.occupancies(event, option)):
            return False
        follows_move = [self._is_move(other) for other in before]
        is_chosen = len(options) == 1 or any(follows_move)
        return is_chosen and (all(follows_move) or not any(option.uses for option in options))

    def _hold_side_chains(self) -> None:
        """A reagent that is fetched long before its step only stands in the way.

        So where chains of events join, the first event of each side chain is sequenced only after the main chain, which
        is the one that can arrive latest, has come as near to the join.
        """
        work = self.network.completions.start
        successors = [after for _, after, _ in start_lags(self.network) if after < work and self.before[after]]
        main: dict[EventId, EventId] = {}
        root = list(range(work))
        joins: dict[EventId, EventId] = {}
        for event in reversed(dict.fromkeys(reversed(successors))):
            main[event] = max(self.before[event], key=self._earliest_end)
            root[event] = root[main[event]]
            for before in self.before[event]:
                if root[before] != root[event]:
                    joins.setdefault(root[before], event)
        for first, join in joins.items():
            if not self.is_under_way(first):
                anchor = main[join]
                if self._is_move(anchor):
                    anchor = main.get(anchor, anchor)
                while anchor in main and self.tails[main[anchor]] <= self.tails[first]:
                    anchor = main[anchor]
                lead = _SIDE_LEAD * (self.tails[first] - self.tails[join])
                self.lags[anchor].append(LagRow(first, self.tails[anchor] - self.tails[join] - lead))
                self.before[first].append(anchor)
                self.sides.add(first)

    def _earliest_end(self, event: EventId) -> int:
        return self.heads[event] + self.network.events[event].choice.shortest
