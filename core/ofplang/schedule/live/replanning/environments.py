"""What a run needs of an environment beyond planning: its commands, and how it differs from another."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ofplang.schedule.diagnostics import Refused
from ofplang.schedule.documents import Entry, Environment, Path
from ofplang.schedule.live.state import work
from ofplang.schedule.live.state.plan import Handling

Commands = dict[str, list[str]]
"""By `transporter ID` or `mode ID of PROCESS`."""

_NAMED_AT_MOST = 5


def commands_of(environment: Environment) -> Commands:
    """Raises `Refused` for an `x-command` that is no list of arguments."""
    commands, faults = {}, {}
    for stated in _stated_commands(environment):
        if stated.command is None:
            continue
        if fault := work.command_fault(stated.command):
            faults[stated.path] = environment.source.error("wrong_type", fault, (*stated.path, "x-command"))
        else:
            commands[stated.owner] = [str(word) for word in stated.command]
    if faults:
        raise Refused(faults.values())
    return commands


class _StatedCommand(NamedTuple):
    owner: str
    command: Any
    path: Path


def _stated_commands(environment: Environment) -> Iterator[_StatedCommand]:
    for process, modes in environment.processes.items():
        for mode in modes:
            yield _StatedCommand(_mode(process, mode.id), mode.command, mode.path)
    for place, arm in enumerate(environment.plain.get("transporters", ())):
        yield _StatedCommand(_transporter(arm["id"]), arm.get("x-command"), ("transporters", place))


def handling_in(environment: Environment) -> Callable[[Entry], Handling]:
    """A mode's or a transporter's own `x-timeout` wins over the environment's."""
    commands, timeout = commands_of(environment), environment.plain.get("x-timeout")
    known: dict[str, Handling] = {}
    for process, modes in environment.processes.items():
        for mode in modes:
            name = _mode(process, mode.id)
            known[name] = Handling(commands.get(name), mode.timeout or timeout, mode.retries)
    for arm in environment.plain.get("transporters", ()):
        name = _transporter(arm["id"])
        known[name] = Handling(commands.get(name), arm.get("x-timeout", timeout))

    def handling_of(entry: Entry) -> Handling:
        is_step = entry["kind"] == work.STEP
        name = _mode(entry["process"], entry["mode"]) if is_step else _transporter(entry.get("transporter") or "")
        return known.get(name) or Handling(timeout=timeout)

    return handling_of


def differences(old: Environment, new: Environment) -> list[str]:
    return [line for before, after in zip(_parts(old), _parts(new), strict=True) for line in _compare(before, after)]


def _compare(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    groups = {
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
        "changed": [name for name in new if name in old and new[name] != old[name]],
    }
    for verb, names in groups.items():
        yield from (f"{verb} {name}" for name in names[:_NAMED_AT_MOST])
        if len(names) > _NAMED_AT_MOST:
            yield f"{verb} {len(names) - _NAMED_AT_MOST} more like it"


def _parts(lab: Environment) -> list[Mapping[str, object]]:
    return [
        {"x-timeout": lab.plain["x-timeout"]} if "x-timeout" in lab.plain else {},
        {f"device {name}": lab.recoveries.get(name) for name in lab.devices},
        dict.fromkeys(f"spot {name}" for name in lab.spots),
        {f"stock {name}": capacity for name, capacity in lab.capacities.items()},
        {_transporter(arm["id"]): arm for arm in lab.plain.get("transporters", ())},
        dict.fromkeys(f"replenisher {name}" for name in lab.replenishers),
        {f"refill of {row.device} by {row.replenisher}": row for row in lab.replenishments},
        {f"route {row.origin} to {row.destination} by {row.transporter or 'itself'}": row for row in lab.transports},
        {_mode(name, mode.id): mode._replace(path=()) for name, modes in lab.processes.items() for mode in modes},
    ]


def _mode(process: str, mode: str) -> str:
    return f"mode {mode} of {process}"


def _transporter(name: str) -> str:
    return f"transporter {name}"
