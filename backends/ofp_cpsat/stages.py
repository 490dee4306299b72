"""The exact search: the stages of the objective one after another, each from the best schedule so far."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ortools.sat.python import cp_model

from ofp_cpsat.model import Model
from ofp_cpsat.running import aiming_at_the_bound, run, thorough_solver
from ofp_cpsat.unpooled import unpooled_classes
from ofp_cpsat.variables import OutOfTime
from ofplang.schedule.analysis.bounds import lower_bound
from ofplang.schedule.analysis.crossings import viable_modes
from ofplang.schedule.analysis.horizons import count_spans, ever_further
from ofplang.schedule.analysis.objective import stage_values
from ofplang.schedule.analysis.paths import common_period, last_end
from ofplang.schedule.analysis.reduction import Reduction, count_repeats, model_sizes, written_out
from ofplang.schedule.analysis.successions import count_pairs
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.model import Problem
from ofplang.schedule.network import network_of

_ACTIVITIES_PER_EFFORT, _PAIRS_PER_EFFORT = 500, 3000
"""With a start to fall back on, a larger model is not built: it would get no further than presolve."""
_NEAR_THE_BOUND, _WORK_AT_THE_BOUND = 0.03, 0.03
"""Within this share of the bound, so much deterministic time goes into meeting the bound itself."""
_WORK_PER_EFFORT = 0.5
"""CP-SAT's deterministic time runs slower than the clock on scheduling models."""
_MOST_SPANS = 200
"""So few spans of repeating downtime become intervals, which give better bounds than its arithmetic does."""


def solve(problem: Problem, options: Options) -> Result:
    if not all(viable_modes(problem)):
        return Result(Outcome.INFEASIBLE)
    needed = len(problem.activities) / _ACTIVITIES_PER_EFFORT + count_pairs(network_of(problem)) / _PAIRS_PER_EFFORT
    if options.start and needed > min(options.effort, options.seconds_left() + 1):
        return Result(Outcome.FEASIBLE, options.start)
    return _StageSearch(problem, options).result()


class _StageSearch:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        pools, symmetry = (options.settings.get(name) != "off" for name in ("pools", "symmetry"))
        self.reduction = Reduction(problem, pools=pools, symmetry=symmetry)
        self.best = options.start
        self.bound: list[int] = []
        self.statistics = {"deterministic_time": 0.0}
        self.notes: list[Diagnostic] = []

    def result(self) -> Result:
        outcome = Outcome.OPTIMAL
        if self.best is None:
            with suppress(OutOfTime):
                self._find_early_schedule()
        for stage in range(len(self.problem.objective)):
            self.bound.append(self._known_bound(stage))
            if not (self.best and stage_values(self.problem, self.best)[stage] == self.bound[stage]):
                outcome = self._minimise(stage)
            if outcome is not Outcome.OPTIMAL:
                break
        return Result(outcome, self.best, tuple(self.bound) if self.best else None, self.statistics, tuple(self.notes))

    def _find_early_schedule(self) -> None:
        """Among a year's busy spans the solver may find nothing at all, and any schedule rules most of them out."""
        options, (network, _) = self.options, self.reduction.network()
        if all(len(resource.busy) <= _MOST_SPANS for resource in network.resources):
            return
        for until in ever_further(network):
            if self.best or count_spans(network, until) > _MOST_SPANS:
                return
            model = Model(written_out(network, until), None, options.should_stop)
            solver = thorough_solver(options, options.effort * _WORK_PER_EFFORT)
            if run(solver, model.terms.model, options.should_stop) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                self._offer(model, solver.value)
            self.statistics["deterministic_time"] += solver.response_proto.deterministic_time

    def _known_bound(self, stage: int) -> int:
        given = self.options.bound
        applies = len(given) > stage and list(given[:stage]) == self.bound
        return max(lower_bound(self.problem)[stage], given[stage] if applies else 0)

    def _minimise(self, stage: int) -> Outcome:
        options = self.options
        network, start = self.reduction.network(self.best, stage + 1)
        if common_period(network) and count_repeats(network, until := last_end(network, start)) <= _MOST_SPANS:
            network = written_out(network, until)
        try:
            model = Model(network, start, options.should_stop)
        except OutOfTime:
            return Outcome.FEASIBLE if self.best else Outcome.UNKNOWN
        terms, objective, cap = model.terms, model.costs[stage], network.objective[stage].cap
        terms.require(objective >= self.bound[stage])
        terms.model.minimize(objective)
        self._describe(model)
        is_near = cap is not None and cap < self.bound[stage] * (1 + _NEAR_THE_BOUND)
        if is_near and self._run(model, stage, aiming_at_the_bound(options, _WORK_AT_THE_BOUND)) is Outcome.OPTIMAL:
            return Outcome.OPTIMAL
        terms.require(objective >= self.bound[stage])
        return self._run(model, stage, thorough_solver(options, options.effort * _WORK_PER_EFFORT))

    def _run(self, model: Model, stage: int, solver: cp_model.CpSolver) -> Outcome:
        terms, objective, start = model.terms, model.costs[stage], self.best
        status = run(solver, terms.model, self.options.should_stop, lambda value: self._offer(model, value))
        self.statistics["deterministic_time"] += solver.response_proto.deterministic_time
        if status == cp_model.INFEASIBLE:
            if start:
                raise ValueError("CP-SAT calls a model infeasible that its start satisfies")
            return Outcome.INFEASIBLE
        if status == cp_model.OPTIMAL:
            self._offer(model, solver.value)
            self.bound[stage] = solver.value(objective)
            return Outcome.OPTIMAL
        if status == cp_model.FEASIBLE:
            self.bound[stage] = max(self.bound[stage], math.floor(solver.best_objective_bound * (1 - 1e-15) + 0.5))
        return Outcome.FEASIBLE if self.best else Outcome.UNKNOWN

    def _offer(self, model: Model, value: Callable[[Any], int]) -> None:
        found = self.reduction.schedule(model.solution(value), self.best)
        if self.best is None or stage_values(self.problem, found) < stage_values(self.problem, self.best):
            self.best = found
            if self.options.on_schedule:
                self.options.on_schedule(found)

    def _describe(self, model: Model) -> None:
        if "variables" not in self.statistics:
            proto = model.terms.model.proto
            self.statistics |= model_sizes(model.variables.network, len(proto.variables), len(proto.constraints))
            self.notes += unpooled_classes(self.reduction.pooled, len(proto.variables))
