"""How hard each machine works."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ofplang.schedule.documents.names import device_of
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep

Intervals = list[tuple[int, int]]


class MachineUse(NamedTuple):
    """`role` is `device`, `arm` or `replenisher`. `bays` counts those on which steps run."""

    machine: str
    role: str
    busy: int
    bays: int
    busy_share: float
    bay_share: float
    """How much of its bays' time goes to steps, and to the moves in and out. Waiting is left out."""

    @property
    def share(self) -> float:
        """An incubator is idle while plates rest in it, so it is its bays that run out."""
        return max(self.busy_share, self.bay_share)


def measure_use(activities: list[PlanActivity]) -> dict[str, MachineUse]:
    """By machine, in order of first use, as shares of the time from the first start to the last end."""
    work = [activity for activity in activities if not activity.cancelled]
    last = max((activity.end for activity in work), default=0)
    span = max(1, last - min((activity.start for activity in work), default=0))
    held: dict[str, Intervals] = defaultdict(list)
    for activity in work:
        recovers = activity.recovers if isinstance(activity, PlanStep) else {}
        for machine in activity.machines:
            held[machine].append((activity.start, min(last, activity.end + recovers.get(machine, 0))))
        if isinstance(activity, PlanStep) and activity.attendant:
            held[activity.attendant].append((activity.start, activity.attended_until))
    bays = _bay_times(work)
    uses = {}
    for machine, role in _roles(activities).items():
        busy, times = _covered(held[machine]), bays[machine]
        uses[machine] = MachineUse(
            machine, role, busy, len(times), busy / span, sum(times) / (span * max(1, len(times)))
        )
    return uses


def _roles(activities: list[PlanActivity]) -> dict[str, str]:
    roles = {}
    for activity in activities:
        roles.update(dict.fromkeys(activity.machines, "device"))
        if isinstance(activity, PlanStep):
            roles.update(dict.fromkeys((*activity.devices, *map(device_of, activity.spots)), "device"))
            roles.update({activity.attendant: "replenisher"} if activity.attendant else {})
        elif isinstance(activity, PlanMove) and activity.arm:
            roles[activity.arm] = "arm"
        elif isinstance(activity, PlanSetup) and activity.kind == "travel":
            roles[activity.machine] = "arm"
        elif isinstance(activity, PlanRefill):
            roles[activity.replenisher] = "replenisher"
    return roles


def _bay_times(work: list[PlanActivity]) -> dict[str, list[int]]:
    """For each device, how long each of its working bays is taken."""
    taken: dict[str, Intervals] = {spot: [] for a in work if a.kind == "processing" for spot in a.spots}
    for activity in work:
        for spot in activity.spots:
            if spot in taken:
                taken[spot].append((activity.start, activity.end))
    times = defaultdict(list)
    for spot, intervals in taken.items():
        times[device_of(spot)].append(_covered(intervals))
    return times


def _covered(intervals: Intervals) -> int:
    """They come in order of start, and may overlap in a log."""
    total = reached = 0
    for start, end in intervals:
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
