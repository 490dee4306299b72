"""The times that machines need between two pieces of work: changeovers, and an arm's empty travel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ofplang.schedule.documents import ChangeoverRow
from ofplang.schedule.documents.changeovers import ChangeoverTimes
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import UNKNOWN_STATE, Activity, MachineId, Mode, Setups, State


class LabSetups(NamedTuple):
    by_machine: dict[str, Setups]
    """A machine is left out if none of the setups that the work could need of it takes time."""
    states: tuple[str, ...]


def setups_for(
    activities: Sequence[Activity], state_ids: Mapping[str, State], now_in: Mapping[str, str | None], lab: Lab
) -> LabSetups:
    """`state_ids` numbers the states of the activities' modes, and `now_in` has what history leaves each machine in."""
    environment = lab.environment
    if not environment.changeovers and not environment.travel:
        return LabSetups({}, ())
    shared = {id(activity.modes): activity.modes for activity in activities}
    modes = [mode for modes in shared.values() for mode in modes]
    present = (state for device in environment.changeovers if (state := now_in.get(device)))
    states = tuple(dict.fromkeys([*state_ids, *present]))
    needed, visited = _states_needed(modes), _devices_visited(modes, lab)
    found = {
        device: _changeovers(rows, states, needed[lab.machine_ids[device]], now_in.get(device))
        for device, rows in environment.changeovers.items()
    }
    found |= {arm: _travel(times, visited, now_in.get(arm), lab) for arm, times in environment.travel.items()}
    return LabSetups({machine: setups for machine, setups in found.items() if setups}, states)


def _states_needed(modes: Sequence[Mode]) -> dict[MachineId, set[State]]:
    needed: dict[MachineId, set[State]] = defaultdict(set)
    for mode in modes:
        if mode.state is not None:
            for machine in mode.machines:
                needed[machine].add(mode.state)
    return needed


def _devices_visited(modes: Sequence[Mode], lab: Lab) -> set[str]:
    spots = {spot for mode in modes for spot in (*mode.inputs, *mode.outputs)}
    return {device_of(lab.spot_names[spot]) for spot in spots}


def _changeovers(
    rows: Sequence[ChangeoverRow], states: Sequence[str], needed: Collection[State], now_in: str | None
) -> Setups | None:
    if not needed:
        return None
    table = ChangeoverTimes(rows)
    times = tuple(tuple([table.between(since, until) for until in states]) for since in (*states, None))
    state = UNKNOWN_STATE if now_in is None else states.index(now_in)
    takes_time = any(times[since][until] for since in (state, *needed) for until in needed)
    return Setups(times, state) if takes_time else None


def _travel(times: Mapping[tuple[str, str], int], visited: set[str], now_at: str | None, lab: Lab) -> Setups | None:
    """An arm whose place is not known takes no time to its first move."""
    origins = {*visited, now_at}
    if not any(time and origin in origins and end in visited for (origin, end), time in times.items()):
        return None
    devices = lab.environment.devices
    table = [tuple([times.get((origin, destination), 0) for destination in devices]) for origin in devices]
    state = devices.index(now_at) if now_at in devices else UNKNOWN_STATE
    return Setups((*table, (0,) * len(devices)), state, is_attached=True)
