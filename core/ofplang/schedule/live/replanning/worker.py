"""A process that runs calls one at a time, so that neither their time nor their crashes are the service's."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from ofplang.schedule.collector import collector_relaxed
from ofplang.schedule.contract import Cancel
from ofplang.schedule.live.store.folder import Folder
from ofplang.schedule.live.threads import in_thread
from ofplang.schedule.processes import ChildProcess, ParentProcess, ProcessEnded

_T = TypeVar("_T")


class WorkerCrashed(Exception):
    """The next call starts a new process."""


class Worker:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._child: ChildProcess | None = None
        self._lock = asyncio.Lock()

    async def run(self, timeout: float, function: Callable[..., _T], *arguments: Any) -> _T:
        """Call `function(cancel, *arguments)`. A process that has not answered in `timeout` seconds is killed."""
        async with self._lock:
            try:
                self._child = self._child or self._start()
                call = self._child.submit(_call_with_cancel, function, arguments)
                answer: _T = await asyncio.wait_for(asyncio.wrap_future(call), timeout)
                return answer
            except asyncio.TimeoutError:
                await self.close()
                raise WorkerCrashed(f"it gave no answer in {timeout:.0f} s; see log/worker.log") from None
            except (ProcessEnded, OSError):
                status = await self.close()
                raise WorkerCrashed(f"its status was {status}; see log/worker.log") from None
            except asyncio.CancelledError:
                await self.close()
                raise

    def ask_to_stop(self) -> None:
        """Ask the call under way, if there is one, to end its search."""
        if self._child:
            self._child.ask_to_stop()

    async def close(self) -> int | None:
        """Kill the process, if there is one, and return its exit status."""
        child, self._child = self._child, None
        if child is None:
            return None
        child.kill()
        return await in_thread(child.wait)

    def _start(self) -> ChildProcess:
        self._folder.log.mkdir(exist_ok=True)
        with open(self._folder.log / "worker.log", "ab") as log:
            return ChildProcess(cwd=self._folder.path, stderr=log)


class _CancelFromService(Cancel):
    """Is also set once the service has asked the call to stop."""

    def __init__(self, service: ParentProcess) -> None:
        super().__init__()
        self._service = service

    @property
    def is_set(self) -> bool:
        return super().is_set or self._service.should_stop()


def _call_with_cancel(service: ParentProcess, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """The part that runs in the worker's process."""
    with collector_relaxed():
        return function(_CancelFromService(service), *arguments)
