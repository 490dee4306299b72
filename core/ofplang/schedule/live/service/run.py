"""Every decision about a served run. It writes nothing: it is told the time, and it yields events."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.documents.document import Edge
from ofplang.schedule.execution import work
from ofplang.schedule.live.dispatch.alarms import Alarms, end_of_rest, overdue_at
from ofplang.schedule.live.dispatch.dispatcher import Caution, Dispatcher
from ofplang.schedule.live.dispatch.expected import as_expected
from ofplang.schedule.live.dispatch.expiries import Expiries
from ofplang.schedule.live.dispatch.overtaking import overtaken
from ofplang.schedule.live.dispatch.spreads import Spreads
from ofplang.schedule.live.executors.contract import Executor, Forecast, Forecaster
from ofplang.schedule.live.executors.scripts import SCRIPT_EXECUTOR, script_of
from ofplang.schedule.live.replanning.answers import Answer, announcement
from ofplang.schedule.live.replanning.effects import effect_of
from ofplang.schedule.live.replanning.expanding import check_expands
from ofplang.schedule.live.service import notices
from ofplang.schedule.live.service.endings import ending, for_each_step
from ofplang.schedule.live.service.simulated_reports import simulated_reports
from ofplang.schedule.live.state.apply import apply
from ofplang.schedule.live.state.decisions import is_overturned, is_read, overturned_jobs
from ofplang.schedule.live.state.events import Change, Event, EventKind
from ofplang.schedule.live.state.messages import sentence
from ofplang.schedule.live.state.plan import Plan, PlanDecision, PlanTask, is_to_do
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.retirement import Archive, finished_jobs, retirement_of
from ofplang.schedule.live.state.run import Attempt, State, Status
from ofplang.schedule.live.state.step_data import inputs_from, steps_read
from ofplang.schedule.live.store.log import unpack
from ofplang.schedule.phrases import listed

_EDGES: dict[EventKind, Edge] = {EventKind.STARTED: "start", EventKind.COMPLETED: "end"}
_WITH_READINGS = (EventKind.COMPLETED, EventKind.REPORTED, EventKind.ACCEPTED)
SOON = 100
"""A limit runs out soon if it does within so many times the longest search."""


class Run:
    def __init__(self, state: State, plan: Plan, executor: Executor | Forecaster, archive: Archive) -> None:
        self.state, self.archive = state, archive
        self.now, self.wall = state.time, state.wall
        self.wish: str | None = None
        """Why a new plan is wanted."""
        self.quick_wish: str | None = None
        """Why a plan is wanted at once, ahead of any search: a reading has come that the plan in force only assumes."""
        self.keeps_order = False
        """Whether the last wish to be taken came only from lateness that the plan has a reserve for."""
        self._wants_search = False
        self._causes: list[str] = []
        """What has happened since the plan in force, beyond drift and decisions, that the next one must answer."""
        self.planning = 0
        """The replans that are under way."""
        self.holds = 0
        """Those of them during which nothing is released."""
        self.is_early = False
        """Whether the wall clock has yet to reach the run's `x-start`."""
        self._executor = executor
        self._forecaster = executor if isinstance(executor, Forecaster) else None
        self._considered = self._answered = state.plan_basis
        self._was_overtaken = self._was_resumed = False
        self._is_overturned = False
        """Whether a reading has gone otherwise than the plan in force assumes."""
        self._events: list[Event] = []
        self._plans: dict[int, bytes] = {}
        self._follow(plan)
        if state.revision > state.plan_revision:
            self._want_plan_for("the run has changed since its last plan")

    @property
    def plan(self) -> Plan:
        return self._dispatcher.plan

    @property
    def awaits_a_plan(self) -> bool:
        return bool(self.wish or self.quick_wish or self.planning)

    @property
    def runs_a_script(self) -> bool:
        state = self.state
        return state.allows_scripts and any(state.attempts[key].executor == SCRIPT_EXECUTOR for key in state.running)

    @property
    def is_in_a_hurry(self) -> bool:
        """Whether work is held back for the next plan, or a limit could be missed for the time that a search takes."""
        soon = self.now + SOON * self.state.settings.replan_seconds / self.state.tick_seconds
        is_soon = any(timer.next_time(self.state) < soon for timer in self._limit_timers)
        return bool(self.holds) or self._is_overturned or self._caution is Caution.ONLY_WITHIN_LIMITS or is_soon

    def record(self, kind: EventKind, data: Data, sender: str | None = None) -> Event:
        event = Event(self.state.seq + 1, self.now, self.wall, kind, data, sender)
        self.state = apply(self.state, event)
        self._events.append(event)
        if kind is EventKind.SERVED:  # its speed may be another
            self._follow(self.plan)
        self._dispatcher.observe(event, self.state)
        if kind in (EventKind.STARTED, EventKind.CLAIMED, EventKind.REPORTED):
            together = self.state.attempts[data["work"]].steps_together
            if data["work"] == together[-1]:  # only now has the whole batch had its event
                self._ends.renew(together[0], self.state)
                self._timeouts.renew(together[0], self.state)
        for timer in self._limit_timers if kind in _EDGES else ():
            timer.passed(data["work"], _EDGES[kind], self.state)
        self._heed_readings(self._assumed.get(data.get("work", ""), ()))
        self._was_resumed |= kind is EventKind.RESUMED
        if self.state.revision == event.seq or kind is EventKind.RESUMED:
            self._want_plan_for(sentence(event, self.state))
        return event

    def record_all(self, changes: Iterable[Change], sender: str | None = None) -> list[Event]:
        """Raises `BadReport`, and records nothing, if they have readings with which a workflow cannot go on."""
        changes = list(changes)
        if readings := {data["work"]: data["outputs"] for kind, data in changes if self._decides(kind, data)}:
            check_expands(readings, self.state, self.plan)
        return [self.record(kind, data, sender) for kind, data in changes]

    def unwritten(self) -> tuple[list[Event], dict[int, bytes]]:
        """The events and plans since this was last called. Nobody may hear of them until they are on the disk."""
        taken = self._events, self._plans
        self._events, self._plans = [], {}
        return taken

    def advance(self) -> None:
        """Do all that is due."""
        if self.state.stopped:
            return
        self._heed_the_clock()
        while self._may_release and (together := self._dispatcher.release(self.state, self.now, self._caution)):
            self._start(together)
        self._tell_of_misses()
        self._dispatcher.note_late_work(self.state, self.now)
        if self.state.running:
            return
        if self.state.stopping:
            self.record(EventKind.STOPPED, {"reason": "its work has ended"})
        elif self._may_release and not self.awaits_a_plan and self._dispatcher.next_release() == math.inf:
            self._come_to_rest()

    def next_time(self) -> float:
        if self.state.stopped:
            return math.inf
        return min(
            self._dispatcher.next_release() if self._may_release else math.inf,
            self._dispatcher.next_late(self.state),
            self._ends.next_time(self.state),
            self._timeouts.next_time(self.state),
            *(timer.next_time(self.state) for timer in self._limit_timers),
        )

    def want_plan(self, reason: str, *, keeps_order: bool = False) -> None:
        self.wish = self.wish or reason
        self._wants_search |= not keeps_order

    def take_wish(self) -> str | None:
        self.retire_finished_jobs()
        wish, self.wish = self.wish, None
        self.keeps_order, self._wants_search = not self._wants_search, False
        self._considered = self.state.seq
        return wish

    def take_quick_wish(self) -> str | None:
        wish, self.quick_wish = self.quick_wish, None
        return wish

    def retire_finished_jobs(self) -> None:
        """It is done only before a new plan, so a run that ends with its first jobs keeps them at hand."""
        for job in list(finished_jobs(self.state, self.plan, self.now)):
            self.record(EventKind.RETIRED, retirement_of(job, self.state, self.plan))

    def conclude(self, answer: Answer, basis: int, reason: str) -> None:
        """Take the worker's answer to a wish. If the run has overtaken it, work is held back for the next."""
        if answer.packed_plan and self.adopt(answer, basis, reason):
            return
        if self.state.plan_basis > basis:
            self.want_plan(reason)
            return
        if answer.packed_plan or self.state.revision > basis:
            self._was_overtaken = True
            self.want_plan(reason)
            return
        self._answered, self._was_overtaken = basis, False
        if answer.reasons != self.state.no_plan:
            self.record(EventKind.NO_PLAN, {"reasons": list(answer.reasons)})

    def conclude_quickly(self, answer: Answer, basis: int, reason: str) -> None:
        """Take the answer to a quick wish. A search follows if the work has changed, or if there is no quick plan."""
        old, wish = self.plan, self.wish
        if answer.packed_plan and self.adopt(answer, basis, reason):
            has_changed = any(data["as_assumed"] is False for _, data in notices.of_decisions(self.plan, old))
            if wish or has_changed:
                self.want_plan(wish or "it improves on the quick plan after a decision")
        elif answer.packed_plan and self._is_overturned:
            self._was_overtaken, self.quick_wish = True, reason
        else:
            self.want_plan(reason)

    def adopt(self, answer: Answer, basis: int, reason: str, sender: str | None = None) -> Event | None:
        """Bring an answer's changes and plan into force together, and give the event asked for. None if overtaken."""
        if answer.packed_plan is None:
            return self.record_all(answer.changes, sender)[-1]
        plan = unpack(answer.packed_plan)
        if why_not := overtaken(plan, basis, self.state):
            self.record(EventKind.OVERTAKEN, {"reason": why_not})
            return None
        old = self.plan
        asked = self.record_all(answer.changes, sender)[-1:]
        decided = self.record_all(notices.of_decisions(plan, old))
        announced = self._announcement(plan, basis, reason, decided)
        self.wish, self.quick_wish, self._wants_search, self._was_overtaken = None, None, False, False
        self._considered, self._answered = basis, self.state.seq
        self._causes, self._was_resumed = [], False
        planned = self.record(EventKind.PLANNED, announced)
        self._plans[planned.seq] = answer.packed_plan
        self._follow(plan)
        for job in sorted(self.state.withdrawn):  # the old plan is the last to list what it leaves undone
            self.record(EventKind.RETIRED, retirement_of(job, self.state, old))
        self.record_all(notices.of_new_plan(plan, old, self.state))
        return asked[0] if asked else planned

    @property
    def _may_release(self) -> bool:
        return not (self.holds or self.is_early or self.state.paused or self.state.stopping or self.state.stopped)

    @property
    def _caution(self) -> Caution:
        state = self.state
        if self._was_overtaken or (state.urgent_revision > max(self._answered, state.plan_revision)):
            return Caution.ONLY_WITHIN_LIMITS
        is_out_of_date = self._is_overturned or state.urgent_revision > state.plan_revision
        return Caution.NO_NEW_LIMITS if is_out_of_date else Caution.NONE

    def _announcement(self, plan: Plan, basis: int, reason: str, decided: list[Event]) -> Data:
        """Why a new plan comes, and what it changes.

        Lateness that the run had already is no effect of an outage or a new job, but it is that of a pause.
        """
        state, before = self.state, self.plan
        causes = [*self._causes, *(sentence(one, state) for one in decided if one.data["as_assumed"] is False)]
        if causes and not self._was_resumed:
            before = as_expected(before, state, plan.document["now"], heeds_downtime=False)
        change = {"effect": effect_of(plan, before, state), "is_routine": not self._causes}
        return announcement(plan, state, basis, listed(causes) or reason) | change

    def _want_plan_for(self, cause: str) -> None:
        self._causes.append(cause)
        self.want_plan(cause)

    def _follow(self, plan: Plan) -> None:
        self._dispatcher = Dispatcher(plan, self.state, self.want_plan)
        self._ends = Alarms(self._end_of, self.state)
        self._timeouts = Alarms(overdue_at, self.state)
        self._limit_timers = Expiries(plan, self.state, self.want_plan), Spreads(plan, self.state, self.want_plan)
        self._deciding, self._is_overturned = frozenset(plan.deciding), False
        self._assumed: dict[work.Key, list[PlanDecision]] = {}
        for decision in plan.decisions:
            if decision.is_assumed:
                self._assumed.setdefault(decision.work, []).append(decision)
        for decisions in self._assumed.values():
            self._heed_readings(decisions)

    def _decides(self, kind: EventKind, data: Data) -> bool:
        """A skip comes with a plan, which shows that its readings will do."""
        return kind in _WITH_READINGS and "outputs" in data and data["work"] in self._deciding

    def _heed_readings(self, assumed: Iterable[PlanDecision]) -> None:
        for decision in assumed:
            if is_read(decision, self.state) and decision.job in self.state.workflows:
                self.quick_wish = self.quick_wish or f"{decision.work} gave {decision.port}, which decides what follows"
                self._is_overturned |= is_overturned(decision, self.state)

    def _forecast(self, attempt: Attempt) -> Forecast | None:
        """None unless a simulator has the attempt, and has yet to report on it. Any step can fail its batch."""
        if not self._forecaster or attempt.executor in (None, SCRIPT_EXECUTOR) or attempt.reported is not None:
            return None
        together = (self.state.attempts[key] for key in attempt.steps_together)
        forecasts = [self._forecaster.forecast(one.key, one.number, one.entry) for one in together]
        return next((forecast for forecast in forecasts if not forecast.report.ok), forecasts[0])

    def _end_of(self, attempt: Attempt, state: State) -> float:
        if forecast := self._forecast(attempt):
            return attempt.start + work.duration_of(attempt.entry) * forecast.stretch
        return end_of_rest(attempt, state)

    def _heed_the_clock(self) -> None:
        while attempt := self._ends.take_due(self.state, self.now):
            if self._forecaster and (forecast := self._forecast(attempt)):
                for said in simulated_reports(self._forecaster, forecast.report, attempt, self.state):
                    with suppress(BadReport):
                        self.record_all(ending(attempt, said, self.state, self.now), f"{attempt.executor} executor")
                        break
            else:
                self.record_all(for_each_step(attempt, EventKind.COMPLETED, {"at": attempt.due}, self.state))
        while attempt := self._timeouts.take_due(self.state, self.now):
            limits = list(self._dispatcher.limits_behind(attempt.key, self.state))
            self.record_all(notices.of_silence(attempt, limits, self.state))
        self._tell_of_misses()

    def _tell_of_misses(self) -> None:
        misses = [miss for timer in self._limit_timers for miss in timer.take_due(self.state, self.now)]
        self.record_all(notices.of_misses(misses, self.state))

    def _start(self, together: list[PlanTask]) -> None:
        """One task, or the steps of a batch."""
        first, serving = together[0], self.state.serving
        is_automatic = self._needs_no_doing(first)
        executor = serving.executor if serving and not is_automatic and self._takes(first) else None
        if not first.batch and script_of(first.entry, self.state) is not None:
            executor = SCRIPT_EXECUTOR
        command, timeout, _, overrun, extensions = first.handling
        retries = min(map(self._retries_left, together))
        # Each plan numbers its batches anew, so the history takes the number of an event.
        batch_number: Entry = {"x-batched": self.state.seq + 1} if first.batch else {}
        for task in together:
            last = self.state.attempts.get(task.key)
            which = {"work": task.key, "attempt": last.number + 1 if last else 1}
            data = {"entry": task.entry | batch_number, "command": command, "executor": executor}
            more: Data = {"timeout": timeout, "retries": retries, "folder": task.folder, "batch": task.batch}
            more |= {"overrun": overrun, "extensions": extensions, "needed": list(self.plan.needed.get(task.key, ()))}
            if task.sources:
                more["inputs"] = inputs_from(task.sources, work.job_of(task.key), self.state)
                more["reads"] = sorted(steps_read(task.sources.values()))
            self.record(EventKind.STARTED, which | data | {name: value for name, value in more.items() if value})
            if is_automatic:
                self.record(EventKind.COMPLETED, which)

    def _retries_left(self, task: PlanTask) -> int:
        last = self.state.attempts.get(task.key)
        if last and last.status is Status.RETRIED and last.retries:
            return min(task.handling.retries, last.retries - 1)
        return task.handling.retries

    def _takes(self, task: PlanTask) -> bool:
        return bool(self._forecaster) or cast(Executor, self._executor).takes(task.entry, task.handling.command)

    def _needs_no_doing(self, task: PlanTask) -> bool:
        """A job's inputs are there from its release, unless they have had to wait their turn."""
        if task.entry["kind"] == work.LOAD:
            return task.entry["job"] not in self.state.loaded_on_request
        return work.is_hand_off(task.entry)

    def _come_to_rest(self) -> None:
        """One more plan may find a way on, and it settles the record's promises and missed limits."""
        state = self.state
        if state.last_report > self._considered:
            self.want_plan("the work has come to rest")
        elif self._has_work_left():
            if not state.stalled:
                self.record(*notices.of_stall(self.plan, state))
        elif not state.finished:
            self.record(EventKind.FINISHED, {})

    def _has_work_left(self) -> bool:
        state = self.state
        waiting = (key for key, task in self.plan.tasks.items() if task.entry.get("job") in state.workflows)
        blocked = any(one.job in state.workflows for one in self.plan.blocked)
        is_held_up = state.failures or state.awaiting_plan or blocked or overturned_jobs(self.plan, state)
        return bool(is_held_up) or any(is_to_do(key, state) for key in waiting)
