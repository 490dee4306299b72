"""The state that history leaves each device in, and the device at which it leaves each arm."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ofplang.schedule.documents import Document, Environment, KnownState, Path, SetupRecord, did_you_mean
from ofplang.schedule.documents.names import device_of
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.lowering.past.log import Log, WorkRecord, machines_of


class _Change(NamedTuple):
    machine: str
    state: str | None
    record: WorkRecord | SetupRecord


def states_after(log: Log, environment: Environment, document: Document) -> dict[str, str | None]:
    """By machine, once the work under way is over."""
    stated = {machine: known.state for machine, known in document.states.items()}
    return stated | {change.machine: change.state for change in _last_changes(log, environment, document)}


def states_to_write(
    log: Log, environment: Environment, document: Document, leaving: Collection[str]
) -> dict[str, KnownState]:
    """Those that must outlive their entry: its job is leaving, or it has failed and is taken out to try again."""
    return {
        machine: KnownState(state, record.end)
        for machine, state, record in _last_changes(log, environment, document)
        if record.status == "failed" or (not isinstance(record, SetupRecord) and record.job in leaving)
    }


def _last_changes(log: Log, environment: Environment, document: Document) -> list[_Change]:
    """For each machine that needs setups, unless `x-states` speaks of a later time."""
    if not environment.changeovers and not environment.travel:
        return []
    last: dict[str, _Change] = {}
    for change in sorted(_changes(log, environment), key=_time):
        if change.machine in environment.changeovers or change.machine in environment.travel:
            last[change.machine] = change
    return [change for change in last.values() if not _is_outdated(change, document.states)]


def _time(change: _Change) -> tuple[int, int]:
    return change.record.end, change.record.start


def _is_outdated(change: _Change, stated: Mapping[str, KnownState]) -> bool:
    known = stated.get(change.machine)
    return known is not None and _time(change) < (known.at, known.at)


def _changes(log: Log, environment: Environment) -> Iterator[_Change]:
    """After a setup or a move has failed, nobody knows. A step that fails has still had its state."""
    for setup in log.setups:
        yield _Change(setup.machine, None if setup.status == "failed" else setup.until, setup)
    offered = {(process, o.id): o.state for process, offers in environment.processes.items() for o in offers if o.state}
    for step in log.steps:
        if state := step.entry.get("x-state") or offered.get((step.process, step.mode)):
            yield from (_Change(machine, state, step) for machine in machines_of(step))
    for leg in log.legs:
        if leg.transporter and leg.origin != leg.destination and not leg.entry.get("x-by-hand"):
            yield _Change(leg.transporter, None if leg.status == "failed" else device_of(leg.destination), leg)


def check_states(log: Log, lab: Lab, document: Document, findings: Findings) -> None:
    """A misspelt name would have the plan leave out a setup, or use a machine that is busy."""
    environment = lab.environment
    for machine, (state, at) in document.states.items():
        path = "x-states", machine
        if at > log.now:
            message = f"the state of {machine} is stated for {at}, which is after `now`, {log.now}: correct one of them"
            findings.error("status_time_inconsistent", message, (*path, "at"))
        if _check_machine(machine, (*environment.devices, *environment.transporters), path, findings):
            _check_state(machine, state, lab, path, findings)
    for setup in log.setups:
        machines = environment.transporters if setup.kind == "travel" else environment.devices
        if setup.status == "running" and _check_machine(setup.machine, machines, (*setup.path, "machine"), findings):
            _check_state(setup.machine, setup.until, lab, (*setup.path, "to"), findings)


def _check_machine(machine: str, known: Collection[str], path: Path, findings: Findings) -> bool:
    if machine not in known and not findings.repeats("unknown_machine", machine):
        message = f"the environment has no machine {machine} that can be set up in this way"
        findings.error("unknown_machine", message + did_you_mean(machine, known), path, like=machine)
    return machine in known


def _check_state(machine: str, state: str | None, lab: Lab, path: Path, findings: Findings) -> None:
    """A device may be in a state that nothing names, such as at room temperature, so that is only a warning."""
    if state is None:
        return
    if machine not in lab.devices:
        if state not in lab.devices:
            lab.report_device(state, path, findings)
        return
    offers = (offer for offers in lab.environment.processes.values() for offer in offers if machine in offer.devices)
    rows = lab.environment.changeovers.get(machine, ())
    named = {offer.state for offer in offers}.union(*((row.since, row.until) for row in rows))
    if state not in named:
        hint = did_you_mean(state, sorted(filter(None, named)))
        findings.warn("unknown_state", f"no mode or changeover of {machine} names the state {state}{hint}", path)
