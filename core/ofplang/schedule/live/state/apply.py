"""What each event does to the state. The log, folded with `apply`, is the run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from immutables import Map

from ofplang.schedule.documents import Data
from ofplang.schedule.live.state import progress, recovery, retirement, terms
from ofplang.schedule.live.state.events import Change, Event, EventKind
from ofplang.schedule.live.state.misses import id_of_miss
from ofplang.schedule.live.state.run import RunSettings, Serving, State, Workcell

Effect = Callable[[State, Event], State]

PLAN_CHANGES_KEPT = 5
_OF_EARLIER_RELEASES = {"allow_missing_readings": True}
"""Their drivers could report no readings."""


def apply(state: State, event: Event) -> State:
    """The state after an event. The state given is left as it was."""
    state = state._replace(seq=event.seq, time=event.time, wall=event.wall)
    if event.kind in _CHANGE_THE_PREMISES:
        is_urgent = event.kind in _URGENT or bool(state.causes_told)
        state = state._replace(revision=event.seq, urgent_revision=event.seq if is_urgent else state.urgent_revision)
    if effect := _EFFECTS.get(event.kind):
        state = effect(state, event)
    return terms.let_jobs_leave(state) if state.leaving else state


def after(state: State, change: Change, now: float) -> State:
    """The state that a change would lead to."""
    return apply(state, Event(state.seq + 1, now, state.wall, *change))


def _created(state: State, event: Event) -> State:
    data = event.data
    return state._replace(
        settings=RunSettings(**_OF_EARLIER_RELEASES | data["settings"]),
        environment=data["environment"],
        workcell=Workcell(**data.get("workcell", {})),
        workflows=Map({job: data["workflows"][place] for job, place in data["workflow_of"].items()}),
        roster=tuple(data["roster"]),
        terms=data["terms"],
        lone_job=data["lone_job"],
        first_jobs=frozenset(data["workflow_of"]),
        folders=Map(data.get("folders", {})),
    )


def _served(state: State, event: Event) -> State:
    serving = Serving(**{name: event.data[name] for name in Serving._fields if name in event.data})
    if event.data.get("needs_a_plan"):
        state = state._replace(revision=event.seq, urgent_revision=event.seq)
    wall_at_zero = round(event.wall - event.time * state.tick_seconds) if serving.is_in_real_time else None
    state = state._replace(serving=serving, served_seq=event.seq, served_at=event.time, wall_at_zero=wall_at_zero)
    return state._replace(stopping=False, stopped=False)


def _planned(state: State, event: Event) -> State:
    return state._replace(
        loaded_on_request=state.loaded_on_request.union(event.data["loaded_on_request"]),
        plan_revision=state.revision,
        roster=tuple(event.data["roster"]),
        plan_seq=event.seq,
        plan_basis=event.data["basis"],
        plan_slip=event.time - event.data["now"],
        awaiting_plan=frozenset(),
        stalled=state.stalled and state.revision == state.plan_revision,
        causes_told=state.causes_told if event.data.get("is_blocked") else (),
        no_plan=(),
        plan_changes=_with_change(state.plan_changes, event),
    )


def _with_change(changes: tuple[Data, ...], planned: Event) -> tuple[Data, ...]:
    """Plans for drift and decisions come often, so only the last is kept, lest they hide the answer to an outage."""
    data = planned.data
    if "effect" not in data or (data["is_routine"] and not data["effect"]["plates"]):
        return changes
    change = {
        "seq": planned.seq,
        "time": planned.time,
        **{key: data[key] for key in ("reason", "effect", "is_routine")},
    }
    return (*(one for one in changes if not one["is_routine"]), change)[-PLAN_CHANGES_KEPT:]


def _acknowledged(state: State, event: Event) -> State:
    return state._replace(acknowledged=state.acknowledged.union(map(id_of_miss, event.data["misses"])))


def _setting(**values: Any) -> Effect:
    return lambda state, _: state._replace(**values)


_EFFECTS: dict[EventKind, Effect] = {
    EventKind.CREATED: _created,
    EventKind.SERVED: _served,
    EventKind.PLANNED: _planned,
    EventKind.NO_PLAN: lambda state, event: state._replace(no_plan=tuple(event.data["reasons"])),
    EventKind.LIMIT_MISSED: lambda state, event: state._replace(missed=(*state.missed, event.data)),
    EventKind.ACKNOWLEDGED: _acknowledged,
    EventKind.STARTED: progress.started,
    EventKind.CLAIMED: progress.claimed,
    EventKind.COMPLETED: progress.completed,
    EventKind.FAILED: progress.failed,
    EventKind.REPORTED: progress.reported,
    EventKind.REPORT_REFUSED: progress.report_refused,
    EventKind.OVERDUE: progress.overdue,
    EventKind.ACCEPTED: recovery.accepted,
    EventKind.RETRIED: recovery.retried,
    EventKind.SKIPPED: recovery.skipped,
    EventKind.REDONE: recovery.redone,
    EventKind.REMOVED: recovery.removed,
    EventKind.MOVED: recovery.moved,
    EventKind.BLOCKED: lambda state, event: state._replace(causes_told=tuple(event.data["causes"])),
    EventKind.RETIRED: retirement.retired,
    EventKind.RESTORED: retirement.restored,
    EventKind.SUBMITTED: terms.submitted,
    EventKind.WITHDRAWN: terms.withdrawn,
    EventKind.RELOADED: terms.reloaded,
    EventKind.CLEARED: terms.cleared,
    EventKind.DOWN: terms.down,
    EventKind.UP: terms.up,
    EventKind.PAUSED: _setting(paused=True),
    EventKind.RESUMED: _setting(paused=False),
    EventKind.STOPPING: _setting(stopping=True),
    EventKind.STOPPED: _setting(stopped=True),
    EventKind.STALLED: _setting(stalled=True),
    EventKind.FINISHED: _setting(finished=True, stalled=False, no_plan=()),
}

_URGENT = frozenset(
    {
        EventKind.FAILED,
        EventKind.OVERDUE,
        EventKind.DOWN,
        EventKind.ACCEPTED,
        EventKind.RETRIED,
        EventKind.SKIPPED,
        EventKind.REDONE,
        EventKind.REMOVED,
        EventKind.MOVED,
    }
)
"""So is any other change while work is blocked, as plates may be waiting for it."""
_CHANGE_THE_PREMISES = _URGENT | {
    EventKind.SUBMITTED,
    EventKind.WITHDRAWN,
    EventKind.RELOADED,
    EventKind.CLEARED,
    EventKind.UP,
    EventKind.UPGRADED,
}
