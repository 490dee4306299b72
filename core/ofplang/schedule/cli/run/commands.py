"""The actions that send a command to a run's service."""

from __future__ import annotations

import time
from argparse import Namespace
from typing import Any

from ofplang.schedule.cli.inputs import jobs_of
from ofplang.schedule.cli.run.actions import ActionParsers, is_remote
from ofplang.schedule.cli.schedule import key_and_value
from ofplang.schedule.cli.terminal import say
from ofplang.schedule.documents import dump, load, read_environment, write_text
from ofplang.schedule.phrases import printable
from ofplang.schedule.workflow import read_workflow

_OPERANDS = {
    "job": "a job's id",
    "machine": "a device, a transporter or a replenisher",
    "work": "JOB/STEP, as `run status` names it",
    "plate": "JOB/PLATE, as `run status` names it",
    "spot": "DEVICE.SPOT",
}
_WITH_READINGS = ("work", "attempt", "message", "outputs")
_TIME_FORMS = "as in '2027-01-04 17:30', +2h from now, or 9h30m since time 0"
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "until": ("--until", {"metavar": "TIME", "help": f"{_TIME_FORMS} (default: until `up`)"}),
    "duration": ("--for", {"metavar": "DURATION", "help": "as in 90m, or a number in the environment's unit"}),
    "attempt": ("--attempt", {"type": int, "metavar": "N", "help": "the attempt that is meant (default: the latest)"}),
    "message": ("--message", {"default": "", "metavar": "TEXT", "help": "a note for the record"}),
    "early": ("--early", {"action": "store_true", "help": "cut a rest short"}),
    "outputs": (
        "--output",
        {
            "action": "append",
            "default": [],
            "type": key_and_value,
            "metavar": "PORT=VALUE",
            "help": "a reading (repeatable); for another step of a batch that is done, JOB/STEP.PORT=VALUE",
        },
    ),
    "origin": ("--from", {"metavar": "SPOT", "help": "refuse unless the run has the plate on this spot"}),
}


def add_actions(actions: ActionParsers) -> None:
    def add_command(name: str, summary: str, *fields: str) -> None:
        parser = actions.add_command(name, summary, _send_fields)
        parser.set_defaults(fields=fields)
        for field in fields:
            if field in _OPERANDS:
                parser.add_argument(field, metavar=field.upper(), help=_OPERANDS[field])
            else:
                flag, keywords = _OPTIONS[field]
                parser.add_argument(flag, dest=field, **keywords)

    submit = actions.add_command("submit", "add a job, if a plan can be found for it", _submit)
    submit.add_argument("workflows", nargs=1, metavar="WORKFLOW", help="a workflow file, or ID=FILE to name the job")
    submit.add_argument("--document", metavar="DOC", help="the job's interface, values, barcodes and limits")
    submit.add_argument("--release", metavar="TIME", help="when its inputs will be there (default: now)")
    submit.add_argument("--priority", type=int, metavar="N", help="the higher goes first (default: 0)")
    submit.add_argument("--due", metavar="TIME", help=f"when it should be complete, {_TIME_FORMS}")
    submit.add_argument("--preview", action="store_true", help="only say what the job would change")
    add_command("withdraw", "give a job up, or take a finished one out of the run", "job")
    add_command("down", "take a machine out of service", "machine", "until", "duration")
    add_command("up", "end a machine's outage", "machine")
    add_command("pause", "release no more work")
    add_command("resume", "release work again, and replan")
    add_command("retry", "make a new attempt at failed work", "work", "attempt")
    add_command("skip", "leave out a step that has failed or not started", *_WITH_READINGS)
    add_command("accept", "say that a plate is the right one, whatever barcode was read", *_WITH_READINGS)
    add_command("redo", "do a completed step again", "work", "attempt", "message")
    add_command("remove", "say that a plate has been taken out of its job", "plate", "origin", "message")
    add_command("move", "say that a plate has been put on another spot by hand", "plate", "spot", "origin", "message")
    add_command("clear", "say that an occupied spot has been emptied", "spot")
    acknowledge = actions.add_command("acknowledge", "take missed limits off the to-do list", _send_fields)
    acknowledge.add_argument("misses", nargs="*", metavar="MISS", help="as `run status` names it (default: all)")
    acknowledge.set_defaults(fields=["misses"])
    add_command("done", "say that work on offer or overdue has been done", *_WITH_READINGS, "early")
    add_command("fail", "say that work on offer or overdue has failed", "work", "attempt", "message")
    reload = actions.add_command("reload", "take a changed environment, if the run can be planned in it", _reload)
    reload.add_argument("--env", metavar="ENV", help="default: DIR/inputs/env.yaml, as you have edited it")
    stop = actions.add_command("stop", "end the service; `serve` carries on from there", _stop)
    stop.add_argument("--when-idle", action="store_true", help="release no more work, and wait for what is running")


def _send(arguments: Namespace, body: dict[str, Any], command: str | None = None) -> int:
    from ofp_driver import Service
    from ofplang.schedule.live.api.client import send_command
    from ofplang.schedule.live.store.folder import Folder

    place = arguments.folder if is_remote(arguments) else Folder.of_run(arguments.folder).path
    service = Service(place, token_file=arguments.token_file, certificate=arguments.certificate)
    ok, message = send_command(service, command or arguments.action, body)
    if ok:
        print(printable(message))
    else:
        say(message)
    return 0 if ok else 1


def _send_fields(arguments: Namespace) -> int:
    body = {field: getattr(arguments, field) for field in arguments.fields}
    if "outputs" in body:  # as text, since only the service knows whether `007` is a number
        body |= (
            _by_step(body["outputs"], body["work"])
            if arguments.action == "done"
            else {"outputs": dict(body["outputs"])}
        )
    return _send(arguments, body)


def _by_step(entered: list[tuple[str, str]], work: str) -> dict[str, Any]:
    by_step: dict[str, dict[str, str]] = {work: {}}
    for name, value in entered:
        step, _, port = name.rpartition(".")
        by_step.setdefault(step or work, {})[port] = value
    own = by_step.pop(work)
    return {"outputs": own, "batch": {step: {"outputs": outputs} for step, outputs in by_step.items()}}


def _submit(arguments: Namespace) -> int:
    """The files are read here, where their imports are and where a fault can be given its line."""
    from ofplang.schedule.live.state.submissions import read_submitted
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    (job,) = jobs_of(arguments, None)
    assert isinstance(job.workflow, str)
    workflow = read_workflow(job.workflow, validate=True).plain
    document = {}
    if arguments.document and is_remote(arguments):
        document = load(arguments.document).data  # only the service knows the run's clock, so it checks this
    elif arguments.document:
        with reading(Folder.of_run(arguments.folder)) as log:
            document = read_submitted(load(arguments.document), log.as_created())
    options = {name: getattr(arguments, name) for name in ("release", "priority", "due")}
    body = {"job": job.id, "workflow": workflow, "document": document, **options}
    return _send(arguments, body, "preview" if arguments.preview else "submit")


def _reload(arguments: Namespace) -> int:
    """If it can, the file goes by way of the run's folder, as nothing sent over the API may set a command."""
    from ofplang.schedule.live.replanning.environments import commands_of
    from ofplang.schedule.live.store.folder import Folder

    if not arguments.env:
        return _send(arguments, {})
    source = load(arguments.env)
    commands_of(read_environment(source))
    if is_remote(arguments):
        return _send(arguments, {"environment": source.data})
    folder = Folder.of_run(arguments.folder)
    try:
        write_text(folder.next_environment, dump(source.data, "yaml"))
        return _send(arguments, {})
    finally:
        folder.next_environment.unlink(missing_ok=True)


def _stop(arguments: Namespace) -> int:
    """A run that nothing serves is marked as stopped, so that it can be cleaned."""
    from ofplang.schedule.live.state.events import Event, EventKind
    from ofplang.schedule.live.store.clock_mark import time_now
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import writing

    if is_remote(arguments):
        return _send(arguments, {"when_idle": arguments.when_idle})
    folder = Folder.of_run(arguments.folder)
    if folder.is_served():
        status = _send(arguments, {"when_idle": arguments.when_idle})
        if not status:
            folder.wait_until_unserved()
        return status
    with writing(folder) as log:
        state, _ = log.replay()
        if not state.stopped:
            now = time_now(folder, state, is_served=False)
            data = {"reason": "it was given up while nothing served it"}
            log.append([Event(state.seq + 1, now, time.time(), EventKind.STOPPED, data, "local")], {})
    print("the run is stopped")
    return 0
