"""Objects travel by the laboratory's routes, from where they are to where they are wanted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ofp_verifier.case import Case
from ofp_verifier.jobs import Journey, arc_key
from ofp_verifier.lab import device_of
from ofp_verifier.timetable import ArcKey, Leg, Relay
from ofp_verifier.violation import Violation, broken


def check_routes(case: Case) -> Iterator[Violation]:
    """A move follows a row of `transports` and takes its time. A hand-off on one spot needs neither."""
    routes = case.lab.routes
    for leg in case.planned.legs:
        if leg.status != "pending":
            continue
        transporter = leg.entry.get("transporter")
        if leg.origin != leg.destination:
            duration = routes.get((leg.origin, leg.destination, transporter))
        else:
            duration = None if transporter else 0
        if duration is None:
            carrier = f"for {transporter}" if transporter else "without a transporter"
            message = f"{leg} has no route from {leg.origin} to {leg.destination} {carrier}"
            yield broken("route", message, leg, resource=transporter)
        elif leg.end - leg.start != duration:
            yield broken("duration", f"{leg} lasts {leg.end - leg.start}, but its route takes {duration}", leg)


def check_continuity(case: Case) -> Iterator[Violation]:
    """Each planned leg sets off from where its Object is, and the last ends where the Object is wanted."""
    for journey in case.journeys:
        last = journey.behind
        spot = last.destination if last else journey.origin
        for leg in journey.ahead:
            if spot and leg.origin != spot:
                rule = "interface" if journey.enters and not last else "continuity"
                yield broken(rule, f"{leg} sets off from {leg.origin}, but {journey} is on {spot}", leg, resource=spot)
            if leg.entry.get("x-object", journey.arc[2]) != journey.arc[2]:
                yield broken("echo", f"{leg} gives its x-object as {leg.entry['x-object']}, but carries {journey}", leg)
            spot, last = leg.destination, leg
        if last and journey.goal and spot != journey.goal:
            yield from _misplaced(journey, last)


def _misplaced(journey: Journey, last: Leg) -> Iterator[Violation]:
    left = f"{last} leaves {journey} on {last.destination}"
    target, goal = journey.target, journey.goal
    if not target:
        yield broken("interface", f"{left}, but it must come to rest on {goal}", last, resource=goal, time=last.end)
    elif journey.ahead or target.status == "pending":
        yield broken("continuity", f"{left}, but {target} takes it on {goal}", last, target, resource=goal)


def check_seq(case: Case) -> Iterator[Violation]:
    """A replan tells an arc's legs apart by their `seq`, cancelled ones too."""
    chains = (journey.legs for job in case.jobs for journey in job.journeys if len(journey.legs) > 1)
    for legs in chains:
        for before, after in pairwise(legs):
            if before.seq == after.seq:
                yield broken("seq", f"{after} has the seq of another of its legs, {after.seq}", after, before)


def check_chains(case: Case) -> Iterator[Violation]:
    """An Object goes the rest of its way in the fewest moves, within the limit, with a relay between legs."""
    relays: dict[tuple[str | None, ArcKey], list[Relay]] = defaultdict(list)
    for relay in case.planned.relays:
        relays[relay.job, relay.arc].append(relay)
    for journey in case.journeys:
        if len(journey.legs) > 1:
            between = sorted(relays.pop((journey.job, journey.legs[0].arc), []), key=lambda relay: relay.seq)
            parked = _parked(case, journey, between)
            yield from _parking(case, journey, parked)
            yield from _detours(case, journey, bool(parked))
            yield from _junctions(journey, between)
    stopped = {job.id for job in case.jobs if job.stopped}
    halted = {(job.id, arc_key(journey.arc)) for job in case.jobs for journey in job.halted}
    for (job, arc), left in relays.items():
        if job not in stopped and (job, arc) not in halted:
            yield from (broken("relay", f"{relay} does not stand between two legs", relay) for relay in left)


def _parked(case: Case, journey: Journey, relays: list[Relay]) -> list[Relay]:
    """The relays between planned legs at which the Object is parked."""
    ahead = relays[len(journey.legs) - len(journey.ahead) :]
    if not case.is_plain:
        return [relay for relay in ahead if relay.is_parked]
    may_park = len(ahead) == 1 and not ahead[0].is_gate and not _is_parked_now(case, journey)
    return ahead if may_park and device_of(ahead[0].spot) in case.lab.parking else []


def _is_parked_now(case: Case, journey: Journey) -> bool:
    return journey.behind is not None and device_of(journey.behind.destination) in case.lab.parking


def _parking(case: Case, journey: Journey, parked: list[Relay]) -> Iterator[Violation]:
    """An Object is parked only on a device with `x-parking`, once on an arc, and between two legs."""
    for relay in parked:
        if (device := device_of(relay.spot)) not in case.lab.parking:
            message = f"{relay} parks {journey} on {device}, which has no x-parking"
            yield broken("parking", message, relay, resource=relay.spot)
    if len(parked) + _is_parked_now(case, journey) > 1:
        yield broken("parking", f"{parked[-1]} parks {journey} for a second time", parked[-1])
    elif parked and len(journey.ahead) > 2:
        yield broken("parking", f"{journey} is parked, so must be moved in just two legs", *journey.ahead)


def _detours(case: Case, journey: Journey, parks: bool) -> Iterator[Violation]:
    """An Object may stop at a gate wherever that is, so its way counts from the last."""
    legs, limit = [leg for leg in journey.ahead if not leg.ends_at_gate], case.settings.max_transport_legs
    idle = [leg for leg in legs if leg.origin == leg.destination]
    for leg in idle:
        yield broken("fewest_moves", f"{leg} stays on {leg.origin}, so it must be left out of its chain", leg)
    if parks:
        return
    if len(legs) > limit:
        yield broken("leg_limit", f"{journey} is moved in {len(legs)} legs, and the limit is {limit}", *legs)
    elif len(legs) > 1 and not idle:
        origin, destination = legs[0].origin, legs[-1].destination
        if destination in case.lab.within(origin, len(legs) - 1):
            message = f"{journey} goes from {origin} to {destination} in {len(legs)} legs, where fewer would do"
            yield broken("fewest_moves", message, *legs)


def _junctions(journey: Journey, relays: list[Relay]) -> Iterator[Violation]:
    if len(relays) != len(journey.legs) - 1:
        message = f"{journey} is moved in {len(journey.legs)} legs, but has {len(relays)} relays between them"
        yield broken("relay", message, *journey.legs, *relays)
        return
    for (before, after), relay in zip(pairwise(journey.legs), relays, strict=True):
        if relay.spot != before.destination:
            message = f"{relay} is on {relay.spot}, but the leg before it ends on {before.destination}"
            yield broken("relay", message, relay, before, resource=relay.spot)
        if not before.end <= relay.start <= max(before.end, after.start):
            message = f"{relay} is not between its legs, from {before.end} to {after.start}"
            yield broken("relay", message, relay, before, after)
        if after.status == "pending" and not before.seq < relay.seq < after.seq:
            message = f"{relay} has seq {relay.seq}, which is not between its legs' {before.seq} and {after.seq}"
            yield broken("seq", message, relay, before, after)
