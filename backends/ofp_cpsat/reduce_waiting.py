"""Among equally good schedules, one in which Objects wait less on instruments."""

from __future__ import annotations

from ortools.sat.python import cp_model

from ofp_cpsat.model import Model
from ofp_cpsat.running import run, thorough_solver
from ofp_cpsat.variables import OutOfTime
from ofplang.schedule.analysis.reduction import Reduction
from ofplang.schedule.analysis.settling import settle, waits
from ofplang.schedule.analysis.successions import count_pairs
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.model import Problem
from ofplang.schedule.network import network_of

_MOST_ACTIVITIES, _MOST_PAIRS = 200, 1200
"""With more, the effort would be gone before anything was found."""
_WORK_PER_EFFORT = 0.25


def solve(problem: Problem, options: Options) -> Result:
    if options.start is None or len(problem.activities) > _MOST_ACTIVITIES:
        return Result(Outcome.UNKNOWN)
    if count_pairs(network_of(problem)) > _MOST_PAIRS:
        return Result(Outcome.UNKNOWN)
    reduction = Reduction(problem, symmetry=False)
    network, start = reduction.network(settle(problem, options.start), len(problem.objective))
    try:
        model = Model(network, start, options.should_stop)
    except OutOfTime:
        return Result(Outcome.UNKNOWN)
    times = model.variables.times
    model.terms.model.minimize(
        sum(times[until].expression - times[since].expression for since, until in waits(problem))
    )
    solver = thorough_solver(options, options.effort * _WORK_PER_EFFORT)
    if run(solver, model.terms.model, options.should_stop) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Result(Outcome.UNKNOWN)
    statistics = {"deterministic_time": solver.response_proto.deterministic_time}
    return Result(Outcome.FEASIBLE, reduction.schedule(model.solution(solver.value), options.start), None, statistics)
