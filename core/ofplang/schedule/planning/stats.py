"""What a plan cost to find. None of it enters the plan."""

from collections.abc import Mapping
from typing import NamedTuple

from ofplang.schedule.analysis.crossings import crossings
from ofplang.schedule.contract import Outcome
from ofplang.schedule.model import Problem


class SolutionEvent(NamedTuple):
    """A better schedule, `wall_time` seconds into planning."""

    wall_time: float
    objective_values: tuple[int, ...]
    objective_bound: int

    @property
    def objective_value(self) -> int:
        return self.objective_values[0]


class PhaseStats(NamedTuple):
    """One call of one planner. Under `collect_solutions`, the last phase has the `history` of the whole search."""

    name: str
    outcome: Outcome
    wall_time: float
    deterministic_time: float
    objective_values: tuple[int, ...] | None
    first_stage_bound: int
    history: tuple[SolutionEvent, ...]
    details: Mapping[str, float]


class ModelStats(NamedTuple):
    """The choices that the laboratory offers, and the `encoded_` ones that a solver was given (0 if none was)."""

    activities: int
    arcs: int
    modes: int
    transport_options: int
    encoded_modes: int
    encoded_transport_options: int
    variables: int
    constraints: int


class Stats(NamedTuple):
    model: ModelStats
    objective_kind: tuple[str, ...]
    phases: tuple[PhaseStats, ...]
    wall_time: float
    bound: tuple[int, ...]
    """No schedule is lexicographically below this."""
    hint_makespan: int | None
    """The makespan of the schedule that the search started from."""

    @property
    def deterministic_time(self) -> float:
        return sum(phase.deterministic_time for phase in self.phases)


def model_stats(problem: Problem, sizes: Mapping[str, float]) -> ModelStats:
    """`sizes` are the statistics of the planner that built a model."""
    tables = crossings(problem)
    distinct = {id(table): table for table in tables}
    options = {key: table.total(lambda way: len(way.routes)) for key, table in distinct.items()}
    return ModelStats(
        activities=len(problem.activities),
        arcs=len(problem.moves),
        modes=sum(len(activity.modes) for activity in problem.activities),
        transport_options=sum(options[id(table)] for table in tables),
        encoded_modes=int(sizes.get("encoded_modes", 0)),
        encoded_transport_options=int(sizes.get("encoded_transport_options", 0)),
        variables=int(sizes.get("variables", 0)),
        constraints=int(sizes.get("constraints", 0)),
    )
