"""Calling one function for many items: on every core of this computer, or on a Dask cluster.

`ProcessPoolExecutor` will not do: it needs a `__main__` guard in the user's script, and gives up all its calls when one
process dies. So the executor's threads, or Dask's, each hand their call to a `ChildProcess`, which can be killed.
"""

from __future__ import annotations

import logging
import pickle
import signal
import threading
import traceback
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ofplang.schedule.cores import count_cores
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.phrases import listed, printable
from ofplang.schedule.processes import ChildProcess, ParentProcess, ProcessEnded

if TYPE_CHECKING:
    from distributed import Client

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Submit = Callable[[bytes, bytes], "Future[bytes | None]"]
"""Takes a function and an item, both packed. The future gives the packed reply, or None if the process died."""

ATTEMPTS = 2
"""A process may be killed from outside, but an item that ends two of them would end any number."""
CONNECT_SECONDS = 10
_POLL_SECONDS = 0.05
_PACKAGE = "ofplang-schedule"
_VERSION = version(_PACKAGE)


class Cancellable(Protocol):
    """What is needed of `contract.Cancel`."""

    def set(self) -> None: ...

    @property
    def is_set(self) -> bool: ...


def run_all(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    *,
    workers: int | None = None,
    cluster: str | None = None,
    cancel: Cancellable | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    if_lost: Callable[[_Item], _Result] | None = None,
) -> dict[int, _Result]:
    """The result of `function(item)` by each item's index, in order. What the function raises is raised here.

    The function must be importable by its name, and items and results must pickle. What all items share is best bound
    with `functools.partial`, as it is then pickled once. `workers` is the number of processes, by default one for each
    core. With one worker or one item the calls are made in this process, where `cancel` cannot end one. `cluster` is
    the address of a Dask scheduler, which then decides how many calls run at once. Raises `UsageError` if the cluster
    cannot be used.

    Ctrl-C sets `cancel`. Either ends the calls that are under way, and returns the results that are done. An item whose
    process dies is tried again. If it is lost again, its result is `if_lost(item)`, or else is left out.
    `on_progress` is called on this thread with how many items are done and how many there are, from none done on.
    """
    processes = min(workers or count_cores(), len(items))
    results: dict[int, _Result] = {}

    def is_cancelled() -> bool:
        return cancel is not None and cancel.is_set

    def tell() -> None:
        if on_progress:
            on_progress(len(results), len(items))

    def keep(index: int, result: _Result) -> None:
        results[index] = result
        tell()

    with suppress(KeyboardInterrupt), _interruptible(cancel):
        tell()
        if cluster is None and processes <= 1:
            for index, item in enumerate(items):
                if is_cancelled():
                    break
                result = function(item)
                if not is_cancelled():  # or else the function may have cut its work short
                    keep(index, result)
        else:
            with _on_this_computer(processes) if cluster is None else _on_cluster(cluster) as submit:
                packed = _pack(function)
                futures = [submit(packed, _pack(item)) for item in items]
                for index, reply in _replies(futures, is_cancelled):
                    if reply is not None:
                        keep(index, _result_of(reply))
                    elif if_lost:
                        keep(index, if_lost(items[index]))
    return dict(sorted(results.items()))


@contextmanager
def _interruptible(cancel: Cancellable | None) -> Iterator[None]:
    """A search takes Ctrl-C for itself unless the program has a handler, and the next item would then begin."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return

    def interrupt(*_: object) -> None:
        if cancel:
            cancel.set()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _replies(
    futures: list[Future[bytes | None]], is_cancelled: Callable[[], bool]
) -> Iterator[tuple[int, bytes | None]]:
    """Each call's index and reply, as it comes."""
    done: SimpleQueue[Future[bytes | None]] = SimpleQueue()
    pending = {future: index for index, future in enumerate(futures)}
    for future in pending:
        future.add_done_callback(done.put)
    while pending and not is_cancelled():
        try:
            future = done.get(timeout=_POLL_SECONDS)
        except Empty:
            continue
        # Dask cancels a call when its scheduler is gone, and fails one that was on too many workers as they died.
        is_lost = future.cancelled() or future.exception() is not None
        yield pending.pop(future), None if is_lost else future.result()


def _pack(value: object) -> bytes:
    """Dask looks into any container that it is given, but not into bytes."""
    return zlib.compress(pickle.dumps(value), level=1)


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


def _result_of(reply: bytes) -> Any:
    result, fault, where = _unpack(reply)
    if fault is not None:
        raise fault from RuntimeError(f"in a worker process:\n{where}")
    return result


def _answer(_: ParentProcess, function: bytes, item: bytes) -> bytes:
    """Runs in the child."""
    try:
        return _pack((_unpack(function)(_unpack(item)), None, None))
    except Exception as fault:
        return _pack((None, fault, traceback.format_exc()))


class _Children:
    """Child processes, which are kept between calls because a new one must import everything. Threads may share it."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[ChildProcess] = SimpleQueue()

    def reply_to(self, function: bytes, item: bytes, is_unwanted: Callable[[], bool]) -> bytes | None:
        """None if the call kept ending its process, or is no longer wanted."""
        for _ in range(ATTEMPTS):
            if is_unwanted():
                break
            child = self._take_idle() or ChildProcess()
            future = child.submit(_answer, function, item)
            while not future.done() and not is_unwanted():
                wait([future], timeout=_POLL_SECONDS)
            if future.done() and not isinstance(future.exception(), ProcessEnded):
                self._idle.put(child)
                return future.result()
            _end(child)
        return None

    def end_idle(self) -> None:
        while child := self._take_idle():
            _end(child)

    def _take_idle(self) -> ChildProcess | None:
        try:
            return self._idle.get_nowait()
        except Empty:
            return None


def _end(child: ChildProcess) -> None:
    child.kill()
    child.wait()


@contextmanager
def _on_this_computer(processes: int) -> Iterator[_Submit]:
    children, over = _Children(), threading.Event()
    executor = ThreadPoolExecutor(processes)
    try:
        yield lambda function, item: executor.submit(children.reply_to, function, item, over.is_set)
    finally:
        over.set()
        executor.shutdown(cancel_futures=True)
        children.end_idle()


@contextmanager
def _on_cluster(address: str) -> Iterator[_Submit]:
    with _without_client_log(), _connect(address) as client:
        _check_installed(client, address)
        executor = client.get_executor(pure=False)
        try:
            yield partial(executor.submit, _reply_on_worker)
        finally:
            if client.status == "running":
                with suppress(OSError):  # the scheduler may go at any time
                    executor.shutdown(wait=False)
                    client.run(_end_idle_on_worker, on_error="ignore")


@contextmanager
def _without_client_log() -> Iterator[None]:
    """Dask logs tracebacks when its scheduler goes, which our caller reports in its own words."""
    log = logging.getLogger("distributed.client")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _connect(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("a cluster needs Dask: in the project's folder, run `pip install '.[cluster]'`") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address!r}: {printable(error)}") from None


def _check_installed(client: Client, address: str) -> None:
    """The scheduler needs the package too, since it unpickles the name of each task's function."""
    installed = client.run(version, _PACKAGE, on_error="return")
    if not installed:
        raise UsageError(f"the Dask cluster at {address!r} has no workers")
    try:
        installed["the scheduler"] = client.run_on_scheduler(version, _PACKAGE)
    except ImportError:
        installed["the scheduler"] = None
    if lacking := [name for name, theirs in installed.items() if theirs != _VERSION]:
        raise UsageError(f"the Dask cluster needs {_PACKAGE} {_VERSION}, as here: install it on {listed(lacking)}")


_children_of_worker = _Children()


def _reply_on_worker(function: bytes, item: bytes) -> bytes | None:
    """Runs on a Dask worker, which marks a task as cancelled when its client leaves, but cannot stop it."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return _children_of_worker.reply_to(function, item, lambda: task.state == "cancelled")


def _end_idle_on_worker() -> None:
    _children_of_worker.end_idle()
