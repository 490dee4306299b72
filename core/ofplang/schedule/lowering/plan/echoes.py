"""What a plan repeats of its document, so that it can be fed back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents import Document, copy_plain
from ofplang.schedule.documents.extensions import SECTIONS
from ofplang.schedule.documents.meta import Late
from ofplang.schedule.lowering.limits.gaps import GapPair
from ofplang.schedule.lowering.past.holds import Hold, occupied_entry
from ofplang.schedule.lowering.past.levels import Levels
from ofplang.schedule.lowering.roster import JobRun

_STANDARD_SECTIONS = ("interface", "expansion", "inventories", "occupied")


def echoed_sections(
    document: Document, levels: Levels, leaving: Sequence[str], left: list[Hold], gap_pairs: Iterable[list[GapPair]]
) -> dict[str, Any]:
    """The sections that no schedule changes. They still share structure with the document."""
    keys = [*_STANDARD_SECTIONS, *(section.key for section in SECTIONS)]
    sections = {key: document.plain.get(key) for key in keys if key != "x-setups"}
    if levels.restated:
        sections["inventories"] = levels.restated
    if leaving:
        sections["occupied"] = [*(sections["occupied"] or ()), *map(occupied_entry, left)] or None
        sections["x-gaps"] = _gaps_in_use(document, gap_pairs)
        for section in SECTIONS:
            if sections.get(section.key) is not None:
                sections[section.key] = section.without_jobs(sections[section.key], leaving)
    return {key: value for key, value in sections.items() if value is not None}


def _gaps_in_use(document: Document, gap_pairs: Iterable[list[GapPair]]) -> list[dict[str, Any]]:
    """A gap that matched only the steps of a leaving job would be refused when the plan is fed back."""
    used = {pair.gap.path for group in gap_pairs for pair in group}
    written = document.plain.get("x-gaps", ())
    return [item for item, gap in zip(written, document.gaps, strict=True) if gap.path in used]


def roster_entry(run: JobRun, completion: int | None, document: Document) -> dict[str, Any]:
    """A promise stands while it is kept, and is made anew when it is not. A stopped job has no completion."""
    entry: dict[str, Any] = {"id": run.id, "release": run.release}
    if completion is not None and (run.work.steps or run.work.arcs):
        entry["bound"] = max(completion, (run.entry and run.entry.bound) or 0)
    if run.work.fingerprint:
        entry["fingerprint"] = run.work.fingerprint
    if run.entry:
        written = document.plain["jobs"][run.entry.path[-1]]
        entry |= {key: copy_plain(value) for key, value in written.items() if key not in (*entry, "bound")}
    decided = decided_expansion(run)
    if decided and decided["expansion"] != entry.get("expansion") and not run.work.fingerprint:
        entry.pop("fingerprint", None)  # Another tool made it for the outcomes that it had assumed.
    return entry | decided


def decided_expansion(run: JobRun) -> dict[str, Any]:
    """Other tools read no values, so a plan states what those have decided."""
    if run.work.expansion is None:
        return {}
    lengths, arms, loops, _ = run.work.expansion
    sections = {
        "lengths": [
            {"node": list(node), "port": port, **({"index": list(element)} if element else {}), "length": length}
            for node, port, element, length, _ in lengths
        ],
        "arms": [{"node": list(one.node), "arm": one.arm} for one in arms],
        "loops": [{"node": list(one.node), "count": one.rounds, "ended": one.ended} for one in loops],
    }
    return {"expansion": {name: items for name, items in sections.items() if items}}


def late_jobs(completions: Mapping[JobRun, int], document: Document) -> Iterator[tuple[Late, Diagnostic]]:
    """A job that has stopped or has blocked work has no end, so it cannot be said how late it is."""
    for run, end in completions.items():
        if run.entry and run.entry.due is not None and end > run.entry.due and not run.blocked:
            job, due = run.entry.id, run.entry.due
            message = f"job {job} is due at {due} and ends at {end}, which is {end - due} late"
            yield Late(job, due, end), document.source.warning("job_late", message, (*run.entry.path, "x-due"))


def broken_promise(run: JobRun, completion: int | None, document: Document) -> Diagnostic | None:
    """While a job has assumed outcomes, its `bound` is only a forecast."""
    promised = None if run.entry is None or run.work.outcomes else run.entry.bound
    if completion is None or run.entry is None or promised is None or completion <= promised:
        return None
    message = f"job {run.id} was promised for {promised}, and is now promised for {completion}"
    return document.source.warning("job_bound_relaxed", message, (*run.entry.path, "bound"))
