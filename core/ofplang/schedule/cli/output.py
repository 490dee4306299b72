"""`-o` and `--format`, for the commands that write a YAML or JSON file."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import check_writable, dump, write_text


def add_output_arguments(parser: ArgumentParser, what: str) -> None:
    add_out_argument(parser, what)
    parser.add_argument("--format", choices=("yaml", "json"), help="default: yaml, or json if FILE ends in .json")


def add_out_argument(parser: ArgumentParser, what: str) -> None:
    parser.add_argument(
        "-o",
        "--out",
        type=file_or_standard_output,
        metavar="FILE",
        help=f"write the {what} here (default: standard output)",
    )


def file_or_standard_output(file: str) -> str | None:
    return None if file == "-" else file


def check_output(out: str | None, inputs: Iterable[str], flag: str = "-o") -> None:
    if out is None:
        return
    check_writable(out)
    if os.path.isfile(out) and any(os.path.isfile(file) and os.path.samefile(file, out) for file in inputs):
        raise UsageError(f"{flag} {out} would overwrite an input; name another file")


def wants_json(arguments: Namespace) -> bool:
    """By `--format` or, without that, by the name of the file."""
    return arguments.format == "json" or (not arguments.format and (arguments.out or "").lower().endswith(".json"))


def write_output(data: dict[str, Any], arguments: Namespace) -> None:
    write_to(arguments.out, dump(data, "json" if wants_json(arguments) else "yaml"))


def write_to(out: str | None, text: str) -> None:
    """To standard output if there is no file."""
    if out is None:
        sys.stdout.write(text)
        sys.stdout.flush()
    else:
        write_text(out, text)
