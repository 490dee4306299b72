"""An example planner for ofplang-schedule: it tries random orders of the work, and keeps the best."""

from collections.abc import Iterable

from ofplang.schedule.contract import Feature, Planner, Role, Setting, Solve, hookimpl
from ofplang.schedule.model import Stage


def load() -> Solve:
    from ofp_shuffle.search import solve

    return solve


@hookimpl
def ofp_schedule_planners() -> Iterable[Planner]:
    yield Planner(
        name="shuffle",
        summary="tries random orders of the work, and keeps the best",
        role=Role.CONSTRUCTOR,
        features=frozenset({Feature.MOVES, Feature.INSTANT_MOVES, Feature.RELAYS}),
        stages=frozenset({Stage.COMPLETION_TIME_SUM, Stage.MAKESPAN}),
        load=load,
        settings=(Setting("tries", int, 100, "how many orders to try"),),
    )
