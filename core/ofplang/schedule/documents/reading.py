"""Reading an environment or an execution document: check it, report every fault, and give it its type."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import getitem
from typing import Literal, NamedTuple

from ofplang.schedule.diagnostics import Diagnostic, Refused, UsageError
from ofplang.schedule.documents.bay_modes import ModeExpander
from ofplang.schedule.documents.clock import local_zone
from ofplang.schedule.documents.document import Document, build_document
from ofplang.schedule.documents.document_schema import check_document
from ofplang.schedule.documents.environment import Environment, build_environment
from ofplang.schedule.documents.environment_schema import check_environment
from ofplang.schedule.documents.limits import MAX_FAULTS
from ofplang.schedule.documents.names import Names
from ofplang.schedule.documents.routes import RouteExpander
from ofplang.schedule.documents.schema import Fault, as_mapping
from ofplang.schedule.documents.source import Loadable, Source, dotted, load
from ofplang.schedule.documents.spelling import did_you_mean
from ofplang.schedule.documents.spot_ranges import SpotRanges


class ValidationResult(NamedTuple):
    diagnostics: tuple[Diagnostic, ...]

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.is_error]

    @property
    def warnings(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if not diagnostic.is_error]

    @property
    def ok(self) -> bool:
        return not self.errors


def read_environment(source: Loadable) -> Environment:
    """Raises Refused with every fault, or UsageError if the file cannot be read at all."""
    source = load(source)
    lab = source.data
    if faults := SpotRanges().write_out_bays(lab):
        raise Refused(_diagnostics(source, faults))
    names = Names(lab)
    faults = _check(source, lambda: check_environment(lab, names))
    routes, expander = RouteExpander(lab, names.bays), ModeExpander(names.bays)
    travel = routes.travel()
    transports = routes.transports(travel)
    modes = {name: expander.modes(name, process) for name, process in lab["processes"].items()}
    faults += routes.faults + expander.faults
    _refuse_errors(source, faults)
    return build_environment(source, names, transports, travel, modes, _diagnostics(source, faults))


def read_document(source: Loadable, unit: str = "", zone: str | None = None) -> Document:
    """Raises as `read_environment` does. `unit` and `zone` are the environment's, and give short forms their meaning.

    A document with an `x-start` is given the `x-zone` that it was read in.
    """
    source = load(source)
    data = source.data
    faults = _check(source, lambda: check_document(data, unit, zone))
    if "x-start" in data:
        data["x-zone"] = zone or data.get("x-zone") or local_zone()
    return build_document(source, _diagnostics(source, faults))


def validate_environment(source: Loadable) -> ValidationResult:
    """Check an environment, given as a path or a mapping. Raises UsageError if the file cannot be read."""
    return _validate(lambda: read_environment(source).warnings)


def validate_document(source: Loadable) -> ValidationResult:
    """Check a plan or a status, given as a path or a mapping. Raises UsageError if the file cannot be read."""
    loaded = load(source)

    def faults() -> list[Fault]:
        """A document may leave the unit of its short forms to its environment."""
        return [fault for fault in check_document(loaded.data, "", None) if fault.code != "time_unit_not_stated"]

    return _validate(lambda: _diagnostics(loaded, _check(loaded, faults)))


def detect_kind(source: Source) -> Literal["environment", "document"]:
    """Raises UsageError if its sections do not tell."""
    if source.data is None:
        raise UsageError(f"{source.name} is empty")
    sections = as_mapping(source.data).keys()
    if "activities" in sections:
        return "document"
    if sections & {"spec_version", "entry"}:
        raise UsageError(f"{source.name} looks like a workflow, not an environment or an execution document")
    if sections & {"devices", "processes"}:
        return "environment"
    raise UsageError(
        f"cannot tell what {source.name} is: an environment has 'devices' and 'processes', and an execution "
        "document has 'activities'; pass --kind"
    )


def _validate(warnings: Callable[[], tuple[Diagnostic, ...]]) -> ValidationResult:
    try:
        return ValidationResult(warnings())
    except Refused as refusal:
        return ValidationResult(refusal.diagnostics)


def _check(source: Source, find_faults: Callable[[], Sequence[Fault]]) -> list[Fault]:
    """The warnings of a file, whose short forms are written out in `source.data`. Raises Refused if it has errors.

    A file with short forms is checked again, for the rules that compare one value with another.
    """
    found = find_faults()
    faults = [fault for fault in found if fault.long_form is None]
    for short in found:
        if short.long_form is not None:
            reduce(getitem, short.path[:-1], source.data)[short.path[-1]] = short.long_form
    _refuse_errors(source, faults)
    return faults if len(faults) == len(found) else _check(source, find_faults)


def _refuse_errors(source: Source, faults: Sequence[Fault]) -> None:
    if source.faults or not all(fault.is_warning for fault in faults):
        raise Refused(_diagnostics(source, faults))


def _diagnostics(source: Source, faults: Sequence[Fault]) -> tuple[Diagnostic, ...]:
    """In the order of the file. A warning is given once, at its first place."""
    warnings = {fault.message: fault for fault in reversed(faults) if fault.is_warning}
    ranked = [*(fault for fault in faults if not fault.is_warning), *reversed(warnings.values())]
    found = [*source.faults, *(_diagnostic(source, fault) for fault in ranked[:MAX_FAULTS])]
    found.sort(key=lambda diagnostic: (diagnostic.line or 0, diagnostic.col or 0))
    if len(ranked) > MAX_FAULTS:
        found.append(source.warning("too_many_faults", f"only the first {MAX_FAULTS:,} faults are listed"))
    return tuple(found)


def _diagnostic(source: Source, fault: Fault) -> Diagnostic:
    message = fault.message + (did_you_mean(*fault.misspelt) if fault.misspelt else "")
    if subject := dotted(fault.path[:-1] if fault.at_key else fault.path):
        message = f"{subject}: {message}"
    report = source.warning if fault.is_warning else source.error
    return report(fault.code, message, fault.path, at_key=fault.at_key)
