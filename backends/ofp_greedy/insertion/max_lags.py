"""Keeping a maximum lag between two events by starting the earlier one later."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ofp_greedy.booking.placing import DeadEnd, Placer
from ofplang.schedule.network import EventId, Lag, Point, event_at


class MaxLags:
    def __init__(self, placer: Placer) -> None:
        self.placer, self.table = placer, placer.table
        self.into: dict[EventId, list[Lag]] = defaultdict(list)
        for lag in placer.table.network.max_lags:
            if event_at(lag.until) < placer.table.network.completions.start:
                self.into[event_at(lag.until)].append(lag)

    def drop_soft(self, events: Iterable[EventId]) -> bool:
        """Ignore the soft lags that lead to some events. Returns whether there were any."""
        limited = [event for event in events if any(lag.soft for lag in self.into.get(event, ()))]
        for event in limited:
            self.into[event] = [lag for lag in self.into[event] if not lag.soft]
        return bool(limited)

    def hold_back(self, events: Iterable[EventId]) -> list[EventId]:
        """Hold back whatever the events just placed leave too far behind, and return what was held back.

        Raises `DeadEnd` if that is history.
        """
        table, not_before = self.table, self.placer.not_before
        late = [(event, table.starts[event]) for event in events if event in self.into]
        held = []
        while late:
            event, start = late.pop()
            for since, until, most, when, _ in self.into.get(event, ()):
                if when and table.modes[when.event] not in when.options:
                    continue
                needed = start + self._offset(until) - most
                if since is None:
                    if needed > 0:
                        raise DeadEnd
                    continue
                earlier = event_at(since)
                needed -= self._offset(since)
                if needed > max(table.starts[earlier], not_before[earlier]):
                    not_before[earlier] = needed
                    late.append((earlier, needed))
                    held.append(earlier)
        return held

    def _offset(self, point: Point) -> int:
        event, is_end = divmod(point, 2)
        return self.table.ends[event] - self.table.starts[event] if is_end else 0
