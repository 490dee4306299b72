"""`ofp-schedule schema`: print a JSON Schema for editors."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from ofplang.schedule.cli.output import add_out_argument, check_output, write_to
from ofplang.schedule.schemas import KINDS, json_schema


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=KINDS, help="the kind of file; a plan or a status is a document")
    add_out_argument(parser, "schema")


def run(arguments: Namespace) -> int:
    check_output(arguments.out, ())
    write_to(arguments.out, json.dumps(json_schema(arguments.kind), indent=2) + "\n")
    return 0
