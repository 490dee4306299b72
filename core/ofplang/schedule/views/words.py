"""Small pieces of wording that the charts and the report share."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ofplang.schedule.documents.node_paths import pattern_of
from ofplang.schedule.phrases import counted, printable


def in_ascii(markup: str) -> str:
    """SVG or HTML that reads the same whatever encoding it is printed or served in."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()


def path_text(node: Iterable[object]) -> str:
    return printable("/".join(map(str, node)))


def pattern_text(node: Iterable[str | int]) -> str:
    """With `*` for each iteration index."""
    return path_text(pattern_of(node))


def plate_title(job: str | None, name: str, barcode: str | None = None) -> str:
    """As in `elisa: plates[3] (A00123)`. The job is None for a plan's only, unnamed workflow."""
    label = f"{name} ({barcode})" if barcode else name
    return f"{job}: {label}" if job else label


def causes_text(causes: list[str]) -> str:
    """The first of several clauses, and how many follow."""
    first, *others = causes
    return f"{first} (and {counted(len(others), 'other cause')})" if others else first


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def naturally(text: str) -> list[str]:
    """A sort key that puts `s2` before `s10`."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"([0-9]+)", text)]
