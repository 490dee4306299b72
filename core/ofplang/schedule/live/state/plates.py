"""Where each plate of a run is, and what it waits for. Any Object counts as a plate here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.live.state.work import Entry, Key

Bindings = dict[tuple[str | int, ...], str]


class Journey(NamedTuple):
    """A plate's way from one step to the next. At the workflow's boundary there is no step."""

    move: Entry
    """One of its legs, as the plan lists it."""
    source: Key | None
    target: Key | None
    legs: list[Attempt]
    """Those that have started, in order."""


class PlateState(NamedTuple):
    job: str
    name: str
    journeys: list[Journey]
    place: int
    """The journey that it is on, or whose step it is in."""
    spots: list[str]
    """Where it is, or may be after a failure. Empty if it has not been made yet, or has been used up."""
    attempt: Attempt | None
    """The work on it that is running or has failed."""
    is_delivered: bool = False

    @property
    def key(self) -> str:
        """Its name in commands."""
        return f"{self.job}/{self.name}"

    @property
    def journey(self) -> Journey:
        return self.journeys[self.place]

    def __str__(self) -> str:
        return f"{self.name} of job {self.job}"


def plates_of(state: State, plan: Plan, job: str | None = None) -> list[PlateState]:
    """Of one job, or of all that are open. Those that have been removed are left out."""
    removed, jobs = state.removed, {job} if job else set(state.workflows)
    found: dict[tuple[str, str], list[Journey]] = {}
    for journey in _journeys(state, plan, jobs.intersection(state.workflows)):
        found.setdefault((journey.move["job"], journey.move["x-object"]), []).append(journey)
    roster = (entry for entry in state.roster if entry["id"] in jobs)
    bound = {entry["id"]: {side: work.bound_spots(entry, side) for side in ("inputs", "outputs")} for entry in roster}
    return [
        _plate(*name, _in_order(journeys), bound[name[0]], state)
        for name, journeys in found.items()
        if name not in removed
    ]


def _journeys(state: State, plan: Plan, jobs: set[str]) -> Iterator[Journey]:
    """A plan lists every arc, even one that it leaves out as cancelled. A job that has been restored is in no plan."""
    legs: dict[Key, list[Attempt]] = {}
    for attempt in state.attempts.values():
        if attempt.entry["kind"] == work.MOVE and attempt.counts and attempt.entry["job"] in jobs:
            legs.setdefault(work.journey_key(attempt.entry), []).append(attempt)
    listed = (entry for entry in plan.document["activities"] if entry["kind"] == work.MOVE and entry["job"] in jobs)
    moves = {work.journey_key(entry): entry for entry in listed} | {key: own[0].entry for key, own in legs.items()}
    for key, move in moves.items():
        source, target = (move["arc"][end]["node"] for end in ("from", "to"))
        yield Journey(
            move,
            work.step_key(move["job"], source) if source else None,
            work.step_key(move["job"], target) if target else None,
            sorted(legs.get(key, ()), key=lambda leg: leg.entry.get("seq", 0)),
        )


def _in_order(journeys: list[Journey]) -> list[Journey]:
    after = {journey.source: journey for journey in journeys}
    targets = {journey.target for journey in journeys if journey.target}
    ordered = [next(journey for journey in journeys if journey.source not in targets)]
    while ordered[-1].target and ordered[-1].target in after:
        ordered.append(after[ordered[-1].target])
    return ordered


def _plate(job: str, name: str, journeys: list[Journey], bound: dict[str, Bindings], state: State) -> PlateState:
    def attempt_at(step: Key | None) -> Attempt | None:
        attempt = state.attempts.get(step or "")
        return attempt if attempt and attempt.counts else None

    def is_past(journey: Journey) -> bool:
        taker = attempt_at(journey.target)
        return taker is not None and taker.status is Status.COMPLETED

    place = next((place for place, journey in enumerate(journeys) if not is_past(journey)), None)
    if place is None:
        return PlateState(job, name, journeys, len(journeys) - 1, [], None)
    journey, start = journeys[place], journeys[place].move["arc"]["from"]
    giver, taker = attempt_at(journey.source), attempt_at(journey.target)
    if taker:
        ports = [after.move["arc"]["from"]["port"] for after in journeys[place + 1 : place + 2]]
        spots = [journey.legs[-1].entry["to_spot"], *(taker.entry["output_spots"][port] for port in ports)]
    elif journey.legs:
        last = journey.legs[-1]
        spots = [last.entry["to_spot"]] if last.status is Status.COMPLETED else work.spots_of(last.entry)
    elif journey.source:
        spots = [giver.entry["output_spots"][start["port"]]] if giver else []
    else:
        spots = [bound["inputs"][_element(start)]]
    latest = taker or (journey.legs[-1] if journey.legs else giver)
    unfinished = latest if latest and latest.status is not Status.COMPLETED else None
    has_arrived = journey.target is None and bool(journey.legs) and unfinished is None
    is_delivered = has_arrived and bound["outputs"].get(_element(journey.move["arc"]["to"]), spots[0]) == spots[0]
    return PlateState(job, name, journeys, place, list(dict.fromkeys(spots)), unfinished, is_delivered)


def _element(end: Entry) -> tuple[str | int, ...]:
    return (end["port"], *end.get("index", ()))


def next_leg(journey: Journey, legs: list[Entry], origin: str, destination: str) -> Entry:
    """A leg of that journey, to follow `legs`, that no transporter makes."""
    seq = {"seq": legs[-1].get("seq", 0) + 2} if legs else {}
    way = {"from_spot": origin, "to_spot": destination} | ({"transporter": None} if origin != destination else {})
    kept = {name: journey.move[name] for name in ("kind", "job", "arc", "x-object")}
    return kept | {"start": 0, "end": 0} | way | seq
