"""What a plan's `meta` says of blocked work, of late jobs, and of limits that are missed or at risk."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ofplang.schedule.documents.document import NodePath
from ofplang.schedule.documents.plain import Data
from ofplang.schedule.phrases import listed


class Blocked(NamedTuple):
    """An Object that waits on `spot` for the step `node`, or for its delivery. Or a step that has no Object."""

    job: str | None
    object: str | None
    spot: str | None
    node: NodePath
    cause: str

    @property
    def subject(self) -> str:
        return self.object or "/".join(map(str, self.node))

    def as_data(self) -> Data:
        return {key: value for key, value in (self._asdict() | {"node": list(self.node)}).items() if value}

    @classmethod
    def from_data(cls, data: Data) -> Blocked:
        return cls(data.get("job"), data.get("object"), data.get("spot"), tuple(data.get("node", ())), data["cause"])


def blocked_in_words(blocked: Iterable[Blocked]) -> dict[str, str]:
    """A sentence for each cause."""
    names: dict[str, list[str]] = {}
    for one in blocked:
        names.setdefault(one.cause, []).append(f"{one.subject} of job {one.job}" if one.job else one.subject)
    return {cause: f"{listed(group)} cannot go on, as {cause}" for cause, group in names.items()}


class Late(NamedTuple):
    """A job that ends after its due time."""

    job: str
    due: int
    end: int

    def as_data(self) -> Data:
        return self._asdict() | {"by": self.end - self.due}


class Miss(NamedTuple):
    """A limit that is not kept. `kind` is `max_wait`, `gap`, `spread` or `deadline`.

    A deadline has no Object or node. A spread's `actual` is the longest of its gaps less the shortest.
    """

    kind: str
    job: str | None
    object: str | None
    node: NodePath
    limit: int
    actual: int

    def as_data(self) -> Data:
        return _limit_data(self) | {"actual": self.actual}


class Risk(NamedTuple):
    """A limit whose time is running, and which only work that is left out of the plan can keep."""

    kind: str
    job: str | None
    object: str | None
    node: NodePath
    limit: int
    runs_out: int

    def as_data(self) -> Data:
        return _limit_data(self) | {"runs_out": self.runs_out}


def limit_of(miss: Data) -> tuple[str, str, str | None, NodePath, int]:
    """What two reports of one miss have in common. A gap is between steps, whichever plate it is named for."""
    plate = miss.get("object") if miss["kind"] == "max_wait" else None
    return miss["kind"], miss["job"], plate, tuple(miss.get("node", ())), miss["limit"]


def tolerance_in_words(unprotected: Data) -> str:
    """Of an item of `limits_unprotected`."""
    if not unprotected["share"]:
        return "any lateness may break it"
    if percent := unprotected.get("percent"):
        return f"it can take an overrun of {percent:g}%"
    return f"it can take {unprotected['share']:.0%} of each overrun"


def _limit_data(one: Miss | Risk) -> Data:
    about = {"object": one.object, "job": one.job, "node": list(one.node)}
    return {"kind": one.kind, **{key: value for key, value in about.items() if value}, "limit": one.limit}
