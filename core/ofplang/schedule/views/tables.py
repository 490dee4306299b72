"""Rows of cells, for a terminal or for a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

from ofplang.schedule.phrases import printable

Cell = str | int | float | None

_READS_AS_A_NUMBER = re.compile(r" *\.?[0-9][0-9 .,:/%eE+-]*")
_SURVIVES_AS_A_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")


def aligned(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    """A line for each row. A column with nothing in it takes no room."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width] for row in rows)
    return [(indent + "  ".join(cells)).rstrip() for cells in padded]


def write_csv(rows: Iterable[Iterable[Cell]]) -> str:
    out = io.StringIO()
    # Quoted, a text stays in one cell also where the spreadsheet splits on semicolons.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_inert, row) for row in rows)
    return out.getvalue()


def literal(text: str) -> str:
    """For a barcode or the like. A spreadsheet turns 00123 into 123, and 1e5 into 100000, even in quotes."""
    would_change = _READS_AS_A_NUMBER.fullmatch(text) and not _SURVIVES_AS_A_NUMBER.fullmatch(text)
    return f"'{text}" if would_change else text


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run a text that begins like a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
