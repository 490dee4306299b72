"""From a file or a mapping to a Workflow."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic, Refused
from ofplang.schedule.documents import Loadable, load, shown
from ofplang.schedule.workflow.imports import Assembly
from ofplang.schedule.workflow.processes import Processes, read_processes
from ofplang.schedule.workflow.shapes import Unsound
from ofplang.schedule.workflow.validity import check_language, name_the_fault
from ofplang.schedule.workflow.work import Work

LATEST_SPEC_VERSION = "0.5"


@dataclass(frozen=True, eq=False)
class Workflow:
    """A workflow that is sound enough to expand."""

    assembly: Assembly
    processes: Processes
    warnings: tuple[Diagnostic, ...]
    expanded: dict[Hashable, Work] = field(default_factory=dict, repr=False)
    """Jobs that give it the same shape share one Work."""

    @property
    def name(self) -> str | None:
        return self.assembly.root.name

    @property
    def files(self) -> list[str]:
        """The real paths of its own file and of those that it imports."""
        return self.assembly.files

    @property
    def plain(self) -> dict[str, Any]:
        """The workflow in one piece, as plain data. Do not change it."""
        return self.assembly.data  # type: ignore[no-any-return]


def read_workflow(
    source: Loadable, name: str | None = None, *, validate: bool = False, imports: bool = True
) -> Workflow:
    """Read a v0 workflow, or raise `Refused`; a file that cannot be parsed is a `UsageError`.

    `validate` holds it to the whole language, and not only to what planning relies on. Without `imports`, and in
    a mapping, `$import` is refused and no other file is opened.
    """
    assembly = Assembly(load(source, name), imports=imports)
    if assembly.faults:
        raise Refused(assembly.faults)
    _refuse_a_later_version(assembly)
    warnings = _drop_scheduling(assembly)
    try:
        processes = read_processes(assembly.data)
    except Unsound as fault:
        raise Refused([*name_the_fault(assembly, fault), *warnings]) from None
    found = (*(check_language(assembly, processes) if validate else ()), *warnings)
    if any(diagnostic.is_error for diagnostic in found):
        raise Refused(found)
    return Workflow(assembly, processes, found)


def _refuse_a_later_version(assembly: Assembly) -> None:
    """A later revision may give the same words another meaning. Whether a version is well formed is not asked."""
    stated = assembly.data.get("spec_version", "") if isinstance(assembly.data, dict) else ""
    if _major_and_minor(str(stated)) > _major_and_minor(LATEST_SPEC_VERSION):
        message = f"spec_version {shown(stated)} is later than {LATEST_SPEC_VERSION}, the latest that can be planned"
        raise Refused([assembly.error("unsupported_spec_version", message, ("spec_version",))])


def _major_and_minor(version: str) -> list[float]:
    """As floats, since `int` refuses thousands of digits."""
    return [float(number) for number in re.findall("[0-9]+", version)[:2]]


def _drop_scheduling(assembly: Assembly) -> tuple[Diagnostic, ...]:
    """Take out the `scheduling` sections that the language had until its revision 0.5."""
    workflow = assembly.data if isinstance(assembly.data, dict) else {}
    features, processes = workflow.get("features"), workflow.get("processes")
    if isinstance(features, list):
        features[:] = [feature for feature in features if feature != "scheduling_policies"]
    warnings = []
    if isinstance(processes, dict):
        for name, process in processes.items():
            if isinstance(process, dict) and "scheduling" in process:
                del process["scheduling"]
                message = f"the scheduling section of {name!r} is ignored; state limits with x-max-wait and x-gaps"
                path = ("processes", name, "scheduling")
                warnings.append(assembly.warning("scheduling_policies_ignored", message, path))
    return tuple(warnings)
