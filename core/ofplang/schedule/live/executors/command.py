"""An executor that runs each mode's or machine's `x-command`."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from ofplang.schedule.documents import Entry
from ofplang.schedule.execution.work import duration_of, is_rest
from ofplang.schedule.live.executors import Assignment, ExecutorType, Report, Setting, hookimpl
from ofplang.schedule.live.threads import in_thread

_KEEPER = Path(__file__).with_name("keeper.py")
_ALSO_BY_NAME = ("kind", "job", "process", "mode", "from_spot", "to_spot", "transporter", "machine", "from", "to")


class CommandRunner:
    def __init__(self, pool: int) -> None:
        self._pool = asyncio.Semaphore(pool)

    def takes(self, activity: Entry, command: list[str] | None) -> bool:
        return command is not None

    async def perform(self, assignment: Assignment) -> Report:
        """The keeper outlives the service, and starts its command once however often it is itself started."""
        assignment.scratch.mkdir(parents=True, exist_ok=True)
        result = assignment.scratch / "result"
        async with nullcontext() if is_rest(assignment.activity) else self._pool:
            # A keeper that is killed leaves no result. The next waits for the command, and then writes one.
            for _ in range(2):
                if not result.exists():
                    await in_thread(_start_keeper(assignment).wait)
        failure = result.read_text(encoding="utf-8")
        return Report(not failure, failure)


def _start_keeper(assignment: Assignment) -> subprocess.Popen[bytes]:
    words = [sys.executable, "-I", "-S", str(_KEEPER), str(assignment.scratch), *(assignment.command or ())]
    with open(assignment.logs / "out", "ab") as out, open(assignment.logs / "err", "ab") as err:
        variables = os.environ | _variables(assignment)
        return subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=variables, start_new_session=True
        )


def _variables(assignment: Assignment) -> dict[str, str]:
    activity = assignment.activity
    return {f"OFP_{name.upper()}": str(activity.get(name) or "") for name in _ALSO_BY_NAME} | {
        "OFP_WORK": assignment.work,
        "OFP_ATTEMPT": str(assignment.attempt),
        "OFP_ACTIVITY": json.dumps(activity),
        "OFP_BATCH": json.dumps(assignment.batch) if assignment.batch else "",
        "OFP_STATE": activity.get("x-state", ""),
        "OFP_DURATION": str(duration_of(activity)),
        "OFP_LOGS": str(assignment.logs),
        "OFP_URL": assignment.url,
        "OFP_TOKEN": assignment.token,
    }


def _pool_size(text: str) -> int:
    if not 1 <= int(text) <= 1024:
        raise ValueError("it must be from 1 to 1024")
    return int(text)


@hookimpl
def ofp_schedule_executors() -> Iterable[ExecutorType]:
    yield ExecutorType(
        name="command",
        summary="runs x-command, and offers work that has none",
        make=lambda values: CommandRunner(**values),
        settings=(Setting("pool", _pool_size, 32, "how many commands may run at once"),),
    )
