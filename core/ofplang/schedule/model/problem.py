"""What a planner is asked to solve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.model.lab import STAY_PUT, Machine, RefillOption, Route, Spot, SpotId, Stock
from ofplang.schedule.model.limits import Limit, MinGap, Spread
from ofplang.schedule.model.work import Activity, ActivityId, Job, JobId, Move, MoveId, Precedence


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
    LATENESS = "lateness"
    URGENT_COMPLETION_SUM = "urgent_completion_sum"
    PARKINGS = "parkings"


WAIT_STAGES = (Stage.WORST_MISS, Stage.TOTAL_MISS)
"""Of the soft longest waits and gaps."""
DEADLINE_STAGES = (Stage.WORST_TARDINESS, Stage.TOTAL_TARDINESS)
COUNTING_STAGES = (Stage.LIMITS_MISSED, Stage.TIME_MISSED)
"""Of all soft limits. They take the place of the other four for a planner that declares them."""
MISS_STAGES = (*WAIT_STAGES, *DEADLINE_STAGES, *COUNTING_STAGES)
"""Those of them that an objective has come first in it."""
PRIORITY_STAGES = (Stage.LATENESS, Stage.URGENT_COMPLETION_SUM)
"""They come next, once for each of `priority_stages`. The stated objective follows, and any `PARKINGS` come last."""


class PriorityStage(NamedTuple):
    stage: Stage
    priority: int
    jobs: tuple[JobId, ...]
    """Those that it counts."""


def priority_stages(jobs: Sequence[Job]) -> list[PriorityStage]:
    """For each priority, from the highest: how late its jobs are and, unless it is the lowest, when they end."""
    by_priority: dict[int, list[JobId]] = {}
    for index, job in enumerate(jobs):
        by_priority.setdefault(job.priority, []).append(index)
    found = []
    for priority, peers in sorted(by_priority.items(), reverse=True):
        if with_due := tuple(job for job in peers if jobs[job].due is not None):
            found.append(PriorityStage(Stage.LATENESS, priority, with_due))
        found.append(PriorityStage(Stage.URGENT_COMPLETION_SUM, priority, tuple(peers)))
    return found[:-1]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """The future of a laboratory. History is here only as facts: a busy span, an arrival, a level.

    Activities are listed so that every move, precedence and minimum gap leads from an earlier one to a later one.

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
    """The jobs that have not stopped, in the order in which their promises are kept within one priority."""
    objective: tuple[Stage, ...]
    precedences: tuple[Precedence, ...] = ()
    limits: tuple[Limit, ...] = ()
    min_gaps: tuple[MinGap, ...] = ()
    spreads: tuple[Spread, ...] = ()
    states: tuple[str, ...] = ()
    """The name of each state that a device can be in."""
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
        source, target = (
            self.activities[move.source].modes[source_mode],
            self.activities[move.target].modes[target_mode],
        )
        origin, destination = source.outputs[move.source_port], target.inputs[move.target_port]
        if origin == destination:
            return () if source.parks or target.parks else (STAY_PUT,)
        return () if move.unparks and not source.parks else self.routes.get((origin, destination), ())

    @property
    def stated_stages(self) -> slice:
        """Where in the objective the stages are that a plan states. Other tools know only those."""
        leading = sum(stage in MISS_STAGES or stage in PRIORITY_STAGES for stage in self.objective)
        return slice(leading, len(self.objective) - (Stage.PARKINGS in self.objective))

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

    @cached_property
    def steps_before(self) -> list[list[ActivityId]]:
        """For each activity, the steps that its precedences and minimum gaps count from."""
        found = [[precedence.before for precedence in precedences] for precedences in self.waits_for]
        for gap in self.min_gaps:
            if gap.since:
                found[gap.until.of].append(gap.since.of)
        return found

    @cached_property
    def gaps_into(self) -> dict[ActivityId, list[MinGap]]:
        """For the activities that have any, the minimum gaps that end at them."""
        found: dict[ActivityId, list[MinGap]] = {}
        for gap in self.min_gaps:
            found.setdefault(gap.until.of, []).append(gap)
        return found
