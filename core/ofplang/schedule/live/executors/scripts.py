"""Running a workflow's script processes, each in a process of its own. That is no sandbox."""

from __future__ import annotations

import ast
import asyncio
import sys
import traceback
from collections.abc import Callable, Collection
from pathlib import Path
from typing import cast

from ofplang.schedule.documents import Data, Entry
from ofplang.schedule.execution.work import STEP
from ofplang.schedule.live.executors.contract import Report
from ofplang.schedule.live.state.readings import BadReport, checked_readings
from ofplang.schedule.live.state.run import Attempt, State
from ofplang.schedule.live.state.step_data import signature_of
from ofplang.schedule.phrases import listed
from ofplang.schedule.processes import ChildProcess, ParentProcess, ProcessEnded
from ofplang.schedule.workflow import Signature

SCRIPT_EXECUTOR = "built-in script"
"""What an attempt has in place of the name of the run's executor."""
AT_ONCE = 4
_LONGEST_MESSAGE = 2000


def script_of(entry: Entry, state: State) -> str | None:
    """The code of a step that the service may run itself. Whoever can reach the API must not be able to run code."""
    if not (state.allows_scripts and entry["kind"] == STEP and entry["job"] in state.first_jobs):
        return None
    script = state.workflows[entry["job"]]["processes"][entry["process"]].get("script")
    return str(script["code"]) if script and script["language"] == "python" else None


class ScriptRunner:
    def __init__(self) -> None:
        self._pool = asyncio.Semaphore(AT_ONCE)

    async def perform(self, attempt: Attempt, state: State, logs: Path) -> Report:
        """A script only computes, so one that a restart has cut short is simply run again."""
        code, seconds = script_of(attempt.entry, state), state.serving and state.serving.script_seconds
        if code is None:
            return Report(False, "the service stopped during the script, and is now served without --allow-scripts")
        signature = signature_of(attempt.entry["process"], state.workflows[attempt.entry["job"]])
        if missing := [name for name in signature.inputs if name not in attempt.inputs]:
            return Report(False, f"the script has no value for {listed(missing)}")
        async with self._pool:
            with open(logs / "err", "ab") as err:
                child = ChildProcess(cwd=logs, stderr=err)
            try:
                answer = child.submit(_run, attempt.key, code, attempt.inputs, signature)
                return await asyncio.wait_for(asyncio.wrap_future(answer), seconds)
            except asyncio.TimeoutError:
                child.kill_its_programs()
                return Report(False, f"the script was stopped after {seconds:g} s; --script-time allows more")
            except ProcessEnded:
                return Report(False, "the script's process ended before the script returned")
            finally:
                child.kill()


def _run(parent: ParentProcess, work: str, code: str, inputs: Data, signature: Signature) -> Report:
    """In the child. The language asks for exactly the declared outputs."""
    try:
        returned = _as_function(code, inputs, f"<the script of {work}>")(**inputs)
        if isinstance(returned, dict) and (missing := [name for name in signature.outputs if name not in returned]):
            return Report(False, f"the script returned no value for {listed(missing)}")
        return Report(True, outputs=checked_readings(work, returned, signature.outputs, signature.outputs))
    except BadReport as fault:
        return Report(False, f"the script returned what does not fit: {fault}")
    except BaseException as fault:
        traceback.print_exc()
        return Report(False, f"the script raised {type(fault).__name__}: {fault}"[:_LONGEST_MESSAGE])
    finally:
        sys.stdout.flush()


def _as_function(code: str, parameters: Collection[str], name: str) -> Callable[..., object]:
    """The code is parsed as it stands, since indenting it would change its long strings and its errors' columns."""
    module = ast.parse("def script(): pass")
    function = cast(ast.FunctionDef, module.body[0])
    function.args.args = [ast.arg(parameter) for parameter in parameters]
    function.body = ast.parse(code, name).body or function.body
    scope: Data = {}
    exec(compile(ast.fix_missing_locations(module), name, "exec"), scope)
    return cast(Callable[..., object], scope["script"])
