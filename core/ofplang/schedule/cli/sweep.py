"""`ofp-schedule sweep`: plan the same work in variants of a laboratory, and compare them."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial

from ofplang.schedule.api.solving import DEFAULT_SECONDS
from ofplang.schedule.cli import INTERRUPTED
from ofplang.schedule.cli.inputs import add_case_arguments, case_of
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.cli.reports import add_report_arguments, check_report_files, files_written, write_report
from ofplang.schedule.cli.schedule import add_planner_option
from ofplang.schedule.cli.terminal import say, show
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.phrases import counted
from ofplang.schedule.sweeping.calls import sweep_case
from ofplang.schedule.sweeping.planning import Search
from ofplang.schedule.views import REPORT_FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    add = parser.add_argument
    add(
        "--vary",
        action="append",
        required=True,
        type=_name_and_values,
        metavar="NAME=A,B,...",
        help="such as reader=1,2, hotel.bays=12,24, read.duration=150,2m, arm.duration=100%%,80%% or plates=8,16; "
        "the first values are the baseline (repeatable)",
    )
    add("--planner", default="cpsat", metavar="NAME", help="for every combination (default: cpsat)")
    add_planner_option(parser)
    add("--max-time", type=float, metavar="SECONDS", help=f"for each combination (default: {DEFAULT_SECONDS})")
    add("--seed", type=int, metavar="N", help="the seed that each search is given")
    add("--workers", type=int, metavar="N", help="use at most N cores (default: all); on a cluster, N for each search")
    add("--cluster", metavar="ADDRESS", help="plan on the Dask cluster whose scheduler is there")
    add_report_arguments(parser, REPORT_FORMATS)


def run(arguments: Namespace) -> int:
    vary: dict[str, list[str]] = {}
    for name, values in arguments.vary:
        if vary.setdefault(name, values) is not values:
            raise UsageError(f"--vary {name} is given twice; list all its values in one, with commas between")
    options = dict(arguments.planner_option)
    search = Search(arguments.planner, options, arguments.max_time, arguments.seed, arguments.workers)
    case = case_of(arguments)
    check_report_files(arguments, case, REPORT_FORMATS)
    show(case.warnings, sys.stderr)

    progress = ProgressDisplay()
    with progress.on_screen():
        count = partial(progress.count, "combination")
        report = sweep_case(case, vary, search, cluster=arguments.cluster, on_progress=count)

    write_report(report, arguments, report.as_csv())
    line = f"{len(report.rows):,} of {counted(report.layout.combinations, 'combination')} done in {progress.elapsed()}"
    failed = sum(row.outcome == "failed" for row in report.rows)
    line += f", of which {failed:,} failed" if failed else ""
    line += files_written(arguments)
    if not report.complete:
        say(f"interrupted, so the table is partial: {line}")
        return INTERRUPTED
    say(line)
    return 0 if any(row.plan for row in report.rows) and not failed else 1


def _name_and_values(option: str) -> tuple[str, list[str]]:
    name, _, written = option.rpartition("=")
    values = [value.strip() for value in written.split(",")]
    if not name or not all(values):
        raise ArgumentTypeError(f"expected a name and its values, such as reader=1,2, not {option!r}")
    return name.strip(), values
