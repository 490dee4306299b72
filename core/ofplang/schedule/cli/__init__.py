"""The `ofp-schedule` command.

Each command is a module here with `add_arguments(parser)` and `run(arguments) -> int`. Only the one that is asked
for is imported.
"""

from __future__ import annotations

import atexit
import errno
import gc
import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from ofplang.schedule.cli.terminal import PROGRAM, say, show
from ofplang.schedule.collector import RELAXED_THRESHOLD, collector_relaxed
from ofplang.schedule.diagnostics import Refused, UsageError

COMMANDS = {
    "schedule": "plan workflows in a laboratory, or replan a run",
    "verify": "check any tool's plan against the rules",
    "validate": "check environments and execution documents",
    "visualize": "draw a plan or status as a chart",
    "report": "sum up a plan on one screen, or list its timetable",
    "run": "carry a plan out live, with a record, an API and a dashboard",
    "simulate": "play a run many times with lateness and failures, and say how it goes",
    "sweep": "plan with more machines, bays or plates, or other durations, and compare",
    "expand": "write an environment or a document out without its short forms",
    "schema": "print a JSON Schema, with which an editor completes and checks a file",
    "planners": "list the installed planners",
    "compare": "run several planners on one case, and check that they agree",
}

INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 for success, 1 if the inputs are refused or have no plan, and 2 for misuse."""
    if argv is None:
        # The process is ours, and a collection at the end of the command would take longer than a small plan.
        gc.set_threshold(RELAXED_THRESHOLD)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # as `-o` writes, on any system
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        say("interrupted")
        return INTERRUPTED
    except MemoryError:
        say("there is not enough memory for these inputs")
        return 2
    except OSError as error:
        if not (_is_closed_pipe(error) or error.errno == errno.ENOSPC):
            raise
        # Python flushes standard output again as it exits, which would fail in the same way.
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if _is_closed_pipe(error):
            return PIPE_CLOSED
        say(f"cannot write the output: {error.strerror}")
        return 2


def command_parser(name: str) -> ArgumentParser:
    summary = COMMANDS[name]
    parser = ArgumentParser(prog=f"{PROGRAM} {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    import_module(f"{__name__}.{name}").add_arguments(parser)
    return parser


@collector_relaxed()
def _run(argv: list[str]) -> int:
    try:
        name = argv[0] if argv and argv[0] in COMMANDS else _parser().parse_args(argv).command
        arguments = command_parser(name).parse_args(argv[1:])
        status: int = import_module(f"{__name__}.{name}").run(arguments)
        return status
    except SystemExit as stop:  # how argparse ends after --help, --version or a bad argument
        return int(stop.code or 0)
    except UsageError as error:
        say(str(error))
        return 2
    except Refused as refusal:
        show(refusal.diagnostics, sys.stderr)
        return 1


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument."""
    is_so_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return error.errno == errno.EPIPE or is_so_on_windows


def _parser() -> ArgumentParser:
    from importlib.metadata import version

    parser = ArgumentParser(prog=PROGRAM, description="Plan ofplang workflows in an automated laboratory.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {version('ofplang-schedule')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
