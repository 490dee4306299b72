"""The actions that read a run's log, whether or not it is being served."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ofplang.schedule.cli.output import add_output_arguments, check_output, write_output
from ofplang.schedule.cli.run.actions import ActionParsers
from ofplang.schedule.cli.terminal import say
from ofplang.schedule.diagnostics import UsageError
from ofplang.schedule.documents import shown
from ofplang.schedule.documents.clock import clock_of
from ofplang.schedule.phrases import counted, printable
from ofplang.schedule.views.clock import Clock

if TYPE_CHECKING:
    from ofplang.schedule.live.state.events import Event
    from ofplang.schedule.live.state.run import State
    from ofplang.schedule.live.store.folder import Folder

_NEXT_SHOWN = 5
_PLATES_SHOWN = 20


def add_actions(actions: ActionParsers) -> None:
    status = actions.add("status", "show the jobs, what is running and next, and what a person must do", _status)
    events = actions.add("events", "list the log", _events)
    events.add_argument("--after", type=int, default=0, metavar="N", help="only the events after the N-th")
    runs = actions.add("list", "list the runs in a folder", _list, takes_folder=False)
    runs.add_argument("root", nargs="?", default=".", metavar="ROOT", help="default: the current folder")
    for parser in (status, events, runs):
        parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    export = actions.add("export", "write the run as an execution document", _export)
    export.add_argument("--as-is", action="store_true", help="keep the pending times of the plan in force")
    export.add_argument("--job", metavar="JOB", help="only this job, even if it has been withdrawn")
    add_output_arguments(export, "document")


def event_line(event: Event, state: State) -> str:
    from ofplang.schedule.live.state.messages import sentence
    from ofplang.schedule.live.state.times import time_text

    sender = f" [{event.sender}]" if event.sender else ""
    return f"at {time_text(event.time, state)}: {sentence(event, state)}{sender}"


def check_run_output(out: str | None, folder: Folder) -> None:
    check_output(out, map(str, (folder.database, folder.hooks, *folder.inputs.rglob("*.yaml"))))
    if out is not None and folder.owns(out):
        raise UsageError(f"-o {out} would overwrite what belongs to the run; name another file")


def no_such_job(job: str) -> UsageError:
    return UsageError(f"the run has had no job {shown(job)}; `run events` names them all")


def _time_shown(folder: Folder, state: State, is_served: bool) -> float:
    """Nobody asks how long ago a run finished."""
    from ofplang.schedule.live.store.clock_mark import time_now

    return state.time if state.finished and not is_served else time_now(folder, state, is_served=is_served)


def _status_data(path: str | Path) -> dict[str, Any]:
    from ofplang.schedule.live.status.summary import status_of
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    folder = Folder.of_run(path)
    with reading(folder) as log:
        state, plan = log.replay()
    is_served = folder.is_served()
    now = _time_shown(folder, state, is_served)
    return {"run": str(path), **status_of(state, plan, now, is_served=is_served)}


def _status(arguments: Namespace) -> int:
    status = _status_data(arguments.folder)
    if arguments.format == "json":
        print(json.dumps(status, indent=2))
    else:
        print("\n".join(map(printable, _status_lines(status))))
    return 0


def _status_lines(status: dict[str, Any]) -> Iterator[str]:
    at = _time_writer(status)
    yield _headline(status) + _finish_words(status, at)
    sections = {
        "Latest change": [line for change in status["changes"][:1] for line in (change["reason"], *change["effect"])],
        "Jobs": [_job_line(job, at) for job in status["jobs"]],
        "Late": status["late"],
        "Withdrawn": status["withdrawn"],
        "To do": [line for item in status["to_do"] for line in _to_do_lines(item, at)],
        "Running": [_running_line(attempt, at) for attempt in status["running"]],
        "Next": [_next_line(work, at, status["has_times"]) for work in status["next"][:_NEXT_SHOWN]],
        "Latest decisions": status["decided"],
        "Plates": _plate_lines(status["plates"]),
        "Down": [machine["id"] for machine in status["machines"] if machine["state"] == "down"],
        "Outside working hours": [
            f"{machine['id']}, until {at(machine['until'])}"
            for machine in status["machines"]
            if machine["state"] == "closed"
        ],
        "Limits missed": status["limits_missed"],
        "Limits that late work may break": status["limits_unprotected"],
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", title, *(f"  {line}" for line in lines))


def _finish_words(status: dict[str, Any], at: Callable[[int], str]) -> str:
    finish = status["finish"]
    if finish["time"] is None:
        return f"; it has no finish time, as {finish['reason']}" if finish["reason"] else ""
    if status["phase"] == "finished":
        return f"; its last work ended at {at(finish['time'])}"
    assumed = f", on the assumed outcomes of {counted(status['assumed'], 'decision')}" if status["assumed"] else ""
    return f"; the plan ends at {at(finish['time'])}{assumed}"


def _time_writer(status: dict[str, Any]) -> Callable[[int], str]:
    wall_clock = clock_of({"x-start": status["start"], "x-zone": status["zone"]}, status["unit"])
    return wall_clock.text if wall_clock else Clock.of(status["unit"]).text


def _job_line(job: dict[str, Any], at: Callable[[int], str]) -> str:
    priority = f", priority {job['priority']}" if job["priority"] else ""
    due = "" if job["due"] is None else f", due at {at(job['due'])}"
    return f"{job['id']}: {job['state']}, {job['done']} of {job['steps']} steps{priority}{due}"


def _to_do_lines(item: dict[str, Any], at: Callable[[int], str]) -> Iterator[str]:
    yield (
        item["text"]
        + (f", at {at(item['at'])}" if "at" in item else "")
        + (f", until {at(item['until'])}" if "until" in item else "")
        + (f", late since {at(int(item['due']))}" if item["kind"] == "late" else "")
        + (f"; {item['limit']}" if "limit" in item else "")
        + (f" [{item['miss']}]" if "miss" in item else "")
    )
    if item["kind"] in ("failed", "overdue", "report_refused", "refill_failed", "setup_failed") or item.get("wanted"):
        yield f"  {item['detail']}"


def _running_line(attempt: dict[str, Any], at: Callable[[int], str]) -> str:
    number = f" (attempt {attempt['attempt']})" if attempt["attempt"] > 1 else ""
    ending = "overdue" if attempt["overdue"] else f"until {at(attempt['end'])}"
    return f"{attempt['work']}{number}: {attempt['text']}, {ending}"


def _next_line(work: dict[str, Any], at: Callable[[int], str], has_times: bool) -> str:
    when = f", at {at(work['start'])}" if has_times else ""
    blocked = f"; {work['blocked']}" if work["blocked"] else ""
    return f"{work['work']}: {work['text']}{when}{blocked}"


def _plate_lines(plates: list[dict[str, Any]]) -> list[str]:
    """Delivered plates come last, so they are the first to be left out."""
    listed = sorted(plates, key=lambda plate: plate["state"] == "delivered")[:_PLATES_SHOWN]
    lines = [f"{_plate_name(plate)}: {plate['state']} on {' or '.join(plate['spots'])}" for plate in listed]
    if len(plates) > _PLATES_SHOWN:
        lines.append(f"and {len(plates) - _PLATES_SHOWN} more, which --format json lists")
    return lines


def _plate_name(plate: dict[str, Any]) -> str:
    return f"{plate['plate']} ({plate['barcode']})" if plate["barcode"] else str(plate["plate"])


def _headline(status: dict[str, Any]) -> str:
    when = "until" if status["phase"] == "waiting" else "at"
    return f"{status['run']}: {status['phase']} {when} {_time_writer(status)(int(status['now']))}"


def _events(arguments: Namespace) -> int:
    from ofplang.schedule.live.state.messages import as_data
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import LAST, reading

    with reading(Folder.of_run(arguments.folder)) as log:
        state, _ = log.replay()
        events = list(log.events(max(0, min(arguments.after, LAST))))
    for event in events:
        if arguments.format == "json":
            print(json.dumps(as_data(event, state, whole=True)))
        else:
            print(printable(f"{event.seq} {event_line(event, state)}"))
    return 0


def _list(arguments: Namespace) -> int:
    from ofplang.schedule.live.store.folder import DATABASE

    root = Path(arguments.root)
    statuses = []
    for path in (root, *sorted(root.iterdir())):
        if os.path.isfile(path / DATABASE):
            try:
                statuses.append(_status_data(path))
            except UsageError as fault:
                say(str(fault))
    if arguments.format == "json":
        keys = ("run", "phase", "served", "now", "jobs")
        print(json.dumps([{key: status[key] for key in keys} for status in statuses]))
    else:
        for status in statuses:
            print(printable(_run_line(status)))
    return 0


def _run_line(status: dict[str, Any]) -> str:
    done = sum(job["done"] for job in status["jobs"])
    steps = sum(job["steps"] for job in status["jobs"])
    served = ", being served" if status["served"] else ""
    return f"{_headline(status)}, {done} of {steps} steps{served}"


def _export(arguments: Namespace) -> int:
    from ofplang.schedule.live.replanning.exporting import export
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    folder = Folder.of_run(arguments.folder)
    check_run_output(arguments.out, folder)
    with reading(folder) as log:
        state, plan = log.replay()
        archive = partial(log.archive, upto=state.seq)
        now = int(_time_shown(folder, state, folder.is_served()))
        found = export(state, plan, now, archive, arguments.job, as_is=arguments.as_is)
    if found is None:
        raise no_such_job(arguments.job)
    document, reasons = found
    for reason in reasons:
        say(f"warning: the rest of the run has no plan, and is listed as cancelled: {reason}")
    write_output(document, arguments)
    return 0
