"""A device, a transporter or a replenisher does one thing at a time, and nothing while it is down."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from ofp_verifier.calendars import Downtime
from ofp_verifier.case import Case
from ofp_verifier.overlaps import Use, overlaps
from ofp_verifier.timetable import STARTED, Activity, Step
from ofp_verifier.violation import Violation, broken


def check_machine_exclusion(case: Case) -> Iterator[Violation]:
    """Two activities do not overlap on a machine, unless both have started or they are one batch."""
    for machine, of_machine in uses_by_machine(case).items():
        for (*_, first), (*_, second) in overlaps(of_machine):
            message = f"{second} needs {machine} during {first}"
            yield broken("machine_exclusion", message, second, first, resource=machine)


def uses_by_machine(case: Case) -> dict[str, list[Use[Activity]]]:
    """Those that are not over."""
    uses: dict[str, list[Use[Activity]]] = defaultdict(list)
    now, sharing = case.now, case.sharing
    for activity in case.machine_work:
        started = activity.status != "pending"
        end = case.held_until(activity) if started else activity.end
        if (started and (end <= now or activity.status == "cancelled")) or activity.position in sharing:
            continue
        for machine, until in _held(activity, end):
            uses[machine].append((activity.start, until, started, activity))
    return uses


def check_downtime(case: Case) -> Iterator[Violation]:
    """Planned work keeps off a machine that is down, or outside its working hours."""
    for activity in case.machine_work if case.calendars else ():
        if activity.status != "pending":
            continue
        for machine, end in _held(activity, activity.end):
            for calendar in case.calendars.get(machine, ()):
                if not (down := calendar.down_during(activity.start, int(end))):
                    continue
                time, until = max(activity.start, down[0]), "on" if down[1] == math.inf else f"to {down[1]}"
                if isinstance(calendar, Downtime):
                    message = f"{activity} needs {machine}, which is down from {down[0]} {until}"
                    yield broken("downtime", message, activity, resource=machine, time=time)
                else:
                    message = f"{activity} needs {machine} outside its working hours, from {time} {until}"
                    yield broken("working_hours", message, activity, resource=machine, time=time)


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
        for device in () if step.position in case.sharing else step.machines:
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
