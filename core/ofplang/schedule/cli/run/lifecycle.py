"""The actions that make, serve and remove a run."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ofplang.schedule.api.solving import make_request
from ofplang.schedule.cli.inputs import case_of, seconds
from ofplang.schedule.cli.progress import ProgressDisplay
from ofplang.schedule.cli.run.actions import ActionParsers
from ofplang.schedule.cli.run.queries import event_line
from ofplang.schedule.cli.schedule import key_and_value
from ofplang.schedule.cli.terminal import say, show
from ofplang.schedule.diagnostics import UsageError

if TYPE_CHECKING:
    from ofplang.schedule.live.api.listening import Listener
    from ofplang.schedule.live.state.events import Event
    from ofplang.schedule.live.state.run import Serving, State

DEFAULT_PORT = 8765
_LIVE_EXTRA_MODULES = ("fastapi", "uvicorn")
_ROUTINE_EVENTS = ("served", "started", "claimed", "reported", "completed", "overtaken", "retired")


def add_actions(actions: ActionParsers) -> None:
    create = actions.add("create", "check the inputs, copy them into a new folder, and make the first plan", _create)
    _add_create_arguments(create)
    serve = actions.add("serve", "carry the run out, and serve its API and dashboard", _serve)
    _add_serve_arguments(serve)
    clean = actions.add("clean", "remove a finished or stopped run", _clean)
    clean.add_argument("--logs", action="store_true", help="remove only its logs")


def _add_create_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(running_margin=0, withdraw=[], carry_levels_to_now=False, no_validate=False)
    add = parser.add_argument
    add("workflows", nargs="+", metavar="WORKFLOW", help="a workflow file, or ID=FILE to name its job")
    add("--env", required=True, metavar="ENV", help="the laboratory's environment file")
    add("--document", metavar="DOC", help="where Objects start and end, stock levels and limits")
    add("--hooks", metavar="FILE", help="whom to tell of a failure, a silence, a missed limit and the like")
    add("--ignore-resources", action="store_true", help="plan as if nothing drew on any stock")
    add("--allow-missing-readings", action="store_true", help="let a step go without a reading that it takes")
    add("--max-transport-legs", type=int, default=1, metavar="N", help="move an Object in up to N legs (default: 1)")
    add("--planner", default="cpsat", metavar="NAME", help="for every plan of the run (default: cpsat)")
    add("--max-time", type=seconds, default=10, metavar="SECONDS", help="for the first plan (default: 10)")
    add("--replan-time", type=seconds, default=10, metavar="SECONDS", help="for each later plan (default: 10)")
    add("--drift", type=seconds, default=60, metavar="SECONDS", help="replan when this early or late (default: 60)")
    add("--seed", type=int, metavar="N", help="the planner's seed")
    add("--workers", type=int, metavar="N", help="plan on at most N cores (default: all, up to 8)")


def _add_serve_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--executor", metavar="NAME", help="simulate, command, http or a plugin's (default: the last, or simulate)")
    add(
        "--executor-option",
        action="append",
        default=[],
        type=key_and_value,
        metavar="KEY=VALUE",
        help="a setting of that executor (repeatable)",
    )
    add("--speed", type=float, metavar="X", help="let the run's clock go X times as fast (default: the last, or 1)")
    add("--allow-scripts", action="store_true", help="run the script processes of the workflows given to `create`")
    add("--script-time", type=seconds, default=60, metavar="SECONDS", help="the limit for each script (default: 60)")
    add("--exit-when-done", action="store_true", help="stop when the run has finished")
    add("--open", action="store_true", help="open the dashboard in a browser, signed in")
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help=f"0 takes any free one (default: {DEFAULT_PORT})")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen (default: 127.0.0.1)")
    add("--allow-host", action="append", default=[], metavar="NAME", help="a name that requests may use (repeatable)")
    add("--tls-cert", metavar="FILE", help="serve HTTPS with this PEM certificate")
    add("--tls-key", metavar="FILE", help="its private key")


def _create(arguments: Namespace) -> int:
    from ofplang.schedule.live.hooks.settings import read_hooks
    from ofplang.schedule.live.replanning.creating import create
    from ofplang.schedule.live.state.run import RunSettings
    from ofplang.schedule.live.store.folder import Folder

    folder = Folder(arguments.folder)
    progress = ProgressDisplay()
    request = make_request(
        arguments.planner, None, arguments.max_time, arguments.seed, arguments.workers, on_progress=progress.update
    )
    settings = RunSettings(
        planner=arguments.planner,
        seed=arguments.seed,
        workers=arguments.workers,
        replan_seconds=arguments.replan_time,
        drift_seconds=arguments.drift,
        max_transport_legs=arguments.max_transport_legs,
        ignore_resources=arguments.ignore_resources,
        allow_missing_readings=arguments.allow_missing_readings,
    )
    hooks = read_hooks(arguments.hooks) if arguments.hooks else []
    with progress.on_screen():
        report = create(folder, case_of(arguments), request, settings, hooks)
    show(report.diagnostics, sys.stderr)
    say(progress.closing_line(report, arguments.folder))
    return 0 if report.ok else 1


def _check_can_serve() -> None:
    if sys.platform == "win32":
        advice = "from Windows, commands such as `pause` and `done` take the service's address in place of DIR"
        raise UsageError(f"`run serve` needs Linux or macOS; {advice}")
    if not all(map(find_spec, _LIVE_EXTRA_MODULES)):
        raise UsageError("`run serve` needs the `live` extra: in the project's folder, run `pip install '.[live]'`")


def _serve(arguments: Namespace) -> int:
    _check_can_serve()
    from ofplang.schedule.live.api.listening import Address
    from ofplang.schedule.live.serving import ServeOptions, serve
    from ofplang.schedule.live.store.folder import Folder

    folder = Folder.of_run(arguments.folder)

    def on_listening(listener: Listener, serving: Serving) -> None:
        say(f"serving {arguments.folder} at {listener.url}/ with the {serving.executor} executor")
        say(f"to sign in, open {folder.sign_in_page.as_uri()} or paste a token from {folder.tokens}")
        if not (listener.is_loopback or arguments.tls_cert):
            say("warning: without --tls-cert, tokens cross the network in the clear")
        if serving.speed != 1 and not serving.simulated:
            say(f"warning: at speed {serving.speed:g}, waits and gaps are not their real length; rehearse only")
        if arguments.open:
            _open_browser(folder.sign_in_page.as_uri())

    def on_event(event: Event, state: State) -> None:
        if event.kind not in _ROUTINE_EVENTS:
            with suppress(OSError):  # the run matters more than a terminal that has gone
                say(event_line(event, state))

    address = Address(
        arguments.host, arguments.port, tuple(arguments.allow_host), arguments.tls_cert, arguments.tls_key
    )
    options = ServeOptions(
        address=address,
        executor=arguments.executor,
        executor_options=dict(arguments.executor_option),
        speed=arguments.speed,
        exit_when_done=arguments.exit_when_done,
        on_listening=on_listening,
        on_event=on_event,
        script_seconds=arguments.script_time if arguments.allow_scripts else None,
    )
    state = serve(folder, options)
    return 1 if arguments.exit_when_done and not state.finished else 0


def _clean(arguments: Namespace) -> int:
    from ofplang.schedule.live.store.folder import Folder
    from ofplang.schedule.live.store.log import reading

    folder = Folder.of_run(arguments.folder)
    with folder.locked():
        with reading(folder) as log:
            state, _ = log.replay()
        if not (state.finished or state.stopped):
            raise UsageError(f"{arguments.folder} has neither finished nor stopped; `run stop` gives it up")
        if arguments.logs:
            folder.remove_logs()
        elif others := folder.remove():
            say(f"kept {arguments.folder}, as it has files that are not the run's: {', '.join(others[:5])}")
    return 0


def _open_browser(address: str) -> None:
    """In a thread, as some browsers keep their caller waiting."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
