"""The events of one piece of work, and what they do to machines and spots."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from immutables import Map

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.state import setups, stocks
from ofplang.schedule.live.state.events import Event
from ofplang.schedule.live.state.run import Attempt, Resting, State, Status

_V = TypeVar("_V")


def started(state: State, event: Event) -> State:
    data = event.data
    key, entry, now = data["work"], data["entry"], int(event.time)
    attempt = next_attempt(state, key, entry, event.time, event.seq)._replace(
        command=data["command"],
        executor=data["executor"],
        timeout=data.get("timeout"),
        retries=data.get("retries", 0),
        folder=data.get("folder"),
        batch=tuple(data.get("batch", ())),
        overrun=data.get("overrun", 0),
        inputs=data.get("inputs", {}),
        needed=tuple(data.get("needed", ())),
        extensions=data.get("extensions", {}),
    )
    return setups.after_start(state, entry)._replace(
        attempts=state.attempts.set(key, attempt),
        running=state.running | {key},
        machines=state.machines.update(dict.fromkeys(work.machines_of(entry), attempt.steps_together[0])),
        spots=state.spots.update({spot: Resting(entry["job"], now) for spot in work.spots_entered(entry)}),
        last_draw=state.last_draw.update({device_of(stock): now for stock in entry.get("consumption", ())}),
        stalled=False,
    )


def next_attempt(state: State, key: work.Key, entry: Entry, start: float, seq: int) -> Attempt:
    last = state.attempts.get(key)
    earlier = last.outcomes if last else ()
    return Attempt(key, len(earlier) + 1, entry, None, None, start, seq, earlier=earlier)


def claimed(state: State, event: Event) -> State:
    return _changed(state, event.data["work"], claimant=event.sender, claim_id=event.data["claim_id"])


def reported(state: State, event: Event) -> State:
    state = _changed(state, event.data["work"], reported=event.time, **_findings(event))
    return _heard_from(state, event)


def report_refused(state: State, event: Event) -> State:
    return _changed(state, event.data["work"], message=event.data["message"])


def overdue(state: State, event: Event) -> State:
    """Only a driver's word has a sender. Otherwise the clock has found it out."""
    if event.sender:
        state = _changed(state, event.data["work"], why_unknown=event.data["reasons"][0])
    return state._replace(overdue=state.overdue | {event.data["work"]})


def completed(state: State, event: Event) -> State:
    state, attempt = _ended(state, event, Status.COMPLETED)
    if attempt.entry["kind"] == work.REFILL:
        state = state._replace(failed_refills=without(state.failed_refills, [attempt.entry["device"]]))
        return stocks.after_refill(state, attempt)
    return state._replace(spots=without(state.spots, work.spots_vacated(attempt.entry)))


def failed(state: State, event: Event) -> State:
    """Every spot that the work touched stays taken, as nothing says where its Objects are now."""
    state, attempt = _ended(state, event, Status.FAILED)
    if attempt.entry["kind"] == work.REFILL:
        device = attempt.entry["device"]
        in_a_row = [*state.failed_refills.get(device, ()), attempt.key]
        return state._replace(failed_refills=state.failed_refills.set(device, in_a_row))
    if attempt.entry["kind"] in work.SETUPS:
        return state
    return state._replace(failures=state.failures.set(attempt.key, attempt.entry["job"]))


def without(table: Map[str, _V], names: Iterable[str]) -> Map[str, _V]:
    for name in names:
        table = table.delete(name) if name in table else table
    return table


def _changed(state: State, key: work.Key, **fields: Any) -> State:
    return state._replace(attempts=state.attempts.set(key, state.attempts[key]._replace(**fields)))


def _findings(event: Event) -> Data:
    return {name: event.data[name] for name in ("outputs", "barcodes", "can_be_accepted") if name in event.data}


def _heard_from(state: State, event: Event) -> State:
    """Plans have counted on nothing from overdue work, so its report calls for a new one."""
    if (key := event.data["work"]) not in state.overdue:
        return state
    return state._replace(overdue=state.overdue - {key}, revision=event.seq, urgent_revision=event.seq)


def _ended(state: State, event: Event, status: Status) -> tuple[State, Attempt]:
    """A rest may have ended `at` an earlier time, while no service was there to say so."""
    key, message = event.data["work"], event.data.get("message", "")
    end = event.data.get("at", event.time)
    state = _heard_from(state, event)
    state = _changed(state, key, status=status, end=end, end_seq=event.seq, message=message, **_findings(event))
    attempt = state.attempts[key]
    recovers = attempt.entry.get("x-recovers", {})
    return setups.after_end(state, attempt)._replace(
        running=state.running - {key},
        machines=without(state.machines, work.machines_of(attempt.entry)),
        recovering=state.recovering.update({device: end + time for device, time in recovers.items()}),
        last_report=event.seq,
    ), attempt
