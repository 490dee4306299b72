"""The last check before a release, on the facts alone. A plan in force may be out of date; these are not."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution import work
from ofplang.schedule.live.state import setups, terms, times
from ofplang.schedule.live.state.decisions import decisions_before, is_overturned, is_read
from ofplang.schedule.live.state.plan import Plan, PlanTask
from ofplang.schedule.live.state.run import State
from ofplang.schedule.model import Repeat


class Obstacle(NamedTuple):
    cause: str
    """A job, a machine, a spot, or a step whose reading is awaited."""
    reason: str
    until: float = math.inf
    calls_for_replan: bool = False


def obstacle(together: list[PlanTask], plan: Plan, state: State, now: float) -> Obstacle | None:
    """To one task, or to any step of a batch."""
    return next((found for task in together for found in _obstacles(task, plan, state, now)), None)


def _obstacles(task: PlanTask, plan: Plan, state: State, now: float) -> Iterator[Obstacle]:
    entry = task.entry
    yield from _is_still_wanted(task, state)
    yield from _is_decided(task, plan, state)
    yield from _spots_are_ready(entry, state, now)
    yield from _machines_are_free(entry, state, now)
    yield from machines_are_up(entry, state, now)
    yield from _machines_are_set_up(entry, state)
    yield from _devices_have_recovered(entry, state, now)
    yield from _stock_has_settled(entry, state, now)
    yield from _has_room_before_downtime(task, state, now)


def machines_are_up(entry: Entry, state: State, now: float) -> Iterator[Obstacle]:
    """Work does not start if it would run into downtime, or out of working hours."""
    needs, start = work.needs_of(entry), int(now)
    for down in terms.all_downtime(state):
        if down["machine"] in needs and (until := down_until(down, start, start + needs[down["machine"]])):
            yield Obstacle(down["machine"], f"{down['machine']} is down", until, calls_for_replan=True)
    for machine, length in needs.items():
        if reopens := times.closed_until(machine, start, start + length, state):
            yield Obstacle(machine, f"it does not fit the working hours of {machine}", reopens, calls_for_replan=True)


def down_until(down: Data, start: int, end: int) -> float | None:
    """The end of the entry's first span that work from `start` to `end` would meet."""
    since, until = down.get("start", 0), down.get("end", math.inf)
    if every := down.get("every"):
        if until - since == every:
            until = math.inf
        else:
            since, until = Repeat(since, until, every).first_ending_after(start)
    return until if since < end and start < until else None


def _is_still_wanted(task: PlanTask, state: State) -> Iterator[Obstacle]:
    """A setup stands or falls with the work that it is for."""
    entry = task.entry
    job = work.job_of(task.serves) if task.serves else entry.get("job")
    if job is None:
        if len(state.leaving) == len(state.roster):
            yield Obstacle(work.NO_JOB, "no job needs it")
        elif entry["device"] in state.no_refills:
            yield Obstacle(work.NO_JOB, f"the refills of {entry['device']} keep failing")
    elif not state.goes_on(job):
        yield Obstacle(job, f"job {job} has been withdrawn")
    elif job in state.awaiting_plan:
        yield Obstacle(job, f"job {job} waits for a new plan")


def _is_decided(task: PlanTask, plan: Plan, state: State) -> Iterator[Obstacle]:
    """A setup touches no plate, and the plan's times count on it. So only a reading that goes otherwise holds it."""
    served = plan.tasks[task.serves] if task.serves and plan.decisions else task
    for decision in decisions_before(served.entry, plan):
        if is_overturned(decision, state):
            yield Obstacle(decision.work, f"{decision.work} has decided otherwise, so a new plan is being made")
        elif served is task and not is_read(decision, state):
            yield Obstacle(decision.work, f"it waits for {decision.port} from {decision.work}")


def _spots_are_ready(entry: Entry, state: State, now: float) -> Iterator[Obstacle]:
    for spot in work.spots_before(entry):
        if spot not in state.spots or state.spots[spot].job != entry["job"]:
            yield Obstacle(spot, f"nothing has arrived on {spot}")
    entered = work.spots_entered(entry)
    for spot in entered:
        if resting := state.spots.get(spot) or state.delivered.get(spot):
            yield Obstacle(spot, f"{spot} holds something of job {resting.job}")
    last_tick = int(now) + max(work.duration_of(entry) - 1, 0)
    for held in terms.occupied(state):
        if held["spot"] in entered and held["since"] <= last_tick and now < (until := held.get("x-until", math.inf)):
            yield Obstacle(held["spot"], f"{held['spot']} is occupied", until)


def _machines_are_free(entry: Entry, state: State, now: float) -> Iterator[Obstacle]:
    needs = work.needs_of(entry)
    for machine in needs:
        if machine in state.machines:
            yield Obstacle(machine, f"{machine} is busy")
    for key in state.running if "x-attendant" in entry or entry["kind"] == work.REFILL else ():
        attempt = state.attempts[key]
        attendant = attempt.entry.get("x-attendant", {})
        if attendant.get("id") in needs and now < (until := attempt.attended_until):
            yield Obstacle(attendant["id"], f"{attendant['id']} is attending {key}", until)


def _machines_are_set_up(entry: Entry, state: State) -> Iterator[Obstacle]:
    """A setup's time and its driver's orders hold only from the state that it was planned from."""
    if entry["kind"] in work.SETUPS and setups.state_of(entry["machine"], state) != entry.get("from"):
        yield Obstacle(entry["machine"], f"{entry['machine']} is not as the plan expects", calls_for_replan=True)
    for machine, wanted in work.states_before(entry).items():
        if setups.time_to_set_up(machine, wanted, state):
            how = "got to" if entry["kind"] == work.MOVE else "been changed over to"
            yield Obstacle(machine, f"{machine} has not {how} {wanted}", calls_for_replan=True)


def _devices_have_recovered(entry: Entry, state: State, now: float) -> Iterator[Obstacle]:
    recovering = terms.recovering(state, now) if entry["kind"] == work.STEP else {}
    for device in filter(recovering.__contains__, work.machines_of(entry)):
        yield Obstacle(device, f"{device} is recovering", recovering[device])


def _has_room_before_downtime(task: PlanTask, state: State, now: float) -> Iterator[Obstacle]:
    """A plan is already a little late when it comes into force, and the next would be no less so."""
    if task.not_after is not None and now >= task.not_after + state.plan_slip + 1:
        reason = f"{task.key} is too late to keep its limits before downtime"
        yield Obstacle(work.job_of(task.serves or task.key), reason, calls_for_replan=True)


def _stock_has_settled(entry: Entry, state: State, now: float) -> Iterator[Obstacle]:
    """Within one tick a document puts refills before draws, so a refill may not follow a draw that closely."""
    if entry["kind"] == work.REFILL and state.last_draw.get(entry["device"]) == int(now):
        yield Obstacle(entry["device"], f"{entry['device']} has only just been drawn on", int(now) + 1)
