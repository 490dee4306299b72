"""No plan leaves that some outcome of an open decision could bring to a deadlock."""

from __future__ import annotations

from dataclasses import replace

from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.api.judging import Judge
from ofplang.schedule.contract import Outcome
from ofplang.schedule.lowering import Lowered
from ofplang.schedule.model import UNPLANNED, Schedule
from ofplang.schedule.planning.pipeline import constructed
from ofplang.schedule.planning.request import Planned

_RISK = "no order of the work was found in which the plates can always finish, whatever the run decides"


def safeguarded(planned: Planned, unsafe: Schedule, lowered: Lowered, judge: Judge) -> Planned:
    """A laboratory that is under way must go on, so only a first plan is refused."""
    problem, previous, source = lowered.problem, lowered.previous, lowered.document.source
    kept = retime(problem, previous) if previous and UNPLANNED not in previous.modes else None
    safe = filter(None, (lowered.made_safe(one) for one in (kept, unsafe) if one))
    for schedule in sorted(safe, key=lambda one: worth(problem, one)):
        if not judge(schedule):
            stated = problem.stated_stages.stop
            is_proved = (
                planned.outcome is Outcome.OPTIMAL
                and worth(problem, schedule).values[:stated] == planned.bound[:stated]
            )
            notes = (constructed(is_proved) if one.code == "plan_constructed" else one for one in planned.diagnostics)
            outcome = Outcome.OPTIMAL if is_proved else Outcome.FEASIBLE
            return replace(planned, outcome=outcome, schedule=schedule, diagnostics=tuple(notes))
    if any(run.has_begun for run in lowered.runs):
        return replace(planned, diagnostics=(*planned.diagnostics, source.warning("outcome_unprotected", _RISK, ())))
    message = f"{_RISK}: give plates somewhere to wait with x-parking, or loosen the limits"
    refusal = source.error("reservation_deadlocked", message, ())
    return replace(planned, outcome=Outcome.UNKNOWN, schedule=None, diagnostics=(refusal,))
