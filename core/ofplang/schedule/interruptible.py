"""Waiting for another thread in a way that lets Ctrl-C through.

On Windows a signal does not end the wait for a lock, and Python runs its handler only once the wait is over. So the
main thread never waits for long at a time.
"""

from __future__ import annotations

from concurrent.futures import Future, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

_T = TypeVar("_T")

_LONGEST_WAIT_SECONDS = 0.05


def result_of(future: Future[_T]) -> _T:
    while not future.done():
        wait([future], _LONGEST_WAIT_SECONDS)
    return future.result()


def next_from(queue: SimpleQueue[_T]) -> _T:
    while True:
        with suppress(Empty):
            return queue.get(timeout=_LONGEST_WAIT_SECONDS)
