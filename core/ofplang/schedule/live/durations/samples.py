"""The attempts in a run's log that say how long their work takes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution import work
from ofplang.schedule.live.state.events import Event, EventKind

DECIMALS = 3
"""Of a unit of time. Anything finer comes from the arithmetic of the run's clock."""


class Sample(NamedTuple):
    entry: Entry
    """The work, with the times that were planned for it."""
    actual: float
    """From its release to the report that it had completed."""


def samples_in(events: Iterable[Event]) -> Iterator[Sample]:
    running: dict[work.Key, Event] = {}
    unclaimed: set[work.Key] = set()
    overdue: set[work.Key] = set()
    for event in events:
        key = event.data.get("work", "")
        if event.kind is EventKind.STARTED and _is_timed(event):
            running[key] = event
            if event.data["executor"] is None:
                unclaimed.add(key)
        elif event.kind is EventKind.CLAIMED:
            unclaimed.discard(key)
        elif event.kind is EventKind.OVERDUE:
            overdue.add(key)
        elif event.kind in (EventKind.SERVED, EventKind.STOPPED):  # a report may have had to wait for the service
            running.clear()
        elif event.kind in (EventKind.PAUSED, EventKind.DOWN):
            for offered in unclaimed & running.keys():
                if _keeps_from_claiming(event, running[offered].data["entry"]):
                    del running[offered]
        elif event.kind in (EventKind.COMPLETED, EventKind.FAILED):
            start = running.pop(key, None)
            if start and event.kind is EventKind.COMPLETED and _tells_the_end(event, start, key in overdue):
                yield Sample(start.data["entry"], round(event.time - start.time, DECIMALS))
            unclaimed.discard(key)
            overdue.discard(key)


def _is_timed(start: Event) -> bool:
    """A batch counts once. A rest is ended by the clock, and work that takes no time needs no doing."""
    key, entry = start.data["work"], start.data["entry"]
    leads = key == start.data.get("batch", [key])[0]
    return leads and entry["kind"] != work.LOAD and not work.is_rest(entry) and work.duration_of(entry) > 0


def _keeps_from_claiming(event: Event, entry: Entry) -> bool:
    return event.kind is EventKind.PAUSED or event.data["machine"] in work.machines_of(entry)


def _tells_the_end(end: Event, start: Event, was_overdue: bool) -> bool:
    """A person's word says when they noticed, and not when an instrument ended. But a refill is a person's own work."""
    return not end.data.get("by_hand") or (start.data["entry"]["kind"] == work.REFILL and not was_overdue)
