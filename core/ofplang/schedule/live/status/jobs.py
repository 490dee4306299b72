"""How far each job has got, when it will end, and how late that is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ofplang.schedule.documents import Data
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch.expected import Expected
from ofplang.schedule.live.state.decisions import overturned_jobs
from ofplang.schedule.live.state.plan import Plan, has_completed, is_to_do
from ofplang.schedule.live.state.run import State

_OF_A_JOB = ("id", "state", "steps", "done", "end", "priority", "due")


def jobs_of(state: State, plan: Plan, times: dict[work.Key, Expected], now: float, *, has_times: bool) -> list[Data]:
    """The recent jobs that have finished, and the open ones. A job's `end` is None if nobody can say when it is."""
    finished = [{name: one[name] for name in _OF_A_JOB} for one in state.retired if one["state"] == "finished"]
    jobs = [*finished, *_open_jobs(state, plan, times, has_times)]
    return [job | {"late_by": _late_by(job, plan, now)} for job in jobs]


def _open_jobs(state: State, plan: Plan, times: dict[work.Key, Expected], has_times: bool) -> Iterator[Data]:
    """Steps are counted from the plan's document, which alone has those that are left out."""
    steps, done = Counter[str](), Counter[str]()
    for entry in plan.document["activities"]:
        if entry["kind"] == work.STEP:
            steps[entry["job"]] += 1
            done[entry["job"]] += has_completed(work.key_of(entry), state)
    ends: dict[str, int] = {}
    for key, (_, end) in times.items():
        ends[work.job_of(key)] = max(int(end), ends.get(work.job_of(key), 0))
    begun = set(map(work.job_of, state.attempts))
    busy = {work.job_of(key) for key in (*state.running, *(key for key in plan.tasks if is_to_do(key, state)))}
    busy |= overturned_jobs(plan, state) | state.awaiting_plan
    held_up = {one.job: "blocked" for one in plan.blocked} | dict.fromkeys(state.failures.values(), "failed")
    held_up |= dict.fromkeys(state.leaving, "leaving")
    overdue = set(map(work.job_of, state.overdue))
    for asked in state.roster:
        job = asked["id"]
        phase = held_up.get(job) or ("finished" if job not in busy else "running" if job in begun else "waiting")
        has_an_end = phase == "finished" or (has_times and job not in held_up and job not in overdue)
        progress = {"id": job, "state": phase, "steps": steps[job], "done": done[job]}
        stated = {"priority": asked.get("x-priority", 0), "due": asked.get("x-due")}
        yield progress | {"end": ends.get(job) if has_an_end else None} | stated


def _late_by(job: Data, plan: Plan, now: float) -> int:
    """A job with no end is at least as late as the clock and the last plan say."""
    if job["due"] is None or job["state"] == "leaving":
        return 0
    if job["end"] is not None or job["state"] == "finished":
        return max(0, int((job["end"] or 0) - job["due"]))
    return max([0, int(now - job["due"]), *(late["by"] for late in plan.late if late["job"] == job["id"])])
