"""A spot holds one Object at a time.

An instant has four phases, so stays are laid out on a finer clock whose moments are `PHASES * time + phase`.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from ofp_verifier import holds, shuffle
from ofp_verifier.case import Case
from ofp_verifier.jobs import Job, Journey
from ofp_verifier.overlaps import Use, overlaps
from ofp_verifier.timetable import STARTED, Leg, Step, leads_nowhere, of_job
from ofp_verifier.violation import Violation, broken

PHASES = 4
ENDS, APPEARS, JUMPS, STARTS = range(PHASES)
"""What takes time ends; entry material and holds appear; moves of no length are made; what takes time starts."""

Guest = Journey | Step | Leg | str
"""An Object on its way, an activity under way, or a hold in words."""
Stays = dict[str, list[Use[Guest]]]


def check_spot_exclusion(case: Case) -> Iterator[Violation]:
    """An Object has a spot to itself from the start of the move in to the end of the move out."""
    stays: Stays = defaultdict(list)
    _add_work_under_way(stays, case)
    settled = {spot: int(max(end for _, end, _, _ in facts)) for spot, facts in stays.items()}
    _add_holds(stays, case)
    for job in case.live:
        for journey in job.journeys:
            if journey not in job.halted:
                _add_journey(stays, journey, job, case.now, settled)
            if case.keep_going and journey not in job.gone:
                _add_standstill(stays, journey, job, case.now)
    for spot, on_spot in stays.items():
        # One stay is several uses, one for each arc: a clash that goes on through them is told once.
        told: dict[frozenset[str], float] = {}
        for (_, first_end, _, first), (start, end, _, second) in overlaps(on_spot):
            pair, until = frozenset((str(first), str(second))), min(first_end, end)
            if start > told.get(pair, -1):
                message = f"{spot} is needed for {second} at {start // PHASES}, but is taken by {first}"
                involved = (*_activities(second), *_activities(first))
                yield broken("spot_exclusion", message, *involved, resource=spot, time=start // PHASES)
            told[pair] = max(until, told.get(pair, until))


def _activities(guest: Guest) -> list[Step | Leg | None]:
    if isinstance(guest, Journey):
        return [*guest.legs]
    return [] if isinstance(guest, str) else [guest]


def _add_holds(stays: Stays, case: Case) -> None:
    """`occupied` spots, and those on which a job that stopped or left still has something, are taken for good."""
    gone = [*(job.id for job in case.jobs if job.stopped), *case.settings.withdraw]
    cleared = holds.to_be_cleared(case)
    # Of two claims on a spot the last stands, and only what running work leaves may be cleared.
    for spot, claim in holds.in_force(case, sorted(holds.claims(case, gone), key=lambda c: not c.running)).items():
        until = PHASES * cleared[spot] + ENDS if claim.running and spot in cleared else math.inf
        stays[spot].append((PHASES * case.now + APPEARS, until, True, f"what is left{of_job(claim.job)}"))
    for entry in case.document.get("occupied", ()):
        since = max(entry["since"], case.now)
        if since < (until := entry.get("x-until", math.inf)):
            stays[entry["spot"]].append((PHASES * since + APPEARS, PHASES * until + ENDS, True, "an `occupied` entry"))


def _add_standstill(stays: Stays, journey: Journey, job: Job, now: int) -> None:
    """An Object that goes no further keeps its spot for good. One in a failed step may be at either end of it."""
    source, target = journey.source, journey.target
    if target and target.status in STARTED:
        if journey.goal and leads_nowhere(target):
            stays[journey.goal].append((PHASES * now + APPEARS, math.inf, True, journey))
    elif journey in job.halted:
        is_planned = source is not None and source.status == "pending"
        since = PHASES * (now if source else max(now, job.release)) + APPEARS
        for spot in journey.resting_spots:
            if source and is_planned:
                came_in = source.mode and spot in source.mode.input_spots.values()
                since = PHASES * source.end + ENDS if came_in else PHASES * source.start + STARTS
            stays[spot].append((since, math.inf, not is_planned, journey))


def _add_work_under_way(stays: Stays, case: Case) -> None:
    for activity in case.planned.started():
        if activity.end <= case.now:
            continue
        stay = (PHASES * activity.start + STARTS, PHASES * activity.end + ENDS, True)
        if isinstance(activity, Leg):
            for spot in dict.fromkeys((activity.origin, activity.destination)):
                stays[spot].append((*stay, activity))
        elif isinstance(activity, Step) and activity.mode:
            for spot in sorted(activity.mode.spots):
                stays[spot].append((*stay, activity))


def _add_journey(stays: Stays, journey: Journey, job: Job, now: int, settled: dict[str, int]) -> None:
    """Follows an Object from where the history or its source leaves it to the end of the step that takes it in.

    `settled` is when the work under way on a spot ends. Until then, what else the history put there is a fact too.
    """
    source, target, behind = journey.source, journey.target, journey.behind
    if not journey.legs or (target and target.status != "pending" and not journey.ahead):
        return
    spot = behind.destination if behind else journey.ahead[0].origin
    if fact := behind or (source if source and source.status in STARTED else None):
        since = max(PHASES * max(fact.end, now) + ENDS, settled.get(spot, 0))
    elif not source:
        since = PHASES * max(job.release, now) + APPEARS
    elif source.mode and spot not in source.mode.input_spots.values():
        since = PHASES * source.start + STARTS
    else:
        since = PHASES * source.end + ENDS
    for leg in journey.ahead:
        if leg.destination != spot:
            leaves, enters = (ENDS, STARTS) if leg.end > leg.start else (JUMPS, JUMPS)
            stays[spot].append((since, PHASES * leg.end + leaves, False, journey))
            spot, since = leg.destination, PHASES * leg.start + enters
    if target:
        stays[spot].append((since, PHASES * target.end + ENDS, False, journey))
    elif journey.leaves:
        stays[spot].append((since, math.inf, False, journey))


def check_no_swap(case: Case) -> Iterator[Violation]:
    """Objects never trade places: an instant's moves of no length have an order in which each finds its spot free."""
    jumps: dict[int, dict[Journey, list[Leg]]] = defaultdict(dict)
    for journey in case.journeys:
        for leg in journey.ahead:
            if leg.start == leg.end and leg.origin != leg.destination:
                jumps[leg.start].setdefault(journey, []).append(leg)
    for time, by_journey in jumps.items():
        if len(by_journey) > 1:
            yield from _swaps(time, by_journey)


def _swaps(time: int, jumps: dict[Journey, list[Leg]]) -> Iterator[Violation]:
    journeys = list(jumps)
    paths = [[legs[0].origin, *(leg.destination for leg in legs)] for legs in jumps.values()]
    for knot in shuffle.knots(paths):
        own = [paths[number] for number in knot]
        apart = len({path[0] for path in own}) == len({path[-1] for path in own}) == len(own)
        if len(own) == 1 or not apart:  # two on one spot break `spot_exclusion`
            continue
        if not (ordered := shuffle.can_be_ordered(own)):
            fault = "are too entangled to be put in an order" if ordered is None else "are in each other's way"
            names = ", ".join(str(journeys[number]) for number in knot)
            legs = [leg for number in knot for leg in jumps[journeys[number]]]
            yield broken("no_swap", f"the moves at {time} of {names} {fault}", *legs, resource=own[0][0])
