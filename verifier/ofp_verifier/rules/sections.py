"""A plan repeats the document's limits and what it says of a recovery. The next replan has only the plan to go by."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ofp_verifier.case import Case
from ofp_verifier.gaps import pairs_under
from ofp_verifier.question import Data
from ofp_verifier.violation import Violation, broken


def check_limits_repeated(case: Case) -> Iterator[Violation]:
    """A limit may be left out only if it concerned none but the jobs that are withdrawn."""
    if case.is_plain:
        return
    document, plan = case.document, case.plan
    for section, meaning in (("x-gaps", _gap), ("x-downtime", _downtime)):
        stated = set(map(meaning, plan.get(section, ())))
        for entry in document.get(section, ()):
            if meaning(entry) not in stated and (section != "x-gaps" or _still_applies(entry, case)):
                yield broken("echo", f"the plan's {section} lacks the document's entry {entry}")
    for job in case.jobs:
        if (due := _deadline(document, job.id)) not in (None, _deadline(plan, job.id)):
            whose = "" if job.id is None else f" for job {job.id}"
            yield broken("echo", f"the plan's x-deadline lacks the document's {due}{whose}")


def check_recovery_repeated(case: Case) -> Iterator[Violation]:
    for section in ("x-keep-going", "x-skipped", "x-removed", "x-no-refills"):
        due = case.document.get(section)
        if due and section in ("x-skipped", "x-removed"):
            due = [entry for entry in due if entry.get("job") not in case.settings.withdraw]
        if (case.plan.get(section) or None) != (due or None):
            yield broken("echo", f"the plan's {section} is not the document's")


def check_recovering_repeated(case: Case) -> Iterator[Violation]:
    """The plan also says which devices have yet to recover from the steps of withdrawn jobs, which it leaves out."""
    due = list(case.document.get("x-recovering", {}).items())
    for step in case.reported.steps:
        for device in step.machines if step.job in case.settings.withdraw and step.status != "cancelled" else ():
            due.append((device, step.end + case.lab.recoveries.get(device, 0)))
    for device, until in due:
        if until > max(case.now, case.plan.get("x-recovering", {}).get(device, 0)):
            yield broken("echo", f"the plan's x-recovering lacks {until} for {device}")


def check_clock_repeated(case: Case) -> Iterator[Violation]:
    """A plan with a start also records its zone, as the next replan may be made on another computer."""
    if case.is_plain or "x-start" not in case.document:
        return
    if case.plan.get("x-start") != case.document["x-start"]:
        yield broken("echo", f"the plan's x-start is not the document's, {case.document['x-start']}")
    zone = case.lab.zone or case.document.get("x-zone")
    if "x-zone" not in case.plan or zone not in (None, case.plan["x-zone"]):
        yield broken("echo", f"the plan's x-zone is not {zone or 'given'}")


def _gap(entry: Data) -> tuple[Any, ...]:
    defaults = {"min": 0, "since": "end", "until": "start"}
    keys = ("job", "from", "since", "to", "until", "min", "max", "spread")
    return tuple(entry.get(key, defaults.get(key)) for key in keys)


def _downtime(entry: Data) -> tuple[Any, ...]:
    return entry["machine"], entry.get("start", 0), entry.get("end"), entry.get("every")


def _deadline(terms: Data, job: str | None) -> object:
    stated = terms.get("x-deadline")
    return stated.get(job) if isinstance(stated, dict) else stated


def _still_applies(gap: Data, case: Case) -> bool:
    concerned = (job for job in case.jobs if gap.get("job") in (None, job.id))
    return not case.settings.withdraw or any(any(pairs_under(job, [gap])) for job in concerned)
