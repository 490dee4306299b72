"""`ofp-schedule run`: carry a plan out live. Each action imports what it needs of `live` when it is run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ofplang.schedule.cli.run import commands, durations, lifecycle, queries, results
from ofplang.schedule.cli.run.actions import ActionParsers
from ofplang.schedule.diagnostics import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    actions = ActionParsers(parser)
    lifecycle.add_actions(actions)
    queries.add_actions(actions)
    results.add_action(actions)
    durations.add_action(actions)
    commands.add_actions(actions)


def run(arguments: Namespace) -> int:
    try:
        return int(arguments.handler(arguments))
    except BrokenPipeError:
        raise
    except OSError as fault:
        if fault.filename is None:
            raise
        raise UsageError(f"cannot use {fault.filename}: {fault.strerror}") from None
