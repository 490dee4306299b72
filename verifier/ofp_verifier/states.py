"""The state that a device is in, or the device that a transporter is at, and the setups that planned work needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from ofp_verifier.case import Case
from ofp_verifier.lab import device_of
from ofp_verifier.question import Data
from ofp_verifier.timetable import STARTED, Leg, Setup, Step, Timetable


class Need(NamedTuple):
    """A setup that takes time. It must lie between `earliest` and the start of `work`."""

    machine: str
    since: str | None
    until: str
    duration: int
    earliest: int
    work: Step | Leg

    @property
    def kind(self) -> str:
        return "changeover" if isinstance(self.work, Step) else "travel"

    def __str__(self) -> str:
        since = self.since or "an unknown state"
        return f"{self.work} needs {self.duration} for the {self.kind} of {self.machine} from {since} to {self.until}"


class _Change(NamedTuple):
    """History has left `machine` in `state`. None is an unknown one."""

    end: int
    start: int
    machine: str
    state: str | None


def states_left(case: Case, document: Data, timetable: Timetable, setups: Iterable[Setup]) -> dict[str, str | None]:
    """For each machine that has setups, the state that a document's history leaves once its running work is over."""
    changes = [*_stated(document), *_by_setups(case, setups), *_by_steps(case, timetable), *_by_moves(case, timetable)]
    latest = {change.machine: change.state for change in sorted(changes, key=attrgetter("end", "start"))}
    return {machine: latest.get(machine) for machine in (*case.lab.changeovers, *case.lab.travel)}


def _stated(document: Data) -> Iterator[_Change]:
    for machine, stated in document.get("x-states", {}).items():
        state, at = (stated.get("state"), stated.get("at", 0)) if isinstance(stated, dict) else (stated, 0)
        yield _Change(at, at, machine, state)


def _by_setups(case: Case, setups: Iterable[Setup]) -> Iterator[_Change]:
    for setup in setups:
        if setup.status in STARTED:
            state = None if setup.status == "failed" else setup.entry["to"]
            yield _Change(case.fixed_end(setup), setup.start, setup.entry["machine"], state)


def _by_steps(case: Case, timetable: Timetable) -> Iterator[_Change]:
    for step in timetable.steps:
        if step.status in STARTED and (state := step.entry.get("x-state") or _state_of(case, step)):
            yield from (_Change(case.fixed_end(step), step.start, device, state) for device in step.machines)


def _by_moves(case: Case, timetable: Timetable) -> Iterator[_Change]:
    for leg in timetable.legs:
        if leg.status in STARTED and (arm := _carrier(leg)) and not leg.entry.get("x-by-hand"):
            place = None if leg.status == "failed" else device_of(leg.destination)
            yield _Change(case.fixed_end(leg), leg.start, arm, place)


def _state_of(case: Case, step: Step) -> str | None:
    return case.lab.terms_of(step.entry).get("x-state")


def _carrier(leg: Leg) -> str | None:
    return leg.entry.get("transporter") if leg.origin != leg.destination else None


def setups_needed(case: Case) -> Iterator[Need]:
    states = states_left(case, case.document, case.reported, case.reported_setups)
    yield from _changeovers_needed(case, states)
    yield from _travel_needed(case, states)


def _changeovers_needed(case: Case, states: dict[str, str | None]) -> Iterator[Need]:
    """A changeover comes after the device's last step, even one that has no state and so leaves it as it is."""
    last_ends: dict[str, int] = defaultdict(int)
    for step in sorted(case.planned.steps, key=attrgetter("start", "end")):
        if step.status == "cancelled" or step.position in case.sharing:
            continue
        for device in filter(case.lab.changeovers.__contains__, step.machines):
            if step.status == "pending" and (state := _state_of(case, step)):
                if duration := case.lab.setup_time(device, states[device], state):
                    yield Need(device, states[device], state, duration, max(case.now, last_ends[device]), step)
                states[device] = state
            last_ends[device] = max(last_ends[device], step.end)


def _travel_needed(case: Case, places: dict[str, str | None]) -> Iterator[Need]:
    """Empty travel directly precedes its move."""
    for leg in sorted(case.planned.legs, key=attrgetter("start", "end")):
        if leg.status == "pending" and (arm := _carrier(leg)) and arm in case.lab.travel:
            origin = device_of(leg.origin)
            if duration := case.lab.setup_time(arm, places[arm], origin):
                yield Need(arm, places[arm], origin, duration, max(case.now, leg.start - duration), leg)
            places[arm] = device_of(leg.destination)
