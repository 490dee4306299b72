"""The parsers of `run`'s actions."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable


class ActionParsers:
    def __init__(self, parser: ArgumentParser) -> None:
        self._subparsers = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def add(
        self, name: str, summary: str, handler: Callable[[Namespace], int], *, takes_folder: bool = True
    ) -> ArgumentParser:
        """`handler` carries the action out, and returns the exit status."""
        parser = self._subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        parser.set_defaults(handler=handler)
        if takes_folder:
            parser.add_argument("folder", metavar="DIR", help="the run's folder")
        return parser
