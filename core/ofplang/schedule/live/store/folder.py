"""Where everything is in a run's folder, and the lock that keeps it to one writer."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import dump, sync_folder, write_text
from ofplang.schedule.execution.work import Key, marked
from ofplang.schedule.live.state.run import Attempt, State

DATABASE = "run.sqlite"
_LONGEST_NAME = 120
_LOCK_TRIES = 10


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.abspath(path))
        self.database = self.path / DATABASE
        self.inputs = self.path / "inputs"
        self.environment = self.inputs / "env.yaml"
        self.next_environment = self.inputs / "env.next.yaml"
        self.hooks = self.path / "hooks.yaml"
        self.log = self.path / "log"
        self.scratch = self.path / "work"
        self.tokens = self.path / "tokens"
        self.contact = self.path / "service.json"
        self.sign_in_page = self.path / "dashboard.html"
        self.clock = self.path / "clock.json"
        self._lock = self.path / "lock"

    @classmethod
    def of_run(cls, path: str | os.PathLike[str]) -> Folder:
        folder = cls(path)
        if not os.path.isfile(folder.database):
            raise UsageError(f"{os.fspath(path)} is not a run, as it has no {DATABASE}; `run create` makes one")
        if sys.platform == "win32" and folder.contact.exists():
            # Neither our lock nor SQLite's reaches the service's system, so even reading could damage the log.
            raise UsageError(
                f"{os.fspath(path)} is being served by another system; use the service's address, or the dashboard. "
                f"If this folder is a copy, or that service has ended, delete {folder.contact}"
            )
        return folder

    def check_unused(self) -> None:
        if os.path.lexists(self.path) and not (self.path.is_dir() and not any(self.path.iterdir())):
            raise UsageError(f"{self.path} is already there; name a new or an empty folder")

    @contextmanager
    def being_made(self) -> Iterator[None]:
        """If anything goes wrong meanwhile, such as a full disk, all that was made is removed again."""
        self.check_unused()
        new = [path for path in (self.path, *self.path.parents) if not path.exists()]
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.path.chmod(0o700)
            yield
        except BaseException:
            with suppress(OSError):
                self._remove_own()
                for path in new:
                    path.rmdir()
            raise
        for path in (self.inputs, self.path, *(made.parent for made in new)):
            sync_folder(path)

    def attempt_logs(self, attempt: Attempt, number: int) -> Path:
        """Of that attempt, or of an earlier one at the same work."""
        return self.log.joinpath("job", *_names(attempt.folder or attempt.key), str(number))

    def attempt_scratch(self, attempt: Attempt) -> Path:
        return self.scratch.joinpath(*_names(attempt.folder or attempt.key), str(attempt.number))

    def copy_inputs(self, state: State, *, missing_only: bool = False) -> None:
        """The inputs in force, for people and for `verify`. The service itself reads them from the log."""
        (self.inputs / "workflows").mkdir(parents=True, exist_ok=True)
        if not (missing_only and self.environment.exists()):
            write_text(self.environment, dump(state.environment, "yaml"))
        for job, workflow in state.workflows.items():
            file = self.workflow(state.folders.get(job, job))
            if not file.exists():
                write_text(file, dump(workflow, "yaml"))

    def workflow(self, job: str) -> Path:
        return self.inputs / "workflows" / f"{_names(job)[0]}.yaml"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system lets go of the lock however the process ends."""
        if sys.platform == "win32":  # no service runs there, and an open lock could not be removed with the run
            yield
            return
        with open(self._lock, "a") as file:
            for _ in range(_LOCK_TRIES):  # `is_served` holds it for a moment
                if _take(file, shared=False):
                    break
                time.sleep(0.02)
            else:
                raise UsageError(f"{self.path} is already being served; `run stop` ends that service")
            yield

    def is_served(self) -> bool:
        with suppress(FileNotFoundError), open(self._lock) as file:
            return not _take(file, shared=True)
        return False

    def wait_until_unserved(self) -> None:
        with open(self._lock) as file:
            _take(file, shared=True, wait=True)

    def remove_logs(self) -> None:
        _remove(self.log)

    def remove(self) -> list[str]:
        """Remove what a run puts in its folder, then the folder. Anything else stays, and its names are returned."""
        self._remove_own()
        others = sorted(os.listdir(self.path))
        if not others:
            os.rmdir(os.path.realpath(self.path))
        return others

    def owns(self, file: str) -> bool:
        """Whether a file, which need not be there yet, is one of the run's own or lies among them."""
        real, own = Path(os.path.realpath(file)), {path.name for path in self._own()}
        return any(
            path.name.lower() in own and path.parent.is_dir() and path.parent.samefile(self.path)
            for path in (real, *real.parents)
        )

    def _remove_own(self) -> None:
        for path in self._own():
            _remove(path)

    def _own(self) -> list[Path]:
        database = [self.path / f"{DATABASE}{suffix}" for suffix in ("-wal", "-shm", "-journal", "")]
        own = [self.inputs, self.hooks, self.log, self.scratch, self.tokens, self.contact, self.sign_in_page]
        return [*own, self.clock, self.clock.with_suffix(".new"), *database, self._lock]


def write_private(file: Path, text: str) -> None:
    """Only the owner can read it, from its first byte on."""
    file.touch(mode=0o600)
    file.chmod(0o600)
    write_text(file, text)


def _take(file: TextIO, *, shared: bool, wait: bool = False) -> bool:
    if sys.platform == "win32":
        return True
    import fcntl

    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(file, kind if wait else kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _names(key: Key) -> list[str]:
    """A key is made of checked identifiers, but may be longer than a file's name can be."""
    return [name if len(name) <= _LONGEST_NAME else marked(name) for name in key.split("/")]


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
