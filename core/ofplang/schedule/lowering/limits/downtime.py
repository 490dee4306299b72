"""`x-downtime`."""

from __future__ import annotations

from ofplang.schedule.documents import Document, did_you_mean
from ofplang.schedule.lowering.findings import Findings
from ofplang.schedule.lowering.lab import Lab
from ofplang.schedule.model import FOREVER, Repeat, Span


def check_downtime(document: Document, lab: Lab, findings: Findings) -> None:
    for entry in document.downtime:
        if entry.machine not in lab.machine_ids and not findings.repeats("unknown_machine", entry.machine):
            message = f"the environment has no machine {entry.machine}{did_you_mean(entry.machine, lab.machine_ids)}"
            findings.error("unknown_machine", message, (*entry.path, "machine"), like=entry.machine)


def downtime_of(document: Document, now: int) -> tuple[dict[str, list[Span]], dict[str, list[Repeat]]]:
    """By machine, the single spans that are not over, and the spans that repeat."""
    spans: dict[str, list[Span]] = {}
    repeats: dict[str, list[Repeat]] = {}
    for machine, start, end, every, _ in document.downtime:
        if end is None or (every and end - start >= every):
            spans.setdefault(machine, []).append((start, FOREVER))
        elif every:
            repeats.setdefault(machine, []).append(Repeat(start, end, every))
        elif end > now:
            spans.setdefault(machine, []).append((start, end))
    return spans, repeats
