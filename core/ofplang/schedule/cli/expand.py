"""`ofp-schedule expand`: write an environment or a document out without its short forms."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ofplang.schedule.cli.output import add_output_arguments, check_output, write_output
from ofplang.schedule.cli.terminal import show
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import Document, Environment, load, read_document, read_environment
from ofplang.schedule.documents.schema import as_mapping


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="an environment or an execution document")
    parser.add_argument("--env", metavar="ENV", help="for a document: the environment, for its time unit and zone")
    add_output_arguments(parser, "plain file")


def run(arguments: Namespace) -> int:
    check_output(arguments.out, filter(None, [arguments.file, arguments.env]))
    checked = _read(arguments.file, arguments.env)
    show(checked.warnings, sys.stderr)
    write_output(checked.plain, arguments)
    return 0


def _read(file: str, env: str | None) -> Environment | Document:
    source = load(file)
    is_document = "activities" in as_mapping(source.data)
    if env is None:
        return read_document(source) if is_document else read_environment(source)
    if "devices" in as_mapping(source.data):
        raise UsageError(f"--env is for expanding a document, and {file} is an environment")
    environment = read_environment(env)
    return read_document(source, environment.unit, environment.zone)
