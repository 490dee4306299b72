"""Handing started work to the executor, and keeping each attempt's logs."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import copy_plain
from ofplang.schedule.execution.work import Key, duration_of, in_words
from ofplang.schedule.live.executors import Assignment, Executor, Report
from ofplang.schedule.live.executors.contract import Forecaster
from ofplang.schedule.live.service.loop import CannotWrite, Loop
from ofplang.schedule.live.service.reports import report
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.run import Attempt
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.output import append_output
from ofplang.schedule.live.store.tokens import Tokens


class Launcher:
    def __init__(self, loop: Loop, executor: Executor | Forecaster, folder: Folder, tokens: Tokens, url: str) -> None:
        self._loop, self._executor, self._folder, self._tokens, self._url = loop, executor, folder, tokens, url
        self._tasks: dict[Key, asyncio.Task[None]] = {}

    def resume(self) -> None:
        state = self._loop.run.state
        for attempt in sorted((state.attempts[key] for key in state.running), key=lambda attempt: attempt.start_seq):
            self._launch(attempt, resumed=True)

    def hear(self, event: Event) -> None:
        data = event.data
        attempt = self._loop.run.state.attempts.get(data.get("work", ""))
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
        if isinstance(self._executor, Forecaster):
            stretch, _ = self._executor.forecast(attempt.key, attempt.number, attempt.entry)
            if not resumed:
                self._note(
                    attempt, "out", f"simulating {in_words(attempt.entry)}, in {stretch:.0%} of the planned time"
                )
            return
        self._tasks[attempt.key] = task = asyncio.create_task(self._perform(self._executor, attempt, resumed))
        task.add_done_callback(lambda _: self._tasks.get(attempt.key) is task and self._tasks.pop(attempt.key))

    async def _perform(self, executor: Executor, attempt: Attempt, resumed: bool) -> None:
        try:
            said = Report(*await executor.perform(self._assignment(attempt, resumed)))
        except Exception as fault:
            said = Report(False, f"the {attempt.executor} executor raised {type(fault).__name__}: {fault}")
        said, sender = said._replace(ok=bool(said.ok), message=str(said.message)), f"{attempt.executor} executor"
        with suppress(UsageError, CannotWrite):  # the first word stands, and the next service asks again
            await self._loop.ask(lambda run: report(run, attempt.key, attempt.number, said, sender))

    def _note(self, attempt: Attempt, stream: str, text: str) -> None:
        with suppress(OSError, UsageError):  # the log has what matters
            append_output(self._folder.attempt_logs(attempt, attempt.number), stream, text)

    def _assignment(self, attempt: Attempt, resumed: bool) -> Assignment:
        rate, logs = self._loop.run.state.rate, self._folder.attempt_logs(attempt, attempt.number)
        logs.mkdir(parents=True, exist_ok=True)
        return Assignment(
            work=attempt.key,
            attempt=attempt.number,
            activity=copy_plain(attempt.entry),
            batch=copy_plain(self._loop.run.state.batch_of(attempt)),
            command=attempt.command,
            resumed=resumed,
            seconds=duration_of(attempt.entry) / rate,
            elapsed=(self._loop.clock.now() - attempt.start) / rate,
            logs=logs,
            scratch=self._folder.attempt_scratch(attempt),
            url=self._url,
            token=self._tokens.of_attempt(attempt.key, attempt.number),
        )
