"""Sharing the time between the chosen planner and the improvers.

Turns are measured in effort, not on the clock, so that a seeded run takes the same turns every time.
"""

from __future__ import annotations

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from ofplang.schedule.analysis.objective import stage_values
from ofplang.schedule.contract import Outcome, Planner, Result, Role
from ofplang.schedule.model import Problem
from ofplang.schedule.planning.calling import Caller
from ofplang.schedule.planning.repeats import was_cut_short

_TINY = 20
"""With so few activities, a proof takes less time than an improver needs to load."""
_SMALL, _MEDIUM, _NARROW_GAP = 100, 600, 0.03
"""A proof is often quick for a small number of activities, and for a medium one that is so near its bound."""
_PROVING_SHARE, _LEAST_SHARE = 0.6, 0.06
"""Of all effort: for the exact planner when a proof is likely, and for anyone at all."""
_FINISHING = 0.25
"""The effort of a finisher."""
_PAUSE = 0.1
"""Seconds before improvers that have passed are asked again."""
_PATIENCE = 6
"""With no exact planner, the search ends once it has gone this many times as long as its last gain took."""


@dataclass(eq=False)
class _Participant:
    planner: Planner
    effort: float
    """For its next turn."""
    spent: float = 0.0
    gain: float = math.inf
    """The share of the objective that its recent turns took off, for each unit of effort."""
    has_gained: bool = False
    memory: dict[Hashable, Any] = field(default_factory=dict)


def search(caller: Caller, problem: Problem) -> bool:
    """Search until the gap is closed or time is up. Returns whether the Problem is proved to have no schedule."""
    rounds, chosen = _Rounds(caller, problem), caller.chosen
    if chosen.role is Role.IMPROVER:
        rounds.improve_alone()
    elif chosen.takes_turns:
        rounds.take_turns(_Participant(chosen, 1.0))
    else:
        # A planner that is called only once gains from a good start, but must keep most of the time.
        if len(problem.activities) > _TINY:
            rounds.improve(min(len(problem.activities) / 100, 5), share_of_time=0.3)
        rounds.run_turn(_Participant(chosen, math.inf))
    rounds.finish()
    return rounds.infeasible


class _Rounds:
    def __init__(self, caller: Caller, problem: Problem) -> None:
        self.caller, self.incumbent, self.problem = caller, caller.incumbent, problem
        improvers = [caller.chosen] * (caller.chosen.role is Role.IMPROVER) + caller.assistants(Role.IMPROVER)
        size = len(problem.activities)
        self.improvers = [_Participant(planner, min(size / 800, 0.3 + size / 2000) + 0.02) for planner in improvers]
        self.finishers = caller.assistants(Role.FINISHER)
        kept_back = min(_FINISHING, caller.options.seconds_left() / 50) if self.finishers else 0
        self.deadline = caller.options.deadline - kept_back
        self.spent = self.last_gain = 0.0
        self.passed: list[_Participant] = []
        """Since the last turn that was taken."""
        self.infeasible = False
        self.can_prove = True
        """False once the exact planner has finished a search whose result proves nothing. Another would not either."""

    def improve_alone(self) -> None:
        """With no exact planner to go on to, improvers that pass are waited for."""
        self.improve(math.inf)
        while self.passed and self._goes_on():
            time.sleep(_PAUSE)
            self.passed = []
            self.improve(math.inf)

    def improve(self, effort: float, share_of_time: float = 1) -> None:
        until = time.monotonic() + self.caller.options.seconds_left() * share_of_time
        while (participant := self._best_improver()) and self.spent < effort and self._goes_on(until):
            self.last_gain = self.last_gain or participant.effort
            if self.spent > _PATIENCE * self.last_gain:
                return
            self.run_turn(participant, until)

    def take_turns(self, exact: _Participant) -> None:
        while self._goes_on() and exact.planner.name not in self.caller.failed:
            is_proving = self._proof_is_likely() and exact.spent <= _PROVING_SHARE * self.spent
            is_due = is_proving or self._is_starved(exact)
            self.run_turn(exact if is_due else self._best_improver() or exact)

    def finish(self) -> None:
        """The plan being replaced is left as it is."""
        best = self.incumbent.best
        for planner in self.finishers if self.spent and best and best.planner else ():
            if not self.caller.options.should_stop():
                deadline = min(self.caller.options.deadline, self._end_of_turn(_FINISHING))
                self.caller.contribute(planner, self.problem, effort=_FINISHING, deadline=deadline)

    def run_turn(self, participant: _Participant, until: float = math.inf) -> None:
        if not self._goes_on():
            return
        caller, incumbent, planner, seed = self.caller, self.incumbent, participant.planner, self.caller.options.seed
        before, began = incumbent.best, time.monotonic()
        deadline = min(self.deadline, until, self._end_of_turn(1.5 * participant.effort + 0.5))
        if seed is None and planner.role is Role.IMPROVER:
            participant.effort = min(participant.effort, 0.7 * (deadline - began) + 0.01)
        turn_seed = None if seed is None else (seed + 7919 * len(caller.phases)) % 2**31
        result = caller.contribute(
            planner,
            self.problem,
            effort=participant.effort,
            bound=incumbent.bound,
            seed=turn_seed,
            deadline=deadline,
            memory=participant.memory,
        )
        self.passed = [*self.passed, participant] if result.passes else []
        if result.passes:
            return
        if planner.role is Role.EXACT:
            self._note_proof(planner, result)
        self._record(
            participant, _gain(before.worth.values, incumbent.best.worth.values) if before and incumbent.best else 0
        )

    def _end_of_turn(self, seconds: float) -> float:
        """Effort is only a guess at time, so the clock ends a long turn, unless the run must be repeatable."""
        return time.monotonic() + seconds if self.caller.options.seed is None else math.inf

    def _note_proof(self, planner: Planner, result: Result) -> None:
        self.infeasible = result.outcome is Outcome.INFEASIBLE
        self.can_prove = not was_cut_short(result)
        is_optimal = result.outcome is Outcome.OPTIMAL
        bound = stage_values(self.problem, result.schedule) if result.schedule and is_optimal else result.bound
        self.incumbent.claim(tuple(bound or ())[: len(self.problem.objective)], planner.name)

    def _record(self, participant: _Participant, gain: float) -> None:
        """Turns grow. An exact planner's grow fastest, since it starts afresh each time."""
        rate = gain / participant.effort
        participant.gain = rate if participant.gain == math.inf else (3 * rate + participant.gain) / 4
        participant.has_gained |= gain > 0
        participant.spent += participant.effort
        self.spent += participant.effort
        self.last_gain = self.spent if gain else self.last_gain
        participant.effort *= 2.5 if participant.planner.role is Role.EXACT else 1.4

    def _best_improver(self) -> _Participant | None:
        """Whoever has gained most lately, unless another has been starved."""
        participants = [
            participant
            for participant in self.improvers
            if participant.planner.name not in self.caller.failed and participant not in self.passed
        ]
        if self.incumbent.best is None or not participants:
            return None
        starved = list(filter(self._is_starved, participants))
        return max(starved or participants, key=lambda participant: (participant.gain, -participant.spent))

    def _is_starved(self, participant: _Participant) -> bool:
        """Whether its next turn would still leave it short of its share."""
        share = max(_LEAST_SHARE, participant.planner.share * participant.has_gained)
        return participant.spent + participant.effort < share * (self.spent + participant.effort)

    def _proof_is_likely(self) -> bool:
        best = self.incumbent.best
        gap = _gain(best.worth.values, self.incumbent.bound) if best else 0
        return len(self.problem.activities) <= (_MEDIUM if gap < _NARROW_GAP else _SMALL)

    def _goes_on(self, until: float = math.inf) -> bool:
        is_over = self.caller.options.cancel.is_set or time.monotonic() >= min(until, self.deadline)
        return self.can_prove and not (is_over or self.infeasible or self.incumbent.is_closed)


def _gain(before: tuple[int, ...], after: tuple[int, ...]) -> float:
    """The share by which the first stage that differs is lower. It counts less after each that is not zero."""
    stages = enumerate((old, new) for old, new in zip(before, after, strict=True) if old)
    return next(((old - new) / old / 100**stage for stage, (old, new) in stages if old > new), 0.0)
