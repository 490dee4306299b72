"""An example planner for ofplang-schedule: it translates the Network, and so knows none of the rules."""

from collections.abc import Iterable

from ofplang.schedule.contract import Feature, Planner, Role, Solve, hookimpl
from ofplang.schedule.model import Stage

FEATURES = (
    "moves instant_moves relays busy downtime stocks refills promises max_wait gaps deadlines recovery attendance"
)
STAGES = "worst_miss total_miss worst_tardiness total_tardiness completion_time_sum makespan replenishment_count"


def load() -> Solve:
    from ofp_pairs.search import solve

    return solve


@hookimpl
def ofp_schedule_planners() -> Iterable[Planner]:
    yield Planner(
        name="pairs",
        summary="orders every pair of claims on a resource",
        role=Role.EXACT,
        features=frozenset(map(Feature, FEATURES.split())),
        stages=frozenset(map(Stage, STAGES.split())),
        load=load,
    )
