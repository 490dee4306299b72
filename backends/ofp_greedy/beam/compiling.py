"""Getting the kernels compiled without holding up a plan.

Compiling takes many seconds and cannot be interrupted. So it is left to a process of its own, which goes on after the
plan is made, and whose result Numba keeps for all later runs.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from subprocess import Popen

import numpy as np
from numba.core.event import Event, Listener, install_listener

from ofp_greedy.beam.kernels.entry import dispatcher
from ofp_greedy.beam.pricing import Pricing
from ofp_greedy.beam.run import ROOT, Run
from ofp_greedy.beam.settings import Settings
from ofp_greedy.beam.writer import write
from ofplang.schedule import network
from ofplang.schedule.processes import start_detached

_POLL_SECONDS = 0.02


class CannotCompile(Exception):
    """Its text says why."""


class _NotInCache(Exception):
    pass


class _RefuseToCompile(Listener):
    def on_start(self, event: Event) -> None:
        if event.data["dispatcher"] is dispatcher():
            raise _NotInCache

    def on_end(self, event: Event) -> None:
        pass


def load_kernels(should_stop_waiting: Callable[[], bool]) -> bool:
    """Returns whether they are ready. If not, they are being compiled."""
    try:
        dispatcher()
    except RuntimeError:
        raise CannotCompile("no folder for compiled code is writable; name one in NUMBA_CACHE_DIR") from None
    if _load():
        return True
    while _compiler().poll() is None:
        if should_stop_waiting():
            return False
        time.sleep(_POLL_SECONDS)
    if not _load():
        raise CannotCompile("the search failed to compile; `python -m ofp_greedy.beam` shows why")
    return True


def compile_kernels() -> None:
    """Unless that is done. Of several processes, one compiles while the others wait."""
    from filelock import FileLock

    with FileLock(Path(dispatcher().stats.cache_path, "compiling.lock")):
        _run_on_nothing()


@cache
def _compiler() -> Popen[bytes]:
    return start_detached(compile_kernels)


def _load() -> bool:
    try:
        if not dispatcher().signatures:
            with install_listener("numba:compile", _RefuseToCompile()):
                _run_on_nothing()
    except _NotInCache:
        return False
    return True


def _run_on_nothing() -> None:
    """Numba compiles for the types of the arguments, and every run has the same."""
    end = network.Event("", network.Choice("", (network.Option(0),)), (0,), 0)
    parts: dict[str, tuple[()]] = dict.fromkeys(("min_lags", "max_lags", "resources", "stocks", "objective"), ())
    written = write(network.Network(events=[end], now=0, completions=range(0), makespan=0, **parts), {}, [])
    guide = Pricing(written).guide(Settings(), np.zeros(1, dtype=np.int64), 0, np.random.default_rng(0))
    Run(written, guide, 1, 1, ROOT).advance(1)
