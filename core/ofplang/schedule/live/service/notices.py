"""What people are told without having asked: missed limits, blocked work, silence and stalls."""

from __future__ import annotations

import math
from collections.abc import Iterator
from operator import itemgetter

from ofplang.schedule.live.dispatch.watches import idle_time
from ofplang.schedule.live.state.events import Change, Data, Kind
from ofplang.schedule.live.state.misses import least_miss, limit_of, real_misses
from ofplang.schedule.live.state.plan import Plan, Task
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.story import blocked_by_cause, blocked_in_words, risk_in_words

MOST_NAMED = 20


def of_new_plan(plan: Plan, state: State) -> Iterator[Change]:
    """Blocked work is told of again only when there is a new cause, or a new limit at risk."""
    yield from _untold(real_misses(plan.misses, state), state)
    groups = blocked_by_cause(entry for entry in plan.blocked if entry["job"] not in state.leaving)
    risks = [risk for risk in plan.risks if risk["job"] not in state.leaving]
    causes = [*groups, *(repr(limit_of(risk)) for risk in risks)]
    if not set(causes).issubset(state.causes_told):
        reasons = [*map(blocked_in_words, groups.values()), *_risks_in_words(risks, state)]
        yield Kind.BLOCKED, {"causes": causes, "reasons": reasons, "limits_at_risk": risks}


def of_start(task: Task, state: State) -> Iterator[Change]:
    """The limits that end with this start are timed on the service's own clock, which no rounding has touched."""
    misses = []
    for watch in task.watches:
        if watch.about and (idle := idle_time(watch, task.key, state)) - watch.most >= least_miss(state):
            misses.append(watch.about | {"limit": watch.most, "actual": round(idle), "measured": True})
    return _untold(misses, state)


def of_silence(attempt: Attempt, endangered: list[Data], state: State) -> Change:
    limits = list({limit_of(limit): limit for limit in endangered}.values())
    reasons = _risks_in_words(limits, state) or ["no limit is running that it endangers"]
    return Kind.OVERDUE, {"work": attempt.key, "attempt": attempt.number, "reasons": reasons, "limits_at_risk": limits}


def of_stall(plan: Plan, state: State) -> Change:
    failed = [f"{key} has failed" for key in sorted(state.failures)]
    blocked = map(blocked_in_words, blocked_by_cause(plan.blocked).values())
    return Kind.STALLED, {"reasons": [*failed, *blocked, *state.no_plan]}


class Expiries:
    """The limits of blocked plates, which run out with nothing starting or ending to show it."""

    def __init__(self, plan: Plan, state: State) -> None:
        self._margin = 1 + least_miss(state)  # the times of a plan are rounded down
        self._risks = sorted(plan.risks, key=itemgetter("runs_out"), reverse=True)

    def next_time(self) -> float:
        return float(self._risks[-1]["runs_out"] + self._margin) if self._risks else math.inf

    def take_due(self, state: State, now: float) -> Iterator[Change]:
        misses = []
        while self.next_time() <= now:
            risk = self._risks.pop()
            if risk["job"] in state.workflows and risk["job"] not in (*state.leaving, *state.awaiting_plan):
                limit = {name: value for name, value in risk.items() if name != "runs_out"}
                actual = risk["limit"] + int(now) - risk["runs_out"]
                misses.append(limit | {"actual": actual, "measured": True, "is_open": True})
        return _untold(misses, state)


def _untold(misses: list[Data], state: State) -> Iterator[Change]:
    told = set(map(limit_of, state.missed)) if misses else set()
    return ((Kind.LIMIT_MISSED, miss) for miss in misses if limit_of(miss) not in told)


def _risks_in_words(risks: list[Data], state: State) -> list[str]:
    words = [risk_in_words(risk, state.unit) for risk in risks[:MOST_NAMED]]
    return words + [f"{len(risks) - MOST_NAMED} more limits are at risk"] * (len(risks) > MOST_NAMED)
