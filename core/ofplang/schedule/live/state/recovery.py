"""The events by which a run recovers: work is retried, skipped or redone, and plates are moved or removed by hand."""

from __future__ import annotations

from ofplang.schedule.live.state import stocks, work
from ofplang.schedule.live.state.events import Data, Event
from ofplang.schedule.live.state.progress import next_attempt, without
from ofplang.schedule.live.state.run import Resting, State, Status


def retried(state: State, event: Event) -> State:
    """Whoever asks for this has put the Objects back where the failed attempt found them. What it drew is spent."""
    attempt = state.attempts[event.data["work"]]
    if attempt.entry["kind"] == work.REFILL:
        return state._replace(failed_refills=without(state.failed_refills, [attempt.entry["device"]]))
    return _resolved(_set_aside(state, attempt.key, Status.RETRIED), attempt.entry["job"], [attempt.key])


def skipped(state: State, event: Event) -> State:
    data = event.data
    if data["work"] in state.failures:
        state = _set_aside(state, data["work"], Status.SKIPPED)
    state = _noted(state, "x-skipped", data, ("node",), int(event.time))
    return _resolved(_with_legs(state, event), data["job"], [data["work"]])


def redone(state: State, event: Event) -> State:
    state = _set_aside(state, event.data["work"], Status.REPLACED)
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


def noted_removal(state: State, removal: Data, at: int) -> State:
    return _noted(state, "x-removed", removal, ("object", "spots"), at)


def _set_aside(state: State, key: work.Key, status: Status) -> State:
    """Take an attempt out of the history. A failed one gives up the spots that it was to fill."""
    attempt = state.attempts[key]
    state = stocks.forgetting(state, [attempt])
    freed = work.spots_entered(attempt.entry) if attempt.status is Status.FAILED else []
    own = [spot for spot in freed if spot in state.spots and state.spots[spot].job == attempt.entry["job"]]
    return state._replace(
        attempts=state.attempts.set(key, attempt._replace(status=status)), spots=without(state.spots, own)
    )


def _with_legs(state: State, event: Event) -> State:
    """Moves that were made by hand, or that now count towards another step than the one they were made for."""
    for key in event.data.get("replaced", ()):
        state = _set_aside(state, key, Status.REPLACED)
    for leg in event.data["legs"]:
        entry, start, end = leg["entry"], leg.get("start", event.time), leg.get("end", event.time)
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
