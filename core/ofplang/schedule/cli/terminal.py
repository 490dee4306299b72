"""Messages for the person at the terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from ofplang.schedule.diagnostics import Diagnostic
from ofplang.schedule.phrases import printable

PROGRAM = "ofp-schedule"

_RED, _YELLOW, _PLAIN = "\x1b[31m", "\x1b[33m", "\x1b[0m"


def say(message: str) -> None:
    print(f"{PROGRAM}: {printable(message)}", file=sys.stderr)


def show(diagnostics: Iterable[Diagnostic], stream: TextIO, *, color: bool = True) -> None:
    color = color and _shows_color(stream)
    for diagnostic in diagnostics:
        line = printable(str(diagnostic))
        if color:
            label = f"{diagnostic.severity} {diagnostic.code}"
            line = line.replace(label, f"{_RED if diagnostic.is_error else _YELLOW}{label}{_PLAIN}", 1)
        print(line, file=stream)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _shows_color(stream: TextIO) -> bool:
    """Windows Terminal sets WT_SESSION. The older console of Windows would print the escape sequences."""
    knows_escapes = sys.platform != "win32" or "WT_SESSION" in os.environ
    return knows_escapes and is_terminal(stream) and not os.environ.get("NO_COLOR")
