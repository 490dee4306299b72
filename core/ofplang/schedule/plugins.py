"""Loading what installed packages announce through entry points: planners, and the executors of live runs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib.metadata import Distribution, EntryPoint, entry_points
from types import ModuleType
from typing import Generic, NamedTuple, TypeVar

import pluggy

from ofplang.schedule.diagnostics import UsageError

_T = TypeVar("_T")


class LoadFailure(NamedTuple):
    entry_point: str
    package: str
    reason: str


class Registry(ABC, Generic[_T]):
    """All that the installed plugins announce of one kind, by name. A subclass says which kind.

    A broken plugin is listed in `failures`, and the others work. A name that two plugins announce cannot be used.
    """

    noun: str
    """What messages call one of this kind."""
    entry_point_group: str
    hook_module: ModuleType
    """Where the hook is specified."""
    hook_name: str

    def __init__(self) -> None:
        self.by_name: dict[str, _T] = {}
        self.failures: list[LoadFailure] = []
        self._distributions: dict[str, Distribution | None] = {}
        self._clashes: dict[str, str] = {}
        for entry_point in entry_points(group=self.entry_point_group):
            try:
                self._load(entry_point)
            except (Exception, SystemExit) as fault:  # a plugin may exit as it is imported, for want of a licence
                self._record_failure(entry_point, fault)

    @abstractmethod
    def accept(self, announced: object, distribution: Distribution | None) -> tuple[str, _T]:
        """Its name, and what to keep under that name. Raises `TypeError` or `ValueError` if it cannot be used."""

    def look_up(self, name: str) -> _T:
        """Raises `UsageError` unless exactly one has that name."""
        if name in self._clashes:
            raise UsageError(self._clashes[name])
        if name not in self.by_name:
            known = ", ".join(sorted(self.by_name))
            broken = "".join(f"; {failure.entry_point} failed to load: {failure.reason}" for failure in self.failures)
            raise UsageError(f"unknown {self.noun} {name!r}; the {self.noun}s are {known}{broken}")
        return self.by_name[name]

    def register(self, announced: object) -> None:
        """Add one that no package announces. Raises `ValueError` if its name is taken."""
        name, accepted = self.accept(announced, None)
        if name in self.by_name:
            raise ValueError(self._describe_clash(name, None))
        self.by_name[name] = accepted

    def _load(self, entry_point: EntryPoint) -> None:
        for announced in self._call_hook(entry_point):
            name, accepted = self.accept(announced, entry_point.dist)
            if name in self.by_name:
                self._clashes[name] = self._describe_clash(name, entry_point.dist)
                self._record_failure(entry_point, ValueError(self._clashes[name]))
            else:
                self.by_name[name] = accepted
                self._distributions[name] = entry_point.dist

    def _call_hook(self, entry_point: EntryPoint) -> list[object]:
        """Each plugin has a manager of its own, so that a fault is laid to the right one."""
        manager = pluggy.PluginManager(self.entry_point_group)
        manager.add_hookspecs(self.hook_module)
        manager.register(entry_point.load(), entry_point.name)
        manager.check_pending()
        answers: list[Iterable[object]] = getattr(manager.hook, self.hook_name)()
        announced = [one for answer in answers for one in answer]
        if not announced:
            raise ValueError(f"it announces no {self.noun}: mark `{self.hook_name}` with `@hookimpl`")
        return announced

    def _describe_clash(self, name: str, newcomer: Distribution | None) -> str:
        first, second = package_name(self._distributions.get(name)), package_name(newcomer)
        return f"two {self.noun}s are named {name!r}: from {first}, and from {second}"

    def _record_failure(self, entry_point: EntryPoint, fault: BaseException) -> None:
        reason = f"{type(fault).__name__}: {fault}"
        self.failures.append(LoadFailure(entry_point.name, package_name(entry_point.dist), reason))


def package_name(distribution: Distribution | None) -> str:
    return distribution.name if distribution else "registered from Python"
