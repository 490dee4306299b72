"""A plan's `x-setups`: those of history, and those that a schedule needs."""

from __future__ import annotations

from collections.abc import Sequence

from ofplang.schedule.analysis.setups import Setup, setups_in
from ofplang.schedule.documents import Data, SetupRecord, copy_plain
from ofplang.schedule.model import UNKNOWN_STATE, Problem, Schedule
from ofplang.schedule.network import solution_of


def setup_entries(begun: Sequence[SetupRecord], problem: Problem, schedule: Schedule) -> list[Data]:
    """In order of start. One that takes no time is not listed."""
    listed = [copy_plain(record.entry) | {"end": record.end} for record in begun]
    if any(machine.setups for machine in problem.machines):
        planned = setups_in(solution_of(problem, schedule))
        listed += [_entry(setup, problem) for setup in planned if setup.length]
    return sorted(listed, key=lambda entry: entry["start"])


def _entry(setup: Setup, problem: Problem) -> Data:
    machine = problem.machines[setup.resource]
    is_travel = machine.setups is not None and machine.setups.is_attached
    entry: Data = {"kind": "travel" if is_travel else "changeover", "machine": machine.name}
    for key, state in ("from", setup.since), ("to", setup.until):
        if state != UNKNOWN_STATE:
            entry[key] = problem.machines[state].name if is_travel else problem.states[state]
    return entry | {"start": setup.start, "end": setup.start + setup.length}
