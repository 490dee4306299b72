"""A device, a transporter or a replenisher does one thing at a time, and nothing while it is down."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from ofp_verifier.case import Case
from ofp_verifier.overlaps import Use, overlaps
from ofp_verifier.question import Data
from ofp_verifier.timetable import STARTED, Activity, Step, is_overdue
from ofp_verifier.violation import Violation, broken


def check_machine_exclusion(case: Case) -> Iterator[Violation]:
    """Two activities do not overlap on a machine, unless both have started."""
    uses: dict[str, list[Use[Activity]]] = defaultdict(list)
    now = case.now
    for activity in case.planned.activities:
        started = activity.status != "pending"
        end = math.inf if case.keep_going and is_overdue(activity) else activity.end
        if started and (end <= now or activity.status == "cancelled"):
            continue
        for machine, until in _held(activity, end):
            uses[machine].append((activity.start, until, started, activity))
    for machine, of_machine in uses.items():
        for (*_, first), (*_, second) in overlaps(of_machine):
            message = f"{second} needs {machine} during {first}"
            yield broken("machine_exclusion", message, second, first, resource=machine)


def check_downtime(case: Case) -> Iterator[Violation]:
    """Planned work keeps off a machine that is down."""
    entries: dict[str, list[Data]] = defaultdict(list)
    for entry in case.document.get("x-downtime", ()):
        entries[entry["machine"]].append(entry)
    if not entries:
        return
    calendars = {machine: _Calendar(of_machine) for machine, of_machine in entries.items()}
    for activity in case.planned.activities:
        if activity.status != "pending":
            continue
        for machine, end in _held(activity, activity.end):
            if machine in calendars and (down := calendars[machine].down_during(activity.start, int(end))):
                until = "on" if down[1] == math.inf else f"to {down[1]}"
                message = f"{activity} needs {machine}, which is down from {down[0]} {until}"
                yield broken("downtime", message, activity, resource=machine, time=max(activity.start, down[0]))


def check_device_recovery(case: Case) -> Iterator[Violation]:
    """A planned step starts no sooner after the end of the device's last step than the device needs to recover."""
    ready = dict(case.document.get("x-recovering", {}))
    if not ready and not any(case.lab.recoveries.values()):
        return
    for step in case.reported.steps:
        for device in step.machines if step.status in STARTED else ():
            ready[device] = max(ready.get(device, 0), case.fixed_end(step) + case.lab.recoveries.get(device, 0))
    stated = case.document.get("x-recovering", {})
    for step in sorted((step for step in case.planned.steps if step.status == "pending"), key=lambda step: step.start):
        recovers = {device: time for device in step.machines if (time := case.lab.recoveries.get(device))}
        if step.entry.get("x-recovers", recovers) != recovers:
            yield broken("echo", f"{step} gives its x-recovers as {step.entry['x-recovers']}, not {recovers}", step)
        for device in step.machines:
            if (device in recovers or device in stated) and step.start < ready.get(device, 0):
                message = f"{step} needs {device}, which has not recovered until {ready[device]}"
                yield broken("device_recovery", message, step, resource=device)
            ready[device] = max(ready.get(device, 0), step.end + recovers.get(device, 0))


def _held(activity: Activity, end: float) -> Iterator[tuple[str, float]]:
    """Each machine that it holds from its start, with until when."""
    for machine in activity.machines:
        yield machine, end
    if isinstance(activity, Step) and (attendant := activity.entry.get("x-attendant")):
        yield attendant["id"], min(end, activity.start + attendant.get("for", math.inf))


class _Calendar:
    """One machine's downtime."""

    def __init__(self, entries: list[Data]) -> None:
        periods = [(entry.get("start", 0), entry.get("end", math.inf), entry.get("every")) for entry in entries]
        self.shifts = [period for period in periods if period[2]]
        once: list[tuple[int, float]] = sorted((start, end) for start, end, every in periods if not every)
        self.starts = [start for start, _ in once]
        self.longest = list(accumulate(((end, start) for start, end in once), max))
        """Of the periods up to each, the (end, start) of the one that ends last."""

    def down_during(self, start: int, end: int) -> tuple[int, float] | None:
        begun = bisect_left(self.starts, end)
        if begun and self.longest[begun - 1][0] > start:
            return self.longest[begun - 1][::-1]
        for first_start, first_end, every in self.shifts:
            delay = (end - 1 - first_start) // every * every
            if delay >= 0 and first_end + delay > start:
                return first_start + delay, first_end + delay
        return None
