"""What a document says of trouble and its mending: blocked plates, exposed limits, skips, removals and past jobs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ofplang.schedule.documents import Data, NodePath, as_boolean
from ofplang.schedule.documents.limits import MAX_OVERRUN_PERCENT
from ofplang.schedule.documents.meta import Blocked, Miss, Risk
from ofplang.schedule.phrases import printable
from ofplang.schedule.views.activities import optional_text
from ofplang.schedule.views.words import path_text


class Intervention(NamedTuple):
    """`action` is `skipped` for a step, and `removed` or `moved by hand` for a plate."""

    action: str
    job: str | None
    subject: str
    at: int | None
    note: str | None


class Unprotected(NamedTuple):
    """A limit that late work may break."""

    kind: str
    job: str | None
    object: str | None
    limit: int
    share: float
    percent: float | None


class Recovery(NamedTuple):
    keeps_going: bool
    interventions: list[Intervention]
    blocked: list[Blocked]
    risks: list[Risk]
    """Those that have not run out by `now`."""
    run_out: list[Miss]
    """The other risks, as the misses that they have become."""
    unprotected: list[Unprotected]
    past_jobs: dict[str | None, str]
    """Whether each has finished or been withdrawn."""
    removed: set[tuple[str | None, str]]
    """Plates, by job and name."""
    skipped: set[tuple[str | None, str]]
    """Steps, by job and node."""


def read_recovery(document: Data, meta: Data) -> Recovery:
    interventions = sorted(_interventions(document), key=lambda one: one.at or 0)
    now, risks = document.get("now") or 0, sorted(_risks(meta), key=lambda risk: risk.runs_out)
    return Recovery(
        keeps_going=bool(as_boolean(document.get("x-keep-going"))),
        interventions=interventions,
        blocked=list(_blocked(meta)),
        risks=[risk for risk in risks if risk.runs_out >= now],
        run_out=[_as_miss(risk, now) for risk in risks if risk.runs_out < now],
        unprotected=sorted(_unprotected(meta), key=lambda one: one.share),
        past_jobs={printable(job["id"]): job["state"] for job in document.get("x-past-jobs", ())},
        removed={(one.job, one.subject) for one in interventions if one.action == "removed"},
        skipped={(one.job, one.subject) for one in interventions if one.action == "skipped"},
    )


def meta_entries(meta: Data, key: str) -> list[Data]:
    """`meta` is free-form, so an entry of another shape is another tool's business."""
    entries = meta.get(key)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def node_in(entry: Data) -> NodePath:
    """The `node` of an entry of `meta`, with every part as text."""
    node = entry.get("node")
    if not node:
        return ()
    return tuple((path_text(node) if isinstance(node, list) else printable(node)).split("/"))


def _interventions(document: Data) -> Iterator[Intervention]:
    for entry in document.get("x-skipped", ()):
        yield _intervention("skipped", path_text(entry["node"]), entry)
    for entry in document.get("x-removed", ()):
        yield _intervention("removed", printable(entry["object"]), entry)
    for leg in document["activities"]:
        if leg["kind"] == "transport" and as_boolean(leg.get("x-by-hand")):
            way = {"at": leg["end"], "reason": f"from {leg['from_spot']} to {leg['to_spot']}"}
            yield _intervention("moved by hand", optional_text(leg, "x-object") or "a plate", leg | way)


def _intervention(action: str, subject: str, entry: Data) -> Intervention:
    return Intervention(action, optional_text(entry, "job"), subject, entry.get("at"), optional_text(entry, "reason"))


def _blocked(meta: Data) -> Iterator[Blocked]:
    for entry in meta_entries(meta, "blocked"):
        blocked = Blocked(
            job=optional_text(entry, "job"),
            object=optional_text(entry, "object"),
            spot=optional_text(entry, "spot"),
            node=node_in(entry),
            cause=optional_text(entry, "cause") or "",
        )
        if blocked.subject and blocked.cause:
            yield blocked


def _risks(meta: Data) -> Iterator[Risk]:
    for entry in meta_entries(meta, "limits_at_risk"):
        match entry:
            case {
                "kind": "max_wait" | "gap" | "spread" | "deadline" as kind,
                "limit": int(limit),
                "runs_out": int(runs_out),
            }:
                job, plate = optional_text(entry, "job"), optional_text(entry, "object")
                yield Risk(kind, job, plate, node_in(entry), limit, max(0, runs_out))


def _as_miss(risk: Risk, now: int) -> Miss:
    return Miss(risk.kind, risk.job, risk.object, risk.node, risk.limit, risk.limit + now - risk.runs_out)


def _unprotected(meta: Data) -> Iterator[Unprotected]:
    for entry in meta_entries(meta, "limits_unprotected"):
        match entry:
            case {
                "kind": "max_wait" | "gap" | "spread" | "deadline" as kind,
                "limit": int(limit),
                "share": int() | float() as share,
            } if 0 <= share < 1:
                job, plate, percent = optional_text(entry, "job"), optional_text(entry, "object"), entry.get("percent")
                is_percent = isinstance(percent, int | float) and 0 <= percent <= MAX_OVERRUN_PERCENT
                yield Unprotected(kind, job, plate, limit, share, percent if is_percent else None)
