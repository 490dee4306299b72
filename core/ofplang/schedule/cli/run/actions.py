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

    def add_command(self, name: str, summary: str, handler: Callable[[Namespace], int]) -> ArgumentParser:
        """An action that is sent to the service, which may be on another computer."""
        parser = self.add(name, summary, handler, takes_folder=False)
        parser.add_argument("folder", metavar="DIR", help="the run's folder, or an address such as https://lab-pc:8765")
        parser.add_argument("--token-file", metavar="FILE", help="with an address: a copy of DIR/tokens/control")
        parser.add_argument("--certificate", metavar="PEM", help="with an address: the certificate to trust")
        return parser


def is_remote(arguments: Namespace) -> bool:
    """Whether a command is given a service's address in place of a run's folder."""
    return "token_file" in arguments and "://" in arguments.folder
