"""Under `x-keep-going` a plan may leave work out. It then plans nothing that depends on that work, and says so."""

from __future__ import annotations

from collections.abc import Iterator

from ofp_verifier.case import Case
from ofp_verifier.jobs import Job
from ofp_verifier.question import Data
from ofp_verifier.timetable import STARTED, Leg, Step, leads_nowhere
from ofp_verifier.violation import Violation, broken


def check_blocked(case: Case) -> Iterator[Violation]:
    """Nothing is planned after work that has failed, is overdue or is cancelled, nor for an Object that is gone."""
    for job in case.jobs if case.keep_going else ():
        for journey in job.journeys:
            planned = [work for work in (*journey.legs, journey.target) if work and work.status == "pending"]
            if planned and journey in job.halted:
                yield broken("blocked", f"{planned[0]} is planned, but {journey} does not get there", planned[0])
        for first, second in job.work.precedences:
            before, after = job.steps[first], job.steps[second]
            if after and after.status == "pending" and leads_nowhere(before) and _needs_all_data(job, first, second):
                yield broken("blocked", f"{after} is planned, but reads from {before}, which is not done", after)


def _needs_all_data(job: Job, source: int, reader: int) -> bool:
    """A computation goes on without the share of a removed Object, unless that was all that it had."""
    return source not in job.dropped or reader in job.dropped or any(arc[1][0] == reader for arc in job.work.arcs)


def check_cancelled(case: Case) -> Iterator[Violation]:
    """Cancelled work takes no time and is not in the future. What the document cancels stays cancelled."""
    if not case.keep_going:
        return
    given_up = {_name(work) for work in case.reported.of_jobs if _is_given_up(work)}
    cancelled = [work for work in case.planned.of_jobs if work.status == "cancelled"]
    for work in cancelled:
        if not work.start == work.end <= case.now:
            yield broken("blocked", f"{work} is cancelled, so must start and end at one time, by {case.now}", work)
    for work in case.planned.of_jobs:
        if work.status == "pending" and _name(work) in given_up:
            yield broken("blocked", f"{work} is planned, but the document cancels it", work)
    if cancelled and not given_up and not _has_an_obstacle(case):
        yield broken("blocked", f"{cancelled[0]} is cancelled, but nothing stands in its way", cancelled[0])


def _name(work: Step | Leg) -> object:
    return work.job, work.node if isinstance(work, Step) else work.arc


def _is_given_up(work: Step | Leg) -> bool:
    return work.status == "cancelled" and not work.entry.get("x-blocked")


def _has_an_obstacle(case: Case) -> bool:
    """Whether anything could block work. How much it must block is a matter of search, as an optimum is."""
    document, lab = case.document, case.lab
    drawn = {stock for modes in lab.modes.values() for mode in modes.values() for stock in mode.consumption}
    refilled = {device for device, _ in lab.refills}
    return (
        any(document.get(key) for key in ("x-removed", "x-no-refills"))
        or any("x-until" not in entry for entry in document.get("occupied", ()))
        or any(map(_is_endless, document.get("x-downtime", ())))
        or bool(lab.hours)
        or any(map(leads_nowhere, [*case.reported.started(), *case.reported_setups]))
        or any(stock.partition(".")[0] not in refilled for stock in drawn)
        or bool(case.settings.withdraw)
        or any(_is_cut_off(case, job) for job in case.jobs)
    )


def _is_endless(downtime: Data) -> bool:
    return "end" not in downtime or downtime["end"] - downtime.get("start", 0) == downtime.get("every")


def _is_cut_off(case: Case, job: Job) -> bool:
    """Whether some halted Object lacks a route, or is bound for a spot on which an output has come to rest."""
    delivered = {one.behind.destination for other in case.jobs for one in other.journeys if one.leaves and one.behind}
    for journey in job.halted:
        spot = journey.resting_spots[-1] if journey.resting_spots else journey.origin
        if spot and journey.goal and journey.goal not in case.lab.within(spot, case.settings.max_transport_legs):
            return True
        if journey.goal in delivered:
            return True
    return False


def check_waiting(case: Case) -> Iterator[Violation]:
    """No planned step leaves an Object under a longest wait for good, and `meta.blocked` has each that waits."""
    listed = _listed_as_blocked(case)
    for job in case.jobs if case.keep_going else ():
        for journey in job.journeys:
            source, target = journey.source, journey.target
            if journey not in job.halted or journey in job.gone or (target and target.status in STARTED):
                continue
            if source and source.status == "pending" and source.mode and source.mode.max_wait is not None:
                yield broken("waiting", f"{source} has a longest wait, but nothing fetches {journey}", source)
            if leads_nowhere(source) or leads_nowhere(journey.behind):
                continue
            for spot in journey.resting_spots:
                if (job.id, journey.arc[2], spot) not in listed:
                    message = f"{journey} is left on {spot}, and meta.blocked does not say so"
                    yield broken("waiting", message, *journey.legs, resource=spot)


def _listed_as_blocked(case: Case) -> set[tuple[object, ...]]:
    names = (tuple(map(entry.get, ("job", "object", "spot"))) for entry in case.meta_entries("blocked"))
    return {name for name in names if all(isinstance(part, str | None) for part in name)}
