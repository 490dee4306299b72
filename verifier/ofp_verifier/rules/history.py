"""What has happened stays as it was reported, and a job that has stopped does no more."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from ofp_verifier.case import Case
from ofp_verifier.timetable import Activity, Leg, Step
from ofp_verifier.violation import Violation, broken


def check_history(case: Case) -> Iterator[Violation]:
    """The plan's started activities are the document's. Only the end of a running one may move, by the margin."""
    withdrawn = set(case.settings.withdraw)
    reported = {_identity(activity): activity for activity in case.reported.started() if activity.job not in withdrawn}
    for activity in case.planned.started():
        fact = reported.pop(_identity(activity), None)
        if fact is None:
            yield broken("history", f"{activity} is {activity.status}, which the document does not say", activity)
            continue
        if activity.end != (end := case.fixed_end(fact)):
            rule = "running_margin" if fact.status == "running" else "history"
            yield broken(rule, f"{activity} is {fact.status}, and must end at {end}", activity, time=activity.end)
        stated, true = _particulars(activity, case), _particulars(fact, case)
        if stated != true:
            changes = "; ".join(f"its {key} was {true.get(key)}" for key in true if stated.get(key) != true[key])
            yield broken("history", f"{activity} is not as the document reports it: {changes}", activity)
    for fact in reported.values():
        yield broken("history", f"{fact} is {fact.status}, which the plan does not say", time=fact.start)


def _identity(activity: Activity) -> Hashable:
    if isinstance(activity, Step):
        return activity.job, activity.node
    if isinstance(activity, Leg):
        return activity.job, activity.arc, activity.seq
    return str(activity.entry["id"])


def _particulars(activity: Activity, case: Case) -> dict[str, object]:
    entry = activity.entry
    particulars: dict[str, object] = {"status": activity.status, "start": activity.start}
    if isinstance(activity, Leg):
        transporter = entry.get("transporter") if activity.origin != activity.destination else None
        particulars.update(from_spot=activity.origin, to_spot=activity.destination, transporter=transporter)
    elif not isinstance(activity, Step):
        particulars.update(device=entry["device"], replenisher=entry["replenisher"], amounts=entry["amounts"])
    elif mode := activity.mode:
        particulars.update(
            mode=entry["mode"],
            devices=sorted(mode.devices),
            device_access=mode.device_access,
            input_spots=mode.input_spots,
            output_spots=mode.output_spots,
            consumption=None if case.settings.ignore_resources else mode.consumption,
        )
    return particulars


def check_stopped_jobs(case: Case) -> Iterator[Violation]:
    """A stopped job's unstarted work is cancelled, when the last of its running work ends. Nothing else is."""
    if case.keep_going:
        return
    stops = {job.id: case.now for job in case.jobs if job.stopped}
    for fact in case.reported.of_jobs:
        if fact.status == "running" and fact.job in stops:
            stops[fact.job] = max(stops[fact.job], case.fixed_end(fact))
    for activity in case.planned.of_jobs:
        if activity.status == "cancelled":
            if activity.job not in stops:
                yield broken("stopped_job", f"{activity} is cancelled, but its job has not stopped", activity)
            elif (stop := stops[activity.job]) != activity.start or stop != activity.end:
                yield broken("stopped_job", f"{activity} is cancelled, so must start and end at {stop}", activity)
        elif activity.job in stops and activity.status == "pending":
            yield broken("stopped_job", f"{activity} is planned, but its job has stopped", activity)
