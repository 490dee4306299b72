"""What is known of one combination, and what can be proved of its gain over another."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Word
from ofplang.schedule.model import Stage
from ofplang.schedule.sweeping.parameters import Value
from ofplang.schedule.views.timeline import StageValue


class Verdict(Word):
    BASELINE = "baseline"
    GAIN = "gain"
    LOSS = "loss"
    NO_GAIN = "no_gain"
    UNDECIDED = "undecided"
    MAKES_POSSIBLE = "makes_possible"
    """It has a plan, and the baseline can have none."""


class Gain(NamedTuple):
    """The best possible plan is better than the baseline's by `least` to `most`, in one `stage` of the objective."""

    verdict: Verdict
    stage: str | None = None
    least: int | None = None
    most: int | None = None

    @property
    def proved(self) -> int | None:
        """The part that is certain. It is negative for a loss, and None if nothing is."""
        by_verdict = {Verdict.GAIN: self.least, Verdict.LOSS: self.most, Verdict.NO_GAIN: 0}
        return by_verdict.get(self.verdict)


class Bottleneck(NamedTuple):
    machine: str
    use: float


@dataclass(frozen=True, kw_only=True)
class Row:
    """One combination. Times are in the laboratory's unit."""

    values: dict[str, Value]
    outcome: str
    """That of the search, or `refused` if the inputs could not be planned, or `failed` if its process died."""
    reason: str | None = None
    """Why there is no plan."""
    plan: dict[str, Any] | None = field(default=None, repr=False)
    is_assumed: bool = False
    """Whether its figures rest on assumed outcomes."""
    objective: StageValue | None = None
    """The first stage that the plan states."""
    ranking: tuple[StageValue, ...] = field(default=(), repr=False)
    """The stages that count for more than that one, such as urgent jobs, and then that one."""
    makespan: int | None = None
    time_per_plate: int | None = None
    """The makespan, shared among all the plates of the plan."""
    blocked: int = 0
    """How many Objects and steps the plan leaves out, as they cannot go on."""
    bottleneck: Bottleneck | None = None
    warnings: tuple[str, ...] = ()
    """Of limits that are missed or unprotected, late jobs and blocked work."""
    gain: Gain | None = None


def gain_over(baseline: Row | None, row: Row) -> Gain | None:
    """None if the row has no plan. There is no baseline if the sweep was stopped before that was done."""
    if row is baseline:
        return Gain(Verdict.BASELINE) if row.ranking else None
    if not row.ranking:
        return None
    if baseline and baseline.outcome == "infeasible":
        return Gain(Verdict.MAKES_POSSIBLE)
    if baseline is None or not _do_the_same_work(baseline, row):
        return Gain(Verdict.UNDECIDED)
    for before, after in zip(baseline.ranking, row.ranking, strict=True):
        # A stage's bound holds only once the stages before it are proved, so the first that is not a tie decides.
        least, most = (before.bound or 0) - after.value, before.value - (after.bound or 0)
        if least or most:
            break
    is_last = after is row.ranking[-1]
    return Gain(_verdict(least, most, is_last), after.name, least, most)


def is_time(stage: str | None) -> bool:
    return stage not in (Stage.REPLENISHMENT_COUNT, Stage.LIMITS_MISSED)


def _do_the_same_work(baseline: Row, row: Row) -> bool:
    stages = [[stage.name for stage in one.ranking] for one in (baseline, row)]
    return stages[0] == stages[1] and baseline.blocked == row.blocked


def _verdict(least: int, most: int, is_last: bool) -> Verdict:
    if least > 0:
        return Verdict.GAIN
    if most < 0:
        return Verdict.LOSS
    # A tie in an earlier stage would leave the later ones to decide.
    return Verdict.NO_GAIN if most == 0 and is_last else Verdict.UNDECIDED
