"""How a package announces its planners."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pluggy

from ofplang.schedule.contract.features import Feature
from ofplang.schedule.contract.solving import Options, Solve
from ofplang.schedule.diagnostics import Diagnostic, UsageError, Word
from ofplang.schedule.model import Problem, Stage

CONTRACT_VERSION = 1
ENTRY_POINT_GROUP = "ofplang.schedule"

hookspec = pluggy.HookspecMarker(ENTRY_POINT_GROUP)
hookimpl = pluggy.HookimplMarker(ENTRY_POINT_GROUP)


class Role(Word):
    CONSTRUCTOR = "constructor"
    """Builds a schedule from nothing, quickly. It may break a promise, which is then made anew."""
    IMPROVER = "improver"
    """Improves on `Options.start` until its effort is spent."""
    FINISHER = "finisher"
    """A partner that is called once after a search, for a schedule that is as good and in which less waits."""
    EXACT = "exact"
    """Can prove that a schedule is optimal, or that there is none."""


class Setting(NamedTuple):
    """One key of `--planner-option KEY=VALUE`. `parse` raises `ValueError` on a bad value."""

    name: str
    parse: Callable[[str], Any]
    default: Any
    summary: str


def parse_settings(owner: str, settings: Iterable[Setting], given: Mapping[str, str]) -> dict[str, Any]:
    """Every setting's value, given or default. `owner` names whose they are in a `UsageError`."""
    known = {setting.name: setting for setting in settings}
    values = {name: setting.default for name, setting in known.items()}
    for key, text in given.items():
        if key not in known:
            raise UsageError(f"{owner} has no option {key!r}; it has {', '.join(known) or 'none'}")
        try:
            values[key] = known[key].parse(text)
        except ValueError as fault:
            raise UsageError(f"bad value {text!r} for option {key} of {owner}: {fault}") from None
    return values


@dataclass(frozen=True, kw_only=True)
class Planner:
    """An announcement: cheap data, so that listing planners imports no solver."""

    name: str
    summary: str
    role: Role
    features: frozenset[Feature]
    stages: frozenset[Stage]
    load: Callable[[], Solve]
    """Does the heavy imports."""
    settings: tuple[Setting, ...] = ()
    assists: bool = False
    """Whether the pipeline may call it unasked, to start or to improve another planner's schedule."""
    takes_turns: bool = False
    """Whether an exact planner honours `Options.effort`, so that improvers can work between its rounds."""
    reads_repeats: bool = False
    """Whether it honours `Machine.repeats`, as a planner that reads the Network does. If not, they are written out."""
    partners: tuple[Planner, ...] = ()
    """Improvers of its own, which take turns wherever it does. Users cannot ask for them by name."""
    preview: Callable[[Problem, Options], Iterable[Diagnostic]] | None = None
    """Shown the whole Problem and the start once, even if no search follows: to export a model, say. Returns notes."""
    share: float = 0.0
    """For an improver whose gains are rare but large: the part of all effort that it gets once it has made one."""
    contract_version: int = CONTRACT_VERSION


@hookspec
def ofp_schedule_planners() -> Iterable[Planner]:
    """Announce this package's planners."""
    raise NotImplementedError
