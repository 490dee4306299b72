"""Reading and writing files: YAML with positions, and the environment and the execution document, typed."""

from ofplang.schedule.documents.clock import Clock, clock_of
from ofplang.schedule.documents.document import (
    Arm,
    Binding,
    Document,
    Downtime,
    Endpoint,
    Expansion,
    Gap,
    Interface,
    Inventories,
    KnownState,
    LegRecord,
    Length,
    LoopRounds,
    NodePath,
    Occupied,
    RefillRecord,
    Removed,
    RosterEntry,
    SetupRecord,
    Skipped,
    StepRecord,
)
from ofplang.schedule.documents.dumping import dump
from ofplang.schedule.documents.entries import Entry
from ofplang.schedule.documents.environment import (
    ChangeoverRow,
    Environment,
    ProcessMode,
    Replenishment,
    RouteKey,
    Transport,
)
from ofplang.schedule.documents.limits import MAX_TIME
from ofplang.schedule.documents.plain import Data, copy_plain, elements
from ofplang.schedule.documents.reading import (
    ValidationResult,
    detect_kind,
    read_document,
    read_environment,
    validate_document,
    validate_environment,
)
from ofplang.schedule.documents.source import Loadable, Path, Source, load
from ofplang.schedule.documents.spelling import did_you_mean, shown
from ofplang.schedule.documents.units import unit_in_milliseconds
from ofplang.schedule.documents.values import as_boolean
from ofplang.schedule.documents.writing import check_writable, sync_folder, write_text

__all__ = [
    "MAX_TIME",
    "Arm",
    "Binding",
    "ChangeoverRow",
    "Clock",
    "Data",
    "Document",
    "Downtime",
    "Endpoint",
    "Entry",
    "Environment",
    "Expansion",
    "Gap",
    "Interface",
    "Inventories",
    "KnownState",
    "LegRecord",
    "Length",
    "Loadable",
    "LoopRounds",
    "NodePath",
    "Occupied",
    "Path",
    "ProcessMode",
    "RefillRecord",
    "Removed",
    "Replenishment",
    "RosterEntry",
    "RouteKey",
    "SetupRecord",
    "Skipped",
    "Source",
    "StepRecord",
    "Transport",
    "ValidationResult",
    "as_boolean",
    "check_writable",
    "clock_of",
    "copy_plain",
    "detect_kind",
    "did_you_mean",
    "dump",
    "elements",
    "load",
    "read_document",
    "read_environment",
    "shown",
    "sync_folder",
    "unit_in_milliseconds",
    "validate_document",
    "validate_environment",
    "write_text",
]
