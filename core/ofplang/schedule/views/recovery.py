"""What a document says of trouble and its mending: blocked plates, limits at risk, skips, removals and past jobs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import as_boolean
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import Entry, optional_text
from ofplang.schedule.views.words import path_text


class Intervention(NamedTuple):
    """`action` is `skipped` for a step, and `removed` or `moved by hand` for a plate."""

    action: str
    job: str | None
    subject: str
    at: int | None
    note: str | None


class Blocked(NamedTuple):
    job: str | None
    subject: str
    spot: str | None
    cause: str


class Risk(NamedTuple):
    kind: str
    job: str | None
    plate: str | None
    limit: int
    runs_out: int


class Recovery(NamedTuple):
    keeps_going: bool
    interventions: list[Intervention]
    blocked: list[Blocked]
    risks: list[Risk]
    past_jobs: dict[str | None, str]
    """Whether each has finished or been withdrawn."""

    @property
    def removed(self) -> set[tuple[str | None, str]]:
        return {(one.job, one.subject) for one in self.interventions if one.action == "removed"}


def read_recovery(document: Entry, meta: Entry) -> Recovery:
    return Recovery(
        keeps_going=bool(as_boolean(document.get("x-keep-going"))),
        interventions=sorted(_interventions(document), key=lambda one: one.at or 0),
        blocked=list(_blocked(meta)),
        risks=sorted(_risks(meta), key=lambda risk: risk.runs_out),
        past_jobs={printable(job["id"]): job["state"] for job in document.get("x-past-jobs", ())},
    )


def meta_entries(meta: Entry, key: str) -> list[Entry]:
    """`meta` is free-form, so an entry of another shape is another tool's business."""
    entries = meta.get(key)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _interventions(document: Entry) -> Iterator[Intervention]:
    for entry in document.get("x-skipped", ()):
        yield _intervention("skipped", path_text(entry["node"]), entry)
    for entry in document.get("x-removed", ()):
        yield _intervention("removed", printable(entry["object"]), entry)
    for leg in document["activities"]:
        if leg["kind"] == "transport" and as_boolean(leg.get("x-by-hand")):
            way = {"at": leg["end"], "reason": f"from {leg['from_spot']} to {leg['to_spot']}"}
            yield _intervention("moved by hand", optional_text(leg, "x-object") or "a plate", leg | way)


def _intervention(action: str, subject: str, entry: Entry) -> Intervention:
    return Intervention(action, optional_text(entry, "job"), subject, entry.get("at"), optional_text(entry, "reason"))


def _blocked(meta: Entry) -> Iterator[Blocked]:
    for entry in meta_entries(meta, "blocked"):
        step = path_text(entry["node"]) if isinstance(entry.get("node"), list) else None
        if (subject := optional_text(entry, "object") or step) and (cause := optional_text(entry, "cause")):
            yield Blocked(optional_text(entry, "job"), subject, optional_text(entry, "spot"), cause)


def _risks(meta: Entry) -> Iterator[Risk]:
    for entry in meta_entries(meta, "limits_at_risk"):
        match entry:
            case {"kind": "max_wait" | "gap" | "deadline" as kind, "limit": int(limit), "runs_out": int(runs_out)}:
                yield Risk(kind, optional_text(entry, "job"), optional_text(entry, "object"), limit, max(0, runs_out))
