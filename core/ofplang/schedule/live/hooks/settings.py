"""The hooks file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Data, Loadable, did_you_mean, load, schema
from ofplang.schedule.documents.schema import SOUND, Fault
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.documents.values import one_of, text, whole
from ofplang.schedule.execution.work import command_fault
from ofplang.schedule.live.state.events import EventKind

OCCASIONS = {
    "failure": EventKind.FAILED,
    "overdue": EventKind.OVERDUE,
    "blocked": EventKind.BLOCKED,
    "stall": EventKind.STALLED,
    "limit_missed": EventKind.LIMIT_MISSED,
    "limit_unprotected": EventKind.LIMIT_UNPROTECTED,
    "finish": EventKind.FINISHED,
}
ACTIONS = ("webhook", "email", "command", "shutdown")


def read_hooks(file: Loadable) -> list[Data]:
    """Raises `Refused` with every fault."""
    source = load(file)
    found = list(source.faults)
    for fault in _FILE(source.data):
        message = f"{dotted(fault.path)}: {fault.message}" + (did_you_mean(*fault.misspelt) if fault.misspelt else "")
        found.append(source.error(fault.code, message.removeprefix(": "), fault.path, at_key=fault.at_key))
    if found:
        raise Refused(found)
    return list(source.data["hooks"])


def action_of(hook: Data) -> str:
    return next(action for action in ACTIONS if action in hook)


def _url(value: Any) -> Sequence[Fault]:
    try:
        parts = urlsplit(value if type(value) is str and re.fullmatch(r"[!-~]+", value) else "")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        is_sound = False
    return SOUND if is_sound else [Fault("wrong_type", "expected an http:// or https:// address with no user name")]


def _address(value: Any) -> Sequence[Fault]:
    is_sound = type(value) is str and re.fullmatch(r"[\w.+'-]+@[\w.-]+", value, re.ASCII)
    return SOUND if is_sound else schema.wrong_type("an address such as lab@example.org", value)


def _command(value: Any) -> Sequence[Fault]:
    fault = command_fault(value)
    return [Fault("wrong_type", fault)] if fault else SOUND


def _true(value: Any) -> Sequence[Fault]:
    return SOUND if value is True or value == "yes" else schema.wrong_type("true", value)


def _one_action(hook: Data) -> Iterator[Fault]:
    if sum(action in hook for action in ACTIONS) != 1:
        yield Fault("hook_needs_one_action", f"give a hook exactly one of {', '.join(ACTIONS)}")


def _login(email: Data) -> Iterator[Fault]:
    if ("user" in email) != ("password_variable" in email):
        yield schema.missing("user" if "user" not in email else "password_variable", " to log in")
    elif "user" in email and email.get("security") == "none":
        yield Fault("password_in_the_clear", "a password is sent only with starttls or tls", ("security",))


def _one_or_more(check: schema.Check) -> schema.Check:
    return schema.either(list, schema.list_of(check, empty=Fault("wrong_type", "list at least one")), check)


_EMAIL = schema.record(
    {"host": text, "from": _address, "to": _one_or_more(_address)},
    {
        "port": whole(1, 65535),
        "security": one_of("wrong_type", "starttls", "tls", "none"),
        "user": text,
        "password_variable": text,
    },
    _login,
)
_HOOK = schema.record(
    {"on": _one_or_more(one_of("unknown_event", *OCCASIONS))},
    {"webhook": _url, "email": _EMAIL, "command": _command, "shutdown": _true, "timeout": whole(1, 3600)},
    _one_action,
)
_FILE = schema.record({"hooks": schema.list_of(_HOOK)})
