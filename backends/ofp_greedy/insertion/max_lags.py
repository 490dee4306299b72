"""Keeping a maximum lag between two events by starting the earlier one later."""

from __future__ import annotations

from collections.abc import Iterable

from ofp_greedy.booking.placing import DeadEnd, Placer
from ofp_greedy.search.blocks import max_lags_into
from ofplang.schedule.network import EventId, Lag, Point, event_at


class MaxLags:
    def __init__(self, placer: Placer) -> None:
        self.placer, self.table = placer, placer.table
        self.into = max_lags_into(placer.problem)
        self._dropped: set[Lag] = set()

    def drop_soft(self, lags: Iterable[Lag]) -> bool:
        """Ignore those that are soft from now on. Returns whether there were any."""
        soft = [lag for lag in lags if lag.soft]
        self._dropped.update(soft)
        return bool(soft)

    def hold_back(self, events: Iterable[EventId]) -> list[EventId]:
        """Hold back whatever the events just placed leave too far behind, and return what was held back.

        Raises `DeadEnd` if that is history.
        """
        table, not_before = self.table, self.placer.not_before
        late = [(event, table.starts[event]) for event in events if event in self.into]
        held = []
        while late:
            event, start = late.pop()
            for lag in self.into.get(event, ()):
                since, until, most, when, soft = lag
                if (when and table.modes[when.event] not in when.options) or (soft and lag in self._dropped):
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
