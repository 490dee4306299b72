"""The call that a planner answers: `solve(problem, options) -> result`."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic, Word
from ofplang.schedule.model import Problem, Schedule


class Cancel:
    """Set from any thread or signal handler to ask for the best schedule so far."""

    def __init__(self, parent: Cancel | None = None) -> None:
        self._parent, self._asked = parent, False

    def set(self) -> None:
        self._asked = True

    @property
    def is_set(self) -> bool:
        return self._asked or (self._parent is not None and self._parent.is_set)


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to search. A planner returns soon after `should_stop()` turns true."""

    deadline: float = math.inf
    """When to return, on the clock of `time.monotonic`."""
    effort: float = math.inf
    """How much work to do, in roughly seconds, counted in a way that does not depend on the clock."""
    seed: int | None = None
    """With a seed, a search that the deadline does not cut short gives the same result every time."""
    workers: int = 1
    start: Schedule | None = None
    """A valid schedule to improve on."""
    previous: Schedule | None = None
    """The plan being replaced. It may be partial, and its times may be out of date."""
    bound: tuple[int, ...] = ()
    """No schedule is lexicographically below this, over the first stages of the objective."""
    cancel: Cancel = field(default_factory=Cancel)
    on_schedule: Callable[[Schedule], None] | None = None
    """To be called with each better schedule."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The planner's own options, parsed, with defaults filled in."""
    memory: dict[Hashable, Any] = field(default_factory=dict)
    """Whatever the planner leaves here, it gets back on its next turn at the same Problem."""

    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    def should_stop(self) -> bool:
        return self.cancel.is_set or time.monotonic() >= self.deadline


class Outcome(Word):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    """Proved: no schedule exists."""
    UNKNOWN = "unknown"
    """Nothing was found, and nothing proved."""


@dataclass(frozen=True)
class Result:
    """What a planner knows when it returns."""

    outcome: Outcome
    schedule: Schedule | None = None
    bound: tuple[int, ...] | None = None
    """No schedule is lexicographically below this, over the first stages of the objective."""
    statistics: Mapping[str, float] = field(default_factory=dict)
    """The core reads `deterministic_time`, `variables`, `constraints`, `encoded_modes` and
    `encoded_transport_options`, and passes the rest on."""
    notes: tuple[Diagnostic, ...] = ()
    """Warnings for the user."""
    passes: bool = False
    """Whether an improver could not begin yet, and wants this turn later."""

    def __post_init__(self) -> None:
        if (self.schedule is not None) != (self.outcome in (Outcome.OPTIMAL, Outcome.FEASIBLE)):
            raise ValueError(f"a result that is {self.outcome} must have {'no' if self.schedule else 'a'} schedule")


Solve = Callable[[Problem, Options], Result]
