"""One run on a virtual clock. The live run makes every decision: this moves its clock, and stands in for people."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from ofplang.schedule.documents import Data, load, read_environment
from ofplang.schedule.documents.overruns import LIVE_DEFAULT
from ofplang.schedule.execution.overruns import Overruns
from ofplang.schedule.live.executors.simulate import Simulator
from ofplang.schedule.live.executors.simulated_readings import ChosenReadings
from ofplang.schedule.live.replanning.creating import NewRun
from ofplang.schedule.live.replanning.planning import Search
from ofplang.schedule.live.replanning.proposals import Situation
from ofplang.schedule.live.replanning.worker_calls import answer_for
from ofplang.schedule.live.service import notices
from ofplang.schedule.live.service.commands import obey
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.retirement import OF_A_PAST_JOB
from ofplang.schedule.live.state.run import Serving
from ofplang.schedule.live.store.log import unpack

MAX_RUNS = 10_000
MOST_IDLE_REPLANS = 200
"""A run that replans so often in a row, with no work started or ended, is taken to have stalled."""
MOST_ATTEMPTS = 100
"""Work that has failed so often cannot be done, and nobody retries it."""
_UNTIMED = Search(math.inf)
"""A time limit would make a run depend on the speed of the computer."""
_PROGRESS = (EventKind.STARTED, EventKind.COMPLETED, EventKind.FAILED)


class Conditions(NamedTuple):
    """What goes wrong in a run, and what its steps read."""

    seed: int = 0
    delay: float | None = None
    """Work takes up to this share longer. If None, it is late by up to its `x-overrun`."""
    failure: float = 0
    """The chance that an attempt fails."""
    repair_time: float = 0
    """How long after a failure a person retries the work, in the environment's unit."""
    chances: Mapping[str, float] = {}
    values: Mapping[str, list[Any]] = {}
    """These two are those of `ChosenReadings`."""

    def of_run(self, number: int) -> Conditions:
        """With a seed that no other run has, in a simulation with this seed or with another."""
        return self._replace(seed=self.seed * MAX_RUNS + number)


class PlayedRun(NamedTuple):
    events: list[Event]
    end: float
    """When the last thing happened."""
    stall: list[str] | None
    """Why it did not finish, or None if it did."""

    @property
    def unprotected(self) -> list[Data]:
        """The limits that any of its plans named as unprotected."""
        told = (event for event in self.events if event.kind is EventKind.LIMIT_UNPROTECTED)
        return [limit for event in told for limit in event.data["limits"]]


def play(new: NewRun, conditions: Conditions) -> PlayedRun:
    """Go on until nothing more can happen. Replans take no time on the run's clock."""
    return _Player(new, conditions).play()


class _Repair(NamedTuple):
    time: float
    work: str
    attempt: int


class _Player:
    def __init__(self, new: NewRun, conditions: Conditions) -> None:
        state, delay = new.state, conditions.delay
        overruns = Overruns(read_environment(load(state.environment)), LIVE_DEFAULT)
        chosen = ChosenReadings(conditions.chances, conditions.values)
        simulator = Simulator(conditions.seed, overruns if delay is None else delay, conditions.failure, (), chosen)
        self._run = Run(state, unpack(new.packed_plan), simulator, self._archive)
        self._events = list(new.events)
        self._repair_time = conditions.repair_time
        self._repairs: deque[_Repair] = deque()
        self._idle_replans = 0

    def play(self) -> PlayedRun:
        run = self._run
        run.record(EventKind.SERVED, Serving("simulate", simulated=True, speed=1)._asdict())
        while True:
            run.advance()
            self._take_events()
            next_repair = self._repairs[0].time if self._repairs else math.inf
            if run.state.finished or self._idle_replans == MOST_IDLE_REPLANS:
                break
            if next_repair <= run.now:
                repair = self._repairs.popleft()
                obey(run, "retry", {"work": repair.work, "attempt": repair.attempt}, "a simulated person")
            elif run.wish or run.quick_wish:
                self._replan()
            elif (time := min(run.next_time(), next_repair)) < math.inf:
                run.now = max(run.now, time)
            else:
                break
        return PlayedRun(self._events, run.now, None if run.state.finished else self._why_stalled())

    def _replan(self) -> None:
        """Every plan here is made in the same way, so no search need follow a quick one."""
        run = self._run
        if quick_wish := run.take_quick_wish():
            run.want_plan(quick_wish)
        reason = run.take_wish() or ""
        self._take_events()
        search = _UNTIMED._replace(keeps_order=run.keeps_order)
        answer = answer_for(Situation(run.state, run.plan, run.now, self._archive), search, None)
        run.conclude(answer, run.state.seq, reason)
        self._idle_replans += 1

    def _take_events(self) -> None:
        events, _ = self._run.unwritten()
        self._events += events
        for event in events:
            if event.kind in _PROGRESS:
                self._idle_replans = 0
            if (
                event.kind is EventKind.FAILED
                and not event.data.get("is_retried")
                and event.data["attempt"] < MOST_ATTEMPTS
            ):
                self._repairs.append(_Repair(event.time + self._repair_time, event.data["work"], event.data["attempt"]))

    def _archive(self, job: str | None) -> list[Event]:
        of_past_jobs = (event for event in self._events if event.kind in OF_A_PAST_JOB)
        return [event for event in of_past_jobs if job is None or event.data["job"].lower() == job.lower()]

    def _why_stalled(self) -> list[str]:
        if self._idle_replans == MOST_IDLE_REPLANS:
            return [f"it was replanned {MOST_IDLE_REPLANS} times in a row, and no work started"]
        _, stall = notices.of_stall(self._run.plan, self._run.state)
        return stall["reasons"] or ["no work could start"]
