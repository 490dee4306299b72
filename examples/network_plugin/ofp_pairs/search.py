"""Each stage of the objective in turn."""

from ortools.sat.python import cp_model

from ofp_pairs.model import PairModel
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.reduction import Reduction
from ofplang.schedule.contract import Options, Outcome, Result
from ofplang.schedule.model import Problem


def solve(problem: Problem, options: Options) -> Result:
    reduction = Reduction(problem, pools=False)
    network, _ = reduction.network()
    model, best = PairModel(network), options.start
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.catch_sigint_signal = 1, False
    for cost in map(model.total, network.objective):
        model.minimize(cost)
        solver.parameters.max_time_in_seconds = options.seconds_left()
        status = cp_model.UNKNOWN if options.should_stop() else solver.solve(model)
        if status == cp_model.INFEASIBLE:
            return Result(Outcome.INFEASIBLE)
        if status != cp_model.OPTIMAL:
            return Result(Outcome.FEASIBLE if best else Outcome.UNKNOWN, best)
        found = reduction.schedule(model.solution(solver))
        best = found if best is None or worth(problem, found) < worth(problem, best) else best
        model.add(cost <= solver.value(cost))
    return Result(Outcome.OPTIMAL, best)
