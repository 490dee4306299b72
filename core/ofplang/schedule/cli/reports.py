"""`-o`, `--format` and `--plot`, for the commands that answer with a report and its plot."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, Protocol

from ofplang.schedule.api.case import Case
from ofplang.schedule.cli.output import check_output, file_or_standard_output, write_to
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import write_text
from ofplang.schedule.views import REPORT_FORMATS, THEME_NAMES


class Report(Protocol):
    def as_text(self) -> str: ...

    def as_data(self) -> dict[str, Any]: ...

    def as_svg(self, theme: str) -> str: ...


def add_report_arguments(parser: ArgumentParser, formats: Sequence[str]) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--out",
        type=file_or_standard_output,
        metavar="FILE",
        help="write the report here (default: standard output)",
    )
    add("--format", choices=formats, help="default: the one that FILE ends in, or else text")
    add("--plot", metavar="FILE.svg", help="also draw the report")
    add("--theme", choices=THEME_NAMES, default="light", help="the colours of the plot (default: light)")


def check_report_files(arguments: Namespace, case: Case, formats: Sequence[str]) -> None:
    """Called before the work, so that none is lost to a mistake in a file's name."""
    out, plot = arguments.out, arguments.plot
    if format_of(arguments) not in formats:
        raise UsageError(f"-o {out}: this report is written as {' or '.join(formats)}, not as {format_of(arguments)}")
    if plot is not None and _ending(plot) != "svg":
        raise UsageError(f"--plot {plot}: the plot is drawn as SVG, so name a file that ends in .svg")
    if out and plot and os.path.realpath(out) == os.path.realpath(plot):
        raise UsageError("-o and --plot name the same file")
    inputs = [*case.files, *filter(None, [arguments.document])]
    check_output(out, inputs)
    check_output(plot, inputs, "--plot")


def format_of(arguments: Namespace) -> str:
    ending = _ending(arguments.out or "")
    return arguments.format or (ending if ending in REPORT_FORMATS else "text")


def write_report(report: Report, arguments: Namespace, csv: str = "") -> None:
    """`csv` is the report in that format, if it has one."""
    forms = {"text": report.as_text(), "json": json.dumps(report.as_data(), indent=2) + "\n", "csv": csv}
    write_to(arguments.out, forms[format_of(arguments)])
    if arguments.plot:
        write_text(arguments.plot, report.as_svg(arguments.theme))


def files_written(arguments: Namespace) -> str:
    """The end of a command's closing line."""
    return "".join(f"; wrote {file}" for file in (arguments.out, arguments.plot) if file)


def _ending(file: str) -> str:
    return PurePath(file).suffix[1:].lower()
