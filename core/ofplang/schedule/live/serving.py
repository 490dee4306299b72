"""Serving a run: the parts, put together."""

from __future__ import annotations

import asyncio
import gc
import signal
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import NamedTuple

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import MAX_TIME, Data, unit_in_milliseconds
from ofplang.schedule.live.api.access import Service
from ofplang.schedule.live.api.app import make_app
from ofplang.schedule.live.api.listening import Address, Listener, Server
from ofplang.schedule.live.executors import Executor
from ofplang.schedule.live.executors.contract import Forecaster
from ofplang.schedule.live.executors.registry import find_executor, make_executor
from ofplang.schedule.live.executors.scripts import SCRIPT_EXECUTOR
from ofplang.schedule.live.executors.simulate import Simulator
from ofplang.schedule.live.hooks.caller import HookCaller
from ofplang.schedule.live.hooks.settings import read_hooks
from ofplang.schedule.live.replanning.worker import Worker
from ofplang.schedule.live.service.clock import RunClock, SimulatedClock
from ofplang.schedule.live.service.launcher import Launcher
from ofplang.schedule.live.service.loop import Loop
from ofplang.schedule.live.service.replanner import Replanner
from ofplang.schedule.live.service.run import Run
from ofplang.schedule.live.state import times
from ofplang.schedule.live.state.events import Event, EventKind
from ofplang.schedule.live.state.run import Serving, State
from ofplang.schedule.live.store.clock_mark import time_now
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.store.log import SCHEMA_VERSION, writing
from ofplang.schedule.live.store.tokens import TokenRole, Tokens

FASTEST = 1_000_000
_COLLECTOR_THRESHOLD = 20_000


class ServeOptions(NamedTuple):
    """Without an executor or a speed, those of the last service are used, or else `simulate` and 1."""

    address: Address
    executor: str | None
    executor_options: Mapping[str, str]
    speed: float | None
    exit_when_done: bool
    on_listening: Callable[[Listener, Serving], None]
    on_event: Callable[[Event, State], None]
    script_seconds: float | None = None
    """How long a script may run. None if scripts are not allowed."""


def serve(folder: Folder, options: ServeOptions) -> State:
    """Returns when the service has stopped. Raises `UsageError` or `Refused` if it cannot start."""
    hooks = read_hooks(folder.hooks) if folder.hooks.exists() else []
    with writing(folder) as log:
        folder.contact.unlink(missing_ok=True)
        state, plan = log.replay()
        serving, executor = _choose_executor(state, options)
        if isinstance(executor, Simulator) and state.workflows:
            executor.chosen.check(state.workflows.values())
        listener = Listener(options.address)
        folder.copy_inputs(state, missing_only=True)
        run = Run(state, plan, executor, log.archive)
        start = _time_to_start_from(folder, state, serving)
        run.now, run.wall = max(start, state.time), time.time()
        if log.version < SCHEMA_VERSION:
            run.record(EventKind.UPGRADED, {"version": SCHEMA_VERSION})
        # The first plan begins at time 0, so it is of no use to a run whose `x-start` has long passed.
        is_stale = not state.has_begun and (start - state.time) * state.tick_seconds > state.settings.drift_seconds
        more = {"options": dict(options.executor_options)} | ({"needs_a_plan": True} if is_stale else {})
        run.record(EventKind.SERVED, serving._asdict() | more)
        # What has been read stays, so the collector need not pause to look through it.
        gc.freeze()
        gc.set_threshold(_COLLECTOR_THRESHOLD)
        clock = RunClock(folder, start, run.state.rate, earliest=run.now)
        if serving.simulated:
            clock = SimulatedClock(folder, run.now, run.state.rate, slows_for_plans=isinstance(executor, Forecaster))
        with closing(listener.socket):
            asyncio.run(_serve(folder, Loop(run, log, clock), executor, listener, hooks, options))
        return run.state


def _time_to_start_from(folder: Folder, state: State, serving: Serving) -> float:
    """A run that has yet to begin waits for its `x-start`. One that has begun goes on, and never goes back."""
    if not times.keeps_wall_time(state, serving):
        return time_now(folder, state, is_served=False)
    now = times.time_at(time.time(), state)
    if now > MAX_TIME:
        raise UsageError(f"the run's x-start, {state.terms['x-start']}, is too long ago to count from in its time unit")
    return max(now, state.time) if state.has_begun else now


def _choose_executor(state: State, options: ServeOptions) -> tuple[Serving, Executor | Forecaster]:
    last = state.serving or Serving("simulate", True, 1)
    kind = find_executor(options.executor or last.executor)
    speed = last.speed if options.speed is None else options.speed
    if not 0 < speed <= FASTEST:
        raise UsageError(f"the speed must be over 0 and at most {FASTEST:,}, not {speed}")
    if state.has_begun and kind.simulated != last.simulated:
        raise UsageError(f"this run has been served by {last.executor}, so {kind.name} would falsify its record")
    holders = None, kind.name, SCRIPT_EXECUTOR
    if others := [key for key in sorted(state.running) if state.attempts[key].executor not in holders]:
        raise UsageError(f"{others[0]} is still with the {last.executor} executor; serve the run with that one")
    if not kind.simulated and unit_in_milliseconds(state.unit) is None:
        raise UsageError(f"real work needs a time unit such as second or minute, and this run's is {state.unit!r}")
    serving = Serving(kind.name, kind.simulated, speed, options.script_seconds)
    return serving, make_executor(kind, options.executor_options)


async def _serve(
    folder: Folder,
    loop: Loop,
    executor: Executor | Forecaster,
    listener: Listener,
    hooks: list[Data],
    options: ServeOptions,
) -> None:
    service = Service(folder, Tokens(folder), loop, Replanner(loop, folder), Worker(folder))
    launcher = Launcher(loop, executor, folder, service.tokens, listener.url)
    caller = HookCaller(hooks, folder, loop.record)
    server = Server(make_app(service, [options.address.host, *options.address.names]), options.address)
    loop.listeners += [launcher.hear, caller.hear, options.on_event]
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, _stop, loop, f"it was sent {number.name}")

    async def until_the_end() -> None:
        await loop.until(lambda run: run.state.stopped or (options.exit_when_done and run.state.finished))
        await _stop(loop, "the run has finished")
        await caller.finish()

    with listener.advertised(folder, service.tokens.of_role[TokenRole.CONTROL]):
        assert loop.run.state.serving
        options.on_listening(listener, loop.run.state.serving)
        replanning = service.replanner.work(), service.replanner.follow_decisions()
        parts = [asyncio.create_task(part) for part in (loop.work(), *replanning, until_the_end())]
        launcher.resume()
        answering = asyncio.create_task(server.serve([listener.socket]))
        ended, _ = await asyncio.wait([*parts, answering], return_when=asyncio.FIRST_COMPLETED)
        launcher.close()
        server.closing.set()
        await answering
        for part in parts:
            part.cancel()
        await asyncio.gather(*parts, service.reader.close(), return_exceptions=True)
        for part in (parts[0], *ended):  # the loop's own fault is the cause of any other
            if not part.cancelled():
                part.result()


def _stop(loop: Loop, reason: str) -> asyncio.Future[object]:
    return loop.ask(lambda run: run.state.stopped or run.record(EventKind.STOPPED, {"reason": reason}))
