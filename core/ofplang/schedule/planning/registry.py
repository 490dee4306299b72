"""The planners that are installed, or registered from Python."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.metadata import Distribution
from typing import Any, NamedTuple

from ofplang.schedule.contract import CONTRACT_VERSION, ENTRY_POINT_GROUP, Planner, planner
from ofplang.schedule.contract.planner import parse_settings
from ofplang.schedule.plugins import Registry, package_name


class Installed(NamedTuple):
    planner: Planner
    distribution: Distribution | None
    """None for a planner that was registered from Python."""

    @property
    def package(self) -> str:
        return package_name(self.distribution)

    @property
    def version(self) -> str:
        return self.distribution.version if self.distribution else ""


class PlannerRegistry(Registry[Installed]):
    noun = "planner"
    entry_point_group = ENTRY_POINT_GROUP
    hook_module = planner
    hook_name = "ofp_schedule_planners"

    @property
    def planners(self) -> dict[str, Installed]:
        return self.by_name

    def find(self, name: str) -> Planner:
        """Raises `UsageError` unless exactly one planner has that name."""
        return self.look_up(name).planner

    def accept(self, announced: object, distribution: Distribution | None) -> tuple[str, Installed]:
        if not isinstance(announced, Planner):
            raise TypeError(f"{announced!r} is not a Planner")
        name, version = announced.name, announced.contract_version
        if version != CONTRACT_VERSION:
            raise ValueError(f"{name} is written for contract {version}, not {CONTRACT_VERSION}")
        return name, Installed(announced, distribution)


@cache
def installed_planners() -> PlannerRegistry:
    """The `planners` by name, and the `failures` of plugins that did not load. No solver is imported."""
    return PlannerRegistry()


def register_planner(planner: Planner) -> None:
    """Make a planner available in this process, without packaging it. Raises `ValueError` if its name is taken."""
    installed_planners().register(planner)


def settings_for(planner: Planner, given: Mapping[str, str]) -> dict[str, Any]:
    return parse_settings(f"planner {planner.name}", planner.settings, given)
