"""Where the run's clock stands between events, for other processes and for the next service."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ofplang.schedule.live.state.run import State
from ofplang.schedule.live.store.folder import Folder


class Mark(NamedTuple):
    served_seq: int
    """The event that started the service which wrote it."""
    time: float
    limit: float | None
    """A simulation's clock does not pass this before it has written a new mark."""
    rate: float
    wall: float
    boot: str | None
    uptime: float


def uptime() -> float:
    """Seconds that count a suspend, as `time.monotonic` does not, and ignore a step of the wall clock.

    That is CLOCK_BOOTTIME on Linux, and CLOCK_MONOTONIC on macOS.
    """
    if sys.platform == "win32":
        raise NotImplementedError("no service runs on Windows")
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def write_mark(folder: Folder, served_seq: int, now: float, limit: float | None, rate: float) -> None:
    """Without a mark the log's last event tells the time, so a mark that cannot be written stops nothing."""
    draft = folder.clock.with_suffix(".new")
    with suppress(OSError):
        draft.write_text(json.dumps(Mark(served_seq, now, limit, rate, time.time(), _boot(), uptime())._asdict()))
        os.replace(draft, folder.clock)


def time_now(folder: Folder, state: State, *, is_served: bool) -> float:
    """A laboratory's time goes on while nothing serves the run. A simulation's stands still. Neither goes back."""
    if state.serving is None or (state.serving.simulated and state.stopped):
        return state.time
    mark = _read_mark(folder, state)
    if mark.limit is not None and not is_served:
        return max(state.time, mark.limit)
    seconds = uptime() - mark.uptime if mark.boot and mark.boot == _boot() else time.time() - mark.wall
    now = mark.time + max(0, seconds) * mark.rate
    return max(state.time, now if mark.limit is None else min(now, mark.limit))


def _read_mark(folder: Folder, state: State) -> Mark:
    with suppress(OSError, ValueError, TypeError):
        mark = Mark(**json.loads(folder.clock.read_text()))
        if mark.served_seq == state.served_seq:
            return mark
    limit = state.time if state.serving and state.serving.simulated else None
    return Mark(state.served_seq, state.time, limit, state.rate, state.wall, None, 0)


@cache
def _boot() -> str | None:
    """What tells this start of the computer from any other, where the system says so."""
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None
