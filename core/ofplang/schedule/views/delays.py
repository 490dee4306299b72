"""How far a status has fallen behind the times that it lists for the work still to end."""

from __future__ import annotations

from ofplang.schedule.views.activities import PlanActivity
from ofplang.schedule.views.plates import Plate


def set_delays(activities: list[PlanActivity], plates_of: dict[PlanActivity, list[Plate]], now: int) -> None:
    """Running work ends no sooner than `now`. Other work starts no sooner, nor before its plates are free.

    Machines are left out of account, so each delay is the least that it can be.
    """
    free: dict[Plate, int] = {}
    for activity in activities:
        plates = plates_of.get(activity, ())
        if activity.status == "running":
            activity.delay = max(0, now - activity.end)
        elif activity.status == "pending" and activity.kind != "relay":
            ready = max([now, *(free.get(plate, now) for plate in plates)])
            activity.delay = max(0, ready - activity.start)
        else:
            continue
        free.update(dict.fromkeys(plates, activity.earliest_end))
