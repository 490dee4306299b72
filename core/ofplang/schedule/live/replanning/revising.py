"""`skip` and `redo`, which change what a job still has to do. Both need its workflow, and a new plan."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, Entry, shown
from ofplang.schedule.execution import work
from ofplang.schedule.execution.journeys import Journey
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.replanning.data_flow import needed_if_skipped
from ofplang.schedule.live.replanning.planning import case_of
from ofplang.schedule.live.replanning.proposals import Situation
from ofplang.schedule.live.state.apply import after
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.plan import Plan, is_to_do
from ofplang.schedule.live.state.plates import PlateState, next_leg, plates_of
from ofplang.schedule.live.state.readings import as_entered, checked_readings
from ofplang.schedule.live.state.record import status_document
from ofplang.schedule.live.state.repeats import AlreadyDone, attempt_at, check_meant
from ofplang.schedule.live.state.retirement import past_jobs
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.lowering.plan.entries import arc_entry
from ofplang.schedule.phrases import listed
from ofplang.schedule.workflow import StepId, Work
from ofplang.schedule.workflow.skipping import can_be_skipped


class Skip(NamedTuple):
    work: Key
    attempt: int | None = None
    message: str = ""
    outputs: Data = {}  # noqa: RUF012
    """What a person gives in place of its readings."""

    def changes(self, situation: Situation) -> list[Change]:
        """The moves that were made towards the step become the first legs of the way to the step after it."""
        state, job = situation.state, work.job_of(self.work)
        if _is_skipped(self.work, state):
            raise AlreadyDone("skip", f"{self.work} is skipped already")
        whole, step = _find_step(self.work, state, "skipped")
        if attempt := state.attempts.get(self.work):
            check_meant(attempt, self.attempt)
            if self.attempt and not attempt.counts and self.work not in state.failures:
                raise UsageError(f"attempt {self.attempt} at {self.work} has been dealt with, and another is planned")
            if attempt.status in (Status.RUNNING, Status.COMPLETED):
                is_resting = work.is_rest(attempt.entry) and self.work in state.running
                advice = "; `done --early` ends a rest" if is_resting else ""
                raise UsageError(f"{self.work} is {attempt.status}, so it is too late to skip it{advice}")
        plates = _plates_at(self.work, state, situation.plan)
        arrivals = [_journeys_at(self.work, plate)[0] for plate in plates]
        for plate, arriving in zip(plates, arrivals, strict=True):
            _check_at_rest(plate, state.attempts_on(arriving))
        replaced = [
            *(leg for arriving in arrivals for leg in arriving.legs),
            *_legs_of_removed_plates(self.work, state),
        ]
        data: Data = {"work": self.work, "job": job, "node": list(whole.steps[step].path), "message": self.message}
        data |= {"plates": _names(plates), "replaced": replaced, "legs": []} | self._stand_ins(whole, step, state)
        if begun := [arriving for arriving in arrivals if arriving.legs]:
            rest = _work_of(job, after(state, (EventKind.SKIPPED, data), situation.now))
            data["legs"] = [leg for arriving in begun for leg in self._legs_onwards(arriving, rest, state)]
        return [(EventKind.SKIPPED, data)]

    def _stand_ins(self, whole: Work, step: StepId, state: State) -> Data:
        node, process = whole.steps[step]
        ports = whole.signatures[process].outputs
        outputs = checked_readings(self.work, as_entered(self.outputs, ports), ports, ())
        if missing := [port for port in needed_if_skipped(whole, node, state.settings) if port not in outputs]:
            flags = " ".join(f"--output {port}=VALUE" for port in missing)
            raise UsageError(f"later work needs {listed(missing)} from {self.work}; skip it with {flags}")
        return {"process": process} | ({"outputs": outputs} if outputs else {})

    def _legs_onwards(self, arriving: Journey, rest: Work, state: State) -> list[Data]:
        """`rest` is the work without the step. The values given for it may have decided where the plate goes next."""
        origin = arriving.move["arc"]["from"]
        arc = next(arc for arc in rest.arcs if arc.object == arriving.plate and list(arc.source.node) == origin["node"])
        for decision in rest.decisions_on(arc):
            if decision.is_assumed:
                decider = work.step_key(work.job_of(self.work), decision.reading.node)
                raise UsageError(f"{decider} decides where {arriving.plate} goes next; let that end, or skip it first")
        onwards = arriving.move | {"arc": arc_entry(arc)}
        return [_counted_towards(onwards, leg, leg.entry.get("seq", 0)) for leg in state.attempts_on(arriving)]


class Redo(NamedTuple):
    work: Key
    attempt: int | None = None
    message: str = ""

    def changes(self, situation: Situation) -> list[Change]:
        """The moves that were made since the step become further legs of the way to it."""
        state, plan, job = situation.state, situation.plan, work.job_of(self.work)
        changes: list[Change] = []
        if (past := past_jobs(situation.archive(job), state).get(job)) and past["state"] == "finished":
            changes.append((EventKind.RESTORED, past))
            state = after(state, changes[0], situation.now)
        if _is_skipped(self.work, state):
            raise UsageError(f"{self.work} has been skipped, which cannot be undone")
        attempt = attempt_at(self.work, state)
        if attempt.status is Status.REPLACED or (self.attempt and self.attempt < attempt.number):
            raise AlreadyDone("redo", f"{self.work} has been ordered again already")
        check_meant(attempt, self.attempt)
        whole, step = _find_step(self.work, state, "done again")
        if attempt.status is not Status.COMPLETED:
            raise UsageError(f"{self.work} has not completed; `retry` is for work that has failed")
        _check_nothing_follows(self.work, whole, step, state)
        _check_no_plate_has_gone_on(self.work, whole, step, state)
        plates = _plates_at(self.work, state, plan)
        if len(plates) < len(attempt.entry.get("input_spots", ())):
            raise UsageError(f"{self.work} cannot be done again, as its plate has been removed")
        replaced, legs = [], []
        for plate in plates:
            arriving, leaving = _journeys_at(self.work, plate)
            _check_at_rest(plate, state.attempts_on(leaving))
            replaced += leaving.legs
            legs += _way_back(arriving, leaving, plate.spots[0], state)
        data = {"work": self.work, "job": job, "message": self.message, "replaced": replaced, "legs": legs}
        return [*changes, (EventKind.REDONE, data | {"plates": _names(plates)})]


def _is_skipped(key: Key, state: State) -> bool:
    return any(work.step_key(one["job"], one["node"]) == key for one in state.terms.get("x-skipped", ()))


def _names(plates: list[PlateState]) -> list[str]:
    return [plate.name for plate in plates]


def _find_step(key: Key, state: State, verb: str) -> tuple[Work, StepId]:
    job, _, name = key.partition("/")
    if "-" in name and job in (*state.workflows, work.NO_JOB):
        raise UsageError(f"only a step can be {verb}, not a move or any other work; `move` says where a plate is")
    if not state.goes_on(job):
        raise UsageError(f"the run has no open job {shown(job)}")
    whole = _work_of(job, state)
    for step, (path, process) in enumerate(whole.steps):
        if work.step_key(job, path) == key:
            if not can_be_skipped(whole.signatures[process]):
                raise UsageError(f"{key} makes or uses up a plate, so it cannot be {verb}; `remove` takes a plate out")
            return whole, step
    raise UsageError(f"job {job} has no step {shown(name)}; see `run status`")


def _work_of(job: str, state: State) -> Work:
    case = case_of(state, status_document(state, None, int(state.time)))
    return next(given.work for given in case.jobs if given.id == job)


def _plates_at(step: Key, state: State, plan: Plan) -> list[PlateState]:
    plates = plates_of(state, plan, work.job_of(step))
    return [plate for plate in plates if any(journey.target == step for journey in plate.journeys)]


def _journeys_at(step: Key, plate: PlateState) -> tuple[Journey, Journey]:
    place = next(place for place, journey in enumerate(plate.journeys) if journey.target == step)
    return plate.journeys[place], plate.journeys[place + 1]


def _check_at_rest(plate: PlateState, legs: list[Attempt]) -> None:
    if legs and legs[-1].status is Status.RUNNING:
        raise UsageError(f"{plate} is being moved; pause the run, and ask again when the move has ended")
    if legs and legs[-1].status is Status.FAILED:
        raise UsageError(f"the move of {plate} has failed; first say where it is with `move`")


def _check_nothing_follows(key: Key, whole: Work, step: StepId, state: State) -> None:
    followers = [arc.target.step for arc in whole.arcs if arc.source.step == step and arc.target.node]
    followers += [after for before, after in whole.precedences if before == step]
    for follower in (work.step_key(work.job_of(key), whole.steps[one].path) for one in followers):
        if not is_to_do(follower, state):
            status = state.attempts[follower].status
            advice = {Status.COMPLETED: "redo", Status.FAILED: "retry"}.get(status, "let end, and then redo")
            raise UsageError(f"{follower} has built on {key}; if it too can be repeated, pause, {advice} it first")


def _check_no_plate_has_gone_on(key: Key, whole: Work, step: StepId, state: State) -> None:
    """A new reading may decide otherwise. The step's own plates are fetched back, but any other would be astray."""
    job, node = work.job_of(key), whole.steps[step].path
    for arc in whole.arcs:
        if arc.source.step != step and any(decision.reading.node == node for decision in whole.decisions_on(arc)):
            move = work.journey_key({"job": job, "arc": arc_entry(arc)})
            if not is_to_do(move, state):
                raise UsageError(f"{arc.object} has been sent on by the reading of {key}, so it is too late to redo it")


def _legs_of_removed_plates(step: Key, state: State) -> list[Key]:
    """They were made on an arc that the job no longer has."""
    job, removed = work.job_of(step), state.removed
    return [
        attempt.key
        for attempt in state.attempts.values()
        if attempt.counts and work.job_of(attempt.key) == job and (job, attempt.entry.get("x-object")) in removed
        if work.step_key(job, attempt.entry["arc"]["to"]["node"]) == step
    ]


def _counted_towards(move: Entry, leg: Attempt, seq: int) -> Data:
    entry = {name: value for name, value in leg.entry.items() if name != "seq"} | {"arc": move["arc"]}
    return {"entry": entry | ({"seq": seq} if seq else {}), "start": leg.start, "end": leg.end}


def _way_back(arriving: Journey, leaving: Journey, spot: str, state: State) -> list[Data]:
    """With no move since the step, a hand-off lets the plate's wait at the step count from now."""
    last = state.attempts_on(arriving)[-1].entry
    since = state.attempts_on(leaving)
    if not since:
        return [{"entry": next_leg(arriving, [last], last["to_spot"], spot)}]
    legs = [_counted_towards(arriving.move, leg, last.get("seq", 0) + 2 * count) for count, leg in enumerate(since, 1)]
    legs[0]["entry"] = {"transporter": None} | legs[0]["entry"] | {"from_spot": last["to_spot"]}
    return legs
