"""What a Problem may need of a planner. A planner that does not declare a needed feature is refused."""

from __future__ import annotations

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.model import Kind, LimitKind, Problem


class Feature(Word):
    MOVES = "moves"
    """Objects on spots, and moves between them."""
    INSTANT_MOVES = "instant_moves"
    """Routes that take no time, which must not let Objects trade places."""
    RELAYS = "relays"
    """Journeys of several legs, and `Move.pairs`."""
    BUSY = "busy"
    """`Machine.busy` and `Spot.busy`."""
    STOCKS = "stocks"
    REFILLS = "refills"
    PROMISES = "promises"
    DOWNTIME = "downtime"
    MAX_WAIT = "max_wait"
    GAPS = "gaps"
    """Limits between steps, and `Precedence.lag`."""
    DEADLINES = "deadlines"
    RECOVERY = "recovery"
    """`Machine.recovery` and `Machine.recovers_until`."""
    ATTENDANCE = "attendance"
    """`Mode.attendance`."""


def features_needed(problem: Problem) -> frozenset[Feature]:
    limits = {limit.kind for limit in problem.limits}
    shared = {id(activity.modes): activity.modes for activity in problem.activities}
    needs = {
        Feature.MOVES: bool(problem.moves),
        Feature.INSTANT_MOVES: any(routes[0].duration == 0 for routes in problem.routes.values()),
        Feature.RELAYS: any(activity.kind is Kind.RELAY for activity in problem.activities),
        Feature.BUSY: any(m.busy or m.repeats for m in problem.machines) or any(spot.busy for spot in problem.spots),
        Feature.STOCKS: bool(problem.stocks),
        Feature.REFILLS: bool(problem.refill_options),
        Feature.PROMISES: any(job.promise is not None for job in problem.jobs),
        Feature.DOWNTIME: any(machine.has_downtime for machine in problem.machines),
        Feature.MAX_WAIT: LimitKind.MAX_WAIT in limits,
        Feature.GAPS: LimitKind.GAP in limits or any(precedence.lag for precedence in problem.precedences),
        Feature.DEADLINES: LimitKind.DEADLINE in limits,
        Feature.RECOVERY: any(m.recovery or m.recovers_until > problem.now for m in problem.machines),
        Feature.ATTENDANCE: any(mode.attendance for modes in shared.values() for mode in modes),
    }
    return frozenset(feature for feature, needed in needs.items() if needed)
