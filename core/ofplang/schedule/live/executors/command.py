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

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution.work import duration_of, is_rest
from ofplang.schedule.live.executors import Assignment, ExecutorType, Report, Setting, StepReport, hookimpl
from ofplang.schedule.live.state.readings import BadReport
from ofplang.schedule.live.threads import in_thread

_KEEPER = Path(__file__).with_name("keeper.py")
_ALSO_BY_NAME = ("kind", "job", "process", "mode", "from_spot", "to_spot", "transporter", "machine", "from", "to")
_DATA, _REPORT = "data.json", "report.json"
_LONGEST_VARIABLE = 100_000
"""Linux starts no program that has a variable of over 128 kB."""
_MOST_REPORT_BYTES = 10_000_000


class CommandRunner:
    def __init__(self, pool: int) -> None:
        self._pool = asyncio.Semaphore(pool)

    def takes(self, activity: Entry, command: list[str] | None) -> bool:
        return command is not None

    async def perform(self, assignment: Assignment) -> Report:
        """The keeper outlives the service, and starts its command once however often it is itself started."""
        assignment.scratch.mkdir(parents=True, exist_ok=True)
        if not (assignment.scratch / "begun").exists():
            (assignment.scratch / _DATA).write_text(json.dumps(_data(assignment)), encoding="utf-8")
        result = assignment.scratch / "result"
        async with nullcontext() if is_rest(assignment.activity) else self._pool:
            # A keeper that is killed leaves no result. The next waits for the command, and then writes one.
            for _ in range(2):
                if not result.exists():
                    await in_thread(_start_keeper(assignment).wait)
        failure = result.read_text(encoding="utf-8")
        return Report(False, failure) if failure else _report_in(assignment.scratch / _REPORT)


def _report_in(file: Path) -> Report:
    """The command has done its work even if this cannot be read, so that is no failure. Raises `BadReport`."""
    if not file.exists():
        return Report(True)
    try:
        with open(file, "rb") as stream:
            content = stream.read(_MOST_REPORT_BYTES + 1)
        if len(content) > _MOST_REPORT_BYTES:
            raise ValueError(f"it is over {_MOST_REPORT_BYTES // 10**6} MB")
        said = json.loads(content)
        batch = {key: StepReport(**one) for key, one in said.pop("batch", {}).items()}
        return Report(True, batch=batch, **said)
    except (OSError, ValueError, RecursionError) as fault:
        raise BadReport(f"cannot read {file} as JSON: {fault}") from None
    except (AttributeError, TypeError):
        raise BadReport(f"{file} must hold a mapping with only message, outputs, barcodes and batch") from None


def _start_keeper(assignment: Assignment) -> subprocess.Popen[bytes]:
    words = [sys.executable, "-I", "-S", str(_KEEPER), str(assignment.scratch), *(assignment.command or ())]
    with open(assignment.logs / "out", "ab") as out, open(assignment.logs / "err", "ab") as err:
        variables = os.environ | _variables(assignment)
        return subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=variables, start_new_session=True
        )


def _data(assignment: Assignment) -> Data:
    return {name: getattr(assignment, name) for name in ("inputs", "objects", "extensions", "steps")}


def _variables(assignment: Assignment) -> dict[str, str]:
    activity = assignment.activity
    texts = {name: json.dumps(value) for name, value in _data(assignment).items()}
    variables = {name: str(activity.get(name) or "") for name in _ALSO_BY_NAME}
    variables |= {name: text if len(text) <= _LONGEST_VARIABLE else "" for name, text in texts.items()}
    return {f"OFP_{name.upper()}": value for name, value in variables.items()} | {
        "OFP_DATA": str(assignment.scratch / _DATA),
        "OFP_REPORT": str(assignment.scratch / _REPORT),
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
