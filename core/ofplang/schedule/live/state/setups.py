"""The state that each device is in and the place of each arm, as the work so far has left them."""

from __future__ import annotations

from ofplang.schedule.documents import ChangeoverRow, Data, Entry, KnownState
from ofplang.schedule.documents.changeovers import ChangeoverTimes
from ofplang.schedule.documents.document import known_state
from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.run import Attempt, State, Status


def after_start(state: State, attempt: Attempt) -> State:
    entry = attempt.entry
    if entry["kind"] in work.SETUPS:
        return state._replace(setups_begun=state.setups_begun.set(entry["machine"], int(entry["id"])))
    return _left_by(state, entry, attempt.start, is_known=True) if entry["kind"] == work.STEP else state


def after_end(state: State, attempt: Attempt) -> State:
    """A step that fails has still had its device in its state. Nothing says how far a setup or a move has got."""
    entry, has_failed = attempt.entry, attempt.status is Status.FAILED
    if has_failed and entry["kind"] in work.SETUPS:
        state = state._replace(failed_setups=state.failed_setups.set(entry["machine"], attempt.key))
    return _left_by(state, entry, attempt.end, is_known=not has_failed or entry["kind"] == work.STEP)


def state_of(machine: str, state: State) -> str | None:
    """None if it is unknown."""
    return (state.machine_states.get(machine) or known_state(state.terms.get("x-states", {}).get(machine))).state


def time_to_set_up(machine: str, wanted: str, state: State) -> int:
    """From the state that the machine is in. An arm whose place is unknown makes its own way to its next move."""
    if rows := state.workcell.changeovers.get(machine):
        return ChangeoverTimes(ChangeoverRow(*row) for row in rows).between(state_of(machine, state), wanted)
    if times := state.workcell.travel.get(machine):
        return int(times.get(state_of(machine, state), {}).get(wanted, 0))
    return 0


def states_section(state: State) -> Data:
    """The document's `x-states`. The history alone would not do, as it lacks retired jobs and retried attempts."""
    machines = (*state.workcell.changeovers, *state.workcell.travel)
    stated = state.terms.get("x-states", {})
    section = {machine: stated[machine] for machine in machines if machine in stated}
    known = {machine: state.machine_states[machine] for machine in machines if machine in state.machine_states}
    return section | {machine: one._asdict() for machine, one in known.items()}


def _left_by(state: State, entry: Entry, time: float, *, is_known: bool) -> State:
    left = work.states_after(entry)
    states = {machine: KnownState(name if is_known else None, int(time)) for machine, name in left.items()}
    return state._replace(machine_states=state.machine_states.update(states)) if states else state
