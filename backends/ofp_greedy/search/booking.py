"""Entering a placement in the timetable."""

from __future__ import annotations

from typing import NamedTuple

from ofp_greedy.search.placement import Placement
from ofplang.schedule.network import EventId


class Shortage(NamedTuple):
    """A stock cannot cover an event's draw before then."""

    event: EventId
    until: int


def book(placement: Placement) -> Shortage | None:
    """Refills go into the gaps that are left. After a shortage, the timetable must go back to an earlier mark."""
    table, times = placement.table, placement.temporal.times
    first_move = len(table.modes)
    for event, (place,) in placement.domains.items():
        option, start = placement.option(event), placement.start(event)
        table.starts[event], table.ends[event] = start, start + option.duration
        if event < first_move:
            table.modes[event] = place
        else:
            table.routes[event - first_move] = option.label
        needs, _, stays = placement.demand(event, place)
        table.take(needs, start)
        for stay in stays:
            if times[stay.start] < placement.end(stay):
                table.book(stay.line, times[stay.start], placement.temporal.time(stay.end))
    for event in sorted(placement.domains, key=placement.start) if table.periods else ():
        option, start = placement.option(event), placement.start(event)
        if (until := table.stocked(option, start)) > start:
            return Shortage(event, until)
        table.draw(option, start)
    return None
