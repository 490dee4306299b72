"""Steps share one run of a device only if it suits them all."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from ofp_verifier.batches import apart_from_bays
from ofp_verifier.case import Case
from ofp_verifier.timetable import STARTED, Step
from ofp_verifier.violation import Violation, broken


def check_batches(case: Case) -> Iterator[Violation]:
    """Up to `x-batch` steps of one mode, with data inputs that are known to be equal, start together."""
    if not case.batches:
        return
    data = {
        step.position: job.work.data_key(number, job.id)
        for job in case.jobs
        for number, step in enumerate(job.steps)
        if step
    }
    begun = {repr(step.entry.get("x-batched")) for step in case.planned.steps if step.status in STARTED}
    for first, *others in case.batches:
        size = case.lab.terms_of(first.entry).get("x-batch", 1)
        if "x-batched" in first.entry and repr(first.entry["x-batched"]) in begun:
            yield broken("batch", f"{first} joins a batch that has started", first)
        elif not others:
            yield broken("batch", f"{first} has an x-batched, but runs alone", first)
        elif len(others) >= size:
            message = f"{first} is in a batch of {len(others) + 1}, but its mode takes {size} at a time"
            yield broken("batch", message, first, *others)
        for other in others:
            if fault := _difference(case, first, other, data):
                yield broken("batch", f"{other} shares a run with {first}, but {fault}", other, first)


def _difference(case: Case, first: Step, other: Step, data: dict[int, Hashable]) -> str | None:
    if other.start != first.start:
        return "they do not start together"
    if apart_from_bays(other, case.lab) != apart_from_bays(first, case.lab):
        return "they are not of one mode"
    if data[other.position] != data[first.position]:
        return "their data inputs are not known to be equal"
    if other.entry.get("x-attendant") != first.entry.get("x-attendant"):
        return "they name different attendants"
    return None
