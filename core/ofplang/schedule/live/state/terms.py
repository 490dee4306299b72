"""The events that change what is asked of a run: its jobs, its laboratory, its outages and its occupied spots."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.extensions import SECTIONS, ByJob
from ofplang.schedule.documents.plain import element_name
from ofplang.schedule.execution import work
from ofplang.schedule.live.state import setups, stocks
from ofplang.schedule.live.state.events import Event
from ofplang.schedule.live.state.progress import without
from ofplang.schedule.live.state.run import Attempt, Resting, State, Status, Workcell

_LISTS_BY_JOB = tuple(section.key for section in SECTIONS if section.is_list_by_job)


def submitted(state: State, event: Event) -> State:
    data, entry = event.data, event.data["job"]
    asked = {"entry": entry, "workflow": data["workflow"], "deadline": data["deadline"], "x-gaps": data["gaps"]}
    taken_over = {spot: Resting(entry["id"], int(event.time)) for spot in entry.get("x-taken-over", ())}
    state = with_job(state, asked | {"folder": data.get("folder")})
    return state._replace(
        spots=state.spots.update(taken_over), first_jobs=state.first_jobs - {entry["id"]}, finished=False
    )


def withdrawn(state: State, event: Event) -> State:
    """Whoever withdraws a job that has been retired takes its outputs away."""
    job = event.data["job"]
    if job in state.workflows:
        return state._replace(leaving=state.leaving | {job})
    outputs = [spot for spot, output in state.delivered.items() if output.job == job]
    summaries = tuple(one | {"state": "withdrawn"} if one["id"] == job else one for one in state.retired)
    return state._replace(delivered=without(state.delivered, outputs), retired=summaries)


def with_expansions_of(given: Iterable[Data], planned: Iterable[Data]) -> list[Data]:
    """A plan's `jobs`, without what it has derived from values, as a `redo` may take a reading back."""
    stated = {job["id"]: {"expansion": job["expansion"]} for job in given if "expansion" in job}
    others = ({name: value for name, value in job.items() if name != "expansion"} for job in planned)
    return [job | stated.get(job["id"], {}) for job in others]


def terms_of(job: str, state: State) -> Data:
    """All that is asked of one job, as `with_job` takes it."""
    return {
        "entry": state.roster_entry(job),
        "workflow": state.workflows[job],
        "deadline": deadlines(state).get(job),
        "folder": state.folders.get(job),
        **{name: [entry for entry in state.terms.get(name, ()) if entry.get("job") == job] for name in _LISTS_BY_JOB},
    }


def with_job(state: State, asked: Data) -> State:
    job = asked["entry"]["id"]
    sections: Data = {name: [*state.terms.get(name, ()), *asked.get(name, ())] for name in _LISTS_BY_JOB}
    sections["x-deadline"] = deadlines(state) | ({} if asked["deadline"] is None else {job: asked["deadline"]})
    return with_sections(state, sections)._replace(
        roster=(*state.roster, asked["entry"]),
        workflows=state.workflows.set(job, asked["workflow"]),
        folders=state.folders.set(job, asked["folder"]) if asked["folder"] else state.folders,
    )


def without_job(state: State, job: str) -> State:
    by_job = state.terms | {"x-deadline": deadlines(state)}
    sections = {
        section.key: section.without_jobs(by_job[section.key], [job])
        for section in SECTIONS
        if section.by_job is not ByJob.NOTHING and section.key in by_job
    }
    return with_sections(state, sections)._replace(
        roster=tuple(entry for entry in state.roster if entry["id"] != job),
        workflows=without(state.workflows, [job]),
        spots=without(state.spots, [spot for spot, resting in state.spots.items() if resting.job == job]),
    )


def reloaded(state: State, event: Event) -> State:
    """What the document says of a machine or a stock goes with it."""
    state = state._replace(environment=event.data["environment"], workcell=Workcell(**event.data.get("workcell", {})))
    machines = set(state.machine_names)
    lost = [arm for arm in state.workcell.travel if setups.state_of(arm, state) not in (None, *machines)]
    state = state._replace(
        machine_states=state.machine_states.update(dict.fromkeys(lost)),
        failed_setups=without(state.failed_setups, set(state.failed_setups) - machines),
    )
    changed: Data = {"x-downtime": [down for down in downtime(state) if down["machine"] in machines]}
    if stated := state.terms.get("inventories"):
        kept = {device["id"]: device.get("resources", {}) for device in state.environment["devices"]}
        levels = {
            device: {resource: level for resource, level in held.items() if resource in kept[device]}
            for device, held in stated["levels"].items()
            if kept.get(device)
        }
        changed["inventories"] = stated | {"levels": levels}
    return with_sections(state, changed)


def cleared(state: State, event: Event) -> State:
    return with_sections(state, {"occupied": [held for held in occupied(state) if held["spot"] != event.data["spot"]]})


def down(state: State, event: Event) -> State:
    """It takes the place of an outage with no end, except in the logs of release 1.0.0."""
    if event.data.get("ends_endless"):
        state = _ending(state, [one for one in outages(state, event.data["machine"], event.time) if "end" not in one])
    until = {} if event.data["until"] is None else {"end": event.data["until"]}
    outage = {"machine": event.data["machine"], "start": int(event.time), **until}
    return with_sections(state, {"x-downtime": [*downtime(state), outage]})


def up(state: State, event: Event) -> State:
    return _ending(state, outages(state, event.data["machine"], event.time))


def _ending(state: State, ending: list[Data]) -> State:
    now = int(state.time)
    ended = [outage | {"end": now} for outage in ending if outage.get("start", 0) < now]
    return with_sections(state, {"x-downtime": [*(entry for entry in downtime(state) if entry not in ending), *ended]})


def let_jobs_leave(state: State) -> State:
    """A withdrawn job leaves once none of its work is running."""
    busy = {state.attempts[key].entry.get("job") for key in state.running}
    for job in sorted(state.leaving - busy):
        state = _leave(state, job)
    return state


def downtime(state: State) -> list[Data]:
    return list(state.terms.get("x-downtime", ()))


def all_downtime(state: State) -> list[Data]:
    """A machine whose setup has failed is down too, until a person has looked at it."""
    failed = sorted(state.failed_setups.items())
    return [*downtime(state), *({"machine": machine, "start": int(state.attempts[key].end)} for machine, key in failed)]


def occupied(state: State) -> list[Data]:
    return list(state.terms.get("occupied", ()))


def recovering(state: State, now: float) -> dict[str, float]:
    """The devices that have yet to recover, each with when it has."""
    times = {**state.terms.get("x-recovering", {}), **state.recovering}
    devices = {device["id"] for device in state.environment["devices"]} if times else set()
    return {device: time for device, time in times.items() if time > now and device in devices}


def outages(state: State, machine: str, now: float) -> list[Data]:
    """The downtime that a machine is in now, other than a shift that repeats."""
    once = (entry for entry in downtime(state) if entry["machine"] == machine and "every" not in entry)
    return [entry for entry in once if entry.get("start", 0) <= now < entry.get("end", now + 1)]


def taken_spots(state: State, now: int) -> list[Data]:
    """The document's `occupied`: what no open job's history accounts for."""
    outputs = [{"spot": spot, "since": output.since} for spot, output in sorted(state.delivered.items())]
    awaited = [
        {"spot": spot, "since": state.spots[spot].since, "x-until": job["release"]}
        for job in state.roster
        for spot in job.get("x-taken-over", ())
        if job["release"] > now and spot in state.spots and state.spots[spot].job == job["id"]
    ]
    return [*occupied(state), *outputs, *awaited]


def spots_to_load(job: Data, state: State) -> list[str]:
    """Those of a job's inputs that have neither been taken over from another job nor been removed."""
    removed = {name for owner, name in state.removed if owner == job["id"]}
    return [
        spot
        for (port, *indices), spot in work.bound_spots(job, "inputs").items()
        if spot not in job.get("x-taken-over", ()) and element_name(port, indices) not in removed
    ]


def _leave(state: State, job: str) -> State:
    """Its history is no longer planned with, so what it leaves on a spot is written into `occupied`."""
    own = [attempt for attempt in state.attempts.values() if attempt.entry.get("job") == job and attempt.counts]
    asked = terms_of(job, state)
    left = {spot: resting.since for spot, resting in state.spots.items() if resting.job == job}
    if not own and job not in state.loaded_on_request:
        left |= _never_loaded(state, asked["entry"])
    known = {*_collected(own, asked), *(entry["spot"] for entry in occupied(state))}
    held = occupied(state) + [{"spot": spot, "since": left[spot]} for spot in sorted(left.keys() - known)]
    return with_sections(without_job(stocks.forgetting(state, own), job), {"occupied": held})._replace(
        failures=without(state.failures, [key for key, owner in state.failures.items() if owner == job]),
        awaiting_plan=state.awaiting_plan - {job},
        leaving=state.leaving - {job},
        withdrawn=state.withdrawn.set(job, asked),
        revision=state.seq,
    )


def _never_loaded(state: State, terms: Data) -> dict[str, int]:
    """Entry material is taken to be there from its release, wherever there is room for it."""
    release = terms.get("release", 0)
    spots = spots_to_load(terms, state) if release <= state.time else ()
    return {spot: release for spot in spots if spot not in state.spots and spot not in state.delivered}


def _collected(attempts: Iterable[Attempt], asked: Data) -> Iterable[str]:
    """Whoever withdraws a job takes the outputs that were delivered to their bound spots."""
    bound, removed = work.bound_spots(asked["entry"], "outputs"), {entry["object"] for entry in asked["x-removed"]}
    for attempt in attempts:
        if attempt.entry["kind"] == work.MOVE and attempt.status is Status.COMPLETED:
            if attempt.entry["x-object"] in removed:
                continue
            target, spot = attempt.entry["arc"]["to"], attempt.entry["to_spot"]
            if not target["node"] and bound.get((target["port"], *target.get("index", ()))) == spot:
                yield spot


def deadlines(state: State) -> dict[str, int]:
    """One deadline for every job is for those that the run has, and not for any that come later."""
    stated: int | dict[str, int] = state.terms.get("x-deadline", {})
    return stated if isinstance(stated, dict) else dict.fromkeys(state.jobs, stated)


def with_sections(state: State, sections: dict[str, Any]) -> State:
    """An empty section is left out."""
    merged = state.terms | sections
    return state._replace(terms={name: value for name, value in merged.items() if value or name not in sections})
