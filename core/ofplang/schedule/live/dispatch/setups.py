"""A plan's changeovers and empty travel, as work that takes its turn on a machine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.live.dispatch.waits import Dependency
from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.record import expected_end
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.work import Key


def setups_of(document: Data, state: State) -> Iterator[Entry]:
    """Those that are running or still to do, each with its `id`."""
    for attempt in (state.attempts[key] for key in sorted(state.running - state.overdue)):
        if attempt.entry["kind"] in work.SETUPS:
            yield attempt.entry | {"status": "running", "end": expected_end(attempt, document["now"])}
    counts = dict(state.setups_begun)
    for setup in document.get("x-setups", ()):
        if "status" not in setup:
            counts[setup["machine"]] = counts.get(setup["machine"], 0) + 1
            yield setup | {"id": str(counts[setup["machine"]])}


def turns_around_setups(sequence: Sequence[Key], entries: Mapping[Key, Entry]) -> Iterator[Dependency]:
    """All work on a machine keeps to its side of each setup, even work of no length, which keeps no other order."""
    since_setup: dict[str, list[Key]] = {entry["machine"]: [] for entry in entries.values() if "machine" in entry}
    last_setup: dict[str, Key] = {}
    for key in sequence if since_setup else ():
        for machine in filter(since_setup.__contains__, work.machines_of(entries[key])):
            if machine in last_setup:
                yield Dependency(last_setup[machine], key)
            if entries[key]["kind"] in work.SETUPS:
                yield from (Dependency(earlier, key) for earlier in since_setup[machine])
                last_setup[machine], since_setup[machine] = key, []
            else:
                since_setup[machine].append(key)


def work_served(sequence: Sequence[Key], entries: Mapping[Key, Entry]) -> dict[Key, Key]:
    """For each setup, the next work on its machine that needs a state."""
    served: dict[Key, Key] = {}
    waiting: dict[str, Key] = {}
    for key in sequence:
        if entries[key]["kind"] in work.SETUPS:
            waiting[entries[key]["machine"]] = key
        elif waiting:
            served |= {waiting.pop(machine): key for machine in work.states_before(entries[key]) if machine in waiting}
    return served
