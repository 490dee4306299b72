"""The events by which a run recovers: work is retried, skipped or redone, and plates are moved or removed by hand."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution import work
from ofplang.schedule.live.state import stocks, terms
from ofplang.schedule.live.state.events import Change, Event, EventKind
from ofplang.schedule.live.state.progress import next_attempt, without
from ofplang.schedule.live.state.run import Resting, State, Status


def retried(state: State, event: Event) -> State:
    """Whoever asks for this has put the Objects back where the failed attempt found them. What it drew is spent."""
    attempt = state.attempts[event.data["work"]]
    if attempt.entry["kind"] == work.REFILL:
        return state._replace(failed_refills=without(state.failed_refills, [attempt.entry["device"]]))
    if attempt.entry["kind"] in work.SETUPS:
        return state._replace(failed_setups=without(state.failed_setups, [attempt.entry["machine"]]))
    return _resolved(_set_aside(state, attempt.key, Status.RETRIED), attempt.entry["job"], [attempt.key])


def accepted(state: State, event: Event) -> State:
    """The attempt ended when it was reported. Only the spots that it has held since then fall free now."""
    attempt = state.attempts[event.data["work"]]
    attempt = attempt._replace(status=Status.COMPLETED, outputs=event.data["outputs"], message=event.data["message"])
    spots = without(state.spots, work.spots_vacated(attempt.entry))
    state = state._replace(attempts=state.attempts.set(attempt.key, attempt), spots=spots)
    return _resolved(state, attempt.entry["job"], [attempt.key])


def skipped(state: State, event: Event) -> State:
    data = event.data
    if data["work"] in state.failures:
        state = _set_aside(state, data["work"], Status.SKIPPED)
    state = _noted(state, "x-skipped", data, ("node", "outputs") if "outputs" in data else ("node",), int(event.time))
    return _resolved(_with_legs(_with_limits_reopened(state, data), event), data["job"], [data["work"]])


def redone(state: State, event: Event) -> State:
    state = _with_limits_reopened(_set_aside(state, event.data["work"], Status.REPLACED), event.data)
    return _resolved(_with_legs(state, event), event.data["job"], [])


def moved(state: State, event: Event) -> State:
    """That settles a failed move. A failed step still waits for a decision, but no longer has the plate."""
    data, settled = event.data, []
    if key := data["failure"]:
        settled = [key] if state.attempts[key].entry["kind"] == work.MOVE else []
        state = _set_aside(state, key, Status.RETRIED)
    spots = without(state.spots, data["spots"]).set(data["spot"], Resting(data["job"], int(event.time)))
    return _resolved(_with_legs(state._replace(spots=spots), event), data["job"], settled)


def removed(state: State, event: Event) -> State:
    job, spots = event.data["job"], event.data["spots"]
    if job not in state.workflows:
        return state._replace(delivered=without(state.delivered, spots))
    state = noted_removal(state, event.data, int(event.time))
    freed = [spot for spot in spots if spot in state.spots and state.spots[spot].job == job]
    return _resolved(state._replace(spots=without(state.spots, freed)), job, event.data["settles"])


def noted_removal(state: State, data: Data, at: int) -> State:
    return _noted(state, "x-removed", data, ("object", "spots"), at)


def removal(job: str, plate: str, spots: list[str], message: str, settles: Sequence[work.Key] = ()) -> Change:
    """`spots` are freed, and the failures that it `settles` no longer wait for a decision."""
    return EventKind.REMOVED, {
        "job": job,
        "object": plate,
        "spots": spots,
        "settles": list(settles),
        "message": message,
    }


def _set_aside(state: State, key: work.Key, status: Status) -> State:
    """Take an attempt out of the history. After a failure, its plates are taken to be where it found them."""
    attempt = state.attempts[key]
    state = stocks.forgetting(state, [attempt])
    if attempt.status is Status.FAILED and key in state.failures:
        state = _as_before(state, attempt.entry)
    return state._replace(attempts=state.attempts.set(key, attempt._replace(status=status)))


def _as_before(state: State, failed: Entry) -> State:
    """What a failed step was making has now never been, even if it was removed."""
    if failed["kind"] != work.STEP:
        return state._replace(spots=without(state.spots, work.spots_entered(failed)))
    job, made = failed["job"], "/".join(map(str, failed["node"])) + "."
    legs = [one.entry for one in state.attempts.values() if one.counts and one.entry["kind"] == work.MOVE]
    legs = [leg for leg in legs if leg["job"] == job and leg["arc"]["to"]["node"] == failed["node"]]
    came_to = {leg["x-object"]: leg["to_spot"] for leg in sorted(legs, key=lambda leg: leg.get("seq", 0))}
    removals = [entry for entry in state.terms.get("x-removed", ()) if entry["job"] == job]
    unmade = [entry for entry in removals if entry["object"].startswith(made)]
    gone = {entry["object"]: entry["spots"] for entry in removals if entry["object"] in came_to or entry in unmade}
    freed = set(work.spots_of(failed)).difference(*gone.values())  # those may have other plates on them by now
    freed -= {spot for plate, spot in came_to.items() if plate not in gone}
    left = [entry for entry in state.terms.get("x-removed", ()) if entry not in unmade]
    return terms.with_sections(state, {"x-removed": left})._replace(spots=without(state.spots, freed))


def _with_limits_reopened(state: State, data: Data) -> State:
    """The limits at a step that is skipped or redone are judged anew, as are those that were still running out."""

    def is_past(miss: Data) -> bool:
        is_at_step = "node" in miss and work.step_key(miss["job"], miss["node"]) == data["work"]
        return is_at_step or (miss["job"] == data["job"] and "is_open" in miss and miss.get("object") in data["plates"])

    return state._replace(missed=tuple(miss for miss in state.missed if not is_past(miss)))


def _with_legs(state: State, event: Event) -> State:
    """Moves that were made by hand, or that now count towards another step than the one they were made for."""
    for key in event.data.get("replaced", ()):
        state = _set_aside(state, key, Status.REPLACED)
    for leg in event.data["legs"]:
        entry = leg["entry"]
        start, end = leg.get("start", event.time), leg.get("end", event.time)
        attempt = next_attempt(state, work.key_of(entry), entry, start, event.seq)
        attempt = attempt._replace(status=Status.COMPLETED, end=end, end_seq=event.seq)
        state = state._replace(attempts=state.attempts.set(attempt.key, attempt))
    return state


def _noted(state: State, section: str, data: Data, fields: tuple[str, ...], at: int) -> State:
    reason = {"reason": data["message"]} if data["message"] else {}
    entry = {name: data[name] for name in ("job", *fields)} | {"at": at} | reason
    return state._replace(terms=state.terms | {section: [*state.terms.get(section, ()), entry]})


def _resolved(state: State, job: str, failures: list[work.Key]) -> State:
    return state._replace(
        failures=without(state.failures, failures), awaiting_plan=state.awaiting_plan | {job}, finished=False
    )
