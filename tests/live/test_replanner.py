"""The replanner and the loop, in this process, with a worker whose timing the test decides."""

import asyncio
import sqlite3

import pytest

from ofplang.schedule.contract import Cancel
from ofplang.schedule.live.executors import Report
from ofplang.schedule.live.executors.http import Offering
from ofplang.schedule.live.replanning.worker import Worker
from ofplang.schedule.live.replanning.worker_calls import make_plan
from ofplang.schedule.live.service.clock import RunClock
from ofplang.schedule.live.service.commands import obey
from ofplang.schedule.live.service.loop import CannotWrite, Loop
from ofplang.schedule.live.service.replanner import Replanner
from ofplang.schedule.live.service.reports import report
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.store.log import writing
from tests.live.served import PATIENCE

MOVE = "job1/move-Each.0.Add-plate"


def loop_of(log, folder):
    """Its clock is late enough for the first step to be due as soon as its plate has come."""
    return Loop(Run(*log.replay(), Offering(), log.archive), log, RunClock(folder, 15, 1e-6))


def test_after_a_plan_is_overtaken_releases_wait_for_the_next(create, monkeypatch):
    served, running_meanwhile = create(), []

    async def scenario(log):
        loop = loop_of(log, served.folder)
        happenings = [
            lambda run: obey(run, "down", {"machine": "reader2", "duration": 5}, "test"),
            lambda run: report(run, MOVE, 1, Report(True), "test"),
        ]

        async def plan_slowly(worker, timeout, function, *arguments):
            answer = function(Cancel(), *arguments)
            if happenings and function is make_plan:
                await loop.ask(happenings.pop(0))
                running_meanwhile.append(set(loop.run.state.running))
            return answer

        monkeypatch.setattr(Worker, "run", plan_slowly)
        parts = [asyncio.create_task(part) for part in (loop.work(), Replanner(loop, served.folder).work())]
        await loop.ask(lambda run: obey(run, "resume", {}, "test"))
        assert await loop.within(PATIENCE, lambda run: run.state.plan_seq > 2 and not run.holds)
        for part in parts:
            part.cancel()

    with writing(served.folder) as log:
        asyncio.run(scenario(log))
    assert running_meanwhile == [{MOVE}, set()]
    assert [event.kind for event in served.events("overtaken", "planned")] == ["planned", "overtaken", "planned"]


def test_what_cannot_be_written_is_neither_acknowledged_nor_begun(create, monkeypatch):
    def full_disk(*_):
        raise sqlite3.OperationalError("database or disk is full")

    async def scenario(log):
        loop, heard = loop_of(log, served.folder), []
        working = asyncio.create_task(loop.work())
        await loop.until(lambda run: MOVE in run.state.running)
        loop.listeners.append(heard.append)
        monkeypatch.setattr(log, "append", full_disk)
        answer = loop.ask(lambda run: report(run, MOVE, 1, Report(True), "test"))
        with pytest.raises(sqlite3.OperationalError):
            await working
        assert isinstance(answer.exception(), CannotWrite)
        assert (loop.run.state.running, heard) == ({MOVE}, [])

    served = create()
    with writing(served.folder) as log:
        asyncio.run(scenario(log))
