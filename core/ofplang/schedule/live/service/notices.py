"""What people are told without having asked: missed limits, blocked work, silence and stalls."""

from __future__ import annotations

from collections.abc import Iterator

from ofplang.schedule.documents import Data
from ofplang.schedule.documents.meta import blocked_in_words, limit_of
from ofplang.schedule.live.replanning.answers import newly_unprotected
from ofplang.schedule.live.service.endings import for_each_step
from ofplang.schedule.live.state.events import Change, EventKind
from ofplang.schedule.live.state.messages import risk_in_words
from ofplang.schedule.live.state.misses import real_misses
from ofplang.schedule.live.state.plan import Plan
from ofplang.schedule.live.state.run import Attempt, State

MOST_NAMED = 20


def of_new_plan(plan: Plan, old: Plan, state: State) -> Iterator[Change]:
    """Blocked work is told of again only when there is a new cause, or a new limit at risk."""
    yield from of_misses(real_misses(plan.misses, state), state)
    yield from newly_unprotected(plan, old.unprotected, state)
    by_cause = blocked_in_words(one for one in plan.blocked if one.job not in state.leaving)
    risks = [risk for risk in plan.risks if risk["job"] not in state.leaving]
    causes = [*by_cause, *(repr(limit_of(risk)) for risk in risks)]
    if not set(causes).issubset(state.causes_told):
        reasons = [*by_cause.values(), *_risks_in_words(risks, state)]
        yield EventKind.BLOCKED, {"causes": causes, "reasons": reasons, "limits_at_risk": risks}


def of_decisions(plan: Plan, old: Plan) -> Iterator[Change]:
    """Those that have been made since the old plan. A job that is open again has been told of before."""
    before = {(one.reading, one.region, one.iteration): one for one in old.decisions}
    jobs = {job["id"] for job in old.document["jobs"]}
    for decision in plan.decisions:
        earlier = before.get((decision.reading, decision.region, decision.iteration))
        if decision.is_made and decision.job in jobs and not (earlier and earlier.is_made):
            as_assumed = earlier.outcome == decision.outcome if earlier and earlier.is_assumed else None
            yield EventKind.DECIDED, {"job": decision.job, "decision": decision._asdict(), "as_assumed": as_assumed}


def of_silence(attempt: Attempt, endangered: list[Data], state: State) -> list[Change]:
    limits = list({limit_of(limit): limit for limit in endangered}.values())
    reasons = _risks_in_words(limits, state) or ["no limit is running that it endangers"]
    return for_each_step(attempt, EventKind.OVERDUE, {"reasons": reasons, "limits_at_risk": limits}, state)


def of_stall(plan: Plan, state: State) -> Change:
    failed = [f"{key} has failed" for key in sorted([*state.failures, *state.failed_setups.values()])]
    blocked = blocked_in_words(plan.blocked).values()
    return EventKind.STALLED, {"reasons": [*failed, *blocked, *state.no_plan]}


def of_misses(misses: list[Data], state: State) -> Iterator[Change]:
    """Each limit is told of once."""
    told = set(map(limit_of, state.missed)) if misses else set()
    return ((EventKind.LIMIT_MISSED, miss) for miss in misses if limit_of(miss) not in told)


def _risks_in_words(risks: list[Data], state: State) -> list[str]:
    words = [risk_in_words(risk, state) for risk in risks[:MOST_NAMED]]
    if len(risks) > MOST_NAMED:
        words.append(f"{len(risks) - MOST_NAMED} more limits are at risk")
    return words
