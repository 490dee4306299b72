"""One stage of the objective after another, each in a model as narrow as the best schedule so far allows."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ofp_mip.budget import Budget, Stopped, TooLarge
from ofp_mip.columns import Columns
from ofp_mip.formulation import formulate
from ofp_mip.matrix import Impossible
from ofp_mip.running import LARGEST_SAFE_FACTOR, minimise
from ofp_mip.scale import coarsest_scale
from ofp_mip.solvers.interface import ColumnValues
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.horizons import ever_further
from ofplang.schedule.analysis.objective import stage_values, worth
from ofplang.schedule.analysis.paths import last_end
from ofplang.schedule.analysis.pools import PoolOverfull
from ofplang.schedule.analysis.reduction import Reduction, count_repeats, model_sizes, seen_until, written_out
from ofplang.schedule.analysis.timing import retime
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.diagnostics import Diagnostic, warning
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import Solution

_IMPRECISE = (
    f"planner mip gives no proof where times or amounts span more than {LARGEST_SAFE_FACTOR:,} units, "
    "as its solvers round: use a coarser unit, or cpsat"
)


def solve(problem: Problem, options: Options) -> Result:
    return _Search(problem, options).result()


class _Search:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options, self.reduction = problem, options, Reduction(problem)
        self.best = options.start
        self.values = stage_values(problem, self.best) if self.best else ()
        self.statistics: dict[str, float] = {"nodes": 0}
        self.notes: dict[str, Diagnostic] = {}
        self.is_imprecise = False
        """Whether the last model's numbers were too large for its bound to be believed."""

    def result(self) -> Result:
        """A stage that stays open is held at its best value, so that the later ones can still gain."""
        bound: tuple[int, ...] = ()
        for stage in range(len(self.problem.objective)):
            least = self._minimise(stage)
            if least == math.inf:
                return self._result(Outcome.INFEASIBLE, None)
            if bound == self.values[:stage]:
                bound += (int(least),)
            if self.best is None:
                return self._result(Outcome.UNKNOWN, bound)
        return self._result(Outcome.OPTIMAL if bound == self.values else Outcome.FEASIBLE, bound)

    def _result(self, outcome: Outcome, bound: tuple[int, ...] | None) -> Result:
        return Result(outcome, self.best, bound, self.statistics, tuple(self.notes.values()))

    def _minimise(self, stage: int) -> float:
        """Returns the least that the stage can come to, with those before it no worse than in the best schedule."""
        least: float = self._known_bound(stage)
        try:
            for until in ever_further(self.reduction.network()[0]) if least < self._value(stage) else ():
                if self.best is None:
                    # Any schedule at all makes the next model much narrower.
                    least = self._solve(until, stage, least, any_will_do=True)
                if least < self._value(stage):
                    least = self._solve(until, stage, least, any_will_do=False)
                if least >= self._value(stage):
                    break
                if self.is_imprecise:
                    self._note("model_imprecise", _IMPRECISE)
                    break
        except TooLarge as fault:
            self._note("model_too_large", f"planner mip did not build its model: {fault}; cpsat takes larger plans")
        except Stopped:
            pass
        return least

    def _known_bound(self, stage: int) -> int:
        given, least = self.options.bound, lower_bound(self.problem)[stage]
        return max(least, given[stage]) if len(given) > stage and given[:stage] == self.values[:stage] else least

    def _value(self, stage: int) -> float:
        return self.values[stage] if self.best else math.inf

    def _solve(self, until: int, stage: int, least: float, *, any_will_do: bool) -> float:
        """With the downtime up to `until`. Returns a bound, at least `least`."""
        options = replace(self.options, start=self.best)
        network, start = self.reduction.network(self.best, stage + 1)
        budget, last = Budget(network, options, options.seconds_left()), last_end(network, start)
        budget.allow(count_repeats(network, min(until, last)))
        network = seen_until(network, until) if until < last else written_out(network, last)
        network = replace(network, objective=network.objective[: stage + 1])
        try:
            matrix, columns, goals = formulate(
                network, coarsest_scale(network), start, self.reduction.sequence(start), budget
            )
        except Impossible:
            if self.best:
                raise ValueError("the model leaves no room for its start") from None
            return math.inf
        goal = goals[stage]
        matrix.objective = goal.column
        target = matrix.most(goal.column) if any_will_do else goal.count_within(int(least))
        count, nodes = minimise(matrix, options, target, partial(self._offer, columns))
        sizes = model_sizes(network, len(matrix.names), len(matrix.rows))
        self.statistics = sizes | self.statistics | {"nodes": self.statistics["nodes"] + nodes}
        self.is_imprecise = count is None
        # A bound above a schedule in hand is the solver's mistake.
        return least if count is None or goal.value(count) > self._value(stage) else max(least, goal.value(count))

    def _offer(self, columns: Columns, values: ColumnValues) -> None:
        schedule = self._timed(columns.solution_at(values))
        if schedule is None:
            return
        found = worth(self.problem, schedule)
        if not (found.hard_misses or any(found.broken_promises)) and (self.best is None or found.values < self.values):
            self.best, self.values = schedule, found.values
            if self.options.on_schedule:
                self.options.on_schedule(schedule)

    def _timed(self, rough: Solution) -> Schedule | None:
        """Only the order is taken from the solver. Its times may overlap a little, even too deeply for a pool."""
        with suppress(PoolOverfull):
            return retime(self.problem, self.reduction.schedule(rough, self.best))
        return None

    def _note(self, code: str, message: str) -> None:
        self.notes.setdefault(code, warning(code, message))
