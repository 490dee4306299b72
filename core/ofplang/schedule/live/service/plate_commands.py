"""The commands that say what a person has done with a plate. They are facts, so they need no plan to be accepted."""

from __future__ import annotations

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import shown
from ofplang.schedule.execution import work
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state import terms
from ofplang.schedule.live.state.decisions import decisions_before, is_overturned, is_read
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.plates import PlateState, next_leg, plates_of
from ofplang.schedule.live.state.recovery import removal
from ofplang.schedule.live.state.repeats import AlreadyDone
from ofplang.schedule.live.state.retirement import past_jobs
from ofplang.schedule.live.state.run import State, Status

COLLECTED = "collected"


def remove(run: Run, plate: str, message: str = "", origin: str | None = None) -> list[Change]:
    """`plate` is `JOB/NAME`. `origin` is where whoever asks has seen it, in case it has moved on since."""
    state, (job, _, name) = run.state, plate.partition("/")
    past = past_jobs(run.archive(job), state).get(job)
    gone = [*past["record"]["x-removed"], *past["removals"]] if past else []
    if (job, name) in state.removed or any(entry["object"] == name for entry in gone):
        raise AlreadyDone("remove", f"{name} of job {job} has been removed already")
    for spot, output in state.delivered.items():
        if (output.job, output.object) == (job, name):
            return [removal(job, name, [spot], message or COLLECTED)]
    plates = plates_of(state, run.plan, job)
    found = _at_rest(plate, plates, state, origin)
    failure = _failure_of(found, state)
    others = [other for other in plates if failure and other is not found and _failure_of(other, state) == failure]
    freed = [spot for spot in found.spots if not any(spot in other.spots for other in others)]
    return [removal(job, name, freed, message, [failure] if failure and not others else [])]


def move(run: Run, plate: str, spot: str, message: str = "", origin: str | None = None) -> list[Change]:
    state = run.state
    plates = plates_of(state, run.plan, work.job_of(plate))
    if any(one.key == plate and one.spots == [spot] and one.attempt is None for one in plates):
        raise AlreadyDone("move", f"{plate} is on {spot} already")
    found = _at_rest(plate, plates, state, origin)
    _check_can_move(found, plates, state, run.now)
    _check_is_decided(found, run.plan, state)
    _check_free(spot, found, state)
    failed = found.attempt
    made = [leg.entry for leg in state.attempts_on(found.journey) if leg is not failed]
    start = made[-1]["to_spot"] if made else found.spots[0]
    legs = [{"entry": next_leg(found.journey, made, start, spot) | {"x-by-hand": True}}] if start != spot else []
    data = {"job": found.job, "object": found.name, "spot": spot, "spots": found.spots, "message": message}
    return [(EventKind.MOVED, data | {"failure": failed and failed.key, "legs": legs})]


def collection(run: Run, spot: str) -> Change:
    """Clearing the spot of an output that has been delivered takes it out of its job."""
    state = run.state
    if output := state.delivered.get(spot):
        return removal(output.job, output.object, [spot], COLLECTED)
    if spot not in state.spots:
        raise UsageError(f"nothing is known to be on {shown(spot)}; see `run status`")
    job = state.spots[spot].job
    if job in state.leaving:
        raise UsageError(f"what is on {spot} still belongs to job {job}, which leaves once its running work has ended")
    plate = next((plate for plate in plates_of(state, run.plan, job) if spot in plate.spots), None)
    if plate and plate.is_delivered:
        return removal(job, plate.name, [spot], COLLECTED)
    raise UsageError(
        f"what is on {spot} still belongs to job {job}: `move` or `remove` that plate, or withdraw the job"
    )


def _failure_of(plate: PlateState, state: State) -> work.Key | None:
    """A failed step still waits for a decision after its plate has been moved off it."""
    key = plate.attempt.key if plate.attempt else plate.journey.target
    return key if key in state.failures else None


def _at_rest(key: str, plates: list[PlateState], state: State, origin: str | None) -> PlateState:
    """No other name is suggested for one that is unknown, as it would be another plate's."""
    plate = next((plate for plate in plates if plate.key == key), None)
    if plate is None or plate.job in state.leaving:
        raise UsageError(f"no open job has a plate {shown(key)}; name it as JOB/PLATE, as `run status` does")
    if plate.attempt and plate.attempt.status is Status.RUNNING:
        advice = "end that with `done --early` or `fail`" if work.is_rest(plate.attempt.entry) else "let that end"
        raise UsageError(f"{plate} is in {plate.attempt.key}, which is running; pause the run, and {advice} first")
    if not plate.spots:
        raise UsageError(f"{plate} is not in the laboratory: it has not been made yet, or has been used up")
    if origin is not None and origin not in plate.spots:
        raise UsageError(f"{plate} is no longer on {origin}, but on {plate.spots[-1]}")
    return plate


def _check_can_move(plate: PlateState, plates: list[PlateState], state: State, now: float) -> None:
    failed = plate.attempt
    if plate.is_delivered:
        raise UsageError(f"{plate} has been delivered; `remove` says that it has been taken away")
    is_released = any(job["id"] == plate.job and job["release"] <= now for job in state.roster)
    is_loading = work.load_key(plate.job) in (*state.running, *state.failures)
    if (
        not is_released
        or is_loading
        or plate.spots[0] not in state.spots
        or state.spots[plate.spots[0]].job != plate.job
    ):
        raise UsageError(f"job {plate.job} has not begun, so {plate.name} must stay on {plate.spots[0]} for now")
    if failed and failed.entry["kind"] == work.STEP:
        is_alone = sum(other.attempt is failed for other in plates) == 1
        stays_put = failed.entry.get("input_spots") == failed.entry.get("output_spots")
        if failed.key != plate.journey.target or not (is_alone or stays_put):
            raise UsageError(f"nothing says where {failed.key} has left its plates: retry it, or remove them")


def _check_is_decided(plate: PlateState, plan: Plan, state: State) -> None:
    """A move counts towards the plate's next step, so that step must be known."""
    for decision in decisions_before(plate.journey.move, plan):
        if is_overturned(decision, state):
            raise UsageError(f"{decision.work} has just changed where {plate} goes next; ask again after the new plan")
        if not is_read(decision, state):
            raise UsageError(
                f"{decision.work} decides where {plate} goes next; until then, leave it on {plate.spots[0]}"
            )


def _check_free(spot: str, plate: PlateState, state: State) -> None:
    device, _, name = spot.partition(".")
    if not any(one["id"] == device and name in one.get("spots", ()) for one in state.environment["devices"]):
        raise UsageError(f"the laboratory has no spot {shown(spot)}")
    if spot not in plate.spots and (resting := state.spots.get(spot) or state.delivered.get(spot)):
        raise UsageError(f"{spot} holds something of job {resting.job}, or is about to; choose a free spot")
    if any(held["spot"] == spot for held in terms.occupied(state)):
        raise UsageError(f"{spot} is occupied; choose a free spot")
    for job in state.roster:
        is_awaited = is_to_do(work.load_key(job["id"]), state) and job["id"] not in state.loaded_on_request
        if is_awaited and spot in terms.spots_to_load(job, state):
            raise UsageError(f"the inputs of job {job['id']} are to be put on {spot}; choose another spot")
