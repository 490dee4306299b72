"""How a run stands, as plain data for the dashboard and for `run status`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.barcodes import barcodes_of
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch import gates
from ofplang.schedule.live.dispatch.ready_queue import has_its_turn
from ofplang.schedule.live.service.to_do import to_do
from ofplang.schedule.live.state import setups, terms, times
from ofplang.schedule.live.state.decisions import is_read, overturned_jobs
from ofplang.schedule.live.state.messages import decision_in_words, late_in_words, miss_in_words, unprotected_in_words
from ofplang.schedule.live.state.misses import standing_misses
from ofplang.schedule.live.state.plan import Plan, PlanDecision, PlanTask, has_completed, is_to_do
from ofplang.schedule.live.state.plates import PlateState, plates_of
from ofplang.schedule.live.state.readings import wanted_in_place_of, wanted_readings
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import MACHINE_SECTIONS, Attempt, State, Status

NEXT_SHOWN = 12
DECISIONS_SHOWN = 5
_OF_A_JOB = ("id", "state", "steps", "done", "end", "priority", "due")


def status_of(state: State, plan: Plan, now: float, *, is_served: bool) -> Data:
    going: set[str | None] = set(filter(state.goes_on, state.workflows))
    if going:
        going.add(None)  # and with them the refills and setups, which have no job
    waiting = [task for key, task in plan.tasks.items() if is_to_do(key, state)]
    coming = [task for task in waiting if task.entry.get("job") in going and not work.is_hand_off(task.entry)]
    coming = [task for task in coming if not task.batch or task.batch[0] == task.key]
    running = [state.attempts[key] for key in state.running if state.attempts[key].leads]
    running.sort(key=attrgetter("start_seq"))
    plates = [plate for plate in plates_of(state, plan) if plate.spots]
    finished = [summary for summary in state.retired if summary["state"] == "finished"]
    misses = [miss for summary in finished for miss in summary["missed"]]
    misses += [miss for miss in standing_misses(plan.misses, state) if miss["job"] in state.workflows]
    jobs = [*({name: one[name] for name in _OF_A_JOB} for one in finished), *_jobs(state, plan, waiting)]
    jobs = [job | {"late_by": _late_by(job, plan, now)} for job in jobs]
    barcodes = {job["id"]: barcodes_of(job) for job in state.roster}
    clock = times.wall_clock(state)
    return {
        "phase": phase_of(state, now, is_served=is_served),
        "served": is_served,
        "paused": state.paused,
        "seq": state.seq,
        "now": round(now, 3),
        "unit": state.unit,
        "tick_seconds": state.tick_seconds,
        "start": clock.at(0).isoformat() if clock else None,
        "zone": str(clock.zone) if clock else None,
        "executor": state.serving.executor if state.serving else None,
        "speed": state.speed,
        "plan": state.plan_seq,
        "makespan": max((entry["end"] for entry in plan.document["activities"]), default=0),
        "jobs": jobs,
        "late": [
            late_in_words(job["id"], job["due"], job["late_by"], state, has_ended=job["state"] == "finished")
            for job in jobs
            if job["late_by"]
        ],
        "withdrawn": [*(one["id"] for one in state.retired if one["state"] == "withdrawn"), *sorted(state.withdrawn)],
        "plates": [*_outputs(state), *(_plate(plate, barcodes[plate.job], plan) for plate in plates)],
        "running": [_running(attempt, state, now) for attempt in running],
        "next": [_next(plan.together_with(task), plan, state, now) for task in coming[:NEXT_SHOWN]],
        "to_do": to_do(state, plan, plates, running, coming, now),
        "machines": list(_machines(state, now)),
        "decided": list(map(decision_in_words, _latest_decisions(state, plan))),
        "assumed": sum(one.is_assumed and one.job in going and not is_read(one, state) for one in plan.decisions),
        "limits_missed": list(map(miss_in_words, misses)),
        "limits_unprotected": unprotected_in_words([one for one in plan.unprotected if one["job"] in going]),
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
        **_named(attempt.key, [attempt.entry]),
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


def _named(key: work.Key, together: list[Entry]) -> Data:
    """A batch of several jobs is no one job's."""
    first = together[0]
    job = first.get("job") if all(entry.get("job") == first.get("job") for entry in together) else None
    return {"work": key, "job": job, "kind": first["kind"], "text": work.all_in_words(together)}


def _running(attempt: Attempt, state: State, now: float) -> Data:
    named = _named(attempt.key, state.entries_together(attempt))
    more = {"batch": attempt.batch, "overdue": attempt.key in state.overdue, "wanted": wanted_readings(attempt, state)}
    return attempt_data(attempt, now) | named | more


def _next(together: list[PlanTask], plan: Plan, state: State, now: float) -> Data:
    """Whatever stands in a task's way counts only once the task's turn has come."""
    task = together[0]
    is_due = task.entry["start"] <= now and has_its_turn(task, state)
    found = gates.obstacle(together, plan, state, now) if is_due else None
    named = _named(task.key, [one.entry for one in together]) | {"wanted": wanted_in_place_of(task.key, plan)}
    return named | {"batch": task.batch, "start": task.entry["start"], "blocked": found.reason if found else None}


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
    last_ends: dict[str | None, int] = {}
    for attempt in state.attempts.values():
        last_ends[attempt.entry.get("job")] = max(int(attempt.end), last_ends.get(attempt.entry.get("job"), 0))
    busy = {task.entry.get("job") for task in waiting} | {state.attempts[key].entry.get("job") for key in state.running}
    busy |= overturned_jobs(plan, state)
    held_up = {one.job: "blocked" for one in plan.blocked} | dict.fromkeys(state.failures.values(), "failed")
    held_up |= dict.fromkeys(state.leaving, "leaving")
    for asked in state.roster:
        job = asked["id"]
        is_busy = job in busy or job in state.awaiting_plan
        phase = held_up.get(job) or ("finished" if not is_busy else "running" if job in last_ends else "waiting")
        end = None if job in held_up else (last_ends if phase == "finished" else ends).get(job)
        progress = {"id": job, "state": phase, "steps": steps[job], "done": done[job], "end": end}
        yield progress | {"priority": asked.get("x-priority", 0), "due": asked.get("x-due")}


def _latest_decisions(state: State, plan: Plan) -> list[PlanDecision]:
    """The latest last. Those of steps that were skipped come first."""
    made = [one for one in plan.decisions if one.is_made and one.job in state.workflows]
    made.sort(key=lambda one: state.attempts[one.work].end_seq if one.work in state.attempts else 0)
    return made[-DECISIONS_SHOWN:]


def _late_by(job: Data, plan: Plan, now: float) -> int:
    """A job that has not finished is at least as late as the clock says, whatever the plan in force expects."""
    if job["due"] is None or job["state"] == "leaving":
        return 0
    if job["state"] == "finished":
        return max(0, int((job["end"] or 0) - job["due"]))
    return max([0, int(now - job["due"]), *(late["by"] for late in plan.late if late["job"] == job["id"])])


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
        "wanted": wanted_in_place_of(step, plan) if step else [],
    }


def _machines(state: State, now: float) -> Iterator[Data]:
    taken = {*state.spots, *(one["spot"] for one in terms.taken_spots(state, int(now)))}
    held = Counter(device_of(spot) for spot in taken)
    downtime = terms.all_downtime(state)
    for section in MACHINE_SECTIONS:
        for machine in state.environment.get(section, ()):
            name = machine["id"]
            ends = [gates.down_until(down, int(now), int(now) + 1) for down in downtime if down["machine"] == name]
            until = max(filter(None, ends), default=None)
            opens = None if until or name in state.machines else times.closed_until(name, int(now), int(now) + 1, state)
            is_set_up = name in state.workcell.changeovers or name in state.workcell.travel
            yield {
                "id": name,
                "kind": section[:-1],
                "state": "down" if until else "busy" if name in state.machines else "closed" if opens else "idle",
                "until": until if isinstance(until, int) else opens,
                **({"set_up_for": setups.state_of(name, state)} if is_set_up else {}),
                "outage": bool(until and terms.outages(state, name, now)),
                "work": state.machines.get(name),
                "spots": len(machine.get("spots", ())),
                "spots_taken": held[name],
            }
