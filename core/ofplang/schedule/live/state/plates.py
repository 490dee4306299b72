"""Where each plate of a run is, and what it waits for. Any Object counts as a plate here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ofplang.schedule.documents import Entry
from ofplang.schedule.documents.entries import EntryPort
from ofplang.schedule.execution import work
from ofplang.schedule.execution.journeys import Journey, journeys_of
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import Attempt, State, Status

Bindings = dict[tuple[str | int, ...], str]


class PlateState(NamedTuple):
    job: str
    name: str
    journeys: list[Journey]
    """In order, each with only the legs that have started."""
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
        found.setdefault((journey.move["job"], journey.plate), []).append(journey)
    roster = (entry for entry in state.roster if entry["id"] in jobs)
    bound = {entry["id"]: {side: work.bound_spots(entry, side) for side in ("inputs", "outputs")} for entry in roster}
    return [
        _plate(*name, _in_order(journeys), bound[name[0]], state)
        for name, journeys in found.items()
        if name not in removed
    ]


def _journeys(state: State, plan: Plan, jobs: set[str]) -> Iterable[Journey]:
    """A plan lists every arc, even one that it leaves out as cancelled. A job that has been restored is in no plan."""
    listed = (entry for entry in plan.document["activities"] if entry["kind"] == work.MOVE and entry["job"] in jobs)
    journeys = {work.journey_key(entry): Journey.of(entry, []) for entry in listed}
    started = {key: one.entry for key, one in state.attempts.items() if one.counts and one.entry.get("job") in jobs}
    return (journeys | journeys_of(started)).values()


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
    legs = state.attempts_on(journey)
    if taker:
        ports = [after.move["arc"]["from"]["port"] for after in journeys[place + 1 : place + 2]]
        spots = [legs[-1].entry["to_spot"], *(taker.entry["output_spots"][port] for port in ports)]
    elif legs:
        last = legs[-1]
        spots = [last.entry["to_spot"]] if last.status is Status.COMPLETED else work.spots_of(last.entry)
    elif journey.source:
        spots = [giver.entry["output_spots"][start["port"]]] if giver else []
    else:
        spots = [bound["inputs"][_element(start)]]
    latest = taker or (legs[-1] if legs else giver)
    unfinished = latest if latest and latest.status is not Status.COMPLETED else None
    has_arrived = journey.target is None and bool(legs) and unfinished is None
    is_delivered = has_arrived and bound["outputs"].get(_element(journey.move["arc"]["to"]), spots[0]) == spots[0]
    return PlateState(job, name, journeys, place, list(dict.fromkeys(spots)), unfinished, is_delivered)


def _element(end: EntryPort) -> tuple[str | int, ...]:
    return (end["port"], *end.get("index", ()))


def next_leg(journey: Journey, legs: list[Entry], origin: str, destination: str) -> Entry:
    """A leg of that journey, to follow `legs`, that no transporter makes."""
    move = journey.move
    leg: Entry = {"kind": move["kind"], "job": move["job"], "arc": move["arc"], "x-object": move["x-object"]}
    leg |= {"start": 0, "end": 0, "from_spot": origin, "to_spot": destination}
    if origin != destination:
        leg["transporter"] = None
    if legs:
        leg["seq"] = legs[-1].get("seq", 0) + 2
    return leg
