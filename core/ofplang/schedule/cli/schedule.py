"""`ofp-schedule schedule`: plan workflows in a laboratory, or replan a run."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ofplang.schedule.api.solving import DEFAULT_SECONDS, make_request, solve
from ofplang.schedule.cli.inputs import add_case_arguments, case_of
from ofplang.schedule.cli.output import add_output_arguments, check_output, write_output
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.cli.terminal import say, show


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    add = parser.add_argument
    add("--planner", default="cpsat", metavar="NAME", help="one of those that `planners` lists (default: cpsat)")
    add_planner_option(parser)
    add(
        "--max-time",
        type=float,
        metavar="SECONDS",
        help=f"return the best plan found in this time; inf waits for the proof (default: {DEFAULT_SECONDS})",
    )
    add("--seed", type=int, metavar="N", help="give the same plan on every run that ends within its time")
    add("--workers", type=int, metavar="N", help="use at most N cores (default: all, up to 8)")
    add_output_arguments(parser, "plan")


def run(arguments: Namespace) -> int:
    progress = ProgressDisplay()
    options = dict(arguments.planner_option)
    request = make_request(
        arguments.planner, options, arguments.max_time, arguments.seed, arguments.workers, on_progress=progress.update
    )
    with progress.on_screen():
        case = case_of(arguments)
        check_output(arguments.out, case.files)
        report = solve(case, request).report
    show(report.diagnostics, sys.stderr)
    if report.plan is not None:
        write_output(report.plan, arguments)
    say(progress.closing_line(report, arguments.out))
    return 0 if report.ok else 1


def add_planner_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--planner-option",
        action="append",
        default=[],
        type=key_and_value,
        metavar="KEY=VALUE",
        help="a setting of that planner (repeatable)",
    )


def key_and_value(option: str) -> tuple[str, str]:
    key, equals, value = option.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected KEY=VALUE, not {option!r}")
    return key, value
