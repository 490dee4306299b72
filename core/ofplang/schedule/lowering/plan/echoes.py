"""What a plan repeats of its document, so that it can be fed back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, copy_plain
from ofplang.schedule.lowering.limits.gaps import Link
from ofplang.schedule.lowering.past.holds import Hold, occupied_entry
from ofplang.schedule.lowering.past.levels import Levels
from ofplang.schedule.lowering.roster import Run

_SECTIONS = (
    *("interface", "expansion", "inventories", "occupied", "x-gaps", "x-downtime", "x-deadline"),
    *("x-keep-going", "x-skipped", "x-removed", "x-no-refills", "x-past-jobs"),
)


def echoed_sections(
    document: Document, levels: Levels, leaving: Sequence[str], left: list[Hold], links: Iterable[list[Link]]
) -> dict[str, Any]:
    """The sections that no schedule changes. They still share structure with the document."""
    sections = {key: document.plain.get(key) for key in _SECTIONS}
    if levels.restated:
        sections["inventories"] = levels.restated
    if leaving:
        sections["occupied"] = [*(sections["occupied"] or ()), *map(occupied_entry, left)] or None
        used = {link.gap.path for group in links for link in group}
        gaps = zip(sections["x-gaps"] or (), document.gaps, strict=True)
        sections["x-gaps"] = [entry for entry, gap in gaps if gap.path in used] or None
        for key in ("x-skipped", "x-removed"):
            sections[key] = [entry for entry in sections[key] or () if entry.get("job") not in leaving] or None
        if isinstance(document.deadline, Mapping):
            sections["x-deadline"] = {
                job: time for job, time in document.deadline.items() if job not in leaving
            } or None
    return {key: value for key, value in sections.items() if value is not None}


def roster_entry(run: Run, completion: int | None, document: Document) -> dict[str, Any]:
    """A promise stands while it is kept, and is made anew when it is not. A stopped job has no completion."""
    entry: dict[str, Any] = {"id": run.id, "release": run.release}
    if completion is not None and (run.work.steps or run.work.arcs):
        entry["bound"] = max(completion, (run.entry and run.entry.bound) or 0)
    entry["fingerprint"] = run.work.fingerprint
    if run.entry:
        written = document.plain["jobs"][run.entry.path[-1]]
        entry |= {key: copy_plain(value) for key, value in written.items() if key not in (*entry, "bound")}
    return entry


def broken_promise(run: Run, completion: int | None, document: Document) -> Diagnostic | None:
    if completion is None or run.entry is None or run.entry.bound is None or completion <= run.entry.bound:
        return None
    message = f"job {run.id} was promised for {run.entry.bound}, and is now promised for {completion}"
    return document.source.warning("job_bound_relaxed", message, (*run.entry.path, "bound"))
