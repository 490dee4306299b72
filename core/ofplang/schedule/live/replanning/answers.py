"""What the service asks of a worker, and what it gets back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ofplang.schedule.diagnostics import Refused, UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import limit_of
from ofplang.schedule.execution.work import LOAD
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.messages import unprotected_in_words
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.state.terms import with_expansions_of

MOST_REASONS = 10
THE_RUN = "the run"
"""What diagnostics call the document that a run makes of itself."""


class Answer(NamedTuple):
    """A plan with the changes that it allows for, or the reasons why there is none."""

    changes: tuple[Change, ...] = ()
    """The last is the one that was asked for."""
    packed_plan: bytes | None = None
    reasons: tuple[str, ...] = ()


def announcement(plan: Plan, state: State, basis: int, reason: str) -> Data:
    """The data of the event that brings a plan into force."""
    document = plan.document
    makespan = max((entry["end"] for entry in document["activities"]), default=0)
    loads = (task for task in plan.tasks.values() if task.entry["kind"] == LOAD)
    return {
        "basis": basis,
        "now": document["now"],
        "roster": with_expansions_of(state.roster, document["jobs"]),
        "loaded_on_request": [task.entry["job"] for task in loads if task.waits],
        "makespan": makespan,
        "is_blocked": bool(plan.blocked or plan.risks),
        "reason": reason,
    }


def newly_unprotected(plan: Plan, named: Sequence[Data], state: State) -> Iterator[Change]:
    known = set(map(limit_of, named))
    if limits := [one for one in plan.unprotected if limit_of(one) not in known]:
        yield EventKind.LIMIT_UNPROTECTED, {"reasons": unprotected_in_words(limits, state), "limits": limits}


def reasons_for(refusal: Refused | UsageError) -> tuple[str, ...]:
    """A place in the run's own document means nothing to the reader, so only that in a given file is named."""
    if isinstance(refusal, UsageError):
        return (str(refusal),)
    found = [fault for fault in refusal.diagnostics if fault.is_error] or refusal.diagnostics[-1:]
    return tuple(
        str(fault) if fault.path and fault.file != THE_RUN else f"{fault.message} ({fault.code})"
        for fault in found[:MOST_REASONS]
    )
