"""How hard each machine works."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents.names import device_of
from ofplang.schedule.views.activities import PlanActivity, PlanMove, PlanRefill, PlanSetup, PlanStep
from ofplang.schedule.views.holds import RestingPlates
from ofplang.schedule.views.stays import PlateStay

Intervals = list[tuple[int, int]]

_NOTABLE = 0.1


class MachineUse(NamedTuple):
    """`role` is `device`, `arm` or `replenisher`. `bays` counts those on which steps run."""

    machine: str
    role: str
    busy: int
    bays: int
    busy_share: float
    bay_share: float
    """How much of its bays' time goes to steps, and to the moves in and out. Waiting is left out."""
    holding: int
    """For how long there is a plate in it, for whatever reason."""
    holding_share: float

    @property
    def share(self) -> float:
        """Plates that rest in an incubator keep no other work from it, so it is its bays that run out."""
        return max(self.busy_share, self.bay_share)

    @property
    def holds_more(self) -> bool:
        """Whether it holds plates for so much longer that its `share` alone would make it seem idle."""
        return self.holding_share - self.share >= _NOTABLE


def measure_use(
    activities: list[PlanActivity], stays: list[PlateStay], resting: RestingPlates, until: int
) -> dict[str, MachineUse]:
    """By machine, in order of first use, as shares of the time from the first start to the last end.

    Plates rest on after that in a run that is held up, so `holding` is measured up to `until`.
    """
    work = [activity for activity in activities if not activity.cancelled]
    first = min((activity.start for activity in work), default=0)
    last = max((activity.end for activity in work), default=0)
    span, until = max(1, last - first), max(last, until)
    held: dict[str, Intervals] = defaultdict(list)
    for activity in work:
        recovers = activity.recovers if isinstance(activity, PlanStep) else {}
        for machine in activity.machines:
            held[machine].append((activity.start, min(last, activity.end + recovers.get(machine, 0))))
        if isinstance(activity, PlanStep) and activity.attendant:
            held[activity.attendant].append((activity.start, activity.attended_until))
    bays = _bay_times(work)
    taken: dict[str, Intervals] = defaultdict(list)
    for spot, start, end in _with_plates(work, stays, resting):
        taken[device_of(spot)].append((max(first, start), until if end is None else min(until, end)))
    uses = {}
    for machine, role in _roles(work).items():
        busy, times, holding = _covered(held[machine]), bays[machine], _covered(sorted(taken[machine]))
        uses[machine] = MachineUse(
            machine=machine,
            role=role,
            busy=busy,
            bays=len(times),
            busy_share=busy / span,
            bay_share=sum(times) / (span * max(1, len(times))),
            holding=holding,
            holding_share=holding / max(1, until - first),
        )
    return uses


def _with_plates(
    work: list[PlanActivity], stays: list[PlateStay], resting: RestingPlates
) -> Iterator[tuple[str, int, int | None]]:
    """Each spot that has a plate, from when and until when."""
    for activity in work:
        end = activity.earliest_end if activity.status == "running" else activity.end
        yield from ((spot, activity.start, end) for spot in activity.spots)
    yield from (wait for stay in stays for wait in stay.waits)
    yield from ((hold.spot, hold.since, hold.needs.start if hold.needs else None) for hold in resting.holds)
    yield from ((one.spot, one.start, one.end) for one in resting.stored)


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
