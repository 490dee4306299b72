"""What a planner is asked to solve."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.model.lab import STAY_PUT, Machine, RefillOption, Route, Spot, SpotId, Stock
from ofplang.schedule.model.limits import Limit
from ofplang.schedule.model.work import Activity, Job, Move, MoveId, Precedence


class Stage(Word):
    """Something to minimise. An objective is a sequence of stages, the first mattering most."""

    WORST_MISS = "worst_miss"
    TOTAL_MISS = "total_miss"
    WORST_TARDINESS = "worst_tardiness"
    TOTAL_TARDINESS = "total_tardiness"
    COMPLETION_TIME_SUM = "completion_time_sum"
    MAKESPAN = "makespan"
    REPLENISHMENT_COUNT = "replenishment_count"
    LIMITS_MISSED = "limits_missed"
    TIME_MISSED = "time_missed"


WAIT_STAGES = (Stage.WORST_MISS, Stage.TOTAL_MISS)
"""Of the soft longest waits and gaps."""
DEADLINE_STAGES = (Stage.WORST_TARDINESS, Stage.TOTAL_TARDINESS)
COUNTING_STAGES = (Stage.LIMITS_MISSED, Stage.TIME_MISSED)
"""Of all soft limits. They take the place of the other four for a planner that declares them."""
MISS_STAGES = (*WAIT_STAGES, *DEADLINE_STAGES, *COUNTING_STAGES)
"""Those of them that an objective has come first in it."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """The future of a laboratory. History is here only as facts: a busy span, an arrival, a level.

    Activities are listed so that every move and precedence leads from an earlier one to a later one.

    Within one instant, things happen in this order: whatever takes time ends; arrivals appear and busy spans
    begin; moves of no length happen one after another, each into a spot that is free by then; whatever takes
    time starts. So Objects never trade places.
    """

    machines: tuple[Machine, ...]
    spots: tuple[Spot, ...]
    routes: Mapping[tuple[SpotId, SpotId], tuple[Route, ...]]
    """The ways between two different spots, quickest first."""
    activities: tuple[Activity, ...]
    moves: tuple[Move, ...]
    objects: tuple[str, ...]
    """The name of each Object."""
    jobs: tuple[Job, ...]
    """The jobs that have not stopped, in order of priority."""
    objective: tuple[Stage, ...]
    precedences: tuple[Precedence, ...] = ()
    limits: tuple[Limit, ...] = ()
    stocks: tuple[Stock, ...] = ()
    refill_options: tuple[RefillOption, ...] = ()
    now: int = 0
    """Nothing starts earlier."""
    reached: int = 0
    """The makespan that history has already reached."""

    def __post_init__(self) -> None:
        if any(m.source >= m.target for m in self.moves) or any(p.before >= p.after for p in self.precedences):
            raise ValueError("activities must be listed so that every move and precedence leads forward")

    def routes_between(self, origin: SpotId, destination: SpotId) -> tuple[Route, ...]:
        return (STAY_PUT,) if origin == destination else self.routes.get((origin, destination), ())

    def spots_of(self, move: Move, source_mode: int, target_mode: int) -> tuple[SpotId, SpotId]:
        """Where a move starts and ends under those modes."""
        return (
            self.activities[move.source].modes[source_mode].outputs[move.source_port],
            self.activities[move.target].modes[target_mode].inputs[move.target_port],
        )

    def routes_for(self, move: Move, source_mode: int, target_mode: int) -> tuple[Route, ...]:
        if move.pairs is not None and (source_mode, target_mode) not in move.pairs:
            return ()
        return self.routes_between(*self.spots_of(move, source_mode, target_mode))

    @cached_property
    def moves_in(self) -> list[list[MoveId]]:
        """For each activity, the move into each of its input ports."""
        found = [[0] * len(activity.modes[0].inputs) for activity in self.activities]
        for index, move in enumerate(self.moves):
            found[move.target][move.target_port] = index
        return found

    @cached_property
    def moves_out(self) -> list[list[MoveId]]:
        """For each activity, the move out of each of its output ports."""
        found = [[0] * len(activity.modes[0].outputs) for activity in self.activities]
        for index, move in enumerate(self.moves):
            found[move.source][move.source_port] = index
        return found

    @cached_property
    def waits_for(self) -> list[tuple[Precedence, ...]]:
        """For each activity, the precedences that end at it."""
        found: dict[int, list[Precedence]] = {}
        for precedence in self.precedences:
            found.setdefault(precedence.after, []).append(precedence)
        return [tuple(found.get(index, ())) for index in range(len(self.activities))]
