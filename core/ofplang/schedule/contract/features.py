"""What a Problem may need of a planner. A planner that does not declare a needed feature is refused."""

from __future__ import annotations

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.model import PRIORITY_STAGES, Edge, Kind, Limit, LimitKind, Problem
from ofplang.schedule.model.caching import once_per_problem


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
    PARKING = "parking"
    """`Mode.parks` and `Move.unparks`."""
    CHANGEOVERS = "changeovers"
    """A device's `Machine.setups`, and `Mode.state`."""
    EMPTY_TRAVEL = "empty_travel"
    """A transporter's `Machine.setups`."""
    BATCHES = "batches"
    """`Mode.batch`."""
    PRIORITIES = "priorities"
    """`Job.priority` and `Job.due`."""
    GAP_EDGES = "gap_edges"
    """`Problem.min_gaps`, and gaps that count from a step's start or to its end."""
    SPREADS = "spreads"
    GATES = "gates"
    """A `Precedence` that ends at a relay, where an Object waits for a decision that another step makes."""


@once_per_problem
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
        Feature.DOWNTIME: any(machine.is_ever_down for machine in problem.machines),
        Feature.MAX_WAIT: LimitKind.MAX_WAIT in limits,
        Feature.GAPS: LimitKind.GAP in limits or any(precedence.lag for precedence in problem.precedences),
        Feature.DEADLINES: LimitKind.DEADLINE in limits,
        Feature.RECOVERY: any(m.recovery or m.recovers_until > problem.now for m in problem.machines),
        Feature.ATTENDANCE: any(mode.attendance for modes in shared.values() for mode in modes),
        Feature.PARKING: any(modes[-1].parks for modes in shared.values()),
        Feature.CHANGEOVERS: any(m.setups and not m.setups.is_attached for m in problem.machines),
        Feature.EMPTY_TRAVEL: any(m.setups and m.setups.is_attached for m in problem.machines),
        Feature.BATCHES: any(mode.batch for modes in shared.values() for mode in modes),
        Feature.PRIORITIES: any(stage in PRIORITY_STAGES for stage in problem.objective),
        Feature.GAP_EDGES: bool(problem.min_gaps) or any(map(_has_other_edges, problem.limits)),
        Feature.SPREADS: bool(problem.spreads),
        Feature.GATES: any(problem.activities[one.after].kind is Kind.RELAY for one in problem.precedences),
    }
    return frozenset(feature for feature, needed in needs.items() if needed)


def _has_other_edges(limit: Limit) -> bool:
    """Whether it is a gap from the start of a step, or from one step to the end of another."""
    if limit.kind is not LimitKind.GAP or limit.since is None:
        return False
    return limit.since.edge is Edge.ACTIVITY_START or limit.until.edge is Edge.ACTIVITY_END
