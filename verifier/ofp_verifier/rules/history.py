"""What has happened stays as it was reported, and a job that has stopped does no more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from operator import attrgetter

from ofp_verifier.case import Case
from ofp_verifier.timetable import STARTED, Activity, Leg, Step, Timetable
from ofp_verifier.violation import Violation, broken


def check_history(case: Case) -> Iterator[Violation]:
    """The plan's started activities are the document's. Only the end of a running one may move, by the margin."""
    withdrawn = set(case.settings.withdraw)
    decided = {
        (job.id, journey.arc[0][1:])
        for job in case.with_regions
        for journey in job.journeys
        if job.decisions_on(journey)
    }
    reported = {
        name: activity for name, activity in _identified(case.reported, decided) if activity.job not in withdrawn
    }
    for name, activity in _identified(case.planned, decided):
        fact = reported.pop(name, None)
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


def _identified(timetable: Timetable, decided: Collection[Hashable]) -> Iterator[tuple[Hashable, Activity]]:
    """The started activities. `decided` has the job and source of each arc that waits for a decision.

    Such an arc's target may have changed since a leg was reported, and a document need not split it at its gates. So
    its legs go by their order, less the completed hand-offs.
    """
    ways: dict[Hashable, list[Leg]] = defaultdict(list)
    for activity in timetable.started():
        if not (decided and isinstance(activity, Leg) and (activity.job, activity.arc[:3]) in decided):
            yield _identity(activity), activity
        elif activity.origin != activity.destination or activity.status != "completed":
            ways[activity.job, activity.arc[:3]].append(activity)
    for source, legs in ways.items():
        yield from (((source, count), leg) for count, leg in enumerate(sorted(legs, key=attrgetter("seq"))))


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


def check_history_at_gates(case: Case) -> Iterator[Violation]:
    """What the document reports on the way into or out of a gate stays on that section of its arc."""

    def fact(leg: Leg) -> Hashable:
        return leg.job, leg.arc, leg.status, leg.start, leg.origin, leg.destination

    planned = {fact(leg) for way in case.ways.values() for leg in way}
    for leg in (leg for way in case.reported_ways.values() for leg in way):
        if leg.status in STARTED and leg.job not in case.settings.withdraw and fact(leg) not in planned:
            yield broken("history", f"{leg} is {leg.status}, which the plan does not say", time=leg.start)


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
