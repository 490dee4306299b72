"""The barcodes of a job's Objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ofplang.schedule.documents.places import Path


def barcodes_of(job: Mapping[str, Any]) -> dict[str, str]:
    """By the name of each Object, such as `plates[3]`. `job` is an item of `jobs`, or a lone workflow's document."""
    return {str(port) + "".join(f"[{i}]" for i in index): code for (port, *index), code in placed_barcodes(job)}


def placed_barcodes(job: Mapping[str, Any]) -> Iterator[tuple[Path, str]]:
    """Each after its port and indices."""
    for port, stated in job.get("x-barcodes", {}).items():
        yield from _within(stated, (port,))


def _within(stated: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(stated, list):
        for index, inner in enumerate(stated):
            yield from _within(inner, (*path, index))
    else:
        yield path, stated
