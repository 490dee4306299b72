"""What people may ask of a run. A command becomes the events that carry it out, or raises `UsageError`."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data, did_you_mean, shown
from ofplang.schedule.execution.work import is_rest
from ofplang.schedule.live.executors import Report, StepReport
from ofplang.schedule.live.service import plate_commands
from ofplang.schedule.live.service.endings import ending, success
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state import terms, times
from ofplang.schedule.live.state.events import Change, Event, EventKind
from ofplang.schedule.live.state.messages import sentence
from ofplang.schedule.live.state.misses import id_of_miss, misses_of
from ofplang.schedule.live.state.readings import as_entered, checked_readings, output_ports
from ofplang.schedule.live.state.repeats import AlreadyDone, attempt_at, check_meant
from ofplang.schedule.live.state.retirement import past_jobs
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.live.state.step_data import objects_of
from ofplang.schedule.live.state.times import WrittenTime


class CommandResult(NamedTuple):
    ok: bool
    message: str
    event: int
    """Where the log has it."""

    @classmethod
    def of(cls, event: Event, state: State) -> CommandResult:
        return cls(event.kind is not EventKind.REFUSED, sentence(event, state), event.seq)


def obey(run: Run, name: str, arguments: Data, sender: str) -> CommandResult:
    """Refused or not, the command goes into the log."""
    try:
        event = run.record_all(COMMANDS[name](run, **arguments), sender)[0]
    except AlreadyDone as repeat:
        event = run.record(EventKind.REPEATED, repeat.data, sender)
    except UsageError as refusal:
        return refuse(run, name, arguments, sender, [str(refusal)])
    return CommandResult.of(event, run.state)


def refuse(run: Run, name: str, arguments: Data, sender: str, reasons: Collection[str]) -> CommandResult:
    event = run.record(EventKind.REFUSED, {"name": name, "arguments": arguments, "reasons": [*reasons]}, sender)
    return CommandResult.of(event, run.state)


def pause(run: Run) -> list[Change]:
    return [(EventKind.PAUSED, {})]


def resume(run: Run) -> list[Change]:
    return [(EventKind.RESUMED, {})]


def stop(run: Run, when_idle: bool = False) -> list[Change]:
    return [(EventKind.STOPPING, {}) if when_idle else (EventKind.STOPPED, {"reason": "it was asked to"})]


def down(run: Run, machine: str, until: WrittenTime | None = None, duration: WrittenTime | None = None) -> list[Change]:
    """Taking the wrong machine down harms nothing, so this is the one command that guesses at a misspelt name."""
    state, now = run.state, run.now
    if machine not in state.machine_names:
        raise UsageError(f"the laboratory has no machine {shown(machine)}{did_you_mean(machine, state.machine_names)}")
    if until is not None and duration is not None:
        raise UsageError("give the end of the outage or its duration, not both")
    if duration is not None:
        until = int(now) + times.read_duration("duration", duration, state)
    end = None if until is None else times.read_time("until", until, state, now)
    at = partial(times.time_text, state=state)
    if end is not None and end <= now:
        raise UsageError(f"the outage must end after now, which is {at(now)}; not at {at(end)}")
    longest = max((one.get("end", 0) for one in terms.outages(state, machine, now)), default=0)
    other = {"other_until": longest} if end is not None and longest > end else {}
    return [(EventKind.DOWN, {"machine": machine, "until": end, "ends_endless": True, **other})]


def up(run: Run, machine: str) -> list[Change]:
    if machine not in run.state.machine_names:
        raise UsageError(f"the laboratory has no machine {shown(machine)}; see `run status`")
    if not terms.outages(run.state, machine, run.now):
        failed = run.state.failed_setups.get(machine)
        raise UsageError(f"{machine} has no outage to end" + (f"; `retry` {failed} frees it" if failed else ""))
    return [(EventKind.UP, {"machine": machine})]


def retry(run: Run, work: str, attempt: int | None = None) -> list[Change]:
    """The steps that failed in one batch with it are retried too, unless they have been dealt with."""
    state, latest = run.state, attempt_at(work, run.state)
    is_waiting = work in (*state.failures, *state.failed_setups.values(), *chain(*state.failed_refills.values()))
    is_past = attempt is not None and attempt < latest.number and not latest.outcomes[attempt - 1]
    has_been_settled = latest.status is Status.RETRIED or (latest.status is Status.FAILED and "job" not in latest.entry)
    if is_past or (has_been_settled and not is_waiting):
        raise AlreadyDone("retry", f"{work} has been retried already")
    check_meant(latest, attempt)
    if not is_waiting:
        raise UsageError(f"{work} has no failure that waits for a decision")
    if latest.entry.get("job") in state.leaving:
        raise UsageError(f"job {latest.entry['job']} has been withdrawn")
    others = [key for key in state.failed_with(latest) if state.goes_on(state.failures[key])]
    return [(EventKind.RETRIED, {"work": key}) for key in (work, *others)]


def withdraw(run: Run, job: str) -> list[Change]:
    state = run.state
    past = past_jobs(run.archive(job), state).get(job)
    if job in state.leaving or job in state.withdrawn or (past and past["state"] == "withdrawn"):
        raise AlreadyDone("withdraw", f"job {job} has been withdrawn already")
    if job not in state.workflows and not past:
        raise UsageError(f"the run has no job {shown(job)}; see `run status`")
    return [(EventKind.WITHDRAWN, {"job": job})]


def clear(run: Run, spot: str, since: int | None = None) -> list[Change]:
    """`since` tells what is on the spot now from what was there when the command was meant."""
    state = run.state
    held = next((entry for entry in terms.occupied(state) if entry["spot"] == spot), None)
    if held and since not in (None, held["since"]):
        raise UsageError(f"something else has been left on {spot} since that was meant")
    if held and (resting := state.spots.get(spot)):
        raise UsageError(f"{spot} holds something of job {resting.job} too: `move` or `remove` that plate first")
    if held:
        return [(EventKind.CLEARED, {"spot": spot})]
    if since is not None:
        raise AlreadyDone("clear", f"{spot} has been cleared already")
    return [plate_commands.collection(run, spot)]


def acknowledge(run: Run, misses: Collection[str] = ()) -> list[Change]:
    """`misses` are ids. With none, it is for every miss that stands now."""
    standing = {id_of_miss(miss): miss for miss in misses_of(run.state, run.plan, run.now)}
    if unknown := [name for name in misses if name not in standing]:
        raise UsageError(f"the run has no missed limit {shown(unknown[0])}; see `run status`")
    if new := [standing[name] for name in dict.fromkeys(misses or standing) if name not in run.state.acknowledged]:
        return [(EventKind.ACKNOWLEDGED, {"misses": new})]
    raise AlreadyDone("acknowledge", "no missed limit is waiting to be acknowledged")


def done(
    run: Run,
    work: str,
    message: str = "",
    attempt: int | None = None,
    early: bool = False,
    outputs: Data | None = None,
    batch: Data | None = None,
) -> list[Change]:
    """`batch` has the `outputs` of each step. With readings, a rest may be reported before its time has passed."""
    state = run.state
    _check_no_other_readings(attempt_at(work, state), outputs or {}, state)
    running = _to_end_by_hand(run, "done", work, attempt, early=early)
    entered = {key: one["outputs"] for key, one in (batch or {}).items()} | ({work: outputs} if outputs else {})
    steps = {
        key: StepReport(_with_entered(state.attempts[key], entered.pop(key, {}), state))
        for key in running.steps_together
    }
    said = Report(True, message, batch=steps | dict.fromkeys(entered, StepReport()))
    if not is_rest(running.entry) or run.now >= running.due or ((outputs or batch) and not early):
        return _by_hand(ending(running, said, state, run.now))
    left = times.duration_text(math.ceil(running.due - run.now), run.state)
    if not early:
        raise UsageError(f"{work} is a rest, which ends by itself in {left}; to cut it short, say `done --early`")
    note = "; ".join(filter(None, [f"it was cut short by {left}", message]))
    return _by_hand(success(running, replace(said, message=note), state, EventKind.COMPLETED))


def accept(
    run: Run, work: str, message: str = "", attempt: int | None = None, outputs: Data | None = None
) -> list[Change]:
    state, latest = run.state, attempt_at(work, run.state)
    check_meant(latest, attempt)
    if not latest.can_be_accepted:
        raise UsageError(f"{work} is not work that was reported as done with another barcode than expected")
    if latest.has_completed:
        raise AlreadyDone("accept", f"{work} has been accepted already")
    job = latest.entry["job"]
    is_whole = not any((job, one["name"]) in state.removed for one in objects_of(latest.entry, state).values())
    if not (work in state.failures and latest.status is Status.FAILED and is_whole and state.goes_on(job)):
        raise UsageError(f"{work} has been dealt with in another way, or its plate has been moved or removed since")
    given = _with_entered(latest, outputs or {}, state)
    readings = checked_readings(work, given, output_ports(latest.entry, state), latest.needed)
    return [(EventKind.ACCEPTED, {"work": work, "attempt": latest.number, "outputs": readings, "message": message})]


def _check_no_other_readings(attempt: Attempt, entered: Data, state: State) -> None:
    """Whoever tries to correct a reading must not be told that all is well."""
    is_open = attempt.status is not Status.COMPLETED
    if entered and not is_open and _with_entered(attempt, entered, state) != attempt.outputs:
        raise UsageError(f"{attempt.key} has already completed with other readings; `redo` repeats a step")


def _with_entered(attempt: Attempt, entered: Data, state: State) -> Data:
    """Its readings so far, and those that a person gives."""
    return attempt.outputs | as_entered(entered, output_ports(attempt.entry, state))


def fail(run: Run, work: str, message: str = "", attempt: int | None = None) -> list[Change]:
    return _by_hand(ending(_to_end_by_hand(run, "fail", work, attempt), Report(False, message), run.state, run.now))


def _by_hand(changes: list[Change]) -> list[Change]:
    return [(kind, data | {"by_hand": True}) for kind, data in changes]


def _to_end_by_hand(run: Run, name: str, work: str, number: int | None, *, early: bool = False) -> Attempt:
    latest = attempt_at(work, run.state)
    ended = latest.outcomes
    if (meant := number or latest.number) <= len(ended):
        outcome = f"attempt {meant} at {work} has already {'completed' if ended[meant - 1] else 'failed'}"
        raise AlreadyDone(name, outcome) if ended[meant - 1] == (name == "done") else UsageError(outcome)
    check_meant(latest, number)
    is_free = latest.reported is not None or work in run.state.overdue or (early and is_rest(latest.entry))
    if latest.executor and not is_free:
        raise UsageError(f"the {latest.executor} executor has {work}, and will say when it ends")
    return latest


COMMANDS: dict[str, Callable[..., list[Change]]] = {
    command.__name__: command
    for command in (
        pause,
        resume,
        stop,
        down,
        up,
        retry,
        withdraw,
        clear,
        acknowledge,
        done,
        accept,
        fail,
        plate_commands.move,
        plate_commands.remove,
    )
}
