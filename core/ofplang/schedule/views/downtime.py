"""When machines cannot be used: their downtime, and the time outside their working hours."""

from __future__ import annotations

from contextlib import suppress

from ofplang.schedule.documents import Data, Downtime
from ofplang.schedule.documents.document import read_downtime
from ofplang.schedule.documents.schema import BadValue, as_mapping
from ofplang.schedule.documents.shifts import read_shift
from ofplang.schedule.model import Repeat
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.clock import Clock


def printable_downtime(document: Data) -> list[Downtime]:
    return [down._replace(machine=printable(down.machine)) for down in read_downtime(document)]


def falls_in(down: Downtime, start: int, end: int) -> bool:
    """Whether the machine is down for some of that time."""
    if start == end or end <= down.start:
        return False
    if down.end is None or start < down.end:
        return True
    if not down.every:
        return False
    next_start, _ = Repeat(down.start, down.end, down.every).first_ending_after(start)
    return next_start < end


def downtime_text(down: Downtime, clock: Clock) -> str:
    if down.end is None:
        return f"out of service from {clock.at(down.start)}"
    repeats = f", every {clock.text(down.every)}" if down.every else ""
    return f"down from {clock.at(down.start)} to {clock.at(down.end)}{repeats}"


def read_hours(meta: Data) -> dict[str, list[str]]:
    """Each machine's working hours. `meta` is free-form, so an entry of another shape is another tool's business."""
    hours = {}
    for machine, shifts in as_mapping(meta.get("hours")).items():
        if isinstance(shifts, list) and shifts:
            with suppress(BadValue):
                hours[printable(machine)] = [str(read_shift(str(shift))) for shift in shifts]
    return hours


def hours_text(shifts: list[str]) -> str:
    return f"works {', '.join(shifts)}"
