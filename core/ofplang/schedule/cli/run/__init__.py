"""`ofp-schedule run`: carry a plan out live. Each action imports what it needs of `live` when it is run."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from ofplang.schedule.cli.run import commands, durations, lifecycle, queries, results
from ofplang.schedule.cli.run.actions import ActionParsers, is_remote
from ofplang.schedule.diagnostics import UsageError

_LIVE_EXTRA_MODULES = ("fastapi", "uvicorn")


def add_arguments(parser: ArgumentParser) -> None:
    actions = ActionParsers(parser)
    lifecycle.add_actions(actions)
    queries.add_actions(actions)
    results.add_action(actions)
    durations.add_action(actions)
    commands.add_actions(actions)


def run(arguments: Namespace) -> int:
    if not is_remote(arguments):
        _check_can_serve()
    try:
        return int(arguments.handler(arguments))
    except BrokenPipeError:
        raise
    except OSError as fault:
        if fault.filename is None:
            raise
        raise UsageError(f"cannot use {fault.filename}: {fault.strerror}") from None


def _check_can_serve() -> None:
    if os.name != "posix":
        advice = "from here, commands such as `pause` and `done` take the service's address in place of DIR"
        raise UsageError(f"a run's folder and its service need Linux or macOS; {advice}")
    if not all(map(find_spec, _LIVE_EXTRA_MODULES)):
        raise UsageError("live runs need the `live` extra: in the project's folder, run `pip install '.[live]'`")
