"""Getting new plans from the worker while the loop goes on."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.live.replanning.answers import Answer
from ofplang.schedule.live.replanning.planning import QUICK_PLANNER, QUICKLY, Search
from ofplang.schedule.live.replanning.proposals import Proposal, Reload, Submit
from ofplang.schedule.live.replanning.worker import Worker, WorkerCrashed
from ofplang.schedule.live.replanning.worker_calls import LogPosition, import_planner, make_plan
from ofplang.schedule.live.service.commands import CommandResult, refuse
from ofplang.schedule.live.service.loop import CannotWrite, Loop
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state.events import EventKind
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.folder import Folder

HOLDING_SECONDS = 1
"""The longest search, on the run's clock, for which work is held back."""
PATIENCE_SECONDS = 600
"""How far past its time limit a worker is taken to hang."""
TRIES_AFTER_CRASHES = 3


def search_for(state: State, *, is_in_a_hurry: bool) -> Search:
    seconds = state.settings.replan_seconds
    return Search((min(seconds, HOLDING_SECONDS) if is_in_a_hurry else seconds) / state.speed)


class _WorkerReply(NamedTuple):
    answer: Answer
    basis: int
    """The number of the last event that the answer knows of."""
    was_cut_short: bool


class Replanner:
    """A search is cut short as soon as the run has changed under it, or a command is waiting for the worker.

    The quick plans that follow decisions have a worker of their own, so that they never wait for a search to stop.
    """

    def __init__(self, loop: Loop, folder: Folder) -> None:
        self._loop = loop
        self._folder = folder
        self._worker = Worker(folder)
        self._quick_worker = Worker(folder)
        self._is_planning_quickly = False
        self._lock = asyncio.Lock()

    async def follow_decisions(self) -> None:
        try:
            await self._loop.until(lambda run: run.plan.decisions)
            await self._import_planner(self._quick_worker, QUICK_PLANNER)
            while True:
                await self._loop.until(lambda run: run.quick_wish and not run.state.stopped)
                with self._under_way(holding=False):
                    if reason := await self._loop.ask(Run.take_quick_wish):
                        await self._replan_quickly(reason)
        finally:
            await self._quick_worker.close()

    async def work(self) -> None:
        try:
            await self._import_planner(self._worker, self._loop.run.state.settings.planner)
            while True:
                await self._loop.until(lambda run: run.wish and not (self._is_deciding(run) or run.state.stopped))
                with self._under_way(holding=False):
                    async with self._lock:
                        if reason := await self._loop.ask(Run.take_wish):
                            await self._replan(reason)
        finally:
            await self._worker.close()

    async def propose(self, proposal: Proposal, name: str, arguments: Data, sender: str) -> CommandResult:
        """Releases are held from the start: a new job's plates may already be on spots that the old plan uses."""
        with self._under_way(holding=True):
            async with self._lock:
                if isinstance(proposal, Submit):
                    await self._loop.ask(Run.retire_finished_jobs)
                outcome = None
                while outcome is None:
                    outcome = await self._try_proposal(proposal, name, arguments, sender)
        if outcome.ok:
            try:
                self._folder.copy_inputs(self._loop.run.state, missing_only=not isinstance(proposal, Reload))
            except (UsageError, OSError) as fault:
                return outcome._replace(message=f"{outcome.message}; only its copy in inputs/ is missing: {fault}")
        return outcome

    async def _import_planner(self, worker: Worker, planner: str) -> None:
        try:
            await worker.run(PATIENCE_SECONDS, import_planner, planner)
        except WorkerCrashed as crash:
            await self._loop.record(EventKind.WORKER_CRASHED, {"reason": str(crash)})

    async def _replan(self, reason: str) -> None:
        reply = await self._ask_worker(None)
        if reply.was_cut_short and not reply.answer.packed_plan:
            await self._loop.ask(lambda run: run.want_plan(reason))
        else:
            await self._loop.ask(lambda run: run.conclude(reply.answer, reply.basis, reason))

    async def _replan_quickly(self, reason: str) -> None:
        position = LogPosition(self._folder, self._loop.run.state.seq, self._loop.clock.now())
        answer, self._is_planning_quickly = Answer(), True
        try:
            answer = await self._quick_worker.run(PATIENCE_SECONDS, make_plan, position, QUICKLY, None)
        except WorkerCrashed as crash:
            await self._loop.record(EventKind.WORKER_CRASHED, {"reason": str(crash)})
        await self._loop.ask(lambda run: run.conclude_quickly(answer, position.seq, reason))
        self._is_planning_quickly = False

    def _is_deciding(self, run: Run) -> bool:
        return bool(run.quick_wish) or self._is_planning_quickly

    def _is_stale(self, basis: int, proposal: Proposal | None) -> Callable[[Run], bool]:
        def is_stale(run: Run) -> bool:
            must_make_way = proposal is None and (run.holds > 0 or self._is_deciding(run))
            return must_make_way or max(run.state.revision, run.state.plan_basis) > basis

        return is_stale

    async def _try_proposal(self, proposal: Proposal, name: str, arguments: Data, sender: str) -> CommandResult | None:
        """None if the run has overtaken the answer."""
        reply = await self._ask_worker(proposal)
        answer, basis = reply.answer, reply.basis

        def conclude(run: Run) -> CommandResult | None:
            if answer.reasons:
                return None if run.state.revision > basis else refuse(run, name, arguments, sender, answer.reasons)
            event = run.adopt(answer, basis, "", sender)
            return CommandResult.of(event, run.state) if event else None

        return await self._loop.ask(conclude)

    async def _ask_worker(self, proposal: Proposal | None) -> _WorkerReply:
        run = self._loop.run
        for _ in range(TRIES_AFTER_CRASHES):
            position = LogPosition(self._folder, run.state.seq, self._loop.clock.now())
            search = search_for(run.state, is_in_a_hurry=run.is_in_a_hurry)
            search = search._replace(keeps_order=run.keeps_order and proposal is None)
            stopping = asyncio.create_task(self._stop_search_when(self._is_stale(position.seq, proposal)))
            try:
                answer = await self._worker.run(
                    search.seconds + PATIENCE_SECONDS, make_plan, position, search, proposal
                )
                return _WorkerReply(answer, basis=position.seq, was_cut_short=stopping.done())
            except WorkerCrashed as crash:
                await self._loop.record(EventKind.WORKER_CRASHED, {"reason": str(crash)})
            finally:
                stopping.cancel()
        answer = Answer(reasons=("the planning process keeps ending early; see log/worker.log",))
        return _WorkerReply(answer, basis=run.state.seq, was_cut_short=False)

    async def _stop_search_when(self, condition: Callable[[Run], bool]) -> None:
        with suppress(CannotWrite):
            await self._loop.until(condition)
            self._worker.ask_to_stop()

    @contextmanager
    def _under_way(self, *, holding: bool) -> Iterator[None]:
        run = self._loop.run
        holds = 1 if holding else 0
        run.planning += 1
        run.holds += holds
        self._wake_loop()
        try:
            yield
        finally:
            run.planning -= 1
            run.holds -= holds
            self._wake_loop()

    def _wake_loop(self) -> None:
        self._loop.ask(lambda _: None)
