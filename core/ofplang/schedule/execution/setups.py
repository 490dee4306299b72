"""A plan's changeovers and empty travel, as work that takes its turn on a machine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution import work
from ofplang.schedule.execution.waits import Dependency
from ofplang.schedule.execution.work import Key


def all_setups(document: Data) -> list[Entry]:
    """Those that are running or still to do, where no run has numbered them."""
    running = (setup | {"id": "0"} for setup in document.get("x-setups", ()) if setup.get("status") == "running")
    return [*running, *numbered(document, {})]


def numbered(document: Data, begun: Mapping[str, int]) -> Iterator[Entry]:
    """The setups that are still to do, each with an `id`. `begun` counts those that each machine has had."""
    counts = dict(begun)
    for setup in document.get("x-setups", ()):
        if "status" not in setup:
            counts[setup["machine"]] = counts.get(setup["machine"], 0) + 1
            yield setup | {"id": str(counts[setup["machine"]])}


def turns_around_setups(entries: Mapping[Key, Entry]) -> Iterator[Dependency]:
    """All work on a machine keeps to its side of each setup, even work of no length, which keeps no other order."""
    since_setup: dict[str, list[Key]] = {entry["machine"]: [] for entry in entries.values() if "machine" in entry}
    last_setup: dict[str, Key] = {}
    for key in entries if since_setup else ():
        for machine in filter(since_setup.__contains__, work.machines_of(entries[key])):
            if machine in last_setup:
                yield Dependency(last_setup[machine], key)
            if entries[key]["kind"] in work.SETUPS:
                yield from (Dependency(earlier, key) for earlier in since_setup[machine])
                last_setup[machine], since_setup[machine] = key, []
            else:
                since_setup[machine].append(key)


def work_served(entries: Mapping[Key, Entry]) -> dict[Key, Key]:
    """For each setup, the next work on its machine that needs a state."""
    served: dict[Key, Key] = {}
    waiting: dict[str, Key] = {}
    for key in entries:
        if entries[key]["kind"] in work.SETUPS:
            waiting[entries[key]["machine"]] = key
        elif waiting:
            served |= {waiting.pop(machine): key for machine in work.states_before(entries[key]) if machine in waiting}
    return served
