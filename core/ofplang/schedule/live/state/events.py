"""What can happen in a run."""

from __future__ import annotations

from typing import NamedTuple

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.documents import Data


class EventKind(Word):
    CREATED = "created"
    UPGRADED = "upgraded"
    SERVED = "served"
    STOPPED = "stopped"
    PLANNED = "planned"
    DECIDED = "decided"
    OVERTAKEN = "overtaken"
    NO_PLAN = "no_plan"
    WORKER_CRASHED = "worker_crashed"

    STARTED = "started"
    CLAIMED = "claimed"
    REPORTED = "reported"
    COMPLETED = "completed"
    FAILED = "failed"
    REPORT_REFUSED = "report_refused"
    OVERDUE = "overdue"

    SUBMITTED = "submitted"
    WITHDRAWN = "withdrawn"
    RELOADED = "reloaded"
    ACCEPTED = "accepted"
    RETRIED = "retried"
    SKIPPED = "skipped"
    REDONE = "redone"
    REMOVED = "removed"
    MOVED = "moved"
    CLEARED = "cleared"
    ACKNOWLEDGED = "acknowledged"
    DOWN = "down"
    UP = "up"
    PAUSED = "paused"
    RESUMED = "resumed"
    STOPPING = "stopping"
    REFUSED = "refused"
    REPEATED = "repeated"

    LIMIT_MISSED = "limit_missed"
    LIMIT_UNPROTECTED = "limit_unprotected"
    BLOCKED = "blocked"
    STALLED = "stalled"
    RETIRED = "retired"
    RESTORED = "restored"
    FINISHED = "finished"
    HOOK = "hook"


Change = tuple[EventKind, Data]
"""An event that has yet to be given its place and time."""


class Event(NamedTuple):
    seq: int
    """Its place in the log, from 1."""
    time: float
    """On the run's clock, in the environment's unit."""
    wall: float
    """Seconds since 1970."""
    kind: EventKind
    data: Data
    sender: str | None = None
    """Who gave the command or made the report. None for the service's own decisions."""
