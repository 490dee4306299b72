"""Keeping a maximum lag between two events by starting the earlier one later."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ofp_greedy.booking.placing import Placer
from ofplang.schedule.network import EventId, Lag, Point, event_at


class MaxLags:
    def __init__(self, placer: Placer) -> None:
        self.placer, self.table = placer, placer.table
        self.into: dict[EventId, list[Lag]] = defaultdict(list)
        for lag in placer.table.network.max_lags:
            if lag.since is not None:
                self.into[event_at(lag.until)].append(lag)

    def hold_back(self, events: Iterable[EventId]) -> list[EventId]:
        """Hold back whatever the events just placed leave too far behind, and return what was held back."""
        table, not_before = self.table, self.placer.not_before
        late = [(event, table.starts[event]) for event in events if event in self.into]
        held = []
        while late:
            event, start = late.pop()
            for since, until, most, when, _ in self.into.get(event, ()):
                assert since is not None
                earlier = event_at(since)
                needed = start + self._offset(until) - most - self._offset(since)
                applies = when is None or table.modes[when.event] in when.options
                if applies and needed > max(table.starts[earlier], not_before[earlier]):
                    not_before[earlier] = needed
                    late.append((earlier, needed))
                    held.append(earlier)
        return held

    def _offset(self, point: Point) -> int:
        event, is_end = divmod(point, 2)
        return self.table.ends[event] - self.table.starts[event] if is_end else 0
