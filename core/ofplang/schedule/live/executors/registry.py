"""The executors that are installed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from typing import Any, cast

import pluggy

from ofplang.schedule.contract.planner import parse_settings
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.live.executors import contract
from ofplang.schedule.live.executors.contract import ENTRY_POINT_GROUP, Executor, ExecutorType, Forecaster


def find_executor(name: str) -> ExecutorType:
    """Entry points load one by one, so a broken plugin does not keep the others from working."""
    installed: list[ExecutorType] = []
    broken = ""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            installed += _announced(entry.load())
        except Exception as fault:
            broken += f"; {entry.name} failed to load: {type(fault).__name__}: {fault}"
    named = [found for found in installed if found.name == name]
    if len(named) > 1:
        raise UsageError(f"{len(named)} packages have an executor named {name!r}; uninstall all but one")
    if not named:
        known = ", ".join(sorted(found.name for found in installed))
        raise UsageError(f"unknown executor {name!r}; the executors are {known}{broken}")
    return named[0]


def make_executor(kind: ExecutorType, given: Mapping[str, str]) -> Executor | Forecaster:
    return kind.make(parse_settings(f"executor {kind.name}", kind.settings, given))


def _announced(plugin: object) -> list[ExecutorType]:
    manager = pluggy.PluginManager(ENTRY_POINT_GROUP)
    manager.add_hookspecs(contract)
    manager.register(plugin)
    manager.check_pending()
    found = [kind for answer in manager.hook.ofp_schedule_executors() for kind in cast(Iterable[Any], answer)]
    if not found or not all(isinstance(kind, ExecutorType) for kind in found):
        raise TypeError("mark `ofp_schedule_executors` with `@hookimpl`, and let it return ExecutorTypes")
    return found
