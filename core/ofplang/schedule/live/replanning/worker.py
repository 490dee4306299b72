"""A process that runs errands one at a time, so that neither their time nor their crashes are the service's."""

from __future__ import annotations

import asyncio
import os
import pickle
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from ofplang.schedule.collector import collector_relaxed
from ofplang.schedule.contract import Cancel
from ofplang.schedule.live.store.folder import Folder

_T = TypeVar("_T")
_LENGTH = struct.Struct("!Q")


class WorkerCrashed(Exception):
    """The next errand starts a new process."""


class Worker:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def run(self, patience: float, errand: Callable[..., _T], *arguments: Any) -> _T:
        """A process that has not answered in `patience` seconds is ended. The errand is first given a `Cancel`."""
        async with self._turn:
            try:
                answer: _T = await asyncio.wait_for(self._exchange((errand, arguments)), patience)
                return answer
            except (OSError, EOFError, asyncio.TimeoutError) as fault:
                status = await self.close()
                hung = isinstance(fault, asyncio.TimeoutError)
                cause = f"it gave no answer in {patience:.0f} s" if hung else f"its status was {status}"
                raise WorkerCrashed(f"{cause}; see log/worker.log") from None
            except asyncio.CancelledError:
                await self.close()
                raise

    def hurry(self) -> None:
        """Ask the errand under way, if there is one, to end its search."""
        if self._process and self._process.stdin:
            self._process.stdin.write(pickle.dumps(None))

    async def close(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(ProcessLookupError):
            process.kill()
        return await process.wait()

    async def _exchange(self, request: object) -> Any:
        process = self._process = self._process or await self._start()
        assert process.stdin and process.stdout
        process.stdin.write(pickle.dumps(request))
        await process.stdin.drain()
        (length,) = _LENGTH.unpack(await process.stdout.readexactly(_LENGTH.size))
        return pickle.loads(await process.stdout.readexactly(length))

    async def _start(self) -> asyncio.subprocess.Process:
        """In a session of its own, where Ctrl-C does not reach it."""
        self._folder.log.mkdir(exist_ok=True)
        pipe, here = asyncio.subprocess.PIPE, self._folder.path
        with open(self._folder.log / "worker.log", "ab") as log:
            return await asyncio.create_subprocess_exec(
                sys.executable, "-m", __name__, stdin=pipe, stdout=pipe, stderr=log, cwd=here, start_new_session=True
            )


def _work() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a planner may print
    requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests.put,), daemon=True).start()
    while True:
        errand = requests.get()
        with collector_relaxed():
            answer = pickle.dumps(errand())
        answers.write(_LENGTH.pack(len(answer)) + answer)
        answers.flush()


def _listen(pass_on: Callable[[Any], None]) -> None:
    """The pipe closes when the service ends, however it does, and this process ends with it."""
    pipe, cancel = os.fdopen(0, "rb"), Cancel()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            if request := pickle.load(pipe):
                errand, arguments = request
                pass_on(partial(errand, cancel := Cancel(), *arguments))
            else:
                cancel.set()
    os._exit(0)


if __name__ == "__main__":
    _work()
