"""Runs one attempt's command at most once, and keeps its result for whichever service asks.

    python keeper.py FOLDER PROGRAM [ARGUMENT...]

FOLDER gets `begun` before the command starts, and `result` after it ends: empty for success, else what went wrong.
The command shares the lock, so a second keeper waits for it even if the first is gone.
"""

import fcntl
import os
import subprocess
import sys
from contextlib import suppress

assert sys.platform != "win32", "no service runs on Windows"


def keep(folder: str, command: list[str]) -> None:
    with open(os.path.join(folder, "lock"), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        found = os.listdir(folder)
        if "result" in found:
            return
        if "begun" in found:
            _write(folder, "result", "the command was begun, but how it ended is lost; check the instrument")
            return
        _write(folder, "begun", "")
        _write(folder, "result", _run(command, lock.fileno()))


def _run(command: list[str], lock: int) -> str:
    try:
        status = subprocess.call(command, pass_fds=[lock])
    except OSError as fault:
        return f"cannot start {command[0]}: {fault.strerror}"
    if status < 0:
        return f"{command[0]} was ended by signal {-status}"
    return f"{command[0]} exited with status {status}" if status else ""


def _write(folder: str, name: str, text: str) -> None:
    """Whole or not at all, and through a power cut."""
    draft = os.path.join(folder, "draft")
    with open(draft, "w", encoding="utf-8", errors="replace") as file:
        file.write(text)
        file.flush()
        _sync(file.fileno())
    os.replace(draft, os.path.join(folder, name))
    listing = os.open(folder, os.O_RDONLY)
    _sync(listing)
    os.close(listing)


def _sync(descriptor: int) -> None:
    """On macOS a plain sync leaves the data in the drive's cache."""
    os.fsync(descriptor)
    if hasattr(fcntl, "F_FULLFSYNC"):
        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


if __name__ == "__main__":
    keep(sys.argv[1], sys.argv[2:])
