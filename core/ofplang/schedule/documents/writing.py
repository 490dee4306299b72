"""Writing a file so that a reader sees the old text or the new, and never a part."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from ofplang.schedule.diagnostics import UsageError

_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8, through any symbolic link and keeping an existing file's permissions. Raises UsageError."""
    content = text.encode(errors="replace")
    with _explained(path):
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(content)
            return
        target = os.path.realpath(path)
        with _draft_beside(target) as draft:
            with suppress(FileNotFoundError):
                os.chmod(draft.name, stat.S_IMODE(os.stat(target).st_mode))
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            os.replace(draft.name, target)
        sync_folder(os.path.dirname(target))


def sync_folder(path: str | os.PathLike[str]) -> None:
    """Make a file's new name last through a power cut. Windows, and some file systems, cannot sync a folder."""
    with suppress(OSError):
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the UsageError that `write_text` would, before any work is spent. Nothing is changed."""
    with _explained(path):
        if not _is_stream(path):
            with _draft_beside(os.path.realpath(path)):
                pass


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether it is a pipe or a device, which cannot be replaced. Raises OSError for what may not be written."""
    if os.path.isdir(path) or not os.path.basename(path):
        raise OSError(errno.EISDIR, "that is a folder; name a file")
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return not stat.S_ISREG(mode) or os.path.abspath(path).startswith(_OPEN_STREAMS)


@contextmanager
def _draft_beside(target: str) -> Iterator[BinaryIO]:
    name = os.path.join(os.path.dirname(target), f".ofp-{os.urandom(6).hex()}.tmp")
    try:
        with open(name, "xb") as draft:
            yield draft
    finally:
        with suppress(FileNotFoundError):
            os.unlink(name)  # only now, as Windows removes no file that is open


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except FileNotFoundError:
        raise UsageError(f"cannot write {os.fspath(path)}: its folder does not exist") from None
    except OSError as fault:
        raise UsageError(f"cannot write {os.fspath(path)}: {fault.strerror}") from None
    except ValueError:
        raise UsageError(f"cannot write {os.fspath(path)!r}: that is not a file name") from None
