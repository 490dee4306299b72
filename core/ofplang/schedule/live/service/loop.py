"""The one writer. It sleeps until a message comes or something is due."""

from __future__ import annotations

import asyncio
import sqlite3
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Data
from ofplang.schedule.live.service.clock import RunClock
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.log import EventLog

_T = TypeVar("_T")
Message = tuple[Callable[[Run], Any], "asyncio.Future[Any]"]
EVENTS_PER_SNAPSHOT = 200


class CannotWrite(Exception):
    """What was asked has not been done."""


class Loop:
    """A turn is: one message, then all that is due, then one write to the disk, and only then any word to the world.

    A turn never awaits, so whatever else runs on the event loop sees only states that are on the disk.
    """

    def __init__(self, run: Run, log: EventLog, clock: RunClock) -> None:
        self.run, self.log, self.clock = run, log, clock
        self.listeners: list[Callable[[Event, State], None]] = []
        self._inbox: asyncio.Queue[Message | None] = asyncio.Queue()
        self._turned = asyncio.Event()
        self._snapshot_seq = log.snapshot_seq()
        self._fault: CannotWrite | None = None

    def ask(self, decide: Callable[[Run], _T]) -> asyncio.Future[_T]:
        """`decide` gets a turn, whether or not anybody waits for it. It may refuse with `UsageError`."""
        answer: asyncio.Future[_T] = asyncio.get_running_loop().create_future()
        if self._fault:
            _refuse(answer, self._fault)
        else:
            self._inbox.put_nowait((decide, answer))
        return answer

    def record(self, kind: EventKind, data: Data) -> asyncio.Future[Event]:
        return self.ask(lambda run: run.record(kind, data))

    async def within(self, seconds: float, condition: Callable[[Run], object]) -> bool:
        """Whether the condition holds, now or after some turn in that time."""
        if not condition(self.run):
            try:
                await asyncio.wait_for(self.until(condition), seconds)
            except asyncio.TimeoutError:
                return False
        return True

    async def until(self, condition: Callable[[Run], object]) -> None:
        while not condition(self.run):
            if self._fault:
                raise self._fault
            await self._turned.wait()

    async def work(self) -> None:
        """If the log cannot be written, this raises, and nothing of that turn has been acknowledged or begun."""
        message = None
        try:
            while True:
                self._turn(message)
                run = self.run
                is_computing = run.awaits_a_plan or run.runs_a_script
                seconds = self.clock.sleep_for(run.state, run.now, run.next_time(), is_computing)
                alarm = asyncio.get_running_loop().call_later(seconds, self._inbox.put_nowait, None)
                message = await self._inbox.get()
                alarm.cancel()
        except sqlite3.Error as fault:
            self._give_up(message, CannotWrite(f"the run's log cannot be written ({fault}), so the service stops"))
            raise

    def _turn(self, message: Message | None) -> None:
        run, result, refusal, before = self.run, None, None, self.run.state
        run.is_early, run.now, run.wall = self.clock.is_early, self.clock.now(), time.time()
        try:
            result = message[0](run) if message else None
        except UsageError as error:
            refusal = error
        run.advance()
        events, plans = run.unwritten()
        if events:
            try:
                self.log.append(events, plans, self._snapshot(events))
            except sqlite3.Error:
                run.state = before
                raise
        for event in events:
            for listen in self.listeners:
                listen(event, run.state)
        self._turned.set()
        self._turned = asyncio.Event()
        if message and not message[1].cancelled():
            if refusal:
                message[1].set_exception(refusal)
            else:
                message[1].set_result(result)

    def _snapshot(self, events: list[Event]) -> State | None:
        """A larger state is saved more rarely, so that an event's share of the cost stays the same."""
        state = self.run.state
        is_due = state.seq - self._snapshot_seq >= max(EVENTS_PER_SNAPSHOT, len(state.attempts))
        if not is_due and all(event.kind is not EventKind.RETIRED for event in events):
            return None
        self._snapshot_seq = state.seq
        return state

    def _give_up(self, message: Message | None, fault: CannotWrite) -> None:
        self._fault = fault
        for waiting in (message, *(self._inbox.get_nowait() for _ in range(self._inbox.qsize()))):
            if waiting and not waiting[1].done():
                _refuse(waiting[1], fault)
        self._turned.set()


def _refuse(answer: asyncio.Future[Any], fault: CannotWrite) -> None:
    answer.set_exception(fault)
    answer.exception()  # nobody need be waiting for it
