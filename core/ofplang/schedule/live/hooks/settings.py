"""The hooks file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlsplit

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Data, Loadable, did_you_mean, load, schema
from ofplang.schedule.documents.schema import SOUND, Fault, Key, accepts
from ofplang.schedule.documents.source import dotted
from ofplang.schedule.documents.values import one_of, text, text_like, whole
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
_ADDRESS = r"[\w.+'-]+@[\w.-]+"
_AN_ADDRESS = "an address such as lab@example.org"
_NAME_ONE = Fault("wrong_type", "list at least one")


def read_hooks(file: Loadable) -> list[Data]:
    """Raises `Refused` with every fault."""
    source = load(file)
    found = list(source.faults)
    for fault in hooks_check(source.data):
        message = f"{dotted(fault.path)}: {fault.message}" + (did_you_mean(*fault.misspelt) if fault.misspelt else "")
        found.append(source.error(fault.code, message.removeprefix(": "), fault.path, at_key=fault.at_key))
    if found:
        raise Refused(found)
    return list(source.data["hooks"])


def action_of(hook: Data) -> str:
    return next(action for action in ACTIONS if action in hook)


@accepts(text_like("^[Hh][Tt][Tt][Pp][Ss]?://", "an http:// or https:// address"))
def _url(value: Any) -> Sequence[Fault]:
    try:
        parts = urlsplit(value if type(value) is str and re.fullmatch(r"[!-~]+", value) else "")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
    except ValueError:
        is_sound = False
    return SOUND if is_sound else [Fault("wrong_type", "expected an http:// or https:// address with no user name")]


@accepts(text_like(f"^{_ADDRESS}$", _AN_ADDRESS))
def _address(value: Any) -> Sequence[Fault]:
    is_sound = type(value) is str and re.fullmatch(_ADDRESS, value, re.ASCII)
    return SOUND if is_sound else schema.wrong_type(_AN_ADDRESS, value)


@accepts({"type": "array", "items": {"type": ["string", "integer"]}, "minItems": 1})
def _command(value: Any) -> Sequence[Fault]:
    fault = command_fault(value)
    return [Fault("wrong_type", fault)] if fault else SOUND


@accepts({"enum": [True, "yes"]})
def _true(value: Any) -> Sequence[Fault]:
    return SOUND if value is True or value == "yes" else schema.wrong_type("true", value)


def _password_is_encrypted(email: Data) -> Iterator[Fault]:
    if "user" in email and "password_variable" in email and email.get("security") == "none":
        yield Fault("password_in_the_clear", "a password is sent only with starttls or tls", ("security",))


_EMAIL = schema.record(
    {
        "host": Key(text, "The name of the SMTP server."),
        "from": Key(_address, "The sender's address."),
        "to": Key(schema.one_or_more(_address, _NAME_ONE), "The address to write to, or a list of them."),
    },
    {
        "port": Key(whole(1, 65535), "The server's port, by default 587, 465 or 25 to match `security`."),
        "security": Key(
            one_of("wrong_type", "starttls", "tls", "none"), "How the connection is encrypted, by default `starttls`."
        ),
        "user": Key(text, "The name to log in with."),
        "password_variable": Key(text, "The environment variable that holds the password."),
    },
    schema.needs("user", "password_variable", " to log in"),
    schema.needs("password_variable", "user", " to log in"),
    _password_is_encrypted,
)
ACTIONS = {
    "webhook": Key(_url, "The address to which the event is posted as JSON."),
    "email": Key(_EMAIL, "Sends the event by e-mail."),
    "command": Key(_command, "A program and its arguments, which is run with the event in `OFP_EVENT`."),
    "shutdown": Key(_true, "`true` to stop the service."),
}
_EVENTS = schema.one_or_more(one_of("unknown_event", *OCCASIONS), _NAME_ONE)
_HOOK = schema.record(
    {"on": Key(_EVENTS, "The event that calls the hook, or a list of them.")},
    {**ACTIONS, "timeout": Key(whole(1, 3600), "How many seconds the hook may take, by default 30.")},
    schema.exactly_one(ACTIONS, Fault("hook_needs_one_action", f"give a hook exactly one of {', '.join(ACTIONS)}")),
)
hooks_check = schema.record({"hooks": Key(schema.list_of(_HOOK), "What a live run does on which events.")})
