"""The operands and flags that say what is to be planned, for every command that takes them."""

from __future__ import annotations

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from ofplang.schedule.api.case import Case, JobInput, read_case
from ofplang.schedule.documents import Source, load
from ofplang.schedule.documents.extensions import JOB_SECTIONS
from ofplang.schedule.documents.units import read_duration
from ofplang.schedule.documents.values import is_identifier
from ofplang.schedule.lowering import Settings


def add_case_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "workflows",
        nargs="+",
        metavar="WORKFLOW",
        help="a workflow file; several are the jobs job1, job2, ..., and ID=FILE names a job",
    )
    add("--env", required=True, metavar="ENV", help="the laboratory's environment file")
    add("--document", metavar="DOC", help="where Objects start and end, stock levels, limits, and any history")
    add(
        "--running-margin",
        type=int,
        default=0,
        metavar="N",
        help="expect no running activity to end before now + N (default: 0)",
    )
    add(
        "--withdraw",
        action="append",
        default=[],
        metavar="ID",
        help="take a finished or stopped job out of the plan, and give no workflow for it (repeatable)",
    )
    add("--carry-levels-to-now", action="store_true", help="state the stock levels as of now in the plan")
    add("--ignore-resources", action="store_true", help="plan as if nothing drew on any stock")
    add(
        "--max-transport-legs",
        type=int,
        default=1,
        metavar="N",
        help="where there is no direct route, move an Object in up to N legs (default: 1)",
    )
    add("--no-validate", action="store_true", help="do not check the workflows with ofplang-validate")


def case_of(arguments: Namespace) -> Case:
    document = document_of(arguments)
    jobs, settings = jobs_of(arguments, document), settings_of(arguments)
    return read_case(jobs, arguments.env, document, settings, validate_workflows=not arguments.no_validate)


def document_of(arguments: Namespace) -> Source | None:
    return None if arguments.document is None else load(arguments.document)


def settings_of(arguments: Namespace) -> Settings:
    return Settings(
        running_margin=arguments.running_margin,
        ignore_resources=arguments.ignore_resources,
        max_transport_legs=arguments.max_transport_legs,
        carry_levels_to_now=arguments.carry_levels_to_now,
        withdraw=tuple(dict.fromkeys(arguments.withdraw)),
    )


def jobs_of(arguments: Namespace, document: Source | None) -> list[JobInput]:
    """A lone workflow is a named job only if it is given a name, and the document is not written for a lone one."""
    operands = [_split(operand) for operand in arguments.workflows]
    if len(operands) > 1:
        return [JobInput(name or f"job{place}", file) for place, (name, file) in enumerate(operands, 1)]
    name, file = operands[0]
    sections = document.data if document and isinstance(document.data, dict) else {}
    return [JobInput(None if sections.keys() & JOB_SECTIONS else name, file)]


def seconds(text: str) -> float:
    """The type of a flag that takes a number of seconds, or a duration."""
    with suppress(ValueError):
        length = read_duration(text)
        value = float(text) if length is None else length.total_seconds()
        if math.isfinite(value) and value >= 0:
            return value
    raise ArgumentTypeError(f"expected a number of seconds, 0 or more, or a duration such as 2m, not {text!r}")


def _split(operand: str) -> tuple[str | None, str]:
    """A file may have `=` in its name, as in `runs/ph=7/assay.yaml`."""
    name, equals, file = operand.partition("=")
    if not (name and equals):
        return None, operand
    if is_identifier(name):
        is_file_name = os.path.exists(operand) and not os.path.exists(file)
    else:
        is_file_name = os.path.exists(operand) or not os.path.exists(file)
    return (None, operand) if is_file_name else (name, file)
