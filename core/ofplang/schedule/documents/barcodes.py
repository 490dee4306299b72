"""The barcodes of a job's Objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.documents.document import Document, RosterEntry
from ofplang.schedule.documents.places import Path
from ofplang.schedule.documents.plain import element_name, elements
from ofplang.schedule.documents.spelling import shown


def barcodes_of(job: Mapping[str, Any]) -> dict[str, str]:
    """By the name of each Object, such as `plates[3]`. `job` is an item of `jobs`, or a lone workflow's document."""
    return {element_name(port, index): code for (port, *index), code in placed_barcodes(job)}


def barcode_of(job: Mapping[str, Any], name: str) -> str | None:
    """The same for one Object, however many the job has."""
    port, *indices = name.replace("]", "").split("[")
    stated = job.get("x-barcodes", {}).get(port)
    return reduce(getitem, map(int, indices), stated) if stated else None


def placed_barcodes(job: Mapping[str, Any]) -> Iterator[tuple[Path, str]]:
    """Each after its port and indices."""
    for port, stated in job.get("x-barcodes", {}).items():
        for index, code in elements(stated):
            yield (port, *index), code


def barcodes_shared_by_jobs(document: Document) -> Iterator[Diagnostic]:
    """A later job may be for the same plate. Two that a first plan begins together cannot be."""
    owners: dict[str, RosterEntry] = {}
    for entry, job in zip(document.jobs or (), document.plain.get("jobs", ()), strict=True):
        for place, code in placed_barcodes(job):
            if (other := owners.get(code)) and other is not entry:
                is_certain = document.now is None and (other.release or 0) == (entry.release or 0)
                report = document.source.error if is_certain else document.source.warning
                message = f"jobs {other.id} and {entry.id} both have a plate with the barcode {shown(code)}"
                yield report("duplicate_barcode", message, (*entry.path, "x-barcodes", *place))
                break
            owners[code] = entry
