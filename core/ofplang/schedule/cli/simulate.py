"""`ofp-schedule simulate`: play a run many times, with lateness and failures."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from ofplang.schedule.api.solving import DEFAULT_SECONDS
from ofplang.schedule.cli import INTERRUPTED
from ofplang.schedule.cli.inputs import add_case_arguments, case_of, seconds
from ofplang.schedule.cli.output import add_plot_arguments, check_report_files, is_json, write_to
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.cli.schedule import add_planner_option
from ofplang.schedule.cli.terminal import say, show
from ofplang.schedule.contract import Cancel
from ofplang.schedule.documents import write_text
from ofplang.schedule.live.simulation.calls import (
    DEFAULT_REPAIR_SECONDS,
    DEFAULT_RUNS,
    REPLANNER,
    Options,
    simulate_case,
)
from ofplang.schedule.phrases import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    add = parser.add_argument
    add("--runs", type=int, default=DEFAULT_RUNS, metavar="N", help=f"play so many runs (default: {DEFAULT_RUNS})")
    add("--seed", type=int, default=0, metavar="S", help="chooses the lateness and the failures (default: 0)")
    add(
        "--delay",
        type=float,
        metavar="X",
        help="work takes up to this share longer, such as 0.2 (default: each piece's x-overrun, or else 0.1)",
    )
    add("--failure", type=float, default=0, metavar="P", help="the chance that an attempt fails (default: 0)")
    add(
        "--repair-time",
        type=seconds,
        default=DEFAULT_REPAIR_SECONDS,
        metavar="SECONDS",
        help=f"a person retries failed work after this long, such as 20m (default: {DEFAULT_REPAIR_SECONDS})",
    )
    add("--planner", default=REPLANNER, metavar="NAME", help=f"for the first plan (default: {REPLANNER})")
    add_planner_option(parser)
    add(
        "--max-time",
        type=float,
        metavar="SECONDS",
        help=f"for the first plan (default: no limit for {REPLANNER}, and {DEFAULT_SECONDS} for another planner)",
    )
    add("--workers", type=int, metavar="N", help="use at most N cores (default: all)")
    add("--cluster", metavar="ADDRESS", help="play the runs on the Dask cluster whose scheduler is there")
    add("-o", "--out", metavar="FILE", help="write the report here (default: standard output)")
    add("--format", choices=("text", "json"), help="default: text, or json if FILE ends in .json")
    add_plot_arguments(parser)


def run(arguments: Namespace) -> int:
    options = Options(
        runs=arguments.runs,
        seed=arguments.seed,
        delay=arguments.delay,
        failure=arguments.failure,
        repair_seconds=arguments.repair_time,
        planner=arguments.planner,
        planner_options=dict(arguments.planner_option),
        max_time_seconds=arguments.max_time,
        workers=arguments.workers,
        cluster=arguments.cluster,
    )
    out = None if arguments.out == "-" else arguments.out
    progress, cancel = ProgressDisplay(), Cancel()
    with progress.on_screen():
        case = case_of(arguments)
        check_report_files(out, arguments.plot, [*case.files, *filter(None, [arguments.document])])
        report = simulate_case(case, options, cancel, partial(progress.count, "run"))
    show(report.diagnostics, sys.stderr)
    if not report.ok:
        say("there is no first plan, so nothing was simulated")
        return 1
    data = report.as_data()
    write_to(out, json.dumps(data, indent=2) + "\n" if is_json(arguments) else report.as_text())
    if arguments.plot:
        write_text(arguments.plot, report.as_svg(arguments.theme))
    played = len(data["runs"])
    line = f"played {played:,} of {counted(options.runs, 'run')} in {progress.elapsed()}"
    line += "".join(f"; wrote {file}" for file in (out, arguments.plot) if file)
    say(f"interrupted; {line}" if data["interrupted"] else line)
    return 0 if played == options.runs else INTERRUPTED if data["interrupted"] else 1
