"""`ofp-schedule simulate`: play a run many times, with lateness, failures and drawn readings."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from functools import partial
from typing import Any

from ofplang.schedule.api.solving import DEFAULT_SECONDS
from ofplang.schedule.cli import INTERRUPTED
from ofplang.schedule.cli.inputs import add_case_arguments, case_of, seconds
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.cli.reports import add_report_arguments, check_report_files, files_written, write_report
from ofplang.schedule.cli.schedule import add_planner_option, key_and_value
from ofplang.schedule.cli.terminal import say, show
from ofplang.schedule.contract import Cancel
from ofplang.schedule.live.executors.simulate import read_yaml
from ofplang.schedule.live.simulation.calls import (
    DEFAULT_REPAIR_SECONDS,
    DEFAULT_RUNS,
    REPLANNER,
    Options,
    simulate_case,
)
from ofplang.schedule.phrases import counted

_FORMATS = ("text", "json")


def add_arguments(parser: ArgumentParser) -> None:
    add_case_arguments(parser)
    add = parser.add_argument
    add("--runs", type=int, default=DEFAULT_RUNS, metavar="N", help=f"play so many runs (default: {DEFAULT_RUNS})")
    add("--seed", type=int, default=0, metavar="S", help="chooses the lateness, failures and readings (default: 0)")
    add(
        "--delay",
        type=_share,
        metavar="X",
        help="work takes up to this much longer, such as 20%% or 0.2 (default: each piece's x-overrun)",
    )
    add("--failure", type=_share, default=0, metavar="P", help="the chance that an attempt fails, such as 1%% or 0.01")
    add(
        "--repair-time",
        type=seconds,
        default=DEFAULT_REPAIR_SECONDS,
        metavar="SECONDS",
        help=f"a person retries failed work after this long, such as 20m (default: {DEFAULT_REPAIR_SECONDS})",
    )
    add(
        "--chance",
        action="append",
        default=[],
        type=_chance,
        metavar="PORT=P",
        help="the chance that a Bool reading is true, such as thin=30%% (repeatable; default: 50%%)",
    )
    add(
        "--values",
        action="append",
        default=[],
        type=_values,
        metavar="PORT=LIST",
        help="a reading's value in each round or for each plate, such as 'thin=[true, false]' (repeatable)",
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
    add_report_arguments(parser, _FORMATS)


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
        chances=dict(arguments.chance),
        values=dict(arguments.values),
    )
    progress = ProgressDisplay()
    with progress.on_screen():
        case = case_of(arguments)
        check_report_files(arguments, case, _FORMATS)
        report = simulate_case(case, options, Cancel(), partial(progress.count, "run"))
    show(report.diagnostics, sys.stderr)
    if not report.ok:
        say("there is no first plan, so nothing was simulated")
        return 1
    write_report(report, arguments)
    data = report.as_data()
    played = len(data["runs"])
    line = f"played {played:,} of {counted(options.runs, 'run')} in {progress.elapsed()}{files_written(arguments)}"
    if data["interrupted"]:
        say(f"interrupted; {line}")
        return INTERRUPTED
    say(line)
    return 0 if played == options.runs else 1


def _chance(text: str) -> tuple[str, float]:
    name, chance = key_and_value(text)
    return name, _share(chance)


def _values(text: str) -> tuple[str, Any]:
    name, values = key_and_value(text)
    try:
        return name, read_yaml(values)
    except ValueError as fault:
        raise ArgumentTypeError(f"cannot read the values in {text!r}: {fault}") from None


def _share(text: str) -> float:
    """A bare number above 1 is far more likely to be a percentage that lacks its sign, so it is refused."""
    with suppress(ValueError):
        if text.endswith("%"):
            return float(text[:-1]) / 100
        if float(text) <= 1:
            return float(text)
    raise ArgumentTypeError(f"expected a percentage such as 20%, or a share from 0 to 1 such as 0.2, not {text!r}")
