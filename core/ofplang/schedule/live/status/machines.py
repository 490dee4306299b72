"""What each machine is doing, and which spots are free."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch import gates
from ofplang.schedule.live.state import setups, terms, times
from ofplang.schedule.live.state.run import MACHINE_SECTIONS, State


def machines_of(state: State, now: float) -> Iterator[Data]:
    """A machine is `idle` only if it could take work now, and has nothing on it."""
    held = Counter(map(device_of, _taken_spots(state, now)))
    downtime, recovering = terms.all_downtime(state), terms.recovering(state, now)
    working, resting = dict(state.machines), Counter[str]()
    for attempt in map(state.attempts.__getitem__, state.running):
        if now < attempt.attended_until:
            working[attempt.entry["x-attendant"]["id"]] = attempt.key
        if work.is_rest(attempt.entry):
            resting.update(map(device_of, work.spots_of(attempt.entry)))
    for section in MACHINE_SECTIONS:
        for machine in state.environment.get(section, ()):
            name = machine["id"]
            ends = [gates.down_until(down, int(now), int(now) + 1) for down in downtime if down["machine"] == name]
            until = max(filter(None, ends), default=None)
            opens = None if until or name in working else times.closed_until(name, int(now), int(now) + 1, state)
            conditions = {
                "down": until,
                "busy": name in working or resting[name],
                "closed": opens,
                "recovering": name in recovering,
                "loaded": held[name],
            }
            is_set_up = name in state.workcell.changeovers or name in state.workcell.travel
            yield {
                "id": name,
                "kind": section[:-1],
                "state": next((word for word, holds in conditions.items() if holds), "idle"),
                "until": until if isinstance(until, int) else opens,
                **({"set_up_for": setups.state_of(name, state)} if is_set_up else {}),
                "outage": bool(until and terms.outages(state, name, now)),
                "has_failed": name in state.failed_setups,
                "work": working.get(name),
                "resting": resting[name],
                "spots": len(machine.get("spots", ())),
                "spots_taken": held[name],
            }


def free_spots(state: State, now: float, own: Collection[str] = ()) -> list[str]:
    """A plate's `own` spots count as free. After a failed move it has two, and may be on either."""
    taken, devices = _taken_spots(state, now).difference(own), state.environment["devices"]
    spots = (f"{device['id']}.{spot}" for device in devices for spot in device.get("spots", ()))
    return [spot for spot in spots if spot not in taken]


def _taken_spots(state: State, now: float) -> set[str]:
    return {*state.spots, *(one["spot"] for one in terms.taken_spots(state, int(now)))}
