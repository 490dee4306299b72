"""The greedy planner, as the pipeline calls it."""

from __future__ import annotations

from ofp_greedy.construct import build
from ofplang.schedule.contract import Feature, Options, Outcome, Result, features_needed
from ofplang.schedule.model import Problem


def solve(problem: Problem, options: Options) -> Result:
    if features_needed(problem).isdisjoint({Feature.SPREADS, Feature.PARKING, Feature.BATCHES}):
        schedule = build(problem, options)
    else:
        from ofp_greedy.attempts import Attempts  # Start-up time counts.

        schedule = Attempts(problem, options).run()
    return Result(Outcome.FEASIBLE if schedule else Outcome.UNKNOWN, schedule)
