"""Calling functions in a child process, which can be killed and whose crashes are not the caller's.

`multiprocessing` will not do: it either forks a process that has threads, or imports the user's script again, which
then needs a `__main__` guard. The child here is a new interpreter, and pickles go over its standard input and output.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO, Any, NamedTuple, TypeVar

_T = TypeVar("_T")

_STOP = b""
"""Every other request is a pickled call."""


class ProcessEnded(Exception):
    """The child ended before the function returned. It raised an exception, crashed, or was killed."""


class _Reply(NamedTuple):
    value: Any
    is_result: bool
    """If not, it is a message, and more will follow."""


class _PendingCall(NamedTuple):
    future: Future[Any]
    on_message: Callable[[Any], None] | None


class ChildProcess:
    """Runs the calls that it is given, one at a time. It ends when this process does, however that ends.

    Ctrl-C does not reach it. It imports from this process's `sys.path`, and all that it prints goes to `stderr`.
    Threads do the reading and writing, so only `wait` blocks, and an event loop can use the rest.
    """

    def __init__(self, *, cwd: os.PathLike[str] | None = None, stderr: IO[bytes] | None = None) -> None:
        self._process = _start(_serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, cwd=cwd)
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._pending: SimpleQueue[_PendingCall | None] = SimpleQueue()
        Thread(target=self._write_requests, args=[self._process.stdin], daemon=True).start()
        Thread(target=self._read_replies, args=[self._process.stdout], daemon=True).start()

    def submit(
        self, function: Callable[..., _T], *arguments: object, on_message: Callable[[Any], None] | None = None
    ) -> Future[_T]:
        """Call `function(parent, *arguments)` in the child, where `parent` is a `ParentProcess`.

        The function must be importable by its name. `on_message` is given what it sends, on another thread. If it does
        not return, the future raises `ProcessEnded`, and the child takes no more calls.
        """
        request = pickle.dumps((function, arguments))
        future: Future[_T] = Future()
        future.set_running_or_notify_cancel()
        self._pending.put(_PendingCall(future, on_message))
        self._requests.put(request)
        return future

    def ask_to_stop(self) -> None:
        """Turn `parent.should_stop()` true for the latest call. Later calls are not affected."""
        self._requests.put(_STOP)

    def kill(self) -> None:
        """Every child must be killed in the end, to free its pipes and threads. Submit nothing afterwards."""
        self._process.kill()
        self._requests.put(None)
        self._pending.put(None)

    def kill_its_programs(self) -> None:
        """Kill it together with the programs that it has started, except on Windows. `kill` is still needed."""
        if sys.platform != "win32" and self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def wait(self) -> int:
        """Its exit status, once it has ended."""
        return self._process.wait()

    def _write_requests(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # if the child has ended, the reading thread reports it
            while (request := self._requests.get()) is not None:
                _send(pipe, request)

    def _read_replies(self, pipe: IO[bytes]) -> None:
        with pipe:
            while (call := self._pending.get()) is not None:
                try:
                    call.future.set_result(_read_result(pipe, call.on_message))
                except Exception as fault:
                    call.future.set_exception(fault)


def start_detached(function: Callable[[], None]) -> subprocess.Popen[bytes]:
    """Call a function in a process that goes on after this one has ended, and that nothing is heard from."""
    return _start(function, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _start(function: Callable[[], None], **options: Any) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP  # Windows has no sessions
    call = f"from {function.__module__} import {function.__name__} as main; main()"
    program = f"import sys; sys.path[:] = sys.argv[1:]; {call}"
    return subprocess.Popen([sys.executable, "-c", program, *sys.path], start_new_session=True, **options)


def _read_result(pipe: IO[bytes], on_message: Callable[[Any], None] | None) -> Any:
    while True:
        try:
            reply: _Reply = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            raise ProcessEnded from None
        if reply.is_result:
            return reply.value
        if on_message:
            on_message(reply.value)


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


class ParentProcess:
    """What a function in the child knows of its caller."""

    def __init__(self, replies: IO[bytes], stop: Event) -> None:
        self._replies = replies
        self._stop = stop

    def send(self, message: object) -> None:
        _send(self._replies, _Reply(message, is_result=False))

    def should_stop(self) -> bool:
        return self._stop.is_set()


def _serve() -> None:
    """The child's main program."""
    requests, replies = _take_pipes()
    calls: SimpleQueue[tuple[bytes, Event]] = SimpleQueue()
    Thread(target=_read_requests, args=[requests, calls], daemon=True).start()
    try:
        while True:
            request, stop = calls.get()
            function, arguments = pickle.loads(request)
            result = function(ParentProcess(replies, stop), *arguments)
            _send(replies, _Reply(result, is_result=True))
    except Exception:
        traceback.print_exc()
        os._exit(1)  # an ordinary exit would wait for any thread that the function left running


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off standard input and output, where other code would meet them.

    What a library prints must not get among the replies. And on Windows, importing NumPy inspects standard input,
    which hangs while another thread is reading from that pipe.
    """
    requests, replies = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # They stay open until the process is gone, so that its status is settled by the time that the parent looks.
    return open(requests, "rb", closefd=False), open(replies, "wb", closefd=False)


def _read_requests(pipe: IO[bytes], calls: SimpleQueue[tuple[bytes, Event]]) -> None:
    """The pipe closes when the parent ends, and this process ends with it."""
    stop = Event()
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            request = pickle.load(pipe)
            if request == _STOP:
                stop.set()
            else:
                stop = Event()
                calls.put((request, stop))
    os._exit(0)
