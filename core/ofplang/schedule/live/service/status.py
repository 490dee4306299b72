"""How a run stands, as plain data for the dashboard and for `run status`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.live.dispatch import gates
from ofplang.schedule.live.dispatch.ready_queue import has_completed
from ofplang.schedule.live.service.to_do import to_do
from ofplang.schedule.live.state import terms, work
from ofplang.schedule.live.state.messages import miss_in_words
from ofplang.schedule.live.state.misses import standing_misses
from ofplang.schedule.live.state.plan import Plan, PlanTask, is_to_do
from ofplang.schedule.live.state.plates import PlateState, plates_of
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import MACHINE_SECTIONS, Attempt, State, Status

NEXT_SHOWN = 12
_OF_A_JOB = ("id", "state", "steps", "done", "end")


def status_of(state: State, plan: Plan, now: float, *, is_served: bool) -> Data:
    going: set[str | None] = set(filter(state.goes_on, state.workflows))
    if going:
        going.add(None)  # and with them the refills, which have no job
    waiting = [task for key, task in plan.tasks.items() if is_to_do(key, state)]
    coming = [task for task in waiting if task.entry.get("job") in going and not work.is_hand_off(task.entry)]
    running = sorted((state.attempts[key] for key in state.running), key=attrgetter("start_seq"))
    plates = [plate for plate in plates_of(state, plan) if plate.spots]
    finished = [summary for summary in state.retired if summary["state"] == "finished"]
    misses = [miss for summary in finished for miss in summary["missed"]]
    misses += [miss for miss in standing_misses(plan.misses, state) if miss["job"] in state.workflows]
    return {
        "phase": phase_of(state, is_served=is_served),
        "served": is_served,
        "paused": state.paused,
        "seq": state.seq,
        "now": round(now, 3),
        "unit": state.unit,
        "tick_seconds": state.tick_seconds,
        "executor": state.serving.executor if state.serving else None,
        "speed": state.speed,
        "plan": state.plan_seq,
        "makespan": max((entry["end"] for entry in plan.document["activities"]), default=0),
        "jobs": [*({name: one[name] for name in _OF_A_JOB} for one in finished), *_jobs(state, plan, waiting)],
        "withdrawn": [*(one["id"] for one in state.retired if one["state"] == "withdrawn"), *sorted(state.withdrawn)],
        "plates": [*_outputs(state), *map(_plate, plates)],
        "running": [attempt_data(attempt, now) | {"overdue": attempt.key in state.overdue} for attempt in running],
        "next": [_next(task, state, now) for task in coming[:NEXT_SHOWN]],
        "to_do": to_do(state, plan, plates, running, coming),
        "machines": list(_machines(state, now)),
        "limits_missed": list(map(miss_in_words, misses)),
    }


def phase_of(state: State, *, is_served: bool) -> str:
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
    return "stalled" if state.stalled else "running"


def attempt_data(attempt: Attempt, now: float) -> Data:
    is_running = attempt.status is Status.RUNNING
    return {
        **_named(attempt.key, attempt.entry),
        "attempt": attempt.number,
        "status": str(attempt.status),
        "start": int(attempt.start),
        "end": expected_end(attempt, now) if is_running else int(attempt.end),
        "due": int(attempt.start) + work.duration_of(attempt.entry),
        "rest": work.is_rest(attempt.entry),
        "executor": attempt.executor,
        "claimant": attempt.claimant,
        "message": attempt.message,
    }


def _named(key: work.Key, entry: Entry) -> Data:
    return {"work": key, "job": entry.get("job"), "kind": entry["kind"], "text": work.in_words(entry)}


def _next(task: PlanTask, state: State, now: float) -> Data:
    """Whatever stands in a task's way counts only once the task's turn has come."""
    is_due = task.entry["start"] <= now and all(has_completed(key, state) for key in task.waits)
    found = gates.obstacle(task.entry, state, now) if is_due else None
    return _named(task.key, task.entry) | {"start": task.entry["start"], "blocked": found.reason if found else None}


def _jobs(state: State, plan: Plan, waiting: list[PlanTask]) -> Iterator[Data]:
    """Steps are counted from the plan's document, which alone has those that are left out."""
    steps, done = Counter[str](), Counter[str]()
    ends: dict[str, int] = {}
    for entry in plan.document["activities"]:
        if job := entry.get("job"):
            ends[job] = max(entry["end"], ends.get(job, 0))
            if entry["kind"] == work.STEP:
                steps[job] += 1
                done[job] += has_completed(work.key_of(entry), state)
    begun = {attempt.entry.get("job") for attempt in state.attempts.values()}
    busy = {task.entry.get("job") for task in waiting} | {state.attempts[key].entry.get("job") for key in state.running}
    held_up = {one.job: "blocked" for one in plan.blocked} | dict.fromkeys(state.failures.values(), "failed")
    held_up |= dict.fromkeys(state.leaving, "leaving")
    for job in state.jobs:
        is_busy = job in busy or job in state.awaiting_plan
        phase = held_up.get(job) or ("finished" if not is_busy else "running" if job in begun else "waiting")
        end = None if job in held_up else ends.get(job)
        yield {"id": job, "state": phase, "steps": steps[job], "done": done[job], "end": end}


def _outputs(state: State) -> Iterator[Data]:
    for spot, output in sorted(state.delivered.items()):
        yield {"plate": f"{output.job}/{output.object}", "spots": [spot], "state": "delivered", "next": None}


def _plate(plate: PlateState) -> Data:
    """`next` is its first step that has yet to be done."""
    target = plate.journey.target
    is_in_step = plate.attempt is not None and plate.attempt.key == target and plate.attempt.status is Status.RUNNING
    return {
        "plate": plate.key,
        "spots": plate.spots,
        "state": str(plate.attempt.status) if plate.attempt else "delivered" if plate.is_delivered else "waiting",
        "next": None if is_in_step else target,
    }


def _machines(state: State, now: float) -> Iterator[Data]:
    taken = {*state.spots, *(one["spot"] for one in terms.taken_spots(state, int(now)))}
    held = Counter(spot.partition(".")[0] for spot in taken)
    downtime = terms.downtime(state)
    for section in MACHINE_SECTIONS:
        for machine in state.environment.get(section, ()):
            name = machine["id"]
            ends = [gates.down_until(down, int(now), int(now) + 1) for down in downtime if down["machine"] == name]
            until = max(filter(None, ends), default=None)
            yield {
                "id": name,
                "kind": section[:-1],
                "state": "down" if until else "busy" if name in state.machines else "idle",
                "until": until if isinstance(until, int) else None,
                "outage": bool(until and terms.outages(state, name, now)),
                "work": state.machines.get(name),
                "spots": len(machine.get("spots", ())),
                "spots_taken": held[name],
            }
