"""The state that each device is in and the place of each arm, as the work so far has left them."""

from __future__ import annotations

from ofplang.schedule.documents import ChangeoverRow, Data, Entry
from ofplang.schedule.documents.changeovers import ChangeoverTimes
from ofplang.schedule.documents.document import known_state
from ofplang.schedule.execution import work
from ofplang.schedule.live.state.run import Attempt, State, Status


def after_start(state: State, entry: Entry) -> State:
    if entry["kind"] not in work.SETUPS:
        return state
    return state._replace(setups_begun=state.setups_begun.set(entry["machine"], int(entry["id"])))


def after_end(state: State, attempt: Attempt) -> State:
    """A step that fails has still had its device in its state. Nothing says how far a setup or a move has got."""
    entry, has_failed = attempt.entry, attempt.status is Status.FAILED
    if has_failed and entry["kind"] in work.SETUPS:
        state = state._replace(failed_setups=state.failed_setups.set(entry["machine"], attempt.key))
    is_known = not has_failed or entry["kind"] == work.STEP
    left = {machine: name if is_known else None for machine, name in work.states_after(entry).items()}
    return state._replace(machine_states=state.machine_states.update(left)) if left else state


def state_of(machine: str, state: State) -> str | None:
    """None if it is unknown."""
    if machine in state.machine_states:
        return state.machine_states[machine]
    return known_state(state.terms.get("x-states", {}).get(machine)).state


def time_to_set_up(machine: str, wanted: str, state: State) -> int:
    """From the state that the machine is in. An arm whose place is unknown makes its own way to its next move."""
    if rows := state.workcell.changeovers.get(machine):
        return ChangeoverTimes(ChangeoverRow(*row) for row in rows).between(state_of(machine, state), wanted)
    if times := state.workcell.travel.get(machine):
        return int(times.get(state_of(machine, state), {}).get(wanted, 0))
    return 0


def states_section(state: State, now: int) -> Data:
    """The document's `x-states`. The history alone would not do, as it lacks retired jobs and retried attempts.

    It need say nothing of a machine whose running work leaves it in some state.
    """
    changing = {machine for key in state.running for machine in work.states_after(state.attempts[key].entry)}
    machines = (machine for machine in (*state.workcell.changeovers, *state.workcell.travel) if machine not in changing)
    return {machine: {"state": state_of(machine, state), "at": now} for machine in machines}
