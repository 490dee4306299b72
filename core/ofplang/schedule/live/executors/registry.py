"""The executors that are installed."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import Distribution

from ofplang.schedule.contract.planner import parse_settings
from ofplang.schedule.live.executors import contract
from ofplang.schedule.live.executors.contract import ENTRY_POINT_GROUP, Executor, ExecutorType, Forecaster
from ofplang.schedule.plugins import Registry


class ExecutorRegistry(Registry[ExecutorType]):
    noun = "executor"
    entry_point_group = ENTRY_POINT_GROUP
    hook_module = contract
    hook_name = "ofp_schedule_executors"

    def accept(self, announced: object, distribution: Distribution | None) -> tuple[str, ExecutorType]:
        if not isinstance(announced, ExecutorType):
            raise TypeError(f"{announced!r} is not an ExecutorType")
        return announced.name, announced


def find_executor(name: str) -> ExecutorType:
    """Raises `UsageError` unless exactly one executor has that name."""
    return ExecutorRegistry().look_up(name)


def make_executor(kind: ExecutorType, given: Mapping[str, str]) -> Executor | Forecaster:
    return kind.make(parse_settings(f"executor {kind.name}", kind.settings, given))
