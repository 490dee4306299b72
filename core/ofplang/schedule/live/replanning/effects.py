"""What a new plan changes: the finish, each job's end, and which plates move."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ofplang.schedule.documents import Data
from ofplang.schedule.execution import work
from ofplang.schedule.execution.work import Key
from ofplang.schedule.live.state.plan import Plan, has_completed
from ofplang.schedule.live.state.run import State

MOST_NAMED = 20
"""Of jobs, and of the plates that have one change in common. The log keeps the effect of every plan."""


@dataclass
class _PlateWork:
    """What one plan has for one plate."""

    job: str
    end: int = 0
    is_held_up: bool = False
    is_over: bool = True
    devices: dict[Key, str] = field(default_factory=dict)
    """Of each step that has yet to start."""


def effect_of(new: Plan, old: Plan, state: State) -> Data:
    """`before` and `after` are ends. One is None if work is held up, or if there was none before.

    A plan's only job ends with it, and is not listed.
    """
    plates_before, plates_after = _plates(old, state), _plates(new, state)
    ends_before = _job_ends(old, plates_before)
    ends_after = {job: end for job, end in _job_ends(new, plates_after).items() if state.goes_on(job)}
    jobs = [
        {"job": job, **({"before": ends_before[job]} if job in ends_before else {}), "after": end}
        for job, end in ends_after.items()
        if job not in ends_before or ends_before[job] != end
    ]
    jobs.sort(key=lambda one: "before" in one)
    had_work_left = not all(has_completed(key, state) for key in old.tasks)
    return {
        "finish": {"before": _finish(ends_before, old) if had_work_left else None, "after": _finish(ends_after, new)},
        "is_paused": state.paused,
        "jobs": jobs[:MOST_NAMED] if len(ends_after) > 1 else [],
        "plates": list(_plate_changes(plates_before, plates_after)),
    }


def _plates(plan: Plan, state: State) -> dict[str, _PlateWork]:
    """By `JOB/NAME`. One that has been removed, or whose job has been withdrawn, has no work that waits."""
    activities = plan.document["activities"]
    removed = {(entry["job"], entry["object"]) for entry in plan.document.get("x-removed", ())}
    steps = {work.key_of(entry): entry for entry in activities if entry["kind"] == work.STEP}
    plates: dict[str, _PlateWork] = {}
    for move in (entry for entry in activities if entry["kind"] == work.MOVE):
        job, name = move["job"], move["x-object"]
        if (job, name) in removed or not state.goes_on(job):
            continue
        plate = plates.setdefault(f"{job}/{name}", _PlateWork(job))
        target = work.step_key(job, move["arc"]["to"]["node"])
        for entry in filter(None, (move, steps.get(target))):
            plate.end = max(plate.end, entry["end"])
            plate.is_held_up |= entry.get("status") in ("failed", "cancelled")
            plate.is_over &= entry.get("status") == "completed"
        if target in steps and "status" not in steps[target]:
            plate.devices[target] = " and ".join(work.performers_of(steps[target]))
    return plates


def _job_ends(plan: Plan, plates: dict[str, _PlateWork]) -> dict[str, int | None]:
    ends: dict[str, int] = {}
    for entry in plan.document["activities"]:
        if job := entry.get("job"):
            ends[job] = max(entry["end"], ends.get(job, 0))
    held_up = {plate.job for plate in plates.values() if plate.is_held_up} | {one.job for one in plan.blocked}
    return {job: None if job in held_up else end for job, end in ends.items()}


def _finish(job_ends: dict[str, int | None], plan: Plan) -> int | None:
    known = [end for end in job_ends.values() if end is not None]
    return max(known, default=plan.document["now"]) if len(known) == len(job_ends) else None


def _plate_changes(before: dict[str, _PlateWork], after: dict[str, _PlateWork]) -> Iterator[Data]:
    """A plate may have several. `by` is the most that any plate's end has moved."""
    rerouted: dict[tuple[str, str], dict[str, None]] = {}
    shifts: dict[str, dict[str, int]] = {"held_up": {}, "freed": {}, "later": {}, "earlier": {}}
    for name, new in after.items():
        if (old := before.get(name)) is None or new.is_over:
            continue
        for step, device in new.devices.items():
            if old.devices.get(step, device) != device:
                rerouted.setdefault((old.devices[step], device), {})[name] = None
        if old.is_held_up != new.is_held_up:
            shifts["held_up" if new.is_held_up else "freed"][name] = 0
        elif not new.is_held_up and new.end != old.end:
            shifts["later" if new.end > old.end else "earlier"][name] = abs(new.end - old.end)
    for (old_device, new_device), names in rerouted.items():
        yield {"change": "rerouted", "from": old_device, "to": new_device, **_named(list(names))}
    for change, moved in shifts.items():
        if moved:
            yield {"change": change, "by": max(moved.values()), **_named(sorted(moved, key=lambda one: -moved[one]))}


def _named(plates: list[str]) -> Data:
    return {"plates": plates[:MOST_NAMED], "count": len(plates)}
