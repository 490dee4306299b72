"""The best schedules so far, and what is claimed about the best there can be."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from ofplang.schedule.analysis.bounds import lower_bound, thorough_bound
from ofplang.schedule.analysis.objective import Worth, worth
from ofplang.schedule.diagnostics import Diagnostic, warning
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.planning.request import Judge, Progress, Request
from ofplang.schedule.planning.stats import SolutionEvent


class Candidate(NamedTuple):
    worth: Worth
    schedule: Schedule
    planner: str | None
    """None for the plan being replaced."""


class Incumbent:
    def __init__(self, problem: Problem, request: Request, judge: Judge) -> None:
        self.problem, self.request, self.judge = problem, request, judge
        self.began = time.monotonic()
        self.candidates: list[Candidate] = []
        """Each at least as good as the one before."""
        self.claims: dict[str, tuple[int, ...]] = {}
        """The highest bound that each planner has reported."""
        self.diagnostics: list[Diagnostic] = []
        self.history: list[SolutionEvent] = []
        self._shown: Worth | None = None
        self._thorough_bound: tuple[int, ...] = ()

    @property
    def best(self) -> Candidate | None:
        return self.candidates[-1] if self.candidates else None

    @property
    def bound(self) -> tuple[int, ...]:
        least = self._thorough_bound or lower_bound(self.problem)
        return max([least, *(claim + least[len(claim) :] for claim in self.claims.values())])

    @property
    def is_closed(self) -> bool:
        return self.best is not None and self.best.worth.values <= self.bound

    def raise_bound(self, should_stop: Callable[[], bool]) -> None:
        """Worth its time only before a search."""
        if not self.is_closed:
            self._thorough_bound = thorough_bound(self.problem, should_stop)

    def offer(self, schedule: Schedule, planner: str | None, *, wins_ties: bool = False) -> None:
        """Keep a schedule if it is strictly better, so that the earlier of two equal ones stands."""
        found = worth(self.problem, schedule)
        if not found.hard_misses and (
            self.best is None or found < self.best.worth or (wins_ties and found == self.best.worth)
        ):
            self.candidates = [*self.candidates[:2], *self.candidates[2:][-2:], Candidate(found, schedule, planner)]
            self.show(found)

    def claim(self, bound: tuple[int, ...], planner: str) -> None:
        self.claims[planner] = max(bound, self.claims.get(planner, ()))
        self.show(None)

    def show(self, found: Worth | None) -> None:
        if found and (self._shown is None or found < self._shown):
            self._shown = found
            if self.request.collect_solutions:
                self.history.append(SolutionEvent(time.monotonic() - self.began, found.values, self.bound[0]))
        if self.request.on_progress:
            self.request.on_progress(Progress(self._shown and self._shown.values, self.bound))

    def passes(self, schedule: Schedule, planner: str | None) -> bool:
        """The plan being replaced may simply have become impossible. Anyone else is at fault."""
        broken = self.judge(schedule)
        if broken and planner:
            more = f" (and {len(broken) - 1} more)" if len(broken) > 1 else ""
            self.report_fault(planner, f"returned a schedule that the verifier rejects: {broken[0]}{more}")
        return not broken

    def drop_false_claims(self, verified: Worth) -> None:
        for planner, claim in list(self.claims.items()):
            if verified.values[: len(claim)] < claim:
                self.report_fault(
                    planner, f"claimed that no plan is better than {list(claim)}, but one has {list(verified.values)}"
                )

    def report_fault(self, planner: str, fault: str) -> None:
        self.claims.pop(planner, None)
        self.diagnostics.append(warning("planner_failed", f"planner {planner} {fault}"))
