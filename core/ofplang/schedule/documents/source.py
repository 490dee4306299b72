"""One input, from a file or from memory: its plain data, and diagnostics that point into it."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from typing import Any, BinaryIO

from ofplang.schedule.diagnostics import Diagnostic, Severity, UsageError
from ofplang.schedule.documents.extensions import EXTENSIONS
from ofplang.schedule.documents.limits import MAX_FAULTS, MAX_FILE_BYTES
from ofplang.schedule.documents.parsing import parse
from ofplang.schedule.documents.places import Path, Places, Position
from ofplang.schedule.documents.plain import Unreadable, make_plain
from ofplang.schedule.documents.spelling import shown

__all__ = ["Loadable", "Path", "Source", "dotted", "load", "load_text"]

_PIECE_BYTES = 2**16


class Source:
    """`data` is the reader's own tree, and shares nothing with a mapping that it was given."""

    def __init__(self, name: str | None, data: Any, file: str | None = None, places: Places | None = None) -> None:
        self.name = name
        self.data = data
        self.file = file
        """The path that was read, or None for a mapping."""
        self.faults: tuple[Diagnostic, ...] = ()
        """Its repeated keys."""
        self._places = places

    def position(self, path: Path, *, at_key: bool = False) -> Position | None:
        """The line and column of the value at `path`, or of the nearest one around it."""
        return self._places.position(path, at_key) if self._places else None

    def error(self, code: str, message: str, path: Path = (), *, at_key: bool = False) -> Diagnostic:
        return self._diagnostic(code, message, Severity.ERROR, path, self.position(path, at_key=at_key))

    def warning(self, code: str, message: str, path: Path = (), *, at_key: bool = False) -> Diagnostic:
        return self._diagnostic(code, message, Severity.WARNING, path, self.position(path, at_key=at_key))

    def _diagnostic(self, code: str, message: str, severity: Severity, path: Path, at: Position | None) -> Diagnostic:
        return Diagnostic(code, message, severity, dotted(path) or None, self.name, *(at or (None, None)))


Loadable = str | os.PathLike[str] | Mapping[str, Any] | Source


def load(source: Loadable, name: str | None = None) -> Source:
    """Read a YAML or JSON file, or copy a mapping. `name` is what diagnostics call it, by default its path.

    Raises UsageError if it cannot be read or is past a limit.
    """
    if isinstance(source, Source):
        return source
    if not isinstance(source, str | os.PathLike | Mapping):
        raise UsageError(f"expected a path or a mapping, not {type(source).__name__}")
    if isinstance(source, Mapping):
        with _explained("the mapping" if name is None else name):
            return Source(name, make_plain(source))
    file = os.fspath(source)
    with _explained(name or file):
        return _parsed(_read(file), name or file, file)


def load_text(text: str, name: str) -> Source:
    """As `load`, for the text of a file."""
    with _explained(name):
        return _parsed(text.encode(errors="replace"), name, None)


def dotted(path: Path) -> str:
    """A path as `processes.heat.modes[0]`."""
    steps = (f"[{step}]" if type(step) is int else f".{_bare(step)}" for step in path)
    return "".join(steps).removeprefix(".")


def _bare(key: object) -> str:
    return key if isinstance(key, str) and key.isprintable() and 0 < len(key) <= 60 else shown(key)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise UsageError(f"cannot read {name or repr(name)}: {fault}") from None


def _parsed(content: bytes, name: str, file: str | None) -> Source:
    data, repeats_a_key = parse(content)
    places = Places(content)
    source = Source(name, data, file, places)
    if repeats_a_key:
        ours = [extension.key for extension in EXTENSIONS]
        source.faults = tuple(
            source._diagnostic("duplicate_key", f"{shown(path[-1])} is given twice; keep one", Severity.ERROR, path, at)
            for path, at in islice(places.repeated_keys(ours), MAX_FAULTS)
        )
    return source


def _read(file: str) -> bytes:
    try:
        with open(file, "rb") as stream:
            return _read_within_limit(stream)
    except OSError as fault:
        # Windows says of a folder that permission is denied.
        raise Unreadable(os.strerror(errno.EISDIR) if os.path.isdir(file) else fault.strerror) from None
    except ValueError:
        raise Unreadable("that is not a file name") from None


def _read_within_limit(stream: BinaryIO) -> bytes:
    """A pipe states no size, so it is counted as it comes. One long read would reserve all its memory at once."""
    size = os.fstat(stream.fileno()).st_size
    content = BytesIO()
    while size <= MAX_FILE_BYTES:
        if not (piece := stream.read(_PIECE_BYTES)):
            return content.getvalue()
        content.write(piece)
        size = content.tell()
    raise Unreadable(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
