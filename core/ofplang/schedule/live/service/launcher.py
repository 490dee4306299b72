"""Handing started work to the executor, and keeping each attempt's logs."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import copy_plain
from ofplang.schedule.execution.work import Key, duration_of, in_words
from ofplang.schedule.live.executors import Assignment, Executor, Report
from ofplang.schedule.live.executors.contract import Forecaster
from ofplang.schedule.live.executors.scripts import SCRIPT_EXECUTOR, ScriptRunner
from ofplang.schedule.live.service.loop import CannotWrite, Loop
from ofplang.schedule.live.service.reports import call_a_person, report
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.step_data import batch_data_of, data_of
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.output import append_output
from ofplang.schedule.live.store.tokens import Tokens


class Launcher:
    def __init__(self, loop: Loop, executor: Executor | Forecaster, folder: Folder, tokens: Tokens, url: str) -> None:
        self._loop, self._executor, self._folder, self._tokens, self._url = loop, executor, folder, tokens, url
        self._scripts = ScriptRunner()
        self._tasks: dict[Key, asyncio.Task[None]] = {}

    def resume(self) -> None:
        state = self._loop.run.state
        for attempt in sorted((state.attempts[key] for key in state.running), key=lambda attempt: attempt.start_seq):
            self._launch(attempt, resumed=True)

    def hear(self, event: Event, state: State) -> None:
        data = event.data
        attempt = state.attempts.get(data.get("work", ""))
        if attempt and event.kind is EventKind.STARTED:
            self._launch(attempt, resumed=False)
        elif attempt and event.kind in (EventKind.REPORTED, EventKind.COMPLETED, EventKind.FAILED):
            if data.get("message"):
                self._note(attempt, "err" if event.kind is EventKind.FAILED else "out", data["message"])
            if attempt.key in self._tasks and data.get("by_hand"):
                self._tasks[attempt.key].cancel()  # a person has ended it, so it gives up its place in a pool

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    def _launch(self, attempt: Attempt, resumed: bool) -> None:
        if not attempt.executor or attempt.reported is not None:
            return
        if not attempt.leads:
            if not resumed:
                self._note(attempt, "out", f"this is in one batch with {attempt.batch[0]}, which has the logs")
            return
        if isinstance(self._executor, Forecaster) and attempt.executor != SCRIPT_EXECUTOR:
            stretch, _ = self._executor.forecast(attempt.key, attempt.number, attempt.entry)
            if not resumed:
                self._note(
                    attempt, "out", f"simulating {in_words(attempt.entry)}, in {stretch:.0%} of the planned time"
                )
            return
        self._tasks[attempt.key] = task = asyncio.create_task(self._perform(attempt, resumed))
        task.add_done_callback(lambda _: self._tasks.get(attempt.key) is task and self._tasks.pop(attempt.key))

    async def _perform(self, attempt: Attempt, resumed: bool) -> None:
        key, number, sender = attempt.key, attempt.number, f"{attempt.executor} executor"
        said = None
        with suppress(UsageError, CannotWrite):  # the first word stands, and the next service asks again
            try:
                said = await self._report_on(attempt, resumed)
                await self._loop.ask(lambda run: report(run, key, number, said, sender))
            except BadReport as refusal:
                if said:  # one bad value must not cost the person who enters the readings all the others
                    self._note(attempt, "err", f"this was refused: {said}")
                await self._loop.ask(partial(call_a_person, key=key, number=number, why=str(refusal), sender=sender))

    async def _report_on(self, attempt: Attempt, resumed: bool) -> Report:
        try:
            assignment = self._assignment(attempt, resumed)
            if attempt.executor == SCRIPT_EXECUTOR:
                return await self._scripts.perform(attempt, self._loop.run.state, assignment.logs)
            said = await cast(Executor, self._executor).perform(assignment)
            ok, message = said
            return replace(said if isinstance(said, Report) else Report(ok), ok=bool(ok), message=str(message))
        except BadReport:
            raise
        except Exception as fault:
            return Report(False, f"the {attempt.executor} executor raised {type(fault).__name__}: {fault}")

    def _note(self, attempt: Attempt, stream: str, text: str) -> None:
        with suppress(OSError, UsageError):  # the log has what matters
            append_output(self._folder.attempt_logs(attempt, attempt.number), stream, text)

    def _assignment(self, attempt: Attempt, resumed: bool) -> Assignment:
        state = self._loop.run.state
        rate, logs = state.rate, self._folder.attempt_logs(attempt, attempt.number)
        logs.mkdir(parents=True, exist_ok=True)
        return Assignment(
            work=attempt.key,
            attempt=attempt.number,
            activity=copy_plain(attempt.entry),
            batch=copy_plain(state.batch_of(attempt)),
            **copy_plain(data_of(attempt, state)),
            extensions=copy_plain(attempt.extensions),
            steps=copy_plain(batch_data_of(attempt, state)),
            command=attempt.command,
            resumed=resumed,
            seconds=duration_of(attempt.entry) / rate,
            elapsed=(self._loop.clock.now() - attempt.start) / rate,
            logs=logs,
            scratch=self._folder.attempt_scratch(attempt),
            url=self._url,
            token=self._tokens.of_attempt(attempt.key, attempt.number),
        )
