"""Large-neighbourhood search: solving time windows at random, on every core, as large as the solver can finish."""

from __future__ import annotations

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

from ortools.sat.python import cp_model

from ofp_cpsat.model import Model
from ofp_cpsat.running import light_solver, run
from ofp_cpsat.variables import OutOfTime
from ofplang.schedule.analysis.neighbourhood import Neighbourhood
from ofplang.schedule.analysis.objective import worth
from ofplang.schedule.analysis.slack import slack
from ofplang.schedule.analysis.spreads import shortest_in, with_spreads_from
from ofplang.schedule.analysis.stocks import without_needless_refills
from ofplang.schedule.contract import Cancel, Options, Outcome, Result
from ofplang.schedule.interruptible import result_of
from ofplang.schedule.model import Problem, Schedule
from ofplang.schedule.network import Solution

_FIRST_SIZE, _LEAST_SIZE = 110, 20
"""Events in a window."""
_WORK_PER_WINDOW = 0.015
"""In CP-SAT's deterministic time."""
_SECONDS_PER_WINDOW = 0.4
_STAGE_WEIGHT = 1000
"""A window has one objective, so the stage that it is to lower outweighs those after it by so much."""
_EFFORT_PER_WORK, _EFFORT_PER_EVENT, _EFFORT_PER_WINDOW = 5, 30e-6, 0.03
"""Rough seconds for solving, for cutting and pasting, and for building the model."""


def solve(problem: Problem, options: Options) -> Result:
    if options.start is None:
        return Result(Outcome.UNKNOWN)
    problem = with_spreads_from(problem, shortest_in(problem, options.start))
    search = _WindowSearch(problem, replace(options, cancel=Cancel(options.cancel)), options.start)
    workers = options.workers if options.seed is None else 1
    with ThreadPoolExecutor(workers) as threads:
        try:
            for worker in [threads.submit(search.work) for _ in range(workers)]:
                result_of(worker)
        finally:
            search.options.cancel.set()
    return Result(Outcome.FEASIBLE, search.best, statistics={"deterministic_time": search.work_done})


def _stage_to_lower(window: Neighbourhood, chance: Random) -> int:
    """The stage of time, or an earlier one to which this window adds."""
    earlier = enumerate(window.network.objective[: window.leading])
    lowerable = [stage for stage, cost in earlier if 0 < window.start.value(cost) == cost.cap]
    return chance.choice([*lowerable, window.leading]) if lowerable else window.leading


class _WindowSearch:
    """Each worker starts from the best schedule of the moment, so a gain can be lost to a greater one."""

    def __init__(self, problem: Problem, options: Options, start: Schedule) -> None:
        self.problem, self.options = problem, options
        self.best, self.worth = start, worth(problem, start)
        self.size: float = _FIRST_SIZE
        self.work_done = 0.0
        self.lock = threading.Lock()

    def work(self) -> None:
        options, effort = self.options, self.options.effort
        chance = Random(options.seed)
        while effort > 0 and not options.should_stop() and (room := slack(self.problem, self.best)):
            if not (ranks := room.any_stretch(round(self.size), chance)):
                return
            window = Neighbourhood(room, ranks)
            try:
                solved, work = self._solve(window, _stage_to_lower(window, chance), chance.randrange(2**30))
            except OutOfTime:
                return
            effort -= work * _EFFORT_PER_WORK + len(room.events) * _EFFORT_PER_EVENT + _EFFORT_PER_WINDOW
            if solved and (found := window.paste(solved)):
                self._offer(found)

    def _solve(self, window: Neighbourhood, stage: int, seed: int) -> tuple[Solution | None, float]:
        options, model = self.options, self._model(window, stage)
        deadline = (
            min(options.deadline, time.monotonic() + _SECONDS_PER_WINDOW) if options.seed is None else options.deadline
        )
        solver = light_solver(replace(options, deadline=deadline), _WORK_PER_WINDOW, seed)
        status = run(solver, model.terms.model, options.should_stop)
        self.work_done += (work := solver.response_proto.deterministic_time)
        growth = 1.1 if status == cp_model.OPTIMAL else 0.9
        self.size = max(_LEAST_SIZE, min(len(window.slack.events), self.size * growth))
        return model.solution(solver.value) if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None, work

    def _model(self, window: Neighbourhood, stage: int) -> Model:
        """The stages after that one may grow."""
        costs = [cost._replace(cap=None) if at > stage else cost for at, cost in enumerate(window.network.objective)]
        model = Model(replace(window.network, objective=tuple(costs)), window.start, self.options.should_stop)
        lowered, *later = model.costs[stage:]
        model.terms.model.minimize(_STAGE_WEIGHT * lowered + sum(later) if later else lowered)
        return model

    def _offer(self, schedule: Schedule) -> None:
        schedule = without_needless_refills(self.problem, schedule)
        found = worth(self.problem, schedule)
        with self.lock:
            if found <= self.worth:
                is_gain, self.best, self.worth = found < self.worth, schedule, found
                if is_gain and self.options.on_schedule:
                    self.options.on_schedule(schedule)
