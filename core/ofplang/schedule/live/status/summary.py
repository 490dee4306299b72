"""How a run stands, as plain data for the dashboard and for `run status`."""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch import gates
from ofplang.schedule.live.dispatch.expected import Expected, expected_times
from ofplang.schedule.live.dispatch.ready_queue import has_its_turn
from ofplang.schedule.live.state import messages, terms, times
from ofplang.schedule.live.state.decisions import decisions_before, is_read
from ofplang.schedule.live.state.effect_words import effect_in_words
from ofplang.schedule.live.state.misses import misses_of
from ofplang.schedule.live.state.plan import Plan, PlanDecision, PlanTask, is_to_do
from ofplang.schedule.live.state.plates import PlateState, plates_of
from ofplang.schedule.live.state.readings import wanted_in_place_of, wanted_readings
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.live.status.chores import Chores, is_past_its_overrun
from ofplang.schedule.live.status.finish import why_held_up, why_no_times
from ofplang.schedule.live.status.jobs import jobs_of
from ofplang.schedule.live.status.machines import machines_of
from ofplang.schedule.live.status.to_do import to_do
from ofplang.schedule.live.status.wording import EXACT, Wording
from ofplang.schedule.workflow import path_text

NEXT_SHOWN = 12
DECISIONS_SHOWN = 5


def status_of(
    state: State, plan: Plan, now: float, *, is_served: bool, wording: Wording = EXACT, most_next: int = NEXT_SHOWN
) -> Data:
    going = set(filter(state.goes_on, state.workflows))
    phase, expected = phase_of(state, now, is_served=is_served), expected_times(state, plan, now)
    standstill = None if state.finished else why_no_times(state, plan, phase)
    coming = _coming(state, plan, expected) if going else []
    running = [state.attempts[key] for key in state.running if state.attempts[key].leads]
    running.sort(key=attrgetter("start_seq"))
    plates = [plate for plate in plates_of(state, plan) if plate.spots]
    jobs = jobs_of(state, plan, expected, now, has_times=standstill is None)
    chores = Chores(state, plan, now, wording)
    for_people = [*chores.present(running), *chores.coming(coming, expected)]
    barcodes = {job["id"]: barcodes_of(job) for job in state.roster}
    plate_rows = [*_outputs(state), *(_plate(plate, barcodes[plate.job], plan) for plate in plates)]
    misses, late = misses_of(state, plan, now), [_lateness(job, state) for job in jobs if job["late_by"]]
    unprotected = [one for one in plan.unprotected if one["job"] in going]
    return {
        "phase": phase,
        "served": is_served,
        "paused": state.paused,
        "seq": state.seq,
        **_clock(state, now),
        "executor": state.serving.executor if state.serving else None,
        "is_simulated": bool(state.serving and state.serving.simulated),
        "plan": state.plan_seq,
        "makespan": max((entry["end"] for entry in plan.document["activities"]), default=0),
        "finish": _finish(jobs, standstill or next(why_held_up(state, plan), None), wording),
        "has_times": standstill is None,
        "changes": [_change(change, state, wording) for change in reversed(state.plan_changes)],
        "jobs": jobs,
        "names_jobs": state.names_its_jobs,
        "late": wording.of_each([*late, *_past_deadlines(jobs, misses, state)]),
        "withdrawn": [*(one["id"] for one in state.retired if one["state"] == "withdrawn"), *sorted(state.withdrawn)],
        "plates": [_with_titles(plate, wording) for plate in plate_rows],
        "running": [_running(attempt, state, now, wording) for attempt in running],
        "next": [_next(task, expected[task.key], plan, state, now, wording) for task in coming[:most_next]],
        "next_count": len(coming),
        "to_do": [_worded(item, wording) for item in to_do(state, plan, plates, running, for_people, misses, now)],
        "machines": [one | {"doing": one["work"] and wording.of(one["work"])} for one in machines_of(state, now)],
        "decided": wording.of_each(map(messages.decision_in_words, _latest_decisions(state, plan))),
        "assumed": sum(one.is_assumed and one.job in going and not is_read(one, state) for one in plan.decisions),
        "limits_missed": wording.of_each(messages.miss_in_words(miss, state) for miss in misses),
        "limits_unprotected": wording.of_each(messages.unprotected_in_words(unprotected, state)),
    }


def phase_of(state: State, now: float, *, is_served: bool) -> str:
    if state.finished:
        return "finished"
    if state.stopped:
        return "stopped"
    if not is_served:
        return "interrupted" if state.serving else "created"
    if state.stopping:
        return "stopping"
    if state.paused:
        return "paused"
    if now == 0 and not state.has_begun and times.keeps_wall_time(state, state.serving):
        return "waiting"
    return "stalled" if state.stalled else "running"


def attempt_data(attempt: Attempt, now: float) -> Data:
    is_running = attempt.status is Status.RUNNING
    return {
        **_named(attempt.key, [attempt.entry], EXACT),
        "attempt": attempt.number,
        "status": str(attempt.status),
        "start": int(attempt.start),
        "end": expected_end(attempt, now) if is_running else int(attempt.end),
        "due": int(attempt.start) + work.duration_of(attempt.entry),
        "rest": work.is_rest(attempt.entry),
        "executor": attempt.executor,
        "claimant": attempt.claimant,
        "message": attempt.message,
        "outputs": attempt.outputs,
    }


def _clock(state: State, now: float) -> Data:
    clock = times.shown_clock(state)
    return {
        "now": round(now, 3),
        "unit": state.unit,
        "tick_seconds": state.tick_seconds,
        "start": clock.at(0).isoformat() if clock else None,
        "zone": str(clock.zone) if clock else None,
        "speed": state.speed,
    }


def _coming(state: State, plan: Plan, expected: dict[work.Key, Expected]) -> list[PlanTask]:
    """A batch counts once, and a hand-off is no work."""
    waiting = (task for key, task in plan.tasks.items() if key in expected and is_to_do(key, state))
    shown = (task for task in waiting if not work.is_hand_off(task.entry) and plan.together_with(task)[0] is task)
    return sorted(shown, key=lambda task: expected[task.key].start)


def _finish(jobs: list[Data], why_none: str | None, wording: Wording) -> Data:
    if why_none:
        return {"time": None, "reason": wording.of(why_none)}
    return {"time": max((job["end"] for job in jobs if job["end"] is not None), default=None), "reason": None}


def _change(change: Data, state: State, wording: Wording) -> Data:
    effect = change["effect"]
    return {
        **{name: change[name] for name in ("seq", "time", "is_routine")},
        "reason": wording.of(change["reason"]),
        "effect": wording.of_each(effect_in_words(effect, state)),
        "plates": list(dict.fromkeys(plate for group in effect["plates"] for plate in group["plates"])),
    }


def _lateness(job: Data, state: State) -> str:
    ends = "ended" if job["state"] == "finished" else "will end at least" if job["end"] is None else "will end"
    return messages.late_in_words(job["id"], job["due"], job["late_by"], state, ends)


def _past_deadlines(jobs: list[Data], misses: list[Data], state: State) -> Iterator[str]:
    """Work may be late enough for that, and yet too little for a new plan, which would name the miss."""
    named = {miss["job"] for miss in misses if miss["kind"] == "deadline"}
    deadlines = {job: deadline for job, deadline in terms.deadlines(state).items() if job not in named}
    for job in jobs:
        deadline = deadlines.get(job["id"])
        if deadline is not None and job["state"] != "finished" and (job["end"] or 0) > deadline:
            yield messages.risk_in_words({"kind": "deadline", "job": job["id"], "limit": deadline}, state)


def _worded(item: Data, wording: Wording) -> Data:
    """With its sentences in that wording, and a `title` or a `where` beside each name that a command takes."""
    worded: Data = {name: wording.of(item[name]) for name in ("text", "detail", "limit") if name in item}
    if "work" in item:
        worded["title"] = wording.of(item["work"])
    if "spot" in item:
        worded["where"] = wording.of(item["spot"])
    if "plates" in item:
        worded["plates"] = [_with_titles(plate, wording) for plate in item["plates"]]
    if "wanted" in item:
        worded["wanted"] = [one | {"title": wording.of(one["work"])} for one in item["wanted"]]
    return item | worded


def _named(key: work.Key, together: list[Entry], wording: Wording) -> Data:
    """A batch of several jobs is no one job's."""
    first = together[0]
    job = first.get("job") if all(entry.get("job") == first.get("job") for entry in together) else None
    return {"work": key, "job": job, "kind": first["kind"], "text": wording.of_work(together), "title": wording.of(key)}


def _running(attempt: Attempt, state: State, now: float, wording: Wording) -> Data:
    named = _named(attempt.key, state.entries_together(attempt), wording)
    more: Data = {
        "batch": attempt.batch,
        "overdue": attempt.key in state.overdue,
        "wanted": wanted_readings(attempt, state),
    }
    is_late = attempt.key in state.overdue or is_past_its_overrun(attempt, state, now)
    more |= {"start": round(attempt.start, 3), "due": round(attempt.due, 3), "is_late": is_late}
    return attempt_data(attempt, now) | named | _worded(more, wording)


def _next(task: PlanTask, expected: Expected, plan: Plan, state: State, now: float, wording: Wording) -> Data:
    """Whatever stands in a task's way counts only once the task's turn has come."""
    together = plan.together_with(task)
    is_due = task.entry["start"] <= now and has_its_turn(task, state)
    found = gates.obstacle(together, plan, state, now) if is_due else None
    decisions = decisions_before(task.entry, plan) if task.entry["kind"] in (work.STEP, work.MOVE) else ()
    return _named(task.key, [one.entry for one in together], wording) | {
        "wanted": wanted_in_place_of(task.key, plan),
        "batch": task.batch,
        "start": int(expected.start),
        "blocked": found and wording.of(found.reason),
        "assumed": not all(is_read(decision, state) for decision in decisions),
    }


def _latest_decisions(state: State, plan: Plan) -> list[PlanDecision]:
    """The latest last. Those of steps that were skipped come first."""
    made = [one for one in plan.decisions if one.is_made and one.job in state.workflows]
    made.sort(key=lambda one: state.attempts[one.work].end_seq if one.work in state.attempts else 0)
    return made[-DECISIONS_SHOWN:]


def _outputs(state: State) -> Iterator[Data]:
    for spot, output in sorted(state.delivered.items()):
        named = {"plate": f"{output.job}/{output.object}", "barcode": output.barcode}
        yield named | {"spots": [spot], "state": "delivered", "next": None, "wanted": []}


def _plate(plate: PlateState, barcodes: dict[str, str], plan: Plan) -> Data:
    """`next` is its first step that has yet to be done, and `wanted` the readings that a skip of that asks for."""
    target = plate.journey.target
    is_in_step = plate.attempt is not None and plate.attempt.key == target and plate.attempt.status is Status.RUNNING
    step = None if is_in_step else target
    return {
        "plate": plate.key,
        "barcode": barcodes.get(plate.name),
        "spots": plate.spots,
        "state": str(plate.attempt.status) if plate.attempt else "delivered" if plate.is_delivered else "waiting",
        "next": step,
        "next_step": step and path_text(tuple(plate.journey.move["arc"]["to"]["node"])),
        "wanted": wanted_in_place_of(step, plan) if step else [],
    }


def _with_titles(plate: Data, wording: Wording) -> Data:
    """A plate has two spots while it is moving, or after a move that has failed."""
    spots = (" to " if plate.get("state") == "running" else " or ").join(plate["spots"])
    titles = {"title": wording.of(plate["plate"]), "where": wording.of(spots)}
    if plate.get("next"):
        titles |= {"next_title": wording.of(plate["next"]), "next_step": wording.of(plate["next_step"])}
    return plate | titles
