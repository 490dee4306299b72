"""Planning knows of no files: here its diagnostics get the file, and the line of whatever they blame."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.analysis.findings import Culprit, Finding
from ofplang.schedule.api.case import Case
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, Environment, Path
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.lowering.past.log import read_log, spots_of

_ABOUT_THE_LABORATORY = {"final_outputs_crowded", "objects_deadlocked", "interchangeable_resources"}


def located(found: Diagnostic, case: Case, lowered: Lowered) -> Diagnostic:
    if found.file:
        return found
    culprit = found.culprit if isinstance(found, Finding) else None
    if culprit and culprit.kind == "limit":
        rule = lowered.limits.rules[culprit.name]
        return rule.source.error(found.code, found.message, rule.path)
    if culprit and culprit.kind == "recovery" and culprit.name in case.environment.recoveries:
        path: Path = "devices", case.environment.devices.index(culprit.name), "x-recovery"
        return case.environment.source.error(found.code, found.message, path)
    if culprit and culprit.kind == "setups":
        return case.environment.source.error(found.code, found.message, _setups_path(case.environment, culprit.name))
    if culprit and culprit.kind == "attendant":
        modes = (mode for modes in case.environment.processes.values() for mode in modes)
        attended = next(mode for mode in modes if mode.attended and culprit.name in mode.attended.people)
        return case.environment.source.error(found.code, found.message, attended.path)
    if culprit and case.document and (place := _place(culprit, case.document)):
        return case.document.source.error(found.code, found.message, place)
    if culprit and culprit.kind in ("machine", "hours") and culprit.name in case.environment.hours:
        path = *case.environment.path_of(culprit.name), "x-hours"
        return case.environment.source.error(found.code, found.message, path)
    about = case.document if case.document and found.code not in _ABOUT_THE_LABORATORY else case.environment
    return replace(found, file=about.source.name)


def _setups_path(environment: Environment, machine: str) -> Path:
    if machine in environment.devices:
        return "devices", environment.devices.index(machine), "x-changeovers"
    return "transporters", environment.transporters.index(machine)


def _place(culprit: Culprit, document: Document) -> Path | None:
    kind, name = culprit
    if kind == "hours":
        return None
    if kind == "minimums":
        return next((gap.path for gap in document.gaps if gap.least), None)
    if kind == "stock":
        return "inventories", "levels", *name.split(".")
    if kind == "recovery":
        return "x-recovering", name
    if kind == "job":
        return next((entry.path for entry in document.jobs or () if entry.id == name), None)
    if kind == "machine":
        entries = [entry for entry in document.downtime if entry.machine == name]
        return min(entries, key=lambda entry: entry.end is not None).path if entries else None
    users = [record for record in read_log(document).work if name in spots_of(record)]
    stated = [entry.path for entry in document.occupied if entry.spot == name]
    return stated[0] if stated else max(users, key=lambda record: record.end).path if users else None
